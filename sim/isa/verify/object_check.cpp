#include "sim/isa/verify/object_check.h"

namespace clscope::sim {
namespace {

using program::Home;
using program::kNone;
using program::Space;

bool suits(Home home, Space space) {
  return (home == Home::lds && space == Space::local) ||
         (home == Home::gds && space == Space::gds) ||
         ((home == Home::scratch || home == Home::indexed_registers) && space == Space::private_);
}

}  // namespace

ObjectCheck::ObjectCheck(const program::Kernel& kernel, const WaveTrace& trace, GroupMemory& memory,
                         Verdicts& verdicts)
    : trace_(trace), memory_(memory) {
  for (Verdict& verdict : verdicts) {
    const program::HomeRange& range = *verdict.range;
    if (range.object == kNone || range.start.offset == kNone) continue;
    const program::MemoryObject& object = kernel.objects.at(range.object);
    if (!suits(range.home, object.space)) continue;
    const std::uint32_t copies = object.space == Space::private_ ? memory.launch().group_items : 1;
    (range.home == Home::indexed_registers ? in_registers_ : in_memory_)
        .push_back(
            {&verdict, &object, range.start.offset, std::vector<bool>(copies * object.size)});
  }
  memory.on_store = [this](const MemoryAddress& at, unsigned bytes, std::uint64_t value) {
    on_store(at, bytes, value);
  };
}

std::optional<std::uint8_t> ObjectCheck::expected(const Claim& claim, std::uint32_t item,
                                                  std::uint64_t byte) const {
  return trace_.written(claim.object->space, item, claim.object->offset + byte);
}

void ObjectCheck::on_store(const MemoryAddress& at, unsigned bytes, std::uint64_t value) {
  const std::uint32_t item = at.space == Space::private_ ? at.work_item : 0;
  for (Claim& claim : in_memory_) {
    if (claim.object->space != at.space) continue;
    for (unsigned index = 0; index < bytes; ++index) {
      const std::uint64_t byte = at.address + index - claim.start;
      if (byte < claim.object->size &&
          expected(claim, item, byte) == static_cast<std::uint8_t>(value >> 8 * index))
        claim.was_stored.at(item * claim.object->size + byte) = true;
    }
  }
}

void ObjectCheck::note_wrong(const Claim& claim, std::uint32_t item, std::uint8_t expected,
                             std::uint8_t found) const {
  const std::uint32_t lanes = memory_.launch().program.wave_size;
  if (!claim.verdict->mismatch)
    claim.verdict->mismatch = {claim.verdict->range->to, item / lanes, item % lanes, expected,
                               found};
}

void ObjectCheck::after_wave(unsigned index, const MachineWave& wave) {
  const std::uint32_t lanes = memory_.launch().program.wave_size;
  for (const Claim& claim : in_registers_) {
    const std::uint32_t stride = claim.verdict->range->start.register_stride;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      for (std::uint32_t byte = 0; byte < claim.object->size; ++byte) {
        const std::optional<std::uint8_t> wanted = expected(claim, index * lanes + lane, byte);
        if (!wanted) continue;
        claim.verdict->is_checked = true;
        const std::uint8_t found =
            wave.read({program::Storage::vector, claim.start + byte / 4 * stride}, lane) >>
            byte % 4 * 8;
        if (found != *wanted) note_wrong(claim, index * lanes + lane, *wanted, found);
      }
    }
  }
}

void ObjectCheck::finish() {
  for (const Claim& claim : in_memory_) {
    for (std::size_t at = 0; at < claim.was_stored.size(); ++at) {
      const auto item = static_cast<std::uint32_t>(at / claim.object->size);
      const std::uint64_t byte = at % claim.object->size;
      const std::optional<std::uint8_t> wanted = expected(claim, item, byte);
      if (!wanted) continue;
      claim.verdict->is_checked = true;
      if (!claim.was_stored[at])
        note_wrong(claim, item, *wanted,
                   memory_.load({claim.object->space, claim.start + byte, item}, 1));
    }
  }
}

}  // namespace clscope::sim
