#include "sim/timing/trace/access_planner.h"

#include <bit>

#include "sim/timing/cu/lane_addresses.h"
#include "sim/timing/memory/host_link.h"
#include "sim/timing/memory/store_bus.h"

namespace clscope::sim::timing {
namespace {

using program::AccessKind;
using program::MemoryPath;
using program::Space;
using Route = TracedAccess::Route;

constexpr unsigned kTexelsPerClock = 4;
constexpr std::size_t kMostRemembered = 1024;

// A power of two, with room for several shapes of each op. A small launch should not pay for more.
std::size_t places_for(const ActiveLaunch& launch) {
  const std::uint64_t waves = launch.execution.group_count() * launch.occupancy.waves_per_group;
  return std::bit_ceil(std::min<std::size_t>(
      launch.code->memory_ops * std::min<std::uint64_t>(2 * waves, 32) + 1, kMostRemembered));
}

// A wave's scratch is a stack of rows. A row holds one element of each lane, so lanes that use the
// same private offset are coalesced, and an access of several elements takes several rows.
std::uint64_t scratch_row_bytes(const arch::Device& device) {
  return std::uint64_t{device.rules().memory.scratch_interleave_bytes} * device.wave_size;
}

}  // namespace

AccessPlanner::AccessPlanner(const arch::Device& device, const ActiveLaunch& launch)
    : device_(device),
      launch_(launch),
      lds_banks_{.banks = device.lds.banks,
                 .wave_size = device.wave_size,
                 .has_operand_bus = !device.rules().memory.lds_is_in_alu_pipeline} {}

inline std::size_t AccessPlanner::Shape::hash() const {
  return scramble(reinterpret_cast<std::uintptr_t>(op) + lanes * 0x9e3779b1 + (spacing << 20) +
                  (offset << 40));
}

// None for a list of addresses that the executor has not met before.
inline std::optional<AccessPlanner::Shape> AccessPlanner::shape_of(const TimedOp& op,
                                                                   const AccessRecord& access,
                                                                   std::uint64_t offset) {
  const bool has_list = access.addresses != nullptr;
  if (has_list && access.list_number == 0) return std::nullopt;
  const std::uint64_t traits = access.bytes | static_cast<unsigned>(access.space) << 16 |
                               unsigned{has_list} << 24 | unsigned{access.is_filtered} << 25;
  return Shape{&op, access.lanes, has_list ? access.list_number : access.stride, offset, traits};
}

// Moving all lanes by whole dwords changes no conflict.
TracedAccess AccessPlanner::plan_lds(const TimedOp& op, const AccessRecord& access, Trace& trace) {
  const auto work_out = [&] {
    return lds_banks_.cost_of(access, op.memory->kind, op.is_compare_exchange);
  };
  LdsCost cost;
  if (const std::optional<Shape> shape = shape_of(op, access, access.base % 4)) {
    if (lds_costs_.empty()) lds_costs_.resize(places_for(launch_));
    KnownLdsCost& known = lds_costs_[shape->hash() & (lds_costs_.size() - 1)];
    if (known.shape != *shape) known = {*shape, work_out()};
    cost = known.cost;
  } else {
    cost = work_out();
  }
  const TracedAccess traced{access.object, static_cast<std::uint16_t>(cost.clocks),
                            static_cast<std::uint16_t>(cost.ideal_clocks),
                            access.space == Space::gds ? Route::gds : Route::lds};
  trace.add(traced);
  return traced;
}

void AccessPlanner::plan_scalar(const AccessRecord& access, Trace& trace) const {
  Route route = Route::scalar_cache;
  if (access.in_host_memory)
    route =
        launch_.caches_in_host_memory(access) ? Route::scalar_cache_to_host : Route::scalar_to_host;
  trace.add(TracedAccess{access.object, access.bytes, 0, route});
  trace.add(first_address(access));
}

bool AccessPlanner::needs_slot(const TimedOp& op, const AccessRecord& access) const {
  return access.space == Space::private_ && scratch_row_bytes(device_) < segment_bytes(op, false);
}

TracedAccess AccessPlanner::plan_memory(const TimedOp& op, const AccessRecord& access,
                                        std::optional<std::uint32_t> slot, Trace& trace) {
  const bool is_scratch = access.space == Space::private_;
  std::uint64_t origin = is_scratch ? 0 : access.base & -std::uint64_t{segment_bytes(op, false)};
  const std::optional<Shape> shape =
      access.in_host_memory || slot ? std::nullopt : shape_of(op, access, access.base - origin);
  MemoryPlan* plan = &unique_plan_;
  if (shape) {
    if (plans_.empty()) plans_.resize(places_for(launch_));
    plan = &plans_[shape->hash() & (plans_.size() - 1)];
  }
  if (!shape) {
    make_plan(op, access, slot.value_or(0), *plan);
    origin = 0;
  } else if (plan->shape != *shape) {
    make_plan(op, access, 0, *plan);
    plan->shape = *shape;
    for (Request& request : plan->requests) request.address -= origin;
  }

  TracedAccess traced = plan->access;
  traced.object = access.object;
  plan->header.is_from_slot_0 = is_scratch && !slot;
  trace.add(traced);
  trace.add(plan->header);
  Word* to = trace.extend(plan->requests.size() * kWordsOf<Request>);
  for (Request request : plan->requests) {
    request.address += origin;
    std::memcpy(to, &request, sizeof request);
    to += kWordsOf<Request>;
  }
  return traced;
}

void AccessPlanner::make_plan(const TimedOp& op, const AccessRecord& access, std::uint32_t slot,
                              MemoryPlan& plan) {
  TracedRequests& header = plan.header = {};
  header.is_scratch = access.space == Space::private_;
  header.in_host_memory = access.in_host_memory;
  header.is_cached_from_host = launch_.caches_in_host_memory(access) &&
                               op.memory->kind == AccessKind::load &&
                               op.memory->path == MemoryPath::cached;
  const std::uint32_t segment = header.segment_bytes =
      segment_bytes(op, header.in_host_memory && !header.is_cached_from_host);
  plan.requests.clear();
  if (header.is_scratch) {
    add_scratch_requests(op, access, slot, plan);
  } else {
    add_requests(op, access, plan);
  }
  std::uint32_t sent = 0;
  for (const Request& request : plan.requests) sent += request.copies;
  header.count = plan.requests.size();
  header.lane_sets = StoreBus::sets_of(access.lanes);
  header.pipeline_ticks = pipeline_time(op, access);
  header.lookup_ticks = cache_time(op, access, sent);
  const std::uint32_t bytes = std::popcount(access.lanes) * access.bytes;
  plan.access = {
      .cost = static_cast<std::uint16_t>(sent),
      .ideal_cost = static_cast<std::uint16_t>(std::min(sent, (bytes + segment - 1) / segment)),
      .route = Route::memory};
}

// Inactive lanes take their time too.
inline Tick AccessPlanner::pipeline_time(const TimedOp& op, const AccessRecord& access) const {
  const arch::LoadStore& rates = device_.load_store;
  const Tick lanes = device_.wave_size * kClock;
  const Tick data =
      lanes * std::max<unsigned>(access.bytes, 4) / device_.first_cache().bytes_per_clock;
  if (op.is_texture) {
    const Tick filtering =
        access.is_filtered ? lanes * access.bytes / rates.filtered_bytes_per_clock : 0;
    return std::max({lanes / kTexelsPerClock, data, filtering});
  }
  if (op.memory->kind != AccessKind::load)
    return std::max(lanes / rates.store_lanes_per_clock, data);
  const bool is_coalesced = access.bytes <= 4 && has_regular_quads(access);
  const Tick addresses =
      lanes / (is_coalesced ? rates.coalesced_lanes_per_clock : rates.lanes_per_clock);
  return std::max(addresses, data + device_.rules().memory.load_data_delay_clocks * kClock);
}

// A load that has no conflict streams from the banks, which pipeline_time() covers.
inline Tick AccessPlanner::cache_time(const TimedOp& op, const AccessRecord& access,
                                      std::uint32_t requests) const {
  const arch::LoadStore& rates = device_.load_store;
  std::uint32_t passes = (requests + rates.lookups_per_pass - 1) / rates.lookups_per_pass;
  const bool is_dense =
      access.addresses == nullptr && (access.stride == 0 || access.stride == access.bytes);
  if (rates.cache_banks != 0 && op.memory->kind == AccessKind::load && !is_dense &&
      !op.is_texture && access.space != Space::private_) {
    const LdsBanks banks{.banks = rates.cache_banks, .wave_size = device_.wave_size};
    const LdsCost cost = banks.cost_of(access, AccessKind::load, false);
    if (cost.clocks > cost.ideal_clocks) passes = std::max(passes, cost.clocks);
  }
  return passes * rates.pass_clocks * kClock;
}

// The aligned bytes that one request can cover.
inline std::uint32_t AccessPlanner::segment_bytes(const TimedOp& op, bool is_over_link) const {
  if (is_over_link) return HostLink::kPacketBytes;
  const program::MemoryOperation& operation = *op.memory;
  if (operation.kind == AccessKind::atomic) return atomic_segment_bytes(device_);
  if (operation.path != MemoryPath::cached) return device_.memory.burst_bytes;
  const std::uint32_t line = device_.first_cache().line_bytes;
  return operation.kind == AccessKind::load ? line : std::min(line, device_.l2.line_bytes);
}

void AccessPlanner::add_requests(const TimedOp& op, const AccessRecord& access, MemoryPlan& plan) {
  const program::MemoryOperation& operation = *op.memory;
  const std::uint32_t segment = plan.header.segment_bytes;
  // A cache merges the reads of a whole wave. Other accesses merge only among near lanes.
  const unsigned group_lanes =
      operation.path == MemoryPath::cached && operation.kind == AccessKind::load
          ? device_.wave_size
          : device_.load_store.coalescing_lanes;
  const std::span<const Request> merged = coalescer_.merge(access, segment, group_lanes);
  const auto added = plan.requests.insert(plan.requests.end(), merged.begin(), merged.end());
  if (operation.kind != AccessKind::atomic) return;
  for (Request& request : std::span(added, merged.size()))
    request.repeats = most_on_one_address(access, request, segment);
}

void AccessPlanner::add_scratch_requests(const TimedOp& op, const AccessRecord& access,
                                         std::uint32_t slot, MemoryPlan& plan) {
  const std::uint64_t element = device_.rules().memory.scratch_interleave_bytes;
  const std::uint64_t row = scratch_row_bytes(device_);
  const std::uint64_t first = kScratch.first + slot * launch_.scratch_stride;
  const auto address_in_lane_0 = [&](std::uint64_t offset) {
    return first + offset / element * row + offset % element;
  };
  std::array<std::uint64_t, 64> addresses;
  for (std::uint32_t at = 0; at < access.bytes; at += element) {
    AccessRecord part{
        .bytes = static_cast<std::uint16_t>(std::min<std::uint64_t>(element, access.bytes - at)),
        .lanes = access.lanes};
    if (access.addresses == nullptr && access.stride == 0) {
      part.base = address_in_lane_0(access.base + at);
      part.stride = element;
    } else {
      for (unsigned lane = 0; lane < device_.wave_size; ++lane)
        addresses[lane] = address_in_lane_0(access.address(lane) + at) + lane * element;
      part.addresses = addresses.data();
    }
    add_requests(op, part, plan);
  }
}

}  // namespace clscope::sim::timing
