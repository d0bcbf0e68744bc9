// AMD's extensions for direct copies between GPUs: cl_amd_copy_buffer_p2p and
// cl_amd_bus_addressable_memory. Khronos's headers lack their types and constants.
#pragma once

#include "runtime/opencl/memory/memory.h"

namespace clscope::runtime::opencl {

// cl_bus_address_amd
struct BusAddress {
  cl_ulong surface;
  cl_ulong marker;
};

inline constexpr cl_device_info kPeerCountQuery = 0x4088;
inline constexpr cl_device_info kPeersQuery = 0x4089;

// Completes a new buffer that has kBusAddressable or kExternalPhysical. Only the latter, a window
// on another buffer, gets its storage here.
void make_bus_buffer(ApiMemory& buffer, void* host);
std::vector<cl_device_id> peers_of(const Device& device);
// The entry point with this name, or null.
void* peer_function(std::string_view name);

}  // namespace clscope::runtime::opencl
