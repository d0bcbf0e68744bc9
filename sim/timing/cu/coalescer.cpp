#include "sim/timing/cu/coalescer.h"

#include <algorithm>
#include <bit>

namespace clscope::sim::timing {
namespace {

unsigned hash_of(std::uint64_t segment) { return segment * 0x9e3779b97f4a7c15 >> 52; }

}  // namespace

// Whether a lane's segment is new is anyone's guess in a gather, so this has no branch on it.
inline void Coalescer::add(std::uint64_t segment, std::uint32_t offset, std::uint32_t bytes,
                           unsigned group, unsigned& count) {
  Request* const requests = requests_.data();
  requests[count] = {segment};
  std::uint16_t& last = by_hash_[hash_of(segment)];
  unsigned index = std::min<unsigned>(last, count);
  const std::uint64_t found = requests[index].address;
  if ((found != segment) & (hash_of(found) == hash_of(segment))) [[unlikely]] {
    index = 0;
    while (requests[index].address != segment) ++index;
  } else {
    index = __builtin_unpredictable(found == segment) ? index : count;
  }
  last = index;
  count += index == count ? 1 : 0;
  Request& request = requests[index];
  request.bytes += bytes;
  request.sectors |= (2U << (offset + bytes - 1) / kSectorBytes) - (1U << offset / kSectorBytes);
  request.copies += request.last_group != group ? 1 : 0;
  request.last_group = group;
}

std::span<const Request> Coalescer::merge(const AccessRecord& access, std::uint32_t segment_bytes,
                                          unsigned group_lanes) {
  const std::size_t most = 64 * (access.bytes / kSectorBytes + 2) + 1;
  if (requests_.size() < most) requests_.resize(most);
  const bool is_dense = access.addresses == nullptr && access.stride == access.bytes;
  unsigned count = 0;
  for (std::uint64_t lanes = access.lanes; lanes != 0;) {
    const unsigned first = std::countr_zero(lanes);
    // Neighbouring lanes of one group whose bytes follow each other are added in one go.
    const unsigned together = is_dense
                                  ? std::min<unsigned>(std::countr_one(lanes >> first),
                                                       group_lanes - (first & (group_lanes - 1)))
                                  : 1;
    lanes = is_dense ? lanes & ~1ULL << (first + together - 1) : lanes & (lanes - 1);
    std::uint64_t address = access.address(first);
    for (std::uint32_t bytes = together * access.bytes; bytes > 0;) {
      const std::uint32_t offset = address & (segment_bytes - 1);
      const std::uint32_t taken = std::min(bytes, segment_bytes - offset);
      add(address - offset, offset, taken, first & ~(group_lanes - 1), count);
      address += taken;
      bytes -= taken;
    }
  }
  return {requests_.data(), count};
}

bool has_regular_quads(const AccessRecord& access) {
  if (access.addresses == nullptr) return access.stride == 0 || access.stride == access.bytes;
  for (unsigned quad = 0; quad < 64 && access.lanes >> quad != 0; quad += 4) {
    const unsigned lanes = access.lanes >> quad & 0xf;
    if (lanes == 0) continue;
    const unsigned first = std::countr_zero(lanes);
    const std::uint64_t* addresses = access.addresses + quad;
    bool same = true;
    bool consecutive = true;
    for (unsigned lane = first + 1; lane < 4; ++lane) {
      if ((lanes >> lane & 1) == 0) continue;
      same &= addresses[lane] == addresses[first];
      consecutive &= addresses[lane] == addresses[first] + (lane - first) * access.bytes;
    }
    if (!same && !consecutive) return false;
  }
  return true;
}

unsigned most_on_one_address(const AccessRecord& access, const Request& request,
                             std::uint32_t segment_bytes) {
  if (request.bytes <= access.bytes) return 1;
  std::array<std::uint8_t, 64> counts{};  // By dword.
  unsigned most = 1;
  for (std::uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t offset = access.address(std::countr_zero(lanes)) - request.address;
    if (offset < segment_bytes) most = std::max<unsigned>(most, ++counts[offset / 4]);
  }
  return std::min<unsigned>(most, request.bytes / access.bytes);
}

}  // namespace clscope::sim::timing
