#include "tests/kernels/compiled.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "arch/catalogue.h"
#include "program/access_coverage.h"

namespace clscope::tests {

std::string ask_helper(const std::string& bytes, const std::string& environment,
                       const std::string& option) {
  const int input = memfd_create("request", 0);
  if (pwrite(input, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw std::runtime_error("cannot write the request");
  const std::string command =
      environment + " '" HELPER "' " + option + " </dev/fd/" + std::to_string(input);
  FILE* output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::string answer;
  std::array<char, 1 << 16> piece{};
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), output))
    answer.append(piece.data(), size);
  const int status = pclose(output);
  close(input);
  if (status != 0)
    throw std::runtime_error("the helper ended with status " + std::to_string(status));
  return answer;
}

program::BuildResult build(const program::BuildRequest& request, const std::string& environment) {
  program::BuildResult result =
      program::decode_result(ask_helper(encode(request), environment, ""));
  for (const program::Kernel& kernel : result.program.kernels) {
    if (kernel.machine.blocks.empty()) continue;
    const std::vector<std::string> faults = coverage_faults(kernel.code, kernel.machine);
    if (!faults.empty()) throw std::logic_error(kernel.name + ": " + faults.front());
  }
  return result;
}

program::BuildRequest request_for(const std::string& source, const std::string& card,
                                  const std::string& options) {
  return {arch::target_of(arch::load_device(card)),
          program::BuildGoal::executable,
          {{"", source, options}}};
}

Compiled::Compiled(const program::BuildRequest& request) {
  program::BuildResult result = build(request);
  if (result.status != program::BuildStatus::built) throw std::runtime_error(result.log);
  program_ = std::make_shared<sim::LoadedProgram>(
      std::make_shared<program::Program>(std::move(result.program)), 1 << 20);
}

const program::Variable& Compiled::variable(const std::string& name) const {
  for (const program::Variable& variable : kernel().variables) {
    if (variable.name == name) return variable;
  }
  throw std::runtime_error("no variable is called " + name);
}

sim::Launch Compiled::launch(std::uint64_t items, std::uint32_t group_size,
                             std::vector<sim::Argument> arguments) const {
  std::uint64_t address = 0;
  for (sim::Argument& argument : arguments) {
    address += 1 << 28;
    if (auto* memory = std::get_if<sim::BufferBinding>(&argument)) memory->device_address = address;
  }
  return {program_, 0, 1, {items, 1, 1}, {group_size, 1, 1}, {}, std::move(arguments)};
}

sim::ExecutionResult Compiled::run(std::uint64_t items, std::uint32_t group_size,
                                   std::vector<sim::Argument> arguments) const {
  return tests::run(launch(items, group_size, std::move(arguments)));
}

sim::ExecutionResult run(const sim::Launch& launch, const sim::RunOptions& options) {
  sim::Execution execution(launch);
  execution.run(options);
  return execution.finish();
}

}  // namespace clscope::tests
