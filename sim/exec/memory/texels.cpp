#include "sim/exec/memory/texels.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/interpreter/handlers.h"

namespace clscope::sim {

TexelFormat::TexelFormat(std::uint32_t channel_order, std::uint32_t channel_type) {
  struct Type {
    std::uint32_t name;
    TexelLayout::Encoding encoding;
    std::uint8_t bytes;
  };
  using enum TexelLayout::Encoding;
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
    std::uint8_t channels;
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
  layout_ = {type->encoding, type->bytes, order->channels};
  std::ranges::copy(order->order, layout_.order);
  layout_.fills_alpha = channel_order == CL_INTENSITY;
  layout_.fills_colour = layout_.fills_alpha || channel_order == CL_LUMINANCE;
  layout_.is_srgb = channel_order == CL_sRGBA || channel_order == CL_sBGRA;
  if (!layout_.fills_alpha && std::ranges::count(order->order, TexelLayout::kAlpha) == 0) {
    layout_.border[TexelLayout::kAlpha] =
        type->encoding > real ? 1 : std::bit_cast<std::uint32_t>(1.0F);
  }
}

void TexelFormat::write(std::byte* to, const Texel& texel) const {
  const DefaultFloatMode float_mode;
  host_handlers().write_texel(layout_, texel.data(), to);
}

}  // namespace clscope::sim
