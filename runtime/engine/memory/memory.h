// A memory object as commands and kernels see it: a buffer, a sub-buffer, an image, a pipe or an
// allocation of shared virtual memory. Each is a view of a Storage, which several may share.
#pragma once

#include <optional>
#include <vector>

#include "runtime/engine/memory/storage.h"
#include "sim/exec/launch/launch.h"

namespace clscope::runtime {

struct PipeLayout {
  std::uint32_t packet_bytes = 0;
  std::uint32_t packets = 0;
};

// A part of a memory object that the host has mapped and not yet unmapped.
struct Mapping {
  void* pointer = nullptr;
  std::uint64_t bytes = 0;
  bool for_writing = false;
};

struct Memory {
  std::byte* data() const { return storage->data() + offset; }
  bool is_buffer() const { return !image && !pipe; }
  // As a launch passes it to the simulator.
  sim::BufferBinding buffer_binding() const;
  sim::ImageBinding image_binding() const;
  // Makes it a view of `whole` from `origin` on.
  void make_view_of(const Ref<Memory>& whole, std::size_t origin);
  // For a window on another device's memory, that device; otherwise null.
  Device* peer() const;

  Ref<Storage> storage;
  std::size_t size = 0;
  std::size_t offset = 0;  // In `storage`.
  Ref<Memory> parent;      // Of a sub-buffer, or of an image that was made from another object.
  std::optional<ImageLayout> image;
  std::optional<PipeLayout> pipe;
  Ref<struct BusTarget> bus;  // Set for a bus-addressable buffer, and for a window on one.
  bool is_window = false;
  bool is_read_only = false;  // For kernels.
  bool is_write_only = false;
  bool wraps_host_pointer = false;
  bool is_coarse_grained = false;  // As in sim::BufferBinding.
  bool is_svm = false;             // It is a whole allocation of shared virtual memory.
  bool has_host_atomics = false;   // The host may talk to a running kernel through it.
  std::vector<Mapping> mappings;
};

// The allocations of shared virtual memory that a set of devices and the host have in common. A
// kernel's global pointers are host addresses, so each is an ordinary buffer, found by address.
class SvmAllocations {
 public:
  void add(const Ref<Memory>& memory) { by_start_[memory->data()] = memory; }
  // False if no allocation starts there.
  bool remove(const void* start);
  // The allocation that `pointer` points into, or null.
  Ref<Memory> find(const void* pointer) const;
  const std::map<const std::byte*, Ref<Memory>>& by_start() const { return by_start_; }

 private:
  std::map<const std::byte*, Ref<Memory>> by_start_;
};

}  // namespace clscope::runtime
