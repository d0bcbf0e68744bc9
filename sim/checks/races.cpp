#include "sim/checks/races.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/checks/staged_loads.h"
#include "support/host.h"

namespace clscope::sim {

using program::Access;
using program::AccessKind;
using program::AtomicOp;
using program::kNone;
using program::Notice;
using program::Space;

namespace {

bool is_atomic(const Access& access) {
  return access.kind == AccessKind::atomic || access.is_atomic;
}

// An exchange or a compare-and-swap, of which locks are made.
bool is_swap(const Access& access) {
  return access.kind == AccessKind::atomic &&
         (access.atomic == AtomicOp::exchange || access.atomic == AtomicOp::compare_exchange);
}

}  // namespace

// One lane's access to one granule.
struct RaceDetector::LaneAccess {
  const MemoryStep& step;
  const Wave& wave;
  const Region& region;
  const GroupState& group;
  bool is_local;
  bool is_checked;
  bool is_copy;    // Any work-item of the group may be the one that makes it.
  unsigned bytes;  // Of a granule.
  AccessStamp stamp;
  unsigned lane = 0;
  unsigned offset = 0;  // Within the lane's access.
  const std::byte* memory = nullptr;

  const std::byte* value_in(unsigned of_lane) const {
    const unsigned size = step.access.element_bytes;
    return wave.registers + step.operands[offset / size] + of_lane * std::max(size, 4U) +
           offset % size;
  }
};

RaceDetector::RaceDetector(LaunchState& launch, const CopyChecker& copies)
    : launch_(launch), copies_(copies), accesses_(launch.kernel.code.accesses), report_(launch) {
  const program::Kernel& kernel = launch.kernel;
  bool has_order = kernel.may_wait_for_other_groups;
  bool has_lock = false;
  for (const Access& access : accesses_) {
    if (access.space == Space::private_ || access.space == Space::constant ||
        access.space == Space::image)
      continue;
    const unsigned shift = std::countr_zero(std::min(access.element_bytes, access.alignment));
    if (access.space == Space::local || access.space == Space::generic)
      local_shift_ = std::min(local_shift_, shift);
    if (access.space != Space::local) global_shift_ = std::min(global_shift_, shift);
    has_order = has_order || access.is_atomic;
    has_lock = has_lock || is_swap(access);
    if (access.kind == AccessKind::load || access.space == Space::local) continue;
    writes_anywhere_ = writes_anywhere_ || access.object == kNone;
    if (access.object != kNone) written_.push_back(launch.regions[access.object]);
  }
  for (const program::Block& block : kernel.code.blocks) {
    for (const program::Instruction& each : block.instructions) {
      has_order =
          has_order || (each.op == program::Op::notify &&
                        kernel.notifications[each.immediate].notice == Notice::fence &&
                        (kernel.code.values[each.operands[1]].bits & program::kFencesGlobal) != 0);
    }
  }
  synchronises_ = has_lock || (has_order && kernel.depends_on_group_order);
}

RaceDetector::GroupState& RaceDetector::group_of(const Wave& wave) {
  const auto [x, y, z] = wave.group_id;
  const std::uint32_t first_item =
      ((z * launch_.groups[1] + y) * launch_.groups[0] + x) * launch_.group_items;
  GroupState& group = groups_[wave.local_memory];
  if (group.first_item != first_item) {
    group.first_item = first_item;
    group.barrier = {0, time_};
    group.seen.clear();
    group.acquired = 0;
    group.waves.assign(launch_.group_items / launch_.program.wave_size + 1, {});
    group.local.resize((launch_.local_bytes >> local_shift_) + 1);
  }
  return group;
}

std::span<RaceDetector::Synchronisation> RaceDetector::waves_of(GroupState& group, const Wave& wave,
                                                                Mask lanes) const {
  const std::uint32_t wave_size = launch_.program.wave_size;
  const std::uint32_t first = (wave.first_item + std::countr_zero(lanes)) / wave_size;
  const std::uint32_t last = (wave.first_item + 63 - std::countl_zero(lanes)) / wave_size;
  return std::span(group.waves).subspan(first, last - first + 1);
}

void RaceDetector::on_notice(const Notified& notified) {
  const Notice notice = notified.what.notice;
  if (notice != Notice::fence && notice != Notice::sub_group_barrier) return;
  for (Synchronisation& wave : waves_of(group_of(notified.wave), notified.wave, notified.lanes)) {
    if (notice == Notice::fence) {
      wave.fenced[1] = time_;
      if ((notified.value(0, 0) & program::kFencesGlobal) != 0) wave.fenced[0] = time_;
      continue;
    }
    wave.lanes_met = time_;
    for (const int memory : {0, 1}) {
      if (wave.accessed[memory] <= wave.fenced[memory]) wave.sub_group_barrier[memory] = time_;
    }
  }
}

// A barrier's flags may be chosen at run time, so it counts for the memory that has been fenced.
void RaceDetector::after_barrier(const Wave& wave) {
  GroupState& group = group_of(wave);
  for (const int memory : {0, 1}) {
    const auto is_fenced = [&](const Synchronisation& each) {
      return each.accessed[memory] <= each.fenced[memory];
    };
    if (std::ranges::all_of(group.waves, is_fenced)) group.barrier[memory] = time_;
  }
  if (group.barrier[1] != time_) return;
  for (Synchronisation& each : group.waves) each.staged = each.stored_locally;
}

void RaceDetector::signal(GroupState& group, std::span<Synchronisation> waves, AccessKind kind) {
  for (Synchronisation& wave : waves) {
    if (kind == AccessKind::load) break;
    wave.published = wave.fenced;
    if (synchronises_)
      wave.released = released_by_group_[group.first_item / launch_.group_items] = time_;
  }
  if (kind == AccessKind::store) return;
  const std::size_t count = group.waves.size();
  group.seen.resize(count * count);
  for (Synchronisation& wave : waves) {
    wave.acquired = group.acquired = time_;
    std::ranges::transform(group.waves, &group.seen[(&wave - group.waves.data()) * count],
                           &Synchronisation::published);
  }
}

RaceDetector::Cell& RaceDetector::global_cell(std::uint64_t granule) {
  if (granule / kPageCells != last_page_number_) {
    if (pages_.size() * sizeof(Page) > support::spare_host_bytes()) throw HistoryIsFull();
    last_page_ = &pages_[granule / kPageCells];
    last_page_number_ = granule / kPageCells;
  }
  return (*last_page_)[granule % kPageCells];
}

bool RaceDetector::is_ever_written(const Region& region) const {
  return writes_anywhere_ || std::ranges::any_of(written_, [&](const Region& other) {
           return other.start < region.start + region.size &&
                  region.start < other.start + other.size;
         });
}

bool RaceDetector::is_signal(const Access& access) const {
  return is_atomic(access) || (access.is_volatile && access.space != Space::local &&
                               launch_.kernel.may_wait_for_other_groups);
}

bool RaceDetector::is_ordered(const AccessStamp& earlier, const LaneAccess& current) const {
  const GroupState& group = current.group;
  const int memory = current.is_local ? 1 : 0;
  if (earlier.time <= (current.is_local ? group.barrier[1] : 0)) return true;
  if (earlier.item == current.stamp.item && !current.is_copy) return true;
  const std::uint32_t place = earlier.item - group.first_item;
  if (place < launch_.group_items) {
    if (earlier.time <= group.barrier[memory]) return true;
    if (current.is_copy) return launch_.group_items == 1 || report_.is_of_copy(earlier);
    const std::uint32_t from = place / launch_.program.wave_size;
    const std::uint32_t to = (current.stamp.item - group.first_item) / launch_.program.wave_size;
    const Synchronisation& wave = group.waves[from];
    if (from == to && earlier.time <= wave.lanes_met &&
        (earlier.time <= wave.sub_group_barrier[memory] || accesses_[earlier.access].is_volatile))
      return true;
    if (!group.seen.empty() && earlier.time <= group.seen[to * group.waves.size() + from][memory])
      return true;
    return wave.released > earlier.time && group.waves[to].acquired > earlier.time;
  }
  if (!synchronises_) return false;
  const auto released = released_by_group_.find(earlier.item / launch_.group_items);
  return released != released_by_group_.end() && released->second > earlier.time &&
         group.acquired > earlier.time;
}

bool RaceDetector::was_staged(const AccessStamp& earlier, const LaneAccess& current) {
  const std::uint32_t place = earlier.item - current.group.first_item;
  if (current.is_local || place >= launch_.group_items ||
      current.group.waves[place / launch_.program.wave_size].staged < earlier.time)
    return false;
  if (is_staged_.empty()) is_staged_ = staged_loads(launch_.kernel.code);
  return is_staged_[earlier.access];
}

bool RaceDetector::is_harmless(const AccessStamp& earlier, const LaneAccess& current) const {
  const Access& first = accesses_[earlier.access];
  const Access& second = current.step.access;
  const auto is_first_look = [](const Access& read, const Access& update) {
    return read.kind == AccessKind::load && update.kind == AccessKind::atomic &&
           (read.is_volatile || is_swap(update));
  };
  if ((is_signal(first) && is_signal(second)) || is_first_look(first, second) ||
      is_first_look(second, first))
    return true;
  if (first.kind != AccessKind::store || second.kind != AccessKind::store) return false;
  const std::byte* written =
      earlier.time == current.stamp.time
          ? current.value_in(current.lane - (current.stamp.item - earlier.item))
          : current.memory;
  return std::memcmp(written, current.value_in(current.lane), current.bytes) == 0;
}

inline void RaceDetector::touch(Cell& cell, const LaneAccess& current) {
  const auto compare = [&](const AccessStamp& earlier) {
    if (!is_ordered(earlier, current) && current.is_checked && !is_harmless(earlier, current) &&
        !was_staged(earlier, current))
      report_.add(earlier, current.stamp, current.region);
  };
  compare(cell.write);
  if (current.step.access.kind == AccessKind::load) {
    cell.reads[is_ordered(cell.reads[0], current) ? 0 : 1] = current.stamp;
    return;
  }
  compare(cell.reads[0]);
  compare(cell.reads[1]);
  // Later atomics do not race with this one, but may with the plain write that it hides.
  if (cell.write.time != 0 && is_atomic(current.step.access) &&
      !is_atomic(accesses_[cell.write.access]))
    cell.reads[1] = cell.write;
  cell.write = current.stamp;
}

void RaceDetector::before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                                 const AccessRecord& access) {
  const bool is_local = access.space == Space::local;
  if (access.space == Space::image || (!is_local && !is_ever_written(region))) return;
  GroupState& group = group_of(wave);
  time_ += time_ != ~0U ? 1 : 0;
  const std::span<Synchronisation> waves = waves_of(group, wave, access.lanes);
  for (Synchronisation& each : waves) {
    each.accessed[is_local ? 1 : 0] = time_;
    if (is_local && step.access.kind == AccessKind::store) each.stored_locally = time_;
  }
  if (is_signal(step.access)) signal(group, waves, step.access.kind);
  const bool is_copy = copies_.is_copying(wave);
  if (is_copy) report_.note_copy(step.id);
  const program::ObjectKind kind = region.object != kNone
                                       ? launch_.kernel.objects[region.object].kind
                                       : program::ObjectKind::parameter;
  const bool is_checked =
      kind != program::ObjectKind::printf_buffer && kind != program::ObjectKind::device_queue;
  const unsigned shift = is_local ? local_shift_ : global_shift_;
  LaneAccess current{
      step, wave, region, group, is_local, is_checked, is_copy, 1U << shift, {time_, 0, step.id}};
  const std::byte* origin =
      is_local ? wave.local_memory : (access.space == Space::gds ? wave.gds : nullptr);
  Mask lanes = access.lanes;
  // Of lanes that all read one place, the first and the last stand for the rest.
  if (access.addresses == nullptr && access.stride == 0 && step.access.kind == AccessKind::load)
    lanes = std::bit_floor(lanes) | (lanes & (0 - lanes));
  for (; lanes != 0; lanes &= lanes - 1) {
    current.lane = std::countr_zero(lanes);
    current.stamp.item = group.first_item + wave.first_item + current.lane;
    const std::uint64_t address = access.address(current.lane) - region.to_device;
    for (current.offset = 0; current.offset < step.bytes; current.offset += current.bytes) {
      if (step.access.unused != 0 &&
          (step.access.unused >> current.offset / step.access.element_bytes & 1) != 0)
        continue;
      const std::uint64_t granule =
          (reinterpret_cast<std::uint64_t>(origin) + address + current.offset) >> shift;
      current.memory = reinterpret_cast<const std::byte*>(granule << shift);
      touch(is_local ? group.local[(address + current.offset) >> shift] : global_cell(granule),
            current);
    }
  }
}

}  // namespace clscope::sim
