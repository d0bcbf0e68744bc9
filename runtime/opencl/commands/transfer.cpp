#include "runtime/opencl/commands/transfer.h"

#include <bit>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

using std::size_t;

void read(ApiQueue& queue, cl_command_type type, const ApiMemory& memory, const Box& from,
          const Box& host, cl_bool blocking, const EventParameters& events) {
  memory.require_host_read();
  queue.enqueue(type, copy_command(from, host, engine().pinned()), events, blocking);
}

void write(ApiQueue& queue, cl_command_type type, const ApiMemory& memory, const Box& to,
           const Box& host, cl_bool blocking, const EventParameters& events) {
  memory.require_host_write();
  queue.enqueue(type, copy_command(host, to, engine().pinned()), events, blocking);
}

void copy_without_overlap(ApiQueue& queue, cl_command_type type, const Box& from, const Box& to,
                          const EventParameters& events) {
  require(from.memory->storage != to.memory->storage || !overlap(from, to), CL_MEM_COPY_OVERLAP,
          "the source and the target overlap");
  queue.enqueue(type, copy_command(from, to, engine().pinned()), events);
}

// A read and a write differ only in their direction and in the constness of the host's pointer.
template <auto move, cl_command_type type, class Pointer>
void move_buffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset,
                 size_t size, Pointer host, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> memory = queue->buffer(buffer);
  const Box range = buffer_range(memory, offset, size);
  move(*queue, type, *memory, range, host_range(host, size), blocking, {count, list, out});
}

template <auto move, cl_command_type type, class Pointer>
void move_box(cl_command_queue handle, cl_mem buffer, cl_bool blocking, const size_t* origin,
              const size_t* host_origin, const size_t* size, size_t row_pitch, size_t slice_pitch,
              size_t host_row_pitch, size_t host_slice_pitch, Pointer host, cl_uint count,
              const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> memory = queue->buffer(buffer);
  const Box box = buffer_box(memory, origin, size, row_pitch, slice_pitch);
  move(*queue, type, *memory, box,
       host_box(host, host_origin, size, host_row_pitch, host_slice_pitch), blocking,
       {count, list, out});
}

template <auto move, cl_command_type type, class Pointer>
void move_image(cl_command_queue handle, cl_mem image, cl_bool blocking, const size_t* origin,
                const size_t* size, size_t row_pitch, size_t slice_pitch, Pointer host,
                cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> memory = queue->image(image);
  const Box box = image_box(memory, origin, size);
  move(*queue, type, *memory, box,
       host_pixels(host, *box.memory->image, box.size, row_pitch, slice_pitch), blocking,
       {count, list, out});
}

void copy_buffer(cl_command_queue handle, cl_mem from, cl_mem to, size_t from_offset,
                 size_t to_offset, size_t size, cl_uint count, const cl_event* list,
                 cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> source = queue->buffer(from);
  const Ref<ApiMemory> target = queue->buffer(to);
  copy_without_overlap(*queue, CL_COMMAND_COPY_BUFFER, buffer_range(source, from_offset, size),
                       buffer_range(target, to_offset, size), {count, list, out});
}

void copy_box(cl_command_queue handle, cl_mem from, cl_mem to, const size_t* from_origin,
              const size_t* to_origin, const size_t* size, size_t from_row_pitch,
              size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint count,
              const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> target_buffer = queue->buffer(to);
  const Box source =
      buffer_box(queue->buffer(from), from_origin, size, from_row_pitch, from_slice_pitch);
  const Box target = buffer_box(target_buffer, to_origin, size, to_row_pitch, to_slice_pitch);
  require(from != to || source.row_pitch == target.row_pitch ||
              source.slice_pitch == target.slice_pitch,
          CL_INVALID_VALUE, "a copy within one buffer needs equal pitches");
  copy_without_overlap(*queue, CL_COMMAND_COPY_BUFFER_RECT, source, target, {count, list, out});
}

void copy_image(cl_command_queue handle, cl_mem from, cl_mem to, const size_t* from_origin,
                const size_t* to_origin, const size_t* size, cl_uint count, const cl_event* list,
                cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> source_image = queue->image(from);
  const Ref<ApiMemory> target_image = queue->image(to);
  require(source_image->image->format == target_image->image->format, CL_IMAGE_FORMAT_MISMATCH,
          "the images have different formats");
  Box source = image_box(source_image, from_origin, size);
  Box target = image_box(target_image, to_origin, size);
  // Between a 1D array and another type of image, the array's layers are the other's rows.
  if (source.size != target.size) {
    Box& layers = source_image->image->type == ImageType::image1d_array ? source : target;
    std::swap(layers.size[1], layers.size[2]);
    layers.row_pitch = layers.slice_pitch;
  }
  copy_without_overlap(*queue, CL_COMMAND_COPY_IMAGE, source, target, {count, list, out});
}

