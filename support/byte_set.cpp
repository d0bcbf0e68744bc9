#include "support/byte_set.h"

#include <algorithm>
#include <bit>

namespace clscope::support {
namespace {

std::uint64_t low_bits(unsigned count) { return ~0ULL >> (64 - count); }

}  // namespace

ByteSet::Page* ByteSet::find(std::uint64_t number) const {
  if (number != last_number_) {
    const auto found = pages_.find(number);
    last_page_ = found != pages_.end() ? &found->second : nullptr;
    last_number_ = number;
  }
  return last_page_;
}

std::uint64_t ByteSet::word(std::uint64_t index) const {
  const Page* page = find(index / kPageWords);
  return page != nullptr ? page->word(index % kPageWords) : 0;
}

void ByteSet::add(std::uint64_t first, std::uint64_t count) {
  for (const std::uint64_t end = first + count; first < end;) {
    if (find(first / kPageSize) == nullptr) last_page_ = &pages_[first / kPageSize];
    Page& page = *last_page_;
    const std::uint64_t end_in_page = std::min(end, (first / kPageSize + 1) * kPageSize);
    std::uint64_t added = end_in_page - first == kPageSize ? kPageSize - page.size : 0;
    while (page.size + added < kPageSize && first < end_in_page) {
      const unsigned length = std::min(end_in_page - first, 64 - first % 64);
      std::uint64_t& word = page.words[first / 64 % kPageWords];
      const std::uint64_t fresh = low_bits(length) << first % 64 & ~word;
      if (fresh != 0) added += std::popcount(fresh);
      word |= fresh;
      first += length;
    }
    first = end_in_page;
    size_ += added;
    page.size += added;
    if (added != 0 && page.size == kPageSize) page.words = std::vector<std::uint64_t>();
  }
}

void ByteSet::add_from(const ByteSet& other, std::uint64_t other_first, std::uint64_t first,
                       std::uint64_t count) {
  for (std::uint64_t done = 0; done < count;) {
    const unsigned length = std::min<std::uint64_t>(count - done, 64);
    const std::uint64_t present = other.bits(other_first + done, length);
    const unsigned run = std::countr_one(present);
    add(first + done, run);
    done += run != 0 ? run : std::countr_zero(present);
  }
}

std::uint64_t ByteSet::bits(std::uint64_t first, unsigned count) const {
  const unsigned shift = first % 64;
  std::uint64_t found = word(first / 64) >> shift;
  if (shift + count > 64) found |= word(first / 64 + 1) << (64 - shift);
  return found & low_bits(count);
}

bool ByteSet::has_any(std::uint64_t first, std::uint64_t count) const {
  for (std::uint64_t done = 0; done < count; done += 64) {
    if (bits(first + done, std::min<std::uint64_t>(count - done, 64)) != 0) return true;
  }
  return false;
}

template <class Test>
bool ByteSet::any_word(const ByteSet& other, const Test& test) const {
  for (const auto& [number, page] : pages_) {
    for (std::uint64_t index = 0; index < kPageWords; ++index) {
      if (test(page.word(index), other.word(number * kPageWords + index))) return true;
    }
  }
  return false;
}

bool ByteSet::intersects(const ByteSet& other) const {
  return any_word(other, [](std::uint64_t own, std::uint64_t its) { return (own & its) != 0; });
}

bool ByteSet::covers(const ByteSet& other) const {
  return size_ >= other.size_ && !other.any_word(*this, [](std::uint64_t its, std::uint64_t own) {
    return (its & ~own) != 0;
  });
}

}  // namespace clscope::support
