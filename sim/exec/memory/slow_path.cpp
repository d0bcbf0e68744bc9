#include "sim/exec/memory/slow_path.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "program/argument_block.h"
#include "sim/exec/launch/launch_state.h"
#include "sim/exec/memory/access_log.h"
#include "sim/exec/memory/undo_log.h"
#include "support/byte_set.h"

namespace clscope::sim {
namespace {

using program::AccessKind;
using program::kNone;
using program::Space;

// Where one lane's access falls.
struct Target {
  Space space = Space::global;
  std::uint64_t address = 0;
  const Region* region = nullptr;

  std::uint64_t offset() const { return address - region->start; }
};

class SlowAccess {
 public:
  SlowAccess(const MemoryStep& step, Wave& wave, bool is_uniform)
      : step_(step),
        access_(step.access),
        wave_(wave),
        launch_(*wave.launch),
        is_uniform_(is_uniform),
        register_bytes_(access_.element_bytes == 8 ? 8 : 4) {}

  void run(Mask active) {
    for (Mask left = active; left != 0; left &= left - 1) {
      const unsigned lane = std::countr_zero(left);
      const Mask lanes = is_uniform_ ? active : Mask{1} << lane;
      const Target target = target_of(lane);
      if (access_.is_shadow && (target.space == Space::global || target.space == Space::constant)) {
        if (access_.kind == AccessKind::load) load_unwritten_bits(target, lane);
      } else {
        if (!access_.is_shadow && check(target, lanes)) log(target, lanes);
        for (unsigned element = 0; element < access_.count; ++element) move(target, lane, element);
      }
      if (is_uniform_) break;
    }
    for (const auto& [kind, fault] : faults_) report(kind, fault);
  }

 private:
  struct Fault {
    Target target;
    Mask lanes = 0;
  };

  template <class T>
  T read(Slot slot) const {
    T value;
    std::memcpy(&value, wave_.registers + slot, sizeof value);
    return value;
  }

  std::uint64_t index_of(unsigned lane) const {
    const auto& pattern = *reinterpret_cast<const IndexPattern*>(wave_.registers + step_.pattern);
    if (pattern.shape == IndexPattern::Shape::far_apart) return pattern.wide[lane];
    if (step_.index_is_wide) return pattern.reference_wide + pattern.delta[lane];
    const std::uint32_t biased =
        pattern.reference + read<std::uint32_t>(step_.inner) + pattern.delta[lane] + step_.bias;
    return std::uint64_t{biased} - step_.bias;
  }

  Target target_of(unsigned lane) const {
    const std::uint64_t address =
        read<std::uint64_t>(step_.base) + index_of(lane) * step_.scale + step_.constant;
    const auto offset = static_cast<std::uint64_t>(static_cast<std::int32_t>(address));
    if (step_.spare_address_bits != 0) return {access_.space, offset, &wave_.regions[step_.region]};
    if (step_.region != kNone) return {access_.space, address, &wave_.regions[step_.region]};
    if (access_.space != Space::generic)
      return {access_.space, address, &launch_.region_holding(address)};
    if (address >> 32 == program::kLocalAperture)
      return {Space::local, offset, &wave_.regions[all_local_region(launch_.kernel)]};
    if (address >> 32 == program::kPrivateAperture)
      return {Space::private_, offset, &wave_.regions[all_private_region(launch_.kernel)]};
    return {Space::global, address, &launch_.region_holding(address)};
  }

  void note(ErrorKind kind, const Target& target, Mask lanes) {
    faults_.try_emplace(kind, Fault{target}).first->second.lanes |= lanes;
  }

  static bool is_unprotected(const Target& target) {
    return target.region->is_unprotected && target.space != Space::constant;
  }

  bool check(const Target& target, Mask lanes) {
    const Region& region = *target.region;
    const bool starts_inside = target.offset() < region.size;
    // The back end reads a whole word for a narrower constant that it knows to be aligned.
    const bool may_be_widened = is_uniform_ && step_.bytes == 4 && target.space == Space::constant;
    if (!starts_inside || (target.offset() + step_.bytes > region.size && !may_be_widened)) {
      note(ErrorKind::out_of_bounds, target, lanes);
      return false;
    }
    if (access_.kind != AccessKind::load && region.writable_size == 0) {
      note(ErrorKind::read_only, target, lanes);
      if (!is_unprotected(target)) return false;
    }
    if ((target.address + region.to_device) % access_.alignment != 0)
      note(ErrorKind::misaligned, target, lanes);
    return true;
  }

