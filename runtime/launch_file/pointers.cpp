#include "runtime/launch_file/pointers.h"

#include <cstring>

namespace clscope::launch_file {

// Calls `visit` with each pointer's offset in the data, its value, and its allocation's start.
template <class Visit>
void PointerMap::visit_pointers(std::span<const std::byte> data, const Visit& visit) const {
  if (ranges_.empty()) return;
  std::uint64_t word = 0;
  for (std::size_t offset = 0; offset + sizeof word <= data.size(); offset += sizeof word) {
    std::memcpy(&word, &data[offset], sizeof word);
    const auto after = ranges_.upper_bound(word);
    if (after == ranges_.begin()) continue;
    const auto& [start, range] = *std::prev(after);
    if (word - start <= range.size) visit(offset, word, start);
  }
}

bool PointerMap::overlaps(std::uint64_t start, std::uint64_t size) const {
  const auto after = ranges_.lower_bound(start + size);
  return after != ranges_.begin() &&
         std::prev(after)->first + std::prev(after)->second.size > start;
}

std::set<std::uint64_t> PointerMap::targets_of(std::span<const std::byte> data) const {
  std::set<std::uint64_t> starts;
  visit_pointers(data,
                 [&](std::size_t, std::uint64_t, std::uint64_t start) { starts.insert(start); });
  return starts;
}

void PointerMap::move_pointers(std::span<char> data) const {
  visit_pointers(std::as_bytes(data),
                 [&](std::size_t offset, std::uint64_t pointer, std::uint64_t start) {
                   const std::uint64_t moved = pointer - start + ranges_.at(start).to;
                   std::memcpy(&data[offset], &moved, sizeof moved);
                 });
}

}  // namespace clscope::launch_file
