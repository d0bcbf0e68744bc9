#include "report/trace.h"

#include <fmt/core.h>

#include <algorithm>

namespace clscope::report {
namespace {

constexpr std::size_t kRecentCommands = 65536;
constexpr double kDevicesPerProcess = 1000;
constexpr std::int64_t kTracksOfAKind = 100000;

}  // namespace

Trace::Trace(const std::string& path) : file_(path) {
  file_.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

void Trace::write(const char* phase, const std::string& name, Track track, double time_ns,
                  json::object more) {
  more["ph"] = phase;
  more["name"] = name;
  more["pid"] = track.process;
  more["tid"] = track.number;
  more["ts"] = time_ns / 1000;
  file_.write((events_++ == 0 ? "\n" : ",\n") + to_text(more));
}

Trace::Slice Trace::add_slice(std::int64_t process, Kind kind, const std::string& track,
                              const std::string& name, double start_ns, double end_ns,
                              json::object arguments) {
  std::vector<Lane>& lanes = lanes_[{process, track}];
  auto lane =
      std::ranges::find_if(lanes, [&](const Lane& each) { return each.free_ns <= start_ns; });
  if (lane == lanes.end()) {
    lane = lanes.insert(lane, {static_cast<std::int64_t>(kind) * kTracksOfAKind + ++tracks_});
    write("M", "thread_name", {process, lane->number}, 0,
          {{"args", json::object{{"name", track}}}});
  }
  lane->free_ns = end_ns;
  const Slice slice{{process, lane->number}, start_ns, end_ns};
  write("X", name, slice.track, start_ns,
        {{"dur", (end_ns - start_ns) / 1000}, {"args", std::move(arguments)}});
  return slice;
}

void Trace::add(View command, View device) {
  const double host = command["process"].number();
  const auto process = static_cast<std::int64_t>(
      std::clamp(host * kDevicesPerProcess + command["device_index"].number() + 1, 0.0, 1e9));
  if (processes_.insert(process).second) {
    const std::string name =
        fmt::format("{} (device {})", device["product"].text(), device["number"].number());
    write("M", "process_name", {process}, 0, {{"args", json::object{{"name", name}}}});
  }
  const std::string name = command["name"].text();
  const double start_ns = command["start_ns"].number();
  const double end_ns = command["end_ns"].number();
  json::object arguments;
  for (const char* key : {"queued_ns", "bytes", "direction", "cycles", "bound_by"}) {
    if (command[key].exists()) arguments[key] = command[key].copy();
  }
  const std::string queue =
      command["queue"].exists() ? "queue " + command["queue"].text() : "driver's copies";
  const Slice slice =
      add_slice(process, Kind::queue, queue, name, start_ns, end_ns, std::move(arguments));
  if (command["engine"].exists())
    add_slice(process, Kind::engine, command["engine"].text(), name, start_ns, end_ns);
  for (const View unit : command["compute_units"].items()) {
    add_slice(process, Kind::compute_unit, fmt::format("compute unit {:02}", unit.at(0).number()),
              name, start_ns + unit.at(2).number(), start_ns + unit.at(3).number(),
              {{"groups timed", unit.at(1).copy()}});
  }
  for (const auto& [counter, value] : command["rates"].members()) {
    write("C", counter, {process}, start_ns, {{"args", json::object{{"value", value.number()}}}});
    write("C", counter, {process}, end_ns, {{"args", json::object{{"value", 0}}}});
  }
  for (const View earlier : command["follows"].items()) {
    const auto found = recent_.find({host, earlier.number()});
    if (found == recent_.end()) continue;
    const std::uint64_t id = events_;
    const Slice& from = found->second;
    write("s", "waits", from.track, (from.start_ns + from.end_ns) / 2,
          {{"cat", "event"}, {"id", id}});
    write("f", "waits", slice.track, start_ns, {{"cat", "event"}, {"id", id}, {"bp", "e"}});
  }
  recent_[{host, command["id"].number()}] = slice;
  if (recent_.size() > kRecentCommands) recent_.erase(recent_.begin());
}

void Trace::finish() {
  file_.write("\n]}\n");
  file_.commit();
}

}  // namespace clscope::report
