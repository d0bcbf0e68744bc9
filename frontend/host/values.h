// The values of one fragment, in the forms that its function needs them in.
//
// The function has two parts. The first runs once, for what the whole wave shares. The second is a
// loop over the chunks that have an active lane. Both grow side by side, as instructions are added.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "frontend/host/operations.h"

namespace clscope::frontend::host {

inline constexpr unsigned kWaveLanes = 64;

// The whole wave, or the current chunk.
struct Scope {
  Scope(llvm::BasicBlock* block, program::HostIsa isa, unsigned lane_count)
      : code(block, isa), lanes(lane_count) {}

  LaneBuilder code;
  unsigned lanes = 0;
  llvm::Value* first = nullptr;   // i64: its first lane.
  llvm::Value* active = nullptr;  // i64: a bit for each of its lanes, from that one on.
  llvm::BasicBlock* give_up =
      nullptr;  // Leaves these lanes, and all later ones, to the interpreter.
  llvm::DenseMap<program::ValueId, llvm::Value*> scalars;

  void require(llvm::Value* condition) { code.require(condition, give_up); }
  // i64, from `first`.
  llvm::Value* first_active();
  llvm::Value* last_active();
};

class Values {
 public:
  Values(const program::HostPlan& for_plan, llvm::Function& function, unsigned chunk_lanes,
         bool is_full);

  // Of an instruction that is not an access.
  void add(const program::Instruction& instruction);
  void set_loaded(program::ValueId id, llvm::Value* value);

  // The value in each lane of the chunk.
  llvm::Value* lanes(program::ValueId id);
  // The value in the first lane of the scope, which its LaneForm must cover.
  llvm::Value* scalar(program::ValueId id, Scope& scope);
  // A b1 as a bit for each lane of the wave; null if only the chunks' loop finds it.
  llvm::Value* wave_mask(program::ValueId id);
  llvm::Value* active_lanes();

  // Where the value is kept in the register file, for the scope's first lane.
  llvm::Value* place_of(program::ValueId id, Scope& scope);
  llvm::Value* wave_field(std::uint32_t offset, llvm::Type* type);
  unsigned bits_of(program::ValueId id) const;
  bool varies(program::ValueId id) const { return plan.values[id].varies; }

  const program::HostPlan& plan;
  llvm::Value* const registers;
  llvm::Value* const wave_state;
  Scope wave;
  Scope chunk;

 private:
  llvm::Value* local_ids(const program::Instruction& instruction, Scope& scope, unsigned lanes);
  llvm::Value* compute(const program::Instruction& instruction, Scope& scope, unsigned lanes);
  llvm::Value* from_slot(program::ValueId id, Scope& scope);
  llvm::Value* combine_masks(const program::Instruction& instruction);

  llvm::DenseMap<program::ValueId, const program::Instruction*> definitions_;
  llvm::DenseMap<program::ValueId, llvm::Value*> vectors_;
  llvm::DenseMap<program::ValueId, llvm::Value*> masks_;
  llvm::Value* active_lanes_ = nullptr;
};

}  // namespace clscope::frontend::host
