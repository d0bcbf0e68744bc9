// The handlers that end blocks, and the moves that phis become.
#include "sim/exec/interpreter/simd/lanes.h"

namespace clscope::sim::CLSCOPE_ISA {
namespace {

template <class T>
void copy_scalar(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  write(registers + step->result, read<T>(registers + step->a));
  CLSCOPE_NEXT;
}

template <class T, bool Varying>
void copy_lanes(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const Operand<T, Varying> source(registers + step->a);
  std::byte* result = registers + step->result;
#pragma unroll
  for (unsigned lane = 0; lane < kLanes; lane += kChunk)
    write(result + lane * sizeof(T), source.at(lane));
  CLSCOPE_NEXT;
}

// The active lanes that take one edge of a branch: `immediate` inverts the condition for the other.
CLSCOPE_INLINE Mask lanes_on_edge(const Step* step, const std::byte* registers, Mask active) {
  return active & (read<Mask>(registers + step->b) ^ step->immediate);
}

void merge_mask(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const Mask lanes = lanes_on_edge(step, registers, active);
  std::byte* result = registers + step->result;
  write(result, (read<Mask>(registers + step->a) & lanes) | (read<Mask>(result) & ~lanes));
  CLSCOPE_NEXT;
}

template <class T, bool Varying>
void merge(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const Mask lanes = lanes_on_edge(step, registers, active);
  const Operand<T, Varying> source(registers + step->a);
  std::byte* result = registers + step->result;
  const Operand<T, true> old(result);
#pragma unroll
  for (unsigned lane = 0; lane < kLanes; lane += kChunk) {
    write(result + lane * sizeof(T), blend(lanes, lane, source.at(lane), old.at(lane)));
  }
  CLSCOPE_NEXT;
}

void skip_if_none(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  if (lanes_on_edge(step, registers, active) != 0) CLSCOPE_NEXT;
  step += step->c;
  CLSCOPE_NEXT;
}

CLSCOPE_INLINE void tally(const Step* step, Wave* wave, Mask active) {
  BlockTally& block = wave->tallies[step->result];
  // Any active lane of one of the card's waves carries into the bit of that wave's last lane.
  const Mask others = ~wave->last_lanes;
  block.waves += __builtin_popcountll((((active & others) + others) | active) & wave->last_lanes);
  block.lanes += __builtin_popcountll(active);
}

// Leaves lanes waiting at a step, with any others that are there.
CLSCOPE_INLINE void park(Wave* wave, u32 target, Mask lanes) {
  u32 at = wave->waiting_count;
  while (wave->waiting[at].step < target) --at;
  if (wave->waiting[at].step == target) {
    wave->waiting[at].lanes |= lanes;
    return;
  }
  // The empty statement keeps these one or two moves from becoming a call of memmove.
  for (u32 later = ++wave->waiting_count; later > at + 1; --later) {
    wave->waiting[later] = wave->waiting[later - 1];
    asm volatile("");
  }
  wave->waiting[at + 1] = {target, lanes};
}

// Runs the first block that has lanes waiting at it.
void resume(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  if (wave->fuel == 0) return leave_vector_code();
  const Wave::Waiting& first = wave->waiting[wave->waiting_count--];
  step = wave->steps + first.step;
  active = first.lanes;
  [[clang::musttail]] return step->run(step, registers, wave, active);
}

// Goes straight to the target, unless the wave must pause or other lanes wait at or before it.
#define CLSCOPE_GO(target)                                                        \
  if (--wave->fuel == 0 || (target) >= wave->waiting[wave->waiting_count].step) { \
    park(wave, target, active);                                                   \
    [[clang::musttail]] return resume(step, registers, wave, active);             \
  }                                                                               \
  step = wave->steps + (target);                                                  \
  [[clang::musttail]] return step->run(step, registers, wave, active)

void jump(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  tally(step, wave, active);
  CLSCOPE_GO(step->b);
}

void branch(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  tally(step, wave, active);
  const Mask taken = active & read<Mask>(registers + step->a);
  if (taken == 0) {
    CLSCOPE_GO(step->c);
  }
  if (taken != active) park(wave, step->c, active & ~taken);
  active = taken;
  CLSCOPE_GO(step->b);
}

void barrier(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  tally(step, wave, active);
  if (wave->passes_barriers && active == wave->lanes) {
    CLSCOPE_GO(step->b);
  }
  park(wave, step->b, active);
  wave->status = Wave::Status::at_barrier;
  wave->barrier_block = step->result;
  wave->barrier_lanes = active;
  leave_vector_code();
}

void finish(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  tally(step, wave, active);
  if (wave->waiting_count == 0) {
    wave->status = Wave::Status::finished;
    return leave_vector_code();
  }
  --wave->fuel;
  [[clang::musttail]] return resume(step, registers, wave, active);
}

void stop(const Step* /*step*/, std::byte* /*registers*/, Wave* /*wave*/, Mask /*active*/) {
  leave_vector_code();
}

Handler internal(InternalOp internal) {
  switch (internal) {
    case InternalOp::copy_scalar_32: return copy_scalar<u32>;
    case InternalOp::copy_scalar_64: return copy_scalar<u64>;
    case InternalOp::copy_32: return copy_lanes<u32, true>;
    case InternalOp::copy_64: return copy_lanes<u64, true>;
    case InternalOp::broadcast_32: return copy_lanes<u32, false>;
    case InternalOp::broadcast_64: return copy_lanes<u64, false>;
    case InternalOp::merge_mask: return merge_mask;
    case InternalOp::merge_32: return merge<u32, true>;
    case InternalOp::merge_64: return merge<u64, true>;
    case InternalOp::merge_scalar_32: return merge<u32, false>;
    case InternalOp::merge_scalar_64: return merge<u64, false>;
    case InternalOp::skip_if_none: return skip_if_none;
    case InternalOp::pattern_32: return pattern(false);
    case InternalOp::pattern_64: return pattern(true);
    case InternalOp::jump: return jump;
    case InternalOp::branch: return branch;
    case InternalOp::barrier: return barrier;
    case InternalOp::finish: return finish;
    case InternalOp::stop: break;
  }
  return stop;
}

}  // namespace

extern const Handlers kHandlers;
const Handlers kHandlers = {
    program::HostIsa::CLSCOPE_ISA, arithmetic, across_lanes, memory, internal, write_texel};

}  // namespace clscope::sim::CLSCOPE_ISA
