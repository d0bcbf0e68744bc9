#include "sim/timing/cu/coalescer.h"

#include <algorithm>
#include <bit>

namespace clscope::sim::timing {
namespace {

unsigned hash_of(std::uint64_t segment) { return segment * 0x9e3779b97f4a7c15 >> 52; }

}  // namespace

void Coalescer::add(std::uint64_t segment, std::uint32_t offset, std::uint32_t bytes,
                    unsigned group, unsigned& count) {
  std::uint16_t& index = by_hash_[hash_of(segment)];
  if (index >= count || hash_of(requests_[index].address) != hash_of(segment)) {
    index = count;
  } else if (requests_[index].address != segment) {
    index = std::ranges::find(requests_.data(), &requests_[count], segment, &Request::address) -
            requests_.data();
  }
  if (index == count) requests_[count++] = {segment};
  Request& request = requests_[index];
  request.bytes += bytes;
  request.sectors |= (2U << (offset + bytes - 1) / kSectorBytes) - (1U << offset / kSectorBytes);
  request.copies += request.last_group != group ? 1 : 0;
  request.last_group = group;
}

// Whether a lane's segment is new is anyone's guess, so this has no branch on it.
std::optional<unsigned> Coalescer::gather(const AccessRecord& access, std::uint32_t segment_bytes) {
  const std::uint64_t base = access.base;
  const std::uint64_t* const addresses = access.addresses;
  const std::uint64_t mask = segment_bytes - 1;
  const std::uint32_t bytes = access.bytes;
  std::array<std::uint64_t, 65> segments;
  std::array<std::uint32_t, 65> uses{};  // The lanes in the high half, and the sectors in the low.
  std::uint64_t crossings = 0;
  unsigned count = 0;
  for (std::uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t address = base + addresses[__builtin_ctzll(lanes)];
    const std::uint64_t segment = address & ~mask;
    crossings |= address ^ (address + bytes - 1);
    std::uint8_t& last = places_[hash_of(segment)];
    unsigned index = std::min(last - 1U, count);
    segments[count] = segment;
    if (segments[index] != segment) [[unlikely]]
      index = std::ranges::find(segments, segment) - segments.begin();
    last = index + 1;
    count += index == count ? 1 : 0;
    uses[index] = (uses[index] + (1 << 16)) | 1U << (address & mask) / kSectorBytes;
  }
  for (unsigned i = 0; i < count; ++i) {
    places_[hash_of(segments[i])] = 0;
    requests_[i] = {segments[i], static_cast<std::uint16_t>((uses[i] >> 16) * bytes),
                    static_cast<std::uint16_t>(uses[i]), 1, 0};
  }
  return crossings < kSectorBytes ? std::optional(count) : std::nullopt;
}

std::span<const Request> Coalescer::merge(const AccessRecord& access, std::uint32_t segment_bytes,
                                          unsigned group_lanes) {
  const std::size_t most = 64 * (access.bytes / kSectorBytes + 2) + 1;
  if (requests_.size() < most) requests_.resize(most);
  if (access.addresses != nullptr && (access.lanes >> 1 >> (group_lanes - 1)) == 0) {
    if (const std::optional<unsigned> count = gather(access, segment_bytes))
      return {requests_.data(), *count};
  }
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
