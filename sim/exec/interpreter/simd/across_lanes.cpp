// The handlers of the instructions that tell lanes apart: ids, ballots and choices by index.
// Every operand that may differ between lanes is an array here.
#include "sim/exec/interpreter/simd/lanes.h"
#include "sim/exec/memory/slow_path.h"

namespace clscope::sim::CLSCOPE_ISA {
namespace {

using program::Op;

void group_id(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  write(registers + step->result, wave->group_id[step->immediate]);
  CLSCOPE_NEXT;
}

void shared_local_id(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  write(registers + step->result, wave->local_ids[step->immediate * kLanes]);
  CLSCOPE_NEXT;
}

void local_id(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  copy<4 * kLanes>(registers + step->result,
                   reinterpret_cast<const std::byte*>(wave->local_ids + step->immediate * kLanes));
  CLSCOPE_NEXT;
}

void ballot(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  write(registers + step->result, read<Mask>(registers + step->a) & active);
  CLSCOPE_NEXT;
}

template <bool Varying>
void lanes_below(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  constexpr Vector<u64, kChunk> kLane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Operand<u64, Varying> bits(registers + step->a);
#pragma unroll
  for (unsigned lane = 0; lane < kLanes; lane += kChunk) {
    const Vector<u64, kChunk> below = (splat<Vector<u64, kChunk>>(1) << (kLane + lane)) - 1;
    write(registers + step->result + 4 * lane,
          convert<u32>(__builtin_elementwise_popcount(bits.at(lane) & below)));
  }
  CLSCOPE_NEXT;
}

CLSCOPE_INLINE u32 lane_of(const std::byte* array, u32 lane) {
  return read<u32>(array + 4 * (lane % kLanes));
}

void read_first_lane(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  write(registers + step->result, lane_of(registers + step->a, __builtin_ctzll(active)));
  CLSCOPE_NEXT;
}

void read_one_lane(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  write(registers + step->result, lane_of(registers + step->a, read<u32>(registers + step->b)));
  CLSCOPE_NEXT;
}

void shuffle(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  u32 values[kLanes];
  for (unsigned lane = 0; lane < kLanes; ++lane)
    values[lane] = lane_of(registers + step->a, lane_of(registers + step->b, lane));
  __builtin_memcpy(registers + step->result, values, sizeof values);
  CLSCOPE_NEXT;
}

void write_lane(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const u32 lane = lane_of(registers + step->b, __builtin_ctzll(active)) % kLanes;
  const u32 value = lane_of(registers + step->a, __builtin_ctzll(active));
  copy<4 * kLanes>(registers + step->result, registers + step->c);
  write(registers + step->result + 4 * lane, value);
  CLSCOPE_NEXT;
}

void report(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  if (const Mask lanes = read<Mask>(registers + step->a) & active) [[unlikely]]
    report_lanes(*step, *wave, lanes);
  CLSCOPE_NEXT;
}

void notify(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  if (const Mask lanes = read<Mask>(registers + step->a) & active) {
    leave_vector_code();
    notify_lanes(*step, *wave, lanes);
  }
  CLSCOPE_NEXT;
}

void count_indices(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  if (wave->log != nullptr) [[unlikely]]
    log_indices(registers + step->a, *wave, active);
  CLSCOPE_NEXT;
}

// Step::b is the number of choices.
template <class T, bool IndexVaries, bool ChoicesVary>
void extract(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const auto chosen = [&](unsigned lane) {
    const u32 index = lane_of(registers + step->a, lane);
    return registers + step->choices[index < step->b ? index : 0];
  };
  std::byte* result = registers + step->result;
  if constexpr (IndexVaries) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      write(result + lane * sizeof(T),
            read<T>(chosen(lane) + (ChoicesVary ? lane * sizeof(T) : 0)));
    }
  } else if constexpr (ChoicesVary) {
    copy<sizeof(T) * kLanes>(result, chosen(0));
  } else {
    write(result, read<T>(chosen(0)));
  }
  CLSCOPE_NEXT;
}

template <class T>
Handler extraction(unsigned varying) {
  constexpr Handler kForms[] = {extract<T, false, false>, extract<T, true, false>,
                                extract<T, false, true>, extract<T, true, true>};
  return kForms[varying & 3];
}

}  // namespace

Handler across_lanes(Op op, program::Type type, unsigned varying) {
  switch (op) {
    case Op::group_id: return group_id;
    case Op::local_id: return varying != 0 ? local_id : shared_local_id;
    case Op::ballot: return ballot;
    case Op::report: return report;
    case Op::notify: return notify;
    case Op::count_indices: return count_indices;
    case Op::lanes_below: return varying != 0 ? lanes_below<true> : lanes_below<false>;
    case Op::read_first_lane: return read_first_lane;
    case Op::read_lane: return (varying & 2) != 0 ? shuffle : read_one_lane;
    case Op::write_lane: return write_lane;
    case Op::extract:
      return type == program::Type::i32 ? extraction<u32>(varying) : extraction<u64>(varying);
    default: return nullptr;
  }
}

}  // namespace clscope::sim::CLSCOPE_ISA
