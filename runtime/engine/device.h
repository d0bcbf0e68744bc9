// A simulated device: one chip of a card, with the limits that it reports and enforces.
#pragma once

#include <memory>
#include <vector>

#include "arch/device.h"
#include "arch/identity.h"
#include "program/build.h"
#include "runtime/images/layout.h"

namespace clscope::runtime {

struct Settings;

struct Limits {
  static constexpr std::uint32_t kReadImages = 128;  // Among one kernel's arguments.
  static constexpr std::uint32_t kCounters = 8;      // Atomic counters, likewise.
  static constexpr std::size_t kPrintfBytes = std::size_t{4} << 20;  // Of one launch.

  std::uint64_t memory_bytes = 0;
  std::uint64_t allocation_bytes = 0;  // Of one memory object.
  std::uint64_t constant_bytes = 0;    // Of one __constant argument.
  bool has_system_svm = false;         // Kernels can follow any pointer of the host's process.
  bool has_images = false;
  std::uint32_t write_images = 0;  // Among one kernel's arguments.
};

class Device {
 public:
  // A set of devices is kept as a 64-bit mask.
  static constexpr std::size_t kMostDevices = 64;

  Device(arch::Device description, unsigned number, unsigned first_chip_of_board,
         arch::Identity shown);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const std::string& product() const { return card.product; }
  bool has_extension(std::string_view name) const;
  std::uint64_t free_bytes() const { return limits.memory_bytes - allocated_bytes; }
  // In pixels, rows and slices. All are 0 on a device without images.
  Size3 largest_image(ImageType type) const;
  bool can_hold(const ImageLayout& image) const;

  const arch::Device card;
  const program::Target target;
  const Limits limits;
  const arch::DeviceIdentity identity;
  const unsigned index;       // Among the engine's devices.
  const unsigned first_chip;  // The index of its board's first chip, whose PCIe link it shares.
  std::uint64_t allocated_bytes = 0;
};

using Devices = std::vector<std::unique_ptr<Device>>;

// One device for each chip of each card that the settings name. Throws std::runtime_error.
Devices load_devices(const Settings& settings);

}  // namespace clscope::runtime
