#include "runtime/engine/memory/address_space.h"

#include <algorithm>
#include <utility>

#include "runtime/engine/error.h"

namespace clscope::runtime {
namespace {

constexpr std::uint64_t kPageBytes = 4096;

std::uint64_t in_whole_pages(std::uint64_t size) {
  return (std::max<std::uint64_t>(size, 1) + kPageBytes - 1) / kPageBytes * kPageBytes;
}

}  // namespace

std::uint64_t AddressSpace::reserve(std::uint64_t size) {
  size = in_whole_pages(size);
  std::uint64_t address = std::exchange(preferred_, 0);
  auto range = address == 0 ? free_.end() : std::ranges::find_if(free_, [&](const auto& each) {
    return each.first <= address && address < each.second && size <= each.second - address;
  });
  if (range == free_.end()) {
    range = std::ranges::find_if(
        free_, [&](const auto& each) { return each.second - each.first >= size; });
    ensure(range != free_.end(), Failure::allocation_failure,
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
  std::uint64_t end = address + in_whole_pages(size);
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

}  // namespace clscope::runtime
