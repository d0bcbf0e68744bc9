// The entry points for shared virtual memory (SVM). Coarse-grain allocations are timed as video
// memory, and fine-grain ones as the host's.
#include <algorithm>
#include <bit>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/commands/transfer.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/platform/platform.h"
#include "runtime/opencl/program/kernel.h"

namespace clscope::runtime::opencl {
namespace {

using std::size_t;

constexpr size_t kLargestAlignment = Storage::kAlignment;

Ref<ApiQueue> svm_queue(cl_command_queue handle) {
  Ref<ApiQueue> queue = ApiQueue::from(handle);
  require_opencl_2(queue->device, "shared virtual memory");
  return queue;
}

// The range is part of an allocation if it starts in one, and otherwise of the host's own memory.
Box range_at(const ApiQueue& queue, const void* pointer, size_t size) {
  const Ref<Memory> memory = queue.context->svm.find(pointer);
  if (!memory) return host_range(pointer, size);
  return buffer_range(memory, static_cast<const std::byte*>(pointer) - memory->data(), size);
}

void* allocate(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  constexpr cl_svm_mem_flags kAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
  void* pointer = nullptr;
  guarded("clSVMAlloc", [&] {
    const Ref<Context> context = Context::from(handle);
    const Device& device = context->require_opencl_2("shared virtual memory");
    const bool is_fine = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
    require((flags & ~(kAccess | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)) == 0 &&
                std::popcount(flags & kAccess) <= 1 &&
                (is_fine || (flags & CL_MEM_SVM_ATOMICS) == 0),
            CL_INVALID_VALUE, "{:#x} is not a set of flags for shared memory", flags);
    require(size > 0 && size <= device.limits.allocation_bytes, CL_INVALID_BUFFER_SIZE,
            "{} bytes are not from 1 to the {}'s CL_DEVICE_MAX_MEM_ALLOC_SIZE of {}", size,
            device.product(), device.limits.allocation_bytes);
    require(std::popcount(alignment) <= 1 && alignment <= kLargestAlignment, CL_INVALID_VALUE,
            "the alignment {} is not a power of two up to {}", alignment, kLargestAlignment);
    const auto memory = std::make_shared<Memory>();
    memory->storage = is_fine ? engine().allocate_host_memory(size)
                              : engine().allocate_video_memory(size, context->devices);
    memory->size = size;
    memory->is_svm = true;
    memory->is_read_only = (flags & CL_MEM_READ_ONLY) != 0;
    memory->has_host_atomics = (flags & CL_MEM_SVM_ATOMICS) != 0;
    pointer = memory->data();
    context->svm.add(memory);
  });
  return pointer;
}

void free_now(cl_context context, void* pointer) {
  guarded("clSVMFree", [&] {
    SvmAllocations& allocations = Context::from(context)->svm;
    const Ref<Memory> memory = allocations.find(pointer);
    require(allocations.remove(pointer) || pointer == nullptr, CL_INVALID_VALUE,
            "the pointer did not come from clSVMAlloc");
    if (memory) scheduler().note_released(*memory->storage);
  });
}

void enqueue_free(cl_command_queue handle, cl_uint pointer_count, void** pointers,
                  void(CL_CALLBACK* callback)(cl_command_queue, cl_uint, void**, void*), void* data,
                  cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = svm_queue(handle);
  require((pointer_count == 0) == (pointers == nullptr), CL_INVALID_VALUE,
          "the list of pointers must be null exactly when its length is 0");
  Command command;
  std::vector<void*> all(pointers, pointers + pointer_count);
  if (callback != nullptr) {
    command.on_finish = [=]() mutable { callback(handle, all.size(), all.data(), data); };
    command.is_host_visible = true;
  } else {
    command.on_start = [all, context = queue->context->handle()] {
      for (void* pointer : all) free_now(context, pointer);
    };
  }
  queue->enqueue(CL_COMMAND_SVM_FREE, std::move(command), {count, list, out});
}

void enqueue_copy(cl_command_queue handle, cl_bool blocking, void* to, const void* from,
                  size_t size, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = svm_queue(handle);
  require(to != nullptr && from != nullptr, CL_INVALID_VALUE, "a pointer is null");
  Command command;
  if (size > 0) {
    const Box source = range_at(*queue, from, size);
    const Box target = range_at(*queue, to, size);
    require(!overlap(source, target), CL_MEM_COPY_OVERLAP, "the source and the target overlap");
    command = copy_command(source, target, engine().pinned());
  }
  queue->enqueue(CL_COMMAND_SVM_MEMCPY, std::move(command), {count, list, out}, blocking);
}

void enqueue_fill(cl_command_queue handle, void* pointer, const void* pattern, size_t pattern_size,
                  size_t size, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = svm_queue(handle);
  require(pointer != nullptr, CL_INVALID_VALUE, "the pointer is null");
  std::vector<std::byte> bytes =
      checked_pattern(pattern, pattern_size, reinterpret_cast<size_t>(pointer), size);
  queue->enqueue(
      CL_COMMAND_SVM_MEMFILL,
      size == 0 ? Command() : fill_command(range_at(*queue, pointer, size), std::move(bytes)),
      {count, list, out});
}

void enqueue_map(cl_command_queue handle, cl_bool blocking, cl_map_flags flags, void* pointer,
                 size_t size, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = svm_queue(handle);
  require(size > 0, CL_INVALID_VALUE, "the size is 0");
  check_map_flags(flags);
  const Box range = range_at(*queue, pointer, size);
  const bool writes = (flags & ~cl_map_flags{CL_MAP_READ}) != 0;
  queue->enqueue(CL_COMMAND_SVM_MAP,
                 map_command(range, flags != CL_MAP_WRITE_INVALIDATE_REGION, writes),
                 {count, list, out}, blocking);
  if (range.memory) range.memory->mappings.push_back({pointer, size, writes});
}

void enqueue_unmap(cl_command_queue handle, void* pointer, cl_uint count, const cl_event* list,
                   cl_event* out) {
  const Ref<ApiQueue> queue = svm_queue(handle);
  Command command;
  if (const Ref<Memory> memory = range_at(*queue, pointer, 1).memory) {
    const auto mapping = std::ranges::find(memory->mappings, pointer, &Mapping::pointer);
    if (mapping != memory->mappings.end()) {
      command = unmap_command(memory, *mapping);
      memory->mappings.erase(mapping);
    }
  }
  queue->enqueue(CL_COMMAND_SVM_UNMAP, std::move(command), {count, list, out});
}

void enqueue_migrate(cl_command_queue handle, cl_uint pointer_count, const void** pointers,
                     const size_t* sizes, cl_mem_migration_flags flags, cl_uint count,
                     const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = svm_queue(handle);
  require(pointer_count > 0 && pointers != nullptr, CL_INVALID_VALUE,
          "the list of pointers is empty");
  std::vector<Ref<Memory>> allocations;
  for (cl_uint index = 0; index < pointer_count; ++index) {
    const Box range =
        range_at(*queue, pointers[index], sizes != nullptr ? std::max<size_t>(sizes[index], 1) : 1);
    require(range.memory != nullptr, CL_INVALID_VALUE, "pointer {} did not come from clSVMAlloc",
            index);
    allocations.push_back(range.memory);
  }
  queue->enqueue(CL_COMMAND_SVM_MIGRATE_MEM, checked_migrate_command(allocations, flags),
                 {count, list, out});
}

void set_pointer_argument(cl_kernel handle, cl_uint index, const void* pointer) {
  const Ref<Kernel> kernel = Kernel::from(handle);
  const Context& context = *kernel->program->context;
  const Device& device = context.require_opencl_2("shared virtual memory");
  const program::Parameter& parameter = kernel->parameter(index);
  require(parameter.kind == program::ParameterKind::global ||
              parameter.kind == program::ParameterKind::constant,
          CL_INVALID_ARG_VALUE, "argument '{}' is not a pointer to global or constant memory",
          parameter.name);
  const Ref<Memory> memory = context.svm.find(pointer);
  require(memory || pointer == nullptr || device.limits.has_system_svm, CL_INVALID_ARG_VALUE,
          "the pointer for '{}' did not come from clSVMAlloc. The {} cannot reach the host's other "
          "memory; an APU such as the A10-7850K can",
          parameter.name, device.product());
  kernel->arguments.values[index] = MemoryArgument{memory, pointer == nullptr, pointer};
}

void set_execution_info(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                        const void* value) {
  const Ref<Kernel> kernel = Kernel::from(handle);
  const Device& device = kernel->program->context->require_opencl_2("shared virtual memory");
  require(value != nullptr, CL_INVALID_VALUE, "the value is null");
  if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS && size % sizeof(void*) == 0) {
    const auto* pointers = static_cast<const void* const*>(value);
    const std::size_t count = size / sizeof(void*);
    kernel->arguments.indirect_pointers.assign(pointers, pointers + count);
    return;
  }
  require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && size == sizeof(cl_bool),
          CL_INVALID_VALUE, "{:#x} with {} bytes is not information that a kernel takes", name,
          size);
  const bool wanted = *static_cast<const cl_bool*>(value) != CL_FALSE;
  require(!wanted || device.limits.has_system_svm, CL_INVALID_OPERATION,
          "the {} has no system-wide shared memory; an APU such as the A10-7850K has",
          device.product());
  kernel->arguments.uses_process_memory = wanted;
}

}  // namespace

void add_svm_entries(cl_icd_dispatch& table) {
  table.clSVMAlloc = allocate;
  table.clSVMFree = free_now;
  CLSCOPE_ENTRY(clEnqueueSVMFree, enqueue_free);
  CLSCOPE_ENTRY(clEnqueueSVMMemcpy, enqueue_copy);
  CLSCOPE_ENTRY(clEnqueueSVMMemFill, enqueue_fill);
  CLSCOPE_ENTRY(clEnqueueSVMMap, enqueue_map);
  CLSCOPE_ENTRY(clEnqueueSVMUnmap, enqueue_unmap);
  CLSCOPE_ENTRY(clEnqueueSVMMigrateMem, enqueue_migrate);
  CLSCOPE_ENTRY(clSetKernelArgSVMPointer, set_pointer_argument);
  CLSCOPE_ENTRY(clSetKernelExecInfo, set_execution_info);
}

}  // namespace clscope::runtime::opencl
