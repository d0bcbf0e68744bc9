#include "runtime/opencl/platform/device.h"

#include <algorithm>

#include "runtime/opencl/entry.h"
#include "runtime/opencl/memory/memory.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
namespace {

Limits limits_of(const arch::Device& card) {
  constexpr std::uint64_t kSmallestAllowed = std::uint64_t{128} << 20;
  const bool is_terascale = card.core == arch::Core::terascale;
  Limits limits;
  limits.memory_bytes = card.memory_bytes();
  // AMD's drivers let one buffer take a quarter of the memory at first, and later 85%.
  const std::uint64_t share = limits.memory_bytes / 100 * (is_terascale ? 25 : 85) / 4096 * 4096;
  limits.allocation_bytes = std::min(limits.memory_bytes, std::max(share, kSmallestAllowed));
  if (is_terascale) {
    limits.allocation_bytes = std::max(limits.allocation_bytes, limits.memory_bytes / 4);
  }
  // From GCN on, constant data is ordinary memory behind the scalar cache.
  limits.constant_bytes = is_terascale ? 65536 : limits.allocation_bytes;
  limits.has_images = card.features.images;
  limits.write_images = is_terascale ? 8 : 64;
  return limits;
}

void get_device_ids(cl_platform_id handle, cl_device_type type, cl_uint room, cl_device_id* out,
                    cl_uint* count) {
  check_platform(handle);
  require(out != nullptr ? room > 0 : count != nullptr, CL_INVALID_VALUE,
          "there is no room for the answer");
  if (count != nullptr) *count = 0;
  const std::vector<cl_device_id> devices = handles_of(platform().devices_of_type(type));
  if (out != nullptr)
    std::copy_n(devices.begin(), std::min<std::size_t>(room, devices.size()), out);
  if (count != nullptr) *count = devices.size();
}

void create_sub_devices(cl_device_id device, const cl_device_partition_property* /*how*/,
                        cl_uint /*room*/, cl_device_id* /*out*/, cl_uint* /*count*/) {
  refuse(CL_INVALID_VALUE, "the {} cannot be partitioned", Device::from(device)->product());
}

// Root devices are not counted.
void check_device(cl_device_id device) { Device::from(device); }

}  // namespace

Device::Device(arch::Device description, unsigned number, Device* first_chip)
    : card(std::move(description)),
      target(arch::target_of(card)),
      limits(limits_of(card)),
      index(number),
      first_chip_(first_chip) {}

bool Device::has_extension(std::string_view name) const {
  return std::ranges::find(target.extensions, name) != target.extensions.end();
}

void Device::require_images() const {
  require(limits.has_images, CL_INVALID_OPERATION,
          "the {} has no images in OpenCL; the Radeon HD 5870 has", product());
}

void Device::require_opencl_2(const char* feature) const {
  require(has_opencl_2(), CL_INVALID_OPERATION,
          "the {} has no {}, which came with OpenCL 2.0; the Radeon RX 5700 XT has", product(),
          feature);
}

bool Device::has_system_svm() const { return has_opencl_2() && card.features.system_svm; }

Size3 Device::largest_image(cl_mem_object_type type) const {
  if (!limits.has_images) return {};
  constexpr std::size_t kSlices = 2048;
  const std::size_t side = card.core == arch::Core::terascale ? 8192 : 16384;
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D: return {side, 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {std::size_t{1} << 27, 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {side, 1, kSlices};
    case CL_MEM_OBJECT_IMAGE2D: return {side, side, 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {side, side, kSlices};
    default: return {kSlices, kSlices, kSlices};
  }
}

bool Device::takes_image(const ImageLayout& image) const {
  return std::ranges::equal(image.extent, largest_image(image.type), std::less_equal()) &&
         image.extent[0] * image.extent[1] * image.extent[2] * image.pixel_bytes <=
             limits.allocation_bytes;
}

sim::Machine& Device::machine() {
  if (!machine_) {
    machine_ = std::make_unique<sim::Machine>(
        card, first_chip_ == nullptr ? nullptr : &first_chip_->machine());
  }
  return *machine_;
}

void Device::drop_machine(bool trusted) {
  if (!trusted) std::ignore = machine_.release();
  machine_.reset();
}

void add_device_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clGetDeviceIDs, get_device_ids);
  CLSCOPE_ENTRY(clCreateSubDevices, create_sub_devices);
  CLSCOPE_ENTRY(clRetainDevice, check_device);
  CLSCOPE_ENTRY(clReleaseDevice, check_device);
  CLSCOPE_ENTRY(clRetainDeviceEXT, check_device);
  CLSCOPE_ENTRY(clReleaseDeviceEXT, check_device);
}

}  // namespace clscope::runtime
