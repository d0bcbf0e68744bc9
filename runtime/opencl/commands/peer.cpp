#include "runtime/opencl/commands/peer.h"

#include <bit>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/commands/transfer.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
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

Ref<Memory> bus_buffer(const Queue& queue, cl_mem handle, cl_mem_flags flag, cl_int code) {
  Ref<Memory> buffer = queue.buffer(handle);
  require((buffer->flags & flag) != 0, code, "the buffer lacks {}",
          flag == kBusAddressable ? "CL_MEM_BUS_ADDRESSABLE_AMD" : "CL_MEM_EXTERNAL_PHYSICAL_AMD");
  return buffer;
}

// Where the buffer is or, failing that, a device of its context, `avoided` only if it must be.
Device& holder_of(const Memory& buffer, const Device* avoided) {
  if (const std::uint64_t bits =
          buffer.storage->current_on & ~(avoided != nullptr ? avoided->bit() : 0)) {
    return *platform().devices[std::countr_zero(bits)];
  }
  const auto& devices = buffer.context->devices;
  return devices.front().get() == avoided ? *devices.back() : *devices.front();
}

void copy_to_peer(cl_command_queue handle, cl_mem from, cl_mem to, size_t from_offset,
                  size_t to_offset, size_t size, cl_uint count, const cl_event* list,
                  cl_event* out) {
  const Ref<Queue> queue = Queue::from(handle);
  const Ref<Memory> source = Memory::from(from);
  const Ref<Memory> target = Memory::from(to);
  require(source->is_buffer() && target->is_buffer(), CL_INVALID_MEM_OBJECT,
          "both memory objects must be buffers");
  require(source->context == queue->context || target->context == queue->context,
          CL_INVALID_CONTEXT, "neither buffer belongs to the queue's context");
  const Region read = buffer_range(source, from_offset, size);
  const Region written = buffer_range(target, to_offset, size);
  require(!overlap(read, written), CL_MEM_COPY_OVERLAP, "the source and the target overlap");
  const std::uint64_t held_on = source->storage->current_on;
  const bool starts_here =
      source->context == queue->context && (held_on == 0 || (held_on & queue->device->bit()) != 0);
  Device& sender = starts_here ? *queue->device : holder_of(*source, nullptr);
  Device& receiver = !starts_here && target->context == queue->context
                         ? *queue->device
                         : holder_of(*target, &sender);
  require_peers(sender);
  require_peers(receiver);
  Command command = copy_command(read, written);
  command.device = &sender;
  command.uses.back().device = &receiver;
  if (&sender != &receiver && command.transfer &&
      command.transfer->kind == sim::TransferKind::on_device) {
    command.transfer->kind = sim::TransferKind::to_peer;
  }
  queue->enqueue(CL_COMMAND_COPY_BUFFER, std::move(command), {count, list, out});
}

void make_resident(cl_command_queue handle, cl_uint buffer_count, cl_mem* buffers, cl_bool blocking,
                   BusAddress* addresses, cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<Queue> queue = Queue::from(handle);
  require(buffer_count > 0 && buffers != nullptr && addresses != nullptr, CL_INVALID_OPERATION,
          "there are no buffers, or no place for their addresses");
  auto& resident = platform().resident;
  std::erase_if(resident, [](const auto& entry) { return entry.second.expired(); });
  Command command;
  for (cl_uint index = 0; index < buffer_count; ++index) {
    const Ref<Memory> buffer =
        bus_buffer(*queue, buffers[index], kBusAddressable, CL_INVALID_OPERATION);
    buffer->bus->device = queue->device.get();
    addresses[index] = {buffer->storage->device_address(), buffer->bus->marker.address()};
    resident[addresses[index].surface] = buffer;
    command.use(buffer, true, true);
  }
  queue->enqueue(kMakeResident, std::move(command), {count, list, out}, blocking);
}

