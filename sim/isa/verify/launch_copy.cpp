#include "sim/isa/verify/launch_copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sim/exec/launch/copied_memory.h"
#include "sim/exec/launch/loaded_state.h"

namespace clscope::sim {
namespace {

// After each copy, so that an access just beyond one does not land in another.
constexpr std::uint64_t kGapBytes = 4096;

std::uint64_t read_bytes(const std::byte* from, std::size_t count) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, from, count);
  return bits;
}

}  // namespace

LaunchCopy::LaunchCopy(const Launch& launch, program::Kernel kernel) : launch_(launch) {
  copy_buffers();
  copy_program(*launch.program, std::move(kernel));
  for (BufferBinding& memory : launch_.other_memory)
    memory.writable = memory.is_unprotected = false;
  LaunchState& state = state_.emplace(launch_);
  const auto add = [&](AlignedBytes& bytes) {
    const std::span<std::byte> all(bytes.data(), bytes.size());
    areas_.push_back({all, {all.begin(), all.end()}});
  };
  std::ranges::for_each(buffers_, add);
  add(launch_.program->state().memory);
  add(state.printf_buffer);
  add(state.gds);
}

void LaunchCopy::copy_buffers() {
  move_to_copied_memory(launch_, [&](std::span<const std::byte> bytes, std::size_t skew) {
    std::byte* copy = buffers_.emplace_back(skew + bytes.size() + kGapBytes).data() + skew;
    std::ranges::copy(bytes, copy);
    return copy;
  });
  const auto use_host_address = [](BufferBinding* memory) {
    if (memory != nullptr && memory->host != nullptr)
      memory->device_address = reinterpret_cast<std::uint64_t>(memory->host);
  };
  use_host_address(&launch_.device_queue);
  for (Argument& argument : launch_.arguments) use_host_address(memory_of(argument));
}

void LaunchCopy::copy_program(const LoadedProgram& original, program::Kernel kernel) {
  auto program = std::make_shared<program::Program>(program::Program{
      original.program().wave_size, {}, original.program().data, original.program().printf_calls});
  program->kernels.push_back(std::move(kernel));
  // Earlier launches may have changed the program's variables.
  for (std::size_t index = 0; index < program->data.size(); ++index) {
    const Region& now = original.state().data[index];
    program->data[index].bytes.assign(reinterpret_cast<const char*>(now.start), now.size);
  }
  launch_.program = std::make_shared<LoadedProgram>(std::move(program), 0);
  launch_.kernel = 0;
}

void LaunchCopy::start_second_run() {
  for (Area& area : areas_) std::ranges::swap_ranges(area.bytes, area.other);
}

std::string LaunchCopy::name_of(std::uint64_t address) const {
  const Region& region = state_->region_holding(address);
  const std::string name = state_->name_of(region);
  if (!name.empty()) return fmt::format("byte {} of '{}'", address - region.start, name);
  const std::uint64_t in_gds = address - state_->gds.address();
  return in_gds < state_->gds.size() ? fmt::format("byte {} of the GDS", in_gds)
                                     : "a word of an image or a variable";
}

std::optional<std::string> LaunchCopy::first_difference(const WaveTrace& first_run) const {
  for (const Area& area : areas_) {
    const std::size_t size = area.bytes.size();
    for (std::size_t at = 0; at < size;) {
      at = std::mismatch(area.bytes.begin() + at, area.bytes.end(), area.other.begin() + at).first -
           area.bytes.begin();
      if (at == size) break;
      const auto start = reinterpret_cast<std::uint64_t>(area.bytes.data());
      const bool is_double = first_run.stored_at(start + at / 8 * 8).width == program::Width::b64;
      const std::size_t bytes = is_double ? 8 : 4;
      at -= at % bytes;
      const WaveTrace::StoredFloat stored = first_run.stored_at(start + at);
      const std::uint64_t expected = read_bytes(&area.other[at], std::min(bytes, size - at));
      const std::uint64_t found = read_bytes(&area.bytes[at], std::min(bytes, size - at));
      if (!is_within(stored.tolerance, stored.width, expected, found)) {
        return fmt::format("{} is {:#x}, where the wave code gives {:#x}", name_of(start + at),
                           found, expected);
      }
      at += bytes;
    }
  }
  return std::nullopt;
}

}  // namespace clscope::sim
