#include "frontend/variables/locations.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

#include "arch/isa/opcodes.h"
#include "frontend/wave/translate.h"

namespace clscope::frontend {
namespace {

using program::Home;
using program::Place;

// The units through which the machine code reaches an object.
std::set<arch::isa::Unit> units_reaching(const program::Kernel& kernel, std::uint32_t object) {
  std::set<arch::isa::Unit> units;
  for (const program::MachineBlock& block : kernel.machine.blocks) {
    for (const program::MachineInstruction& instruction : block.instructions) {
      for (const program::AccessPart& part : instruction.memory.parts) {
        if (kernel.code.accesses[part.access].object == object)
          units.insert(arch::isa::unit_of(instruction));
      }
    }
  }
  return units;
}

}  // namespace

Locations locations_of(const program::PlacedCode& placed, const program::Kernel& kernel,
                       const Translation& translation) {
  Locations locations;
  locations.by_object = placed.objects;
  for (const auto& [tag, values] : translation.values) {
    for (const program::ValueId value : values) {
      if (!placed.values[value].empty())
        llvm::append_range(locations.by_tag[tag], placed.values[value]);
    }
  }
  for (const program::Block& block : kernel.code.blocks) {
    for (const program::Instruction& instruction : block.instructions) {
      if (instruction.op != program::Op::argument) continue;
      llvm::append_range(locations.by_argument_offset[instruction.immediate],
                         placed.values[instruction.result]);
    }
  }
  return locations;
}

Place place_object(const program::Kernel& kernel, std::uint32_t object) {
  const program::MemoryObject& memory = kernel.objects[object];
  if (memory.space == program::Space::local) return {Home::lds};
  if (memory.space == program::Space::gds) return {Home::gds};
  if (memory.space == program::Space::private_) {
    return {Home::scratch,
            fmt::format("scratch+{}..{}", memory.offset, memory.offset + memory.size - 1)};
  }
  if (memory.space == program::Space::image)
    return {.home = Home::vram,
            .reason = "its texels go through the texture unit and the vector caches"};
  const std::set<arch::isa::Unit> units = units_reaching(kernel, object);
  const bool is_scalar = units.contains(arch::isa::Unit::scalar_memory);
  if (units.empty()) return {Home::vram};
  if (!is_scalar)
    return {.home = Home::vram,
            .reason = "its accesses go by the vector path, through the first-level cache and L2"};
  if (units.size() > 1) {
    return {.home = Home::vram,
            .reason =
                "reads at an index that the whole wave shares go through the scalar cache, and the "
                "others by the vector path"};
  }
  return {.home = memory.space == program::Space::constant ? Home::constant_cache : Home::vram,
          .reason =
              "the whole wave reads it at one index, so it comes through the scalar cache into "
              "scalar registers"};
}

}  // namespace clscope::frontend
