#include "runtime/opencl/platform/platform.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "arch/catalogue.h"
#include "runtime/engine/compiler/compiler.h"
#include "runtime/opencl/commands/peer.h"
#include "runtime/opencl/driver.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"

namespace clscope::runtime {
namespace {

constexpr std::size_t kMostDevices = 64;  // Storage keeps a bit for each.

void add_devices(Platform& self) {
  std::vector<Ref<Device>> devices;
  for (const std::string& name : self.settings.devices) {
    const arch::Device card = arch::load_device(name, self.settings.changes);
    Device* first_chip = nullptr;
    for (std::uint32_t chip = 0; chip < card.chips; ++chip) {
      if (devices.size() == kMostDevices) throw SettingError("there are more than 64 devices");
      devices.push_back(std::make_shared<Device>(card, devices.size(), first_chip));
      if (first_chip == nullptr) first_chip = devices.back().get();
    }
  }
  self.devices = std::move(devices);
}

void start(Platform& self) {
  try {
    self.settings = settings_from_environment();
    add_devices(self);
  } catch (const std::runtime_error& error) {
    warn(error.what());
  }
  support_folder();  // Before the host can change its working folder.
  guard_against_fork([] {
    platform().scheduler.after_fork();
    platform().recorder.after_fork();
  });
  std::atexit([] { guarded("exit", [] { platform().recorder.finish(); }); });
}

void get_platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  require(platforms != nullptr ? room > 0 : count != nullptr, CL_INVALID_VALUE,
          "there is no room for the answer");
  if (platforms != nullptr) *platforms = platform().handle();
  if (count != nullptr) *count = 1;
}

void get_platform_info(cl_platform_id handle, cl_platform_info name, std::size_t room, void* value,
                       std::size_t* size) {
  check_platform(handle);
  const Answer answer{room, value, size};
  switch (name) {
    case CL_PLATFORM_PROFILE: return answer.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: {
      unsigned version = 120;
      for (const Ref<Device>& device : platform().devices) {
        version = std::max(version, device->target.opencl_version);
      }
      return answer.text(version_text("OpenCL", version) + " clscope " CLSCOPE_VERSION);
    }
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return answer.text("clscope");
    case CL_PLATFORM_EXTENSIONS: return answer.text("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return answer.text("CLSCOPE");
    default: refuse_query(name);
  }
}

void* extension_function(const char* name) {
  if (name == nullptr) return nullptr;
  const std::string_view wanted = name;
  const cl_icd_dispatch& table = dispatch_table();
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(table.clGetPlatformIDs);
  if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(table.clGetPlatformInfo);
  if (wanted == "clGetKernelSubGroupInfoKHR")
    return reinterpret_cast<void*>(table.clGetKernelSubGroupInfoKHR);
  return peer_function(wanted);
}

void* platform_extension_function(cl_platform_id handle, const char* name) {
  const cl_int code =
      guarded("clGetExtensionFunctionAddressForPlatform", [&] { Platform::from(handle); });
  return code == CL_SUCCESS ? extension_function(name) : nullptr;
}

// The compiler is a process of its own, which ends after each build.
void unload_compiler() {}
void unload_platform_compiler(cl_platform_id handle) { Platform::from(handle); }

}  // namespace

Platform& platform() {
  static Platform* instance = nullptr;
  if (instance == nullptr) {
    const auto created = std::make_shared<Platform>();
    created->retain();
    instance = created.get();
    start(*instance);
  }
  return *instance;
}

void check_platform(cl_platform_id handle) {
  if (handle != nullptr) Platform::from(handle);
}

std::vector<Ref<Device>> Platform::devices_of_type(cl_device_type type) const {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                    CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                    CL_DEVICE_TYPE_CUSTOM;
  const bool is_all = (type & CL_DEVICE_TYPE_ALL) == CL_DEVICE_TYPE_ALL;
  require(is_all || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE,
          "{:#x} is not a type of device", type);
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "no card could be loaded");
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return devices;
  require((type & CL_DEVICE_TYPE_DEFAULT) != 0, CL_DEVICE_NOT_FOUND,
          "all of clscope's devices are of CL_DEVICE_TYPE_GPU");
  return {devices.front()};
}

std::string version_text(const char* prefix, unsigned version) {
  return fmt::format("{} {}.{}", prefix, version / 100, version / 10 % 10);
}

void warn(std::string_view message) {
  std::fputs(fmt::format("clscope: {}\n", message).c_str(), stderr);
}

void add_platform_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clGetPlatformIDs, get_platform_ids);
  CLSCOPE_ENTRY(clGetPlatformInfo, get_platform_info);
  CLSCOPE_ENTRY(clUnloadCompiler, unload_compiler);
  CLSCOPE_ENTRY(clUnloadPlatformCompiler, unload_platform_compiler);
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = platform_extension_function;
}

}  // namespace clscope::runtime
