#include "sim/exec/texels.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace clscope::sim {
namespace {

constexpr std::uint8_t kAlpha = 3;

std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

std::uint32_t from_srgb(std::uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  return bits_of(value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F));
}

std::uint32_t to_srgb(std::uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  return bits_of(value < 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F);
}

}  // namespace

TexelFormat::TexelFormat(std::uint32_t channel_order, std::uint32_t channel_type) {
  struct Type {
    std::uint32_t name;
    Encoding encoding;
    unsigned bytes;
  };
  using enum Encoding;
  constexpr std::array<Type, 12> kTypes = {{{CL_UNORM_INT8, unorm, 1},
                                            {CL_UNORM_INT16, unorm, 2},
                                            {CL_SNORM_INT8, snorm, 1},
                                            {CL_SNORM_INT16, snorm, 2},
                                            {CL_SIGNED_INT8, signed_integer, 1},
                                            {CL_SIGNED_INT16, signed_integer, 2},
                                            {CL_SIGNED_INT32, signed_integer, 4},
                                            {CL_UNSIGNED_INT8, unsigned_integer, 1},
                                            {CL_UNSIGNED_INT16, unsigned_integer, 2},
                                            {CL_UNSIGNED_INT32, unsigned_integer, 4},
                                            {CL_HALF_FLOAT, real, 2},
                                            {CL_FLOAT, real, 4}}};
  struct Order {
    std::uint32_t name;
    unsigned channels;
    std::array<std::uint8_t, 4> order;
  };
  constexpr std::array<Order, 13> kOrders = {{{CL_R, 1, {0}},
                                              {CL_A, 1, {3}},
                                              {CL_INTENSITY, 1, {0}},
                                              {CL_LUMINANCE, 1, {0}},
                                              {CL_DEPTH, 1, {0}},
                                              {CL_RG, 2, {0, 1}},
                                              {CL_RA, 2, {0, 3}},
                                              {CL_RGBA, 4, {0, 1, 2, 3}},
                                              {CL_BGRA, 4, {2, 1, 0, 3}},
                                              {CL_ARGB, 4, {3, 0, 1, 2}},
                                              {CL_ABGR, 4, {3, 2, 1, 0}},
                                              {CL_sRGBA, 4, {0, 1, 2, 3}},
                                              {CL_sBGRA, 4, {2, 1, 0, 3}}}};
  const auto* type = std::ranges::find(kTypes, channel_type, &Type::name);
  const auto* order = std::ranges::find(kOrders, channel_order, &Order::name);
  if (type == kTypes.end() || order == kOrders.end())
    throw std::invalid_argument("this image format is not simulated");
  encoding_ = type->encoding;
  channel_bytes_ = type->bytes;
  channels_ = order->channels;
  order_ = order->order;
  fills_alpha_ = channel_order == CL_INTENSITY;
  fills_colour_ = fills_alpha_ || channel_order == CL_LUMINANCE;
  is_srgb_ = channel_order == CL_sRGBA || channel_order == CL_sBGRA;
  if (!fills_alpha_ && std::ranges::count(order_, kAlpha) == 0)
    border_[kAlpha] = holds_integers() ? 1 : bits_of(1);
}

std::uint32_t TexelFormat::decode(const std::byte* from) const {
  std::uint32_t bits = std::to_integer<std::uint32_t>(*from);
  if (channel_bytes_ == 2) std::memcpy(&bits, from, 2);
  if (channel_bytes_ == 4) std::memcpy(&bits, from, 4);
  const unsigned spare = 32 - 8 * channel_bytes_;
  const std::int32_t extended = static_cast<std::int32_t>(bits << spare) >> spare;
  const std::uint32_t top = ~0U >> spare;
  switch (encoding_) {
    case Encoding::unorm: return bits_of(static_cast<float>(bits) / top);
    case Encoding::snorm:
      return bits_of(std::max(-1.0F, static_cast<float>(extended) / (top >> 1)));
    case Encoding::signed_integer: return extended;
    case Encoding::unsigned_integer: return bits;
    case Encoding::real: break;
  }
  return channel_bytes_ == 2 ? bits_of(cl_half_to_float(bits)) : bits;
}

std::uint32_t TexelFormat::encode(std::uint32_t channel) const {
  const auto value = std::bit_cast<float>(channel);
  const std::int64_t top = ~0U >> (32 - 8 * channel_bytes_);
  const auto scaled = [&](float lowest, float scale) {
    return std::isnan(value) ? 0 : std::lrint(std::clamp(value, lowest, 1.0F) * scale);
  };
  switch (encoding_) {
    case Encoding::unorm: return scaled(0, top);
    case Encoding::snorm: return scaled(-1, top >> 1);
    case Encoding::signed_integer:
      return std::clamp<std::int64_t>(static_cast<std::int32_t>(channel), ~(top >> 1), top >> 1);
    case Encoding::unsigned_integer: return std::min<std::int64_t>(channel, top);
    case Encoding::real: break;
  }
  return channel_bytes_ == 2 ? cl_half_from_float(value, CL_HALF_RTE) : channel;
}

Texel TexelFormat::read(const std::byte* from) const {
  Texel texel = border_;
  for (unsigned stored = 0; stored < channels_; ++stored) {
    const std::uint32_t value = decode(from + stored * channel_bytes_);
    texel[order_[stored]] = is_srgb_ && order_[stored] != kAlpha ? from_srgb(value) : value;
  }
  if (fills_colour_) texel[1] = texel[2] = texel[0];
  if (fills_alpha_) texel[kAlpha] = texel[0];
  return texel;
}

void TexelFormat::write(std::byte* to, const Texel& texel) const {
  for (unsigned stored = 0; stored < channels_; ++stored) {
    const std::uint32_t value = texel[order_[stored]];
    const std::uint32_t bits =
        encode(is_srgb_ && order_[stored] != kAlpha ? to_srgb(value) : value);
    for (unsigned byte = 0; byte < channel_bytes_; ++byte)
      *to++ = static_cast<std::byte>(bits >> (8 * byte));
  }
}

}  // namespace clscope::sim
