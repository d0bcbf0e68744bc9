// A kernel's machine code in the order of its listing, with what the back end found of its values.
#pragma once

#include "frontend/homes/numbering/held_pieces.h"
#include "frontend/homes/place_names.h"
#include "program/build.h"

namespace clscope::frontend::homes {

struct Listing {
  program::Kernel& kernel;
  const program::Target& target;
  const Holdings& holdings;
  PlaceNames names{target.is_vliw, target.wave_size};
  std::vector<program::MachineInstruction*> instructions = program::by_position(kernel.machine);

  // Null where the listing has a gap, or has ended.
  program::MachineInstruction* at(std::uint32_t position) const {
    return position < instructions.size() ? instructions[position] : nullptr;
  }
};

}  // namespace clscope::frontend::homes
