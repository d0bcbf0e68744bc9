// Counts for each member of one of the enumerations of results/counters.h, as plain arrays that are
// quick to add to. Results hold them by name.
#pragma once

#include "results/counters.h"
#include "results/record.h"

namespace clscope::sim {

using results::Cause;
using results::Counter;
using results::kCauses;
using results::Level;
using results::Term;

template <class Id, std::size_t N>
struct Counts {
  std::array<std::uint64_t, N> values{};
  std::uint64_t& operator[](Id id) { return values[static_cast<std::size_t>(id)]; }
  std::uint64_t operator[](Id id) const { return values[static_cast<std::size_t>(id)]; }

  results::Named<std::uint64_t> named(bool with_zeros = false) const {
    results::Named<std::uint64_t> all;
    all.reserve(with_zeros ? N : N - std::ranges::count(values, 0));
    for (std::size_t i = 0; i < N; ++i) {
      if (with_zeros || values[i] != 0) all.emplace_back(name_of(static_cast<Id>(i)), values[i]);
    }
    return all;
  }
};
using Counters = Counts<Counter, results::kCounters.size()>;
using CauseCycles = Counts<Cause, kCauses.size()>;
using LevelBytes = Counts<Level, results::kLevels.size()>;

}  // namespace clscope::sim
