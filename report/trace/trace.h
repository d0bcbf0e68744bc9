// The timeline in the Trace Event format, which Perfetto opens: a process for each device, and in
// it a track for each queue, DMA engine and compute unit, with dependences and counters.
#pragma once

#include <map>
#include <set>

#include "results/run.h"
#include "support/files.h"

namespace clscope::report {

using TraceArguments = results::Named<results::Scalar>;

// clang-format off
CLSCOPE_RECORD(TraceEvent,
  (std::optional<double>, dur, "The length of a slice, in microseconds."),
  (std::optional<TraceArguments>, args, "What the viewer lists beside it."),
  (std::optional<std::string>, cat, "The category of an arrow."),
  (std::optional<std::uint64_t>, id, "Joins the two ends of an arrow."),
  (std::optional<std::string>, bp, "`e` ties an arrow's end to the slice that encloses it."),
  (std::string, ph, "X: a slice. C: a counter. M: a name. s, f: the start and finish of an arrow."),
  (std::string, name, "Its label."),
  (std::uint64_t, pid, "Its process, which is a device here."),
  (std::uint64_t, tid, "Its thread, which is a track here."),
  (double, ts, "Its time, in microseconds."))
// clang-format on

class Trace {
 public:
  explicit Trace(const std::string& path);
  void add(const results::Command& command, const results::Device& device);
  void finish();

 private:
  // Perfetto shows tracks in the order of their numbers, which follows this order.
  enum class TrackKind : std::uint8_t { queue, engine, compute_unit };
  struct Track {
    std::uint64_t process = 0;
    std::uint64_t number = 0;
    double free_ns = 0;  // When its last slice ends.
  };
  struct Slice {
    Track track;
    double start_ns = 0;
    double end_ns = 0;
  };

  // A launch adds its rate to a counter when it starts, and takes it away when it ends.
  struct CounterStep {
    double time_ns = 0;
    double change = 0;
  };

  void write_counter(std::uint64_t process, const std::string& name,
                     std::vector<CounterStep>& steps);
  void write(const char* phase, const std::string& name, Track track, double time_ns,
             TraceEvent event);
  Slice add_slice(std::uint64_t process, TrackKind kind, const std::string& track_name,
                  const std::string& name, double start_ns, double end_ns,
                  TraceArguments arguments = {});

  support::OutputFile file_;
  std::uint64_t events_ = 0;
  std::uint64_t tracks_made_ = 0;
  std::set<std::uint64_t> processes_;
  // By process and name. Slices that overlap take several tracks of one name.
  std::map<std::pair<std::uint64_t, std::string>, std::vector<Track>> tracks_;
  // Where arrows can start, by host process and command.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Slice> recent_;
  // By process and name. Launches overlap and come in any order, so these are written last.
  std::map<std::pair<std::uint64_t, std::string>, std::vector<CounterStep>> counters_;
};

}  // namespace clscope::report
