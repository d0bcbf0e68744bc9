#include "frontend/opencl_c/builtin_overloads.h"

#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace clscope::frontend {
namespace {

using Functions = llvm::SmallVector<clang::FunctionDecl*>;

// The functions of that name that have been declared so far, outside any namespace or class.
Functions functions_named(clang::Sema& sema, clang::IdentifierInfo& name) {
  Functions functions;
  for (clang::NamedDecl* each : sema.IdResolver.decls(&name)) {
    clang::FunctionDecl* function = each->getUnderlyingDecl()->getAsFunction();
    if (function != nullptr && !function->isImplicit() &&
        each->getLexicalDeclContext()->getRedeclContext()->isTranslationUnit())
      functions.push_back(function);
  }
  return functions;
}

// Declares each built-in of that name that the program has not replaced.
void declare_builtins(clang::Sema& sema, const clang::Token& token, const Functions& own) {
  clang::IdentifierInfo* name = token.getIdentifierInfo();
  clang::LookupResult found(sema, name, token.getLocation(), clang::Sema::LookupOrdinaryName);
  found.suppressDiagnostics();
  if (!sema.LookupBuiltin(found)) return;
  Functions builtins;
  for (clang::NamedDecl* each : found) builtins.push_back(each->getAsFunction());
  for (clang::FunctionDecl* function : own) {
    const auto same = llvm::find_if(builtins, [&](clang::FunctionDecl* builtin) {
      return function->hasPrototype() && !sema.IsOverload(function, builtin, false);
    });
    if (same == builtins.end()) continue;
    // A plain C function with a built-in's very types is an error where the built-in exists. It was
    // written for a compiler that lacks the name, and its callers count on C's conversions.
    if (!sema.LangOpts.CPlusPlus && !function->hasAttr<clang::OverloadableAttr>()) return;
    builtins.erase(same);
  }
  for (clang::FunctionDecl* builtin : builtins) {
    sema.getASTContext().getTranslationUnitDecl()->addDecl(builtin);
    sema.TUScope->AddDecl(builtin);
    sema.IdResolver.tryAddTopLevelDecl(builtin, name);
  }
}

}  // namespace

TokenWatcher keep_builtin_overloads(clang::CompilerInstance& compiler) {
  return [&compiler, done = llvm::DenseSet<const clang::IdentifierInfo*>()](
             const clang::Token& token) mutable {
    if (!token.is(clang::tok::identifier) || !compiler.hasSema()) return;
    clang::Sema& sema = compiler.getSema();
    clang::IdentifierInfo& name = *token.getIdentifierInfo();
    // Outside a function the name is being declared, perhaps with a built-in's types.
    if (done.contains(&name) || (sema.CurContext->isTranslationUnit() && !sema.LangOpts.CPlusPlus))
      return;
    // Clang's own built-ins are not overloaded. Those of C's library, such as sqrt, are turned off.
    if (const unsigned id = name.getBuiltinID();
        id != 0 && !sema.Context.BuiltinInfo.isPredefinedLibFunction(id))
      return;
    const Functions own = functions_named(sema, name);
    if (own.empty()) return;
    done.insert(&name);
    declare_builtins(sema, token, own);
  };
}

}  // namespace clscope::frontend
