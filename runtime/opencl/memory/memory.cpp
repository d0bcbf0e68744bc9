#include "runtime/opencl/memory/memory.h"

#include <algorithm>
#include <bit>

#include "runtime/opencl/commands/peer.h"
#include "runtime/opencl/driver.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags kHostAccess =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostPointer =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host) {
  const auto buffer = std::make_shared<ApiMemory>();
  buffer->context = Context::from(context);
  check_memory_flags(flags & ~(kBusAddressable | kExternalPhysical));
  require(size > 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  const Device& largest = **std::ranges::max_element(
      buffer->context->devices, {}, [](const auto& each) { return each->limits.allocation_bytes; });
  require(size <= largest.limits.allocation_bytes, CL_INVALID_BUFFER_SIZE,
          "{} bytes exceed the {}'s CL_DEVICE_MAX_MEM_ALLOC_SIZE of {}", size, largest.product(),
          largest.limits.allocation_bytes);
  buffer->set_flags(flags == 0 ? CL_MEM_READ_WRITE : flags);
  buffer->size = size;
  if ((flags & (kBusAddressable | kExternalPhysical)) != 0) make_bus_buffer(*buffer, host);
  if (buffer->storage) return buffer->hand_out();
  check_host_pointer(flags, host);
  if (const Ref<Memory> shared = buffer->context->svm.find(host);
      shared && (flags & CL_MEM_USE_HOST_PTR) != 0) {
    buffer->storage = shared->storage;
    buffer->offset = static_cast<std::byte*>(host) - shared->data();
    buffer->uses_svm = true;
    require(size <= shared->size - buffer->offset, CL_INVALID_BUFFER_SIZE,
            "the buffer is larger than the shared memory under it");
    return buffer->hand_out();
  }
  buffer->allocate(host);
  buffer->storage->starts_unwritten = host == nullptr;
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
  const Ref<ApiMemory> whole = ApiMemory::from(handle);
  require(whole->is_buffer() && !whole->parent && !whole->bus, CL_INVALID_MEM_OBJECT,
          "only a whole buffer can have sub-buffers");
  check_memory_flags(flags);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE,
          "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region");
  const auto& region = *static_cast<const cl_buffer_region*>(info);
  const auto part = std::make_shared<ApiMemory>();
  part->set_flags(flags);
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
  const Ref<ApiMemory> memory = ApiMemory::from(handle);
  ApiMemory::release_handle(handle);
  bool is_held = false;
  for (const ApiMemory* each = memory.get(); each != nullptr; each = each->api_parent())
    is_held = is_held || each->references() > 0;
  if (!is_held) scheduler().note_released(*memory->storage);
  // The host may now wait for a destructor callback, which comes only once the commands that use
  // the object have run.
  const bool has_callbacks =
      !memory->destructor_callbacks.empty() ||
      (memory->parent && !memory->api_parent()->destructor_callbacks.empty());
  if (has_callbacks && memory->references() == 0 && memory.use_count() > 1) {
    scheduler().run_in_background();
  }
}

