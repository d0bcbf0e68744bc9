#include "sim/isa/gcn/alu.h"

#include <algorithm>
#include <bit>

namespace clscope::sim::gcn {

using program::Op;
using program::Storage;

// Inactive lanes are computed too, since an instruction may read them across lanes.
void Alu::run(const arch::isa::Meaning& meaning, Registers& registers, bool flushes_subnormals) {
  const program::WaveCode& code = meaning.code;
  lanes_ = meaning.is_scalar ? 1 : registers.lanes;
  values_.resize(std::max(values_.size(), code.values.size()));
  for (std::size_t id = 0; id < code.values.size(); ++id) {
    if (code.values[id].is_constant) std::fill_n(values_[id].begin(), lanes_, code.values[id].bits);
  }
  for (const arch::isa::RegisterValue& source : meaning.reads) read(source, registers);
  const std::uint64_t exec = registers.exec();
  for (const program::Instruction& each : code.blocks.front().instructions) {
    if (program::crosses_lanes(each.op)) {
      compute_across_lanes(each, exec);
    } else {
      compute(each, {each.op, each.type, code.values[each.operands[0]].width, each.immediate,
                     flushes_subnormals});
    }
  }
  for (const arch::isa::RegisterValue& result : meaning.writes)
    write(result, meaning.ignores_exec ? ~std::uint64_t{0} : exec, registers);
}

void Alu::read(const arch::isa::RegisterValue& source, const Registers& registers) {
  const auto& [storage, index, unused] = source.location;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    values_[source.value][lane] = storage == Storage::vector   ? registers.vector.at(index)[lane]
                                  : storage == Storage::scalar ? registers.scalar.at(index)
                                                               : registers.mask(index) >> lane & 1;
  }
}

void Alu::compute(const program::Instruction& instruction, const program::Evaluated& operation) {
  std::array<std::uint64_t, 3> operands{};
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    for (std::size_t index = 0; index < instruction.operands.size(); ++index)
      operands[index] = values_[instruction.operands[index]][lane];
    values_[instruction.result][lane] = program::evaluate(operation, operands);
  }
}

void Alu::compute_across_lanes(const program::Instruction& instruction, std::uint64_t exec) {
  const auto operand = [&](unsigned index, std::uint64_t lane) {
    return values_[instruction.operands[index]][lane % lanes_];
  };
  std::uint64_t ballot = 0;
  for (unsigned lane = 0; instruction.op == Op::ballot && lane < lanes_; ++lane)
    ballot |= operand(0, lane) << lane;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    std::uint64_t& result = values_[instruction.result][lane];
    switch (instruction.op) {
      case Op::ballot: result = ballot & exec; break;
      case Op::lanes_below:
        result = std::popcount(operand(0, lane) & ((std::uint64_t{1} << lane) - 1));
        break;
      case Op::read_lane: result = operand(0, operand(1, lane)); break;
      case Op::read_first_lane: result = operand(0, std::countr_zero(exec)); break;
      default: result = operand(operand(1, lane) == lane ? 0 : 2, lane); break;
    }
  }
}

void Alu::write(const arch::isa::RegisterValue& result, std::uint64_t active,
                Registers& registers) {
  const Lanes& value = values_[result.value];
  const auto& [storage, index, unused] = result.location;
  if (storage == Storage::scalar) {
    registers.scalar.at(index) = value[0];
    return;
  }
  std::uint64_t mask = 0;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    if ((active >> lane & 1) == 0) continue;
    if (storage == Storage::vector) registers.vector.at(index)[lane] = value[lane];
    mask |= (value[lane] & 1) << lane;
  }
  if (storage == Storage::lane_mask) registers.set_mask(index, mask);
}

}  // namespace clscope::sim::gcn
