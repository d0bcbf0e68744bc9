#include "runtime/engine/commands/peer.h"

#include "runtime/engine/scheduler/event.h"

namespace clscope::runtime {
namespace {

// A device that holds the buffer or, failing that, one that it was made for. It is `avoided` only
// if there is no other.
Device& holder_of(const PeerEnd& end, const Device* avoided, const Devices& all) {
  const std::optional<unsigned> holder = end.buffer.storage->residency.holder(
      avoided != nullptr ? std::optional(avoided->index) : std::nullopt);
  if (holder) return *all[*holder];
  return end.devices.front() == avoided ? *end.devices.back() : *end.devices.front();
}

}  // namespace

PeerRoute route_between(const PeerEnd& source, const PeerEnd& target, Device& queue_device,
                        const Devices& all) {
  const Residency& residency = source.buffer.storage->residency;
  const bool starts_here =
      source.is_local && (!residency.holder() || residency.is_on(queue_device.index));
  Device& sender = starts_here ? queue_device : holder_of(source, nullptr, all);
  return {sender, !starts_here && target.is_local ? queue_device : holder_of(target, &sender, all)};
}

Command peer_copy_command(const Box& from, const Box& to, const PeerRoute& route,
                          const PinnedRanges& pinned) {
  Command command = copy_command(from, to, pinned);
  command.device = &route.sender;
  command.uses.back().device = &route.receiver;
  if (&route.sender != &route.receiver && command.transfer &&
      command.transfer->kind == sim::TransferKind::on_device) {
    command.transfer->kind = sim::TransferKind::to_peer;
  }
  return command;
}

Command wait_signal_command(BusTarget& bus, std::uint32_t value) {
  Command command{.kind = CommandKind::copy};
  command.on_enqueue = [&bus, value](const Ref<Event>& event) {
    if (const auto signal = bus.signals.lower_bound(value); signal != bus.signals.end()) {
      add_dependence(*signal->second, event, Dependence::on_success);
      bus.signals.erase(bus.signals.begin(), signal);
    } else if (value > 0) {
      // It stands in for the dependence on a signal that has not been enqueued yet.
      ++event->unmet_dependences;
      bus.waiters.emplace(value, event);
    }
  };
  return command;
}

Command write_signal_command(BusTarget& bus, std::uint32_t value, std::uint64_t offset) {
  Command command{.kind = CommandKind::copy};
  command.transfer = {sim::TransferKind::to_peer, sizeof value, true, bus.marker.address()};
  if (offset != 0) return command;
  command.on_enqueue = [&bus, value](const Ref<Event>& event) {
    bus.signals.emplace(value, event);
    while (!bus.waiters.empty() && bus.waiters.begin()->first <= value) {
      const Ref<Event> waiter = bus.waiters.extract(bus.waiters.begin()).mapped();
      add_dependence(*event, waiter, Dependence::on_success);
      --waiter->unmet_dependences;
    }
  };
  return command;
}

}  // namespace clscope::runtime
