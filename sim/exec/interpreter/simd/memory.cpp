// The handlers of loads, stores and atomics. They check a whole wave's bounds at once, and leave
// any access that may fault to memory/slow_path.h.
#include <type_traits>

#include "sim/exec/interpreter/simd/quads.h"
#include "sim/exec/memory/slow_path.h"

namespace clscope::sim::CLSCOPE_ISA {
namespace {

using program::AccessKind;
using program::Space;
using Shape = IndexPattern::Shape;

constexpr unsigned kPrivateWordBytes = 4 * kLanes;

// Lane l is at start + delta[l] * scale. In private memory that is an offset.
struct Lanes {
  std::byte* start;
  const i32* delta;
  i64 scale;
  i64 stride_bytes;  // Between neighbouring lanes, if the shape is linear or in rows.
  Shape shape;

  CLSCOPE_INLINE std::byte* at(unsigned lane) const { return start + delta[lane] * scale; }
  CLSCOPE_INLINE u64 offset(unsigned lane) const {
    return reinterpret_cast<u64>(start) + delta[lane] * scale;
  }
};

CLSCOPE_INLINE void take_slow_path(const MemoryStep& step, Wave& wave, Mask active,
                                   bool is_uniform) {
  leave_vector_code();
  access_slowly(step, wave, active, is_uniform);
}

template <class Rule>
CLSCOPE_INLINE void each_active(Mask active, Rule rule) {
  if (active == kAllLanes) {
#pragma unroll 8
    for (unsigned lane = 0; lane < kLanes; ++lane) rule(lane);
  } else {
    for (; active != 0; active &= active - 1) rule(__builtin_ctzll(active));
  }
}

// The pattern may cover more lanes than are active now, as under `if (i > 0) a[i - 1]`.
CLSCOPE_INLINE void range_of_active(const IndexPattern& pattern, Mask active, i64& lowest,
                                    i64& highest) {
  using Deltas = Vector<i32, kChunk>;
  const Deltas first = pattern.delta[__builtin_ctzll(active)];
  Deltas low = first;
  Deltas high = first;
#pragma unroll
  for (unsigned lane = 0; lane < kLanes; lane += kChunk) {
    const Deltas delta = blend(active, lane, read<Deltas>(pattern.delta + lane), first);
    low = least(low, delta);
    high = greatest(high, delta);
  }
  lowest = __builtin_reduce_min(low);
  highest = __builtin_reduce_max(high);
}

CLSCOPE_INLINE std::byte* place_of(const MemoryStep& step, const Wave& wave, u64 address) {
  if (step.access.space == Space::local)
    return (step.access.is_shadow ? wave.local_shadow : wave.local_memory) + address;
  return step.access.space == Space::gds ? wave.gds + address
                                         : reinterpret_cast<std::byte*>(address);
}

// The lanes whose addresses are in bounds. Reading inactive ones too allows whole-vector loads.
enum class Reach : u8 { all_lanes, active_lanes, fault };

// Finds which lanes can be touched without a fault. The quick form makes no call, and so saves no
// registers: it gives up on all but the commonest case, which its handler then leaves to the other.
template <bool Writes, bool Quick = false>
CLSCOPE_INLINE Reach locate(const MemoryStep& step, const std::byte* registers, Wave* wave,
                            Mask active, Lanes& lanes) {
  if (Quick && wave->log != nullptr) return Reach::fault;
  const auto& pattern = *reinterpret_cast<const IndexPattern*>(registers + step.pattern);
  const i64 biased =
      static_cast<u32>(pattern.reference + read<u32>(registers + step.inner) + step.bias);
  const u64 base = step.spare_address_bits != 0 ? read<u32>(registers + step.base)
                                                : read<u64>(registers + step.base);
  const u64 sum = base + (pattern.reference_wide + biased - step.bias) * step.scale + step.constant;
  const u64 address = static_cast<i64>(sum << step.spare_address_bits) >> step.spare_address_bits;
  if (pattern.shape == Shape::far_apart) return Reach::fault;
  const bool is_undone = Writes && wave->undo != nullptr && step.spare_address_bits == 0;
  if (Quick && (step.region == program::kNone || is_undone)) return Reach::fault;

  const Region& region =
      step.region != program::kNone
          ? wave->regions[step.region]
          : region_holding(*wave, address + pattern.delta[__builtin_ctzll(active)] * step.scale);
  if ((((address + region.to_device) | pattern.low_bits * step.scale) &
       (step.access.alignment - 1)) != 0)
    return Reach::fault;
  const u64 size = Writes ? region.writable_size : region.size;
  const auto holds = [&](i64 lowest, i64 highest) __attribute__((always_inline)) {
    const u64 first = address - region.start + lowest * step.scale;
    const bool index_wraps =
        (static_cast<u64>(biased + lowest) | static_cast<u64>(biased + highest)) >> 32 != 0;
    return !index_wraps && first < size &&
           first + (highest - lowest) * step.scale + step.bytes <= size;
  };
  Reach reach = Reach::all_lanes;
  if (!holds(pattern.lowest, pattern.highest)) [[unlikely]] {
    if (Quick) return Reach::fault;
    i64 lowest = 0;
    i64 highest = 0;
    range_of_active(pattern, active, lowest, highest);
    if (!holds(lowest, highest)) return Reach::fault;
    reach = Reach::active_lanes;
  }
  if (wave->log != nullptr) [[unlikely]] {
    leave_vector_code();
    log_access(step, *wave, active, region, address);
  }
  if (is_undone) [[unlikely]] {
    leave_vector_code();
    save_for_undo(step, *wave, active, address);
  }
  lanes = {place_of(step, *wave, address), pattern.delta, step.scale, pattern.stride * step.scale,
           pattern.shape};
  return reach;
}

template <class T>
using Register = std::conditional_t<sizeof(T) == 8, u64, u32>;

// Whether the host can load and store only some elements of a vector of T.
#if defined(__AVX512BW__)
template <class T>
constexpr bool kMasksMemory = true;
#else
template <class T>
constexpr bool kMasksMemory = false;
#endif

[[maybe_unused]] CLSCOPE_INLINE Vector<bool, 8> row_mask(Mask active, unsigned first) {
  return __builtin_bit_cast(Vector<bool, 8>, static_cast<u8>(active >> first));
}

template <class T>
CLSCOPE_INLINE void gather(std::byte* result, const Lanes& lanes, unsigned offset, Mask active) {
  const std::byte* start = lanes.start + offset;
  const i32* delta = lanes.delta;
  const auto with_scale = [&](auto scale) {
    each_active(active, [&](unsigned lane) {
      write<Register<T>>(result + lane * sizeof(Register<T>),
                         read<T>(start + delta[lane] * static_cast<i64>(scale)));
    });
  };
  if (lanes.scale == sizeof(T)) return with_scale(std::integral_constant<i64, sizeof(T)>());
  with_scale(lanes.scale);
}

template <class T>
CLSCOPE_INLINE void load_element(std::byte* result, const Lanes& lanes, unsigned offset,
                                 Mask active) {
  using R = Register<T>;
  const auto each_row = [&](auto rule) {
#pragma unroll
    for (unsigned lane = 0; lane < kLanes; lane += 8) {
      // A wave of 32 lanes that is stepped has no upper half.
      if (lane == kLanes / 2 && active >> lane == 0) break;
      write<Vector<R, 8>>(result + lane * sizeof(R), rule(lane));
    }
  };
  if (lanes.shape == Shape::scattered ||
      (lanes.stride_bytes != sizeof(T) && lanes.stride_bytes != 0)) {
    gather<T>(result, lanes, offset, __builtin_popcountll(active) > 40 ? kAllLanes : active);
  } else if (lanes.stride_bytes == 0) {
    each_row([&](unsigned lane) { return Vector<R, 8>(read<T>(lanes.at(lane) + offset)); });
  } else if (lanes.shape == Shape::linear) {
    const std::byte* start = lanes.at(0) + offset;
#pragma unroll
    for (unsigned lane = 0; lane < kLanes; lane += kChunk)
      write(result + lane * sizeof(R),
            convert<R>(read<Vector<T, kChunk>>(start + lane * sizeof(T))));
  } else {
    each_row(
        [&](unsigned lane) { return convert<R>(read<Vector<T, 8>>(lanes.at(lane) + offset)); });
  }
}

CLSCOPE_INLINE void load_four_words(std::byte* registers, const Slot* slots, const Lanes& lanes,
                                    unsigned offset) {
  std::byte* const results[] = {registers + slots[0], registers + slots[1], registers + slots[2],
                                registers + slots[3]};
  for (unsigned lane = 0; lane < kLanes; lane += 8) {
    Row rows[4];
    read_quads(rows, [&](unsigned index) { return lanes.at(lane + index) + offset; });
#pragma unroll
    for (unsigned word = 0; word < 4; ++word) write(results[word] + 4 * lane, rows[word]);
  }
}

CLSCOPE_INLINE void load_two_words(std::byte* first, std::byte* second, const Lanes& lanes,
                                   unsigned offset) {
  for (unsigned lane = 0; lane < kLanes; lane += 8) {
    Vector<u64, 8> pairs;
    if (lanes.stride_bytes == 8 && lanes.shape != Shape::scattered) {
      pairs = read<Vector<u64, 8>>(lanes.at(lane) + offset);
    } else {
#pragma unroll
      for (unsigned index = 0; index < 8; ++index)
        pairs[index] = read<u64>(lanes.at(lane + index) + offset);
    }
    write(first + 4 * lane, convert<u32>(pairs));
    write(second + 4 * lane, convert<u32>(pairs >> 32));
  }
}

template <class T, bool IsVector, bool Quick = true>
[[gnu::flatten, gnu::noinline]] void load(const Step* step, std::byte* registers, Wave* wave,
                                          Mask active) {
  const MemoryStep& memory = *step->memory;
  Lanes lanes;
  const Reach reach = locate<false, Quick>(memory, registers, wave, active, lanes);
  if (Quick && reach != Reach::all_lanes) [[unlikely]] {
    [[clang::musttail]] return load<T, IsVector, false>(step, registers, wave, active);
  }
  const unsigned count = IsVector ? memory.access.count : 1;
  if (reach == Reach::all_lanes) [[likely]] {
    unsigned done = 0;
    if (IsVector && sizeof(T) == 4 &&
        (lanes.stride_bytes != 0 || lanes.shape == Shape::scattered)) {
      for (; done + 4 <= count; done += 4)
        load_four_words(registers, memory.results + done, lanes, 4 * done);
      if (done + 2 <= count) {
        load_two_words(registers + memory.results[done], registers + memory.results[done + 1],
                       lanes, 4 * done);
        done += 2;
      }
    }
    for (; done < count; ++done)
      load_element<T>(registers + memory.results[done], lanes, done * sizeof(T), active);
  } else if (reach == Reach::active_lanes) {
    for (unsigned index = 0; index < count; ++index)
      gather<T>(registers + memory.results[index], lanes, index * sizeof(T), active);
  } else {
    take_slow_path(memory, *wave, active, false);
  }
  CLSCOPE_NEXT;
}

template <class T>
void load_uniform(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const MemoryStep& memory = *step->memory;
  const u64 address = memory.spare_address_bits != 0
                          ? static_cast<u32>(read<u32>(registers + memory.base) + memory.constant)
                          : read<u64>(registers + memory.base) + memory.constant;
  const Region& region = memory.region != program::kNone ? wave->regions[memory.region]
                                                         : region_holding(*wave, address);
  const u64 first = address - region.start;
  if (first >= region.size || first + memory.bytes > region.size ||
      ((address + region.to_device) & (memory.access.alignment - 1)) != 0) [[unlikely]] {
    take_slow_path(memory, *wave, active, true);
    CLSCOPE_NEXT;
  }
  if (wave->log != nullptr) [[unlikely]] {
    leave_vector_code();
    log_access(memory, *wave, active, region, address);
  }
  const std::byte* from = place_of(memory, *wave, address);
#pragma clang loop vectorize(disable) unroll(disable)
  for (unsigned index = 0; index < memory.access.count; ++index) {
    write<Register<T>>(registers + memory.results[index], read<T>(from + index * sizeof(T)));
  }
  CLSCOPE_NEXT;
}

template <class T>
CLSCOPE_INLINE void store_element(const std::byte* values, const Lanes& lanes, unsigned offset,
                                  Mask active) {
  using R = Register<T>;
  if (lanes.shape == Shape::linear && lanes.stride_bytes == sizeof(T) && active == kAllLanes) {
    std::byte* start = lanes.at(0) + offset;
#pragma unroll
    for (unsigned lane = 0; lane < kLanes; lane += kChunk)
      write(start + lane * sizeof(T),
            convert<T>(read<Vector<R, kChunk>>(values + lane * sizeof(R))));
    return;
  }
  const auto store_lane = [&](unsigned lane) {
    write<T>(lanes.at(lane) + offset, read<R>(values + lane * sizeof(R)));
  };
  // Where lanes share an address, the highest one's value stays, on every host.
  if (lanes.shape != Shape::scattered && lanes.stride_bytes == sizeof(T)) {
#pragma unroll
    for (unsigned lane = 0; lane < kLanes; lane += 8) {
      const auto row = convert<T>(read<Vector<R, 8>>(values + lane * sizeof(R)));
      if constexpr (kMasksMemory<T>) {
        __builtin_masked_store(row_mask(active, lane), row,
                               reinterpret_cast<T*>(lanes.at(lane) + offset));
      } else if (static_cast<u8>(active >> lane) == 0xff) {
        write(lanes.at(lane) + offset, row);
      } else {
        for (Mask left = active & Mask{0xff} << lane; left != 0; left &= left - 1)
          store_lane(__builtin_ctzll(left));
      }
    }
    return;
  }
  if (lanes.shape == Shape::linear && lanes.stride_bytes == 0)
    active = Mask{1} << (63 - __builtin_clzll(active));
  each_active(active, store_lane);
}

CLSCOPE_INLINE void store_four_words(const std::byte* registers, const Slot* slots,
                                     const Lanes& lanes, unsigned offset) {
  const std::byte* const values[] = {registers + slots[0], registers + slots[1],
                                     registers + slots[2], registers + slots[3]};
  for (unsigned lane = 0; lane < kLanes; lane += 8) {
    Row rows[4];
#pragma unroll
    for (unsigned word = 0; word < 4; ++word) rows[word] = read<Row>(values[word] + 4 * lane);
    write_quads(rows, [&](unsigned index) { return lanes.at(lane + index) + offset; });
  }
}

template <class T, bool IsVector, bool Quick = true>
[[gnu::flatten, gnu::noinline]] void store(const Step* step, std::byte* registers, Wave* wave,
                                           Mask active) {
  const MemoryStep& memory = *step->memory;
  Lanes lanes;
  if (locate<true, Quick>(memory, registers, wave, active, lanes) == Reach::fault) [[unlikely]] {
    if constexpr (Quick) [[clang::musttail]]
      return store<T, IsVector, false>(step, registers, wave, active);
    take_slow_path(memory, *wave, active, false);
    CLSCOPE_NEXT;
  }
  wave->wrote_global |= memory.access.space != Space::local;
  const unsigned count = IsVector ? memory.access.count : 1;
  unsigned done = 0;
  if (sizeof(T) == 4 && active == kAllLanes) {
    for (; done + 4 <= count; done += 4)
      store_four_words(registers, memory.operands + done, lanes, 4 * done);
  }
  for (; done < count; ++done)
    store_element<T>(registers + memory.operands[done], lanes, done * sizeof(T), active);
  CLSCOPE_NEXT;
}

// A locked instruction is slow, so lanes that add to a few neighbouring counters take one for each
// counter. They get the old values that they would in their order. False if they are not so close.
template <class T>
CLSCOPE_INLINE bool add_together(const IndexPattern& pattern, const Lanes& lanes, Mask active,
                                 const std::byte* values, std::byte* result, Wave& wave) {
  constexpr i64 kMostCounters = 32;
  const i64 counters = static_cast<i64>(pattern.highest) - pattern.lowest + 1;
  if (counters > kMostCounters || 2 * counters > __builtin_popcountll(active)) return false;
  T sums[kMostCounters];
  u32 used = 0;
  for (i64 counter = 0; counter < counters; ++counter) sums[counter] = 0;
  each_active(active, [&](unsigned lane) {
    const unsigned counter = lanes.delta[lane] - pattern.lowest;
    write(result + lane * sizeof(T), sums[counter]);
    const auto value = read<T>(values + lane * sizeof(T));
    wave.wrote_global |= value != 0;
    sums[counter] += value;
    used |= 1U << counter;
  });
  for (; used != 0; used &= used - 1) {
    const int counter = __builtin_ctz(used);
    std::byte* to = lanes.start + (pattern.lowest + counter) * lanes.scale;
    sums[counter] = __atomic_fetch_add(reinterpret_cast<T*>(to), sums[counter], __ATOMIC_SEQ_CST);
  }
  each_active(active, [&](unsigned lane) {
    std::byte* old = result + lane * sizeof(T);
    write<T>(old, read<T>(old) + sums[lanes.delta[lane] - pattern.lowest]);
  });
  return true;
}

template <class T>
[[gnu::flatten]] void atomic(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const MemoryStep& memory = *step->memory;
  Lanes lanes;
  if (locate<true>(memory, registers, wave, active, lanes) == Reach::fault) [[unlikely]] {
    take_slow_path(memory, *wave, active, false);
    CLSCOPE_NEXT;
  }
  std::byte* result = registers + memory.results[0];
  const std::byte* values = registers + memory.operands[0];
  if (memory.access.atomic != program::AtomicOp::add) {
    each_active(active, [&](unsigned lane) {
      write<T>(result + lane * sizeof(T), apply_atomic(memory, *wave, lane, lanes.at(lane)));
    });
  } else if (memory.access.space == Space::local) {
    each_active(active, [&](unsigned lane) {
      std::byte* to = lanes.at(lane);
      const auto old = read<T>(to);
      write<T>(to, old + read<T>(values + lane * sizeof(T)));
      write(result + lane * sizeof(T), old);
    });
  } else if (!add_together<T>(*reinterpret_cast<const IndexPattern*>(registers + memory.pattern),
                              lanes, active, values, result, *wave)) {
    each_active(active, [&](unsigned lane) {
      const auto value = read<T>(values + lane * sizeof(T));
      wave->wrote_global |= value != 0;
      write(result + lane * sizeof(T),
            __atomic_fetch_add(reinterpret_cast<T*>(lanes.at(lane)), value, __ATOMIC_SEQ_CST));
    });
  }
  CLSCOPE_NEXT;
}

// A private element is aligned to its size, so it lies in one word of its lane, or in two whole
// ones.
template <class T, bool Writes>
[[gnu::flatten]] void access_private(const Step* step, std::byte* registers, Wave* wave,
                                     Mask active) {
  using Piece = std::conditional_t<sizeof(T) == 8, u32, T>;
  const MemoryStep& memory = *step->memory;
  Lanes lanes;
  if (locate<Writes>(memory, registers, wave, active, lanes) == Reach::fault) [[unlikely]] {
    take_slow_path(memory, *wave, active, false);
    CLSCOPE_NEXT;
  }
  std::byte* const words = memory.access.is_shadow ? wave->private_shadow : wave->private_memory;
  const bool is_uniform = lanes.shape == Shape::linear && lanes.stride_bytes == 0;
  for (unsigned byte = 0; byte < memory.bytes; byte += sizeof(Piece)) {
    std::byte* values = registers + (Writes ? memory.operands : memory.results)[byte / sizeof(T)] +
                        byte % sizeof(T);
    const auto place = [&](unsigned lane) {
      const u64 offset = lanes.offset(lane) + byte;
      return words + offset / 4 * kPrivateWordBytes + 4 * lane + offset % 4;
    };
    if (sizeof(T) == 4 && is_uniform && (!Writes || active == kAllLanes)) {
      copy<kPrivateWordBytes>(Writes ? place(0) : values, Writes ? values : place(0));
      continue;
    }
    each_active(active, [&](unsigned lane) {
      std::byte* value = values + lane * sizeof(Register<T>);
      if constexpr (Writes) {
        write<Piece>(place(lane), read<u32>(value));
      } else {
        write<u32>(value, read<Piece>(place(lane)));
      }
    });
  }
  CLSCOPE_NEXT;
}

void always_slow(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  take_slow_path(*step->memory, *wave, active, false);
  CLSCOPE_NEXT;
}

template <bool IsUniform>
void buffer_shadow(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  leave_vector_code();
  load_buffer_shadow(*step->memory, *wave, active, IsUniform);
  CLSCOPE_NEXT;
}

template <class T>
Handler of_elements(const program::Access& access, bool is_uniform) {
  const bool is_load = access.kind == AccessKind::load;
  if (is_uniform) return load_uniform<T>;
  if (access.kind == AccessKind::atomic)
    return access.space == Space::private_ ? always_slow : atomic<Register<T>>;
  if (access.space == Space::private_) {
    if (access.alignment < (sizeof(T) < 4 ? sizeof(T) : 4)) return always_slow;
    return is_load ? access_private<T, false> : access_private<T, true>;
  }
  if (access.count == 1) return is_load ? load<T, false> : store<T, false>;
  return is_load ? load<T, true> : store<T, true>;
}

}  // namespace

Handler memory(const program::Access& access, bool is_uniform) {
  if (access.space == Space::image) return access_image;
  // A generic address is tried as a global one; no region holds the others.
  if (access.space == Space::generic && access.is_shadow) return always_slow;
  if (access.is_shadow && (access.space == Space::global || access.space == Space::constant))
    return is_uniform ? buffer_shadow<true> : buffer_shadow<false>;
  switch (access.element_bytes) {
    case 1: return of_elements<u8>(access, is_uniform);
    case 2: return of_elements<u16>(access, is_uniform);
    case 4: return of_elements<u32>(access, is_uniform);
    default: return of_elements<u64>(access, is_uniform);
  }
}

}  // namespace clscope::sim::CLSCOPE_ISA
