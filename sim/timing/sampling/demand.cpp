#include "sim/timing/sampling/demand.h"

#include <utility>

namespace clscope::sim::timing {
namespace {

constexpr std::uint32_t kLineBytes = 64;
constexpr std::size_t kRecentLines = 1 << 15;
constexpr std::uint64_t kMostAccesses = 1024;  // Of a group. Its first ones stand for the rest.

// Groups are even while the standard deviation is at most this share of the mean.
constexpr double kEvenSpread = 0.1;
// What depends on addresses is averaged over so many neighbours first, since chance moves it much.
constexpr std::size_t kNeighbours = 8;

// `floor` is added to the mean, so that differences which are too small to matter do not count.
bool is_spread(std::span<const Demand> demands, double Demand::* part, std::size_t neighbours,
               double floor) {
  const std::size_t count = demands.size() / neighbours;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    double mean = 0;
    for (const Demand& each : demands.subspan(i * neighbours, neighbours)) mean += each.*part / neighbours;
    sum += mean;
    squares += mean * mean;
  }
  if (count < 2) return false;
  const double mean = sum / count;
  return squares / count - mean * mean > std::pow(kEvenSpread * (mean + floor), 2);
}

}  // namespace

bool are_uneven(std::span<const Demand> demands) {
  double instructions = 0;
  double requests = 0;
  for (const Demand& each : demands) {
    instructions += each.instructions / demands.size();
    requests += each.requests / demands.size();
  }
  return is_spread(demands, &Demand::instructions, 1, 0) ||
         is_spread(demands, &Demand::requests, kNeighbours, instructions / 32) ||
         is_spread(demands, &Demand::fresh_requests, kNeighbours, requests / 4 + instructions / 32) ||
         is_spread(demands, &Demand::fullest_channel, kNeighbours, requests / 8 + instructions / 8 + 8) ||
         is_spread(demands, &Demand::serial_clocks, kNeighbours, instructions / 4);
}

DemandMeter::DemandMeter(const arch::Device& device)
    : banks_{.banks = device.lds.banks, .wave_size = device.wave_size},
      channels_(device.memory, device.memory_channels()),
      recent_lines_(kRecentLines),
      by_channel_(device.memory_channels()) {}

void DemandMeter::add(const program::WaveCode& code, const BlockVisit& visit,
                      std::uint32_t instructions) {
  demand_.instructions += instructions;
  for (const AccessRecord& access : visit.accesses) {
    if (access.lanes == 0 || access.space == program::Space::private_) continue;
    if (++accesses_ <= kMostAccesses) measure(access, code.accesses[access.access].kind);
  }
}

void DemandMeter::measure(const AccessRecord& access, program::AccessKind kind) {
  if (access.space == program::Space::local || access.space == program::Space::gds) {
    const LdsCost cost = banks_.cost_of(access, kind, false);
    demand_.serial_clocks += cost.clocks - cost.ideal_clocks;
    return;
  }
  for (const Request& request : coalescer_.merge(access, kLineBytes, banks_.wave_size)) {
    ++demand_.requests;
    if (kind == program::AccessKind::atomic)
      demand_.serial_clocks += most_on_one_address(access, request, kLineBytes) - 1;
    std::uint64_t& recent = recent_lines_[scramble(request.address) % kRecentLines];
    if (std::exchange(recent, request.address) == request.address) continue;
    ++demand_.fresh_requests;
    ++by_channel_[channels_.target_of(request.address).index];
  }
}

Demand DemandMeter::take() {
  Demand demand = std::exchange(demand_, {});
  demand.fullest_channel = std::ranges::max(by_channel_);
  std::ranges::fill(by_channel_, 0);
  const double scale = std::max(1.0, 1.0 * std::exchange(accesses_, 0) / kMostAccesses);
  for (const auto part : {&Demand::requests, &Demand::fresh_requests, &Demand::fullest_channel,
                          &Demand::serial_clocks})
    demand.*part *= scale;
  return demand;
}

}  // namespace clscope::sim::timing
