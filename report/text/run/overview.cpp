#include "report/text/run/overview.h"

#include <fmt/core.h>

#include "report/text/source_lines.h"
#include "report/text/table.h"
#include "support/ranking.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

using results::Finding;
using results::KernelSummary;
using support::counted;
using support::duration;
using support::percent;
using support::with_commas;

constexpr std::size_t kKernelsListed = 8;
constexpr std::size_t kMostChanges = 3;
constexpr double kLeastShare = 0.005;  // Anything less would be shown as 0%.

double saved_share(const Finding& finding, double cycles) {
  if (finding.speedup) return 1 - 1 / std::max(*finding.speedup, 1.0);
  return std::min(share_of(finding.cycles, cycles), 1.0);
}

std::string title(const RunView& view) {
  const results::Run& run = view.run;
  std::uint64_t timed = 0;
  for (const KernelSummary& summary : run.summary) timed += timed_launches_of(summary);
  std::string text =
      counted(run.launch_count, "launch") + " of " + counted(run.summary.size(), "kernel");
  if (!view.has_several_devices) text += " on " + run.summary.front().example.device;
  if (timed == 0) return text + ", not timed";
  text += ": " + duration(view.whole_ns);
  return timed < run.launch_count ? text + " in " + counted(timed, "timed launch") : text;
}

std::string place_of(const RunView& view, const Change& change) {
  if (change.kernel == nullptr) return "the host's code";
  const std::string line = line_phrase(innermost_frame(*change.finding));
  return view.name_of(*change.kernel) + (line.empty() ? "" : ", " + line);
}

}  // namespace

// A kernel's finding is taken to hold for all of its launches, as it does for the example.
std::vector<Change> best_changes(const RunView& view) {
  std::vector<Change> all;
  for (const KernelSummary* kernel : view.kernels) {
    const auto& timing = kernel->example.timing;
    if (!timing) continue;
    for (const Finding& finding : timing->findings)
      all.push_back({kernel, &finding, kernel->time_ns * saved_share(finding, timing->cycles)});
  }
  if (view.run.findings && !view.is_narrowed) {
    for (const Finding& finding : *view.run.findings) {
      if (finding.speedup)
        all.push_back({nullptr, &finding, view.whole_ns * saved_share(finding, 0)});
    }
  }
  std::vector<Change> best;
  for (const Change& change : support::largest_first(std::move(all), &Change::saved_ns)) {
    const bool has_room =
        best.size() < kMostChanges || (view.style.full && change.kernel == nullptr);
    if (has_room && share_of(change.saved_ns, view.whole_ns) >= kLeastShare) best.push_back(change);
  }
  return best;
}

std::string time_overview(const RunView& view) {
  Table table({"Kernel", ">Launches", ">Time", ">Share", "Bound by"});
  const auto add = [&](std::string name, std::string launches, double ns, std::string bound) {
    table.add({std::move(name), std::move(launches), ns > 0 ? duration(ns) : "-",
               ns > 0 ? percent(share_of(ns, view.whole_ns)) : "-", std::move(bound)});
  };
  const bool lists_all = view.style.full || view.kernels.size() <= kKernelsListed + 1;
  const std::span listed = first(view.kernels, lists_all ? SIZE_MAX : kKernelsListed);
  for (const KernelSummary* kernel : listed) {
    const std::uint64_t timed = timed_launches_of(*kernel);
    const bool is_mixed = timed > 0 && timed < kernel->launches;
    const auto& timing = kernel->example.timing;
    add(view.name_of(*kernel),
        (is_mixed ? with_commas(timed) + " of " : "") + with_commas(kernel->launches),
        kernel->time_ns, timing ? timing->bound_by : "");
  }
  if (!lists_all) {
    std::uint64_t launches = 0;
    double ns = 0;
    for (const KernelSummary* kernel : std::span(view.kernels).subspan(listed.size())) {
      launches += kernel->launches;
      ns += kernel->time_ns;
    }
    add(fmt::format("({} more)", with_commas(view.kernels.size() - listed.size())),
        with_commas(launches), ns, "");
  }
  if (const auto& split = view.run.time_split; split && !view.is_narrowed) {
    if (split->transfer_ns > 0) add("(transfers alone)", "", split->transfer_ns, "");
    if (split->idle_ns > 0) add("(idle)", "", split->idle_ns, "");
  }
  return view.style.inked(paragraph(title(view)), Ink::heading) + table.text(view.style);
}

// A kernel's section says what happens, so only the cure stands here.
std::string changes_overview(const RunView& view, std::span<const Change> changes) {
  if (changes.empty()) return "";
  std::string out;
  for (const Change& change : changes) {
    const Finding& finding = *change.finding;
    const std::string saved = percent(share_of(change.saved_ns, view.whole_ns));
    const std::string gain = finding.speedup
                                 ? fmt::format("makes the {} {} as fast",
                                               change.kernel != nullptr ? "kernel" : "program",
                                               support::ratio(*finding.speedup))
                                 : "an estimate, not tried";
    constexpr std::size_t kIndent = 8;
    const std::string heading =
        paragraph(fmt::format("{}: {} ({})", place_of(view, change), finding.kind, gain), kIndent);
    out +=
        "  " + view.style.inked(fmt::format("{:>4}", saved), Ink::gain) + "  " +
        view.style.inked(heading.substr(kIndent), Ink::heading) +
        paragraph((change.kernel != nullptr ? "" : finding.message + " ") + finding.cure, kIndent);
  }
  return "\n" +
         view.style.inked("The changes worth most, and the share of that time that each saves\n",
                          Ink::heading) +
         out;
}

}  // namespace clscope::report
