// What the parts of a run's report share: the kernels that it is about, their names, and the time
// that shares are taken of.
#pragma once

#include <span>

#include "report/build_names.h"
#include "report/text/style.h"
#include "results/timed_launches.h"

namespace clscope::report {

class RunView {
 public:
  RunView(const results::Run& shown, const Style& chosen_style);

  const BuildName& build_of(const results::KernelSummary& summary) const {
    return names_[summary.example.kernel_index];
  }
  // Its card's name, with the device's number if the kernels ran on several of that name.
  std::string device_of(const results::KernelSummary& summary) const;
  // The build's name, with its device if there are several.
  std::string name_of(const results::KernelSummary& summary) const;

  const results::Run& run;
  const Style& style;
  // The longest first: all of them, or those that --kernel chose.
  std::vector<const results::KernelSummary*> kernels;
  bool is_narrowed = false;
  bool has_several_devices = false;
  // That of a program's timeline. Without one, the sum over the timed launches.
  double whole_ns = 0;

 private:
  std::vector<BuildName> names_;
  bool has_twin_devices_ = false;
};

inline double share_of(double part, double whole) { return part / std::max(whole, 1.0); }

template <class T>
std::span<const T> first(const std::vector<T>& items, std::size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

}  // namespace clscope::report
