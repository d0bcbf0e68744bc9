#include "arch/isa/meaning.h"

#include <array>
#include <unordered_map>

#include "arch/isa/meanings/instruction.h"
#include "support/braces.h"

namespace clscope::arch::isa {
namespace {

using MeaningIndex = std::unordered_map<std::string, void (*)(Instruction&)>;

const MeaningIndex& meanings() {
  static const MeaningIndex& all = *[] {
    auto* index = new MeaningIndex;  // Never freed: a host may launch a kernel while it exits.
    for (const std::span<const MeaningRow> table :
         {integer_meanings(), float_meanings(), comparison_meanings(), scalar_meanings(),
          media_meanings(), cross_lane_meanings()}) {
      for (const MeaningRow& row : table) {
        for (std::string& mnemonic : support::expand_braces(row.mnemonics))
          index->emplace(std::move(mnemonic), row.build);
      }
    }
    return index;
  }();
  return all;
}

// The tables have GCN's names. Later generations renamed many opcodes, and kept their meanings.
std::string name_in_tables(std::string mnemonic) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 17> kRenamed = {{
      {"_dual_", "_"},
      {"add_co_ci_", "addc_"},
      {"sub_co_ci_", "subb_"},
      {"subrev_co_ci_", "subbrev_"},
      {"_co_", "_"},
      {"_nc_", "_"},
      {"_num_", "_"},
      {"_dx9_zero_", "_legacy_"},
      {"_and_not1_", "_andn2_"},
      {"_or_not1_", "_orn2_"},
      {"_and_not0_", "_andn1_"},
      {"_or_not0_", "_orn1_"},
      {"_pk_rtz_", "_pkrtz_"},
      {"_pk_norm_", "_pknorm_"},
      {"_dot2acc_", "_dot2c_"},
      {"_floor_i32_", "_flr_i32_"},
      {"_nearest_i32_", "_rpi_i32_"},
  }};
  for (const auto& [later, earlier] : kRenamed) {
    if (const std::size_t at = mnemonic.find(later); at != std::string::npos)
      mnemonic.replace(at, later.size(), earlier);
  }
  return mnemonic;
}

void build(const Assembly& assembly, const Chip& chip, program::WaveBuilder& wave,
           Meaning& meaning) {
  std::string name = name_in_tables(assembly.mnemonic);
  // A packed instruction is its 16-bit opcode, once for each half.
  const bool is_packed = name.starts_with("v_pk_");
  if (is_packed) name.erase(2, 3);
  const auto found = meanings().find(name);
  if (found == meanings().end()) throw NoMeaning();
  Instruction instruction(assembly, std::move(name), chip, wave, meaning);
  meaning.is_scalar = instruction.is_scalar();
  if (is_packed) {
    instruction.set_pass(Instruction::Pass::low);
    found->second(instruction);
    instruction.set_pass(Instruction::Pass::high);
  }
  found->second(instruction);
  if (instruction.has_untaken_modifier()) throw NoMeaning();
}

}  // namespace

std::optional<Meaning> meaning_of(std::span<const Assembly> instruction, const Chip& chip) {
  // Memory and control instructions are common, and need no exception to be turned away.
  if (!meanings().contains(name_in_tables(instruction.front().mnemonic)) &&
      !instruction.front().mnemonic.starts_with("v_pk_"))
    return std::nullopt;
  Meaning meaning;
  meaning.code.blocks.emplace_back();
  program::WaveBuilder wave(meaning.code);
  try {
    for (const Assembly& half : instruction) build(half, chip, wave, meaning);
  } catch (const NoMeaning&) {
    return std::nullopt;
  }
  return meaning;
}

}  // namespace clscope::arch::isa
