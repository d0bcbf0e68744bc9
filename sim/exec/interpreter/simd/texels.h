// Converts between stored texels and the channels that a kernel sees, for a chunk of lanes.
#pragma once

#include "sim/exec/interpreter/simd/maths.h"

namespace clscope::sim::CLSCOPE_ISA {

using Words = Vector<u32, kChunk>;
using Integers = Vector<i32, kChunk>;
using Floats = Vector<float, kChunk>;
using Encoding = TexelLayout::Encoding;

// Four channels, or a texel's stored bytes as up to four words.
struct Texels {
  Words word[4];
};

inline Floats from_srgb(Floats x) {
  return x <= 0.04045F ? x / 12.92F : exp2_of(2.4F * log2_of((x + 0.055F) / 1.055F));
}

inline Floats to_srgb(Floats x) {
  return x < 0.0031308F ? x * 12.92F : 1.055F * exp2_of(log2_of(x) / 2.4F) - 0.055F;
}

CLSCOPE_INLINE Words decode_channel(const TexelLayout& layout, Words bits) {
  const unsigned spare = 32 - 8 * layout.channel_bytes;
  const u32 top = ~0U >> spare;
  const Integers extended = Integers(bits << spare) >> spare;
  switch (layout.encoding) {
    case Encoding::unorm:
      return Words(convert<float>(Integers(bits & top)) / static_cast<float>(top));
    case Encoding::snorm:
      return Words(greatest(Floats(-1), convert<float>(extended) / static_cast<float>(top >> 1)));
    case Encoding::signed_integer: return Words(extended);
    case Encoding::unsigned_integer: return bits & top;
    case Encoding::real: break;
  }
  return spare != 0 ? Words(convert<float>(as<_Float16>(convert<u16>(bits)))) : bits;
}

CLSCOPE_INLINE Words encode_channel(const TexelLayout& layout, Words channel) {
  const u32 top = ~0U >> (32 - 8 * layout.channel_bytes);
  const auto value = Floats(channel);
  const auto scaled = [&](float lowest, float scale) {
    const Floats bounded = __builtin_elementwise_abs(value) >= 0
                               ? least(greatest(value, Floats(lowest)), Floats(1))
                               : Floats(0);
    return Words(convert<i32>(__builtin_elementwise_roundeven(bounded * scale)));
  };
  switch (layout.encoding) {
    case Encoding::unorm: return scaled(0, top);
    case Encoding::snorm: return scaled(-1, top >> 1) & top;
    case Encoding::signed_integer:
      return Words(least(greatest(Integers(channel), Integers(~(top >> 1))), Integers(top >> 1))) &
             top;
    case Encoding::unsigned_integer: return least(channel, Words(top));
    case Encoding::real: break;
  }
  return layout.channel_bytes == 2 ? convert<u32>(as<u16>(convert<_Float16>(value))) : channel;
}

// Whether the kernel's four channels are the stored words themselves.
CLSCOPE_INLINE bool is_plain(const TexelLayout& layout) {
  return layout.channels == 4 && layout.channel_bytes == 4 &&
         read<u32>(layout.order) == 0x03020100 && layout.encoding >= Encoding::real;
}

// Whether it stores only red, as the kernel sees it.
CLSCOPE_INLINE bool is_plain_red(const TexelLayout& layout) {
  return layout.channels == 1 && layout.channel_bytes == 4 && layout.order[0] == 0 &&
         layout.encoding >= Encoding::real && !layout.fills_colour;
}

inline Texels decode(const TexelLayout& layout, const Texels& stored) {
  Texels texels{{layout.border[0], layout.border[1], layout.border[2], layout.border[3]}};
  for (unsigned index = 0; index < layout.channels; ++index) {
    const unsigned byte = index * layout.channel_bytes;
    const Words value = decode_channel(layout, stored.word[byte / 4] >> (byte % 4 * 8));
    const bool is_curved = layout.is_srgb && layout.order[index] != TexelLayout::kAlpha;
    texels.word[layout.order[index]] = is_curved ? Words(from_srgb(Floats(value))) : value;
  }
  if (layout.fills_colour) texels.word[1] = texels.word[2] = texels.word[0];
  if (layout.fills_alpha) texels.word[TexelLayout::kAlpha] = texels.word[0];
  return texels;
}

inline Texels encode(const TexelLayout& layout, const Texels& texels) {
  Texels stored{};
  for (unsigned index = 0; index < layout.channels; ++index) {
    const unsigned byte = index * layout.channel_bytes;
    const Words value = texels.word[layout.order[index]];
    const bool is_curved = layout.is_srgb && layout.order[index] != TexelLayout::kAlpha;
    stored.word[byte / 4] |=
        encode_channel(layout, is_curved ? Words(to_srgb(Floats(value))) : value) << (byte % 4 * 8);
  }
  return stored;
}

}  // namespace clscope::sim::CLSCOPE_ISA
