// Where a producer of machine code put the values and the memory objects of a kernel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "program/location.h"
#include "program/machine_code.h"
#include "program/variable.h"

namespace clscope::program {

// Of a MemoryObject.
struct Place {
  Home home = Home::unknown;
  std::string detail;  // "R2..R5.xyzw", "KC1", "scratch+16".
  std::string reason;  // Only where the home alone does not explain itself.
  ObjectStart start;
};

struct PlacedCode {
  MachineCode machine;
  Resources resources;
  // By MemoryObject. For a buffer, `reason` says by which path its accesses go.
  std::vector<Place> objects;
  // Every stretch over which a value is in a register, PV or PS, a spill slot or the constant
  // cache.
  std::vector<HeldPiece> held;
};

}  // namespace clscope::program
