#include "sim/exec/launch/group_size.h"

#include <algorithm>

namespace clscope::sim {

void choose_group(Launch& launch, const program::Kernel& kernel) {
  const bool tiled = launch.dimensions > 1 && launch.global_size[1] > 1 &&
                     std::ranges::count(kernel.parameters, program::ParameterKind::image,
                                        &program::Parameter::kind) > 0;
  const bool writes_image =
      std::ranges::any_of(kernel.parameters, [](const program::Parameter& each) {
        return each.image_access == program::ImageAccess::write_only ||
               each.image_access == program::ImageAccess::read_write;
      });
  if (tiled && writes_image && kernel.max_group_size >= 64 && launch.global_size[0] % 16 == 0 &&
      launch.global_size[1] % 16 == 0) {
    launch.group_size = {8, 8, 1};
    return;
  }
  launch.group_size = {1, 1, 1};
  std::uint32_t room = kernel.max_group_size;
  for (std::uint32_t axis = 0; axis < launch.dimensions; ++axis) {
    std::uint32_t size = tiled && axis == 0 ? std::min(room, 16U) : room;
    const std::uint32_t most = std::min<std::uint64_t>(size, launch.global_size.at(axis));
    for (size = most; launch.global_size.at(axis) % size != 0;) --size;
    if (!kernel.needs_uniform_groups && size < most / 4) size = most;
    launch.group_size.at(axis) = size;
    room /= size;
  }
}

}  // namespace clscope::sim
