// The entry points that map, unmap and migrate memory objects.
#include <algorithm>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/commands/transfer.h"
#include "runtime/opencl/entry.h"

namespace clscope::runtime::opencl {
namespace {

using std::size_t;

void* map(ApiQueue& queue, cl_command_type type, ApiMemory& memory, const Box& region,
          cl_map_flags flags, cl_bool blocking, const EventParameters& events) {
  check_map_flags(flags);
  require(memory.peer() == nullptr, CL_INVALID_OPERATION,
          "a window on a peer's memory cannot be mapped");
  const bool writes = (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  if ((flags & CL_MAP_READ) != 0) memory.require_host_read();
  if (writes) memory.require_host_write();
  queue.enqueue(type, map_command(region, flags != CL_MAP_WRITE_INVALIDATE_REGION, writes), events,
                blocking);
  memory.mappings.push_back({region.start, region.bytes(), writes});
  return region.start;
}

void* map_buffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t size, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> memory = queue->buffer(buffer);
  return map(*queue, CL_COMMAND_MAP_BUFFER, *memory, buffer_range(memory, offset, size), flags,
             blocking, {count, list, out});
}

void* map_image(cl_command_queue handle, cl_mem image, cl_bool blocking, cl_map_flags flags,
                const size_t* origin, const size_t* size, size_t* row_pitch, size_t* slice_pitch,
                cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> memory = queue->image(image);
  const Box box = image_box(memory, origin, size);
  const bool has_slices = memory->image->has_slices();
  require(row_pitch != nullptr && (slice_pitch != nullptr || !has_slices), CL_INVALID_VALUE,
          "there is no place for the pitches");
  *row_pitch = box.row_pitch;
  if (slice_pitch != nullptr) *slice_pitch = has_slices ? box.slice_pitch : 0;
  return map(*queue, CL_COMMAND_MAP_IMAGE, *memory, box, flags, blocking, {count, list, out});
}

void unmap(cl_command_queue handle, cl_mem object, void* pointer, cl_uint count,
           const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> memory = queue->memory(object);
  const auto find = [&] { return std::ranges::find(memory->mappings, pointer, &Mapping::pointer); };
  require(find() != memory->mappings.end(), CL_INVALID_VALUE,
          "the pointer is not a mapping of this memory object");
  queue->enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, unmap_command(memory, *find()), {count, list, out});
  // Enqueueing may give up the lock, so the mapping is looked up again.
  if (const auto mapping = find(); mapping != memory->mappings.end()) {
    memory->mappings.erase(mapping);
  }
}

void migrate(cl_command_queue handle, cl_uint object_count, const cl_mem* objects,
             cl_mem_migration_flags flags, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  require(object_count > 0 && objects != nullptr, CL_INVALID_VALUE,
          "the list of memory objects is empty");
  std::vector<Ref<Memory>> all;
  for (cl_mem object : std::span(objects, object_count)) all.push_back(queue->memory(object));
  queue->enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, checked_migrate_command(all, flags),
                 {count, list, out});
}

}  // namespace

void check_map_flags(cl_map_flags flags) {
  require(flags <= (CL_MAP_READ | CL_MAP_WRITE) || flags == CL_MAP_WRITE_INVALIDATE_REGION,
          CL_INVALID_VALUE, "{:#x} is not a set of map flags", flags);
}

Command checked_migrate_command(std::span<const Ref<Memory>> objects,
                                cl_mem_migration_flags flags) {
  require((flags &
           ~cl_bitfield{CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED}) == 0,
          CL_INVALID_VALUE, "{:#x} is not a set of migration flags", flags);
  return migrate_command(objects, (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0,
                         (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0);
}

void add_mapping_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clEnqueueMapBuffer, map_buffer);
  CLSCOPE_ENTRY(clEnqueueMapImage, map_image);
  CLSCOPE_ENTRY(clEnqueueUnmapMemObject, unmap);
  CLSCOPE_ENTRY(clEnqueueMigrateMemObjects, migrate);
}

}  // namespace clscope::runtime::opencl
