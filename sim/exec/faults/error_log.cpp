#include "sim/exec/faults/error_log.h"

#include <fmt/core.h>

namespace clscope::sim {

std::string to_text(const WorkItem& item) {
  return fmt::format("({}, {}, {})", item[0], item[1], item[2]);
}

void ErrorLog::add(const Place& place, const WorkItem& item, std::uint64_t count,
                   const std::function<std::string()>& message) {
  const auto rank = [](const WorkItem& id) { return std::tuple(id[2], id[1], id[0]); };
  const std::scoped_lock lock(mutex_);
  const program::Site& site = kernel_.code.sites[place.site];
  Place folded = place;
  folded.site = site.first_alike;
  const auto [entry, added] = errors_.try_emplace({site.line, std::move(folded)});
  KernelError& error = entry->second;
  const std::uint64_t total = count + (added ? 0 : error.count);
  if (added || rank(item) < rank(error.work_item)) {
    error = {place.kind, kernel_.name, site.line, place.variable, item, 0, message()};
    error.stack = kernel_.code.sites.position_of(place.site).stack;
    error.is_hidden_by_lock_step = place.is_hidden_by_lock_step;
  }
  error.count = total;
}

std::vector<KernelError> ErrorLog::take() {
  const std::scoped_lock lock(mutex_);
  std::vector<KernelError> errors;
  errors.reserve(errors_.size());
  for (auto& [place, error] : errors_) errors.push_back(std::move(error));
  errors_.clear();
  return errors;
}

}  // namespace clscope::sim
