#include "sim/timing/sampling/demand.h"

#include <utility>

namespace clscope::sim::timing {
namespace {

constexpr std::uint32_t kLineBytes = 64;
constexpr std::size_t kRecentLines = 1 << 15;
constexpr std::uint64_t kMostAccesses = 1024;  // Of a group. Its first ones stand for the rest.

// Chance moves what depends on addresses from one group to the next, and any window averages that
// out. So only differences between sets of so many neighbours count.
constexpr std::size_t kNeighbours = 8;

struct Moments {
  double mean = 0;
  double variance = 0;
};

Moments moments_of(std::span<const Demand> demands, double Demand::* part) {
  Moments moments;
  for (const Demand& each : demands) moments.mean += each.*part / demands.size();
  for (const Demand& each : demands)
    moments.variance +=
        std::pow(each.*part - moments.mean, 2) / std::max<std::size_t>(demands.size() - 1, 1);
  return moments;
}

// The variance between sets of neighbours, less twice what the variance within them would explain.
double variance_between_parts(std::span<const Demand> demands, double Demand::* part) {
  std::vector<Demand> means(demands.size() / kNeighbours);
  double within = 0;
  for (std::size_t i = 0; i < means.size(); ++i) {
    const Moments set = moments_of(demands.subspan(i * kNeighbours, kNeighbours), part);
    means[i].*part = set.mean;
    within += set.variance / means.size();
  }
  return moments_of(means, part).variance - 2 * within / kNeighbours;
}

}  // namespace

bool are_uneven(std::span<const Demand> demands, double tolerated) {
  const auto [instructions, of_instructions] = moments_of(demands, &Demand::instructions);
  const double requests = moments_of(demands, &Demand::requests).mean;
  // `floor` is added to the mean, so that a demand which is too small to matter does not count.
  const auto is_spread = [&](double Demand::* part, double floor) {
    return variance_between_parts(demands, part) >
           std::pow(tolerated * (moments_of(demands, part).mean + floor), 2);
  };
  return of_instructions > std::pow(tolerated * instructions, 2) ||
         is_spread(&Demand::requests, instructions / 32) ||
         is_spread(&Demand::fresh_requests, requests + instructions / 32) ||
         is_spread(&Demand::fullest_channel, requests / 8 + instructions / 8) ||
         is_spread(&Demand::scatter, 8 * requests + instructions / 4) ||
         is_spread(&Demand::serial_clocks, instructions / 4);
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
  const std::span<const Request> requests = coalescer_.merge(access, kLineBytes, banks_.wave_size);
  if (requests.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax(requests, {}, &Request::address);
  demand_.scatter += std::sqrt(highest.address - lowest.address + kLineBytes);
  for (const Request& request : requests) {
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
                          &Demand::scatter, &Demand::serial_clocks})
    demand.*part *= scale;
  return demand;
}

}  // namespace clscope::sim::timing
