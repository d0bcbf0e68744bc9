// cl_device_id: one chip of a card, with the limits that it reports and enforces.
#pragma once

#include <array>

#include "arch/device.h"
#include "runtime/opencl/object.h"
#include "sim/timing/machine.h"

namespace clscope::runtime {

using Size3 = std::array<std::size_t, 3>;
struct ImageLayout;

struct Limits {
  static constexpr cl_uint kParameterBytes = 1024;
  static constexpr cl_uint kConstantArguments = 8;
  static constexpr cl_uint kReadImages = 128;
  static constexpr cl_uint kSamplers = 16;
  static constexpr cl_uint kCounters = 8;
  static constexpr cl_uint kPacketBytes = 1 << 20;
  static constexpr cl_uint kDeviceQueueBytes = 1 << 18;  // The preferred size.
  static constexpr cl_uint kImageAlignmentPixels = 256;
  static constexpr std::size_t kPrintfBytes = std::size_t{4} << 20;

  std::uint64_t memory_bytes = 0;
  std::uint64_t allocation_bytes = 0;
  std::uint64_t constant_bytes = 0;
  bool has_images = false;
  cl_uint write_images = 0;
};

class Device final : public ApiObject<Device, cl_device_id, CL_INVALID_DEVICE> {
 public:
  static constexpr const char* kNoun = "device";

  // The later chips of a board name the first, whose link they share.
  Device(arch::Device description, unsigned number, Device* first_chip);

  const std::string& product() const { return card.product; }
  bool has_extension(std::string_view name) const;
  std::uint64_t free_bytes() const { return limits.memory_bytes - allocated_bytes; }
  std::uint64_t bit() const { return std::uint64_t{1} << index; }
  void require_images() const;
  bool has_opencl_2() const { return target.opencl_version >= 200; }
  void require_opencl_2(const char* feature) const;
  bool has_system_svm() const;
  Size3 largest_image(cl_mem_object_type type) const;
  bool takes_image(const ImageLayout& image) const;
  // Made on first use, since fast mode needs none.
  sim::Machine& machine();
  // Drops the machine with its jobs. One that cannot be trusted is not even destroyed.
  void drop_machine(bool trusted);

  const arch::Device card;
  const program::Target target;
  const Limits limits;
  const unsigned index;
  std::uint64_t allocated_bytes = 0;

 private:
  Device* first_chip_;
  std::unique_ptr<sim::Machine> machine_;
};

}  // namespace clscope::runtime
