// What the texture unit computes: addressing and filtering, as section 8 of the OpenCL 1.2
// specification defines them.
#pragma once

#include "sim/exec/texels.h"
#include "sim/launch.h"

namespace clscope::sim {

// The sampler as a kernel holds it.
std::uint32_t sampler_bits(const SamplerBinding& sampler);

class Image {
 public:
  // x, y, and z or the layer. An axis that the image lacks is 0.
  using Point = std::array<std::int32_t, 3>;

  explicit Image(const ImageBinding& binding);

  const TexelFormat& format() const { return format_; }
  const BufferBinding& memory() const { return memory_; }
  const Point& size() const { return size_; }
  bool holds(const Point& point) const;
  // Of the texel nearest to the point.
  std::uint64_t offset_of(const Point& point) const;
  // A layer that does not exist stands for the nearest that does.
  Point with_layer_clamped(Point point) const;

  Texel read(const Point& point) const;
  // `first` is set to the first texel read.
  Texel sample(const std::array<float, 3>& at, std::uint32_t sampler, Point& first) const;

 private:
  TexelFormat format_;
  BufferBinding memory_;
  Point size_;
  std::array<std::uint64_t, 3> pitch_;
  unsigned dimensions_ = 1;
};

}  // namespace clscope::sim
