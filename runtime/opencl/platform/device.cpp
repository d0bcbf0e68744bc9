#include "runtime/opencl/platform/device.h"

#include <algorithm>

#include "runtime/opencl/entry.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

void get_device_ids(cl_platform_id handle, cl_device_type type, cl_uint capacity, cl_device_id* out,
                    cl_uint* count) {
  check_platform(handle);
  require(out != nullptr ? capacity > 0 : count != nullptr, CL_INVALID_VALUE,
          "there is no room for the answer");
  if (count != nullptr) *count = 0;
  const std::vector<cl_device_id> devices = handles_of(platform().devices_of_type(type));
  if (out != nullptr)
    std::copy_n(devices.begin(), std::min<std::size_t>(capacity, devices.size()), out);
  if (count != nullptr) *count = devices.size();
}

void create_sub_devices(cl_device_id device, const cl_device_partition_property* /*how*/,
                        cl_uint /*capacity*/, cl_device_id* /*out*/, cl_uint* /*count*/) {
  reject(CL_INVALID_VALUE, "the {} cannot be partitioned", device_from(device).product());
}

// Retaining or releasing a root device only checks its handle.
void check_device(cl_device_id device) { device_from(device); }

}  // namespace

cl_device_id handle_of(const Device& device) { return platform().devices[device.index]->handle(); }

std::vector<cl_device_id> handles_of(std::span<Device* const> devices) {
  std::vector<cl_device_id> handles;
  handles.reserve(devices.size());
  for (const Device* device : devices) handles.push_back(handle_of(*device));
  return handles;
}

void require_images(const Device& device) {
  require(device.limits.has_images, CL_INVALID_OPERATION,
          "the {} has no images in OpenCL; the Radeon HD 5870 has", device.product());
}

void require_opencl_2(const Device& device, const char* feature) {
  require(has_opencl_2(device), CL_INVALID_OPERATION,
          "the {} has no {}, which came with OpenCL 2.0; the Radeon RX 5700 XT has",
          device.product(), feature);
}

void add_device_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clGetDeviceIDs, get_device_ids);
  CLSCOPE_ENTRY(clCreateSubDevices, create_sub_devices);
  CLSCOPE_ENTRY(clRetainDevice, check_device);
  CLSCOPE_ENTRY(clReleaseDevice, check_device);
  CLSCOPE_ENTRY(clRetainDeviceEXT, check_device);
  CLSCOPE_ENTRY(clReleaseDeviceEXT, check_device);
}

}  // namespace clscope::runtime::opencl
