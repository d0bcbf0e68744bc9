// Mapping and migration. The bytes never move, since the host's copy is the only one, but the
// transfers that a card would make are timed.
#include <algorithm>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/commands/transfer.h"
#include "runtime/opencl/entry.h"

namespace clscope::runtime {
namespace {

using std::size_t;

void* map(Queue& queue, cl_command_type type, const Region& region, cl_map_flags flags,
          cl_bool blocking, const Waits& waits) {
  Memory& memory = *region.memory;
  check_map_flags(flags);
  require(memory.peer() == nullptr, CL_INVALID_OPERATION,
          "a window on a peer's memory cannot be mapped");
  const bool writes = (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  if ((flags & CL_MAP_READ) != 0) memory.require_host_read();
  if (writes) memory.require_host_write();
  queue.enqueue(type, map_command(region, flags), waits, blocking);
  memory.mappings.push_back({region.start, region.bytes(), writes});
  return region.start;
}

void* map_buffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t size, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<Queue> queue = Queue::from(handle);
  return map(*queue, CL_COMMAND_MAP_BUFFER, buffer_range(queue->buffer(buffer), offset, size),
             flags, blocking, {count, list, out});
}

void* map_image(cl_command_queue handle, cl_mem image, cl_bool blocking, cl_map_flags flags,
                const size_t* origin, const size_t* size, size_t* row_pitch, size_t* slice_pitch,
                cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<Queue> queue = Queue::from(handle);
  const Region box = image_box(queue->image(image), origin, size);
  const bool has_slices = box.memory->image->has_slices();
  require(row_pitch != nullptr && (slice_pitch != nullptr || !has_slices), CL_INVALID_VALUE,
          "there is no place for the pitches");
  *row_pitch = box.row_pitch;
  if (slice_pitch != nullptr) *slice_pitch = has_slices ? box.slice_pitch : 0;
  return map(*queue, CL_COMMAND_MAP_IMAGE, box, flags, blocking, {count, list, out});
}

void unmap(cl_command_queue handle, cl_mem object, void* pointer, cl_uint count,
           const cl_event* list, cl_event* out) {
  const Ref<Queue> queue = Queue::from(handle);
  const Ref<Memory> memory = queue->memory(object);
  const auto find = [&] { return std::ranges::find(memory->mappings, pointer, &Mapping::pointer); };
  require(find() != memory->mappings.end(), CL_INVALID_VALUE,
          "the pointer is not a mapping of this memory object");
  queue->enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, unmap_command(memory, *find()), {count, list, out});
  if (const auto mapping = find(); mapping != memory->mappings.end()) {
    memory->mappings.erase(mapping);
  }
}

void migrate(cl_command_queue handle, cl_uint object_count, const cl_mem* objects,
             cl_mem_migration_flags flags, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<Queue> queue = Queue::from(handle);
  require(object_count > 0 && objects != nullptr, CL_INVALID_VALUE,
          "the list of memory objects is empty");
  std::vector<Ref<Memory>> all;
  for (cl_mem object : std::span(objects, object_count)) all.push_back(queue->memory(object));
  queue->enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, migrate_command(all, flags), {count, list, out});
}

// The driver maps through pinned memory.
Command timed_only(Command command) {
  command.action = nullptr;
  if (command.transfer) command.transfer->pinned = true;
  return command;
}

}  // namespace

void check_map_flags(cl_map_flags flags) {
  require(flags <= (CL_MAP_READ | CL_MAP_WRITE) || flags == CL_MAP_WRITE_INVALIDATE_REGION,
          CL_INVALID_VALUE, "{:#x} is not a set of map flags", flags);
}

Command map_command(const Region& region, cl_map_flags flags) {
  if (flags == CL_MAP_WRITE_INVALIDATE_REGION) return {};
  return timed_only(copy_command(region, {}));
}

Command unmap_command(const Ref<Memory>& memory, const Mapping& mapping) {
  if (!mapping.for_writing) return {};
  Region region = host_range(mapping.pointer, mapping.bytes);
  const Region host = region;
  region.memory = memory;
  return timed_only(copy_command(host, region));
}

Command migrate_command(const std::vector<Ref<Memory>>& objects, cl_mem_migration_flags flags) {
  require((flags &
           ~cl_bitfield{CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED}) == 0,
          CL_INVALID_VALUE, "{:#x} is not a set of migration flags", flags);
  const bool keeps = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0;
  const bool to_host = (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0;
  Command command;
  std::uint64_t bytes_to_host = 0;
  for (const Ref<Memory>& memory : objects) {
    command.use(memory, keeps && !to_host, !keeps && !to_host);
    if (keeps && to_host && !memory->storage->in_host_memory) bytes_to_host += memory->size;
  }
  if (bytes_to_host > 0) command.transfer = {sim::TransferKind::to_host, bytes_to_host, true};
  return command;
}

void add_mapping_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clEnqueueMapBuffer, map_buffer);
  CLSCOPE_ENTRY(clEnqueueMapImage, map_image);
  CLSCOPE_ENTRY(clEnqueueUnmapMemObject, unmap);
  CLSCOPE_ENTRY(clEnqueueMigrateMemObjects, migrate);
}

}  // namespace clscope::runtime
