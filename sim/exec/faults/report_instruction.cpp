// Turns a `report` instruction that has fired into a kernel error: an index outside an array, or a
// use of an uninitialised value.
#include <fmt/core.h>

#include <bit>

#include "sim/exec/launch/launch_state.h"
#include "sim/exec/memory/slow_path.h"

namespace clscope::sim {

void report_lanes(const Step& step, Wave& wave, Mask lanes) {
  using program::Report;
  LaunchState& launch = *wave.launch;
  const unsigned lane = std::countr_zero(lanes);
  const auto operand = [&](Slot slot) {
    return reinterpret_cast<const std::int32_t*>(wave.registers + slot)[lane];
  };
  const auto report = static_cast<Report>(step.immediate & 0xff);
  const bool is_index = report == Report::index_read || report == Report::index_written;
  const std::vector<program::Culprit>& culprits = launch.kernel.culprits;
  const program::Culprit unknown;
  const auto& [name, read] = static_cast<std::size_t>(operand(step.b)) < culprits.size()
                                 ? culprits[operand(step.b)]
                                 : unknown;
  const auto site = static_cast<program::SiteId>(step.immediate >> 32);
  const WorkItem item = launch.work_item(wave, lane);
  const ErrorLog::Place place{is_index ? ErrorKind::out_of_bounds : ErrorKind::uninitialized,
                              read != program::SiteId::none ? read : site, name,
                              report == Report::index_written ? 1U : 0U};
  launch.errors.add(place, item, std::popcount(lanes), [&] {
    constexpr std::array kWords = {"read",
                                   "write",
                                   "decides a branch",
                                   "is part of an address",
                                   "is written to global memory",
                                   "is updated by an atomic"};
    const char* words = kWords.at(static_cast<std::size_t>(report));
    const std::uint32_t elements = static_cast<std::uint32_t>(step.immediate) >> 8;
    // The compile for --check keeps no array in registers.
    if (is_index && launch.kernel.has_shadow_memory) {
      return fmt::format(
          "out-of-bounds {} at index {} of an array of {} elements within {}, by work-item {}",
          words, operand(step.c), elements, name.empty() ? "an object" : "'" + name + "'",
          to_text(item));
    }
    if (is_index) {
      return fmt::format(
          "out-of-bounds {} at index {} of '{}', which is kept in registers as {} elements, by "
          "work-item {}",
          words, operand(step.c), name, elements, to_text(item));
    }
    const std::string origin = name.empty() ? "memory" : "'" + name + "'";
    if (read != program::SiteId::none) {
      return fmt::format(
          "work-item {} reads {} where nothing has written it, and the value {} at {}",
          to_text(item), origin, words, launch.kernel.code.sites.name_of(site));
    }
    return fmt::format("an uninitialised value from {} {}, in work-item {}", origin, words,
                       to_text(item));
  });
}

}  // namespace clscope::sim
