// An image as the texture unit sees it. Plain data, for the same reason as in step.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clscope::sim {

// Channels are numbered red, green, blue, alpha. A kernel sees each as 32 bits: a float, or an
// integer where the format holds integers.
struct TexelLayout {
  enum class Encoding : std::uint8_t { unorm, snorm, real, signed_integer, unsigned_integer };
  static constexpr unsigned kAlpha = 3;

  Encoding encoding = Encoding::real;
  std::uint8_t channel_bytes = 0;
  std::uint8_t channels = 0;
  std::uint8_t order[4]{};    // The channel that each stored one is.
  bool fills_colour = false;  // Its one channel is red, green and blue.
  bool fills_alpha = false;
  bool is_srgb = false;
  std::uint32_t border[4]{};  // What lies outside the image.
};

// The axes are x, y, and z or the layer. An axis that the image lacks has size 1.
struct ImageView {
  std::byte* texels = nullptr;  // Null for a parameter that is no image.
  TexelLayout layout;
  std::int32_t size[3]{};
  std::uint64_t pitch[3]{};
  unsigned dimensions = 1;
};

}  // namespace clscope::sim
