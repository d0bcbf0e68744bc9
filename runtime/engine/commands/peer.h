// Makes the commands by which devices reach each other without the host: peer-to-peer copies, and
// the signals of bus-addressable memory.
#pragma once

#include "runtime/engine/commands/transfer.h"
#include "runtime/engine/memory/bus.h"

namespace clscope::runtime {

// The source or the target of a peer-to-peer copy.
struct PeerEnd {
  const Memory& buffer;
  std::span<Device* const> devices;  // Those that the buffer was made for.
  bool is_local;                     // It belongs to the queue's own context.
};

struct PeerRoute {
  Device& sender;
  Device& receiver;
};

// The copy starts where the source's contents are, and ends on another device if there is one.
PeerRoute route_between(const PeerEnd& source, const PeerEnd& target, Device& queue_device,
                        const Devices& all);
Command peer_copy_command(const Box& from, const Box& to, const PeerRoute& route,
                          const PinnedRanges& pinned);

// The next two must be enqueued while `bus` is alive. A marker's values only rise, so a wait ends
// with the first signal of at least its value.
Command wait_signal_command(BusTarget& bus, std::uint32_t value);
// A write at any other offset than 0 is timed, but signals nothing.
Command write_signal_command(BusTarget& bus, std::uint32_t value, std::uint64_t offset);

}  // namespace clscope::runtime
