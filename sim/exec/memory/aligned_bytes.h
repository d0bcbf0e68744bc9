// Zeroed memory that starts on a boundary wide enough for any OpenCL type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace clscope::sim {

class AlignedBytes {
 public:
  AlignedBytes() = default;
  explicit AlignedBytes(std::size_t size) : lines_(size / sizeof(Line) + 1), size_(size) {}

  std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }
  const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }
  std::uint64_t address() const { return reinterpret_cast<std::uint64_t>(data()); }
  std::size_t size() const { return size_; }

 private:
  struct alignas(128) Line {
    std::array<std::byte, 128> bytes{};
  };
  std::vector<Line> lines_;
  std::size_t size_ = 0;
};

}  // namespace clscope::sim
