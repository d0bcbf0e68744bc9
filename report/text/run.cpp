// matmul on Radeon HD 5870: 1.24 ms (1,054,000 cycles)
//   Bound by   lds: ...
//   Occupancy  24 of 32 waves per CU, limited by lds
#include <fmt/format.h>

#include "report/text/kernel.h"
#include "report/text/profile.h"
#include "report/text/text.h"
#include "report/text/time_range.h"
#include "report/text/verified_homes.h"
#include "support/ranking.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

using results::KernelSummary;
using results::Launch;
using results::Run;
using results::Timing;
using support::byte_size;
using support::counted;
using support::duration;
using support::percent;
using support::with_commas;

constexpr std::size_t kKernelsInFull = 5;
constexpr std::size_t kKernelsListed = 30;
constexpr std::size_t kMostVariables = 40;
constexpr std::size_t kMostFindings = 5;

template <class T>
std::span<const T> first(const std::vector<T>& items, std::size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

double share_of(double part, double whole) { return part / std::max(whole, 1.0); }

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

std::string headline(const KernelSummary& summary) {
  const Launch& launch = summary.example;
  const std::string subject = launch.kernel + " on " + launch.device + ": ";
  if (!launch.timing) return subject + counted(summary.launches, "launch") + ", not timed";
  const std::string text =
      subject +
      duration_with_range(summary.time_ns, summary.time_range_ns.value_or(std::vector<double>{}));
  if (summary.launches == 1) return text + " (" + counted(launch.timing->cycles, "cycle") + ")";
  return text + fmt::format(" in {}, from {} to {}", counted(summary.launches, "launch"),
                            duration(summary.shortest_ns), duration(summary.longest_ns));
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

std::string facts(const KernelSummary& summary) {
  const Launch& launch = summary.example;
  const auto& timing = launch.timing;
  Table table({"", ""});
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) table.add({name, text});
  };
  if (timing) add("Bound by", timing->bound_by + ". " + timing->bound_reason);
  add("Occupancy", occupancy_text(launch.occupancy));
  add("Uses", resources_text(launch.resources));
  std::string size =
      fmt::format("{} work-items in groups of {}", fmt::join(launch.global_size, " x "),
                  fmt::join(launch.group_size, " x "));
  if (summary.launches > 1 && timing) {
    size += ". Figures are for one launch of " + counted(timing->cycles, "cycle");
  }
  add("Size", size);
  if (launch.verified_homes) add("Verified", verification_text(*launch.verified_homes));
  if (timing) {
    add("Busiest", largest_shares(timing->units, 1, 4));
    add("Cycles", largest_shares(timing->causes, timing->cycles, 5));
    add("Hit rates", hit_rates(*timing));
  }
  if (const double share = timing ? timing->simulated_fraction : 0; share < 1) {
    add("Sampled", fmt::format("{:.3g}% of the groups were timed in detail", 100 * share));
  }
  if (timing && timing->unsure.value_or(false)) {
    add("Unsure", "the other groups may be far slower or faster. `--no-sampling` times them all");
  }
  if (timing && timing->reused) add("Reused", "the timing is that of an earlier, equal launch");
  return table.text();
}

std::string findings_table(const Timing& timing) {
  Table table({"Finding", ">Line", ">Cost", ""});
  for (const results::Finding& finding : first(timing.findings, kMostFindings)) {
    table.add({finding.kind, line_label(innermost_frame(finding)),
               percent(share_of(finding.cycles, timing.cycles)),
               finding.message + " " + finding.cure});
  }
  return table.section();
}

// Where the accessed memory lives, as the first variable that is it or points into it says.
std::string home_of(const results::Traffic& traffic, const Launch& launch) {
  const auto variable =
      std::ranges::find(launch.variables, traffic.object, &results::Variable::object);
  if (!traffic.object || variable == launch.variables.end()) return "";
  return variable->points_to.value_or(fmt::format("{}", fmt::join(variable->homes, ", ")));
}

std::string traffic_table(const Launch& launch) {
  Table table({"Memory", "In", ">Reads", ">Writes", ">Read", ">Written", "Reads served by"});
  for (const results::Traffic& traffic : launch.timing->traffic) {
    const std::string atomics =
        traffic.atomics > 0 ? " + " + counted(traffic.atomics, "atomic") : "";
    table.add({support::shortened(traffic.name, 20), home_of(traffic, launch),
               with_commas(traffic.reads), with_commas(traffic.writes) + atomics,
               byte_size(traffic.read_bytes), byte_size(traffic.written_bytes),
               largest_shares(traffic.served, traffic.read_bytes, 4)});
  }
  return table.section();
}

std::string kernel_section(const KernelSummary& summary, const Run& run) {
  const Launch& launch = summary.example;
  const results::Kernel& kernel = run.kernels[launch.kernel_index];
  std::string text = paragraph(headline(summary)) + facts(summary) +
                     variables_table({launch.kernel, launch.variables}, kMostVariables);
  if (launch.verified_homes) text += wrong_homes_table(*launch.verified_homes);
  if (!launch.timing) return text;
  for (const std::string& fault : launch.timing->inconsistencies.value_or(results::Strings{}))
    text += paragraph("warning: clscope's model contradicts itself, so this time may be wrong. " +
                      fault);
  return text + findings_table(*launch.timing) + traffic_table(launch) +
         hottest_lines(*launch.timing, SourceLines(run.sources[kernel.source_index])) +
         functions_table(*launch.timing);
}

std::string overview(const Run& run) {
  Table table({"Kernel", "Device", ">Launches", ">Time", ">Share", "Bound by"});
  for (const KernelSummary& summary : first(run.summary, kKernelsListed)) {
    const Launch& launch = summary.example;
    table.add({launch.kernel, launch.device, with_commas(summary.launches),
               launch.timing ? duration(summary.time_ns) : "-",
               launch.timing ? percent(share_of(summary.time_ns, run.time_ns)) : "-",
               launch.timing ? launch.timing->bound_by : ""});
  }
  std::string out =
      counted(run.launch_count, "launch") + " of " + counted(run.summary.size(), "kernel");
  if (run.time_ns > 0) out += ": " + duration(run.time_ns);
  out += "\n" + table.text();
  if (run.summary.size() > kKernelsInFull) {
    out +=
        fmt::format("  The first {} follow in full; --json and --html have all.\n", kKernelsInFull);
  }
  return out + "\n";
}

std::string closing_notes(const Run& run) {
  std::string out = unknown_opcodes_note(unknown_opcodes_of(run));
  results::Strings moved;
  for (const auto& [direction, bytes] : run.transferred_bytes) {
    moved.push_back(byte_size(bytes) + " " + direction);
  }
  if (!moved.empty()) {
    out += paragraph(fmt::format("The timeline ends at {}, with transfers of {}.",
                                 duration(run.end_ns), fmt::join(moved, ", ")));
  }
  if (run.summary.front().example.mode == "estimate") {
    out += "Estimate mode ran only a sample of the groups, so the buffers are not valid.\n";
  }
  for (const results::Device& device : run.devices) out += device_notes(device);
  return out.empty() ? out : "\n" + out;
}

}  // namespace

std::string text_of(const Run& run) {
  if (run.summary.empty()) return "No kernel was launched.\n";
  std::string out = run.summary.size() > 1 ? overview(run) : "";
  for (const KernelSummary& summary : first(run.summary, kKernelsInFull)) {
    out += (&summary == run.summary.data() ? "" : "\n") + kernel_section(summary, run);
  }
  return out + closing_notes(run);
}

}  // namespace clscope::report
