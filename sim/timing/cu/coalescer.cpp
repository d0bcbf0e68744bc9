#include "sim/timing/cu/coalescer.h"

#include <algorithm>
#include <bit>

namespace clscope::sim::timing {
namespace {

unsigned hash_of(std::uint64_t segment) { return segment * 0x9e3779b97f4a7c15 >> 54; }

}  // namespace

void Coalescer::add(std::uint64_t address, std::uint32_t bytes, unsigned group) {
  while (bytes > 0) {
    const std::uint32_t offset = address & (segment_bytes_ - 1);
    const std::uint32_t taken = std::min(bytes, segment_bytes_ - offset);
    const std::uint64_t segment = address - offset;
    std::uint16_t& index = by_hash_[hash_of(segment)];
    if (index >= requests_.size() || hash_of(requests_[index].address) != hash_of(segment)) {
      index = requests_.size();
    } else if (requests_[index].address != segment) {
      index = std::ranges::find(requests_, segment, &Request::address) - requests_.begin();
    }
    if (index == requests_.size()) requests_.push_back({segment});
    Request& request = requests_[index];
    request.bytes += taken;
    request.sectors |= (2U << (offset + taken - 1) / kSectorBytes) - (1U << offset / kSectorBytes);
    request.copies += request.last_group != group ? 1 : 0;
    request.last_group = group;
    address += taken;
    bytes -= taken;
  }
}

std::span<const Request> Coalescer::merge(const AccessRecord& access, std::uint32_t segment_bytes,
                                          unsigned group_lanes) {
  requests_.clear();
  segment_bytes_ = segment_bytes;
  const bool is_dense = access.addresses == nullptr && access.stride == access.bytes;
  // Neighbouring lanes of one group whose bytes follow each other are added in one go.
  for (std::uint64_t lanes = access.lanes; lanes != 0;) {
    const unsigned first = std::countr_zero(lanes);
    const std::uint64_t address = access.address(first);
    const unsigned most = std::min<unsigned>(std::countr_one(lanes >> first),
                                             group_lanes - (first & (group_lanes - 1)));
    unsigned count = is_dense ? most : 1;
    while (count < most && access.address(first + count) == address + count * access.bytes) ++count;
    add(address, count * access.bytes, first & ~(group_lanes - 1));
    lanes &= ~1ULL << (first + count - 1);
  }
  return requests_;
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
