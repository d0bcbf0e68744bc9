// How the driver presents itself. Many programs choose their code by the platform's vendor, the
// extensions and the predefined macros, so --identity amd shows them those of AMD's own driver.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clscope::arch {

struct Device;

enum class Identity : std::uint8_t { clscope, amd };

struct PlatformIdentity {
  const char* name;
  const char* vendor;
  const char* release;  // What follows the version of OpenCL.
  const char* extensions;
  const char* icd_suffix;
};

struct DeviceIdentity {
  std::string release;  // What follows the version of OpenCL.
  std::string driver_version;
  std::vector<std::string> extensions;
  // Goes before a program's own options, and turns the default identity's macros into this one's.
  // Program binaries and captures hold it, so they build alike under either identity.
  std::string build_options;
};

const PlatformIdentity& platform_identity(Identity identity);
DeviceIdentity device_identity(Identity identity, const Device& card);

}  // namespace clscope::arch
