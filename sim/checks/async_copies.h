// Finds the faults of async_work_group_copy. The simulator copies at once, so most of them do no
// harm there, but a card may copy at any time until the wait.
#pragma once

#include <unordered_map>

#include "sim/exec/launch/launch_state.h"
#include "sim/exec/memory/observer.h"

namespace clscope::sim {

class CopyChecker final : public Observer {
 public:
  explicit CopyChecker(LaunchState& launch) : launch_(launch) {}

  void before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                     const AccessRecord& access) override;
  void on_notice(const Notified& notified) override;
  void after_group(std::span<const Wave> waves) override;

  // Whether the wave's accesses are now those of a copy.
  bool is_copying(const Wave& wave) const;

 private:
  // One end of a copy.
  struct Elements {
    bool overlaps(bool in_local, std::uint64_t address, std::uint64_t length) const;
    bool operator==(const Elements&) const = default;

    bool is_local = false;
    std::uint64_t start = 0;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;  // Of each.
    std::uint64_t pitch = 0;
  };
  struct Copy {
    program::SiteId site = program::SiteId::none;
    Elements target;
    Elements source;
    std::uint64_t event = 0;
    WorkItem item{};
  };
  struct WaveState {
    std::vector<Copy> pending;  // Not yet waited for.
    std::size_t begun = 0;
    bool is_copying = false;
  };

  Copy copy_in(const Notified& notified, unsigned lane) const;
  void begin(const Notified& notified);
  void report_absence(const Copy& copy, const WorkItem& absent);
  void report(program::SiteId site, const std::string& variable, const WorkItem& item,
              std::uint64_t count, const std::function<std::string()>& message);

  LaunchState& launch_;
  std::unordered_map<const Wave*, WaveState> waves_;
  // For each group, by its local memory: its copies, as the first wave to reach each made it.
  std::unordered_map<const std::byte*, std::vector<Copy>> copies_;
};

}  // namespace clscope::sim
