#include "frontend/variables/object_places.h"

#include <fmt/core.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueSymbolTable.h>

#include <set>

#include "arch/isa/opcodes.h"

namespace clscope::frontend {
namespace {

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

program::Place place_in_video_memory(const program::Kernel& kernel, std::uint32_t object) {
  using program::Home;
  const program::Space space = kernel.objects[object].space;
  if (space == program::Space::image)
    return {.home = Home::vram,
            .reason = "its texels go through the texture unit and the vector caches"};
  const std::set<arch::isa::Unit> units = units_reaching(kernel, object);
  if (units.empty()) return {Home::vram};
  if (!units.contains(arch::isa::Unit::scalar_memory))
    return {.home = Home::vram,
            .reason = "its accesses go by the vector path, through the first-level cache and L2"};
  if (units.size() > 1) {
    return {.home = Home::vram,
            .reason =
                "reads at an index that the whole wave shares go through the scalar cache, and the "
                "others by the vector path"};
  }
  return {.home = space == program::Space::constant ? Home::constant_cache : Home::vram,
          .reason =
              "the whole wave reads it at one index, so it comes through the scalar cache into "
              "scalar registers"};
}

}  // namespace

void ObjectPlaces::note_allocas(llvm::Function& function, const MemoryMarks& marks,
                                const Translation& translation) {
  for (const auto& [mark, object] : translation.object_of_mark) {
    llvm::Value* holder = function.getValueSymbolTable()->lookup(marks.objects()[mark].holder);
    if (llvm::isa_and_present<llvm::AllocaInst>(holder)) allocas_[object] = holder;
  }
}

// Variables whose lives do not overlap may share a slot. LLVM then puts one's alloca in the place
// of the other's, which the handle follows.
void ObjectPlaces::read_frame(const llvm::MachineFunction& function) {
  const llvm::MachineFrameInfo& frame = function.getFrameInfo();
  for (const auto& [object, holder] : std::exchange(allocas_, {})) {
    for (int slot = 0; holder != nullptr && slot < frame.getObjectIndexEnd(); ++slot) {
      if (!frame.isDeadObjectIndex(slot) &&
          frame.getObjectAllocation(slot) == holder->stripPointerCasts())
        scratch_offsets_[object] = frame.getObjectOffset(slot);
    }
  }
}

std::vector<program::Place> ObjectPlaces::places(const program::Kernel& kernel) const {
  std::vector<program::Place> places;
  for (const auto& [object, memory] : llvm::enumerate(kernel.objects)) {
    program::Place& place = places.emplace_back();
    if (memory.space == program::Space::local || memory.space == program::Space::gds) {
      place.home = memory.space == program::Space::local ? program::Home::lds : program::Home::gds;
      if (memory.kind != program::ObjectKind::parameter) place.start.offset = memory.offset;
    } else if (memory.space != program::Space::private_) {
      place = place_in_video_memory(kernel, object);
    } else if (const auto found = scratch_offsets_.find(object); found != scratch_offsets_.end()) {
      place = {program::Home::scratch,
               fmt::format("scratch+{}..{}", found->second, found->second + memory.size - 1)};
      place.start.offset = found->second;
    } else {
      place = {.home = program::Home::optimized_out,
               .reason = "the back end found that it needs no memory"};
    }
  }
  return places;
}

}  // namespace clscope::frontend
