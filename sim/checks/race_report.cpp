#include "sim/checks/race_report.h"

#include <fmt/core.h>

namespace clscope::sim {

RaceReport::Distance RaceReport::distance(const AccessStamp& earlier,
                                          const AccessStamp& later) const {
  const std::uint32_t items = launch_.group_items;
  const auto share = [&](std::uint32_t lanes) {
    return earlier.item % items / lanes == later.item % items / lanes;
  };
  if (earlier.item / items != later.item / items) return Distance::groups;
  if (!share(launch_.program.wave_size)) return Distance::waves;
  const std::vector<program::Access>& accesses = launch_.kernel.code.accesses;
  const auto writes = [&](const AccessStamp& stamp) {
    return accesses[stamp.access].kind != program::AccessKind::load;
  };
  if (writes(earlier) && writes(later) && earlier.time == later.time)
    return Distance::one_instruction;
  return share(launch_.program.wave_size / 2 + launch_.program.wave_size % 2)
             ? Distance::lanes
             : Distance::half_waves;
}

void RaceReport::add(const AccessStamp& earlier, const AccessStamp& later, const Region& region) {
  const std::vector<program::Access>& accesses = launch_.kernel.code.accesses;
  const program::SiteTable& sites = launch_.kernel.code.sites;
  program::SiteId low = sites[accesses[earlier.access].site].first_alike;
  program::SiteId high = sites[accesses[later.access].site].first_alike;
  if (std::tie(sites[high].line, sites[high].frame.line, high) <
      std::tie(sites[low].line, sites[low].frame.line, low))
    std::swap(low, high);
  Race& race = races_[{low, high, region.object}];
  const Distance separation = distance(earlier, later);
  if (race.count == 0 || separation > race.separation)
    race = {earlier, later, separation, race.count};
  ++race.count;
}

WorkItem RaceReport::work_item(const AccessStamp& stamp) const {
  const Launch& launch = launch_.launch;
  std::uint64_t group = stamp.item / launch_.group_items;
  std::uint64_t place = stamp.item % launch_.group_items;
  WorkItem item = launch.global_offset;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t first = group % launch_.groups.at(axis) * launch.group_size.at(axis);
    const std::uint64_t size =
        std::min<std::uint64_t>(launch.group_size.at(axis), launch.global_size.at(axis) - first);
    item.at(axis) += first + place % size;
    group /= launch_.groups.at(axis);
    place /= size;
  }
  return item;
}

std::string RaceReport::describe(const Race& race, const std::string& variable) const {
  const auto side = [&](const AccessStamp& stamp) {
    const program::Access& access = launch_.kernel.code.accesses[stamp.access];
    return fmt::format("{} at {} by work-item {}", noun_of(access.kind),
                       launch_.kernel.code.sites.name_of(access.site), to_text(work_item(stamp)));
  };
  constexpr std::array kReasons = {
      "they are in one wave of {0}, whose lock-step hides the race on this card; a card with "
      "narrower waves, or another compiler, may show it",
      "they are in one wave of {0}, whose lock-step hides the race on this card, but not on one "
      "with waves of {1}",
      "they are lanes of one instruction that write different values, and only one is kept",
      "they are in different waves of one group, and no barrier that fences this memory lies "
      "between the two",
      "they are in different groups, which no barrier can order"};
  const std::uint32_t wave_size = launch_.program.wave_size;
  return fmt::format(
      "data race{}: {}, and {}; {}", variable.empty() ? "" : " on '" + variable + "'",
      side(race.later), side(race.earlier),
      fmt::format(fmt::runtime(kReasons.at(static_cast<std::size_t>(race.separation))), wave_size,
                  wave_size / 2));
}

void RaceReport::report_beside_copy(const Race& race, const std::string& variable) {
  const program::WaveCode& code = launch_.kernel.code;
  const bool copy_is_later = is_of_copy(race.later);
  const AccessStamp& own = copy_is_later ? race.earlier : race.later;
  const program::Access& access = code.accesses[own.access];
  const program::SiteId copy =
      code.accesses[(copy_is_later ? race.later : race.earlier).access].site;
  launch_.errors.add(
      {ErrorKind::async_copy, access.site, variable}, work_item(own), race.count, [&] {
        return fmt::format(
            "{} of {} by work-item {}, with no barrier between it and the asynchronous copy at {}, "
            "which any work-item of the group may carry out",
            noun_of(access.kind), variable.empty() ? "memory" : "'" + variable + "'",
            to_text(work_item(own)), code.sites.name_of(copy));
      });
}

void RaceReport::finish() {
  for (const auto& [key, race] : races_) {
    const auto [low, high, object] = key;
    const std::string variable = launch_.name_of({.object = object});
    if (race.separation != Distance::groups &&
        (is_of_copy(race.earlier) || is_of_copy(race.later))) {
      report_beside_copy(race, variable);
      continue;
    }
    // The error stands at the access with the higher line, through the calls that it really made.
    const program::WaveCode& code = launch_.kernel.code;
    const bool is_later = code.sites[code.accesses[race.later.access].site].first_alike == high;
    const AccessStamp& at = is_later ? race.later : race.earlier;
    launch_.errors.add({ErrorKind::race, code.accesses[at.access].site, variable,
                        static_cast<std::uint32_t>(low), race.separation <= Distance::half_waves},
                       work_item(at), race.count, [&] { return describe(race, variable); });
  }
}

}  // namespace clscope::sim
