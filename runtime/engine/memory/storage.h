// The bytes behind a memory object. They exist once, in the host's memory; which device holds a
// current copy, and at which address, is kept only for timing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

namespace clscope::runtime {

// Hands out device addresses. They depend only on the order and sizes of the requests.
class AddressSpace {
 public:
  std::uint64_t reserve(std::uint64_t size);
  void release(std::uint64_t address, std::uint64_t size);
  // Makes the next reserve() give `address`, if that range is free. A replay needs this.
  void prefer(std::uint64_t address) { preferred_ = address; }

 private:
  static constexpr std::uint64_t kFirst = std::uint64_t{1} << 32;
  std::map<std::uint64_t, std::uint64_t> free_{{kFirst, std::uint64_t{1} << 47}};  // Start to end.
  std::uint64_t preferred_ = 0;
};

// A range of the platform's device addresses.
class DeviceRange {
 public:
  explicit DeviceRange(std::uint64_t size);
  ~DeviceRange();
  DeviceRange(const DeviceRange&) = delete;
  DeviceRange& operator=(const DeviceRange&) = delete;
  std::uint64_t address() const { return address_; }

 private:
  std::uint64_t size_;
  std::uint64_t address_;
};

class Device;
class Event;

class Storage {
 public:
  static constexpr std::size_t kAlignment = 256;

  // Uses `borrowed` if it is not null, and otherwise allocates zeros. It is in the video memory of
  // `charged`, or without one, in pinned host memory.
  Storage(std::size_t size, void* borrowed, Device* charged);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::uint64_t device_address() const { return range_.address(); }

  static bool is_pinned(const std::byte* host);

  const bool in_host_memory;  // Kernels reach it over the bus.
  bool has_contents = false;
  std::uint64_t current_on = 0;    // A bit for each device. With none, the host has the contents.
  std::shared_ptr<Event> arrival;  // The latest copy that the driver added to bring it somewhere.

 private:
  std::size_t size_;
  DeviceRange range_;
  Device* charged_;
  std::byte* data_ = nullptr;
  void* allocation_ = nullptr;
  std::size_t mapped_bytes_ = 0;
};

}  // namespace clscope::runtime
