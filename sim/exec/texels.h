// Converts between the bytes of a texel and the four 32-bit channels that a kernel sees.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clscope::sim {

// Red, green, blue and alpha: the bits of floats, or integers where the format holds integers.
using Texel = std::array<std::uint32_t, 4>;

class TexelFormat {
 public:
  // From OpenCL's constants. Throws std::invalid_argument for a format that is not simulated.
  TexelFormat(std::uint32_t channel_order, std::uint32_t channel_type);

  unsigned bytes() const { return channel_bytes_ * channels_; }
  bool holds_integers() const {
    return encoding_ == Encoding::signed_integer || encoding_ == Encoding::unsigned_integer;
  }
  // What lies outside an image.
  const Texel& border() const { return border_; }

  Texel read(const std::byte* from) const;
  void write(std::byte* to, const Texel& texel) const;

 private:
  enum class Encoding : std::uint8_t { unorm, snorm, signed_integer, unsigned_integer, real };

  std::uint32_t decode(const std::byte* from) const;
  std::uint32_t encode(std::uint32_t channel) const;

  Encoding encoding_ = Encoding::real;
  unsigned channel_bytes_ = 0;
  unsigned channels_ = 0;
  std::array<std::uint8_t, 4> order_{};  // The channel that each stored one is.
  bool fills_colour_ = false;            // Its one channel is red, green and blue.
  bool fills_alpha_ = false;
  bool is_srgb_ = false;
  Texel border_{};
};

}  // namespace clscope::sim
