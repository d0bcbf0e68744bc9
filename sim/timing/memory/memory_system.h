// Everything beyond the compute units, wired together.
#pragma once

#include "sim/timing/memory/atomic_units.h"
#include "sim/timing/memory/cache_hierarchy.h"
#include "sim/timing/memory/host_link.h"
#include "sim/timing/memory/store_bus.h"
#include "sim/timing/memory/uncached_paths.h"
#include "sim/timing/memory/video_memory.h"

namespace clscope::sim::timing {

struct MemorySystem {
  explicit MemorySystem(const arch::Device& device)
      : video_memory(device),
        caches(device, video_memory),
        store_bus(device),
        atomic_units(device),
        uncached_paths(device, caches, video_memory),
        host_link(device, caches.latency_through_l2(), video_memory.latency()) {}
  // Its parts refer to each other.
  MemorySystem(const MemorySystem&) = delete;
  MemorySystem& operator=(const MemorySystem&) = delete;

  VideoMemory video_memory;
  CacheHierarchy caches;
  StoreBus store_bus;
  AtomicUnits atomic_units;
  UncachedPaths uncached_paths;
  HostLink host_link;
};

}  // namespace clscope::sim::timing
