// cl_mem: a buffer, a sub-buffer, an image or a pipe.
#pragma once

#include <array>
#include <optional>

#include "runtime/engine/memory/storage.h"
#include "runtime/opencl/platform/context.h"
#include "sim/exec/launch/launch.h"

namespace clscope::runtime {

struct ImageLayout {
  cl_mem_object_type type = 0;
  cl_image_format format{};
  std::size_t pixel_bytes = 0;
  // In pixels, rows and slices. The layers of any array are its slices; unused sizes are 1.
  Size3 extent{1, 1, 1};
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  bool is_array() const {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
  bool has_rows() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
  }
  bool has_slices() const { return is_array() || type == CL_MEM_OBJECT_IMAGE3D; }
};

struct PipeLayout {
  cl_uint packet_bytes = 0;
  cl_uint packets = 0;
};

struct BusTarget;

struct Mapping {
  void* pointer = nullptr;
  std::uint64_t bytes = 0;
  bool for_writing = false;
};

class Memory final : public ApiObject<Memory, cl_mem, CL_INVALID_MEM_OBJECT> {
 public:
  static constexpr const char* kNoun = "memory object";

  ~Memory() override;

  std::byte* data() const { return storage->data() + offset; }
  bool is_buffer() const { return !image && !pipe; }
  // The device whose memory it is a window on, or null.
  Device* peer() const;
  sim::BufferBinding binding() const;
  // Gives it storage of `size` bytes, as `flags` ask. It does not copy from `host`.
  void allocate(void* host);
  // Makes it a view of `whole` from `origin` on, with the flags that it inherits.
  void share(const Ref<Memory>& whole, std::size_t origin);
  void require_host_read() const;
  void require_host_write() const;

  Ref<Context> context;
  cl_mem_flags flags = 0;
  std::size_t size = 0;
  Ref<Memory> parent;  // Of a sub-buffer, or of an image made from a buffer.
  Ref<Storage> storage;
  std::size_t offset = 0;  // In `storage`.
  std::optional<ImageLayout> image;
  std::optional<PipeLayout> pipe;
  Ref<BusTarget> bus;
  bool uses_svm = false;
  std::vector<Mapping> mappings;
  std::vector<std::function<void()>> on_destruction;
};

// Refuses contradictory flags, and flags that disagree with the host pointer.
void check_memory_flags(cl_mem_flags flags);
void check_host_pointer(cl_mem_flags flags, const void* host);
// For the properties of OpenCL 3.0's calls, of which none is defined.
void require_no_properties(const cl_mem_properties* properties);

}  // namespace clscope::runtime
