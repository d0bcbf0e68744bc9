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
  const AccessRecord* found =
      op.operand != program::kNone ? find_record(*wave.visit, op.operand) : nullptr;
  if (found == nullptr) return;
  const bool is_merged = operation.accesses.size() > 1;
  // Each access of a merged LDS instruction has an op of its own.
  if (found->space == program::Space::image || (is_merged && op.kind == TimedOp::Kind::lds)) {
    record = *found;
    return;
  }
  if (is_merged) {
    // Merged accesses of memory lie side by side, so the instruction starts at the lowest.
    for (const std::uint32_t access : operation.accesses) {
      const AccessRecord* other = find_record(*wave.visit, access);
      if (other != nullptr && first_address(*other) < first_address(*found)) found = other;
    }
  }
  record = *found;
  if (operation.bytes != 0) record.bytes = operation.bytes;
  if (record.addresses == nullptr) {
    record.base += operation.offset;
  } else if (operation.offset != 0) {
    shift(operation.offset, wave_size);
  }
}

void LaneAddresses::shift(std::uint64_t bytes, std::uint32_t wave_size) {
  for (unsigned lane = 0; lane < wave_size; ++lane) shifted_[lane] = record.address(lane) + bytes;
  record.base = 0;
  record.addresses = shifted_.data();
}

}  // namespace clscope::sim::timing
