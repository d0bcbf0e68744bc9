#include "runtime/engine/device.h"

#include <algorithm>

#include "arch/catalogue.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {
namespace {

Limits limits_of(const arch::Device& card, const program::Target& target) {
  constexpr std::uint64_t kSmallestAllocationLimit = std::uint64_t{128} << 20;
  const arch::FamilyRules::Driver& rules = card.rules().driver;
  Limits limits;
  limits.memory_bytes = card.memory_bytes();
  const std::uint64_t share =
      limits.memory_bytes / 100 * rules.max_allocation_percent / 4096 * 4096;
  // The OpenCL specification asks that one buffer may take a quarter of the memory, and 128 MiB.
  limits.allocation_bytes = std::min(
      limits.memory_bytes, std::max({share, limits.memory_bytes / 4, kSmallestAllocationLimit}));
  limits.constant_bytes =
      rules.constant_buffer_bytes != 0 ? rules.constant_buffer_bytes : limits.allocation_bytes;
  limits.has_system_svm = card.features.system_svm && target.opencl_version >= 200;
  limits.has_images = card.features.images;
  limits.write_images = rules.max_write_images;
  return limits;
}

}  // namespace

Device::Device(arch::Device description, unsigned number, unsigned first_chip_of_board,
               arch::Identity shown)
    : card(std::move(description)),
      target(arch::target_of(card)),
      limits(limits_of(card, target)),
      identity(device_identity(shown, card)),
      index(number),
      first_chip(first_chip_of_board) {}

bool Device::has_extension(std::string_view name) const {
  return std::ranges::count(identity.extensions, name) != 0;
}

Size3 Device::largest_image(ImageType type) const {
  if (!limits.has_images) return {};
  constexpr std::size_t kSlices = 2048;
  const std::size_t side = card.rules().driver.max_image_side;
  switch (type) {
    case ImageType::image1d: return {side, 1, 1};
    case ImageType::image1d_buffer: return {std::size_t{1} << 27, 1, 1};
    case ImageType::image1d_array: return {side, 1, kSlices};
    case ImageType::image2d: return {side, side, 1};
    case ImageType::image2d_array: return {side, side, kSlices};
    default: return {kSlices, kSlices, kSlices};
  }
}

bool Device::can_hold(const ImageLayout& image) const {
  return std::ranges::equal(image.extent, largest_image(image.type), std::less_equal()) &&
         image.extent[0] * image.extent[1] * image.extent[2] * image.pixel_bytes <=
             limits.allocation_bytes;
}

Devices load_devices(const Settings& settings) {
  Devices devices;
  for (const std::string& name : settings.devices) {
    const arch::Device card = arch::load_device(name, settings.changes);
    const unsigned first_chip = devices.size();
    for (std::uint32_t chip = 0; chip < card.chips; ++chip) {
      if (devices.size() == Device::kMostDevices)
        throw SettingError("there are more than 64 devices");
      devices.push_back(
          std::make_unique<Device>(card, devices.size(), first_chip, settings.identity));
    }
  }
  return devices;
}

}  // namespace clscope::runtime
