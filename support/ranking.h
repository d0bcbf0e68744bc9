// Sorting for reports, where equal items must keep their order on every host.
#pragma once

#include <functional>
#include <map>
#include <vector>

namespace clscope::support {

// std::stable_sort is not used: in Debian 12's libstdc++ it calls a deprecated function, which
// Clang reports.
template <class T, class Weight>
std::vector<T> largest_first(std::vector<T> items, const Weight& weight) {
  std::multimap<double, T, std::greater<>> ranked;
  for (T& item : items) {
    const double key = std::invoke(weight, item);
    ranked.emplace(key, std::move(item));
  }
  items.clear();
  for (auto& [key, item] : ranked) items.push_back(std::move(item));
  return items;
}

}  // namespace clscope::support
