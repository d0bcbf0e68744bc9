// What the simulator knows of each machine opcode: the unit that executes it, its rate, and a few
// flags. The tables themselves are gcn_opcodes.cpp, for GCN and RDNA, and terascale_opcodes.cpp.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "program/machine_code.h"

namespace clscope::arch::isa {

// The execution unit that an instruction is issued to.
enum class Unit : std::uint8_t {
  vector_alu,
  scalar_alu,
  scalar_memory,
  vector_memory,
  texture,
  lds,
  gds,
  branch,
  wait,
  barrier,
  none,  // No-ops, hints and cache controls, which take at most an issue slot.
};

// Vector ALU opcodes of one class run at one rate. sim/timing/cu/issue_cost.cpp works it out from
// the card's keys.
enum class Rate : std::uint8_t {
  full,
  fused_fma32,
  convert,
  multiply32,  // Of 32-bit integers, whether it gives 32 or 64 bits.
  integer64,
  quarter,
  division_step,  // What comes before and after the multiply-adds of an exact fp32 division.
  transcendental,
  fp16,
  fp64_add,
  fp64_fma,
  fp64_transcendental,
  dual_issue,  // Two operations in one instruction (VOPD).
};

constexpr bool is_fp64(Rate rate) {
  return rate == Rate::fp64_add || rate == Rate::fp64_fma || rate == Rate::fp64_transcendental;
}

enum Flag : std::uint16_t {
  kPairsHalves = 1 << 0,  // A dual-issue SIMD can do it for both halves of a wave64 at once.
  kPacked = 1 << 1,       // It works on two 16-bit floats in each lane.
  kSavesExec = 1 << 2,
  kIndexesRegisters = 1 << 3,  // Which register it uses is decided at run time.
  kLoads = 1 << 4,
  kStores = 1 << 5,
  kAtomic = kLoads | kStores,
  // The counters that a wait of RDNA waits on. S_WAITCNT names its counters among its operands.
  kWaitsForLoads = 1 << 6,
  kWaitsForStores = 1 << 7,
  kWaitsForLds = 1 << 8,
  kWaitsForScalarLoads = 1 << 9,
};

struct Opcode {
  Unit unit = Unit::none;
  Rate rate = Rate::full;
  unsigned flags = 0;

  bool has(Flag flag) const { return (flags & flag) == flag; }
};

// Null when the tables lack the mnemonic.
const Opcode* find_opcode(std::string_view mnemonic);

// An opcode that the tables lack is given no unit, so that its cost is at most an issue slot.
// Whoever shows results must then name it, with unknown_opcodes().
Opcode opcode_of(std::string_view mnemonic);

// Its opcode's unit, unless the instruction sends an LDS opcode to the GDS.
Unit unit_of(const program::MachineInstruction& instruction);

// The mnemonics in the code that the tables lack: sorted, and each once.
std::vector<std::string> unknown_opcodes(const program::MachineCode& code);

// The mnemonic under which the table has one of LLVM's opcodes. It is LLVM's name without the
// suffixes for an encoding or a way of addressing: V_ADD_F32 for V_ADD_F32_e64_dpp, and
// GLOBAL_ATOMIC_ADD for GLOBAL_ATOMIC_ADD_SADDR_RTN. A dual-issue pair goes by its first half.
std::string_view mnemonic_of_llvm_opcode(std::string_view name);

}  // namespace clscope::arch::isa
