#include "arch/isa/opcodes.h"

#include <catch2/catch.hpp>
#include <set>

#include "arch/isa/opcode_table.h"
#include "support/braces.h"

namespace clscope::arch::isa {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("Each opcode stands once, and says how it uses memory exactly if its unit does") {
  std::set<std::string> seen;
  for (const std::span<const Row> table : {gcn_opcodes(), terascale_opcodes()}) {
    for (const auto& [opcode, mnemonics] : table) {
      CAPTURE(mnemonics);
      const std::set memory_units = {Unit::scalar_memory, Unit::vector_memory, Unit::texture,
                                     Unit::lds, Unit::gds};
      CHECK(memory_units.contains(opcode.unit) == (opcode.has(kLoads) || opcode.has(kStores)));
      for (const std::string& mnemonic : clscope::support::expand_braces(mnemonics)) {
        if (!seen.insert(mnemonic).second) FAIL_CHECK(mnemonic << " stands twice");
      }
    }
  }
}

TEST_CASE("LLVM's suffixes for encodings and addressing are no part of a mnemonic") {
  for (const auto& [name, mnemonic] : std::initializer_list<std::array<std::string_view, 2>>{
           {"V_ADD_F32_e64_dpp", "V_ADD_F32"},
           {"V_FMA_F16_gfx9_fake16_e64", "V_FMA_F16"},
           {"BUFFER_ATOMIC_ADD_X2_VBUFFER_OFFEN_RTN", "BUFFER_ATOMIC_ADD_X2"},
           {"S_LOAD_DWORDX4_SGPR_IMM_ec", "S_LOAD_DWORDX4"},
           {"IMAGE_SAMPLE_LZ_V4_V2_nsa_gfx10", "IMAGE_SAMPLE_LZ"},
           {"V_DUAL_FMAAK_F32_X_MOV_B32_e32_gfx11", "V_DUAL_FMAAK_F32"},
           {"DS_ADD_RTN_U32_gfx9", "DS_ADD_RTN_U32"},
           {"DS_GWS_SEMA_V", "DS_GWS_SEMA_V"},
           {"V_MOV_B32_indirect_read", "V_MOV_B32_indirect_read"}})
    CHECK(mnemonic_of_llvm_opcode(name) == mnemonic);
}

TEST_CASE("Opcodes that the tables lack are named, and are not taken for ALU work") {
  program::MachineCode code;
  code.blocks.push_back({{{.opcode = "V_NEW_F32"}, {.opcode = "V_ADD_F32"}}});
  code.blocks.push_back(
      {{{.opcode = "ALU_BUNDLE", .slots = {{.opcode = "MOV"}, {.opcode = "DOT4"}}},
        {.opcode = "V_NEW_F32"}}});
  CHECK(unknown_opcodes(code) == Names{"DOT4", "V_NEW_F32"});
  CHECK(unit_of(code.blocks[0].instructions[0]) == Unit::none);
  CHECK(unit_of(code.blocks[0].instructions[1]) == Unit::vector_alu);
}

TEST_CASE("An LDS opcode can be sent to the GDS") {
  CHECK(unit_of({.opcode = "DS_ADD_U32"}) == Unit::lds);
  CHECK(unit_of({.opcode = "DS_ADD_U32", .memory = {.in_gds = true}}) == Unit::gds);
}

}  // namespace
}  // namespace clscope::arch::isa
