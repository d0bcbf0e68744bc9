// Compiles and runs kernels for tests, without the driver.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "program/build.h"
#include "sim/exec/launch/execution.h"

namespace clscope::tests {

// One card of each family.
inline const std::vector<std::string> kFamilies = {"Radeon HD 5870", "Radeon HD 7970",
                                                   "Radeon RX 5700 XT"};

// Gives the helper's output. `environment` is put before its name in a shell command.
std::string ask_helper(const std::string& bytes, const std::string& environment,
                       const std::string& option);
// It throws if a kernel's machine code does not cover each access once.
program::BuildResult build(const program::BuildRequest& request,
                           const std::string& environment = "");
program::BuildRequest request_for(const std::string& source, const std::string& card,
                                  const std::string& options = "");

template <class T>
sim::Argument value(T bits) {
  sim::ValueBytes bytes(sizeof bits);
  std::memcpy(bytes.data(), &bits, sizeof bits);
  return bytes;
}

template <class T>
sim::BufferBinding buffer(std::vector<T>& elements) {
  return {reinterpret_cast<std::byte*>(elements.data()), elements.size() * sizeof(T)};
}

// A program's first kernel.
class Compiled {
 public:
  // These throw the log if the build fails.
  explicit Compiled(const program::BuildRequest& request);
  Compiled(const std::string& source, const std::string& card, const std::string& options = "")
      : Compiled(request_for(source, card, options)) {}

  const program::Kernel& kernel() const { return program_->program().kernels.front(); }
  const program::Variable& variable(const std::string& name) const;

  // Gives each buffer a device address of its own.
  sim::Launch launch(std::uint64_t items, std::uint32_t group_size,
                     std::vector<sim::Argument> arguments) const;
  sim::ExecutionResult run(std::uint64_t items, std::uint32_t group_size,
                           std::vector<sim::Argument> arguments) const;

 private:
  std::shared_ptr<sim::LoadedProgram> program_;
};

sim::ExecutionResult run(const sim::Launch& launch, const sim::RunOptions& options = {});

}  // namespace clscope::tests
