#include "sim/exec/interpreter/group.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cstring>
#include <utility>

#include "program/host_plan.h"
#include "sim/exec/memory/access_log.h"

namespace clscope::sim {
namespace {

using Status = Wave::Status;

constexpr std::uint32_t kBlocksPerTurn = 1024;
constexpr std::size_t kLongestHistory = 1 << 14;

std::size_t hash_of(const void* bytes, std::size_t size) {
  return std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
}

std::size_t margin_of(const DecodedKernel& code, const LaunchState& launch) {
  return code.fallbacks.empty() || launch.local_bytes == 0 ? 0 : program::kLocalMarginBytes;
}

// The last lane of each whole run of `lanes`.
Mask last_of_each(unsigned lanes) {
  Mask last = 0;
  for (unsigned end = lanes; end <= kLanes; end += lanes) last |= Mask{1} << (end - 1);
  return last;
}

}  // namespace

Group::Group(LaunchState& launch, const Layout& layout, BlockTally* tallies)
    : launch_(launch),
      layout_(layout),
      code_(layout.code != nullptr ? *layout.code : *launch.decoded),
      local_memory_(launch.local_bytes + 2 * margin_of(code_, launch)),
      waves_((launch.group_items + layout.lanes - 1) / layout.lanes),
      local_ids_(waves_.size() * kIdRows * kLanes),
      has_run_(waves_.size()) {
  const std::size_t copies = layout.waves_run_in_sequence ? 1 : waves_.size();
  const std::size_t register_bytes = code_.register_bytes;
  const std::size_t private_bytes = (std::size_t{launch.kernel.private_bytes} + 3) / 4 * 4 * kLanes;
  registers_ = AlignedBytes(copies * register_bytes);
  private_memory_ = AlignedBytes(copies * private_bytes);
  if (launch.kernel.has_shadow_memory) {
    local_shadow_ = AlignedBytes(local_memory_.size());
    private_shadow_ = AlignedBytes(private_memory_.size());
  }
  const Mask last_lanes =
      last_of_each(code_.shape.is_packed ? launch.group_items : launch.program.wave_size);
  launch.write_fixed_registers(code_, registers_.data());
  for (std::size_t index = 0; index < waves_.size(); ++index) {
    Wave& wave = waves_[index];
    wave.steps = code_.steps.data();
    wave.regions = launch.regions.data();
    wave.images = launch.images.data();
    wave.image_count = launch.images.size();
    wave.tallies = tallies;
    wave.registers = registers_.data() + index % copies * register_bytes;
    wave.local_memory = local_memory_.data() + margin_of(code_, launch);
    wave.gds = launch.gds.data();
    wave.private_memory = private_memory_.data() + index % copies * private_bytes;
    if (launch.kernel.has_shadow_memory) {
      wave.local_shadow = local_shadow_.data();
      wave.private_shadow = private_shadow_.data() + index % copies * private_bytes;
    }
    wave.log = layout.log;
    wave.undo = launch.launch.undo;
    wave.first_item = index * layout.lanes;
    wave.launch = &launch;
    wave.local_ids = &local_ids_[index * kIdRows * kLanes];
    wave.last_lanes = last_lanes;
    wave.waiting[0] = {~0U, 0};
    wave.passes_barriers = waves_.size() == 1 && layout.code != nullptr && layout.log == nullptr;
    if (index != 0 && index < copies)
      std::memcpy(wave.registers, registers_.data(), code_.constants.size());
  }
  if (code_.shape.is_packed) number_packed_items();
}

void Group::number_items(const Id& size) {
  size_ = size;
  const unsigned items = size[0] * size[1] * size[2];
  wave_count_ = (items + layout_.lanes - 1) / layout_.lanes;
  for (unsigned index = 0; index < wave_count_; ++index) {
    const unsigned first = index * layout_.lanes;
    waves_[index].lanes = kAllLanes >> (kLanes - std::min(layout_.lanes, items - first));
    // Lanes past the last work-item get ids too. That keeps an index linear across the wave, which
    // is the quickest pattern to load and store.
    Id id = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      for (unsigned axis = 0; axis < 3; ++axis)
        local_ids_[(index * kIdRows + axis) * kLanes + lane] = id[axis];
      if (++id[0] < size[0] || items == size[0]) continue;
      id = id[1] + 1 < size[1] || size[2] == 1 ? Id{0, id[1] + 1, id[2]} : Id{0, 0, id[2] + 1};
    }
  }
}

void Group::number_packed_items() {
  wave_count_ = 1;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    local_ids_[lane] = lane % launch_.group_items;
    local_ids_[kGroupOffsetRow * kLanes + lane] = lane / launch_.group_items;
  }
}

void Group::start(const Id& id, unsigned count) {
  if (code_.shape.is_packed) {
    waves_[0].lanes = kAllLanes >> (kLanes - count * launch_.group_items);
  } else if (!code_.shape.has_even_groups || wave_count_ == 0) {
    const Launch& launch = launch_.launch;
    Id size = launch.group_size;
    for (unsigned axis = 0; axis < 3; ++axis) {
      size[axis] = std::min<std::uint64_t>(
          size[axis], launch.global_size[axis] - std::uint64_t{id[axis]} * size[axis]);
    }
    if (size != size_) number_items(size);
  }
  for (Wave& wave : waves()) {
    std::memcpy(wave.group_id, id.data(), sizeof id);
    wave.status = Status::ready;
    wave.waiting_count = 1;
    wave.waiting[1] = {0, wave.lanes};
  }
  unfinished_ = wave_count_;
  arrived_ = 0;
  absentee_ = {};
  if (!history_.empty()) forget_history();
  if (local_shadow_.size() != 0)
    std::fill_n(local_shadow_.data(), local_shadow_.size(), std::byte{0xff});
  if (!layout_.starts_zeroed) return;
  std::memset(local_memory_.data(), 0, local_memory_.size());
  std::memset(private_memory_.data(), 0, private_memory_.size());
}

