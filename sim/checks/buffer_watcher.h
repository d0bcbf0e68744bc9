// Watches a launch's accesses to its buffers and images. It notes which bytes they touch, and
// reports reads of write-only buffers and accesses to bytes that something else may be using.
#pragma once

#include <map>

#include "sim/checks/footprint.h"
#include "sim/exec/launch/launch_state.h"
#include "sim/exec/memory/observer.h"

namespace clscope::sim {

class BufferWatcher final : public Observer {
 public:
  BufferWatcher(LaunchState& launch, std::span<const Hazard> hazards, bool lists_reads);

  void before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                     const AccessRecord& access) override;
  std::vector<Footprint> take_footprints();

 private:
  Footprint& footprint_of(const MemoryStep& step, const Region& region);
  void check_hazards(const MemoryStep& step, const Wave& wave, const Region& region,
                     const AccessRecord& access);
  void report(ErrorKind kind, const MemoryStep& step, const Wave& wave, const Region& region,
              Mask lanes, const std::string& reason);

  LaunchState& launch_;
  std::span<const Hazard> hazards_;
  bool lists_reads_;
  std::map<std::tuple<program::SiteId, program::AccessKind, std::uint64_t>, Footprint> footprints_;
  std::vector<Footprint*> latest_;  // By access.
};

}  // namespace clscope::sim
