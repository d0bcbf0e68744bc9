#include "card.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "arch/catalogue.h"
#include "arch/isa/opcodes.h"

namespace clscope::tests {

const char* const kChase = R"(
kernel void k(global const uchar* restrict cells, int trips) {
  uint at = get_local_id(0);
  for (int i = 0; i < trips; ++i) {
    #pragma unroll
    for (int j = 0; j < 16; ++j) at = *(global const uint*)(cells + at);
  }
  if (at == 1) *(global uint*)cells = 0;
})";

Card::Card(const std::string& name, const std::vector<std::string>& settings)
    : device(arch::load_device(name, settings)), machine(device) {}

const Compiled& Card::compile(const std::string& source, const std::string& options) const {
  static std::map<std::string, Compiled> compiled;
  const program::BuildRequest request{
      target_of(device), program::BuildGoal::executable, {{"", source, options}}};
  const auto [entry, is_new] = compiled.try_emplace(encode(request), request);
  if (is_new) {
    const auto unknown = arch::isa::unknown_opcodes(entry->second.kernel().machine);
    if (!unknown.empty()) throw std::runtime_error("arch/isa lacks the opcode " + unknown.front());
  }
  return entry->second;
}

sim::BufferBinding Card::words(std::size_t count) {
  return words(std::vector<std::uint32_t>(count));
}

sim::BufferBinding Card::words(std::vector<std::uint32_t> values) {
  return buffer(buffers_.emplace_back(std::move(values)));
}

sim::LaunchTiming Card::time(const sim::Launch& launch, const sim::TimingOptions& options) {
  machine.submit(launch, options, now_ns_);
  sim::FinishedJob job = machine.advance().value();
  if (!job.execution.errors.empty()) throw std::runtime_error(job.execution.errors[0].message);
  now_ns_ = job.end_ns;
  const results::Strings faults = job.timing.inconsistencies.value_or(results::Strings{"no audit"});
  if (!faults.empty()) throw std::runtime_error(faults[0]);
  return std::move(job.timing);
}

sim::LaunchTiming Card::time(const std::string& source, std::uint64_t items,
                             std::uint32_t group_size, std::vector<sim::Argument> arguments,
                             const std::string& options) {
  return time(compile(source, options).launch(items, group_size, std::move(arguments)));
}

double Card::cycles_per_trip(const std::string& source, std::uint64_t items,
                             std::uint32_t group_size, std::vector<sim::Argument> arguments,
                             int trips, const std::string& options) {
  arguments.emplace_back();
  const auto cycles = [&](int count) {
    arguments.back() = value(count);
    return static_cast<double>(time(source, items, group_size, arguments, options).cycles);
  };
  cycles(trips);  // Warms the caches.
  const double once = cycles(trips);
  return (cycles(2 * trips) - once) / trips;
}

std::vector<std::uint32_t> chain(std::size_t bytes, std::size_t stride) {
  std::vector<std::uint32_t> order(bytes / stride);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(order.size()));
  std::vector<std::uint32_t> cells(bytes / 4);
  for (std::size_t i = 0; i < order.size(); ++i)
    cells[order[i] * stride / 4] = order[(i + 1) % order.size()] * stride;
  return cells;
}

const results::Finding* finding(const sim::LaunchTiming& timing, std::string_view kind) {
  const auto found = std::ranges::find(timing.findings, kind, &results::Finding::kind);
  return found != timing.findings.end() ? &*found : nullptr;
}

}  // namespace clscope::tests
