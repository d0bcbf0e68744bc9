#include "runtime/opencl/platform/platform.h"

#include <algorithm>
#include <cerrno>

#include "runtime/engine/compiler/compiler.h"
#include "runtime/host_clock/control.h"
#include "runtime/opencl/commands/peer.h"
#include "runtime/opencl/driver.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"

namespace clscope::runtime::opencl {
namespace {

Platform* instance = nullptr;

void warn_of_real_clock(HostInterface& host) {
  host.warn(fmt::format(
      "--host-clock simulated has no effect on {}, whose clocks show the simulator's time. It must "
      "start with {} in LD_PRELOAD, and must not be setuid.",
      program_invocation_short_name, (support_folder() / host_clock::kLibrary).string()));
}

void start(Platform& self) {
  try {
    self.settings = settings_from_environment();
    if (self.settings.host_clock == HostClock::simulated && program_clock_control() == nullptr)
      warn_of_real_clock(self.host);
    self.engine.emplace(self.settings, self.host);
    for (const std::unique_ptr<Device>& device : self.engine->devices())
      self.devices.push_back(std::make_shared<ApiDevice>(*device));
  } catch (const std::runtime_error& error) {
    self.host.warn(error.what());
  }
  support_folder();  // It is looked up now, before the host can change its working folder.
  install_fork_handlers([] {
    if (platform().engine) engine().after_fork();
  });
}

void get_platform_ids(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  require(platforms != nullptr ? capacity > 0 : count != nullptr, CL_INVALID_VALUE,
          "there is no room for the answer");
  if (platforms != nullptr) *platforms = platform().handle();
  if (count != nullptr) *count = 1;
}

void get_platform_info(cl_platform_id handle, cl_platform_info name, std::size_t capacity,
                       void* value, std::size_t* size) {
  check_platform(handle);
  const Answer answer{capacity, value, size};
  const arch::PlatformIdentity& identity = platform_identity(platform().settings.identity);
  switch (name) {
    case CL_PLATFORM_PROFILE: return answer.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: {
      unsigned version = 120;
      for (const Ref<ApiDevice>& each : platform().devices) {
        version = std::max(version, each->device.target.opencl_version);
      }
      return answer.text(version_text("OpenCL", version) + " " + identity.release);
    }
    case CL_PLATFORM_NAME: return answer.text(identity.name);
    case CL_PLATFORM_VENDOR: return answer.text(identity.vendor);
    case CL_PLATFORM_EXTENSIONS: return answer.text(identity.extensions);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return answer.text(identity.icd_suffix);
    default: reject_query(name);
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

std::string_view OpenClHost::name_of(Limit limit) const {
  switch (limit) {
    case Limit::group_side: return "CL_DEVICE_MAX_WORK_ITEM_SIZES";
    case Limit::group_size: return "CL_DEVICE_MAX_WORK_GROUP_SIZE";
    case Limit::local_memory: return "CL_DEVICE_LOCAL_MEM_SIZE";
    case Limit::constant_buffer: return "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE";
  }
  return {};
}

void OpenClHost::report_background_exception() { explain_exception("running commands"); }

Platform& platform() {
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

std::vector<Device*> Platform::devices_of_type(cl_device_type type) const {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                    CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                    CL_DEVICE_TYPE_CUSTOM;
  const bool is_all = (type & CL_DEVICE_TYPE_ALL) == CL_DEVICE_TYPE_ALL;
  require(is_all || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE,
          "{:#x} is not a type of device", type);
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "no card could be loaded");
  if ((type & CL_DEVICE_TYPE_GPU) != 0) {
    std::vector<Device*> all;
    all.reserve(devices.size());
    for (const Ref<ApiDevice>& each : devices) all.push_back(&each->device);
    return all;
  }
  require((type & CL_DEVICE_TYPE_DEFAULT) != 0, CL_DEVICE_NOT_FOUND,
          "all of clscope's devices are of CL_DEVICE_TYPE_GPU");
  return {&devices.front()->device};
}

std::string version_text(const char* prefix, unsigned version) {
  return fmt::format("{} {}.{}", prefix, version / 100, version / 10 % 10);
}

void finish_recording() {
  // A signal handler may have called exit() in the middle of one of our calls.
  constexpr std::chrono::seconds kPatience{5};
  if (!lock_comes_free(kPatience)) return;
  guarded("exit", [] {
    if (instance != nullptr && instance->engine) engine().finish_recording();
  });
}

void place_next_at(std::uint64_t device_address) {
  const EngineLock lock;
  if (platform().engine) engine().addresses().prefer(device_address);
}

void add_platform_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clGetPlatformIDs, get_platform_ids);
  CLSCOPE_ENTRY(clGetPlatformInfo, get_platform_info);
  CLSCOPE_ENTRY(clUnloadCompiler, unload_compiler);
  CLSCOPE_ENTRY(clUnloadPlatformCompiler, unload_platform_compiler);
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = platform_extension_function;
}

}  // namespace clscope::runtime::opencl
