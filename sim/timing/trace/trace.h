// What a wave does, in the form in which the hardware takes it. Whatever follows from a wave's own
// lanes and addresses is settled here, so that only what waves share is left to simulate.
//
// A trace is a series of these, in the order in which the sequencer comes to them:
//
//   entering a block                 TracedBlock
//   the end of an index loop's trip  a Word: 1 if the loop goes round again
//   a memory op with addresses       TracedAccess, and then what its route says
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>

#include "sim/timing/memory/request.h"

namespace clscope::sim::timing {

using Word = std::uint64_t;
inline constexpr std::size_t kWordBytes = 8;

struct alignas(Word) TracedBlock {
  program::BlockId next = program::kNone;  // The wave's next block, or kNone after its last.
  std::uint16_t active_lanes = 0;
  std::uint16_t has_idle_half = 0;  // Whether the upper or the lower 32 lanes are all inactive.
};

struct alignas(Word) TracedAccess {
  enum class Route : std::uint16_t {
    none,  // No lane makes the access.
    lds,
    gds,
    memory,  // Followed by TracedRequests.
    // These three are followed by an address.
    scalar_cache,
    scalar_cache_to_host,  // A miss crosses the link.
    scalar_to_host,
    // It can be worked out only when it issues. Followed by an AccessRecord, and by an address for
    // each of the wave's lanes if that has a list.
    deferred,
  };

  std::uint32_t object = program::kNone;
  std::uint16_t cost = 0;  // Clocks of the LDS, requests to memory, or the bytes of a scalar load.
  std::uint16_t ideal_cost : 12 = 0;
  Route route : 4 = Route::none;
};

// Followed by `count` of Request.
struct alignas(Word) TracedRequests {
  std::uint32_t pipeline_ticks = 0;  // That the load/store unit takes for addresses and data.
  std::uint32_t lookup_ticks = 0;    // That the first cache takes for its passes.
  std::uint16_t count = 0;
  std::uint16_t segment_bytes = 0;
  std::uint8_t lane_sets = 0;  // Of 16 lanes, that have an active one.
  bool is_scratch = false;
  bool is_from_slot_0 = false;  // The addresses are those of the scratch of the wave in that slot.
  bool in_host_memory : 1 = false;
  bool is_cached_from_host : 1 = false;
};

template <class T>
inline constexpr std::size_t kWordsOf = sizeof(T) / kWordBytes;

class Trace {
 public:
  const Word* begin() const { return words_.get(); }
  const Word* end() const { return words_.get() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t capacity() const { return capacity_; }
  void clear() { size_ = 0; }
  // Another core may have written it. Its lines come far sooner together than one at a time.
  [[gnu::always_inline]] void prefetch() const {
    for (std::size_t word = 0; word < size_; word += kWordsInLine)
      __builtin_prefetch(begin() + word, 0, 2);
    __builtin_prefetch(end() - 1, 0, 2);
  }

  template <class T>
  void add(const T& item) {
    static_assert(sizeof(T) % kWordBytes == 0 && std::is_trivially_copyable_v<T>);
    std::memcpy(extend(kWordsOf<T>), &item, sizeof item);
  }
  void add_all(std::span<const Word> words) { std::ranges::copy(words, extend(words.size())); }
  // Gives room for so many more words, which the caller fills.
  Word* extend(std::size_t words) {
    if (size_ + words > capacity_) [[unlikely]]
      reserve(std::max<std::size_t>({size_ + words, capacity_ * 3 / 2, 32}));
    size_ += words;
    return words_.get() + size_ - words;
  }
  [[gnu::noinline]] void reserve(std::size_t words) {
    if (words <= capacity_) return;
    auto larger = std::make_unique_for_overwrite<Word[]>(words);
    std::copy(begin(), end(), larger.get());
    words_ = std::move(larger);
    capacity_ = words;
  }

 private:
  static constexpr std::size_t kWordsInLine = 8;

  std::unique_ptr<Word[]> words_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

// A place in a trace.
struct TraceReader {
  template <class T>
  T take() {
    T item;
    std::memcpy(static_cast<void*>(&item), next, sizeof item);
    next += kWordsOf<T>;
    return item;
  }

  const Word* next = nullptr;
};

}  // namespace clscope::sim::timing
