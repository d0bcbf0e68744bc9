#include "runtime/debug/debugged_launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/exec/launch/loaded_state.h"

namespace clscope::runtime::debug {

DebuggedLaunch::DebuggedLaunch(const Subject& of_program, std::shared_ptr<SourceProgram> built)
    : subject(of_program),
      program(std::move(built)),
      source(program->kernel(subject.launch.kernel)),
      launch_(launch_for_debugger()),
      state(launch_),
      group(state, one_group_, source, subject.resident_groups),
      gds_at_start_(state.launch.gds) {
  sim::AlignedBytes& printed = state.launch.printf_buffer;
  const std::vector<sim::BufferBinding> more = {variables_of(*program->loaded),
                                                {printed.data(), printed.size()}};
  whole_launch_.cover(launch_, more);
  one_group_.cover(launch_, more);
}

// Earlier launches may have changed the program's variables, and stored pointers to them.
sim::Launch DebuggedLaunch::launch_for_debugger() {
  sim::Launch launch = subject.launch;
  launch.program = program->loaded;
  launch.undo = &one_group_;
  const sim::LoadedProgram& card = *subject.launch.program;
  launch.other_memory.push_back(variables_of(card));
  const std::vector<program::ProgramData>& theirs = card.program().data;
  const std::vector<program::ProgramData>& own = program->loaded->program().data;
  for (std::size_t index = 0; index < own.size(); ++index) {
    if (own[index].is_constant) continue;
    const auto twin = std::ranges::find(theirs, own[index].symbol, &program::ProgramData::symbol);
    if (twin != theirs.end() && twin->bytes.size() == own[index].bytes.size()) {
      std::memcpy(reinterpret_cast<void*>(program->loaded->state().data[index].start),
                  reinterpret_cast<const void*>(card.state().data[twin - theirs.begin()].start),
                  twin->bytes.size());
    } else {
      lost_variables_.push_back(own[index].name);
    }
  }
  return launch;
}

const CardCode& DebuggedLaunch::card() {
  if (!card_) card_.emplace(subject.launch, source);
  return *card_;
}

void DebuggedLaunch::step_machine_code() {
  machine.emplace(subject.launch, card(), source, group, state.launch, one_group_);
}

void DebuggedLaunch::jump_to_group(std::uint64_t number) {
  group.abandon();
  if (number < group.number()) {
    whole_launch_.restore();
    std::copy_n(gds_at_start_.data(), gds_at_start_.size(), state.launch.gds.data());
    group.rerun_groups_before(number);
  }
  group.start(number);
}

Lane DebuggedLaunch::lane(unsigned wave, unsigned index) const {
  Lane made = group.lane(wave, index);
  if (machine) made.memory = &*machine;
  return made;
}

Id3 DebuggedLaunch::group_size_of(const sim::Group::Id& id) const {
  Id3 size{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t full = launch_.group_size[axis];
    size[axis] = std::min(full, launch_.global_size[axis] - id[axis] * full);
  }
  return size;
}

Id3 DebuggedLaunch::local_id_of(const Lane& lane) const {
  const Id3 size = group_size_of(lane.group);
  const std::uint64_t place = lane.wave * state.launch.program.wave_size + lane.index;
  return {place % size[0], place / size[0] % size[1], place / size[0] / size[1]};
}

Id3 DebuggedLaunch::item_of(const Lane& lane) const {
  Id3 item = local_id_of(lane);
  for (unsigned axis = 0; axis < 3; ++axis)
    item[axis] +=
        launch_.global_offset[axis] + std::uint64_t{lane.group[axis]} * launch_.group_size[axis];
  return item;
}

std::optional<std::uint64_t> DebuggedLaunch::number_of_group(const Id3& id) const {
  const auto [x, y, z] = state.launch.groups;
  if (id[0] >= x || id[1] >= y || id[2] >= z) return std::nullopt;
  return (id[2] * y + id[1]) * x + id[0];
}

std::optional<Seat> DebuggedLaunch::seat_of(const Id3& item) const {
  Id3 group_id{};
  Id3 local{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t place = item[axis] - launch_.global_offset[axis];
    if (place >= launch_.global_size[axis]) return std::nullopt;
    group_id[axis] = place / launch_.group_size[axis];
    local[axis] = place % launch_.group_size[axis];
  }
  const std::uint64_t number = *number_of_group(group_id);
  const Id3 size = group_size_of(state.id_of(number));
  const auto place = static_cast<unsigned>((local[2] * size[1] + local[1]) * size[0] + local[0]);
  const unsigned lanes = state.launch.program.wave_size;
  return Seat{number, place / lanes, place % lanes};
}

std::string DebuggedLaunch::text_of(const Id3& id) const {
  return fmt::format("({})", fmt::join(std::span(id).first(launch_.dimensions), ", "));
}

}  // namespace clscope::runtime::debug
