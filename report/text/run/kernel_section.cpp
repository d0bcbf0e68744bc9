#include "report/text/run/kernel_section.h"

#include <fmt/format.h>

#include <utility>

#include "report/text/kernel.h"
#include "report/text/run/homes.h"
#include "report/text/run/profile.h"
#include "report/text/time_range.h"
#include "report/text/verified_homes.h"
#include "support/ranking.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

using results::Finding;
using results::KernelSummary;
using results::Launch;
using results::LaunchClass;
using results::Timing;
using support::byte_size;
using support::counted;
using support::duration;
using support::percent;
using support::with_commas;

// Without --full.
constexpr std::size_t kMostFindings = 3;
constexpr std::size_t kMostRemarks = 2;
constexpr std::size_t kMostClasses = 3;
constexpr std::size_t kLongestBuild = 250;  // In characters.
constexpr double kHotShare = 0.05;

// "a 60%, b 30%": the largest parts, as shares of `whole`.
template <class Number>
std::string largest_shares(const results::Named<Number>& parts, double whole, std::size_t most) {
  std::string text;
  for (const auto& [name, value] :
       support::largest_first(parts, &std::pair<std::string, Number>::second)) {
    const double share = share_of(value, whole);
    if (most-- == 0 || share < 0.005) break;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, percent(share));
  }
  return text;
}

std::string headline(const RunView& view, const KernelSummary& summary) {
  const std::string subject = view.build_of(summary).name + " on " + view.device_of(summary) + ": ";
  const std::uint64_t timed = timed_launches_of(summary);
  if (timed == 0) return subject + counted(summary.launches, "launch") + ", not timed";
  const std::string text =
      subject +
      duration_with_range(summary.time_ns, summary.time_range_ns.value_or(std::vector<double>{}));
  if (timed < summary.launches)
    return fmt::format("{} in {} of {}", text, counted(timed, "timed launch"),
                       with_commas(summary.launches));
  if (timed > 1 || !summary.example.timing) return text + " in " + counted(timed, "launch");
  return text + " (" + counted(summary.example.timing->cycles, "cycle") + ")";
}

std::string lengths_text(double shortest_ns, double longest_ns) {
  const std::string shortest = duration(shortest_ns);
  const std::string longest = duration(longest_ns);
  return shortest == longest ? longest : shortest + " to " + longest;
}

// "10 of 55.1 us to 61.9 us (99% of the time); 1 of 2.67 us (1%). Explained here: launch 2, ..."
std::string spread_text(const KernelSummary& summary, bool is_full) {
  const Launch& launch = summary.example;
  if (summary.launches == 1 || !launch.timing) return "";
  const std::string example = fmt::format(
      "{}, of {}", launch.number ? "launch " + with_commas(*launch.number) : "one launch",
      duration(launch.timing->time_ns));
  if (!summary.classes) {
    return fmt::format("{}. Figures are for {}",
                       lengths_text(summary.shortest_ns, summary.longest_ns), example);
  }
  if (timed_launches_of(summary) == 1) return "Figures are for " + example;
  const std::vector<LaunchClass>& classes = *summary.classes;
  results::Strings parts;
  std::uint64_t others = 0;
  for (const LaunchClass& each : classes) {
    if (!is_full && parts.size() >= kMostClasses && !each.has_example) {
      others += each.launches;
      continue;
    }
    std::string& part = parts.emplace_back(fmt::format(
        "{} of {}", with_commas(each.launches), lengths_text(each.shortest_ns, each.longest_ns)));
    if (classes.size() == 1) continue;
    part += fmt::format(" ({}{}{})", percent(share_of(each.time_ns, summary.time_ns)),
                        parts.size() == 1 ? " of the time" : "",
                        each.has_example ? ", explained here" : "");
  }
  if (others > 0) parts.push_back(counted(others, "other"));
  return fmt::format("{}. Figures are for {}", fmt::join(parts, "; "), example);
}

std::string hit_rates(const Timing& timing) {
  std::string text;
  for (const auto& [name, level] : timing.levels) {
    const double reads = level.hits + level.misses;
    if (reads == 0) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, percent(level.hits / reads));
  }
  return text;
}

// Results of an earlier release have the __local arguments only of a kernel's first launch.
std::string uses_text(const Launch& launch, const results::Kernel& kernel) {
  results::Resources used = launch.resources;
  used.lds_bytes =
      launch.lds_bytes.value_or(std::max<std::uint64_t>(used.lds_bytes, kernel.group_lds_bytes));
  return resources_text(used);
}

