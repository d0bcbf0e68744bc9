#include "sim/exec/memory/images.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <fmt/core.h>

#include <bit>

#include "program/argument_block.h"
#include "sim/exec/launch/launch_state.h"
#include "sim/exec/memory/access_log.h"
#include "sim/exec/memory/slow_path.h"
#include "sim/exec/memory/texels.h"

namespace clscope::sim {
namespace {

namespace bits = program::sampler;

const Region& region_of_image(const LaunchState& launch, std::uint32_t parameter) {
  for (std::size_t index = 0; index < launch.kernel.objects.size(); ++index) {
    const program::MemoryObject& object = launch.kernel.objects[index];
    if (object.space == program::Space::image && object.index == parameter)
      return launch.regions[index];
  }
  return launch.region_holding(0);
}

}  // namespace

std::uint32_t sampler_bits(const SamplerBinding& sampler) {
  std::uint32_t mode = bits::kAddressNone;
  if (sampler.addressing == CL_ADDRESS_CLAMP_TO_EDGE) mode = bits::kClampToEdge;
  if (sampler.addressing == CL_ADDRESS_CLAMP) mode = bits::kClamp;
  if (sampler.addressing == CL_ADDRESS_REPEAT) mode = bits::kRepeat;
  if (sampler.addressing == CL_ADDRESS_MIRRORED_REPEAT) mode = bits::kMirroredRepeat;
  return mode | (sampler.normalized ? bits::kNormalized : 0) |
         (sampler.filter == CL_FILTER_LINEAR ? bits::kLinear : bits::kNearest);
}

ImageView view_of(const ImageBinding& image) {
  const TexelFormat format(image.channel_order, image.channel_type);
  const auto [x, y, z] = std::bit_cast<std::array<std::int32_t, 3>>(
      std::array{image.width, image.height, image.depth * image.layers});
  ImageView view{image.memory.host,
                 format.layout(),
                 {x, y, z},
                 {format.bytes(), image.row_pitch, image.slice_pitch}};
  if (image.type == CL_MEM_OBJECT_IMAGE2D || image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
    view.dimensions = 2;
  if (image.type == CL_MEM_OBJECT_IMAGE3D) view.dimensions = 3;
  return view;
}

void log_texels(const MemoryStep& step, Wave& wave, Mask lanes, std::uint32_t parameter,
                const std::uint64_t* offsets, bool is_filtered) {
  Observer* observer = wave.log->observer;
  if (observer != nullptr) wave.log->clear();
  const Region& region = region_of_image(*wave.launch, parameter);
  AccessRecord& record = wave.log->add(step, program::Space::image, region, lanes);
  record.bytes = wave.images[parameter].pitch[0];
  record.is_filtered = is_filtered;
  std::uint64_t* addresses = wave.log->list_addresses(record);
  for (unsigned lane = 0; lane < kLanes; ++lane)
    addresses[lane] = region.start + region.to_device + offsets[lane];
  if (observer != nullptr) observer->before_access(step, wave, region, record);
}

void report_outside_image(const MemoryStep& step, Wave& wave, Mask lanes, std::uint32_t parameter) {
  LaunchState& launch = *wave.launch;
  const unsigned lane = std::countr_zero(lanes);
  const WorkItem item = launch.work_item(wave, lane);
  const bool writes = step.access.kind == program::AccessKind::store;
  const ErrorLog::Place place{ErrorKind::out_of_bounds, step.access.site,
                              launch.name_of(region_of_image(launch, parameter)), writes ? 1U : 0U};
  launch.errors.add(place, item, std::popcount(lanes), [&] {
    const auto at = [&](unsigned axis) {
      return reinterpret_cast<const std::int32_t*>(wave.registers + step.operands[1 + axis])[lane];
    };
    const ImageView image = parameter < wave.image_count ? wave.images[parameter] : ImageView{};
    return fmt::format(
        "out-of-bounds {} at ({}, {}, {}) of image '{}', which is {} x {} x {}, by work-item {}",
        writes ? "write" : "read", at(0), at(1), at(2), place.variable, image.size[0],
        image.size[1], image.size[2], to_text(item));
  });
}

}  // namespace clscope::sim
