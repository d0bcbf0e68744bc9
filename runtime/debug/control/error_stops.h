// Decides at which kernel errors the debugger stops. It does so once for each place.
#pragma once

#include <functional>
#include <set>
#include <tuple>

#include "sim/exec/faults/kernel_error.h"

namespace clscope::runtime::debug {

class ErrorStops {
 public:
  using Filter = std::function<bool(const sim::KernelError&)>;

  explicit ErrorStops(Filter is_suppressed) : is_suppressed_(std::move(is_suppressed)) {}

  bool is_new(const sim::KernelError& error) const {
    return !is_suppressed_(error) && !shown_.contains(place_of(error));
  }
  void mark_shown(const sim::KernelError& error) { shown_.insert(place_of(error)); }

 private:
  using ErrorPlace = std::tuple<std::string, sim::ErrorKind, std::uint32_t>;
  static ErrorPlace place_of(const sim::KernelError& error) {
    return {error.kernel, error.kind, error.line};
  }

  Filter is_suppressed_;
  std::set<ErrorPlace> shown_;
};

}  // namespace clscope::runtime::debug
