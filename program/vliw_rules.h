// What the VLIW packer must know of a TeraScale card.
#pragma once

#include <cstdint>

namespace clscope::program {

struct VliwRules {
  std::uint32_t vector_slots = 4;
  std::uint32_t transcendental_slots = 1;
};

}  // namespace clscope::program
