#include "cli/studies/thresholds.h"

#include <fmt/core.h>

#include <map>

#include "cli/arguments.h"
#include "support/wording.h"

namespace clscope::cli {
namespace {

// Over all the builds of one kernel's name.
struct Totals {
  double time_ns = 0;
  double most_registers = 0;
};

std::map<std::string, Totals> by_kernel(const results::Run& run) {
  std::map<std::string, Totals> kernels;
  for (const results::KernelSummary& summary : run.summary) {
    Totals& totals = kernels[summary.example.kernel];
    totals.time_ns += summary.time_ns;
    totals.most_registers =
        std::max<double>(totals.most_registers, summary.example.resources.vector_registers);
  }
  return kernels;
}

}  // namespace

results::Strings regressions(const results::Run& before, const results::Run& after,
                             const Thresholds& thresholds) {
  results::Strings found;
  const std::string label = after.label.value_or("");
  const auto check_time = [&](const std::string& what, double old_ns, double new_ns) {
    if (!thresholds.time_growth_percent || before.error || after.error) return;
    if (old_ns == 0 || new_ns == 0) {
      throw UsageError("--max-time-growth needs timed launches in every run");
    }
    const double growth = 100 * (new_ns / old_ns - 1);
    if (growth <= *thresholds.time_growth_percent) return;
    found.push_back(fmt::format("{}: the time of {} grew by {:.1f}%, from {} to {}", label, what,
                                growth, support::duration(old_ns), support::duration(new_ns)));
  };
  const std::map<std::string, Totals> old_kernels = by_kernel(before);
  const std::map<std::string, Totals> new_kernels = by_kernel(after);
  const bool have_one_kernel = old_kernels.size() == 1 && new_kernels.size() == 1 &&
                               old_kernels.begin()->first == new_kernels.begin()->first;
  if (!have_one_kernel) check_time("all kernels", before.time_ns, after.time_ns);
  for (const auto& [name, now] : new_kernels) {
    if (!old_kernels.contains(name)) continue;
    const Totals& then = old_kernels.at(name);
    check_time(name, then.time_ns, now.time_ns);
    if (thresholds.register_growth &&
        now.most_registers - then.most_registers > *thresholds.register_growth) {
      found.push_back(fmt::format("{}: the vector registers of {} grew from {} to {}", label, name,
                                  then.most_registers, now.most_registers));
    }
  }
  return found;
}

}  // namespace clscope::cli
