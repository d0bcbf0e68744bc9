#include "cli/player/played_memory.h"

#include <fmt/core.h>

#include <algorithm>

namespace clscope::cli {
namespace {

namespace opencl = runtime::opencl;
using namespace launch_file;

cl_mem_flags flags_of(const Buffer& buffer) {
  const cl_mem_flags access = buffer.access == Access::read_only    ? CL_MEM_READ_ONLY
                              : buffer.access == Access::write_only ? CL_MEM_WRITE_ONLY
                                                                    : CL_MEM_READ_WRITE;
  return access | (buffer.in_host_memory ? CL_MEM_ALLOC_HOST_PTR : 0);
}

// An image's width, and then whichever of its height, depth and layers it has.
std::array<std::size_t, 3> sizes_of(const Buffer& image) {
  std::array<std::size_t, 3> sizes{1, 1, 1};
  std::copy(image.shape.rbegin(), image.shape.rend(), sizes.begin());
  return sizes;
}

}  // namespace

// Any data may hold pointers into shared memory, so that is allocated first.
void PlayedMemory::create(const std::vector<Buffer>& buffers) {
  for (const Buffer& buffer : buffers) {
    if (buffer.svm != Svm::none) allocate_shared(buffer, objects_[buffer.name] = load(buffer));
  }
  for (const Buffer& buffer : buffers) {
    Object& object = objects_[buffer.name];
    if (object.shared == nullptr) object = load(buffer);
    std::string& bytes = object.array.bytes;
    if (!buffer.image) to_process_.move_pointers(bytes);
    if (object.shared == nullptr) {
      create_object(buffer, object);
    } else {
      check(cl_.clEnqueueSVMMemcpy(queue_, CL_TRUE, object.shared, bytes.data(), bytes.size(), 0,
                                   nullptr, nullptr),
            buffer.place);
    }
    if (buffer.save.empty() && buffer.expected.kind == DataSource::Kind::none)
      std::string().swap(bytes);
  }
}

PlayedMemory::Object PlayedMemory::load(const Buffer& buffer) const {
  const ElementType type = buffer.type.value_or(ElementType());
  std::size_t elements = buffer.shape.empty() ? 0 : 1;
  for (const std::size_t side : buffer.shape) elements *= side;
  const std::size_t scalars = elements * type.stored_components();
  cl_ulong most_bytes = 0;
  cl_.clGetDeviceInfo(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most_bytes, &most_bytes,
                      nullptr);
  // Let the driver reject a buffer that is too large, before its data takes any time or memory.
  if (scalars * type.bytes > most_bytes)
    make(buffer.place, cl_.clCreateBuffer, context_, 0, scalars * type.bytes, nullptr);

  Array array = make_data(buffer.data, buffer.type, elements);
  if (!array.warning.empty()) fmt::print(stderr, "clscope: {}\n", array.warning);
  if (array.size() % array.type.stored_components() != 0)
    throw LaunchError(buffer.place + ": the data does not fill its last " + array.type.name());
  return {.size = array.bytes.size(), .array = std::move(array)};
}

void PlayedMemory::allocate_shared(const Buffer& buffer, Object& object) {
  const cl_svm_mem_flags flags = flags_of(buffer) |
                                 (buffer.svm != Svm::coarse ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0) |
                                 (buffer.svm == Svm::atomics ? CL_MEM_SVM_ATOMICS : 0);
  opencl::place_next_at(buffer.address);
  object.shared = static_cast<char*>(cl_.clSVMAlloc(context_, flags, object.size, 0));
  if (object.shared == nullptr) check(CL_INVALID_VALUE, buffer.place);
  if (buffer.host_address == 0) return;
  if (to_process_.overlaps(buffer.host_address, object.size)) {
    throw LaunchError(fmt::format("{}: at its 'host_address', '{}' overlaps another buffer",
                                  buffer.place, buffer.name));
  }
  const auto address = reinterpret_cast<std::uint64_t>(object.shared);
  to_process_.add(buffer.host_address, object.size, address);
  to_file_.add(address, object.size, buffer.host_address);
}

void PlayedMemory::create_object(const Buffer& buffer, Object& object) const {
  void* host = buffer.data.kind == DataSource::Kind::none ? nullptr : object.array.bytes.data();
  const cl_mem_flags flags = flags_of(buffer) | (host != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
  opencl::place_next_at(buffer.address);
  cl_mem handle = nullptr;
  if (!buffer.image || buffer.image->type == runtime::ImageType::image1d_buffer) {
    handle = make(buffer.place, cl_.clCreateBuffer, context_, flags, object.size, host);
    opencl::count_as_written(handle);
  }
  if (buffer.image) {
    const cl_image_format format{buffer.image->format.channel_order,
                                 buffer.image->format.channel_type};
    const std::array<std::size_t, 3> sizes = sizes_of(buffer);
    cl_image_desc description{.image_type = static_cast<cl_mem_object_type>(buffer.image->type),
                              .image_width = sizes[0],
                              .image_height = sizes[1],
                              .image_depth = sizes[2],
                              .image_array_size = buffer.shape.front()};
    description.buffer = handle;
    handle = make(buffer.place, cl_.clCreateImage, context_, handle != nullptr ? 0 : flags, &format,
                  &description, handle != nullptr ? nullptr : host);
  }
  object.handle = handle;
}

cl_mem PlayedMemory::part_of(const Object& object, const Argument& argument) const {
  const cl_buffer_region region{
      argument.offset,
      argument.size != 0 ? argument.size : object.size - std::min(object.size, argument.offset)};
  if (object.shared != nullptr) {
    return make(argument.buffer, cl_.clCreateBuffer, context_, CL_MEM_USE_HOST_PTR, region.size,
                object.shared + region.origin);
  }
  return make(argument.buffer, cl_.clCreateSubBuffer, object.handle, 0,
              CL_BUFFER_CREATE_TYPE_REGION, &region);
}

cl_int PlayedMemory::set_argument(cl_kernel kernel, cl_uint index, Argument argument) const {
  if (argument.kind == Argument::Kind::bytes) {
    to_process_.move_pointers(argument.bytes);
    return cl_.clSetKernelArg(kernel, index, argument.bytes.size(), argument.bytes.data());
  }
  void* handle = nullptr;
  if (argument.kind == Argument::Kind::buffer) {
    const Object& object = objects_.at(argument.buffer);
    if (object.shared != nullptr && argument.offset >= object.size) {
      throw LaunchError(fmt::format("the offset {} is not within the {} bytes of '{}'",
                                    argument.offset, object.size, argument.buffer));
    }
    if (object.shared != nullptr && argument.size == 0)
      return cl_.clSetKernelArgSVMPointer(kernel, index, object.shared + argument.offset);
    handle = argument.is_whole_buffer() ? object.handle : part_of(object, argument);
  }
  return cl_.clSetKernelArg(kernel, index, sizeof handle, &handle);
}

cl_int PlayedMemory::share_with(cl_kernel kernel) const {
  std::vector<void*> pointers;
  for (const auto& [name, object] : objects_) {
    if (object.shared != nullptr) pointers.push_back(object.shared);
  }
  if (pointers.empty()) return CL_SUCCESS;
  return cl_.clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                 pointers.size() * sizeof(void*),
                                 static_cast<const void*>(pointers.data()));
}

const Array& PlayedMemory::read(const Buffer& buffer) {
  auto& [handle, shared, size, array] = objects_.at(buffer.name);
  char* const bytes = array.bytes.data();
  if (buffer.image) {
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region = sizes_of(buffer);
    check(cl_.clEnqueueReadImage(queue_, handle, CL_TRUE, origin.data(), region.data(), 0, 0, bytes,
                                 0, nullptr, nullptr),
          buffer.place);
    return array;
  }
  check(shared != nullptr
            ? cl_.clEnqueueSVMMemcpy(queue_, CL_TRUE, bytes, shared, size, 0, nullptr, nullptr)
            : cl_.clEnqueueReadBuffer(queue_, handle, CL_TRUE, 0, size, bytes, 0, nullptr, nullptr),
        buffer.place);
  to_file_.move_pointers(array.bytes);
  return array;
}

}  // namespace clscope::cli
