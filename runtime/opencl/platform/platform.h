// cl_platform_id: the one platform. It reads the settings from the environment, and owns the engine
// that all the process's contexts share.
#pragma once

#include <optional>

#include "runtime/engine/engine.h"
#include "runtime/opencl/platform/device.h"

namespace clscope::runtime::opencl {

// Makes the engine's messages name limits by their OpenCL queries.
class OpenClHost final : public HostInterface {
 public:
  std::string_view name_of(Limit limit) const override;
  void report_background_exception() override;
};

class Platform final : public ApiObject<Platform, cl_platform_id, CL_INVALID_PLATFORM> {
 public:
  static constexpr const char* kNoun = "platform";

  // Fails the call when there is none.
  std::vector<Device*> devices_of_type(cl_device_type type) const;

  Settings settings;
  OpenClHost host;
  // With a wrong setting or card, there is no engine and no device.
  std::optional<Engine> engine;
  std::vector<Ref<ApiDevice>> devices;  // In the engine's order.
};

// Made on first use, under the lock, and never destroyed.
Platform& platform();

// Whoever has a device, or an object that needs one, may call these.
inline Engine& engine() { return *platform().engine; }
inline CommandScheduler& scheduler() { return engine().scheduler(); }

// Rejects any handle but null and the platform's own.
void check_platform(cl_platform_id handle);

// "OpenCL 1.2" for 120.
std::string version_text(const char* prefix, unsigned version);

}  // namespace clscope::runtime::opencl
