// The memory that one stepped work-group can reach. As on a card, a read outside it gives zeros and
// a write outside it is dropped.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sim/exec/launch/launch_state.h"
#include "sim/exec/memory/texels.h"

namespace clscope::sim {

// Global addresses are host addresses, as in wave code. Local, GDS and private ones are offsets.
struct MemoryAddress {
  program::Space space = program::Space::global;
  std::uint64_t address = 0;
  std::uint32_t work_item = 0;  // For private memory: its number in the group, in row-major order.
};

class GroupMemory {
 public:
  using GroupId = std::array<std::uint32_t, 3>;

  // Each work-item has Resources::scratch_bytes of private memory.
  GroupMemory(LaunchState& launch, const GroupId& group);

  LaunchState& launch() const { return launch_; }
  const GroupId& group() const { return group_; }
  // The group's own size, which is less than the launch's in the last of uneven groups.
  std::array<std::uint32_t, 3> group_size() const;
  // The global address of the argument block.
  std::uint64_t arguments() const;

  // Up to 8 bytes, zero-extended.
  std::uint64_t load(const MemoryAddress& at, unsigned bytes) const;
  void store(const MemoryAddress& at, unsigned bytes, std::uint64_t value);
  // Gives the old value. For a compare-and-swap, `value` is the expected one.
  std::uint64_t atomic(const MemoryAddress& at, unsigned bytes, program::AtomicOp op,
                       std::uint64_t value, std::uint64_t replacement = 0);

  // As the wave operations of these names. The image is that of a kernel's parameter.
  Texel image_load(std::uint32_t parameter, const std::array<std::uint32_t, 3>& at) const;
  Texel image_sample(std::uint32_t parameter, const std::array<std::uint32_t, 3>& at,
                     std::uint32_t sampler) const;
  void image_store(std::uint32_t parameter, const std::array<std::uint32_t, 3>& at,
                   const Texel& texel);

  // If set, it is told of each write to the LDS, the GDS or scratch. The space is never generic.
  std::function<void(const MemoryAddress& at, unsigned bytes, std::uint64_t value)> on_store;
  // If set, it gives the byte to use in place of each one of global memory. Images are then not
  // written.
  std::function<std::byte*(std::byte* real, bool writes)> stand_in;

 private:
  // Null outside the memory, and for a write to memory that is read-only.
  std::byte* byte_at(const MemoryAddress& at, bool writes) const;

  LaunchState& launch_;
  GroupId group_;
  std::vector<std::byte> lds_;
  std::vector<std::byte> scratch_;
};

}  // namespace clscope::sim
