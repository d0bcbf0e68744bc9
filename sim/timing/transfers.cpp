#include "sim/timing/transfers.h"

namespace clscope::sim::timing {
namespace {

constexpr std::size_t kMostReservations = 4096;
constexpr std::uint64_t kPinnedPieceBytes = 16 << 20;

}  // namespace

std::uint64_t Wire::reserve(std::uint64_t start, std::uint64_t duration) {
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
  if (end_by_start_.size() > kMostReservations) end_by_start_.erase(end_by_start_.begin());
  return end;
}

Transfers::Transfers(const arch::Device& device, MemorySystem& memory,
                     const Transfers* link_partner)
    : device_(device),
      memory_(memory),
      wires_(link_partner != nullptr ? link_partner->wires_
                                     : std::make_shared<std::array<Wire, 2>>()),
      engines_free_(device.link.dma_engines) {}

std::uint64_t Transfers::duration_on_chip(const Transfer& transfer) const {
  const arch::Memory& memory = device_.memory;
  const double gbs =
      device_.bandwidth_gbs() * memory.efficiency * (memory.ecc ? 1 - memory.ecc_share : 1);
  return std::llround(transfer.bytes * (transfer.kind == TransferKind::fill ? 1.0 : 2.0) / gbs);
}

void Transfers::start(const Transfer& transfer, std::uint64_t ready_ns, std::uint32_t queue,
                      FinishedJob& job) {
  if (transfer.kind != TransferKind::to_host && transfer.kind != TransferKind::to_peer) {
    memory_.drop({transfer.device_address, transfer.bytes});
  }
  if (transfer.kind == TransferKind::on_device || transfer.kind == TransferKind::fill) {
    // The driver does these with a kernel of its own.
    const std::uint64_t duration = duration_on_chip(transfer);
    job.start_ns = std::max(ready_ns, blitter_free_);
    job.end_ns = blitter_free_ = job.start_ns + device_.dispatch.launch_ns + duration;
    memory_.video_memory().occupy(nanoseconds(device_, job.start_ns),
                                  nanoseconds(device_, duration));
    return;
  }
  const arch::Link& link = device_.link;
  const bool leaves = transfer.kind != TransferKind::to_device;
  job.dma_engine = queue % engines_free_.size();
  job.start_ns = std::max(ready_ns, engines_free_[*job.dma_engine]);
  const double sending = transfer.bytes / (device_.link_gbs() * link.dma_efficiency);
  // The host pins the first piece before any is sent, and each other while the last is on its way.
  const bool pins = !transfer.pinned && transfer.kind != TransferKind::to_peer;
  const double first_piece =
      pins ? std::min(transfer.bytes, kPinnedPieceBytes) / link.pinning_gbs : 0;
  const double pinning = pins ? transfer.bytes / link.pinning_gbs : 0;
  const std::uint64_t begins = job.start_ns + link.dma_start_ns;
  const std::uint64_t on_wire = begins + std::llround(first_piece);
  job.end_ns =
      std::max<std::uint64_t>((*wires_)[leaves ? 1 : 0].reserve(on_wire, std::llround(sending)),
                              begins + std::llround(pinning));
  engines_free_[*job.dma_engine] = job.end_ns;
  memory_.link(leaves).take(nanoseconds(device_, job.start_ns), nanoseconds(device_, sending));
}

}  // namespace clscope::sim::timing
