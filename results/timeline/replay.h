// Plays the commands of one process again, each as long as it was, but with one cause of delay
// taken away. It holds only the latest commands, so its memory does not grow with the run.
#pragma once

#include <map>

#include "results/run.h"

namespace clscope::results {

// What the timeline's commands cost beyond their own work, from the card's keys.
struct DriverCosts {
  static DriverCosts of(const Device& device);

  std::uint64_t round_trip_ns = 0;  // From enqueueing a command to its start.
  // How much shorter a launch is if it was already waiting when the one before it ended.
  std::uint64_t queued_saving_ns = 0;
  bool copies_both_ways_at_once = false;
};

enum class CommandRole : std::uint8_t { launch, to_device, to_host, other };
CommandRole role_of(const Command& command);

// The commands keep their order. They must come in the order in which they ended.
class Replay {
 public:
  enum class Host : std::uint8_t {
    waits,           // For the commands that it waited for in the run.
    enqueues_ahead,  // So no command but the first pays the round trip.
  };
  explicit Replay(Host host) : host_(host) {}

  void add(const Command& command, const DriverCosts& costs);
  // Leaves the command out, and with it the host's wait for it.
  void leave_out(const Command& command);
  std::uint64_t end_ns() const { return end_ns_; }

 private:
  // When something ended in the run, and when it does here.
  struct End {
    std::uint64_t in_run = 0;
    std::uint64_t replayed = 0;

    // What overlapped it in the run does not wait for it here either.
    std::uint64_t holds_back(const Command& later) const {
      return later.start_ns >= in_run ? replayed : 0;
    }
  };
  // What a moment at which a command ended in the run has become.
  struct Moment {
    std::uint64_t for_commands = 0;
    std::uint64_t for_host = 0;  // If the host was waiting for that command.
  };

  std::uint64_t enqueued_ns(const Command& command) const;
  std::uint64_t ready_ns(const Command& command);
  void note_end(const Command& command, Moment moment);

  Host host_;
  std::uint64_t end_ns_ = 0;
  std::map<std::uint64_t, Moment> moments_;  // By their time in the run.
  std::map<std::uint64_t, std::uint64_t> ends_by_id_;
  std::map<std::uint32_t, End> queues_;
  std::map<std::pair<std::uint64_t, std::string>, End> engines_;  // By device and name.
};

// The commands as a pipeline, in which the host never waits. A launch waits for the data that was
// sent before it, and a read for the launches before it, but nothing waits for a read, and data is
// sent while earlier launches run.
class PipelinedReplay {
 public:
  void add(const Command& command, const DriverCosts& costs);
  std::uint64_t end_ns() const { return end_ns_; }

 private:
  // When each stage of a device is next free.
  struct Stages {
    std::uint64_t sending = 0;
    std::uint64_t computing = 0;
    std::uint64_t reading = 0;
    std::uint64_t copying_ns = 0;  // The sum of its transfers.
  };

  std::uint64_t end_ns_ = 0;
  std::map<std::uint64_t, Stages> devices_;
};

}  // namespace clscope::results
