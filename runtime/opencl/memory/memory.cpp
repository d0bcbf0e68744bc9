#include "runtime/opencl/memory/memory.h"

#include <algorithm>
#include <bit>

#include "runtime/opencl/commands/peer.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/memory/svm.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags kHostAccess =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostPointer =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host) {
  const auto buffer = std::make_shared<Memory>();
  buffer->context = Context::from(context);
  check_memory_flags(flags & ~(kBusAddressable | kExternalPhysical));
  require(size > 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  const Device& roomiest = **std::ranges::max_element(
      buffer->context->devices, {}, [](const auto& each) { return each->limits.allocation_bytes; });
  require(size <= roomiest.limits.allocation_bytes, CL_INVALID_BUFFER_SIZE,
          "{} bytes exceed the {}'s CL_DEVICE_MAX_MEM_ALLOC_SIZE of {}", size, roomiest.product(),
          roomiest.limits.allocation_bytes);
  buffer->flags = flags == 0 ? CL_MEM_READ_WRITE : flags;
  buffer->size = size;
  if ((flags & (kBusAddressable | kExternalPhysical)) != 0) make_bus_buffer(*buffer, host);
  if (buffer->storage) return buffer->hand_out();
  check_host_pointer(flags, host);
  if (const Ref<Memory> shared = find_svm(*buffer->context, host);
      shared && (flags & CL_MEM_USE_HOST_PTR) != 0) {
    buffer->storage = shared->storage;
    buffer->offset = static_cast<std::byte*>(host) - shared->data();
    buffer->uses_svm = true;
    require(size <= shared->size - buffer->offset, CL_INVALID_BUFFER_SIZE,
            "the buffer is larger than the shared memory under it");
    return buffer->hand_out();
  }
  buffer->allocate(host);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) std::memcpy(buffer->data(), host, size);
  return buffer->hand_out();
}

cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties* properties,
                                     cl_mem_flags flags, std::size_t size, void* host) {
  require_no_properties(properties);
  return create_buffer(context, flags, size, host);
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* info) {
  const Ref<Memory> whole = Memory::from(handle);
  require(whole->is_buffer() && !whole->parent && !whole->bus, CL_INVALID_MEM_OBJECT,
          "only a whole buffer can have sub-buffers");
  check_memory_flags(flags);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE,
          "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region");
  const auto& region = *static_cast<const cl_buffer_region*>(info);
  const auto part = std::make_shared<Memory>();
  part->flags = flags;
  part->size = region.size;
  part->share(whole, region.origin);
  require(region.origin <= whole->size && region.size <= whole->size - region.origin,
          CL_INVALID_VALUE, "{} bytes from offset {} do not fit in a buffer of {} bytes",
          region.size, region.origin, whole->size);
  require(region.size > 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  require(region.origin % Storage::kAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "offset {} is not a multiple of {} bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN)", region.origin,
          Storage::kAlignment);
  return part->hand_out();
}

void release_memory(cl_mem handle) {
  const Ref<Memory> memory = Memory::from(handle);
  Memory::release_handle(handle);
  // The host may now wait for the callback, which comes only after the commands that use it.
  const bool awaited = !memory->on_destruction.empty() ||
                       (memory->parent && !memory->parent->on_destruction.empty());
  if (awaited && memory->references() == 0 && memory.use_count() > 1) {
    platform().scheduler.hurry();
  }
}

