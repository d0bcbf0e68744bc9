// Everything between a compute unit and memory: caches, channels and the link to the host.
//
// A request joins the queue of every part on its way at the moment when it is issued. Queues in
// series drain side by side, so it is through when the slowest has served it, and its data arrives
// after the latencies of all the levels that it passed.
#pragma once

#include <deque>
#include <vector>

#include "sim/timing/cache.h"
#include "sim/timing/coalescer.h"
#include "sim/timing/video_memory.h"

namespace clscope::sim::timing {

// The requests of one instruction.
struct Trip {
  std::uint32_t cu = 0;
  Tick issued = 0;
  MemoryTally& tally;
  Tick sent = 0;     // When the compute unit let the instruction through.
  Tick through = 0;  // When the last queue did.
  Tick done = 0;
};

class MemorySystem {
 public:
  explicit MemorySystem(const arch::Device& device);

  void read(Trip& trip, const Request& request, bool bypasses_near_caches);
  void read_scalar(Trip& trip, std::uint64_t address, std::uint32_t bytes);
  // The driver leaves arguments, and TeraScale's constant buffers, in L2.
  void read_constants(Trip& trip, std::uint64_t offset, std::uint32_t bytes);
  void write(Trip& trip, const Request& request, std::uint32_t piece_bytes);
  void atomic(Trip& trip, const Request& request, unsigned on_one_address);
  // TeraScale's FastPath and CompletePath.
  void move_uncached(Trip& trip, const Request& request, bool writes, bool complete);
  void move_over_link(Trip& trip, const Request& request, bool writes);

  // When a compute unit has a place for its next miss.
  Tick room_for_miss(std::uint32_t cu) const {
    const Port& port = ports_[cu];
    return port.misses[port.next_miss + 1 == port.misses.size() ? 0 : port.next_miss + 1];
  }

  void start_launch();
  // Nothing keeps the caches before L2 coherent, so they drop what a launch has written.
  void drop_near(AddressRange range);
  void drop(AddressRange range);

  Cache* far_cache(unsigned index);  // Null when absent.
  VideoMemory& video_memory() { return video_memory_; }
  Server& link(bool to_host) { return to_host ? link_writes_ : link_reads_; }

  static constexpr std::uint32_t kLinkPacketBytes = 64;

 private:
  struct Stage {
    Cache cache;
    Level level;
    Part part;
    Counter hits;  // The misses are the next counter.
    Tick latency;
    double ticks_per_byte;
    Interleave interleave;
    std::vector<Server> slices;  // None where the load/store unit sets the pace.
    Stage* next;
  };
  struct Port {
    Stage* vector = nullptr;
    Stage* scalar = nullptr;
    std::vector<Tick> misses;  // When each place for a miss is free again.
    std::size_t next_miss = 0;
  };
  // How far a request has come.
  struct Progress {
    Tick through = 0;
    Tick latency = 0;
  };
  struct Reply {
    Tick done = 0;
    Level level = Level::vram;
  };

  Stage* add_stage(const arch::Cache& cache, Level level, Part part, Counter hits, Stage* next);
  Progress enter(Stage& stage, Trip& trip, std::uint64_t address, std::uint32_t bytes,
                 Progress so_far);
  Reply fetch(Stage* stage, Trip& trip, std::uint64_t address, std::uint32_t bytes,
              Progress so_far);
  Reply fetch_line(Stage& stage, Trip& trip, std::uint64_t address, std::uint32_t bytes,
                   Progress so_far);
  Tick translate(std::uint64_t address);
  Tick write_back(Trip& trip, Cache::Line& line, std::uint64_t address, unsigned sectors);
  Tick take_path(Trip& trip, const Request& request, bool complete);
  Tick& next_miss(const Trip& trip);
  static void finish(Trip& trip, Tick through, Tick done);

  const arch::Device& device_;
  std::deque<Stage> stages_;
  Stage* l2_ = nullptr;
  Stage* infinity_cache_ = nullptr;
  std::vector<Port> ports_;
  std::vector<Server> atomic_units_;
  std::vector<Server> paths_;  // TeraScale has one to each channel.
  Cache translations_;
  VideoMemory video_memory_;
  Server link_reads_;
  Server link_writes_;
  Tick near_latency_;  // Of the caches before L2.
  Tick memory_latency_;
  Tick translation_latency_;
  std::uint16_t launch_number_ = 0;
};

}  // namespace clscope::sim::timing
