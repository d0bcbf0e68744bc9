// Where a producer of machine code put the values and the memory objects of a kernel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "program/location.h"
#include "program/machine_code.h"
#include "program/variable.h"

namespace clscope::program {

struct Place {
  Home home = Home::unknown;
  std::string detail;                      // "R3.x", "PV.y", "T0.z", "KC0[2].y", "scratch+16".
  std::vector<RegisterRange> registers;    // The registers that `detail` names.
  std::vector<std::uint32_t> spill_lines;  // Where a spilled value is stored and loaded.
  std::string reason;                      // Only where the home alone does not explain itself.
  ObjectStart start;                       // Of a MemoryObject.
};

struct PlacedCode {
  MachineCode machine;
  Resources resources;
  // By ValueId. A value has no place when no instruction computes it, as for a product that was
  // fused into a multiply-add, and several when it moves or takes 64 bits.
  std::vector<std::vector<Place>> values;
  // By MemoryObject. For a buffer, `reason` says by which path its accesses go.
  std::vector<Place> objects;
  // Every stretch over which a value is in a register, PV or PS, a spill slot or the constant
  // cache.
  std::vector<HeldPiece> held;
};

}  // namespace clscope::program
