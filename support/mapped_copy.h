// Bytes that are put aside in a nameless temporary file, and mapped. They take none of the
// process's memory until they are used, and whatever is written to them can be taken back.
#pragma once

#include <cstddef>
#include <span>

namespace clscope::support {

class MappedCopy {
 public:
  // The copy lies `skew` bytes into a page, with a spare page after it. Throws FileError if the
  // temporary folder cannot take it with room to spare.
  MappedCopy(std::span<const std::byte> bytes, std::size_t skew);
  ~MappedCopy();
  MappedCopy(const MappedCopy&) = delete;
  MappedCopy& operator=(const MappedCopy&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }
  // Makes them as they were at first, and gives their memory back.
  void restore();

 private:
  std::span<std::byte> mapping_;
  std::span<std::byte> bytes_;
};

}  // namespace clscope::support
