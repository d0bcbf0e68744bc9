// A simulated card for tests of timing, without the driver.
#pragma once

#include <deque>

#include "sim/timing/machine.h"
#include "tests/kernels/compiled.h"

namespace clscope::tests {

class Card {
 public:
  explicit Card(const std::string& name, const std::vector<std::string>& settings = {});

  // Each source is compiled once for each target.
  const Compiled& compile(const std::string& source, const std::string& options = "") const;
  sim::BufferBinding words(std::size_t count);  // Zeros.
  sim::BufferBinding words(std::vector<std::uint32_t> values);

  // Runs after whatever ran before.
  sim::LaunchTiming time(const sim::Launch& launch,
                         const sim::TimingOptions& options = {.sampling = false});
  sim::LaunchTiming time(const std::string& source, std::uint64_t items, std::uint32_t group_size,
                         std::vector<sim::Argument> arguments, const std::string& options = "");
  // The cycles that each further trip costs a kernel whose last argument counts them.
  double cycles_per_trip(const std::string& source, std::uint64_t items, std::uint32_t group_size,
                         std::vector<sim::Argument> arguments, int trips,
                         const std::string& options = "");

  arch::Device device;
  sim::Machine machine;

 private:
  std::deque<std::vector<std::uint32_t>> buffers_;
  std::uint64_t now_ns_ = 0;
};

// Each word at a multiple of `stride` bytes holds the byte offset of the next, in random order.
std::vector<std::uint32_t> chain(std::size_t bytes, std::size_t stride);
extern const char* const kChase;  // Takes such a chain, and a number of trips of 16 steps.

const results::Finding* finding(const sim::LaunchTiming& timing, std::string_view kind);

}  // namespace clscope::tests
