// The caches between the compute units and video memory:
//
//   load/store unit -> L0 (RDNA) -> L1 -> L2 -> Infinity Cache (if any) -> video memory
//   scalar memory unit -> scalar cache -> L1 (RDNA), or else L2
//
// A read stops at the first level that has its line, and allocates the line in every level before
// that. A write goes straight to L2, which passes it on; the Infinity Cache keeps it until its line
// is replaced. Only the caches from L2 on are coherent. A read of coarse-grained host memory goes
// from L2 to the host link.
#pragma once

#include <deque>
#include <vector>

#include "sim/timing/memory/cache.h"
#include "sim/timing/memory/mshrs.h"
#include "sim/timing/memory/request.h"
#include "sim/timing/memory/tlb.h"
#include "sim/timing/memory/video_memory.h"
#include "sim/timing/trace/trace.h"

namespace clscope::sim::timing {

class CacheHierarchy {
 public:
  CacheHierarchy(const arch::Device& device, VideoMemory& video_memory);

  // Takes so many requests from the trace, each for one line of the first cache, and moves them by
  // `shift` bytes.
  void read(RequestBatch& batch, TraceReader requests, unsigned count, std::uint64_t shift,
            bool starts_at_l2);
  void read_scalar(RequestBatch& batch, std::uint64_t address, std::uint32_t bytes);
  // For an instruction cache's miss, which L2 always serves. Gives the time at which the bytes
  // arrive.
  Tick read_code(RequestBatch& batch, std::uint64_t address, std::uint32_t bytes);
  // Reads a kernel's arguments, or TeraScale's constant buffers. The driver leaves these in L2.
  [[gnu::always_inline]] void read_constants(RequestBatch& batch, std::uint64_t offset,
                                             std::uint32_t bytes) {
    Node& cache = *ports_[batch.cu].scalar_cache;
    const Progress so_far = pass_through(cache, batch, offset, bytes, {batch.sent, 0});
    const auto [line, hit, victim] = cache.tags.touch<false>(kConstants.first + offset);
    ++batch.tally.counters[hit ? cache.hits : cache.misses];
    if (!hit) line.ready = so_far.served + so_far.latency + l2_->latency;
    batch.add_request(so_far.served, std::max(so_far.served + so_far.latency, line.ready));
  }
  void write(RequestBatch& batch, const Request& request, std::uint32_t segment_bytes);
  // L2's part in an atomic, which an atomic unit has carried out by `served`.
  void read_and_write(RequestBatch& batch, const Request& request, Tick served);

  void start_launch();
  // Drops a range that a kernel wrote from the caches that did not see the writes.
  void invalidate_incoherent(AddressRange range);
  void invalidate_all(AddressRange range);
  // Empties each level before L2 that so many bytes of a launch which was not timed would fill.
  void flood_small_caches(std::uint64_t bytes);

  Mshrs& mshrs_of(std::uint32_t cu) { return ports_[cu].mshrs; }
  Tlb& tlb() { return tlb_; }
  // `index` is kL2 or kInfinityCache. Null when the card lacks it.
  Cache* chip_cache(unsigned index);
  // Of the way from a compute unit to L2, without and with L2's own.
  Tick latency_before_l2() const { return latency_before_l2_; }
  Tick latency_through_l2() const { return latency_before_l2_ + l2_->latency; }

 private:
  // One cache. Addresses are interleaved over its slices, each of which passes so many bytes in a
  // clock.
  struct Node {
    Cache tags;
    Level level;
    Component component;
    Counter hits;
    Counter misses;
    Tick latency;
    double ticks_per_byte;
    Interleave interleave;
    std::vector<Server> slices;  // Unused in a first cache, whose pace the load/store unit sets.
    bool has_slices;             // More than one.
    Node* next;                  // Null for video memory.
    bool passes_pending_reads = false;
  };
  // Where one compute unit enters the hierarchy.
  struct Port {
    Node* first_cache;
    Node* scalar_cache;
    Mshrs mshrs;
  };
  // What a request has met on its way so far.
  struct Progress {
    Tick served = 0;   // By every queue.
    Tick latency = 0;  // Summed over the levels.
  };
  struct Reply {
    Tick done = 0;
    Level level = Level::vram;  // The farthest that had to supply data.
  };

  Node* add_cache(const arch::Cache& cache, Level level, Component component, Counter hits,
                  Counter misses, Node* next);
  // Takes the latency and bandwidth of any but a first cache, whether the request then hits or not.
  [[gnu::always_inline]] static Progress pass_through(Node& cache, RequestBatch& batch,
                                                      std::uint64_t address, std::uint32_t bytes,
                                                      Progress so_far) {
    batch.tally.passed[cache.level] += bytes;
    const Tick service = to_ticks(bytes * cache.ticks_per_byte);
    Server& slice = cache.slices[cache.has_slices ? cache.interleave.target_of(address).index : 0];
    batch.tally.busy[cache.component] += service;
    return {std::max(so_far.served, slice.take(batch.issued, service)),
            so_far.latency + cache.latency};
  }
  [[gnu::noinline]] Cache::Lookup touch_infinity_cache(std::uint64_t address);
  Cache::Lookup touch(Node& cache, std::uint64_t address, MemoryTally& tally);
  Reply fetch(Node* cache, RequestBatch& batch, std::uint64_t address, std::uint32_t bytes,
              Progress so_far);
  // The first few levels of a read, by `Depth`, are inlined into each other.
  template <unsigned Depth>
  Reply fetch_line(Node& cache, RequestBatch& batch, std::uint64_t address, std::uint32_t bytes,
                   Progress so_far);
  Reply read_video_memory(RequestBatch& batch, std::uint64_t address, std::uint32_t bytes,
                          Progress so_far);
  Tick write_back(RequestBatch& batch, Cache::Line& line, std::uint64_t address, unsigned sectors);
  Tick write_infinity_cache(RequestBatch& batch, std::uint64_t address, std::uint32_t bytes);

  const arch::Device& device_;
  VideoMemory& video_memory_;
  std::deque<Node> caches_;
  Node* l2_ = nullptr;
  Node* infinity_cache_ = nullptr;
  std::vector<Port> ports_;  // By compute unit.
  Tlb tlb_;
  Tick latency_before_l2_ = 0;
  std::uint16_t launch_number_ = 0;  // Never 0 during a launch, which is what new lines have.
};

}  // namespace clscope::sim::timing