// A marker's values keep rising, so a wait ends with the first write of at least its value.
void wait_for_signal(cl_command_queue handle, cl_mem buffer, cl_uint value, cl_uint count,
                     const cl_event* list, cl_event* out) {
  const Ref<Queue> queue = Queue::from(handle);
  BusTarget& bus = *bus_buffer(*queue, buffer, kBusAddressable, CL_INVALID_MEM_OBJECT)->bus;
  Command command;
  command.on_enqueue = [&](const Ref<Event>& event) {
    if (const auto signal = bus.signals.lower_bound(value); signal != bus.signals.end()) {
      Scheduler::order(*signal->second, event, true);
      bus.signals.erase(bus.signals.begin(), signal);
    } else if (value > 0) {
      ++event->waiting_for;
      bus.waiters.emplace(value, event);
    }
  };
  queue->enqueue(kWaitSignal, std::move(command), {count, list, out});
}

void write_signal(cl_command_queue handle, cl_mem buffer, cl_uint value, cl_ulong offset,
                  cl_uint count, const cl_event* list, cl_event* out) {
  const Ref<Queue> queue = Queue::from(handle);
  const Ref<Memory> window = bus_buffer(*queue, buffer, kExternalPhysical, CL_INVALID_MEM_OBJECT);
  require(offset <= window->size - std::min(window->size, sizeof value), CL_INVALID_BUFFER_SIZE,
          "offset {} is past the buffer's end", offset);
  BusTarget& bus = *window->bus;
  Command command;
  command.transfer = {sim::TransferKind::to_peer, sizeof value, true, bus.marker.address()};
  command.on_enqueue = [&](const Ref<Event>& event) {
    if (offset != 0) return;  // Only the marker itself is waited for.
    bus.signals.emplace(value, event);
    for (; !bus.waiters.empty() && bus.waiters.begin()->first <= value;
         bus.waiters.erase(bus.waiters.begin())) {
      Scheduler::order(*event, bus.waiters.begin()->second, true);
      --bus.waiters.begin()->second->waiting_for;
    }
  };
  queue->enqueue(kWriteSignal, std::move(command), {count, list, out});
}

}  // namespace

void make_bus_buffer(Memory& buffer, void* host) {
  require_peers(*buffer.context->devices.front());
  const bool is_window = (buffer.flags & kExternalPhysical) != 0;
  const cl_mem_flags forbidden =
      CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR |
      (is_window ? kBusAddressable | CL_MEM_COPY_HOST_PTR | CL_MEM_READ_ONLY | CL_MEM_READ_WRITE
                 : 0);
  require((buffer.flags & forbidden) == 0, CL_INVALID_VALUE,
          "a buffer on the bus cannot have the flags {:#x}", buffer.flags & forbidden);
  if (!is_window) {
    buffer.bus = std::make_shared<BusTarget>();
    return;
  }
  require(host != nullptr, CL_INVALID_HOST_PTR,
          "the host pointer must point to the peer's addresses");
  const cl_ulong surface = static_cast<const BusAddress*>(host)->surface;
  require(surface != 0 && surface % 4096 == 0, CL_INVALID_HOST_PTR,
          "{:#x} is not the address of a page", surface);
  const auto found = platform().resident.find(surface);
  const Ref<Memory> target = found == platform().resident.end() ? nullptr : found->second.lock();
  require(target && buffer.size <= target->size, CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "no resident buffer of {} bytes is at {:#x}", buffer.size, surface);
  buffer.flags |= CL_MEM_WRITE_ONLY;
  buffer.storage = target->storage;
  buffer.bus = target->bus;
}

std::vector<cl_device_id> peers_of(const Device& device) {
  std::vector<cl_device_id> peers;
  for (const Ref<Device>& other : platform().devices) {
    if (other.get() != &device && other->has_extension(kExtension) &&
        device.has_extension(kExtension))
      peers.push_back(other->handle());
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

}  // namespace clscope::runtime
