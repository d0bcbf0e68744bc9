#include "sim/isa/verify/range_check.h"

#include <algorithm>
#include <bit>

namespace clscope::sim {

using program::kNone;
using program::Storage;
using program::Width;

RangeCheck::RangeCheck(const program::Kernel& kernel, const WaveTrace& trace,
                       const std::vector<Tolerance>& tolerances, Verdicts& verdicts)
    : code_(kernel.code), trace_(trace), tolerances_(tolerances) {
  std::uint32_t last = 0;
  for (program::BlockId id = 0; id < kernel.machine.blocks.size(); ++id) {
    const program::MachineBlock& block = kernel.machine.blocks[id];
    if (block.trip_start != kNone) loops_starting_.emplace(block.trip_start, id);
    for (const program::MachineInstruction& each : block.instructions)
      last = std::max(last, each.position);
  }
  claims_.resize(last / kStretch + 1);
  for (Verdict& verdict : verdicts) {
    const program::HomeRange& range = *verdict.range;
    for (const program::Piece& piece : range.pieces) {
      for (std::uint32_t at = range.from / kStretch; at <= std::min(range.to, last) / kStretch;
           ++at)
        claims_[at].push_back({range.from, range.to, piece, &verdict});
    }
  }
}

void RangeCheck::before_instruction(unsigned index, MachineWave& wave) {
  const std::uint32_t position = wave.position();
  const Mask active = wave.exec();
  if (trips_.size() <= index) trips_.resize(index + 1);
  for (auto [loop, end] = loops_starting_.equal_range(position); loop != end; ++loop) {
    Trips& trips = trips_[index][loop->second];
    for (unsigned lane = 0; lane < kLanes; ++lane) trips[lane] += active >> lane & 1;
  }
  if (position / kStretch >= claims_.size()) return;
  for (const Claim& claim : claims_[position / kStretch]) {
    if (claim.from <= position && position <= claim.to && !claim.verdict->mismatch)
      compare(claim, index, wave, active);
  }
}

void RangeCheck::compare(const Claim& claim, unsigned index, MachineWave& wave, Mask active) {
  const program::Piece& piece = claim.piece;
  const program::Value& value = code_.values[piece.value];
  const Trips& trips = trips_[index][trace_.loop_of(piece.value)];
  const bool is_immediate = piece.location.storage == Storage::immediate;
  const std::uint64_t mask = (std::uint64_t{1} << piece.bits) - 1;
  for (; active != 0; active &= active - 1) {
    const unsigned lane = std::countr_zero(active);
    const std::optional<std::uint64_t> whole =
        value.is_constant ? value.bits : trace_.value(piece.value, index, lane, trips[lane]);
    if (!whole) continue;
    claim.verdict->is_checked = true;
    const std::uint32_t held =
        is_immediate ? piece.location.index : wave.read(piece.location, lane);
    const std::uint32_t expected = *whole >> piece.first_bit & mask;
    const std::uint32_t found = value.width == Width::b1 ? static_cast<std::uint32_t>(held != 0)
                                                         : held >> piece.location_bit & mask;
    if (found == expected) continue;
    const std::uint64_t as_found = *whole ^ std::uint64_t{found ^ expected} << piece.first_bit;
    if (!is_within(tolerances_[piece.value], value.width, *whole, as_found)) {
      claim.verdict->mismatch = {wave.position(), index, lane, expected, found};
      return;
    }
    if (!is_immediate && piece.location.storage != Storage::argument)
      wave.write(piece.location, lane, held ^ (found ^ expected) << piece.location_bit);
  }
}

}  // namespace clscope::sim
