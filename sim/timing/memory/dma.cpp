#include "sim/timing/memory/dma.h"

namespace clscope::sim::timing {
namespace {

constexpr std::size_t kMostBookings = 4096;  // The oldest are forgotten.
constexpr std::uint64_t kPinnedChunkBytes = 16 << 20;

}  // namespace

// The bookings that the new one meets or spans are merged with it.
std::uint64_t LinkCalendar::book(std::uint64_t start, std::uint64_t duration) {
  if (duration == 0) return start;
  auto next = end_by_start_.upper_bound(start);
  if (next != end_by_start_.begin() && std::prev(next)->second >= start) --next;
  std::uint64_t end = start;
  while (next != end_by_start_.end() && next->first < end + duration) {
    duration -= next->first - std::min(next->first, end);
    start = std::min(start, next->first);
    end = std::max(end, next->second);
    next = end_by_start_.erase(next);
  }
  end += duration;
  end_by_start_[start] = end;
  if (end_by_start_.size() > kMostBookings) end_by_start_.erase(end_by_start_.begin());
  return end;
}

CopyEngines::CopyEngines(const arch::Device& device, MemorySystem& memory,
                         const CopyEngines* link_partner)
    : device_(device),
      memory_(memory),
      link_(link_partner != nullptr ? link_partner->link_
                                    : std::make_shared<std::array<LinkCalendar, 2>>()),
      dma_free_ns_(device.link.dma_engines) {}

TransferTimes CopyEngines::carry_out(const Transfer& transfer, std::uint64_t ready_ns,
                                     std::uint32_t queue) {
  if (transfer.kind != TransferKind::to_host && transfer.kind != TransferKind::to_peer)
    memory_.caches.invalidate_all({transfer.device_address, transfer.bytes});
  const bool stays_on_chip =
      transfer.kind == TransferKind::on_device || transfer.kind == TransferKind::fill;
  return stays_on_chip ? blit(transfer, ready_ns)
                       : dma(transfer, ready_ns, queue % dma_free_ns_.size());
}

// The driver blits with a kernel of its own, so a blit pays the fixed cost of a launch.
TransferTimes CopyEngines::blit(const Transfer& transfer, std::uint64_t ready_ns) {
  const double bus_crossings = transfer.kind == TransferKind::fill ? 1 : 2;
  const double gbs = VideoMemory::streaming_gbs(device_, 1 / bus_crossings);
  const std::uint64_t duration = std::llround(transfer.bytes * bus_crossings / gbs);
  const std::uint64_t start = std::max(ready_ns, blitter_free_ns_);
  blitter_free_ns_ = start + device_.dispatch.launch_ns + duration;
  memory_.video_memory.occupy(nanoseconds(device_, start), nanoseconds(device_, duration));
  return {start, blitter_free_ns_};
}

// The host has to pin pageable memory. It pins the first chunk before anything is sent, and each
// further chunk while the one before is on its way.
TransferTimes CopyEngines::dma(const Transfer& transfer, std::uint64_t ready_ns,
                               std::uint32_t engine) {
  const arch::Link& link = device_.link;
  const bool is_outbound = transfer.kind != TransferKind::to_device;
  const bool pins = !transfer.pinned && transfer.kind != TransferKind::to_peer;
  const double sending = transfer.bytes / (device_.link_gbs() * link.dma_efficiency);
  const double pinning_first =
      pins ? std::min(transfer.bytes, kPinnedChunkBytes) / link.pinning_gbs : 0;
  const double pinning_all = pins ? transfer.bytes / link.pinning_gbs : 0;

  const std::uint64_t start = std::max(ready_ns, dma_free_ns_[engine]);
  const std::uint64_t set_up = start + link.dma_start_ns;
  const std::uint64_t sent = (*link_)[is_outbound ? 1 : 0].book(
      set_up + std::llround(pinning_first), std::llround(sending));
  dma_free_ns_[engine] = std::max<std::uint64_t>(sent, set_up + std::llround(pinning_all));
  memory_.host_link.occupy(is_outbound, nanoseconds(device_, start), nanoseconds(device_, sending));
  return {start, dma_free_ns_[engine], engine};
}

}  // namespace clscope::sim::timing
