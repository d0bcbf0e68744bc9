// Image and sampler arguments, as the handlers take them.
#pragma once

#include "sim/exec/image_view.h"
#include "sim/launch.h"

namespace clscope::sim {

std::uint32_t sampler_bits(const SamplerBinding& sampler);
ImageView view_of(const ImageBinding& image);

}  // namespace clscope::sim
