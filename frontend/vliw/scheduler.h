// Orders each block's operations into bundles and clauses, longest dependent path first, and
// settles the channel of every temp on the way.
#pragma once

#include "frontend/vliw/bundle.h"

namespace clscope::frontend::vliw {

// A bundle, one fetch, or one store.
struct Issue {
  Few<Placed, 5> operations;
  program::Clause opens = program::Clause::none;

  bool is_bundle() const { return operations.front().node->kind == Node::Kind::alu; }
};

using Schedule = std::vector<std::vector<Issue>>;  // By block. It points into the code.

// An operation moves ahead of at most `window` others, which bounds the registers that are live.
Schedule schedule(Code& code, const program::VliwRules& rules, std::uint32_t window);

}  // namespace clscope::frontend::vliw
