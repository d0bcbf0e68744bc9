// The report of a run: an overview if it has more to tell than one kernel, a section for each
// kernel that matters, and notes on the run as a whole.
#include <fmt/format.h>

#include "report/text/kernel.h"
#include "report/text/run/kernel_section.h"
#include "report/text/run/overview.h"
#include "report/text/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

using results::KernelSummary;
using Kernels = std::vector<const KernelSummary*>;

// Of the whole program, or of each name that --kernel gives.
constexpr std::size_t kMostSections = 3;

// The longest, those that a change names, and those whose verification failed.
Kernels kernels_with_sections(const RunView& view, std::span<const Change> changes) {
  if (view.style.full) return view.kernels;
  // It is not worth leaving out just one.
  const std::size_t most = kMostSections + (view.kernels.size() == kMostSections + 1 ? 1 : 0);
  Kernels shown;
  std::map<std::string, std::size_t> sections;
  for (const KernelSummary* kernel : view.kernels) {
    const auto& verified = kernel->example.verified_homes;
    // With --time-only, the launches that were not timed are not what the user asked about.
    const bool is_passed_over =
        !kernel->example.timing && view.run.time_ns > 0 && !view.is_narrowed;
    const bool is_among_longest =
        !is_passed_over && sections[view.is_narrowed ? kernel->example.kernel : ""]++ < most;
    if (is_among_longest || std::ranges::count(changes, kernel, &Change::kernel) > 0 ||
        (verified && (verified->wrong > 0 || verified->difference)))
      shown.push_back(kernel);
  }
  return shown;
}

// They cover every kernel, with a section or without.
std::string warnings(const RunView& view) {
  std::string out = unknown_opcodes_note(unknown_opcodes_of(view.run));
  for (const KernelSummary& summary : view.run.summary) {
    const auto& timing = summary.example.timing;
    if (!timing || !timing->inconsistencies) continue;
    for (const std::string& fault : *timing->inconsistencies) {
      out += paragraph(fmt::format(
          "warning: clscope's model contradicts itself, so the time of {} may be wrong. {}",
          view.name_of(summary), fault));
    }
  }
  return view.style.inked(out, Ink::warning);
}

std::string closing_notes(const RunView& view, std::size_t sections) {
  const results::Run& run = view.run;
  std::string out = warnings(view);
  results::Strings moved;
  for (const auto& [direction, bytes] : run.transferred_bytes) {
    moved.push_back(support::byte_size(bytes) + " " + direction);
  }
  if (!moved.empty()) {
    out += paragraph(fmt::format("The timeline ends at {}, with transfers of {}.",
                                 support::duration(run.end_ns), fmt::join(moved, ", ")));
  }
  if (std::ranges::any_of(run.summary,
                          [](const auto& each) { return each.example.mode == "estimate"; })) {
    out += "Estimate mode ran only a sample of the groups, so the buffers are not valid.\n";
  }
  for (const results::Device& device : run.devices) out += device_notes(device);
  if (run.host_clock == "real") {
    out +=
        "The program's own timings are not the card's, unless you give --host-clock simulated.\n";
  }
  if (view.style.full) return out;
  const std::string hint =
      sections < view.kernels.size()
          ? fmt::format("--full has all {} kernels, with every variable and its reason{}.\n",
                        support::with_commas(view.kernels.size()),
                        view.is_narrowed ? "" : "; --kernel NAME chooses one")
          : "--full has the rest, such as memory traffic and every variable with its reason.\n";
  return out + view.style.inked(hint, Ink::faint);
}

}  // namespace

std::string text_of(const results::Run& run, const Style& style) {
  if (run.summary.empty()) return "No kernel was launched.\n";
  const RunView view(run, style);
  const std::vector<Change> changes = best_changes(view);
  const bool has_overview =
      view.kernels.size() > 1 || std::ranges::count(changes, nullptr, &Change::kernel) > 0;
  std::string out = has_overview ? time_overview(view) + changes_overview(view, changes) : "";
  const Kernels sections = kernels_with_sections(view, changes);
  for (const KernelSummary* kernel : sections)
    out += (out.empty() ? "" : "\n") + kernel_section(view, *kernel);
  const std::string notes = closing_notes(view, sections.size());
  return notes.empty() ? out : out + "\n" + notes;
}

}  // namespace clscope::report