std::string facts(const RunView& view, const KernelSummary& summary) {
  const Launch& launch = summary.example;
  const auto& timing = launch.timing;
  Table table({"", ""});
  const auto add = [&](const char* name, const std::string& text, Ink ink = Ink::faint) {
    if (text.empty()) return;
    table.add({name, text});
    table.ink_last_cell(0, ink);
  };
  add("Build", support::shortened(view.build_of(summary).differences,
                                  view.style.full ? SIZE_MAX : kLongestBuild));
  add("Launches", spread_text(summary, view.style.full));
  if (timing) add("Bound by", timing->bound_by + ". " + timing->bound_reason);
  add("Occupancy",
      occupancy_text(launch.occupancy,
                     timing ? std::optional(timing->mean_waves_per_cu) : std::nullopt));
  add("Uses", uses_text(launch, view.run.kernels[launch.kernel_index]));
  add("Size", fmt::format("{} work-items in groups of {}", fmt::join(launch.global_size, " x "),
                          fmt::join(launch.group_size, " x ")));
  if (launch.verified_homes) add("Verified", verification_text(*launch.verified_homes));
  if (!timing) return table.text(view.style);
  if (view.style.full) add("Busiest", largest_shares(timing->units, 1, 4));
  add("Cycles", largest_shares(timing->causes, timing->cycles, 5));
  if (view.style.full) add("Hit rates", hit_rates(*timing));
  if (const double share = timing->simulated_fraction; share < 1)
    add("Sampled", fmt::format("{:.3g}% of the groups were timed in detail", 100 * share));
  if (timing->unsure.value_or(false)) {
    add("Unsure", "the other groups may be far slower or faster. `--no-sampling` times them all",
        Ink::warning);
  }
  if (timing->reused) add("Reused", "the timing is that of an earlier, equal launch");
  return table.text(view.style);
}

std::string findings_table(const Timing& timing, const Style& style) {
  const std::span shown = first(timing.findings, style.full ? SIZE_MAX : kMostFindings);
  Table table({">Speedup", "Finding"});
  std::string_view last_cure;
  for (const Finding& finding : shown) {
    const std::string line = line_phrase(innermost_frame(finding));
    const std::string estimate =
        finding.speedup ? ""
                        : fmt::format(" It costs an estimated {}.",
                                      percent(share_of(finding.cycles, timing.cycles)));
    const bool has_same_cure =
        std::exchange(last_cure, finding.cure) == finding.cure && !finding.cure.empty();
    table.add({finding.speedup ? support::ratio(*finding.speedup) : "untried",
               fmt::format("{}{}{}: {}{} {}", finding.kind, line.empty() ? "" : ", ", line,
                           finding.message, estimate,
                           has_same_cure ? "The cure is the same." : finding.cure)});
    table.ink_last_cell(0, finding.speedup ? Ink::gain : Ink::warning);
  }
  const std::size_t left = timing.findings.size() - shown.size();
  return table.section(style) + (left == 0 ? "" : fmt::format("  ... and {} more\n", left));
}

// In a timed launch, a refused unroll is a finding if it matters, and another remark matters if
// its line is hot.
std::vector<results::Remark> remarks_to_show(const results::Kernel& kernel, const Launch& launch,
                                             bool is_full) {
  std::vector<results::Remark> remarks = kernel.remarks.value_or(std::vector<results::Remark>());
  if (is_full) return remarks;
  std::erase_if(remarks, [&](const results::Remark& remark) {
    if (!launch.timing) return false;
    double cycles = 0;
    for (const results::LineCycles& each : launch.timing->lines) {
      if (line_key(innermost_frame(each)) == line_key(innermost_frame(remark)))
        cycles += each.cycles;
    }
    return remark.kind == "unroll-refused" || share_of(cycles, launch.timing->cycles) < kHotShare;
  });
  remarks.resize(std::min(remarks.size(), kMostRemarks));
  return remarks;
}

// Where the accessed memory lives, as the first variable that is it or points into it says.
std::string home_of(const results::Traffic& traffic, const Launch& launch) {
  const auto variable =
      std::ranges::find(launch.variables, traffic.object, &results::Variable::object);
  if (!traffic.object || variable == launch.variables.end()) return "";
  return variable->points_to.value_or(fmt::format("{}", fmt::join(variable->homes, ", ")));
}

std::string traffic_table(const Launch& launch, const Style& style) {
  Table table({"Memory", "In", ">Reads", ">Writes", ">Read", ">Written", "Reads served by"});
  for (const results::Traffic& traffic : launch.timing->traffic) {
    const std::string atomics =
        traffic.atomics > 0 ? " + " + counted(traffic.atomics, "atomic") : "";
    table.add({support::shortened(traffic.name, 20), home_of(traffic, launch),
               with_commas(traffic.reads), with_commas(traffic.writes) + atomics,
               byte_size(traffic.read_bytes), byte_size(traffic.written_bytes),
               largest_shares(traffic.served, traffic.read_bytes, 4)});
  }
  return table.section(style);
}

}  // namespace

std::string kernel_section(const RunView& view, const KernelSummary& summary) {
  const Style& style = view.style;
  const Launch& launch = summary.example;
  const auto& timing = launch.timing;
  const results::Kernel& kernel = view.run.kernels[launch.kernel_index];
  const KernelVariables variables{launch.kernel, launch.variables};
  std::string text =
      style.inked(paragraph(headline(view, summary)), Ink::heading) + facts(view, summary);
  if (timing) text += findings_table(*timing, style);
  text += remarks_table(remarks_to_show(kernel, launch, style.full), style);
  if (timing)
    text += hottest_lines(*timing, SourceLines(view.run.sources[kernel.source_index]), style);
  if (timing && style.full) text += functions_table(*timing, style);
  text += style.full ? variables_table(variables, style) : variables_by_home(variables, style);
  if (launch.verified_homes) text += wrong_homes_table(*launch.verified_homes);
  if (timing && style.full) text += traffic_table(launch, style);
  return text;
}

}  // namespace clscope::report
