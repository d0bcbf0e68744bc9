#include "results/timeline/replay.h"

namespace clscope::results {
namespace {

// Several times the commands that the driver lets a program enqueue ahead.
constexpr std::size_t kCommandsRemembered = 16384;

std::uint64_t length_of(const Command& command) {
  return command.end_ns - std::min(command.start_ns, command.end_ns);
}

}  // namespace

DriverCosts DriverCosts::of(const Device& device) {
  const auto key = [&](const char* name) -> std::uint64_t {
    const Scalar value = device.sheet ? device.sheet->keys.value_of(name) : Scalar();
    return std::holds_alternative<double>(value) ? std::get<double>(value) : 0;
  };
  const std::uint64_t launch_ns = key("dispatch.launch_ns");
  return {.round_trip_ns = key("dispatch.round_trip_ns"),
          .queued_saving_ns = launch_ns - std::min(launch_ns, key("dispatch.queued_launch_ns")),
          .copies_both_ways_at_once = key("link.dma_engines") > 1};
}

CommandRole role_of(const Command& command) {
  if (command.cycles) return CommandRole::launch;
  if (command.direction == "to the device") return CommandRole::to_device;
  return command.direction == "to the host" ? CommandRole::to_host : CommandRole::other;
}

// The host's clock moves when it waits, so it waited for the last command that had ended by then.
std::uint64_t Replay::enqueued_ns(const Command& command) const {
  const auto after = moments_.upper_bound(command.queued_ns);
  if (after == moments_.begin()) {
    const bool has_forgotten = moments_.size() == kCommandsRemembered;
    return has_forgotten ? 0 : command.queued_ns;
  }
  const auto& [in_run, moment] = *std::prev(after);
  return moment.for_host + (command.queued_ns - in_run);
}

// When the commands that it depends on have ended.
std::uint64_t Replay::ready_ns(const Command& command) {
  std::uint64_t ready = command.queue ? queues_[*command.queue].holds_back(command) : 0;
  for (const std::uint64_t id : command.follows) {
    if (const auto earlier = ends_by_id_.find(id); earlier != ends_by_id_.end())
      ready = std::max(ready, earlier->second);
  }
  // The timeline does not name every dependence, but one shows when a command starts as another
  // ends.
  if (const auto moment = moments_.find(command.start_ns); moment != moments_.end())
    ready = std::max(ready, moment->second.for_commands);
  return ready;
}

void Replay::add(const Command& command, const DriverCosts& costs) {
  const std::uint64_t enqueued = enqueued_ns(command);
  std::uint64_t start = std::max(enqueued, ready_ns(command));
  std::uint64_t length = length_of(command);
  if (command.engine) {
    End& engine = engines_[{command.device_index, *command.engine}];
    start = std::max({start, engine.holds_back(command),
                      (host_ == Host::waits ? enqueued : 0) + costs.round_trip_ns});
    if (role_of(command) == CommandRole::launch) {
      if (command.start_ns == engine.in_run) length += costs.queued_saving_ns;
      if (start == engine.replayed) length -= std::min(length, costs.queued_saving_ns);
    }
    engine = {command.end_ns, start + length};
  }
  end_ns_ = std::max(end_ns_, start + length);
  note_end(command, {.for_commands = start + length, .for_host = start + length});
}

void Replay::leave_out(const Command& command) {
  note_end(command, {.for_commands = ready_ns(command), .for_host = enqueued_ns(command)});
}

void Replay::note_end(const Command& command, Moment moment) {
  if (command.queue) queues_[*command.queue] = {command.end_ns, moment.for_commands};
  ends_by_id_[command.id] = moment.for_commands;
  Moment& known = moments_[command.end_ns];
  known = {std::max(known.for_commands, moment.for_commands),
           std::max(known.for_host, moment.for_host)};
  if (moments_.size() > kCommandsRemembered) moments_.erase(moments_.begin());
  if (ends_by_id_.size() > kCommandsRemembered) ends_by_id_.erase(ends_by_id_.begin());
  // A program may make a queue for every command.
  if (queues_.size() > kCommandsRemembered) queues_.erase(queues_.begin());
}

void PipelinedReplay::add(const Command& command, const DriverCosts& costs) {
  if (!command.engine) return;
  Stages& stages = devices_[command.device_index];
  const std::uint64_t length = length_of(command);
  const auto run = [&](std::uint64_t& stage, std::uint64_t ready_ns) {
    stage = std::max({stage, ready_ns, costs.round_trip_ns}) + length;
    end_ns_ = std::max(end_ns_, stage);
  };
  const CommandRole role = role_of(command);
  if (role != CommandRole::to_device && role != CommandRole::to_host)
    return run(stages.computing, stages.sending);
  role == CommandRole::to_device ? run(stages.sending, 0) : run(stages.reading, stages.computing);
  stages.copying_ns += length;
  if (!costs.copies_both_ways_at_once)
    end_ns_ = std::max(end_ns_, costs.round_trip_ns + stages.copying_ns);
}

}  // namespace clscope::results