void get_memory_info(cl_mem handle, cl_mem_info name, std::size_t room, void* value,
                     std::size_t* size) {
  const Ref<Memory> memory = Memory::from(handle);
  const Answer answer{room, value, size};
  switch (name) {
    case CL_MEM_TYPE:
      return answer.as<cl_mem_object_type>(memory->image  ? memory->image->type
                                           : memory->pipe ? CL_MEM_OBJECT_PIPE
                                                          : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return answer.as<cl_mem_flags>(memory->flags);
    case CL_MEM_SIZE: return answer.as<std::size_t>(memory->size);
    case CL_MEM_HOST_PTR:
      return answer.as<void*>((memory->flags & CL_MEM_USE_HOST_PTR) != 0 ? memory->data()
                                                                         : nullptr);
    case CL_MEM_MAP_COUNT: return answer.as<cl_uint>(memory->mappings.size());
    case CL_MEM_REFERENCE_COUNT: return answer.as<cl_uint>(memory->references());
    case CL_MEM_CONTEXT: return answer.as<cl_context>(memory->context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return answer.as<cl_mem>(memory->parent ? memory->parent->handle() : nullptr);
    case CL_MEM_OFFSET:
      return answer.as<std::size_t>(
          memory->image || !memory->parent ? 0 : memory->offset - memory->parent->offset);
    case CL_MEM_USES_SVM_POINTER: return answer.as<cl_bool>(memory->uses_svm);
    default: refuse_query(name);
  }
}

void set_destructor_callback(cl_mem handle, void(CL_CALLBACK* callback)(cl_mem, void*),
                             void* data) {
  const Ref<Memory> memory = Memory::from(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
  memory->on_destruction.emplace_back([=] { callback(handle, data); });
}

}  // namespace

void check_memory_flags(cl_mem_flags flags) {
  const cl_mem_flags unknown =
      flags & ~(kKernelAccess | kHostAccess | kHostPointer | CL_MEM_USE_PERSISTENT_MEM_AMD);
  require(unknown == 0, CL_INVALID_VALUE, "{:#x} is not a memory flag", unknown);
  require(std::popcount(flags & kKernelAccess) <= 1, CL_INVALID_VALUE,
          "CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY exclude each other");
  require(std::popcount(flags & kHostAccess) <= 1, CL_INVALID_VALUE,
          "the CL_MEM_HOST_* flags exclude each other");
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kHostPointer) == CL_MEM_USE_HOST_PTR,
          CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

void check_host_pointer(cl_mem_flags flags, const void* host) {
  const bool wanted = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(!wanted || host != nullptr, CL_INVALID_HOST_PTR,
          "the flags ask for a host pointer, but it is null");
  require(wanted || host == nullptr, CL_INVALID_HOST_PTR,
          "a host pointer needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
}

void require_no_properties(const cl_mem_properties* properties) {
  if (properties == nullptr) return;
  require(*properties == 0, CL_INVALID_PROPERTY, "{:#x} is not a property of memory objects",
          *properties);
}

Memory::~Memory() { call_in_reverse(on_destruction); }

Device* Memory::peer() const { return (flags & kExternalPhysical) != 0 ? bus->device : nullptr; }

sim::BufferBinding Memory::binding() const {
  return {.host = data(),
          .size = size,
          .device_address = storage->device_address() + offset,
          .writable = (flags & CL_MEM_READ_ONLY) == 0,
          .in_host_memory = storage->in_host_memory || peer() != nullptr,
          .is_unprotected = (flags & CL_MEM_USE_HOST_PTR) == 0};
}

void Memory::allocate(void* host) {
  const bool pinned = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) != 0;
  Device* charged = nullptr;
  if (!pinned) {
    charged = std::ranges::max_element(context->devices, {}, &Device::free_bytes)->get();
    // Commands that have not run yet may hold buffers that the host has released.
    if (size > charged->free_bytes()) platform().scheduler.catch_up();
    require(size <= charged->free_bytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "{} bytes do not fit: the {} has {} of its {} bytes of memory free", size,
            charged->product(), charged->free_bytes(), charged->limits.memory_bytes);
  }
  storage =
      std::make_shared<Storage>(size, (flags & CL_MEM_USE_HOST_PTR) != 0 ? host : nullptr, charged);
  storage->has_contents = host != nullptr;
}

void Memory::share(const Ref<Memory>& whole, std::size_t origin) {
  require((flags & kHostPointer) == 0, CL_INVALID_VALUE,
          "the host pointer flags come from the buffer and may not be given");
  const cl_mem_flags kernel_limit = whole->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  require(kernel_limit == 0 || (flags & kKernelAccess & ~kernel_limit) == 0, CL_INVALID_VALUE,
          "the flags allow kernels an access that the buffer's flags forbid");
  const cl_mem_flags host_limit = whole->flags & kHostAccess;
  require(host_limit == 0 || (flags & kHostAccess & ~(host_limit | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_VALUE, "the flags allow the host an access that the buffer's flags forbid");
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess, kHostPointer}) {
    if ((flags & group) == 0) flags |= whole->flags & group;
  }
  context = whole->context;
  parent = whole;
  storage = whole->storage;
  uses_svm = whole->uses_svm;
  offset = whole->offset + origin;
}

void Memory::require_host_read() const {
  require(peer() == nullptr, CL_INVALID_OPERATION, "a window on a peer's memory cannot be read");
  require((flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to read it");
}

void Memory::require_host_write() const {
  require((flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to write it");
}

void add_memory_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateBuffer, create_buffer);
  CLSCOPE_ENTRY(clCreateBufferWithProperties, create_buffer_with_properties);
  CLSCOPE_ENTRY(clCreateSubBuffer, create_sub_buffer);
  CLSCOPE_ENTRY(clRetainMemObject, Memory::retain_handle);
  CLSCOPE_ENTRY(clReleaseMemObject, release_memory);
  CLSCOPE_ENTRY(clGetMemObjectInfo, get_memory_info);
  CLSCOPE_ENTRY(clSetMemObjectDestructorCallback, set_destructor_callback);
}

}  // namespace clscope::runtime
