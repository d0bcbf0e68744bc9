#include "sim/timing/sampling/repeat_cache.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clscope::sim::timing {
namespace {

// A run of fewer instructions of waves is timed in full, since that takes only a moment.
constexpr std::uint64_t kLeastInstructionsOfRun = 1'000'000;
// Any launch takes as long to time as this many do.
constexpr std::uint64_t kInstructionsOfAnyLaunch = 1000;
// Keeping the timing of a launch of fewer is a large part of its cost, so it must come again first.
constexpr std::uint64_t kLeastInstructions = 4000;

// A timing has settled if the last few lie so close together, or the mean of more is so certain.
constexpr std::size_t kFewSamples = 3;
constexpr double kToleratedSpread = 0.02;
constexpr std::size_t kManySamples = 6;
constexpr double kToleratedErrorOfMean = 0.01;

// Reuses between two timings: at first, and at most.
constexpr std::uint64_t kShortestInterval = 32;
constexpr std::uint64_t kLongestInterval = 256;

// After so many rehearsals in vain, ever fewer launches are rehearsed.
constexpr std::uint64_t kPatience = 32;
constexpr std::uint64_t kMostCopiedBytes = 32 << 20;
constexpr std::uint64_t kCopiedBytesPerInstruction =
    64;  // Then copying costs far less than timing.

constexpr std::size_t kMostPostponed = 256;
constexpr std::size_t kMostSamples = 24;
constexpr std::size_t kMostHeldBytes = 32 << 20;  // All is then forgotten.

// The host may be at work in fine-grain memory, and nothing can take back a launch's children.
bool can_be_repeated(const ActiveLaunch& launch) {
  const auto is_shared = [](const BufferBinding* memory) {
    return memory != nullptr && memory->in_host_memory && !memory->is_coarse_grained;
  };
  return !launch.kernel().may_wait_for_other_groups && !launch.kernel().enqueues_kernels &&
         std::ranges::none_of(launch.launch.arguments,
                              [&](const Argument& each) { return is_shared(memory_of(each)); }) &&
         std::ranges::none_of(launch.launch.other_memory,
                              [&](const BufferBinding& each) { return is_shared(&each); });
}

std::size_t bytes_of(const LaunchTiming& timing) {
  std::size_t bytes = 4096 + 512 * timing.lines.size();
  if (!timing.details) return bytes;
  return bytes + 96 * timing.details->waves.size() + 2048 * timing.details->accesses.size() +
         64 * timing.details->instructions.size();
}

// How many of the newest of these cycles stand for the next launch; 0 if they have not settled.
std::size_t count_settled(std::span<const double> cycles) {
  if (cycles.size() < kFewSamples) return 0;
  const auto [least, most] = std::ranges::minmax(cycles.first(kFewSamples));
  if (most - least <= kToleratedSpread * least) return kFewSamples;
  if (cycles.size() < kManySamples) return 0;
  double mean = 0;
  double variance = 0;
  for (const double each : cycles) mean += each / cycles.size();
  for (const double each : cycles) variance += std::pow(each - mean, 2) / (cycles.size() - 1);
  return std::sqrt(variance / cycles.size()) <= kToleratedErrorOfMean * mean ? cycles.size() : 0;
}

}  // namespace

bool RepeatCache::is_worth_rehearsing(History& history, const ActiveLaunch& launch) {
  const std::uint64_t bytes = Rehearsal::bytes_for(launch);
  if (bytes >
      std::min(kMostCopiedBytes, kCopiedBytesPerInstruction *
                                     std::max(history.most_instructions, kLeastInstructions)))
    return false;
  // A few in a row, so that they can settle.
  const std::uint64_t misses = history.misses++;
  return misses < kPatience || misses - std::bit_floor(misses) <= kManySamples;
}

// The samples that have settled take turns, so that the reused times have their mean.
const RepeatCache::Sample* RepeatCache::settled_sample(History& history, const Workload& workload,
                                                       const ActiveLaunch& launch) {
  std::vector<const Sample*> like;
  std::vector<double> cycles;
  for (const Sample& sample : history.samples) {
    if (!workload.is_like(sample.workload, *launch.code)) continue;
    like.push_back(&sample);
    cycles.push_back(sample.timing.cycles);
  }
  like.resize(count_settled(cycles));
  if (launch.details) std::erase_if(like, [](const Sample* each) { return !each->timing.details; });
  if (like.empty()) return nullptr;
  if (history.reuses < std::max(history.next_check, kShortestInterval))
    return like[history.reuses % like.size()];
  history.next_check = history.reuses + std::min(2 * history.reuses, kLongestInterval);
  return nullptr;
}

std::optional<LaunchTiming> RepeatCache::reuse(Ticket& ticket, ActiveLaunch& launch,
                                               ExecutionResult& result) {
  if (timed_instructions_ < kLeastInstructionsOfRun) return std::nullopt;
  const auto found = histories_.find(ticket.key);
  if (found == histories_.end() || !can_be_repeated(launch)) return std::nullopt;
  History& history = found->second;
  std::optional<Rehearsal> rehearsal;
  if (launch.code->dependences.on_data.any()) {
    if (!is_worth_rehearsing(history, launch)) return std::nullopt;
    rehearsal.emplace(device_, launch);
  }
  Workload workload = rehearsal ? std::move(rehearsal->workload) : Workload{};
  const Sample* sample = settled_sample(history, workload, launch);
  // A launch that is stuck or out of time is not made to go through that twice.
  if (sample == nullptr && (!rehearsal || rehearsal->result.completed)) {
    if (rehearsal) rehearsal->take_back();
    ticket.workload = std::move(workload);
    return std::nullopt;
  }
  if (rehearsal) {
    result = std::move(rehearsal->result);
  } else {
    launch.execution.run({.repeatable = true, .resident_groups = launch.occupancy.resident_groups});
    result = launch.execution.finish();
  }
  ++history.reuses;
  history.misses = 0;
  postpone(ticket.key);
  LaunchTiming timing = sample != nullptr ? sample->timing : history.first;
  timing.reused = true;
  if (!launch.details) timing.details.reset();
  return timing;
}

