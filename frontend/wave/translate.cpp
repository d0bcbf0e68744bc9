// The translator's walk over a kernel: its blocks, their exits and their phis.
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "frontend/assembly/named_registers.h"
#include "frontend/checks/markers.h"
#include "frontend/wave/block_order.h"
#include "frontend/wave/translator.h"

namespace clscope::frontend {
namespace {

using program::Exit;

// Whether a wave waits here for the rest of its group. RDNA 4 splits s_barrier into a signal and a
// wait.
bool is_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && (call->getIntrinsicID() == llvm::Intrinsic::amdgcn_s_barrier ||
                             call->getIntrinsicID() == llvm::Intrinsic::amdgcn_s_barrier_wait);
}

}  // namespace

Translation translate(llvm::Function& function, const TranslationContext& context,
                      program::Kernel& kernel) {
  return Translator(function, context, kernel).run();
}

Translator::Translator(llvm::Function& function, const TranslationContext& context,
                       program::Kernel& kernel)
    : function_(function),
      layout_(function.getDataLayout()),
      context_(context),
      kernel_(kernel),
      wave_(kernel.code),
      statements_(context.subtarget, context.target.is_vliw),
      registers_(wave_, context.subtarget) {}

Translation Translator::run() {
  connect_named_registers(function_, statements_);
  sites_ = find_ir_sites(function_, kernel_);
  const std::vector<const llvm::BasicBlock*> order = wave_order(function_);
  program::BlockId count = 0;
  for (const llvm::BasicBlock* block : order) {
    first_block_[block] = count;
    count += 1 + llvm::count_if(*block, [](const llvm::Instruction& each) {
               return is_barrier(each) || is_marker(each, kStatement);
             });
    last_block_[block] = count - 1;
    for (program::BlockId id = first_block_[block]; id < count; ++id)
      result_.blocks[tag_of(*block)].push_back(id);
  }
  result_.blocks.erase(kNoTag);
  kernel_.code.blocks.resize(count);

  wave_.set_site(kernel_.site);
  lay_out_objects();
  for (const llvm::Argument& argument : function_.args()) {
    const std::uint32_t offset = kernel_.parameters[argument.getArgNo()].offset;
    parts_[&argument] = argument.hasByRefAttr() ? Parts{argument_block_address(offset)}
                                                : read_arguments(offset, argument.getType());
  }
  for (const llvm::BasicBlock* block : order) translate_block(*block);
  for (const llvm::BasicBlock* block : order) connect_phis(*block);
  resolve_access_objects();
  result_.unpruned = kernel_.code;
  program::remove_dead_code(kernel_.code);
  return std::move(result_);
}

void Translator::translate_block(const llvm::BasicBlock& block) {
  wave_.set_block(first_block_[&block]);
  for (const llvm::Instruction& instruction : block) {
    wave_.set_site(sites_.lookup(&instruction));
    if (const Tag tag = tag_of(instruction)) result_.sites.try_emplace(tag, wave_.site());
    Parts made;
    if (llvm::isa<llvm::PHINode>(instruction)) {
      llvm::SmallVector<program::Width> widths;
      list_widths(instruction.getType(), widths);
      for (const program::Width width : widths) {
        made.push_back(wave_.new_value(width));
        const unsigned bits = instruction.getType()->getScalarSizeInBits();
        kernel_.code.blocks[wave_.block()].phis.push_back(
            {.result = made.back(), .bits = static_cast<std::uint8_t>(bits < 32 ? bits : 0)});
      }
    } else if (instruction.isTerminator()) {
      translate_exit(instruction);
    } else if (is_barrier(instruction)) {
      if (const Tag tag = tag_of(instruction)) result_.barriers[tag] = wave_.block();
      end_block(Exit::barrier);
    } else if (is_marker(instruction, kStatement)) {
      end_block(Exit::jump);
      result_.statements.emplace_back(llvm::cast<llvm::CallBase>(&instruction), wave_.block());
    } else {
      made = operation(llvm::cast<llvm::Operator>(instruction));
    }
    if (made.empty()) continue;
    // The instructions that normalise() made from one instruction all have its tag. The first one
    // counts.
    if (const Tag tag = tag_of(instruction))
      result_.values.try_emplace(tag, made.begin(), made.end());
    parts_[&instruction] = std::move(made);
  }
}

void Translator::end_block(Exit exit) {
  program::Block& block = kernel_.code.blocks[wave_.block()];
  block.exit = exit;
  block.exit_site = wave_.site();
  block.next = wave_.block() + 1;
  wave_.set_block(block.next);
}

void Translator::translate_exit(const llvm::Instruction& terminator) {
  program::Block& block = kernel_.code.blocks[wave_.block()];
  block.exit_site = wave_.site();
  if (llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(terminator)) return;
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator);
  if (branch == nullptr) unsupported(terminator);
  block.exit = Exit::jump;
  block.next = first_block_[branch->getSuccessor(0)];
  if (branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1)) {
    block.exit = Exit::branch;
    block.condition = single(branch->getCondition());
    block.otherwise = first_block_[branch->getSuccessor(1)];
  }
}

void Translator::connect_phis(const llvm::BasicBlock& block) {
  std::size_t first = 0;
  for (const llvm::PHINode& phi : block.phis()) {
    llvm::SmallPtrSet<const llvm::BasicBlock*, 4> seen;
    for (const auto& [from, value] : llvm::zip(phi.blocks(), phi.incoming_values())) {
      if (!last_block_.contains(from) || !seen.insert(from).second) continue;
      // A constant expression is computed in the block that the value comes from.
      wave_.set_block(last_block_[from]);
      wave_.set_site(sites_.lookup(&phi));
      const Parts incoming = parts(value.get());
      for (std::size_t part = 0; part < incoming.size(); ++part) {
        kernel_.code.blocks[first_block_[&block]].phis[first + part].incoming.push_back(
            {last_block_[from], incoming[part], llvm::isa<llvm::UndefValue>(value)});
      }
    }
    first += part_count(phi.getType());
  }
}

void Translator::unsupported(const llvm::Value& what) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&what)) {
    stream << call->getCalledOperand()->getName();
  } else {
    what.print(stream);
  }
  throw program::BuildError(
      "the simulator cannot run this operation: " + llvm::StringRef(text).trim().str(),
      wave_.stack());
}

}  // namespace clscope::frontend
