#include "sim/exec/launch/group_size.h"

#include <algorithm>

namespace clscope::sim {

void choose_group(Launch& launch, const program::Kernel& kernel) {
  const bool tiled = launch.dimensions > 1 && launch.global_size[1] > 1 &&
                     std::ranges::count(kernel.parameters, program::ParameterKind::image,
                                        &program::Parameter::kind) > 0;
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