void get_memory_info(cl_mem handle, cl_mem_info name, std::size_t capacity, void* value,
                     std::size_t* size) {
  const Ref<ApiMemory> memory = ApiMemory::from(handle);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_MEM_TYPE:
      return answer.as<cl_mem_object_type>(
          memory->image  ? static_cast<cl_mem_object_type>(memory->image->type)
          : memory->pipe ? CL_MEM_OBJECT_PIPE
                         : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return answer.as<cl_mem_flags>(memory->flags());
    case CL_MEM_SIZE: return answer.as<std::size_t>(memory->size);
    case CL_MEM_HOST_PTR:
      return answer.as<void*>((memory->flags() & CL_MEM_USE_HOST_PTR) != 0 ? memory->data()
                                                                           : nullptr);
    case CL_MEM_MAP_COUNT: return answer.as<cl_uint>(memory->mappings.size());
    case CL_MEM_REFERENCE_COUNT: return answer.as<cl_uint>(memory->references());
    case CL_MEM_CONTEXT: return answer.as<cl_context>(memory->context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return answer.as<cl_mem>(memory->parent_handle());
    case CL_MEM_OFFSET:
      return answer.as<std::size_t>(
          memory->image || !memory->parent ? 0 : memory->offset - memory->parent->offset);
    case CL_MEM_USES_SVM_POINTER: return answer.as<cl_bool>(memory->uses_svm);
    default: reject_query(name);
  }
}

void set_destructor_callback(cl_mem handle, void(CL_CALLBACK* callback)(cl_mem, void*),
                             void* data) {
  const Ref<ApiMemory> memory = ApiMemory::from(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
  memory->destructor_callbacks.emplace_back([=] { callback(handle, data); });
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

ApiMemory::~ApiMemory() { run_destructor_callbacks(destructor_callbacks); }

void ApiMemory::set_flags(cl_mem_flags flags) {
  flags_ = flags;
  is_read_only = (flags & CL_MEM_READ_ONLY) != 0;
  is_write_only = (flags & CL_MEM_WRITE_ONLY) != 0;
  wraps_host_pointer = (flags & CL_MEM_USE_HOST_PTR) != 0;
  is_window = (flags & kExternalPhysical) != 0;
}

void ApiMemory::allocate(void* host) {
  // AMD's driver keeps a copy of a host pointer's image in video memory.
  const bool is_pinned = (flags_ & CL_MEM_ALLOC_HOST_PTR) != 0 || (wraps_host_pointer && !image);
  void* borrowed = wraps_host_pointer ? host : nullptr;
  storage = is_pinned ? engine().allocate_host_memory(size, borrowed)
                      : engine().allocate_video_memory(size, context->devices, borrowed);
  is_coarse_grained = true;
  if (host != nullptr) storage->residency.initialised_by_host();
}

void ApiMemory::share(const Ref<ApiMemory>& whole, std::size_t origin) {
  cl_mem_flags flags = flags_;
  require((flags & kHostPointer) == 0, CL_INVALID_VALUE,
          "the host pointer flags come from the buffer and may not be given");
  const cl_mem_flags kernel_limit = whole->flags() & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  require(kernel_limit == 0 || (flags & kKernelAccess & ~kernel_limit) == 0, CL_INVALID_VALUE,
          "the flags allow kernels an access that the buffer's flags forbid");
  const cl_mem_flags host_limit = whole->flags() & kHostAccess;
  require(host_limit == 0 || (flags & kHostAccess & ~(host_limit | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_VALUE, "the flags allow the host an access that the buffer's flags forbid");
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess, kHostPointer}) {
    if ((flags & group) == 0) flags |= whole->flags() & group;
  }
  set_flags(flags);
  context = whole->context;
  uses_svm = whole->uses_svm;
  make_view_of(whole, origin);
}

void ApiMemory::require_host_read() const {
  require(peer() == nullptr, CL_INVALID_OPERATION, "a window on a peer's memory cannot be read");
  require((flags_ & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to read it");
}

void ApiMemory::require_host_write() const {
  require((flags_ & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to write it");
}

void count_as_written(cl_mem buffer) {
  const EngineLock lock;
  ApiMemory::from(buffer)->storage->starts_unwritten = false;
}

void add_memory_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateBuffer, create_buffer);
  CLSCOPE_ENTRY(clCreateBufferWithProperties, create_buffer_with_properties);
  CLSCOPE_ENTRY(clCreateSubBuffer, create_sub_buffer);
  CLSCOPE_ENTRY(clRetainMemObject, ApiMemory::retain_handle);
  CLSCOPE_ENTRY(clReleaseMemObject, release_memory);
  CLSCOPE_ENTRY(clGetMemObjectInfo, get_memory_info);
  CLSCOPE_ENTRY(clSetMemObjectDestructorCallback, set_destructor_callback);
}

}  // namespace clscope::runtime::opencl
