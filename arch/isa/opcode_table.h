// The form in which the tables of opcodes are written.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arch/isa/opcodes.h"

namespace clscope::arch::isa {

// Opcodes that share their unit, rate and flags.
struct Row {
  Opcode opcode;
  // Separated by spaces, with alternatives in braces as in a shell: "V_{ADD,SUB}_F32 V_CMP{,X}_F32"
  // stands for four. Braces do not nest.
  std::string_view mnemonics;
};

std::span<const Row> gcn_opcodes();
std::span<const Row> terascale_opcodes();

// Spells a row's mnemonics out.
std::vector<std::string> expand(std::string_view mnemonics);

}  // namespace clscope::arch::isa
