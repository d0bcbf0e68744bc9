#include "sim/timing/cu/lane_addresses.h"

#include <algorithm>

namespace clscope::sim::timing {
namespace {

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

LaneAddresses::LaneAddresses(const Wave& wave, const TimedOp& op, std::uint32_t wave_size) {
  const program::MemoryOperation& operation = *op.memory;
  if (operation.source == program::AddressSource::spill) {
    record = {.space = program::Space::private_,
              .bytes = operation.bytes,
              .lanes = wave.visit->lanes,
              .base = wave.launch->kernel().private_bytes + operation.offset};
    return;
  }
  for (const program::AccessPart& part : op.parts) {
    first_ = find_record(*wave.visit, part.access);
    if (first_ == nullptr) continue;
    record = *first_;
    if (record.space == program::Space::image) return;
    // A piece of a copy that only repeats what another moved has no bytes of its own.
    record.bytes = op.bytes != 0 ? op.bytes : 4;
    // RecentLdsReads knows a list of addresses by where it is, so the LDS keeps the executor's.
    if (record.addresses == nullptr || op.kind == TimedOp::Kind::lds) {
      record.base += part.offset;
    } else if (part.offset != 0) {
      shift(part.offset, wave_size);
    }
    return;
  }
}

MemoryTally& LaneAddresses::count(const Wave& wave, const TimedOp& op, unsigned lanes) const {
  LaunchTally& launch = wave.launch->tally;
  std::vector<ObjectTally>& objects = launch.objects[op.memory_index];
  if (op.memory->source == program::AddressSource::spill) {
    ObjectTally& spills = tally_of(objects, program::kNone);
    spills.lanes += lanes;
    spills.bytes += lanes * record.bytes;
  }
  for (const program::AccessPart& part : op.parts) {
    if (first_ == nullptr) break;
    const AccessRecord* executed =
        part.access == first_->access ? first_ : find_record(*wave.visit, part.access);
    if (executed == nullptr) continue;
    const unsigned bytes = executed->space == program::Space::image ? executed->bytes : part.bytes;
    ObjectTally& object = tally_of(objects, executed->object);
    object.lanes += lanes;
    object.bytes += lanes * bytes;
    object.executed_bytes += std::popcount(executed->lanes) * bytes;
  }
  MemoryTally& tally = launch.memory[op.memory_index];
  tally.object = record.object;
  tally.lanes += lanes;
  tally.bytes += lanes * record.bytes;
  return tally;
}

}  // namespace clscope::sim::timing
