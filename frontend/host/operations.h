// The arithmetic of wave code in LLVM IR, for one lane or for a chunk of them.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "program/host_plan.h"

namespace clscope::frontend::host {

// Values are integers: scalars for one lane, and vectors for more. A b1 is an i1 too, except in
// vectors without AVX-512, where it is 32 equal bits, as the processor's comparisons give.
class LaneBuilder : public llvm::IRBuilder<> {
 public:
  LaneBuilder(llvm::BasicBlock* block, program::HostIsa isa) : IRBuilder(block), isa_(isa) {}

  static unsigned lanes_of(const llvm::Value* value);
  static llvm::Type* each(llvm::Type* type, unsigned lanes);
  llvm::Type* integers(unsigned bits, unsigned lanes) { return each(getIntNTy(bits), lanes); }
  // 0, step, 2 * step and so on.
  llvm::Constant* ramp(unsigned bits, unsigned lanes, std::int64_t step);
  llvm::Value* at(llvm::Value* pointer, std::int64_t offset) {
    return CreatePtrAdd(pointer, getInt64(offset));
  }
  llvm::Value* read(llvm::Type* type, llvm::Value* pointer) {
    return CreateAlignedLoad(type, pointer, llvm::Align(1));
  }
  void write(llvm::Value* value, llvm::Value* pointer) {
    CreateAlignedStore(value, pointer, llvm::Align(1));
  }
  // For a value that is blended and written back. LLVM would make the three a masked store, which
  // without AVX-512 is many times slower on AMD's processors.
  llvm::Value* read_to_blend(llvm::Type* type, llvm::Value* pointer) {
    return CreateAlignedLoad(type, pointer, llvm::Align(1), isa_ != program::HostIsa::avx512);
  }
  // The same scalar, in a form that LLVM cannot see through.
  llvm::Value* opaque(llvm::Value* integer);
  llvm::AllocaInst* variable(llvm::Type* type);
  llvm::BasicBlock* new_block();
  // Goes on in a new block if the condition holds, as it nearly always does.
  void require(llvm::Value* condition, llvm::BasicBlock* otherwise);

  // Between a b1 and an i1 for each lane.
  llvm::Value* truth(llvm::Value* b1);
  llvm::Value* from_truth(llvm::Value* truth);
  // Between a b1 and an i64 whose low bits are the lanes.
  llvm::Value* to_bits(llvm::Value* b1);
  llvm::Value* from_bits(llvm::Value* bits, unsigned lanes);

  // `sign_bit` gives the top bit of an integer type as a value that LLVM cannot see through.
  llvm::Value* compute(const program::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in,
                       llvm::function_ref<llvm::Value*(llvm::Type*)> sign_bit);

 private:
  llvm::Value* on_integers(program::Op op, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* on_floats(program::Op op, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* by_shared_rule(const program::Instruction& instruction,
                              llvm::ArrayRef<llvm::Value*> in);
  llvm::Type* floats_like(const llvm::Type* integers);

  program::HostIsa isa_;
};

}  // namespace clscope::frontend::host
