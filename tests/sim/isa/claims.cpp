#include "tests/sim/isa/claims.h"

#include <fmt/core.h>

#include "frontend/vliw/compile.h"

namespace clscope::tests {

sim::Launch with_kernel(sim::Launch launch, program::Kernel kernel) {
  auto program = std::make_shared<program::Program>(launch.program->program());
  program->kernels.front() = std::move(kernel);
  launch.program = std::make_shared<sim::LoadedProgram>(std::move(program), 0);
  return launch;
}

program::Kernel with_all_claims(program::Kernel kernel, const std::string& card) {
  program::PlacedCode placed = frontend::compile_vliw(kernel, request_for("", card).target);
  kernel.machine = std::move(placed.machine);
  kernel.resources = placed.resources;
  kernel.variables.clear();
  for (const program::HeldPiece& held : placed.held) {
    kernel.variables.push_back(
        {.name = fmt::format("%{}", held.piece.value),
         .ranges = {{.from = held.from, .to = held.to, .pieces = {held.piece}}}});
  }
  for (std::uint32_t object = 0; object < placed.objects.size(); ++object) {
    const program::Place& place = placed.objects[object];
    if (place.start.offset == program::kNone) continue;
    kernel.variables.push_back(
        {.name = kernel.objects[object].name,
         .object = object,
         .ranges = {{.home = place.home, .start = place.start, .object = object}}});
  }
  return kernel;
}

std::string faults_of(const results::VerifiedHomes& verified) {
  std::string faults = verified.stopped.value_or("") + verified.difference.value_or("");
  if (verified.wrong == 0) return faults;
  const results::WrongHome& first = verified.wrong_ranges.at(0);
  return fmt::format("{} {} wrong, such as {} at {}: {:#x}, not {:#x}", faults, verified.wrong,
                     first.variable, first.position, first.found, first.expected);
}

}  // namespace clscope::tests
