#include "arch/isa/opcodes.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <unordered_map>

#include "arch/isa/opcode_table.h"
#include "support/braces.h"

namespace clscope::arch::isa {
namespace {

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};
using Index = std::unordered_map<std::string, Opcode, TextHash, std::equal_to<>>;

const Index& index() {
  static const Index& all = *[] {
    auto* opcodes = new Index;  // Never freed: a host may launch a kernel while it exits.
    for (const std::span<const Row> table : {gcn_opcodes(), terascale_opcodes()}) {
      for (const Row& row : table) {
        for (std::string& mnemonic : support::expand_braces(row.mnemonics))
          opcodes->emplace(std::move(mnemonic), row.opcode);
      }
    }
    return opcodes;
  }();
  return all;
}

bool is_lower_case(char letter) { return letter >= 'a' && letter <= 'z'; }

// Whether a word at the end of LLVM's name says how the instruction is addressed, whether it
// returns a value or a status, or how many registers an operand has (V4).
bool is_variant(std::string_view word) {
  static constexpr std::array<std::string_view, 14> kWords = {
      "ADDR64", "BOTHEN", "IDXEN", "OFFEN", "OFFSET", "VBUFFER", "SADDR",
      "ST",     "SVS",    "IMM",   "SGPR",  "M0",     "RTN",     "TFE"};
  const bool counts_registers = word.size() > 1 && word[0] == 'V' &&
                                word.find_first_not_of("0123456789", 1) == std::string_view::npos;
  return counts_registers || std::ranges::count(kWords, word) != 0;
}

}  // namespace

const Opcode* find_opcode(std::string_view mnemonic) {
  const auto found = index().find(mnemonic);
  return found != index().end() ? &found->second : nullptr;
}

Opcode opcode_of(std::string_view mnemonic) {
  const Opcode* opcode = find_opcode(mnemonic);
  return opcode != nullptr ? *opcode : Opcode{};
}

Unit unit_of(const program::MachineInstruction& instruction) {
  return instruction.memory.in_gds ? Unit::gds : opcode_of(instruction.opcode).unit;
}

std::vector<std::string> unknown_opcodes(const program::MachineCode& code) {
  std::set<std::string> unknown;
  const auto check = [&](const std::string& mnemonic) {
    if (find_opcode(mnemonic) == nullptr) unknown.insert(mnemonic);
  };
  for (const program::MachineBlock& block : code.blocks) {
    for (const program::MachineInstruction& instruction : block.instructions) {
      check(instruction.opcode);
      for (const program::VliwSlot& slot : instruction.slots) check(slot.opcode);
    }
  }
  return {unknown.begin(), unknown.end()};
}

std::string_view mnemonic_of_llvm_opcode(std::string_view name) {
  // These two are moves under S_SET_GPR_IDX_ON, and so more than an encoding of V_MOV_B32.
  if (name.starts_with("V_MOV_B32_indirect")) return name;
  if (name.starts_with("V_DUAL_")) name = name.substr(0, name.find("_X_"));
  // LLVM writes the suffixes of encodings in lower case.
  const auto* lower = std::ranges::find_if(name, is_lower_case);
  if (lower != name.end()) name = name.substr(0, name.rfind('_', lower - name.begin()));
  for (std::size_t last = name.rfind('_');
       last != std::string_view::npos && is_variant(name.substr(last + 1)); last = name.rfind('_'))
    name = name.substr(0, last);
  return name;
}

}  // namespace clscope::arch::isa
