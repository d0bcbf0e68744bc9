// A list scheduler that packs each block's operations into bundles and clauses, critical path
// first. It runs before register allocation, and fixes the channel of each virtual register as it
// places the operation that writes it.
#pragma once

#include "frontend/vliw/bundle.h"

namespace clscope::frontend::vliw {

// One machine instruction: a bundle, a fetch or a store.
struct ScheduledInstruction {
  SmallVector<PlacedOperation, 5> operations;
  program::Clause opens = program::Clause::none;

  bool is_bundle() const { return operations.front().operation->kind == Operation::Kind::alu; }
};

// The instructions of each block. They point into the VliwCode, which must outlive them.
using BundleSchedule = std::vector<std::vector<ScheduledInstruction>>;

// An operation moves ahead of at most `window` others. A wider window fills bundles better, and
// keeps more registers live.
BundleSchedule schedule(VliwCode& code, const program::VliwRules& rules, std::uint32_t window);

}  // namespace clscope::frontend::vliw
