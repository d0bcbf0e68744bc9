#include "sim/exec/images.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "program/argument_block.h"

namespace clscope::sim {
namespace {

namespace bits = program::sampler;

// Any coordinate this large is outside every image. A NaN gives the lowest.
std::int32_t whole(float value) {
  constexpr float kFar = 1 << 30;
  return static_cast<std::int32_t>(value > -kFar ? std::min(value, kFar) : -kFar);
}

// The two texels along one axis that a sample mixes, and the share of the second.
struct Span {
  std::array<std::int32_t, 2> texels{};
  float weight = 0;
};

Span span_of(float at, std::int32_t size, std::uint32_t sampler, bool is_linear) {
  const std::uint32_t mode = sampler & bits::kAddressMask;
  if (mode == bits::kRepeat) at -= std::floor(at);
  if (mode == bits::kMirroredRepeat) at = std::fabs(at - 2 * std::nearbyint(at / 2));
  if ((sampler & bits::kNormalized) != 0) at *= size;
  if (is_linear) at -= 0.5F;
  const float below = std::floor(at);
  Span span{{whole(below), whole(below) + 1}, at - below};
  for (std::int32_t& texel : span.texels) {
    if (mode == bits::kRepeat) texel += texel < 0 ? size : (texel >= size ? -size : 0);
    if (mode != bits::kClamp) texel = std::clamp(texel, 0, size - 1);
  }
  return span;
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

Image::Image(const ImageBinding& binding)
    : format_(binding.channel_order, binding.channel_type),
      memory_(binding.memory),
      size_(std::bit_cast<Point>(
          std::array{binding.width, binding.height, binding.depth * binding.layers})),
      pitch_{format_.bytes(), binding.row_pitch, binding.slice_pitch} {
  if (binding.type == CL_MEM_OBJECT_IMAGE2D || binding.type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
    dimensions_ = 2;
  if (binding.type == CL_MEM_OBJECT_IMAGE3D) dimensions_ = 3;
}

bool Image::holds(const Point& point) const {
  const auto along = [&](unsigned axis) { return point[axis] >= 0 && point[axis] < size_[axis]; };
  return along(0) && along(1) && along(2);
}

std::uint64_t Image::offset_of(const Point& point) const {
  std::uint64_t offset = 0;
  for (unsigned axis = 0; axis < 3; ++axis)
    offset += std::clamp(point[axis], 0, size_[axis] - 1) * pitch_[axis];
  return offset;
}

Image::Point Image::with_layer_clamped(Point point) const {
  if (dimensions_ < 3) point[2] = std::clamp(point[2], 0, size_[2] - 1);
  return point;
}

Texel Image::read(const Point& point) const {
  return holds(point) ? format_.read(memory_.host + offset_of(point)) : format_.border();
}

Texel Image::sample(const std::array<float, 3>& at, std::uint32_t sampler, Point& first) const {
  const bool is_linear = (sampler & bits::kLinear) != 0 && !format_.holds_integers();
  std::array<Span, 3> spans;
  first = with_layer_clamped({0, 0, size_[2] > 1 ? whole(std::nearbyint(at[2])) : 0});
  for (unsigned axis = 0; axis < dimensions_; ++axis) {
    spans[axis] = span_of(at[axis], size_[axis], sampler, is_linear);
    first[axis] = spans[axis].texels[0];
  }
  if (!is_linear) return read(first);

  std::array<float, 4> sum{};
  for (unsigned corner = 0; corner < 1U << dimensions_; ++corner) {
    Point point = first;
    float weight = 1;
    for (unsigned axis = 0; axis < dimensions_; ++axis) {
      const unsigned side = corner >> axis & 1;
      point[axis] = spans[axis].texels[side];
      weight *= side != 0 ? spans[axis].weight : 1 - spans[axis].weight;
    }
    const auto texel = std::bit_cast<std::array<float, 4>>(read(point));
    for (unsigned channel = 0; channel < 4; ++channel) sum[channel] += weight * texel[channel];
  }
  return std::bit_cast<Texel>(sum);
}

}  // namespace clscope::sim
