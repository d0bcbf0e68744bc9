#include "sim/isa/executor_units.h"

#include <array>

#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/interpreter/handlers.h"

namespace clscope::sim {
namespace {

// Runs one step in lane 0.
void run(const Step& step, void* registers, Wave* wave, bool flushes_subnormals) {
  const DefaultFloatMode float_mode(flushes_subnormals);
  const std::array steps = {step, Step{host_handlers().internal(InternalOp::stop)}};
  step.run(steps.data(), static_cast<std::byte*>(registers), wave, 1);
}

}  // namespace

std::uint32_t transcendental(program::Op op, std::uint32_t bits, bool flushes_subnormals) {
  alignas(8) std::array<std::uint32_t, 4> registers = {bits};
  const Handler handler =
      host_handlers().arithmetic(op, program::Type::f32, program::Width::b32, 0);
  run({.run = handler, .result = 8}, registers.data(), nullptr, flushes_subnormals);
  return registers[2];
}

Texel access_texel(LaunchState& launch, program::Op op, std::span<const std::uint32_t> operands) {
  constexpr unsigned kMostOperands = 8;
  constexpr unsigned kSlots = kMostOperands + std::tuple_size_v<Texel>;
  alignas(128) std::array<std::array<std::uint32_t, kLanes>, kSlots> registers{};
  std::array<Slot, kSlots> slots{};
  for (unsigned index = 0; index < kSlots; ++index) slots[index] = index * sizeof registers[0];
  for (unsigned index = 0; index < operands.size(); ++index) registers[index][0] = operands[index];

  const MemoryStep memory{
      .access = {.space = program::Space::image,
                 .kind = op == program::Op::image_store ? program::AccessKind::store
                                                        : program::AccessKind::load},
      .is_sampled = op == program::Op::image_sample,
      .operands = slots.data(),
      .results = slots.data() + kMostOperands};
  static constexpr std::array<std::uint32_t, kIdRows * kLanes> kLocalIds{};
  Wave wave{.images = launch.images.data(),
            .image_count = static_cast<std::uint32_t>(launch.images.size()),
            .registers = reinterpret_cast<std::byte*>(registers.data()),
            .launch = &launch,
            .local_ids = kLocalIds.data()};
  Step step{host_handlers().memory(memory.access, false)};
  step.memory = &memory;
  run(step, registers.data(), &wave, launch.kernel.flushes_subnormals);

  Texel texel{};
  for (unsigned channel = 0; channel < texel.size(); ++channel)
    texel[channel] = registers[kMostOperands + channel][0];
  return texel;
}

}  // namespace clscope::sim
