#include "sim/timing/memory/uncached_paths.h"

namespace clscope::sim::timing {

UncachedPaths::UncachedPaths(const arch::Device& device, CacheHierarchy& caches,
                             VideoMemory& video_memory)
    : caches_(caches),
      video_memory_(video_memory),
      burst_bytes_(device.memory.burst_bytes),
      per_fast_request_(clocks(device.load_store.fast_path_clocks)),
      per_complete_dword_(clocks(device.load_store.complete_path_clocks)),
      units_(device.memory_channels()) {}

Tick UncachedPaths::pass_through(RequestBatch& batch, const Request& request,
                                 bool is_complete_path) {
  const Tick service = is_complete_path ? per_complete_dword_ * ((request.bytes + 3) / 4)
                                        : per_fast_request_ * request.copies;
  batch.tally.busy[is_complete_path ? Component::complete_path : Component::fast_path] += service;
  return units_[video_memory_.channel_of(request.address)].take(batch.issued, service);
}

void UncachedPaths::access(RequestBatch& batch, const Request& request, bool writes,
                           bool is_complete_path) {
  const Tick moved =
      video_memory_.access(batch.issued, request.address, burst_bytes_, writes, batch.tally);
  Tick served = std::max({batch.sent, moved, pass_through(batch, request, is_complete_path)});
  if (writes) {
    batch.add_request(served, served);  // Nothing acknowledges it.
    return;
  }
  Tick latency = caches_.latency_through_l2() + video_memory_.latency();
  // A load on the CompletePath is an atomic that returns the old value, and then a fetch of that.
  if (is_complete_path) latency *= 2;
  latency += caches_.tlb().translate(request.address);
  Tick& mshr_free = caches_.mshrs_of(batch.cu).allocate();
  served = std::max(served, mshr_free);
  mshr_free = served + latency - caches_.latency_before_l2();
  batch.tally.served[Level::vram] += request.bytes;
  batch.add_request(served, served + latency);
}

}  // namespace clscope::sim::timing
