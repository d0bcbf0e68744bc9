#include "sim/checks/races.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/exec/launch/loaded_state.h"
#include "support/host.h"

namespace clscope::sim {

using program::Access;
using program::AccessKind;
using program::AtomicOp;
using program::kNone;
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

RaceDetector::RaceDetector(LaunchState& launch)
    : launch_(launch), accesses_(launch.kernel.code.accesses), report_(launch) {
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
    std::uint8_t& fences = fences_.emplace_back();
    for (const program::Instruction& each : block.instructions)
      fences |= each.op == program::Op::fence ? each.immediate : 0;
    has_order = has_order || (fences & program::kFencesGlobal) != 0;
  }
  synchronises_ = has_lock || (has_order && kernel.depends_on_group_order);
}

// The check's own program-scope variables keep their values, as the launch's will.
RaceDetector::~RaceDetector() {
  const AlignedBytes& own = launch_.launch.program->state().memory;
  for (const auto& [number, page] : pages_) {
    for (std::uint64_t index = 0; index < kPageCells; ++index) {
      const std::uint64_t address = (number * kPageCells + index) << global_shift_;
      if (page[index].write.time == 0 || address - own.address() < own.size()) continue;
      std::memcpy(reinterpret_cast<void*>(address), &page[index].first_value, 1U << global_shift_);
    }
  }
}

RaceDetector::GroupState& RaceDetector::group_of(const Wave& wave) {
  const auto [x, y, z] = wave.group_id;
  const std::uint32_t first_item =
      ((z * launch_.groups[1] + y) * launch_.groups[0] + x) * launch_.group_items;
  GroupState& group = groups_[wave.local_memory];
  if (group.first_item != first_item) {
    group.first_item = first_item;
    group.local_barrier = time_;
    group.acquired = 0;
    group.waves.assign(launch_.group_items / launch_.program.wave_size + 1, {});
    group.local.resize((launch_.local_bytes >> local_shift_) + 1);
  }
  return group;
}

void RaceDetector::after_barrier(const Wave& wave) {
  GroupState& group = group_of(wave);
  if ((fences_[wave.barrier_block] & program::kFencesLocal) != 0) group.local_barrier = time_;
  if ((fences_[wave.barrier_block] & program::kFencesGlobal) != 0) group.global_barrier = time_;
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
  if (earlier.item == current.stamp.item ||
      earlier.time <= (current.is_local ? group.local_barrier : 0))
    return true;
  const std::uint32_t place = earlier.item - group.first_item;
  const bool is_same_group = place < launch_.group_items;
  if (is_same_group && !current.is_local && earlier.time <= group.global_barrier) return true;
  if (!synchronises_) return false;
  if (is_same_group) {
    const std::uint32_t wave_size = launch_.program.wave_size;
    return group.waves[place / wave_size].released > earlier.time &&
           group.waves[(current.stamp.item - group.first_item) / wave_size].acquired > earlier.time;
  }
  const auto released = released_by_group_.find(earlier.item / launch_.group_items);
  return released != released_by_group_.end() && released->second > earlier.time &&
         group.acquired > earlier.time;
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
    if (!is_ordered(earlier, current) && current.is_checked && !is_harmless(earlier, current))
      report_.add(earlier, current.stamp, current.region);
  };
  compare(cell.write);
  if (current.step.access.kind == AccessKind::load) {
    cell.reads[is_ordered(cell.reads[0], current) ? 0 : 1] = current.stamp;
    return;
  }
  compare(cell.reads[0]);
  compare(cell.reads[1]);
  if (cell.write.time == 0) std::memcpy(&cell.first_value, current.memory, current.bytes);
  // Later atomics do not race with this one, but may with the plain write that it hides.
  if (cell.write.time != 0 && is_atomic(current.step.access) &&
      !is_atomic(accesses_[cell.write.access]))
    cell.reads[1] = cell.write;
  cell.write = current.stamp;
}

void RaceDetector::before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                                 const AccessRecord& access) {
  const bool is_local = access.space == Space::local;
  if (!is_local && !is_ever_written(region)) return;
  GroupState& group = group_of(wave);
  time_ += time_ != ~0U ? 1 : 0;
  if (synchronises_ && is_signal(step.access)) {
    for (const unsigned lane :
         {std::countr_zero(access.lanes), 63 - std::countl_zero(access.lanes)}) {
      Synchronisation& latest = group.waves[(wave.first_item + lane) / launch_.program.wave_size];
      if (step.access.kind != AccessKind::load)
        latest.released = released_by_group_[group.first_item / launch_.group_items] = time_;
      if (step.access.kind != AccessKind::store) latest.acquired = group.acquired = time_;
    }
  }
  const program::ObjectKind kind = region.object != kNone
                                       ? launch_.kernel.objects[region.object].kind
                                       : program::ObjectKind::parameter;
  const bool is_checked =
      kind != program::ObjectKind::printf_buffer && kind != program::ObjectKind::device_queue;
  const unsigned shift = is_local ? local_shift_ : global_shift_;
  LaneAccess current{step,     wave,       region,      group,
                     is_local, is_checked, 1U << shift, {time_, 0, step.id}};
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
      const std::uint64_t granule =
          (reinterpret_cast<std::uint64_t>(origin) + address + current.offset) >> shift;
      current.memory = reinterpret_cast<const std::byte*>(granule << shift);
      touch(is_local ? group.local[(address + current.offset) >> shift] : global_cell(granule),
            current);
    }
  }
}

}  // namespace clscope::sim
