// One bundle while the scheduler fills it. It decides whether another operation fits, within the
// limits on slots, GPR read ports, constant ports, literals and LDS traffic.
#pragma once

#include <array>

#include "frontend/vliw/code.h"
#include "program/vliw_rules.h"

namespace clscope::frontend::vliw {

inline constexpr std::int8_t kNotForwarded = -1;

struct PlacedOperation {
  const Operation* operation = nullptr;
  // A bit for each slot that it takes: x, y, z, w, then the transcendental units.
  std::uint8_t slots = 0;
  // The channel of its first result.
  std::uint8_t channel = 0;
  // For each operand, the slot of the previous bundle whose result it reads from PV or PS; or
  // kNotForwarded.
  SmallVector<std::int8_t, 3> forwarded_from;
};

class Bundle {
 public:
  // Operations that may go in any channel take them in the order of `preferred`.
  Bundle(const VliwCode& code, const program::VliwRules& rules,
         std::array<std::uint8_t, kChannels> preferred)
      : code_(code), rules_(rules), preferred_(preferred) {}

  // May move the operations that are already in it to other slots.
  bool try_add(PlacedOperation candidate);

  const SmallVector<PlacedOperation, 5>& operations() const { return placed_; }
  bool is_full() const { return used_slots_ == rules_.vector_slots + rules_.transcendental_slots; }
  // Its size in the 64-bit words that limit an ALU clause: one for each slot, and one for two
  // literals.
  unsigned encoded_slots() const { return used_slots_ + (literals_.size() + 1) / 2; }

 private:
  bool assign_slots(std::size_t index, unsigned taken);
  bool ports_suffice() const;

  const VliwCode& code_;
  const program::VliwRules& rules_;
  std::array<std::uint8_t, kChannels> preferred_;
  SmallVector<PlacedOperation, 5> placed_;
  SmallVector<std::uint32_t, 8> literals_;
  SmallVector<std::uint32_t, 8> constant_halves_;
  unsigned used_slots_ = 0;
  unsigned lds_bytes_ = 0;
  unsigned attempts_ = 0;
};

}  // namespace clscope::frontend::vliw
