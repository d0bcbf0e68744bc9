// One launch of a kernel, as the driver hands it to the simulator.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "sim/exec/launch/loaded_program.h"

namespace clscope::support {
class ByteSet;
}

namespace clscope::sim {

class UndoLog;

// Memory that a kernel may reach. A null buffer argument has no `host` and no size.
struct BufferBinding {
  std::byte* host = nullptr;
  std::uint64_t size = 0;
  std::uint64_t device_address = 0;  // What timing sees. It never depends on the host's allocator.
  std::uint64_t pointer_offset = 0;  // Where the argument points, in a shared allocation.
  bool writable = true;
  bool in_host_memory = false;
  // The host sees a launch's writes, and a launch the host's, only between launches. So the card
  // may cache it even if it is in host memory.
  bool is_coarse_grained = false;
  // A card does not enforce CL_MEM_READ_ONLY, and real programs rely on that. A write to such a
  // buffer is reported, and happens.
  bool is_unprotected = false;
  // For --check.
  bool is_write_only = false;
  support::ByteSet* written = nullptr;  // By host address. Null if all of it counts as written.
};

// The type, order and channel type are OpenCL's own constants. Unused sizes are 1.
struct ImageBinding {
  BufferBinding memory;
  std::uint32_t type = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  std::uint32_t depth = 1;
  std::uint32_t layers = 1;
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;  // Between the slices of a 3D image, or the layers of any array.
};

// The modes are OpenCL's CL_ADDRESS_* and CL_FILTER_* constants.
struct SamplerBinding {
  bool normalized = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
};

struct LocalBytes {
  std::uint64_t size = 0;
};

using ValueBytes = std::vector<std::byte>;
using Argument = std::variant<ValueBytes, BufferBinding, LocalBytes, ImageBinding, SamplerBinding>;

// Null for an argument that is neither a buffer nor an image.
inline const BufferBinding* memory_of(const Argument& argument) {
  const auto* image = std::get_if<ImageBinding>(&argument);
  return image != nullptr ? &image->memory : std::get_if<BufferBinding>(&argument);
}
inline BufferBinding* memory_of(Argument& argument) {
  return const_cast<BufferBinding*>(memory_of(std::as_const(argument)));
}

struct Launch {
  std::shared_ptr<LoadedProgram> program;
  std::uint32_t kernel = 0;
  std::uint32_t dimensions = 1;
  std::array<std::uint64_t, 3> global_size{1, 1, 1};
  std::array<std::uint32_t, 3> group_size{1, 1, 1};
  std::array<std::uint64_t, 3> global_offset{};
  std::vector<Argument> arguments;
  std::vector<BufferBinding> other_memory;  // Reachable through pointers stored in memory.
  BufferBinding device_queue;               // Set by ChildLaunches.
  std::uint64_t printf_buffer_bytes = 1 << 20;
  unsigned host_threads = 0;                // 0: one for each core.
  const std::atomic<bool>* stop = nullptr;  // Once set, the launch ends as soon as it can.
  UndoLog* undo = nullptr;                  // If set, it is told of each write to global memory.
};

}  // namespace clscope::sim
