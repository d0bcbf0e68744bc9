#include "sim/timing/coalescer.h"

#include <algorithm>
#include <bit>

namespace clscope::sim::timing {

void Coalescer::add(std::uint64_t address, std::uint32_t bytes, bool carries_on) {
  while (bytes > 0) {
    const std::uint32_t offset = address & (piece_bytes_ - 1);
    const std::uint32_t taken = std::min(bytes, piece_bytes_ - offset);
    const std::uint64_t piece = address - offset;
    const auto sectors = static_cast<std::uint16_t>((2U << (offset + taken - 1) / kSectorBytes) -
                                                    (1U << offset / kSectorBytes));
    Request* request = nullptr;
    if (!requests_.empty() && requests_.back().address == piece &&
        (carries_on || requests_.size() > first_of_run_)) {
      request = &requests_.back();
    } else {
      const std::uint64_t hash = piece * 0x9e3779b97f4a7c15 >> 54;
      if ((seen_[hash / 64] >> hash % 64 & 1) != 0) {
        const auto run = std::span(requests_).subspan(first_of_run_);
        const auto found = std::ranges::find(run, piece, &Request::address);
        if (found != run.end()) request = &*found;
      }
      seen_[hash / 64] |= 1ULL << hash % 64;
      if (request == nullptr) request = &requests_.emplace_back(Request{piece});
    }
    request->bytes += taken;
    request->sectors |= sectors;
    address += taken;
    bytes -= taken;
  }
}

std::span<const Request> Coalescer::merge(const AccessRecord& access, std::uint32_t piece_bytes,
                                          unsigned together) {
  requests_.clear();
  piece_bytes_ = piece_bytes;
  const unsigned first = std::countr_zero(access.lanes);
  const unsigned count = std::popcount(access.lanes);
  const auto start_run = [&] {
    first_of_run_ = requests_.size();
    seen_.fill(0);
  };
  start_run();
  if (access.addresses == nullptr && access.stride == access.bytes &&
      static_cast<unsigned>(std::bit_width(access.lanes)) == first + count) {
    add(access.address(first), count * access.bytes, false);
    return requests_;
  }
  std::uint64_t end = 0;
  unsigned run_end = (first | (together - 1)) + 1;
  for (std::uint64_t lanes = access.lanes; lanes != 0;) {
    const unsigned lane = std::countr_zero(lanes);
    if (lane >= run_end) {
      run_end = (lane | (together - 1)) + 1;
      start_run();
    }
    const std::uint64_t address = access.address(lane);
    std::uint32_t bytes = 0;
    do {
      bytes += access.bytes;
      lanes &= lanes - 1;
    } while (lanes != 0 && static_cast<unsigned>(std::countr_zero(lanes)) < run_end &&
             access.address(std::countr_zero(lanes)) == address + bytes);
    add(address, bytes, address == end);
    end = address + bytes;
  }
  return requests_;
}

bool is_regular(const AccessRecord& access) {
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
                             std::uint32_t piece_bytes) {
  if (request.bytes <= access.bytes) return 1;
  std::array<std::uint8_t, 64> counts{};  // By dword.
  unsigned most = 1;
  for (std::uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t offset = access.address(std::countr_zero(lanes)) - request.address;
    if (offset < piece_bytes) most = std::max<unsigned>(most, ++counts[offset / 4]);
  }
  return std::min(most, request.bytes / access.bytes);
}

}  // namespace clscope::sim::timing
