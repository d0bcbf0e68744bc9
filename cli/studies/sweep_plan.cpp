#include "cli/studies/sweep_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "arch/catalogue.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

void expand_range(const std::string& range, std::vector<std::string>& values) {
  const std::vector<std::string> parts = support::split(range, ':');
  const std::string step_text = parts.size() > 2 ? parts[2] : "1";
  const bool multiplies = step_text.starts_with('x') || step_text.starts_with('*');
  const std::optional<double> first = support::parse_number(parts[0]);
  const std::optional<double> last = support::parse_number(parts[1]);
  const std::optional<double> step = support::parse_number(step_text.substr(multiplies ? 1 : 0));
  if (parts.size() > 3 || !first || !last || !step || *first > *last ||
      (multiplies ? *step <= 1 || *first <= 0 : *step <= 0)) {
    throw UsageError("'" + range +
                     "' is not a rising range such as 1:8, 100:900:200 or 64:4096:x2");
  }
  double value = *first;
  for (std::size_t count = 1; value <= *last + 1e-9 * std::abs(*last); ++count) {
    if (values.size() == kMostPoints)
      throw UsageError(fmt::format("'{}' has over {} values", range, kMostPoints));
    values.push_back(fmt::format("{:.12g}", value));
    value = multiplies ? value * *step : *first + count * *step;
  }
}

results::Scalar setting_of(const std::string& key, const std::string& text) {
  const std::optional<double> number = support::parse_number(text);
  if (number && key != "device") return *number;
  if (text == "true" || text == "false") return text == "true";
  return text;
}

results::PointFigures figures_of(const results::Run& run) {
  results::PointFigures figures{.launches = run.launch_count,
                                .unknown_opcodes = unknown_opcodes_of(run)};
  if (!run.devices.empty() && run.devices[0].sheet)
    figures.held_fixed = run.devices[0].sheet->held_fixed;
  if (run.summary.empty()) return figures;
  const results::Launch& longest = run.summary.front().example;
  figures.kernel = longest.kernel;
  figures.device = longest.device;
  figures.resources = longest.resources;
  figures.occupancy = {longest.occupancy.waves_per_cu, longest.occupancy.limited_by};
  figures.simulated_fraction = longest.timing ? longest.timing->simulated_fraction : 0;
  figures.counters.emplace();
  if (longest.timing) {
    figures.bound_by = longest.timing->bound_by;
    figures.counters = longest.timing->counters;
  }
  return figures;
}

}  // namespace

std::vector<std::string> expand_values(const std::string& list) {
  std::vector<std::string> values;
  for (const std::string& part : support::split(list, ',')) {
    std::string item(support::trimmed(part));
    if (item.empty()) throw UsageError("'" + list + "' has an empty value");
    const bool is_numeric = item.find_first_not_of("0123456789.:x*+-e") == std::string::npos;
    if (const std::size_t dots = item.find(".."); is_numeric && dots != std::string::npos)
      item.replace(dots, 2, ":");
    if (is_numeric && item.find(':') != std::string::npos) {
      expand_range(item, values);
    } else {
      values.push_back(item);
    }
  }
  return values;
}

SweepPlan::SweepPlan(const Arguments& arguments, const Target& target) {
  if (target.devices().size() > 1) axes_.push_back({"device", target.devices()});
  for (const std::string& text : arguments.all("vary")) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw UsageError("--vary takes KEY=VALUES, such as l2.size_kib=512,1024");
    Axis axis{target.checked_key(text.substr(0, equals)), expand_values(text.substr(equals + 1))};
    if (std::ranges::count(axes_, axis.key, &Axis::key) > 0)
      throw UsageError(axis.key + " is varied twice");
    axes_.push_back(std::move(axis));
  }
  if (axes_.empty()) throw UsageError("a sweep needs --vary KEY=VALUES, or several cards");
  std::string inputs = target.fingerprint();
  for (const Axis& axis : axes_) {
    size_ *= axis.values.size();
    if (size_ > kMostPoints)
      throw UsageError(fmt::format("a sweep has at most {} points", kMostPoints));
    inputs += fmt::format("|{}={}", axis.key, fmt::join(axis.values, ","));
    if (axis.key != "device") continue;
    for (const std::string& name : axis.values)
      inputs += arch::resolved_toml(arch::load_device(name));
  }
  study_ = fmt::format("{:016x}", std::hash<std::string>()(inputs));
}

Changes SweepPlan::point(std::size_t index) const {
  Changes changes;
  std::size_t stride = size_;
  for (const Axis& axis : axes_) {
    stride /= axis.values.size();
    changes.emplace_back(axis.key, axis.values[index / stride % axis.values.size()]);
  }
  return changes;
}

results::Sweep SweepPlan::document() const {
  results::Sweep sweep{.study = study_, .point_count = size_};
  for (const Axis& axis : axes_) sweep.keys.push_back(axis.key);
  return sweep;
}

results::SweepPoint SweepPlan::record(std::size_t index, const results::Run& run) const {
  results::SweepPoint record{.index = index, .error = run.error};
  for (const auto& [key, text] : point(index))
    record.settings.emplace_back(key, setting_of(key, text));
  if (run.error) return record;
  if (!run.summary.empty() && run.summary.front().example.timing) {
    record.time_ns = run.time_ns;
    record.cycles = run.cycles;
  }
  record.figures = figures_of(run);
  return record;
}

}  // namespace clscope::cli
