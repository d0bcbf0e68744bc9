// Fits operations into one bundle: slots, register ports, constant ports and literals.
#pragma once

#include "frontend/vliw/code.h"
#include "program/vliw_rules.h"

namespace clscope::frontend::vliw {

inline constexpr std::int8_t kNotForwarded = -1;

struct Placed {
  const Node* node = nullptr;
  std::uint8_t slots = 0;    // A bit for each: x, y, z, w, then the T-units.
  std::uint8_t channel = 0;  // Of its first result.
  // For each operand, the slot of the previous bundle that it is read from.
  Few<std::int8_t, 3> forwarded_from;
};

class Bundle {
 public:
  // Operations that may go in any channel take them in the order of `preferred`.
  Bundle(const Code& code, const program::VliwRules& rules,
         std::array<std::uint8_t, kChannels> preferred)
      : code_(code), rules_(rules), preferred_(preferred) {}

  // May move the operations that are already in it to other slots.
  bool try_add(Placed candidate);

  const Few<Placed, 5>& operations() const { return placed_; }
  bool is_full() const { return used_slots_ == rules_.vector_slots + rules_.transcendental_slots; }
  unsigned encoded_slots() const { return used_slots_ + (literals_.size() + 1) / 2; }

 private:
  bool assign_slots(std::size_t index, unsigned taken);
  bool ports_suffice() const;

  const Code& code_;
  const program::VliwRules& rules_;
  std::array<std::uint8_t, kChannels> preferred_;
  Few<Placed, 5> placed_;
  Few<std::uint32_t, 8> literals_;
  Few<std::uint32_t, 8> constant_halves_;
  unsigned used_slots_ = 0;
  unsigned lds_bytes_ = 0;
  unsigned attempts_ = 0;
};

}  // namespace clscope::frontend::vliw
