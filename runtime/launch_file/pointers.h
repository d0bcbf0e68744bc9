// Pointers that are stored in data. Shared virtual memory lies at other addresses in each process,
// so a replay must move them. Data has no types, so any aligned 8 bytes whose value lies in an
// allocation, or just past its end, count as a pointer.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>

namespace clscope::launch_file {

class PointerMap {
 public:
  // Adds an allocation that starts at `from`, and whose pointers are to move to `to`.
  void add(std::uint64_t from, std::uint64_t size, std::uint64_t to) { ranges_[from] = {size, to}; }
  // Whether these addresses share a byte with an allocation.
  bool overlaps(std::uint64_t start, std::uint64_t size) const;

  // The starts of the allocations that the data points into.
  std::set<std::uint64_t> targets_of(std::span<const std::byte> data) const;
  void move_pointers(std::span<char> data) const;

 private:
  struct Range {
    std::uint64_t size;
    std::uint64_t to;
  };

  template <class Visit>
  void visit_pointers(std::span<const std::byte> data, const Visit& visit) const;

  std::map<std::uint64_t, Range> ranges_;  // By start.
};

}  // namespace clscope::launch_file
