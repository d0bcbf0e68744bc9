// A set of addresses, as a bitmap in pages. A page that is empty or full takes next to no memory.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace clscope::support {

// For one thread at a time, even when it is const.
class ByteSet {
 public:
  ByteSet() = default;
  ByteSet(const ByteSet&) = delete;
  ByteSet& operator=(const ByteSet&) = delete;
  ~ByteSet() = default;

  std::uint64_t size() const { return size_; }
  void add(std::uint64_t first, std::uint64_t count);
  // Adds those of `count` addresses from `first` on whose counterparts from `other_first` on are in
  // `other`.
  void add_from(const ByteSet& other, std::uint64_t other_first, std::uint64_t first,
                std::uint64_t count);
  // A bit for each of `count` addresses, at most 64, that is in the set.
  std::uint64_t bits(std::uint64_t first, unsigned count) const;
  bool has_any(std::uint64_t first, std::uint64_t count) const;
  bool intersects(const ByteSet& other) const;
  bool covers(const ByteSet& other) const;

 private:
  static constexpr std::uint64_t kPageWords = 512;
  static constexpr std::uint64_t kPageSize = 64 * kPageWords;

  struct Page {
    std::uint64_t word(std::uint64_t index) const { return words.empty() ? ~0ULL : words[index]; }

    std::uint64_t size = 0;
    std::vector<std::uint64_t> words = std::vector<std::uint64_t>(kPageWords);  // None once full.
  };

  Page* find(std::uint64_t number) const;
  std::uint64_t word(std::uint64_t index) const;
  // Whether `test` holds for any word of this set's pages and the same word of the other set.
  template <class Test>
  bool any_word(const ByteSet& other, const Test& test) const;

  mutable std::unordered_map<std::uint64_t, Page> pages_;
  mutable std::uint64_t last_number_ = ~0ULL;
  mutable Page* last_page_ = nullptr;
  std::uint64_t size_ = 0;
};

}  // namespace clscope::support
