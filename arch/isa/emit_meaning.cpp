#include "arch/isa/emit_meaning.h"

namespace clscope::arch::isa {
namespace {

using program::ValueId;

ValueId emit_copy(const program::Instruction& each, std::vector<ValueId> in,
                  program::WaveBuilder& wave) {
  // What depends on which lanes are active must not reuse an earlier result, as emit() would.
  switch (crosses_lanes(each.op) ? 0 : in.size()) {
    case 1: return wave.emit(each.op, each.type, {in[0]}, each.immediate);
    case 2: return wave.emit(each.op, each.type, {in[0], in[1]}, each.immediate);
    case 3: return wave.emit(each.op, each.type, {in[0], in[1], in[2]}, each.immediate);
    default: return wave.append(each.op, each.type, std::move(in), each.immediate, 1);
  }
}

}  // namespace

std::vector<ValueId> emit_meaning(const Meaning& meaning, std::span<const ValueId> sources,
                                  program::WaveBuilder& wave) {
  std::vector<ValueId> copies;
  copies.reserve(meaning.code.values.size());
  for (const program::Value& value : meaning.code.values)
    copies.push_back(value.is_constant ? wave.constant(value.width, value.bits) : program::kNone);
  for (std::size_t index = 0; index < meaning.reads.size(); ++index)
    copies[meaning.reads[index].value] = sources[index];
  for (const program::Instruction& each : meaning.code.blocks.front().instructions) {
    std::vector<ValueId> operands = each.operands;
    for (ValueId& operand : operands) operand = copies[operand];
    copies[each.result] = emit_copy(each, std::move(operands), wave);
  }
  std::vector<ValueId> results;
  results.reserve(meaning.writes.size());
  for (const RegisterValue& write : meaning.writes) results.push_back(copies[write.value]);
  return results;
}

}  // namespace clscope::arch::isa
