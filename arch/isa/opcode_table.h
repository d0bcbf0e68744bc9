// The form in which the tables of opcodes are written.
#pragma once

#include <span>
#include <string_view>

#include "arch/isa/opcodes.h"

namespace clscope::arch::isa {

// Opcodes that share their unit, rate and flags.
struct Row {
  Opcode opcode;
  std::string_view mnemonics;  // As support::expand_braces() takes them.
};

std::span<const Row> gcn_opcodes();
std::span<const Row> terascale_opcodes();

}  // namespace clscope::arch::isa
