#include "program/wave_code.h"

#include <fmt/core.h>

#include <array>

namespace clscope::program {
namespace {

std::string value_text(const WaveCode& code, ValueId id) {
  const Value& value = code.values[id];
  return value.is_constant ? fmt::format("{:#x}", value.bits) : fmt::format("%{}", id);
}

std::string instruction_text(const WaveCode& code, const Instruction& instruction) {
  static constexpr std::array kTypes = {"b1", "i32", "i64", "f32", "f64"};
  std::string text = "  ";
  if (instruction.result_count > 0) text += fmt::format("%{}", instruction.result);
  if (instruction.result_count > 1) text += fmt::format("x{}", instruction.result_count);
  if (instruction.result_count > 0) text += " = ";
  text += fmt::format("{}.{}", name_of(instruction.op),
                      kTypes.at(static_cast<std::size_t>(instruction.type)));
  for (const ValueId operand : instruction.operands) text += " " + value_text(code, operand);
  if (instruction.immediate != 0) text += fmt::format(" #{}", instruction.immediate);
  return text + fmt::format("  ; {}\n", code.sites.name_of(instruction.site));
}

std::string exit_text(const WaveCode& code, const Block& block) {
  switch (block.exit) {
    case Exit::jump: return fmt::format("  jump {}\n", block.next);
    case Exit::barrier: return fmt::format("  barrier {}\n", block.next);
    case Exit::branch:
      return fmt::format("  branch {} {} {}\n", value_text(code, block.condition), block.next,
                         block.otherwise);
    case Exit::finish: break;
  }
  return "  finish\n";
}

}  // namespace

std::string to_text(const WaveCode& code) {
  std::string text;
  for (std::size_t index = 0; index < code.blocks.size(); ++index) {
    const Block& block = code.blocks[index];
    text += fmt::format("block {}:\n", index);
    for (const Phi& phi : block.phis) {
      text += fmt::format("  %{} = phi", phi.result);
      for (const Incoming& in : phi.incoming) {
        text += fmt::format(" [{}: {}]", in.from, value_text(code, in.value));
      }
      text += "\n";
    }
    for (const Instruction& each : block.instructions) text += instruction_text(code, each);
    text += exit_text(code, block);
  }
  return text;
}

}  // namespace clscope::program
