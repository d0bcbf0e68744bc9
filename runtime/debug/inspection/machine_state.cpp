#include "runtime/debug/inspection/machine_state.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/debug/expression/format.h"
#include "runtime/debug/expression/operators.h"

namespace clscope::runtime::debug {
namespace {

using program::Location;
using program::Storage;

bool is_in(const Location& at, const Location& named) {
  const bool is_scalar = at.storage == Storage::scalar || at.storage == Storage::lane_mask;
  const bool is_vector = at.storage == Storage::vector || at.storage == Storage::vector_lane;
  return at.index == named.index &&
         (is_scalar ? Storage::scalar : (is_vector ? Storage::vector : at.storage)) ==
             named.storage;
}

// Such as "sum = 2.5, i'". The value is the register's own, which may be the variable's last or
// next.
std::string contents_of(const Viewpoint& view, const sim::MachineWave& wave, const Location& at) {
  std::vector<std::string> parts;
  for (const Claim* claim : view.launch.card().claims_at(wave.position())) {
    const program::HomeRange& range = *claim->range;
    for (const program::Piece& piece : range.pieces) {
      if (!is_in(piece.location, at)) continue;
      std::string text = claim->variable->name + range.part;
      if (range.pieces.size() > 1) text += &piece == &range.pieces.front() ? ".lo" : ".hi";
      if (!range.relative.empty()) {
        text += "'";
      } else if (claim->type->bytes <= 4 && is_number(*claim->type)) {
        Types& types = view.launch.source.types;
        const TypeId type = types.scalar(claim->type->kind, claim->type->bytes);
        const Scalar value = from_bits(
            wave.read(piece.location, view.lane.index) >> piece.location_bit, types[type]);
        text += " = " + text_of(types, constant(type, value), view.lane);
      }
      if (std::ranges::count(parts, text) == 0) parts.push_back(std::move(text));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string with_names(const std::string& text, const std::string& names) {
  return names.empty() ? text : fmt::format("{:44} ; {}", text, names);
}

}  // namespace

std::vector<Row> register_rows(const Viewpoint& view) {
  if (!view.launch.machine)
    throw DebugError("Registers have values only under clscope debug --machine.");
  const sim::MachineWave& wave = view.launch.machine->wave(view.lane);
  const unsigned lanes = view.launch.state.launch.program.wave_size;
  std::vector<Row> rows{{.name = "exec",
                         .value = fmt::format("0x{:0{}x}", wave.exec(), lanes / 4),
                         .expression = "$exec",
                         .is_shared = true}};
  for (const Register& each : view.launch.card().registers()) {
    for (unsigned channel = 0; channel < each.channels; ++channel) {
      const Location at{each.first.storage, each.first.index + channel};
      const bool holds_value = wave.holds_value(at);
      if (!holds_value && at.storage == Storage::temporary) continue;
      const std::string name =
          each.name + (each.channels > 1 ? "." + component_name(channel, each.channels) : "");
      rows.push_back({.name = name,
                      .value = holds_value ? fmt::format("{:#010x}", wave.read(at, view.lane.index))
                                           : "<empty>",
                      .note = contents_of(view, wave, at),
                      .expression = "$" + name,
                      .is_shared = at.storage == Storage::scalar});
    }
  }
  return rows;
}

std::string instruction_text(const program::MachineInstruction& instruction) {
  if (instruction.slots.empty()) return with_names(instruction.text, instruction.names);
  std::string text;
  for (const program::VliwSlot& slot : instruction.slots) {
    text += (text.empty() ? "" : "\n") +
            with_names(fmt::format("{}: {}", "xyzwt"[std::min<int>(slot.slot, 4)], slot.text),
                       slot.names);
  }
  return text;
}

Answer disassembly(const Viewpoint& view, const std::map<std::string, std::string>& files) {
  DebuggedLaunch& launch = view.launch;
  const CardCode& card = launch.card();
  Answer answer;
  for (std::uint32_t position = 0; position < card.instructions().size(); ++position) {
    const program::MachineInstruction* instruction = card.instructions()[position];
    answer.rows.push_back({.name = std::to_string(position),
                           .value = instruction != nullptr ? instruction_text(*instruction) : "",
                           .note = instruction != nullptr ? instruction->label : "",
                           .is_active = launch.machine
                                            ? position == launch.machine->wave(view.lane).position()
                                            : card.belongs_to(position, view.frame.site)});
    answer.places.push_back(
        instruction != nullptr ? launch.source.place_of(card.site_of(position), files) : Place());
  }
  return answer;
}

}  // namespace clscope::runtime::debug
