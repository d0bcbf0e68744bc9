// cl_platform_id: the one platform, which owns all that the process's contexts share.
#pragma once

#include "runtime/engine/memory/storage.h"
#include "runtime/engine/recording/recorder.h"
#include "runtime/engine/scheduler/scheduler.h"
#include "runtime/engine/settings.h"
#include "runtime/opencl/platform/device.h"

namespace clscope::runtime {

class Platform final : public ApiObject<Platform, cl_platform_id, CL_INVALID_PLATFORM> {
 public:
  static constexpr const char* kNoun = "platform";

  // Refuses when there is none.
  std::vector<Ref<Device>> devices_of_type(cl_device_type type) const;

  Settings settings;
  std::vector<Ref<Device>> devices;  // None if the settings are wrong.
  AddressSpace addresses;
  std::uint32_t queues_made = 0;
  std::map<const std::byte*, std::size_t> pinned;           // The host memory of zero-copy buffers.
  std::map<std::uint64_t, std::weak_ptr<Memory>> resident;  // Bus-addressable buffers.
  Scheduler scheduler;
  Recorder recorder;
};

// Made on first use, under the driver's lock, and never destroyed.
Platform& platform();

// Refuses any handle but null and the platform's own.
void check_platform(cl_platform_id handle);

// "OpenCL 1.2" for 120.
std::string version_text(const char* prefix, unsigned version);

// Writes "clscope: MESSAGE" to standard error.
void warn(std::string_view message);

}  // namespace clscope::runtime
