// Image and sampler arguments, as the handlers take them.
#pragma once

#include "sim/exec/launch/launch.h"
#include "sim/exec/memory/image_view.h"

namespace clscope::sim {

std::uint32_t sampler_bits(const SamplerBinding& sampler);
ImageView view_of(const ImageBinding& image);

}  // namespace clscope::sim
