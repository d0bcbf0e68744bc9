// Runs an instruction's meaning on a wave's registers.
#pragma once

#include "arch/isa/meaning.h"
#include "program/evaluate.h"
#include "sim/isa/gcn/registers.h"

namespace clscope::sim::gcn {

class Alu {
 public:
  void run(const arch::isa::Meaning& meaning, Registers& registers, bool flushes_subnormals);

 private:
  using Lanes = std::array<std::uint64_t, kMostLanes>;

  void read(const arch::isa::RegisterValue& source, const Registers& registers);
  void compute(const program::Instruction& instruction, const program::Evaluated& operation);
  void compute_across_lanes(const program::Instruction& instruction, std::uint64_t exec);
  void write(const arch::isa::RegisterValue& result, std::uint64_t active, Registers& registers);

  unsigned lanes_ = 0;
  std::vector<Lanes> values_;  // By the ValueId in the meaning.
};

}  // namespace clscope::sim::gcn
