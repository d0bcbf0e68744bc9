#include "sim/timing/load_store.h"

namespace clscope::sim::timing {
namespace {

using program::AccessKind;
using program::AddressSource;
using program::MemoryPath;
using program::Space;

// Device addresses that no buffer has.
constexpr std::uint64_t kScratchAddress = 1ULL << 60;
constexpr std::uint64_t kLocalAddress = 1ULL << 59;  // Of __local, where it is in video memory.
constexpr unsigned kTexelsPerClock = 4;

const AccessRecord* find_record(const BlockVisit& visit, std::uint32_t access) {
  if (visit.accesses.empty()) return nullptr;
  // A block's accesses are mostly numbered without gaps.
  const std::uint32_t guess = access - visit.accesses.front().access;
  if (guess < visit.accesses.size() && visit.accesses[guess].access == access)
    return &visit.accesses[guess];
  const auto found = std::ranges::lower_bound(visit.accesses, access, {}, &AccessRecord::access);
  return found != visit.accesses.end() && found->access == access ? &*found : nullptr;
}

std::uint64_t first_address(const AccessRecord& access) {
  return access.address(std::countr_zero(access.lanes));
}

std::uint32_t index_of(const Wave& wave, const Step& step) {
  return &step - wave.run->code->steps.data();
}

Pending pending_of(const Wave& wave, const Step& step, const Trip& trip) {
  const Tick queued = std::min(trip.through, trip.done) - trip.issued;
  return {trip.done, index_of(wave, step),
          static_cast<float>(queued) / std::max<Tick>(trip.done - trip.issued, 1)};
}

MemoryTally& count(const Wave& wave, const Step& step, const AccessRecord& access, unsigned lanes) {
  MemoryTally& tally = wave.run->memory[step.memory_index];
  tally.object = access.object;
  tally.lanes += lanes;
  tally.bytes += lanes * access.bytes;
  return tally;
}

}  // namespace

LoadStoreUnits::LoadStoreUnits(const arch::Device& device, MemorySystem& memory)
    : device_(device), memory_(memory), ports_(device.compute_units), lds_(device.compute_units) {}

AccessRecord LoadStoreUnits::access_of(const Wave& wave, const Step& step) {
  const program::MemoryOperation& operation = *step.memory;
  if (operation.source == AddressSource::spill) {
    return {.space = Space::private_,
            .bytes = operation.bytes,
            .lanes = wave.visit->lanes,
            .base = wave.run->kernel().private_bytes + operation.offset};
  }
  const AccessRecord* found =
      step.operand != program::kNone ? find_record(*wave.visit, step.operand) : nullptr;
  if (found == nullptr || found->lanes == 0) return {};
  if (found->space == Space::image) return *found;
  if (operation.accesses.size() > 1) {
    if (step.kind == Step::Kind::lds) return *found;
    // Merged accesses of memory lie side by side.
    for (const std::uint32_t other : operation.accesses) {
      const AccessRecord* record = find_record(*wave.visit, other);
      if (record != nullptr && record->lanes != 0 && first_address(*record) < first_address(*found))
        found = record;
    }
  }
  AccessRecord access = *found;
  if (operation.bytes != 0) access.bytes = operation.bytes;
  if (access.addresses == nullptr) {
    access.base += operation.offset;
  } else if (operation.offset != 0) {
    for (unsigned lane = 0; lane < device_.wave_size; ++lane)
      shifted_[lane] = access.address(lane) + operation.offset;
    access.base = 0;
    access.addresses = shifted_.data();
  }
  return access;
}

void LoadStoreUnits::keep_sample(Run& run, const Step& step, const AccessRecord& access,
                                 std::uint32_t cost, std::uint32_t ideal_cost, bool in_lds) const {
  if (step.operand >= run.samples.size() || run.samples[step.operand].cost >= cost) return;
  AccessSample& sample = run.samples[step.operand];
  sample = {step.operand, step.line,    run.name_of(access.object),       step.memory->kind,
            in_lds,       access.bytes, device_.first_cache().line_bytes, cost,
            ideal_cost};
  for (std::uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const std::uint32_t lane = std::countr_zero(lanes);
    const std::uint64_t address = access.address(lane);
    const VideoMemory::Location at = memory_.video_memory().locate(address);
    const auto lds_bank = static_cast<std::uint32_t>(address / 4 % device_.lds.banks);
    sample.lanes.push_back({lane, address, in_lds ? lds_bank : at.bank, in_lds ? 0 : at.channel});
  }
}

// Moving all lanes by whole dwords changes no conflict, and most reads of a block are so related.
LdsCost LoadStoreUnits::cost_of(Wave& wave, const Step& step, const AccessRecord& access) const {
  const auto compute = [&] { return lds_cost(device_, access, step.memory->kind, step.compares); };
  if (step.memory->kind != AccessKind::load || access.base % 4 != 0 ||
      access.addresses == shifted_.data())
    return compute();
  const LdsRead::Shape shape{access.addresses, access.stride, access.lanes, access.bytes};
  for (const LdsRead& known : wave.lds_reads) {
    if (known.shape == shape) return known.cost;
  }
  wave.lds_reads[1] = wave.lds_reads[0];
  wave.lds_reads[0] = {shape, compute()};
  return wave.lds_reads[0].cost;
}

Pending LoadStoreUnits::use_lds(Wave& wave, const Step& step, const AccessRecord& access) {
  const LdsCost cost = cost_of(wave, step, access);
  MemoryTally& tally = count(wave, step, access, std::popcount(access.lanes));
  const Tick service = cost.clocks * kClock;
  const bool in_gds = access.space == Space::gds;
  tally.cost += cost.clocks;
  tally.ideal_cost += cost.ideal_clocks;
  if (!in_gds) tally.busy[Part::lds] += service;
  if (wave.run->options.details)
    keep_sample(*wave.run, step, access, cost.clocks, cost.ideal_clocks, true);
  const float conflicts = 1 - static_cast<float>(cost.ideal_clocks) / cost.clocks;
  if (device_.core == arch::Core::terascale && !in_gds) {
    const Tick stall = service - std::min<Tick>(service, step.vector);
    if (stall == 0) return {};
    wave.simd->vector.take(wave.time, stall, wave.turn);
    return {wave.turn.end, index_of(wave, step), conflicts};
  }
  const Tick served = (in_gds ? gds_ : lds_[wave.simd->cu]).take(wave.time, service);
  // GDS lies as far from a compute unit as L2.
  const Tick done =
      served + (device_.lds.latency_clocks + (in_gds ? device_.l2.latency_clocks : 0)) * kClock;
  return {done, index_of(wave, step),
          conflicts == 0 ? 0 : conflicts * (served - wave.time) / (done - wave.time)};
}

Pending LoadStoreUnits::lds(Wave& wave, const Step& step) {
  AccessRecord access = access_of(wave, step);
  // A shuffle goes through the LDS's crossbar, and touches no bank.
  if (access.lanes == 0)
    access = {.space = Space::local, .bytes = 4, .lanes = wave.visit->lanes, .stride = 4};
  return use_lds(wave, step, access);
}

Tick LoadStoreUnits::port_time(const Step& step, const AccessRecord& access) const {
  const arch::LoadStore& unit = device_.load_store;
  const Tick lanes = device_.wave_size * kClock;
  const Tick data =
      lanes * std::max<unsigned>(access.bytes, 4) / device_.first_cache().bytes_per_clock;
  if (step.is_texture) {
    const Tick filtering =
        access.is_filtered ? lanes * access.bytes / unit.filtered_bytes_per_clock : 0;
    return std::max({lanes / kTexelsPerClock, data, filtering});
  }
  if (step.memory->kind != AccessKind::load)
    return std::max(lanes / unit.store_lanes_per_clock, data);
  const bool is_coalesced = access.bytes <= 4 && is_regular(access);
  const Tick addresses =
      lanes / (is_coalesced ? unit.coalesced_lanes_per_clock : unit.lanes_per_clock);
  // RDNA's data follows the addresses, after a clock.
  return std::max(addresses, data + (device_.core == arch::Core::rdna ? kClock : 0));
}

std::uint32_t LoadStoreUnits::piece_bytes(const Step& step, const AccessRecord& access) const {
  if (access.in_host_memory) return MemorySystem::kLinkPacketBytes;
  const program::MemoryOperation& operation = *step.memory;
  if (operation.kind == AccessKind::atomic) return std::min(device_.l2.line_bytes, 64U);
  if (operation.path != MemoryPath::cached) return device_.memory.burst_bytes;
  const std::uint32_t line = device_.first_cache().line_bytes;
  return operation.kind == AccessKind::load ? line : std::min(line, device_.l2.line_bytes);
}

std::uint32_t LoadStoreUnits::send(Trip& trip, const Step& step, const AccessRecord& access) {
  const program::MemoryOperation& operation = *step.memory;
  const bool is_cached_read =
      operation.kind == AccessKind::load && operation.path == MemoryPath::cached;
  const std::uint32_t piece = piece_bytes(step, access);
  const std::span<const Request> requests = coalescer_.merge(
      access, piece, is_cached_read ? device_.wave_size : device_.load_store.coalescing_lanes);
  const bool writes = operation.kind != AccessKind::load;
  std::uint32_t sent = 0;
  for (const Request& request : requests) {
    sent += request.parts;
    if (operation.kind == AccessKind::atomic) {
      const unsigned repeats = most_on_one_address(access, request, piece);
      trip.tally.repeated_lanes += repeats - 1;
      if (!access.in_host_memory) memory_.atomic(trip, request, repeats);
      for (unsigned i = 0; access.in_host_memory && i < 2 * repeats; ++i)
        memory_.move_over_link(trip, request, i % 2 == 1);
    } else if (access.in_host_memory) {
      memory_.move_over_link(trip, request, writes);
    } else if (operation.path != MemoryPath::cached) {
      memory_.move_uncached(trip, request, writes, operation.path == MemoryPath::complete);
    } else if (writes) {
      memory_.write(trip, request, piece);
    } else {
      memory_.read(trip, request, operation.bypasses_first_cache);
    }
  }
  return sent;
}

// Lanes interleave by dword, or by 16 bytes on TeraScale.
std::uint32_t LoadStoreUnits::send_scratch(Trip& trip, const Wave& wave, const Step& step,
                                           const AccessRecord& access) {
  const program::Kernel& kernel = wave.run->kernel();
  const std::uint64_t element = device_.core == arch::Core::terascale ? 16 : 4;
  const std::uint64_t row = element * device_.wave_size;
  const std::uint64_t rows = (kernel.private_bytes + kernel.resources.scratch_bytes) / element | 1;
  const auto place = [&](std::uint64_t offset) {
    return kScratchAddress + (wave.slot * rows + offset / element) * row + offset % element;
  };
  std::uint32_t requests = 0;
  for (std::uint32_t at = 0; at < access.bytes; at += element) {
    AccessRecord part{
        .bytes = static_cast<std::uint16_t>(std::min<std::uint64_t>(element, access.bytes - at)),
        .lanes = access.lanes};
    if (access.addresses == nullptr && access.stride == 0) {
      part.base = place(access.base + at);
      part.stride = element;
    } else {
      for (unsigned lane = 0; lane < device_.wave_size; ++lane)
        interleaved_[lane] = place(access.address(lane) + at) + lane * element;
      part.addresses = interleaved_.data();
    }
    requests += send(trip, step, part);
  }
  return requests;
}

Pending LoadStoreUnits::vector_memory(Wave& wave, const Step& step) {
  AccessRecord access = access_of(wave, step);
  if (access.lanes == 0)
    return {wave.time + device_.first_cache().latency_clocks * kClock, index_of(wave, step)};
  if (access.space == Space::local) {
    if (device_.lds.holds_local) return use_lds(wave, step, access);
    const std::uint64_t group_bytes =
        (wave.run->execution.local_bytes_per_group() / 256 | 1) * 256 + 512;
    const std::uint64_t base = kLocalAddress + wave.group->slot * group_bytes;
    for (unsigned lane = 0; lane < device_.wave_size; ++lane)
      interleaved_[lane] = base + access.address(lane);
    access.base = 0;
    access.addresses = interleaved_.data();
  }
  const unsigned lanes = std::popcount(access.lanes);
  MemoryTally& tally = count(wave, step, access, lanes);
  Server& port = ports_[wave.simd->cu];
  Tick service = port_time(step, access);
  Trip trip{wave.simd->cu, wave.time, tally, port.take(wave.time, service)};
  tally.is_scratch = access.space == Space::private_;
  const std::uint32_t requests =
      tally.is_scratch ? send_scratch(trip, wave, step, access) : send(trip, step, access);
  // The first cache looks up one line in a clock.
  if (const Tick lookups = requests * kClock; lookups > service) {
    trip.through = std::max(trip.through, port.take(wave.time, lookups - service));
    trip.done = std::max(trip.done, port.free + device_.first_cache().latency_clocks * kClock);
    service = lookups;
  }
  const std::uint32_t piece = piece_bytes(step, access);
  const std::uint32_t ideal = std::min(requests, (lanes * access.bytes + piece - 1) / piece);
  tally.busy[Part::load_store] += service;
  tally.cost += requests;
  tally.ideal_cost += ideal;
  if (!tally.is_scratch) keep_sample(*wave.run, step, access, requests, ideal, false);
  return pending_of(wave, step, trip);
}

Pending LoadStoreUnits::scalar_memory(Wave& wave, const Step& step) {
  const AccessRecord access = access_of(wave, step);
  const bool is_argument = step.memory->source != AddressSource::accesses || access.lanes == 0;
  MemoryTally& tally =
      is_argument ? wave.run->memory[step.memory_index] : count(wave, step, access, 1);
  Trip trip{wave.simd->cu, wave.time, tally, wave.time};
  if (is_argument) {
    memory_.read_constants(trip, step.memory->offset, std::max<unsigned>(step.memory->bytes, 4));
  } else if (access.in_host_memory) {
    memory_.move_over_link(trip, {first_address(access), access.bytes}, false);
  } else {
    memory_.read_scalar(trip, first_address(access), access.bytes);
  }
  return pending_of(wave, step, trip);
}

Pending LoadStoreUnits::constants(Wave& wave, const Step& step) {
  Trip trip{wave.simd->cu, wave.time, wave.run->memory[step.memory_index], wave.time};
  memory_.read_constants(trip, step.operand, device_.scalar_cache.line_bytes);
  // They are fetched during the switch to the clause.
  trip.done = std::max(trip.done - std::min(trip.done, device_.alu.clause_switch_clocks * kClock),
                       wave.time);
  return pending_of(wave, step, trip);
}

}  // namespace clscope::sim::timing
