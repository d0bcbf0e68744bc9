#include "sim/checks/buffer_watcher.h"

#include <fmt/core.h>

#include <bit>
#include <utility>

namespace clscope::sim {
namespace {

using program::AccessKind;
using program::Space;

// Calls visit(host address, bytes, lanes) for each run of bytes that the access touches. With
// `joins`, one run may stand for several lanes.
template <class Visit>
void for_each_run(const MemoryStep& step, const Region& region, const AccessRecord& access,
                  bool joins, const Visit& visit) {
  Mask lanes = access.lanes;
  const unsigned lowest = std::countr_zero(lanes);
  const Mask shifted = lanes >> lowest;
  if (joins && step.access.unused == 0 && access.addresses == nullptr &&
      (access.stride == 0 || (access.stride == access.bytes && (shifted & (shifted + 1)) == 0))) {
    return visit(access.address(lowest) - region.to_device,
                 access.bytes + (std::popcount(lanes) - 1) * access.stride, lanes);
  }
  const unsigned size = step.access.element_bytes;
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t address = access.address(std::countr_zero(lanes)) - region.to_device;
    if (step.access.unused == 0) visit(address, access.bytes, lanes & (0 - lanes));
    for (unsigned element = 0; step.access.unused != 0 && element < step.access.count; ++element) {
      if ((step.access.unused >> element & 1) == 0)
        visit(address + element * size, size, lanes & (0 - lanes));
    }
  }
}

}  // namespace

BufferWatcher::BufferWatcher(LaunchState& launch, std::span<const Hazard> hazards, bool lists_reads)
    : launch_(launch),
      hazards_(hazards),
      lists_reads_(lists_reads),
      latest_(launch.kernel.code.accesses.size()) {}

Footprint& BufferWatcher::footprint_of(const MemoryStep& step, const Region& region) {
  Footprint*& latest = latest_[step.id];
  if (latest != nullptr && latest->buffer == region.start) return *latest;
  const program::SiteTable& sites = launch_.kernel.code.sites;
  latest = &footprints_[{sites[step.access.site].first_alike, step.access.kind, region.start}];
  if (!latest->bytes) {
    *latest = {region.start, launch_.name_of(region), step.access.kind,
               &sites,       step.access.site,        std::make_shared<support::ByteSet>()};
  }
  return *latest;
}

void BufferWatcher::before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                                  const AccessRecord& access) {
  if (access.space == Space::local || access.space == Space::gds) return;
  const AccessKind kind = step.access.kind;
  if (region.is_write_only && kind != AccessKind::store && access.space != Space::image)
    report(ErrorKind::write_only, step, wave, region, access.lanes, "the buffer is write-only");
  if (!hazards_.empty()) check_hazards(step, wave, region, access);
  if (kind == AccessKind::load && !lists_reads_) return;
  support::ByteSet& touched = *footprint_of(step, region).bytes;
  support::ByteSet* written = kind != AccessKind::load ? region.written : nullptr;
  for_each_run(step, region, access, true, [&](std::uint64_t address, std::uint64_t bytes, Mask) {
    touched.add(address, bytes);
    if (written != nullptr) written->add(address, bytes);
  });
}

void BufferWatcher::check_hazards(const MemoryStep& step, const Wave& wave, const Region& region,
                                  const AccessRecord& access) {
  for (const Hazard& hazard : hazards_) {
    if (!conflict(hazard.kind, step.access.kind)) continue;
    Mask guilty = 0;
    const auto test = [&](std::uint64_t address, std::uint64_t bytes, Mask lanes) {
      if (hazard.bytes->has_any(address, bytes)) guilty |= lanes;
    };
    for_each_run(step, region, access, true, test);
    if (std::exchange(guilty, 0) == 0) continue;
    for_each_run(step, region, access, false, test);
    return report(hazard.error, step, wave, region, guilty, hazard.reason);
  }
}

void BufferWatcher::report(ErrorKind kind, const MemoryStep& step, const Wave& wave,
                           const Region& region, Mask lanes, const std::string& reason) {
  const std::string name = launch_.name_of(region);
  const WorkItem item = launch_.work_item(wave, std::countr_zero(lanes));
  launch_.errors.add({kind, step.access.site, name}, item, std::popcount(lanes), [&] {
    return fmt::format("{} of {} by work-item {}: {}", noun_of(step.access.kind),
                       name.empty() ? "a buffer" : "'" + name + "'", to_text(item), reason);
  });
}

std::vector<Footprint> BufferWatcher::take_footprints() {
  std::vector<Footprint> all;
  all.reserve(footprints_.size());
  for (auto& [key, footprint] : footprints_) all.push_back(std::move(footprint));
  return all;
}

}  // namespace clscope::sim
