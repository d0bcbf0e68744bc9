#include "runtime/engine/memory/storage.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/engine/lock.h"
#include "runtime/opencl/driver.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
namespace {

constexpr std::uint64_t kDevicePage = 4096;
constexpr std::size_t kSmallestMapping = std::size_t{128} << 10;
constexpr std::size_t kHugePage = std::size_t{2} << 20;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

std::uint64_t device_pages(std::uint64_t size) {
  return round_up(std::max<std::uint64_t>(size, 1), kDevicePage);
}

std::byte* aligned(void* pointer, std::size_t alignment) {
  return reinterpret_cast<std::byte*>(
      round_up(reinterpret_cast<std::uintptr_t>(pointer), alignment));
}

}  // namespace

std::uint64_t AddressSpace::reserve(std::uint64_t size) {
  size = device_pages(size);
  std::uint64_t address = std::exchange(preferred_, 0);
  auto range = address == 0 ? free_.end() : std::ranges::find_if(free_, [&](const auto& each) {
    return each.first <= address && address < each.second && size <= each.second - address;
  });
  if (range == free_.end()) {
    range = std::ranges::find_if(
        free_, [&](const auto& each) { return each.second - each.first >= size; });
    require(range != free_.end(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "no range of {} device addresses is free", size);
    address = range->first;
  }
  const auto [start, end] = *range;
  free_.erase(range);
  if (start < address) free_.emplace(start, address);
  if (address + size < end) free_.emplace(address + size, end);
  return address;
}

void AddressSpace::release(std::uint64_t address, std::uint64_t size) {
  std::uint64_t end = address + device_pages(size);
  if (const auto next = free_.find(end); next != free_.end()) {
    end = next->second;
    free_.erase(next);
  }
  const auto after = free_.lower_bound(address);
  if (after != free_.begin() && std::prev(after)->second == address) {
    std::prev(after)->second = end;
  } else {
    free_.emplace(address, end);
  }
}

void place_next_at(std::uint64_t device_address) {
  const DriverLock lock;
  platform().addresses.prefer(device_address);
}

DeviceRange::DeviceRange(std::uint64_t size)
    : size_(size), address_(platform().addresses.reserve(size)) {}

DeviceRange::~DeviceRange() { platform().addresses.release(address_, size_); }

Storage::Storage(std::size_t size, void* borrowed, Device* charged)
    : in_host_memory(charged == nullptr), size_(size), range_(size), charged_(charged) {
  if (borrowed != nullptr) {
    data_ = static_cast<std::byte*>(borrowed);
  } else if (size < kSmallestMapping) {
    allocation_ = std::calloc(1, size + kAlignment);
    require(allocation_ != nullptr, CL_OUT_OF_HOST_MEMORY, "the host has run out of memory");
    data_ = aligned(allocation_, kAlignment);
  } else {
    const bool huge = size >= kHugePage;
    mapped_bytes_ = huge ? round_up(size, kHugePage) + kHugePage : size;
    allocation_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(allocation_ != MAP_FAILED, CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "the host cannot provide the {} bytes that stand for this video memory", size);
    data_ = aligned(allocation_, huge ? kHugePage : kAlignment);
    if (huge) madvise(data_, round_up(size, kHugePage), MADV_HUGEPAGE);
  }
  if (charged_ != nullptr) charged_->allocated_bytes += size;
  if (in_host_memory) platform().pinned[data_] = size;
}

bool Storage::is_pinned(const std::byte* host) {
  const auto& pinned = platform().pinned;
  const auto after = pinned.upper_bound(host);
  return after != pinned.begin() && host < std::prev(after)->first + std::prev(after)->second;
}

Storage::~Storage() {
  if (charged_ != nullptr) charged_->allocated_bytes -= size_;
  if (in_host_memory) platform().pinned.erase(data_);
  if (mapped_bytes_ > 0) {
    munmap(allocation_, mapped_bytes_);
  } else {
    std::free(allocation_);
  }
}

}  // namespace clscope::runtime
