// Clang parses each `else if` inside the one before it. It searches all the enclosing scopes for
// every name, and LLVM does so again for the debug scopes, so a long chain takes quadratic time.
//
// The rest of a chain that has grown deep is therefore cut into short ones before the parser sees
// it. The control flow is the same, and every token keeps its source position:
//
//   else { if (a) A; else if (b) B; else goto rest;  goto end;
//    rest: if (c) C; else D;
//     end: ; }
#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

namespace clang {
class CompilerInstance;
}

namespace clscope::frontend {

class ElseIfChains {
 public:
  explicit ElseIfChains(clang::CompilerInstance& compiler) : compiler_(compiler) {}

  // Call it with each token that the parser gets. It may read ahead, and then the token watchers
  // see those tokens twice.
  void watch(const clang::Token& token);

 private:
  clang::CompilerInstance& compiler_;
  // Each `else` of the chains that have been read already.
  llvm::DenseSet<clang::SourceLocation> seen_;
  bool is_reading_ahead_ = false;
  unsigned labels_ = 0;
};

}  // namespace clscope::frontend
