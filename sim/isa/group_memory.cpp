#include "sim/isa/group_memory.h"

#include <algorithm>

#include "program/argument_block.h"
#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/memory/atomics.h"
#include "sim/isa/executor_units.h"

namespace clscope::sim {
namespace {

using program::Op;
using program::Space;

// A generic address, as one of the space that it points into.
MemoryAddress resolved(const MemoryAddress& at) {
  if (at.space != Space::generic) return at;
  const auto offset = static_cast<std::uint32_t>(at.address);
  if (at.address >> 32 == program::kLocalAperture) return {Space::local, offset, at.work_item};
  if (at.address >> 32 == program::kPrivateAperture) return {Space::private_, offset, at.work_item};
  return {Space::global, at.address, at.work_item};
}

}  // namespace

GroupMemory::GroupMemory(LaunchState& launch, const GroupId& group)
    : launch_(launch),
      group_(group),
      lds_(std::max<std::uint64_t>(launch.local_bytes, launch.kernel.resources.lds_bytes)),
      scratch_(std::size_t{launch.kernel.resources.scratch_bytes} * launch.group_items) {}

std::array<std::uint32_t, 3> GroupMemory::group_size() const {
  std::array<std::uint32_t, 3> size = launch_.launch.group_size;
  for (unsigned axis = 0; axis < 3; ++axis) {
    size[axis] = std::min<std::uint64_t>(
        size[axis], launch_.launch.global_size[axis] - std::uint64_t{group_[axis]} * size[axis]);
  }
  return size;
}

std::uint64_t GroupMemory::arguments() const { return launch_.argument_block().address(); }

std::byte* GroupMemory::byte_at(const MemoryAddress& at, bool writes) const {
  const auto within = [](const auto& bytes, std::uint64_t offset) {
    return offset < bytes.size() ? const_cast<std::byte*>(bytes.data()) + offset : nullptr;
  };
  if (at.space == Space::local) return within(lds_, at.address);
  if (at.space == Space::gds) return within(launch_.gds, at.address);
  if (at.space == Space::private_) {
    const std::uint64_t size = launch_.kernel.resources.scratch_bytes;
    return at.address < size ? within(scratch_, at.work_item * size + at.address) : nullptr;
  }
  if (std::byte* argument = within(launch_.argument_block(), at.address - arguments()))
    return writes ? nullptr : argument;
  const Region& region = launch_.region_holding(at.address);
  const bool is_allowed =
      region.size != 0 && (!writes || region.writable_size != 0 || region.is_unprotected);
  if (!is_allowed) return nullptr;
  auto* real = reinterpret_cast<std::byte*>(at.address);
  return stand_in ? stand_in(real, writes) : real;
}

std::uint64_t GroupMemory::load(const MemoryAddress& at, unsigned bytes) const {
  MemoryAddress next = resolved(at);
  std::uint64_t value = 0;
  for (unsigned index = 0; index < bytes; ++index, ++next.address) {
    if (const std::byte* byte = byte_at(next, false))
      value |= static_cast<std::uint64_t>(*byte) << 8 * index;
  }
  return value;
}

void GroupMemory::store(const MemoryAddress& at, unsigned bytes, std::uint64_t value) {
  MemoryAddress next = resolved(at);
  if (on_store && next.space != Space::global && next.space != Space::constant)
    on_store(next, bytes, value);
  for (unsigned index = 0; index < bytes; ++index, ++next.address) {
    if (std::byte* byte = byte_at(next, true)) *byte = static_cast<std::byte>(value >> 8 * index);
  }
}

std::uint64_t GroupMemory::atomic(const MemoryAddress& at, unsigned bytes, program::AtomicOp op,
                                  std::uint64_t value, std::uint64_t replacement) {
  const DefaultFloatMode float_mode(launch_.kernel.flushes_subnormals);
  const std::uint64_t old = load(at, bytes);
  store(at, bytes, atomic_result(op, bytes, old, value, replacement));
  return old;
}

Texel GroupMemory::image_load(std::uint32_t parameter,
                              const std::array<std::uint32_t, 3>& at) const {
  return access_texel(launch_, Op::image_load, std::array{parameter, at[0], at[1], at[2]});
}

Texel GroupMemory::image_sample(std::uint32_t parameter, const std::array<std::uint32_t, 3>& at,
                                std::uint32_t sampler) const {
  return access_texel(launch_, Op::image_sample,
                      std::array{parameter, at[0], at[1], at[2], sampler});
}

void GroupMemory::image_store(std::uint32_t parameter, const std::array<std::uint32_t, 3>& at,
                              const Texel& texel) {
  if (stand_in) return;
  access_texel(launch_, Op::image_store,
               std::array{parameter, at[0], at[1], at[2], texel[0], texel[1], texel[2], texel[3]});
}

}  // namespace clscope::sim
