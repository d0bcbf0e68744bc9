#include "frontend/assembly/named_registers.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "frontend/sites/site_finder.h"

namespace clscope::frontend {

void connect_named_registers(llvm::Function& kernel, StatementReader& reader) {
  std::vector<std::pair<llvm::CallBase*, const Statement*>> statements;
  std::set<Register> written;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || !call->isInlineAsm()) continue;
    const Statement& statement = reader.read(*call);
    statements.emplace_back(call, &statement);
    written.insert(statement.named_writes.begin(), statement.named_writes.end());
  }

  llvm::IRBuilder<> ir(kernel.getContext());
  std::map<Register, llvm::AllocaInst*> variables;
  for (const auto& [call, statement] : statements) {
    for (const Register& read : statement->named_reads) {
      if (!written.contains(read)) {
        throw program::BuildError(
            "inline assembly: it reads " + name_of(read) +
                ", which no assembly in this kernel sets; pass the value as an operand",
            stack_of(*call));
      }
      if (variables.contains(read)) continue;
      ir.SetInsertPoint(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
      ir.CreateStore(ir.getInt32(0), variables[read] = ir.CreateAlloca(ir.getInt32Ty()));
    }
  }
  if (variables.empty()) return;

  llvm::Type* word = ir.getInt32Ty();
  llvm::Module& module = *kernel.getParent();
  const llvm::FunctionCallee set =
      module.getOrInsertFunction(kSetRegister, ir.getVoidTy(), word, word, word);
  const llvm::FunctionCallee get = module.getOrInsertFunction(kGetRegister, word, word, word);
  for (const auto& [call, statement] : statements) {
    for (const auto& [named, variable] : variables) {
      llvm::Value* storage = ir.getInt32(static_cast<unsigned>(named.storage));
      llvm::Value* index = ir.getInt32(named.index);
      // The markers get no location, which would hold the statement's tag.
      if (statement->named_reads.contains(named)) {
        ir.SetInsertPoint(call);
        ir.SetCurrentDebugLocation({});
        ir.CreateCall(set, {storage, index, ir.CreateLoad(word, variable)});
      }
      if (statement->named_writes.contains(named)) {
        ir.SetInsertPoint(call->getNextNode());
        ir.SetCurrentDebugLocation({});
        ir.CreateStore(ir.CreateCall(get, {storage, index}), variable);
      }
    }
  }
  llvm::DominatorTree dominators(kernel);
  llvm::PromoteMemToReg(llvm::to_vector(llvm::make_second_range(variables)), dominators);
  // In wave code, a value leaves its loop only through a phi.
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

}  // namespace clscope::frontend
