#include "results/references.h"

#include <fmt/core.h>

namespace clscope::results {
namespace {

class ReferenceCheck {
 public:
  void operator()(const Run& run) {
    check_kernels(run);
    const auto check_launch = [&](const Launch& launch) {
      check("a launch", "kernel", launch.kernel_index, run.kernels.size());
    };
    if (run.launches) std::ranges::for_each(*run.launches, check_launch);
    std::ranges::for_each(run.summary, check_launch, &KernelSummary::example);
    for (const Command& command : run.timeline) {
      check("a command", "device", command.device_index, run.devices.size());
    }
  }
  void operator()(const Inspection& inspection) { check_kernels(inspection); }
  void operator()(const Comparison& comparison) {
    for (const Run& run : comparison.runs) (*this)(run);
  }
  void operator()(const auto& /*document_without_references*/) {}

  std::string first_fault;

 private:
  void check_kernels(const auto& document) {
    for (const Kernel& kernel : document.kernels) {
      check("a kernel", "device", kernel.device_index, document.devices.size());
      check("a kernel", "source", kernel.source_index, document.sources.size());
    }
  }

  void check(const char* owner, const char* noun, std::uint64_t index, std::size_t count) {
    if (index < count || !first_fault.empty()) return;
    first_fault = fmt::format("{} names {} {}, which is missing", owner, noun, index);
  }
};

}  // namespace

std::string broken_reference(const Document& document) {
  ReferenceCheck check;
  std::visit(check, document);
  return check.first_fault;
}

}  // namespace clscope::results
