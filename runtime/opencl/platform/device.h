// cl_device_id: the handle of one of the engine's devices, and what OpenCL offers on it.
#pragma once

#include "runtime/engine/device.h"
#include "runtime/opencl/object.h"

namespace clscope::runtime::opencl {

// Limits that only the API enforces or reports. They are the same on every card.
inline constexpr cl_uint kMostPacketBytes = 1 << 20;
inline constexpr cl_uint kPreferredDeviceQueueBytes = 1 << 18;
inline constexpr cl_uint kImageAlignmentPixels = 256;

class ApiDevice final : public ApiObject<ApiDevice, cl_device_id, CL_INVALID_DEVICE> {
 public:
  static constexpr const char* kNoun = "device";

  explicit ApiDevice(Device& simulated) : device(simulated) {}

  Device& device;
};

inline Device& device_from(cl_device_id handle) { return ApiDevice::from(handle)->device; }
cl_device_id handle_of(const Device& device);
std::vector<cl_device_id> handles_of(std::span<Device* const> devices);

inline bool has_opencl_2(const Device& device) { return device.target.opencl_version >= 200; }
// Each fails the call, and names a card that has the feature.
void require_images(const Device& device);
void require_opencl_2(const Device& device, const char* feature);

}  // namespace clscope::runtime::opencl
