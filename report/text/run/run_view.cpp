#include "report/text/run/run_view.h"

#include <fmt/core.h>

#include <set>

namespace clscope::report {

using results::KernelSummary;

RunView::RunView(const results::Run& shown, const Style& chosen_style)
    : run(shown), style(chosen_style), whole_ns(shown.time_ns), names_(build_names(shown)) {
  const auto is_chosen = [&](const KernelSummary& summary) {
    return std::ranges::count(style.kernels, summary.example.kernel) > 0;
  };
  is_narrowed = std::ranges::any_of(run.summary, is_chosen);
  std::set<std::uint64_t> devices;
  std::set<std::string> products;
  for (const KernelSummary& summary : run.summary) {
    if (!is_narrowed || is_chosen(summary)) kernels.push_back(&summary);
    devices.insert(summary.example.device_index);
    products.insert(summary.example.device);
  }
  has_several_devices = devices.size() > 1;
  has_twin_devices_ = devices.size() > products.size();
  if (const auto& split = run.time_split)
    whole_ns = split->kernel_ns + split->transfer_ns + split->idle_ns;
}

std::string RunView::device_of(const KernelSummary& summary) const {
  const results::Launch& launch = summary.example;
  if (!has_twin_devices_ || launch.device_index >= run.devices.size()) return launch.device;
  return fmt::format("{} (device {})", launch.device,
                     run.devices[launch.device_index].number.value_or(launch.device_index));
}

std::string RunView::name_of(const KernelSummary& summary) const {
  return build_of(summary).name + (has_several_devices ? " on " + device_of(summary) : "");
}

}  // namespace clscope::report