[[gnu::always_inline]] inline void Group::advance(unsigned index, std::uint32_t fuel) {
  Wave& wave = waves_[index];
  wave.status = Status::ready;
  wave.fuel = fuel;
  has_run_[index] = 1;
  const Wave::Waiting first = wave.waiting[wave.waiting_count--];
  const Step* step = wave.steps + first.step;
  step->run(step, wave.registers, &wave, first.lanes);
  if (wave.status == Status::finished && --unfinished_ == 0 && layout_.log != nullptr)
    layout_.log->observer->after_group(waves());
  if (wave.status == Status::at_barrier) arrive(wave);
  if (arrived_ != 0 && arrived_ >= unfinished_) check_barrier();
}

void Group::step(unsigned wave) { advance(wave, 1); }

bool Group::run() {
  // A wave that waits for another spends its whole turn polling.
  const std::uint32_t turn = kBlocksPerTurn / (launch_.kernel.may_wait_for_other_groups ? 16 : 1);
  for (unsigned index = 0; index < wave_count_; ++index) {
    const Wave& wave = waves_[index];
    if (wave.status == Status::ready) advance(index, turn);
    if (layout_.waves_run_in_sequence && wave.status == Status::ready) break;
  }
  return is_finished();
}

void Group::arrive(const Wave& wave) {
  const auto lowest = [](Mask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); };
  if (arrived_++ == 0) first_arrival_ = {&wave, wave.barrier_block, lowest(wave.barrier_lanes)};
  const Mask absent = wave.barrier_block == first_arrival_.block ? wave.lanes & ~wave.barrier_lanes
                                                                 : wave.barrier_lanes;
  if (absent != 0 && absentee_.wave == nullptr) absentee_ = {&wave, 0, lowest(absent)};
}

// As on the card, a barrier waits only for the waves that have not finished.
void Group::check_barrier() {
  for (Wave& wave : waves()) {
    if (wave.status == Status::at_barrier) wave.status = Status::ready;
    if (wave.status == Status::finished && absentee_.wave == nullptr) absentee_ = {&wave};
  }
  arrived_ = 0;
  if (layout_.log != nullptr) layout_.log->observer->after_barrier(*first_arrival_.wave);
  if (absentee_.wave == nullptr) return;
  const WorkItem absent = launch_.work_item(*absentee_.wave, absentee_.lane);
  launch_.errors.add(
      {ErrorKind::barrier_divergence, launch_.kernel.code.blocks[first_arrival_.block].exit_site},
      absent, 1, [&] {
        return fmt::format(
            "barrier divergence: work-item {} reached this barrier, and work-item {} of the same "
            "group did not",
            to_text(launch_.work_item(*first_arrival_.wave, first_arrival_.lane)), to_text(absent));
      });
  absentee_ = {};
}

bool Group::take_progress() {
  bool wrote = false;
  for (Wave& wave : waves()) wrote = std::exchange(wave.wrote_global, false) || wrote;
  return wrote;
}

bool Group::repeats_itself() {
  if (history_.size() > kLongestHistory) forget_history();
  std::size_t memory = hash_of(local_memory_.data(), local_memory_.size());
  boost::hash_combine(memory, hash_of(private_memory_.data(), private_memory_.size()));
  bool repeats = true;
  for (unsigned index = 0; index < wave_count_; ++index) {
    const Wave& wave = waves_[index];
    if (std::exchange(has_run_[index], 0) == 0) {
      repeats = repeats && (wave.status != Status::ready || layout_.waves_run_in_sequence);
      continue;
    }
    std::size_t state = memory + index;
    boost::hash_combine(state, hash_of(wave.registers, code_.register_bytes));
    for (unsigned entry = 1; entry <= wave.waiting_count; ++entry) {
      boost::hash_combine(state, wave.waiting[entry].step);
      boost::hash_combine(state, wave.waiting[entry].lanes);
    }
    repeats = !history_.insert(state).second && repeats;
  }
  return repeats;
}

void Group::report_here(ErrorKind kind, const std::string& what) {
  const std::span<Wave> all = waves();
  auto wave = std::ranges::find(all, Status::ready, &Wave::status);
  if (wave == all.end()) wave = std::ranges::find(all, Status::at_barrier, &Wave::status);
  if (wave == all.end()) return;
  const Wave::Waiting& next = wave->waiting[wave->waiting_count];
  const std::vector<program::Block>& blocks = launch_.kernel.code.blocks;
  program::SiteId site = program::SiteId::none;
  for (program::BlockId id = code_.block_of_step[next.step];
       id < blocks.size() && site == program::SiteId::none; ++id)
    site = blocks[id].exit_site;
  const WorkItem item = launch_.work_item(*wave, std::countr_zero(next.lanes));
  launch_.errors.add({kind, site}, item, 1,
                     [&] { return fmt::format(fmt::runtime(what), to_text(item)); });
}

}  // namespace clscope::sim
