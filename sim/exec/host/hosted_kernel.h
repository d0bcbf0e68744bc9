// A kernel whose fragments run as host code: the plan that the compiler helper gets, the steps
// around the fragments, and the memory that holds their code.
#pragma once

#include <memory>
#include <string>

#include "sim/exec/host/lane_forms.h"

namespace clscope::sim {

class HostedKernel {
 public:
  HostedKernel(const program::Kernel& kernel, const LaunchShape& shape, const HostFacts& facts);
  HostedKernel(const HostedKernel&) = delete;
  HostedKernel& operator=(const HostedKernel&) = delete;
  ~HostedKernel();

  // An encoded HostPlan, until load() succeeds.
  const std::string& plan() const { return plan_; }
  // Takes an encoded HostCode. Throws std::runtime_error if it is not whole, or if the system does
  // not let this process make memory executable.
  void load(std::string_view code);
  // It can run only once it is loaded.
  const DecodedKernel& decoded() const { return *decoded_; }

 private:
  std::unique_ptr<DecodedKernel> decoded_;
  std::string plan_;
  void* memory_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace clscope::sim
