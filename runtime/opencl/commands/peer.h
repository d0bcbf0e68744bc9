// Direct copies between GPUs: cl_amd_copy_buffer_p2p and cl_amd_bus_addressable_memory.
#pragma once

#include <map>

#include "runtime/opencl/commands/event.h"

namespace clscope::runtime {

// cl_bus_address_amd
struct BusAddress {
  cl_ulong surface;
  cl_ulong marker;
};

inline constexpr cl_mem_flags kBusAddressable = cl_mem_flags{1} << 30;
inline constexpr cl_mem_flags kExternalPhysical = cl_mem_flags{1} << 31;
inline constexpr cl_device_info kPeerCountQuery = 0x4088;
inline constexpr cl_device_info kPeersQuery = 0x4089;

// What a bus-addressable buffer shares with the windows that other devices open on it.
struct BusTarget {
  Device* device = nullptr;  // Set when it is made resident.
  DeviceRange marker{1};
  std::map<cl_uint, Ref<Event>> signals;  // The commands that write each value to the marker.
  std::multimap<cl_uint, Ref<Event>> waiters;
};

// Completes a new buffer that has one of the two flags.
void make_bus_buffer(Memory& buffer, void* host);
std::vector<cl_device_id> peers_of(const Device& device);
// Null for any other name.
void* peer_function(std::string_view name);

}  // namespace clscope::runtime