  void log(const Target& target, Mask lanes) {
    if (wave_.log == nullptr) return;
    if (wave_.log->observer != nullptr) {
      if (target.space == Space::private_) return;
      return wave_.log->observer->before_access(
          step_, wave_, *target.region,
          {.space = target.space,
           .bytes = static_cast<std::uint16_t>(step_.bytes),
           .lanes = lanes,
           .base = target.address + target.region->to_device});
    }
    if (record_ == nullptr) {
      record_ = &wave_.log->add(step_, target.space, *target.region, 0);
      if (!is_uniform_) addresses_ = wave_.log->list_addresses(*record_);
    }
    if (record_->space != target.space) return;
    record_->lanes |= lanes;
    (is_uniform_ ? record_->base : addresses_[std::countr_zero(lanes)]) =
        target.address + target.region->to_device;
  }

  std::byte* byte_at(Space space, std::uint64_t address, unsigned lane) const {
    if (space == Space::private_)
      return (access_.is_shadow ? wave_.private_shadow : wave_.private_memory) +
             (address / 4 * kLanes + lane) * 4 + address % 4;
    if (space == Space::gds) return wave_.gds + address;
    return space == Space::local
               ? (access_.is_shadow ? wave_.local_shadow : wave_.local_memory) + address
               : reinterpret_cast<std::byte*>(address);
  }

  // An access out of bounds has an error of its own, and counts as written.
  void load_unwritten_bits(const Target& target, unsigned lane) {
    const Region& region = *target.region;
    const bool is_tracked = region.written != nullptr && target.offset() < region.size &&
                            target.offset() + step_.bytes <= region.size;
    const unsigned size = access_.element_bytes;
    for (unsigned element = 0; element < access_.count; ++element) {
      std::uint64_t unwritten =
          is_tracked
              ? region.written->bits(target.address + element * size, size) ^ ((1U << size) - 1)
              : 0;
      std::uint64_t shadow = 0;
      for (; unwritten != 0; unwritten &= unwritten - 1)
        shadow |= std::uint64_t{0xff} << 8 * std::countr_zero(unwritten);
      std::memcpy(
          wave_.registers + step_.results[element] + (is_uniform_ ? 0 : lane * register_bytes_),
          &shadow, register_bytes_);
    }
  }

  // Neighbouring accesses may have been merged, so the part that is in bounds is still made.
  void move(const Target& target, unsigned lane, unsigned element) {
    const std::uint64_t address = target.address + element * access_.element_bytes;
    const std::uint64_t offset = address - target.region->start;
    const std::uint64_t size = access_.kind == AccessKind::load || is_unprotected(target)
                                   ? target.region->size
                                   : target.region->writable_size;
    const std::uint64_t inside =
        offset < size ? std::min<std::uint64_t>(size - offset, access_.element_bytes) : 0;
    const unsigned place = is_uniform_ ? 0 : lane * register_bytes_;
    std::array<std::byte, 8> value{};
    const auto load = [&] {
      for (unsigned byte = 0; byte < inside; ++byte)
        value.at(byte) = *byte_at(target.space, address + byte, lane);
    };
    const auto store = [&](const std::byte* from) {
      for (unsigned byte = 0; byte < inside; ++byte)
        *byte_at(target.space, address + byte, lane) = from[byte];
      wave_.wrote_global = wave_.wrote_global || target.space == Space::global;
    };
    if (wave_.undo != nullptr && access_.kind != AccessKind::load && target.space == Space::global)
      wave_.undo->save(address, inside);
    if (access_.kind == AccessKind::store)
      return store(wave_.registers + step_.operands[element] + place);
    if (access_.kind == AccessKind::load) {
      load();
    } else if (inside == access_.element_bytes && target.space == Space::global &&
               address % inside == 0) {
      value = std::bit_cast<decltype(value)>(
          apply_atomic(step_, wave_, lane, byte_at(target.space, address, lane)));
    } else if (inside == access_.element_bytes) {
      load();
      auto changed = std::bit_cast<std::uint64_t>(value);
      apply_atomic(step_, wave_, lane, reinterpret_cast<std::byte*>(&changed));
      store(reinterpret_cast<const std::byte*>(&changed));
    }
    std::memcpy(wave_.registers + step_.results[element] + place, value.data(), register_bytes_);
  }

  std::string where(const Target& target) const {
    const Region& region = *target.region;
    const std::string name = launch_.name_of(region);
    const auto offset = static_cast<std::int64_t>(target.offset());
    if (!name.empty() && region.size == 0) return fmt::format("through '{}', which is null", name);
    if (!name.empty())
      return fmt::format("at byte {} of '{}', which has {} bytes", offset, name, region.size);
    if (target.space == Space::local)
      return fmt::format("at byte {} of the group's {} bytes of local memory", offset, region.size);
    if (target.space == Space::private_)
      return fmt::format("at byte {} of the work-item's {} bytes of private memory", offset,
                         region.size);
    if (region.size != 0)
      return fmt::format("at byte {} of an allocation of {} bytes", offset, region.size);
    return target.address < 4096 ? "through a null pointer"
                                 : "through a pointer into none of the launch's buffers";
  }

