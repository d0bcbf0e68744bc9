#include "sim/isa/gcn/decoder.h"

#include <algorithm>

#include "sim/isa/gcn/memory_unit.h"
#include "sim/isa/machine_group.h"

namespace clscope::sim::gcn {

namespace isa = arch::isa;

Decoder::Decoder(const program::Program& program, const program::Kernel& kernel,
                 std::vector<std::uint64_t> data_addresses)
    : program_(program),
      chip_{kernel.machine.generation, kernel.machine.wave_size},
      data_addresses_(std::move(data_addresses)),
      listing_(program::by_position(kernel.machine)),
      decoded_(listing_.size()) {}

const program::MachineInstruction& Decoder::from(std::uint32_t position) const {
  for (; position < listing_.size(); ++position) {
    if (listing_[position] != nullptr) return *listing_[position];
  }
  throw StepError("a wave ran past the end of its code");
}

const std::vector<Decoded>& Decoder::decode(const program::MachineInstruction& instruction) {
  std::vector<Decoded>& decoded = decoded_[instruction.position];
  if (!decoded.empty()) return decoded;
  for (const std::string& text : program::stepped_texts(instruction)) {
    std::vector<isa::Assembly> halves = isa::parse_assembly(text);
    for (isa::Operand& operand : halves.front().operands) resolve_symbol(operand);
    decoded.push_back({halves.front(), isa::meaning_of(halves, chip_),
                       isa::memory_instruction_of(halves.front(), chip_)});
  }
  return decoded;
}

// Code finds its data relative to the program counter, which is always 0 here. A symbol such as
// "table@rel32@lo+4" has the distance from s_getpc_b64 to the literal in its addend. The distance
// of a long jump, in brackets, is of no use: the jump's target is known.
void Decoder::resolve_symbol(isa::Operand& operand) const {
  if (operand.kind != isa::Operand::Kind::other) return;
  std::string_view text = operand.text;
  if (text.starts_with('(')) operand.kind = isa::Operand::Kind::integer;
  const std::size_t half = text.rfind('@');
  if (half == std::string_view::npos) return;
  const bool is_high = text.substr(half + 1, 2) == "hi";
  const bool is_in_table = text.substr(0, half).ends_with("@gotpcrel32");
  std::string_view addend = text.substr(half + 3);
  if (addend.starts_with('+')) addend.remove_prefix(1);
  const int distance = (is_high ? 12 : 4) + (chip_.generation >= 12 ? 4 : 0);

  text = text.substr(0, text.rfind('@', half - 1));
  if (text.starts_with('"')) text = text.substr(1, text.size() - 2);
  const auto data = std::ranges::find_if(program_.data, [&](const program::ProgramData& each) {
    return each.symbol == text || ".L" + each.symbol == text;
  });
  if (data == program_.data.end())
    throw StepError("the machine code names '" + std::string(text) + "', which the program lacks");
  const std::size_t index = data - program_.data.begin();
  const std::uint64_t address =
      (is_in_table ? kGlobalOffsetTable + 8 * index : data_addresses_[index]) +
      isa::parse_integer(addend).value_or(0) - distance;
  operand.kind = isa::Operand::Kind::integer;
  operand.integer = static_cast<std::uint32_t>(address >> (is_high ? 32 : 0));
}

}  // namespace clscope::sim::gcn
