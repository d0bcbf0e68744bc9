#include "sim/timing/trace/tracer.h"

#include <algorithm>

#include "sim/exec/interpreter/float_mode.h"
#include "sim/timing/cu/lane_addresses.h"

namespace clscope::sim::timing {
namespace {

using program::AddressSource;
using program::Space;
using Kind = TimedOp::Kind;

// Device addresses that no buffer has, for __local on a card that keeps it in video memory.
constexpr std::uint64_t kLocalBase = 1ULL << 59;

// Groups lie an odd number of 256-byte chunks apart, which spreads them over the channels.
std::uint64_t local_memory_of(const Wave& wave) {
  const std::uint64_t group_bytes =
      (wave.launch->execution.local_bytes_per_group() / 256 | 1) * 256 + 512;
  return kLocalBase + wave.group->slot * group_bytes;
}

// The portable instruction set has no instruction for this, and most waves have all their lanes.
unsigned count_lanes(std::uint64_t lanes) {
  if (lanes == UINT32_MAX) return 32;
  return lanes == UINT64_MAX ? 64 : std::popcount(lanes);
}

// Null if the block did not make the access, or made it with no lanes.
const AccessRecord* find_record(const BlockVisit& visit, std::uint32_t access) {
  if (visit.accesses.empty()) return nullptr;
  // A block's accesses are mostly numbered without gaps.
  const std::uint32_t guess = access - visit.accesses.front().access;
  auto found = visit.accesses.begin() + std::min<std::size_t>(guess, visit.accesses.size() - 1);
  if (found->access != access) {
    found = std::ranges::lower_bound(visit.accesses, access, {}, &AccessRecord::access);
    if (found == visit.accesses.end() || found->access != access) return nullptr;
  }
  return found->lanes != 0 ? &*found : nullptr;
}

ObjectTally& tally_of(std::vector<ObjectTally>& objects, std::uint32_t object) {
  for (ObjectTally& each : objects) {
    if (each.object == object) return each;
  }
  return objects.emplace_back(ObjectTally{object});
}

}  // namespace

Tracer::Tracer(const arch::Device& device, ActiveLaunch& launch)
    : device_(device),
      launch_(launch),
      code_(*launch.code),
      stepper_(launch.execution),
      planner_(device, launch),
      counts_(code_.memory_ops),
      executed_bytes_(launch.tally.executed_bytes.size()) {
  if (launch.details) samples_.emplace(device, launch);
}

void Tracer::take_turn(GroupTrace& group, std::size_t words) {
  const DefaultFloatMode float_mode(stepper_.flushes_subnormals());
  if (!group.execution) group.execution = stepper_.start(group.number);
  SteppedGroup& execution = *group.execution;
  std::uint32_t steps = 0;
  // A launch that has been stopped still takes one step, so that the error has a line to name.
  const std::uint32_t most_steps = stepper_.is_stopped() ? 1 : UINT32_MAX;
  for (std::uint32_t before = ~0U; steps != before;) {
    before = steps;
    for (unsigned index = 0; index < group.wave_count; ++index) {
      GroupTrace::Output& output = group.outputs[index];
      if (!output.is_wanted) continue;
      rank_ = {group.number, index, group.turns};
      for (; output.trace.size() < words && execution.can_step(index) && steps < most_steps;
           ++steps)
        add_block(stepper_.step(execution, index), output.trace);
    }
  }
  group.steps = steps;
  // Its memory is still in this core's caches, which the next group can profit from.
  if (execution.is_finished() && !execution.is_watched())
    stepper_.recycle(std::move(group.execution));
}

void Tracer::trace_block(GroupTrace& group, unsigned wave, Trace& trace) {
  const DefaultFloatMode float_mode(stepper_.flushes_subnormals());
  rank_ = {group.number, wave};
  add_block(stepper_.step(*group.execution, wave), trace);
}

[[gnu::always_inline]] inline void Tracer::add_block(const BlockVisit& visit, Trace& trace) {
  trace.add(TracedBlock{visit.next, static_cast<std::uint16_t>(count_lanes(visit.lanes)),
                        visit.lanes >> 32 == 0 || visit.lanes << 32 == 0});
  const TimedBlock& block = code_.blocks[visit.block];
  if (block.has_traced_ops || !visit.accesses.empty()) add_ops(block, visit, trace);
}

// It goes through the block's ops as the sequencer will.
void Tracer::add_ops(const TimedBlock& block, const BlockVisit& visit, Trace& trace) {
  // For sim/analysis/audit.h, which holds them against the bytes that were timed.
  for (const AccessRecord& record : visit.accesses) {
    // The record of an image has the bytes of a texel, which may be fewer than its access has.
    const unsigned omitted = std::min(record.bytes, code_.omitted_bytes[record.access]);
    executed_bytes_[std::min<std::size_t>(record.object, executed_bytes_.size() - 1)] +=
        count_lanes(record.lanes) * (record.bytes - omitted);
  }
  unsigned trips = 0;  // Of the loop of register indexing, which has one for each distinct index.
  for (const TimedOp* op = &code_.ops[block.first_op]; op->kind != Kind::block_end; ++op) {
    if (op->kind == Kind::index_loop) {
      const bool repeats = ++trips < visit.index_counts[op->operand];
      trace.add(Word{repeats});
      if (repeats) op = &code_.ops[op->loop_start] - 1;
      trips = repeats ? trips : 0;
    } else if (op->has_addresses()) {
      add_access(*op, visit, trace);
    }
  }
}

// The record has no lanes when the executor knows of no such access.
[[gnu::always_inline]] inline AccessRecord Tracer::count_access(const TimedOp& op,
                                                                const BlockVisit& visit) {
  OpCounts& counts = counts_[op.memory_index];
  AccessRecord access;
  unsigned lanes = 0;
  if (op.memory->source == AddressSource::spill) {
    access = {.space = Space::private_,
              .bytes = op.memory->bytes,
              .lanes = visit.lanes,
              .base = launch_.kernel().private_bytes + op.memory->offset};
    lanes = count_lanes(visit.lanes);
    ObjectTally& spills = tally_of(counts.objects, program::kNone);
    spills.lanes += lanes;
    spills.bytes += lanes * access.bytes;
  } else {
    for (const program::AccessPart& part : op.parts) {
      const AccessRecord* executed = find_record(visit, part.access);
      if (executed == nullptr) continue;
      const bool is_image = executed->space == Space::image;
      const unsigned executed_lanes = count_lanes(executed->lanes);
      if (lanes == 0) {
        lanes = op.kind == Kind::scalar_memory ? 1 : executed_lanes;
        access = *executed;
        // A piece of a copy that only repeats what another moved has no bytes of its own.
        if (!is_image) access.bytes = op.bytes != 0 ? op.bytes : 4;
        if (!is_image) access.base += part.offset;
      }
      const unsigned bytes = is_image ? executed->bytes : part.bytes;
      ObjectTally& object = tally_of(counts.objects, executed->object);
      object.lanes += lanes;
      object.bytes += lanes * bytes;
      object.executed_bytes += executed_lanes * bytes;
    }
  }
  // A shuffle goes through the LDS's crossbar and touches no bank, like a read with no conflict.
  if (lanes == 0 && op.kind == Kind::lds) {
    access = {.space = Space::local, .bytes = 4, .lanes = visit.lanes, .stride = 4};
    lanes = count_lanes(visit.lanes);
  }
  counts.lanes += lanes;
  counts.bytes += lanes * access.bytes;
  return access;
}

[[gnu::always_inline]] inline void Tracer::add_access(const TimedOp& op, const BlockVisit& visit,
                                                      Trace& trace) {
  const AccessRecord access = count_access(op, visit);
  if (access.lanes == 0) return trace.add(TracedAccess{});
  if (op.kind == Kind::scalar_memory) return planner_.plan_scalar(access, trace);
  const bool is_local = op.kind == Kind::lds || access.space == Space::local;
  const bool in_lds = op.kind == Kind::lds || (is_local && device_.lds.holds_local);
  if (op.relief != nullptr || (!in_lds && (is_local || planner_.needs_slot(op, access))))
      [[unlikely]]
    return defer(access, trace);
  plan(op, access, in_lds, std::nullopt, trace);
}

[[gnu::always_inline]] inline void Tracer::plan(const TimedOp& op, const AccessRecord& access,
                                                bool in_lds, std::optional<std::uint32_t> slot,
                                                Trace& trace) {
  const TracedAccess traced =
      in_lds ? planner_.plan_lds(op, access, trace) : planner_.plan_memory(op, access, slot, trace);
  if (samples_ && (in_lds || access.space != Space::private_))
    samples_->add(op, access, traced.cost, traced.ideal_cost, in_lds, rank_);
}

void Tracer::defer(const AccessRecord& access, Trace& trace) const {
  trace.add(TracedAccess{.route = TracedAccess::Route::deferred});
  trace.add(access);
  if (access.addresses != nullptr) trace.add_all({access.addresses, device_.wave_size});
}

// An access that a relief sends both to the LDS and to memory gives two, in that order.
const Trace& Tracer::resolve(Wave& wave, const TimedOp& op) {
  using Route = Relief::Route;
  LaneAddresses addresses(wave.trace, device_.wave_size);
  const AccessRecord& access = addresses.record;
  Route route = op.relief != nullptr ? op.relief->redirect(wave, addresses) : Route::memory;
  if (op.kind == Kind::lds) route = Route::lds;
  rank_ = {wave.group->number, wave.index_in_group};
  resolved_.clear();
  if (route == Route::scalar_cache) {
    addresses.record.in_host_memory = false;
    planner_.plan_scalar(access, resolved_);
  }
  if (route == Route::lds || route == Route::lds_and_memory)
    plan(op, access, true, wave.slot, resolved_);
  if (route != Route::memory && route != Route::lds_and_memory) return resolved_;
  const bool is_local = access.space == Space::local;
  if (is_local && !device_.lds.holds_local) {
    const std::uint64_t first = local_memory_of(wave);
    addresses.transform(device_.wave_size, [&](std::uint64_t offset) { return first + offset; });
  }
  plan(op, access, is_local && device_.lds.holds_local, wave.slot, resolved_);
  return resolved_;
}

void Tracer::hand_in_counts() {
  stepper_.hand_in_counts();
  LaunchTally& tally = launch_.tally;
  for (std::size_t op = 0; op < counts_.size(); ++op) {
    tally.memory[op].lanes += counts_[op].lanes;
    tally.memory[op].bytes += counts_[op].bytes;
    for (const ObjectTally& part : counts_[op].objects) {
      ObjectTally& sum = tally_of(tally.objects[op], part.object);
      sum.lanes += part.lanes;
      sum.bytes += part.bytes;
      sum.executed_bytes += part.executed_bytes;
    }
    std::ranges::sort(tally.objects[op], {}, &ObjectTally::object);
  }
  for (std::size_t object = 0; object < executed_bytes_.size(); ++object)
    tally.executed_bytes[object] += executed_bytes_[object];
  if (samples_) launch_.details->accesses.merge(*samples_);
}

}  // namespace clscope::sim::timing
