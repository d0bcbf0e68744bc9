#include "runtime/opencl/commands/peer.h"

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/commands/transfer.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

using std::size_t;

constexpr cl_command_type kWaitSignal = 0x4080;
constexpr cl_command_type kWriteSignal = 0x4081;
constexpr cl_command_type kMakeResident = 0x4082;
constexpr const char* kExtension = "cl_amd_copy_buffer_p2p";

void require_peers(const Device& device) {
  require(device.has_extension(kExtension), CL_INVALID_OPERATION,
          "the {} cannot reach another GPU's memory; the Radeon RX Vega 64 can", device.product());
}

Ref<ApiMemory> bus_buffer(const ApiQueue& queue, cl_mem handle, cl_mem_flags flag, cl_int code) {
  Ref<ApiMemory> buffer = queue.buffer(handle);
  require((buffer->flags() & flag) != 0, code, "the buffer lacks {}",
          flag == kBusAddressable ? "CL_MEM_BUS_ADDRESSABLE_AMD" : "CL_MEM_EXTERNAL_PHYSICAL_AMD");
  return buffer;
}

void copy_to_peer(cl_command_queue handle, cl_mem from, cl_mem to, size_t from_offset,
                  size_t to_offset, size_t size, cl_uint count, const cl_event* list,
                  cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> source = ApiMemory::from(from);
  const Ref<ApiMemory> target = ApiMemory::from(to);
  require(source->is_buffer() && target->is_buffer(), CL_INVALID_MEM_OBJECT,
          "both memory objects must be buffers");
  require(source->context == queue->context || target->context == queue->context,
          CL_INVALID_CONTEXT, "neither buffer belongs to the queue's context");
  const Box read = buffer_range(source, from_offset, size);
  const Box written = buffer_range(target, to_offset, size);
  require(!overlap(read, written), CL_MEM_COPY_OVERLAP, "the source and the target overlap");
  const auto end_at = [&](const ApiMemory& buffer) {
    return PeerEnd{buffer, buffer.context->devices, buffer.context == queue->context};
  };
  const PeerRoute route =
      route_between(end_at(*source), end_at(*target), queue->device, engine().devices());
  require_peers(route.sender);
  require_peers(route.receiver);
  queue->enqueue(CL_COMMAND_COPY_BUFFER, peer_copy_command(read, written, route, engine().pinned()),
                 {count, list, out});
}

void make_resident(cl_command_queue handle, cl_uint buffer_count, cl_mem* buffers, cl_bool blocking,
                   BusAddress* addresses, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  require(buffer_count > 0 && buffers != nullptr && addresses != nullptr, CL_INVALID_OPERATION,
          "there are no buffers, or no place for their addresses");
  Command command;
  for (cl_uint index = 0; index < buffer_count; ++index) {
    const Ref<ApiMemory> buffer =
        bus_buffer(*queue, buffers[index], kBusAddressable, CL_INVALID_OPERATION);
    engine().bus().publish(buffer, queue->device);
    addresses[index] = {buffer->storage->device_address(), buffer->bus->marker.address()};
    command.use(buffer, true, true);
  }
  queue->enqueue(kMakeResident, std::move(command), {count, list, out}, blocking);
}

void wait_for_signal(cl_command_queue handle, cl_mem buffer, cl_uint value, cl_uint count,
                     const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  BusTarget& bus = *bus_buffer(*queue, buffer, kBusAddressable, CL_INVALID_MEM_OBJECT)->bus;
  queue->enqueue(kWaitSignal, wait_signal_command(bus, value), {count, list, out});
}

void write_signal(cl_command_queue handle, cl_mem buffer, cl_uint value, cl_ulong offset,
                  cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Ref<ApiMemory> window =
      bus_buffer(*queue, buffer, kExternalPhysical, CL_INVALID_MEM_OBJECT);
  require(offset <= window->size - std::min(window->size, sizeof value), CL_INVALID_BUFFER_SIZE,
          "offset {} is past the buffer's end", offset);
  queue->enqueue(kWriteSignal, write_signal_command(*window->bus, value, offset),
                 {count, list, out});
}

}  // namespace

void make_bus_buffer(ApiMemory& buffer, void* host) {
  require_peers(*buffer.context->devices.front());
  const cl_mem_flags forbidden = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR |
                                 (buffer.is_window ? kBusAddressable | CL_MEM_COPY_HOST_PTR |
                                                         CL_MEM_READ_ONLY | CL_MEM_READ_WRITE
                                                   : 0);
  require((buffer.flags() & forbidden) == 0, CL_INVALID_VALUE,
          "a buffer on the bus cannot have the flags {:#x}", buffer.flags() & forbidden);
  if (!buffer.is_window) {
    buffer.bus = std::make_shared<BusTarget>(engine().addresses());
    return;
  }
  require(host != nullptr, CL_INVALID_HOST_PTR,
          "the host pointer must point to the peer's addresses");
  const cl_ulong surface = static_cast<const BusAddress*>(host)->surface;
  require(surface != 0 && surface % 4096 == 0, CL_INVALID_HOST_PTR,
          "{:#x} is not the address of a page", surface);
  const Ref<Memory> target = engine().bus().find(surface);
  require(target && buffer.size <= target->size, CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "no resident buffer of {} bytes is at {:#x}", buffer.size, surface);
  buffer.set_flags(buffer.flags() | CL_MEM_WRITE_ONLY);
  buffer.storage = target->storage;
  buffer.bus = target->bus;
}

std::vector<cl_device_id> peers_of(const Device& device) {
  std::vector<cl_device_id> peers;
  for (const std::unique_ptr<Device>& other : engine().devices()) {
    if (other.get() != &device && other->has_extension(kExtension) &&
        device.has_extension(kExtension))
      peers.push_back(handle_of(*other));
  }
  return peers;
}

void* peer_function(std::string_view name) {
#define CLSCOPE_EXTENSION(symbol, function) \
  if (name == #symbol) return reinterpret_cast<void*>(&Entry<#symbol, &(function)>::call)
  CLSCOPE_EXTENSION(clEnqueueCopyBufferP2PAMD, copy_to_peer);
  CLSCOPE_EXTENSION(clEnqueueMakeBuffersResidentAMD, make_resident);
  CLSCOPE_EXTENSION(clEnqueueWaitSignalAMD, wait_for_signal);
  CLSCOPE_EXTENSION(clEnqueueWriteSignalAMD, write_signal);
#undef CLSCOPE_EXTENSION
  return nullptr;
}

}  // namespace clscope::runtime::opencl
