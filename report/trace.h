// The timeline in the Trace Event format, which Perfetto opens: a process for each device, and in
// it a track for each queue, DMA engine and compute unit, with dependences and counters.
#pragma once

#include <map>
#include <set>

#include "report/json.h"
#include "support/files.h"

namespace clscope::report {

class Trace {
 public:
  explicit Trace(const std::string& path);
  void add(View command, View device);
  void finish();

 private:
  struct Track {
    std::int64_t process = 0;
    std::int64_t number = 0;
  };
  struct Slice {
    Track track;
    double start_ns = 0;
    double end_ns = 0;
  };
  // Perfetto shows tracks in the order of their numbers.
  enum class Kind : std::uint8_t { queue, engine, compute_unit };
  struct Lane {
    std::int64_t number = 0;
    double free_ns = 0;
  };

  void write(const char* phase, const std::string& name, Track track, double time_ns,
             json::object more);
  Slice add_slice(std::int64_t process, Kind kind, const std::string& track,
                  const std::string& name, double start_ns, double end_ns,
                  json::object arguments = {});

  OutputFile file_;
  std::uint64_t events_ = 0;
  std::int64_t tracks_ = 0;
  std::set<std::int64_t> processes_;
  // Slices that overlap take several lanes of one name.
  std::map<std::pair<std::int64_t, std::string>, std::vector<Lane>> lanes_;
  std::map<std::pair<double, double>, Slice> recent_;  // By host process and command.
};

}  // namespace clscope::report