void RepeatCache::postpone(const Postponed& change) {
  std::erase(postponed_, change);
  postponed_.push_back(change);
  if (postponed_.size() > kMostPostponed) update_caches();
}

void RepeatCache::note_transfer(const Transfer& transfer) {
  if (!postponed_.empty() && transfer.kind != TransferKind::to_host &&
      transfer.kind != TransferKind::to_peer)
    postpone(AddressRange{transfer.device_address, transfer.bytes});
}

void RepeatCache::store(Ticket ticket, const ActiveLaunch& launch, const LaunchTiming& timing) {
  timed_instructions_ += std::max(timing.timed_instructions, kInstructionsOfAnyLaunch);
  const bool came_lately =
      std::exchange(recent_keys_.at(ticket.key % recent_keys_.size()), ticket.key) == ticket.key;
  if (timing.timed_instructions < kLeastInstructions && !ticket.workload && !came_lately) return;
  if (held_bytes_ > kMostHeldBytes) {
    histories_.clear();
    held_bytes_ = 0;
  }
  const auto [entry, is_new] = histories_.try_emplace(ticket.key);
  History& history = entry->second;
  history.most_instructions = std::max(history.most_instructions, timing.timed_instructions);
  if (is_new) {
    history.first = timing;
    history.first.details.reset();
    held_bytes_ += bytes_of(history.first);
  }
  if (!launch.code->dependences.on_data.any() && can_be_repeated(launch)) ticket.workload.emplace();
  if (!ticket.workload) return;
  const auto bytes_of_sample = [](const Sample& sample) {
    return bytes_of(sample.timing) + sample.workload.blocks.size() * sizeof(BlockCount);
  };
  held_bytes_ +=
      bytes_of_sample(history.samples.emplace_front(std::move(*ticket.workload), timing));
  if (history.samples.size() > kMostSamples) {
    held_bytes_ -= bytes_of_sample(history.samples.back());
    history.samples.pop_back();
  }

  std::map<std::uint64_t, Footprint> by_address;
  for (const TimedOp& op : launch.code->ops) {
    if (op.memory == nullptr) continue;
    const MemoryTally& tally = launch.tally.memory[op.memory_index];
    const std::optional<AddressRange> range = launch.range_of(tally.object);
    if (!range) continue;
    Footprint& footprint = by_address.try_emplace(range->first, Footprint{*range}).first->second;
    footprint.is_written |= op.memory->kind != program::AccessKind::load;
    for (unsigned index = 0; index < kChipCaches; ++index)
      footprint.met_bytes[index] +=
          std::llround(tally.met_bytes[index] / timing.simulated_fraction);
  }
  history.footprints.clear();
  for (const auto& [address, footprint] : by_address) history.footprints.push_back(footprint);
}

void RepeatCache::forget(std::size_t key) { histories_.erase(key); }

// Which part of a buffer a launch uses is not known, so its first bytes stand for that. The buffers
// are gone through side by side, as a kernel would, from where the cache can still hold the rest.
void RepeatCache::bring_in(const std::vector<Footprint>& footprints, unsigned index) {
  Cache& cache = *caches_.chip_cache(index);
  const auto used = [&](const Footprint& each) {
    return std::min(each.range.bytes, each.met_bytes[index]);
  };
  double bytes = 1;
  for (const Footprint& each : footprints) bytes += used(each);
  const double kept = std::min(1.0, cache.bytes() / bytes);
  constexpr unsigned kSlices = 64;
  for (unsigned slice = 0; slice < kSlices; ++slice) {
    for (const Footprint& each : footprints) {
      const auto line_at = [&](unsigned number) {
        const double offset = used(each) * (1 - kept * (kSlices - number) / kSlices);
        return static_cast<std::uint64_t>(std::ceil(offset / cache.line_bytes()));
      };
      for (std::uint64_t line = line_at(slice); line < line_at(slice + 1); ++line) {
        const std::uint64_t address = each.range.first + line * cache.line_bytes();
        cache.touch(address).line.is_dirty |= each.is_written && index == kInfinityCache;
        if (index == kL2) caches_.tlb().translate(address);
      }
    }
  }
}

void RepeatCache::update_caches() {
  for (const Postponed& change : std::exchange(postponed_, {})) {
    if (const auto* written = std::get_if<AddressRange>(&change)) {
      caches_.invalidate_all(*written);
      continue;
    }
    const auto found = histories_.find(std::get<std::size_t>(change));
    if (found == histories_.end()) continue;
    const std::vector<Footprint>& footprints = found->second.footprints;
    for (unsigned index = 0; index < kChipCaches && caches_.chip_cache(index) != nullptr; ++index)
      bring_in(footprints, index);
    std::uint64_t bytes = 0;
    for (const Footprint& each : footprints) {
      if (each.is_written) caches_.invalidate_incoherent(each.range);
      bytes += each.met_bytes[kL2];
    }
    caches_.flood_small_caches(bytes);
  }
}

}  // namespace clscope::sim::timing
