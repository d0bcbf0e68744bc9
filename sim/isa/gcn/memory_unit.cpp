#include "sim/isa/gcn/memory_unit.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "program/argument_block.h"
#include "program/evaluate.h"
#include "sim/exec/launch/loaded_state.h"
#include "sim/isa/machine_group.h"

namespace clscope::sim::gcn {
namespace {

using arch::isa::Operand;
using program::AccessKind;
using program::Op;
using program::Space;
using Path = arch::isa::MemoryInstruction::Path;

MemoryAddress moved(MemoryAddress at, std::int64_t bytes) {
  at.address += bytes;
  if (at.space != Space::global) at.address &= 0xffffffff;
  return at;
}

std::uint32_t converted(Op op, std::uint64_t bits) {
  return program::evaluate({op, op == Op::half_to_float ? program::Type::f32 : program::Type::i32},
                           {&bits, 1});
}

}  // namespace

void MemoryUnit::run(const Instruction& instruction, const arch::isa::Assembly& assembly) {
  if (instruction.path == Path::scalar) return load_scalars(instruction);
  const bool in_gds = assembly.has("gds");
  for (std::uint64_t left = registers_.exec(); left != 0; left &= left - 1) {
    const unsigned lane = std::countr_zero(left);
    if (instruction.path == Path::image) {
      move_texel(instruction, assembly, lane);
    } else if (instruction.kind == AccessKind::atomic) {
      update(instruction, address_of(instruction, lane, in_gds), lane);
    } else {
      move(instruction, address_of(instruction, lane, in_gds), lane);
    }
  }
}

std::uint64_t MemoryUnit::address_of_data(std::size_t index) const {
  return memory_.launch().launch.program->state().data.at(index).start;
}

// Without the instruction's constant offset.
MemoryAddress MemoryUnit::address_of(const Instruction& instruction, unsigned lane,
                                     bool in_gds) const {
  const std::uint64_t own = registers_.value_of(instruction.address, lane);
  const std::uint64_t base = registers_.value_of(instruction.base, lane);
  const std::uint32_t item = first_work_item_ + lane;
  switch (instruction.path) {
    case Path::ds: return {in_gds ? Space::gds : Space::local, own};
    case Path::scratch: return {Space::private_, own + base, item};
    case Path::flat:
      if (own >> 32 == program::kLocalAperture) return {Space::local, own};
      if (own >> 32 == program::kPrivateAperture) return {Space::private_, own, item};
      return {Space::global, own};
    case Path::buffer: break;
    default: return {Space::global, own + base};
  }
  const std::uint64_t offset = registers_.value_of(instruction.scalar_offset, lane);
  // In scratch, the lanes' words are interleaved, and a scalar offset counts the whole wave's
  // bytes.
  if ((registers_.scalar.at(instruction.base.first + 3) & kScratchDescriptor) != 0)
    return {Space::private_, own + offset / registers_.lanes, item};
  constexpr std::uint64_t kAddressBits = (std::uint64_t{1} << 48) - 1;
  return {Space::global, (base & kAddressBits) + own + offset};
}

std::uint32_t MemoryUnit::load_word(const Instruction& instruction, MemoryAddress at) const {
  const unsigned bytes = std::min(instruction.bytes, 4U);
  const std::uint32_t word = memory_.load(at, bytes);
  const unsigned spare = 32 - 8 * bytes;
  return instruction.is_signed ? static_cast<std::int32_t>(word << spare) >> spare : word;
}

void MemoryUnit::load_scalars(const Instruction& instruction) {
  std::uint64_t address = registers_.value_of(instruction.base, 0) +
                          registers_.value_of(instruction.scalar_offset, 0) +
                          instruction.offsets[0];
  // The scalar cache ignores the low bits of an address.
  address &= ~std::uint64_t{std::min(instruction.bytes, 4U) - 1};
  for (const std::uint32_t number : instruction.results) {
    const std::uint64_t entry = (address - kGlobalOffsetTable) / 8;
    registers_.scalar.at(number) = entry < memory_.launch().program.data.size()
                                       ? address_of_data(entry) >> (address % 8 * 8)
                                       : load_word(instruction, {Space::global, address});
    address += 4;
  }
}

void MemoryUnit::move(const Instruction& instruction, MemoryAddress at, unsigned lane) {
  const unsigned words = (instruction.bytes + 3) / 4;
  const unsigned shift = instruction.half == Operand::Half::high ? 16 : 0;
  for (std::size_t index = 0; index < words * instruction.offsets.size(); ++index) {
    const MemoryAddress word_at =
        moved(at, instruction.offsets[index / words] + static_cast<int>(4 * (index % words)));
    if (instruction.kind == AccessKind::store) {
      memory_.store(word_at, std::min(instruction.bytes, 4U),
                    registers_.vector.at(instruction.data.at(index))[lane] >> shift);
      continue;
    }
    std::uint32_t& result = registers_.vector.at(instruction.results.at(index))[lane];
    const std::uint32_t loaded = load_word(instruction, word_at);
    result = instruction.half == Operand::Half::whole
                 ? loaded
                 : (result & ~(0xffffU << shift)) | (loaded & 0xffff) << shift;
  }
}

void MemoryUnit::update(const Instruction& instruction, MemoryAddress at, unsigned lane) {
  const unsigned words = instruction.bytes / 4;
  std::array<std::uint64_t, 2> operands{};
  for (std::size_t index = 0; index < instruction.data.size(); ++index) {
    operands.at(index / words) |= std::uint64_t{registers_.vector.at(instruction.data[index])[lane]}
                                  << (32 * (index % words));
  }
  std::uint64_t old = memory_.atomic(moved(at, instruction.offsets[0]), instruction.bytes,
                                     instruction.atomic, operands[0], operands[1]);
  for (const std::uint32_t number : instruction.results) {
    registers_.vector.at(number)[lane] = old;
    old >>= 32;
  }
}

// A descriptor's first word is the number of the image's parameter, and a sampler's its CLK_ bits.
// With a16 or d16, coordinates or channels are halves.
void MemoryUnit::move_texel(const Instruction& instruction, const arch::isa::Assembly& assembly,
                            unsigned lane) {
  const std::uint32_t parameter = registers_.scalar.at(instruction.base.first);
  if (parameter >= memory_.launch().images.size())
    throw StepError(assembly.mnemonic + " has no image");
  const bool samples = instruction.scalar_offset.kind == Operand::Kind::scalar;
  const auto field = [&](const std::vector<std::uint32_t>& numbers, unsigned index,
                         bool is_packed) {
    const std::uint32_t word =
        registers_.vector.at(numbers.at(is_packed ? index / 2 : index))[lane];
    return is_packed ? word >> (index % 2 * 16) & 0xffff : word;
  };

  const std::string* shape = assembly.modifier("dim");
  const bool is_array = assembly.has("da") || (shape != nullptr && shape->ends_with("ARRAY"));
  const unsigned dimensions = memory_.launch().images[parameter].dimensions;
  const bool has_short_address = assembly.has("a16");
  std::array<std::uint32_t, 3> at{};
  for (unsigned axis = 0; axis < dimensions + (is_array ? 1 : 0); ++axis) {
    const std::uint32_t bits = field(instruction.address.registers(), axis, has_short_address);
    at.at(axis < dimensions ? axis : 2) =
        has_short_address && samples ? converted(Op::half_to_float, bits) : bits;
  }

  const std::int64_t channels = assembly.number("dmask");
  const unsigned generation = memory_.launch().kernel.machine.generation;
  const bool has_halves = assembly.has("d16");
  const std::vector<std::uint32_t>& numbers =
      instruction.kind == AccessKind::store ? instruction.data : instruction.results;
  // GCN 3 gives each half a register of its own.
  const bool is_packed =
      has_halves && std::cmp_less(numbers.size(), std::popcount<std::uint32_t>(channels));
  Texel texel{};
  if (instruction.kind == AccessKind::load) {
    texel = samples ? memory_.image_sample(parameter, at,
                                           registers_.scalar.at(instruction.scalar_offset.first))
                    : memory_.image_load(parameter, at);
  }
  for (unsigned channel = 0, used = 0; channel < 4; ++channel) {
    if ((channels >> channel & 1) == 0) {
      if (generation >= 12 && instruction.kind == AccessKind::store) texel[channel] = texel[0];
    } else if (instruction.kind == AccessKind::store) {
      const std::uint32_t bits = field(numbers, used++, is_packed);
      texel[channel] = has_halves ? converted(Op::half_to_float, bits & 0xffff) : bits;
    } else {
      const std::uint32_t bits =
          has_halves ? converted(Op::float_to_half, texel[channel]) : texel[channel];
      std::uint32_t& word = registers_.vector.at(numbers.at(is_packed ? used / 2 : used))[lane];
      word = is_packed && used % 2 == 1 ? word | bits << 16 : bits;
      ++used;
    }
  }
  if (instruction.kind == AccessKind::store) memory_.image_store(parameter, at, texel);
}

}  // namespace clscope::sim::gcn
