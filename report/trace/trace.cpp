#include "report/trace/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "results/json/writer.h"

namespace clscope::report {
namespace {

constexpr std::size_t kRecentCommands = 65536;
constexpr std::uint64_t kDevicesPerProcess = 1000;
constexpr std::uint64_t kTracksOfAKind = 100000;

TraceEvent with_argument(const char* name, results::Scalar value) {
  return {.args = TraceArguments{{name, std::move(value)}}};
}

TraceArguments arguments_of(const results::Command& command) {
  TraceArguments arguments{{"queued_ns", static_cast<double>(command.queued_ns)}};
  if (command.bytes) arguments.emplace_back("bytes", static_cast<double>(*command.bytes));
  if (command.direction) arguments.emplace_back("direction", *command.direction);
  if (command.cycles) arguments.emplace_back("cycles", static_cast<double>(*command.cycles));
  if (command.bound_by) arguments.emplace_back("bound_by", *command.bound_by);
  return arguments;
}

}  // namespace

Trace::Trace(const std::string& path) : file_(path) {
  file_.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

void Trace::write(const char* phase, const std::string& name, Track track, double time_ns,
                  TraceEvent event) {
  event.ph = phase;
  event.name = name;
  event.pid = track.process;
  event.tid = track.number;
  event.ts = time_ns / 1000;
  file_.write((events_++ == 0 ? "\n" : ",\n") + results::JsonWriter::text(event));
}

Trace::Slice Trace::add_slice(std::uint64_t process, TrackKind kind, const std::string& track_name,
                              const std::string& name, double start_ns, double end_ns,
                              TraceArguments arguments) {
  std::vector<Track>& tracks = tracks_[{process, track_name}];
  auto track =
      std::ranges::find_if(tracks, [&](const Track& each) { return each.free_ns <= start_ns; });
  if (track == tracks.end()) {
    const std::uint64_t number = static_cast<std::uint64_t>(kind) * kTracksOfAKind + ++tracks_made_;
    track = tracks.insert(track, {process, number});
    write("M", "thread_name", *track, 0, with_argument("name", track_name));
  }
  track->free_ns = end_ns;
  write("X", name, *track, start_ns,
        {.dur = (end_ns - start_ns) / 1000, .args = std::move(arguments)});
  return {*track, start_ns, end_ns};
}

void Trace::add(const results::Command& command, const results::Device& device) {
  const std::uint64_t host = command.process.value_or(0);
  const std::uint64_t process = host * kDevicesPerProcess + command.device_index + 1;
  if (processes_.insert(process).second) {
    const std::string name =
        fmt::format("{} (device {})", device.product, device.number.value_or(0));
    write("M", "process_name", {process}, 0, with_argument("name", name));
  }
  const std::string& name = command.name;
  const double start_ns = command.start_ns;
  const double end_ns = command.end_ns;
  const std::string queue =
      command.queue ? fmt::format("queue {}", *command.queue) : "driver's copies";
  const Slice slice =
      add_slice(process, TrackKind::queue, queue, name, start_ns, end_ns, arguments_of(command));
  if (command.engine)
    add_slice(process, TrackKind::engine, *command.engine, name, start_ns, end_ns);
  if (command.compute_units) {
    for (const results::ComputeUnitSpan& span : *command.compute_units) {
      add_slice(process, TrackKind::compute_unit,
                fmt::format("compute unit {:02}", span.compute_unit), name,
                start_ns + span.start_ns, start_ns + span.end_ns,
                {{"groups timed", static_cast<double>(span.groups)}});
    }
  }
  if (command.rates) {
    for (const auto& [counter, value] : *command.rates) {
      const double rate = std::isfinite(value) ? value : 0;
      std::vector<CounterStep>& steps = counters_[{process, counter}];
      steps.insert(steps.end(), {{start_ns, rate}, {end_ns, -rate}});
    }
  }
  for (const std::uint64_t earlier : command.follows) {
    const auto found = recent_.find({host, earlier});
    if (found == recent_.end()) continue;
    const std::uint64_t id = events_;
    const Slice& from = found->second;
    write("s", "waits", from.track, (from.start_ns + from.end_ns) / 2, {.cat = "event", .id = id});
    write("f", "waits", slice.track, start_ns, {.cat = "event", .id = id, .bp = "e"});
  }
  recent_[{host, command.id}] = slice;
  if (recent_.size() > kRecentCommands) recent_.erase(recent_.begin());
}

// One value for each time at which the sum changes.
void Trace::write_counter(std::uint64_t process, const std::string& name,
                          std::vector<CounterStep>& steps) {
  constexpr double kPrecision = 1e6;  // Rounding keeps the sum from drifting.
  std::ranges::sort(steps, {}, &CounterStep::time_ns);
  double sum = 0;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const double time_ns = steps[index].time_ns;
    sum = std::round((sum + steps[index].change) * kPrecision) / kPrecision;
    if (index + 1 == steps.size() || steps[index + 1].time_ns != time_ns)
      write("C", name, {process}, time_ns, with_argument("value", std::max(0.0, sum)));
  }
}

void Trace::finish() {
  for (auto& [counter, steps] : counters_) write_counter(counter.first, counter.second, steps);
  file_.write("\n]}\n");
  file_.commit();
}

}  // namespace clscope::report
