// Device addresses, which are what timing sees. They depend only on the order and sizes of the
// requests, and never on the host's allocator, so that cycles are the same on every run.
#pragma once

#include <cstdint>
#include <map>

namespace clscope::runtime {

// A first-fit allocator of whole pages.
class AddressSpace {
 public:
  // Throws EngineError when no free range is large enough.
  std::uint64_t reserve(std::uint64_t size);
  void release(std::uint64_t address, std::uint64_t size);
  // Makes the next reserve() give `address`, if that range is free. A replayed launch needs the
  // addresses that it was captured with to take the same time.
  void prefer(std::uint64_t address) { preferred_ = address; }

 private:
  static constexpr std::uint64_t kFirst = std::uint64_t{1} << 32;
  std::map<std::uint64_t, std::uint64_t> free_{{kFirst, std::uint64_t{1} << 47}};  // Start to end.
  std::uint64_t preferred_ = 0;
};

// A range of addresses that is reserved for as long as this object lives.
class AddressRange {
 public:
  AddressRange(AddressSpace& space, std::uint64_t size)
      : space_(space), size_(size), address_(space.reserve(size)) {}
  ~AddressRange() { space_.release(address_, size_); }
  AddressRange(const AddressRange&) = delete;
  AddressRange& operator=(const AddressRange&) = delete;

  std::uint64_t address() const { return address_; }

 private:
  AddressSpace& space_;
  std::uint64_t size_;
  std::uint64_t address_;
};

}  // namespace clscope::runtime
