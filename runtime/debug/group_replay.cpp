#include "runtime/debug/group_replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "sim/exec/interpreter/float_mode.h"

namespace clscope::runtime::debug {

using program::kNone;
using Status = sim::Wave::Status;

GroupReplay::GroupReplay(sim::Execution::State& state, sim::UndoLog& undo,
                         const SourceKernel& source, std::uint64_t resident_groups)
    : state_(state),
      launch_(state.launch),
      undo_(undo),
      source_(source),
      resident_groups_(resident_groups),
      tallies_(launch_.kernel.code.blocks.size()),
      layout_{.lanes = launch_.program.wave_size, .starts_zeroed = true},
      group_(launch_, layout_, tallies_.data()) {
  const program::WaveCode& code = launch_.kernel.code;
  for (const program::Block& block : code.blocks) {
    polls_.push_back(std::ranges::any_of(block.instructions, [&](const program::Instruction& each) {
      return each.op == program::Op::atomic ||
             (each.op == program::Op::load && code.accesses[each.immediate].is_volatile);
    }));
  }
}

void GroupReplay::start(std::uint64_t group) {
  number_ = group;
  id_ = state_.id_of(group);
  gds_at_start_ = launch_.gds;
  undo_.forget();
  begin();
}

void GroupReplay::begin() {
  others_.clear();
  next_other_ = polls_made_ = 0;
  group_.start(id_);
  waves_ = group_.waves();
  log_accesses(logs_);
  progress_.resize(waves_.size());
  for (unsigned index = 0; index < waves_.size(); ++index) {
    progress_[index].steps = progress_[index].barriers = 0;
    progress_[index].visits.assign(source_.info.statements.size(), 0);
    while (is_ready(index) && statement_ahead(index) == nullptr) step(index);
  }
  history_.clear();
  time_ = 0;
}

void GroupReplay::abandon() {
  undo_.restore();
  std::copy_n(gds_at_start_.data(), gds_at_start_.size(), launch_.gds.data());
}

void GroupReplay::keep() {
  // The others have run only in part.
  if (next_other_ != 0) return abandon();
  undo_.forget();
  gds_at_start_ = launch_.gds;
  is_kept_.resize(std::max<std::uint64_t>(is_kept_.size(), number_ + 1));
  is_kept_[number_] = true;
}

void GroupReplay::rerun_groups_before(std::uint64_t end) {
  const sim::DefaultFloatMode float_mode(launch_.kernel.flushes_subnormals);
  is_kept_.resize(std::min<std::uint64_t>(is_kept_.size(), end));
  log_accesses(false);
  for (std::uint64_t group = 0; group < is_kept_.size(); ++group) {
    if (!is_kept_[group]) continue;
    group_.start(state_.id_of(group));
    while (!group_.run()) {
    }
  }
  launch_.errors.take();
}

unsigned GroupReplay::next_ready(unsigned index) const {
  for (unsigned later = 1; later < waves_.size(); ++later) {
    if (is_ready((index + later) % waves_.size())) return (index + later) % waves_.size();
  }
  return index;
}

program::BlockId GroupReplay::next_block(const sim::Wave& wave) const {
  return launch_.decoded->block_of_step[wave.waiting[wave.waiting_count].step];
}

Mask GroupReplay::active_lanes(unsigned index) const {
  const sim::Wave& wave = waves_[index];
  if (wave.status == Status::finished) return 0;
  return wave.status == Status::at_barrier ? wave.barrier_lanes
                                           : wave.waiting[wave.waiting_count].lanes;
}

const Statement* GroupReplay::statement_ahead(unsigned index) const {
  return is_ready(index) ? source_.starting_at(next_block(waves_[index])) : nullptr;
}

const Statement& GroupReplay::statement_of(unsigned index, unsigned lane) const {
  const sim::Wave& wave = waves_[index];
  for (unsigned entry = 1; wave.status != Status::finished && entry <= wave.waiting_count;
       ++entry) {
    if (!has_lane(wave.waiting[entry].lanes, lane)) continue;
    program::BlockId block = launch_.decoded->block_of_step[wave.waiting[entry].step];
    // Lanes that have left a branch wait at a block that only leads on to their next line.
    const std::vector<program::Block>& blocks = launch_.kernel.code.blocks;
    while (!has_lane(active_lanes(index), lane) && source_.starting_at(block) == nullptr &&
           blocks[block].exit == program::Exit::jump && blocks[block].next > block)
      block = blocks[block].next;
    return source_.holding(block);
  }
  return source_.info.statements.back();
}

std::uint32_t GroupReplay::visit_under_way(unsigned index, const Statement& statement) const {
  const std::uint32_t count = visits(index, statement);
  return statement_ahead(index) == &statement || count == 0 ? count : count - 1;
}

std::uint64_t GroupReplay::barriers_passed(unsigned index) const {
  return progress_[index].barriers - (waves_[index].status == Status::at_barrier ? 1 : 0);
}

bool GroupReplay::step(unsigned index) {
  constexpr std::uint64_t kPollsPerTurn = 256;
  const sim::DefaultFloatMode float_mode(launch_.kernel.flushes_subnormals);
  const program::BlockId block = last_block_ = next_block(waves_[index]);
  if (const Statement* statement = source_.starting_at(block))
    ++progress_[index].visits[source_.index_of(*statement)];
  ++progress_[index].steps;
  if (launch_.kernel.code.blocks[block].exit == program::Exit::barrier) ++progress_[index].barriers;
  if (history_.empty() || history_.back().wave != index) history_.push_back({index});
  ++history_.back().steps;
  ++time_;
  const bool is_spinning = polls_[block] && ++polls_made_ % kPollsPerTurn == 0;
  if (is_spinning && launch_.kernel.may_wait_for_other_groups) run_others();
  log_.clear();
  group_.step(index);
  return is_spinning;
}

// The others run unwatched. Each has its own turn under the debugger later.
void GroupReplay::run_others() {
  for (std::size_t wanted = others_.size() + 1;
       wanted > 0 && others_.size() + 1 < resident_groups_ && next_other_ < state_.group_count;
       ++next_other_) {
    if (next_other_ == number_ || (next_other_ < is_kept_.size() && is_kept_[next_other_]))
      continue;
    others_.emplace_back(launch_, layout_, tallies_.data()).start(state_.id_of(next_other_));
    --wanted;
  }
  others_.remove_if([](sim::Group& other) { return other.run(); });
  launch_.errors.take();
}

void GroupReplay::log_accesses(bool is_wanted) {
  logs_ = is_wanted;
  for (sim::Wave& wave : waves_) wave.log = is_wanted ? &log_ : nullptr;
}

Mask GroupReplay::writers(const Address& at, std::uint64_t bytes) const {
  const bool is_global = at.space == Space::global || at.space == Space::constant;
  const std::uint64_t first =
      at.offset + (is_global ? launch_.region_holding(at.offset).to_device : 0);
  Mask found = 0;
  for (const sim::AccessRecord& record : log_.records()) {
    const program::Access& access = launch_.kernel.code.accesses[record.access];
    if (access.kind == program::AccessKind::load || access.is_shadow ||
        record.space != (is_global ? Space::global : at.space))
      continue;
    for (Mask lanes = record.lanes; lanes != 0; lanes &= lanes - 1) {
      const std::uint64_t address = record.address(std::countr_zero(lanes));
      if (address < first + bytes && first < address + record.bytes) found |= lanes & (0 - lanes);
    }
  }
  return found;
}

void GroupReplay::rewind(std::uint64_t time, const Visitor& before, const Visitor& after) {
  const std::vector<Turn> history = std::move(history_);
  abandon();
  begin();
  for (const auto [wave, steps] : history) {
    for (std::uint64_t done = 0; done < steps && time_ < time; ++done) {
      if (before) before(wave);
      step(wave);
      if (after) after(wave);
    }
  }
  launch_.errors.take();
}

std::optional<std::uint64_t> GroupReplay::private_value(const Lane& lane, std::uint64_t offset,
                                                        unsigned bytes) const {
  const sim::Wave& wave = waves_[lane.wave];
  const auto place = [&](std::uint64_t byte) {
    return (byte / 4 * sim::kLanes + lane.index) * 4 + byte % 4;
  };
  if (wave.private_shadow[place(offset)] != std::byte()) return std::nullopt;
  std::uint64_t bits = 0;
  for (unsigned byte = 0; byte < bytes; ++byte)
    bits |= static_cast<std::uint64_t>(wave.private_memory[place(offset + byte)]) << 8 * byte;
  return bits;
}

// A value counts as uninitialised if its lowest byte is, in part.
std::uint64_t GroupReplay::read(const Lane& lane, const Address& at, unsigned bytes) const {
  const sim::Wave& wave = waves_[lane.wave];
  const auto expect_within = [&](std::uint64_t start, std::uint64_t size) {
    if (at.offset - start >= size || at.offset - start + bytes > size)
      throw BadAddress(fmt::format("<no memory at {:#x}>", at.offset));
  };
  std::optional<std::uint64_t> bits = 0;
  if (at.space == Space::private_) {
    expect_within(0, launch_.kernel.private_bytes);
    bits = private_value(lane, at.offset, bytes);
  } else if (at.space == Space::local) {
    expect_within(0, launch_.local_bytes);
    std::memcpy(&*bits, wave.local_memory + at.offset, bytes);
    if (wave.local_shadow[at.offset] != std::byte()) bits.reset();
  } else if (at.space == Space::gds) {
    expect_within(0, launch_.gds.size());
    std::memcpy(&*bits, wave.gds + at.offset, bytes);
  } else {
    const sim::Region& region = launch_.region_holding(at.offset);
    expect_within(region.start, region.size);
    std::memcpy(&*bits, reinterpret_cast<const void*>(at.offset), bytes);
  }
  if (!bits) throw NoValue("<uninitialised>");
  return *bits;
}

std::uint32_t GroupReplay::object_at(const Address& at) const {
  const auto is_global = [](Space space) {
    return space == Space::global || space == Space::constant;
  };
  for (std::uint32_t object = 0; object < launch_.kernel.objects.size(); ++object) {
    const Space space = launch_.kernel.objects[object].space;
    const sim::Region& region = launch_.regions[object];
    if ((space == at.space || (is_global(space) && is_global(at.space))) &&
        at.offset - region.start < region.size)
      return object;
  }
  return kNone;
}

std::string GroupReplay::label_of(const Address& at) const {
  const std::uint32_t object = object_at(at);
  if (object == kNone) return "";
  const std::uint64_t offset = at.offset - launch_.regions[object].start;
  return launch_.kernel.objects[object].name + (offset != 0 ? fmt::format("+{}", offset) : "");
}

}  // namespace clscope::runtime::debug
