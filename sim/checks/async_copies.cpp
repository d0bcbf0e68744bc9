#include "sim/checks/async_copies.h"

#include <fmt/core.h>

#include <bit>

namespace clscope::sim {

using program::Notice;

bool CopyChecker::Elements::overlaps(bool in_local, std::uint64_t address,
                                     std::uint64_t length) const {
  if (in_local != is_local || address + length <= start) return false;
  // The first element that ends after `address`.
  const std::uint64_t first =
      address < start + bytes ? 0 : (pitch == 0 ? count : (address - start - bytes) / pitch + 1);
  return first < count && start + first * pitch < address + length;
}

bool CopyChecker::is_copying(const Wave& wave) const {
  if (waves_.empty()) return false;
  const auto found = waves_.find(&wave);
  return found != waves_.end() && found->second.is_copying;
}

void CopyChecker::report(program::SiteId site, const std::string& variable, const WorkItem& item,
                         std::uint64_t count, const std::function<std::string()>& message) {
  launch_.errors.add({ErrorKind::async_copy, site, variable}, item, count, message);
}

void CopyChecker::report_absence(const Copy& copy, const WorkItem& absent) {
  report(copy.site, "", absent, 1, [&] {
    return fmt::format(
        "the whole group must make an asynchronous copy: work-item {} reached this "
        "one, and work-item {} did not",
        to_text(copy.item), to_text(absent));
  });
}

CopyChecker::Copy CopyChecker::copy_in(const Notified& notified, unsigned lane) const {
  const auto value = [&](unsigned index) { return notified.value(index, lane); };
  const auto elements = [&](unsigned index, bool is_local) {
    return Elements{is_local, value(index), value(2), value(4),
                    value(4) * (is_local ? 1 : value(3))};
  };
  const bool to_local = notified.what.notice == Notice::copy_to_local;
  return {notified.what.site, elements(0, to_local), elements(1, !to_local), value(5),
          launch_.work_item(notified.wave, lane)};
}

void CopyChecker::begin(const Notified& notified) {
  const Wave& wave = notified.wave;
  WaveState& state = waves_[&wave];
  state.is_copying = true;
  const Copy& own = state.pending.emplace_back(copy_in(notified, std::countr_zero(notified.lanes)));
  std::vector<Copy>& copies = copies_[wave.local_memory];
  if (state.begun == copies.size()) copies.push_back(own);
  const Copy& first = copies[state.begun++];
  if (first.site != own.site) return report_absence(first, own.item);
  if (const Mask absent = wave.lanes & ~notified.lanes)
    return report_absence(own, launch_.work_item(wave, std::countr_zero(absent)));
  for (Mask lanes = notified.lanes; lanes != 0; lanes &= lanes - 1) {
    const Copy copy = copy_in(notified, std::countr_zero(lanes));
    if (copy.target == first.target && copy.source == first.source) continue;
    report(copy.site, "", copy.item, 1, [&] {
      const char* what = copy.target.start != first.target.start   ? "destinations"
                         : copy.source.start != first.source.start ? "sources"
                         : copy.source.count != first.source.count ? "numbers of elements"
                                                                   : "strides";
      return fmt::format(
          "the whole group must give an asynchronous copy the same arguments: "
          "work-items {} and {} give different {}",
          to_text(first.item), to_text(copy.item), what);
    });
  }
}

void CopyChecker::on_notice(const Notified& notified) {
  const Notice notice = notified.what.notice;
  if (notice == Notice::copy_to_local || notice == Notice::copy_to_global) begin(notified);
  if (notice == Notice::copy_end) waves_[&notified.wave].is_copying = false;
  if (notice != Notice::copy_wait) return;
  std::vector<Copy>& pending = waves_[&notified.wave].pending;
  for (Mask lanes = notified.lanes; lanes != 0 && !pending.empty(); lanes &= lanes - 1) {
    const std::uint64_t event = notified.value(0, std::countr_zero(lanes));
    std::erase_if(pending, [&](const Copy& copy) { return copy.event == event; });
  }
}

void CopyChecker::before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                                const AccessRecord& access) {
  if (waves_.empty() || access.space == program::Space::gds) return;
  const WaveState& state = waves_[&wave];
  const bool is_local = access.space == program::Space::local;
  const bool writes = step.access.kind != program::AccessKind::load;
  for (const Copy& copy :
       std::span(state.pending).first(state.pending.size() - (state.is_copying ? 1 : 0))) {
    Mask guilty = 0;
    for (Mask lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
      const std::uint64_t address = access.address(std::countr_zero(lanes)) - region.to_device;
      if (copy.target.overlaps(is_local, address, access.bytes) ||
          (writes && copy.source.overlaps(is_local, address, access.bytes)))
        guilty |= lanes & (0 - lanes);
    }
    if (guilty == 0) continue;
    const std::string name = launch_.name_of(region);
    const WorkItem item = launch_.work_item(wave, std::countr_zero(guilty));
    report(step.access.site, name, item, std::popcount(guilty), [&] {
      return fmt::format(
          "{} of {} by work-item {}, before any wait_group_events for the asynchronous copy at {}, "
          "which may still be {} it",
          noun_of(step.access.kind), name.empty() ? "memory" : "'" + name + "'", to_text(item),
          launch_.kernel.code.sites.name_of(copy.site),
          copy.target.is_local == is_local ? "writing" : "reading");
    });
  }
}

void CopyChecker::after_group(std::span<const Wave> waves) {
  if (waves_.empty()) return;
  const std::vector<Copy> copies = std::exchange(copies_[waves[0].local_memory], {});
  for (const Wave& wave : waves) {
    const WaveState state = std::exchange(waves_[&wave], {});
    if (state.begun < copies.size())
      report_absence(copies[state.begun], launch_.work_item(wave, 0));
    for (const Copy& copy : state.pending) {
      report(copy.site, "", copy.item, 1, [&] {
        return fmt::format(
            "work-item {} ends without a wait_group_events for this asynchronous "
            "copy, so the copy may not finish",
            to_text(copy.item));
      });
    }
  }
}

}  // namespace clscope::sim
