// The memory instructions of the compute units: LDS, the load/store and texture unit, and the
// scalar path. Each takes a wave's addresses from the executor, and says when it completes.
#pragma once

#include "sim/timing/memory_system.h"
#include "sim/timing/wave.h"

namespace clscope::sim::timing {

class LoadStoreUnits {
 public:
  LoadStoreUnits(const arch::Device& device, MemorySystem& memory);

  Pending vector_memory(Wave& wave, const Step& step);
  Pending scalar_memory(Wave& wave, const Step& step);
  Pending constants(Wave& wave, const Step& step);
  // On TeraScale it completes when the SIMD, which a conflict stalls, goes on.
  Pending lds(Wave& wave, const Step& step);

 private:
  // The part of an access that one instruction moves. It has no lanes when there is none.
  AccessRecord access_of(const Wave& wave, const Step& step);
  LdsCost cost_of(Wave& wave, const Step& step, const AccessRecord& access) const;
  Pending use_lds(Wave& wave, const Step& step, const AccessRecord& access);
  Tick port_time(const Step& step, const AccessRecord& access) const;
  std::uint32_t send(Trip& trip, const Step& step, const AccessRecord& access);
  std::uint32_t send_scratch(Trip& trip, const Wave& wave, const Step& step,
                             const AccessRecord& access);
  std::uint32_t piece_bytes(const Step& step, const AccessRecord& access) const;
  void keep_sample(Run& run, const Step& step, const AccessRecord& access, std::uint32_t cost,
                   std::uint32_t ideal_cost, bool in_lds) const;

  const arch::Device& device_;
  MemorySystem& memory_;
  Coalescer coalescer_;
  std::vector<Server> ports_;  // By compute unit.
  std::vector<Server> lds_;
  Server gds_;
  std::array<std::uint64_t, 64> shifted_{};
  std::array<std::uint64_t, 64> interleaved_{};
};

}  // namespace clscope::sim::timing
