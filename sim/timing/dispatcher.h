// The work-group dispatcher. It starts the groups of a launch in order, each on the next compute
// unit or WGP that has room, at `dispatch.groups_per_clock`, and their waves at
// `dispatch.waves_per_clock`. Launches that are on the chip together take turns.
#pragma once

#include <deque>
#include <vector>

#include "sim/timing/cu/group_processor.h"
#include "sim/timing/group_source.h"

namespace clscope::sim::timing {

// It is also the event of its own next attempt to start a group.
class Dispatcher : public Event {
 public:
  Dispatcher(const arch::Device& device, std::deque<ComputeUnit>& compute_units,
             EventQueue& events);

  bool is_idle() const { return launches_.empty(); }
  // Both must stay alive until take_ended() has given the launch back.
  void add(ActiveLaunch& launch, GroupSource& groups);
  // Starts at most one group. `more_launches_wait` is for GroupSource::next_group().
  void dispatch(bool more_launches_wait);
  void retire(Wave& wave);

  bool has_ended_launch() const { return ended_ != nullptr; }
  ActiveLaunch& take_ended();

  std::vector<const Wave*> unfinished_waves(const ActiveLaunch& launch) const;
  // Drops all launches and their waves. The event queue must be restarted with it.
  void reset();

 private:
  struct Entry {
    ActiveLaunch* launch;
    GroupSource* groups;

    bool has_more() const { return groups->has_more() && !launch->is_abandoned; }
    bool needs_whole_chip() const;
  };

  void wake_at(Tick time);
  GroupProcessor* reserve_room(const ActiveLaunch& launch);
  void start_group(ActiveLaunch& launch, std::uint64_t number, GroupProcessor& processor);

  const arch::Device& device_;
  EventQueue& events_;
  double wave_interval_;  // In ticks, like the next.
  double group_interval_;
  std::vector<GroupProcessor> processors_;
  std::size_t next_processor_ = 0;
  std::vector<Entry> launches_;
  std::size_t next_launch_ = 0;
  ActiveLaunch* ended_ = nullptr;
  bool is_in_event_queue_ = false;
  Tick free_ = 0;        // When it can start its next wave,
  double fraction_ = 0;  // and the part of a tick that comes on top.
  std::uint64_t waves_started_ = 0;
};

}  // namespace clscope::sim::timing