  void report(ErrorKind kind, Fault fault) const {
    if (step_.region == kNone && fault.target.region->size == 0) {
      if (const Region* near = launch_.region_near(fault.target.address))
        fault.target.region = near;
    }
    const WorkItem item = launch_.work_item(wave_, std::countr_zero(fault.lanes));
    const ErrorLog::Place place{kind, access_.site, launch_.name_of(*fault.target.region),
                                static_cast<std::uint32_t>(access_.kind)};
    launch_.errors.add(place, item, std::popcount(fault.lanes), [&] {
      const std::string what =
          fmt::format("{} of {} byte{} {}, by work-item {}", noun_of(access_.kind), step_.bytes,
                      step_.bytes == 1 ? "" : "s", where(fault.target), to_text(item));
      if (kind == ErrorKind::out_of_bounds) return "out-of-bounds " + what;
      if (kind == ErrorKind::read_only) return what + ": that memory is read-only";
      return fmt::format("misaligned {}: its type needs a multiple of {}", what, access_.alignment);
    });
  }

  const MemoryStep& step_;
  const program::Access& access_;
  Wave& wave_;
  LaunchState& launch_;
  bool is_uniform_;
  unsigned register_bytes_;
  std::map<ErrorKind, Fault> faults_;
  AccessRecord* record_ = nullptr;
  std::uint64_t* addresses_ = nullptr;
};

}  // namespace

void access_slowly(const MemoryStep& step, Wave& wave, Mask active, bool is_uniform) {
  SlowAccess(step, wave, is_uniform).run(active);
}

void load_buffer_shadow(const MemoryStep& step, Wave& wave, Mask active, bool is_uniform) {
  if (step.region == kNone || wave.regions[step.region].written != nullptr)
    return access_slowly(step, wave, active, is_uniform);
  const unsigned bytes = (step.access.element_bytes == 8 ? 8 : 4) * (is_uniform ? 1 : kLanes);
  for (unsigned element = 0; element < step.access.count; ++element)
    std::memset(wave.registers + step.results[element], 0, bytes);
}

void save_for_undo(const MemoryStep& step, const Wave& wave, Mask active, std::uint64_t address) {
  const auto& pattern = *reinterpret_cast<const IndexPattern*>(wave.registers + step.pattern);
  if (pattern.shape == IndexPattern::Shape::linear && pattern.stride * step.scale == step.bytes &&
      (active & (active + 1)) == 0)
    return wave.undo->save(address + pattern.delta[0] * step.scale,
                           std::popcount(active) * step.bytes);
  for (; active != 0; active &= active - 1)
    wave.undo->save(address + pattern.delta[std::countr_zero(active)] * step.scale, step.bytes);
}

void save_texels(const Wave& wave, const ImageView& image, Mask lanes,
                 const std::uint64_t* offsets) {
  for (; lanes != 0; lanes &= lanes - 1) {
    wave.undo->save(
        reinterpret_cast<std::uint64_t>(image.texels) + offsets[std::countr_zero(lanes)],
        image.pitch[0]);
  }
}

const Region& region_holding(const Wave& wave, std::uint64_t address) {
  return wave.launch->region_holding(address);
}

void log_access(const MemoryStep& step, Wave& wave, Mask active, const Region& region,
                std::uint64_t address) {
  Observer* observer = wave.log->observer;
  if (observer != nullptr) {
    if (step.access.is_shadow || step.access.space == Space::private_) return;
    wave.log->clear();
  }
  const auto& pattern = *reinterpret_cast<const IndexPattern*>(wave.registers + step.pattern);
  AccessRecord& record =
      wave.log->add(step, step.access.space == Space::generic ? Space::global : step.access.space,
                    region, active);
  const std::uint64_t reference = address + region.to_device;
  if (pattern.shape == IndexPattern::Shape::linear) {
    record.base = reference + pattern.delta[0] * step.scale;
    record.stride = pattern.stride * step.scale;
  } else {
    record.base = reference;
    wave.log->list_offsets(record, pattern.delta, step.scale);
  }
  if (observer != nullptr) observer->before_access(step, wave, region, record);
}

void log_indices(const std::byte* indices, Wave& wave, Mask active) {
  if (wave.log->observer != nullptr) return;
  std::array<std::uint32_t, kLanes> seen{};
  std::uint8_t count = 0;
  for (; active != 0; active &= active - 1) {
    std::memcpy(&seen[count], indices + sizeof seen[0] * std::countr_zero(active), sizeof seen[0]);
    if (std::count(seen.begin(), seen.begin() + count, seen[count]) == 0) ++count;
  }
  wave.log->index_counts.push_back(count);
}

}  // namespace clscope::sim
