// Pipes, under the names that Clang calls. A reservation is the number of its first packet.
// Other kernels see packets only once this one has finished, so a commit has nothing to do.
#include "library.h"

// Mirrors program::PipeHeader.
typedef struct {
  ulong packets_read, packets_written, capacity, padding[13];
} Header;
typedef global Header* Pipe;
typedef global void* Reservation;
#define NO_RESERVATION (~0UL)

// A compare-and-swap loop would take n * n tries for n work-items, so each one adds its packets to
// the count. The one that takes the count past the limit restores it with atom_min, and those that
// added in between try again. Every lane issues the atom_min: inside a branch, it would not run
// until the lanes that spin on its effect had left the loop.
static INLINE ulong reserve(volatile global ulong* count, ulong limit, uint packets) {
  for (;;) {
    const ulong seen = *count;
    if (seen > limit) continue;
    if (seen + packets > limit) return NO_RESERVATION;
    const ulong first = atom_add(count, packets);
    const bool fits = first + packets <= limit;
    atom_min(count, first <= limit && !fits ? first : ULONG_MAX);
    if (first <= limit) return fits ? first : NO_RESERVATION;
  }
}

static INLINE ulong reserve_read(Pipe channel, uint packets) { return reserve(&channel->packets_read, channel->packets_written, packets); }
static INLINE ulong reserve_write(Pipe channel, uint packets) {
  return reserve(&channel->packets_written, channel->packets_read + channel->capacity, packets);
}

static INLINE global char* packet(Pipe channel, ulong number, uint size) { return (global char*)(channel + 1) + number % channel->capacity * size; }

#define COPY_AS(type) for (uint at = 0; at < size; at += sizeof(type)) *(generic type*)(to + at) = *(const generic type*)(from + at)
static INLINE void copy(generic char* to, const generic char* from, uint size, uint alignment) {
  if (alignment % 16 == 0) COPY_AS(uint4);
  else if (alignment % 4 == 0) COPY_AS(uint);
  else COPY_AS(char);
}

BUILTIN bool is_valid_reserve_id(reserve_id_t id) { return __builtin_astype(id, ulong) != NO_RESERVATION; }

#define SHARED(level, side, is_first) \
  INLINE Reservation __##level##_reserve_##side##_pipe(Pipe channel, uint packets, uint size, uint alignment) { \
    return (Reservation)level##_broadcast(is_first ? reserve_##side(channel, packets) : 0, 0); \
  } \
  INLINE void __##level##_commit_##side##_pipe(Pipe channel, Reservation id, uint size, uint alignment) {}

#define SIDE(side, suffix, to, from) \
  INLINE Reservation __reserve_##side##_pipe(Pipe channel, uint packets, uint size, uint alignment) { \
    return (Reservation)reserve_##side(channel, packets); \
  } \
  INLINE void __commit_##side##_pipe(Pipe channel, Reservation id, uint size, uint alignment) {} \
  INLINE int __##side##_pipe_4(Pipe channel, Reservation id, uint index, generic void* own, uint size, uint alignment) { \
    if ((ulong)id == NO_RESERVATION) return -1; \
    global char* stored = packet(channel, (ulong)id + index, size); \
    copy(to, from, size, alignment); \
    return 0; \
  } \
  INLINE int __##side##_pipe_2(Pipe channel, generic void* own, uint size, uint alignment) { \
    return __##side##_pipe_4(channel, (Reservation)reserve_##side(channel, 1), 0, own, size, alignment); \
  } \
  INLINE uint __get_pipe_num_packets_##suffix(Pipe channel, uint size, uint alignment) { \
    return clamp((long)(channel->packets_written - channel->packets_read), 0L, (long)channel->capacity); \
  } \
  INLINE uint __get_pipe_max_packets_##suffix(Pipe channel, uint size, uint alignment) { return channel->capacity; } \
  SHARED(work_group, side, get_local_linear_id() == 0) \
  SHARED(sub_group, side, get_sub_group_local_id() == 0)
SIDE(read, ro, own, stored)
SIDE(write, wo, stored, own)
