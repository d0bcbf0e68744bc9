// Stands in for the timing model in a tree that has none: only fast mode works.
#include "sim/timing/machine.h"

namespace clscope::sim {

struct Machine::State {};
Machine::Machine(const arch::Device&, Machine*) { throw std::runtime_error("use --mode fast"); }
Machine::~Machine() = default;
JobId Machine::submit(const Launch&, const TimingOptions&, std::uint64_t, std::uint32_t) {
  return 0;
}
JobId Machine::submit(const Transfer&, std::uint64_t, std::uint32_t) { return 0; }
std::optional<FinishedJob> Machine::advance(std::uint64_t) { return {}; }
bool Machine::idle() const { return true; }

}  // namespace clscope::sim