void copy_image_to_buffer(cl_command_queue handle, cl_mem image, cl_mem buffer,
                          const size_t* origin, const size_t* size, size_t offset, cl_uint count,
                          const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> target = queue->buffer(buffer);
  const Box box = image_box(queue->image(image), origin, size);
  queue->enqueue(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                 copy_command(box, reshaped(buffer_range(target, offset, box.bytes()), box.size),
                              engine().pinned()),
                 {count, list, out});
}

void copy_buffer_to_image(cl_command_queue handle, cl_mem buffer, cl_mem image, size_t offset,
                          const size_t* origin, const size_t* size, cl_uint count,
                          const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> source = queue->buffer(buffer);
  const Box box = image_box(queue->image(image), origin, size);
  queue->enqueue(CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                 copy_command(reshaped(buffer_range(source, offset, box.bytes()), box.size), box,
                              engine().pinned()),
                 {count, list, out});
}

void fill_buffer(cl_command_queue handle, cl_mem buffer, const void* pattern, size_t pattern_size,
                 size_t offset, size_t size, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> target = queue->buffer(buffer);
  std::vector<std::byte> bytes = checked_pattern(pattern, pattern_size, offset, size);
  queue->enqueue(
      CL_COMMAND_FILL_BUFFER,
      size == 0 ? Command() : fill_command(buffer_range(target, offset, size), std::move(bytes)),
      {count, list, out});
}

void fill_image(cl_command_queue handle, cl_mem image, const void* colour, const size_t* origin,
                const size_t* size, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Box box = image_box(queue->image(image), origin, size);
  require(colour != nullptr, CL_INVALID_VALUE, "the colour is null");
  queue->enqueue(CL_COMMAND_FILL_IMAGE,
                 fill_command(box, pack_colour(box.memory->image->format, colour)),
                 {count, list, out});
}

}  // namespace

std::vector<std::byte> checked_pattern(const void* pattern, size_t pattern_size, size_t offset,
                                       size_t size) {
  require(pattern != nullptr, CL_INVALID_VALUE, "the pattern is null");
  require(std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16), CL_INVALID_VALUE,
          "the pattern's size, {}, is not a power of two up to 128", pattern_size);
  require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
          "the offset and the size must be multiples of the pattern's {} bytes", pattern_size);
  const auto* bytes = static_cast<const std::byte*>(pattern);
  return {bytes, bytes + pattern_size};
}

void add_transfer_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clEnqueueReadBuffer, move_buffer<read, CL_COMMAND_READ_BUFFER, void*>);
  CLSCOPE_ENTRY(clEnqueueWriteBuffer, move_buffer<write, CL_COMMAND_WRITE_BUFFER, const void*>);
  CLSCOPE_ENTRY(clEnqueueReadBufferRect, move_box<read, CL_COMMAND_READ_BUFFER_RECT, void*>);
  CLSCOPE_ENTRY(clEnqueueWriteBufferRect,
                move_box<write, CL_COMMAND_WRITE_BUFFER_RECT, const void*>);
  CLSCOPE_ENTRY(clEnqueueReadImage, move_image<read, CL_COMMAND_READ_IMAGE, void*>);
  CLSCOPE_ENTRY(clEnqueueWriteImage, move_image<write, CL_COMMAND_WRITE_IMAGE, const void*>);
  CLSCOPE_ENTRY(clEnqueueCopyBuffer, copy_buffer);
  CLSCOPE_ENTRY(clEnqueueCopyBufferRect, copy_box);
  CLSCOPE_ENTRY(clEnqueueCopyImage, copy_image);
  CLSCOPE_ENTRY(clEnqueueCopyImageToBuffer, copy_image_to_buffer);
  CLSCOPE_ENTRY(clEnqueueCopyBufferToImage, copy_buffer_to_image);
  CLSCOPE_ENTRY(clEnqueueFillBuffer, fill_buffer);
  CLSCOPE_ENTRY(clEnqueueFillImage, fill_image);
}

}  // namespace clscope::runtime::opencl
