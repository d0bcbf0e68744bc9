// The kernel errors of one launch. Repeats at one place fold into one error, and so do those
// at sites that are alike.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "program/program.h"
#include "sim/exec/faults/kernel_error.h"

namespace clscope::sim {

using WorkItem = std::array<std::uint64_t, 3>;

// As messages write it: "(12, 0, 0)".
std::string to_text(const WorkItem& item);

// Safe for several threads.
class ErrorLog {
 public:
  struct Place {
    ErrorKind kind = ErrorKind::out_of_bounds;
    program::SiteId site = program::SiteId::none;
    std::string variable;
    // Keeps apart errors of one line and variable, such as reads and writes.
    std::uint32_t detail = 0;
    bool is_hidden_by_lock_step = false;
    auto operator<=>(const Place&) const = default;
  };

  explicit ErrorLog(const program::Kernel& kernel) : kernel_(kernel) {}

  // `message` is called only when the work-item is the lowest so far at this place.
  void add(const Place& place, const WorkItem& item, std::uint64_t count,
           const std::function<std::string()>& message);
  // In the order of their lines.
  std::vector<KernelError> take();
  // Only while no other thread adds to it.
  bool empty() const { return errors_.empty(); }

 private:
  const program::Kernel& kernel_;
  std::mutex mutex_;
  std::map<std::pair<std::uint32_t, Place>, KernelError> errors_;
};

}  // namespace clscope::sim
