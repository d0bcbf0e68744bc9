// OpenCL's image formats.
#pragma once

#include <array>

#include "sim/exec/memory/image_view.h"

namespace clscope::sim {

using Texel = std::array<std::uint32_t, 4>;

class TexelFormat {
 public:
  // From OpenCL's constants. Throws std::invalid_argument for a format that is not simulated.
  TexelFormat(std::uint32_t channel_order, std::uint32_t channel_type);

  const TexelLayout& layout() const { return layout_; }
  unsigned bytes() const { return layout_.channel_bytes * layout_.channels; }
  // As a kernel's write would store it.
  void write(std::byte* to, const Texel& texel) const;

 private:
  TexelLayout layout_;
};

}  // namespace clscope::sim
