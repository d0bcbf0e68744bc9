// Finds which cells and phis at the top of a loop are the same value on every trip.
//
// It starts from the guess that no cell changes, and that all which do change are equal if they are
// equal on the first trip. Each round gives every such class a random word, computes the loop's
// body once, and splits the classes whose members then differ. A round that changes nothing has
// shown the guess to hold by induction.
#pragma once

#include <vector>

#include "frontend/homes/samples.h"

namespace clscope::frontend::homes {

// Classes are kept for the low 8, the low 16 and all 32 bits, since a cell may hold a narrow phi
// with rubbish above it.
inline constexpr std::array<std::uint8_t, 3> kClassWidths = {8, 16, 32};

// A cell, or one word of a phi.
struct LoopMember {
  bool varies = false;
  unsigned bits = 32;  // The others are zero.
  // Its lowest bits stay as on the first trip, which the back end may rely on.
  unsigned fixed_low_bits = 8;
  std::array<std::uint64_t, kClassWidths.size()> class_keys{};

  Word first = kZeroWord;  // On the first trip.
  Word now = kZeroWord;
  Word next = kZeroWord;
};

class LoopClasses {
 public:
  LoopClasses(SamplePool& pool, std::uint64_t seed) : pool_(&pool), seed_(seed) {}

  // The member's word for this round.
  Word start_trip(LoopMember& member, Word first);
  // Notes the members that turn out to change, or to change in lower bits. Says whether any did.
  bool widen();
  // Says whether a class was split. With `for_good`, the members that differ get a class each.
  bool split(bool for_good);

  std::vector<LoopMember> phis;
  std::vector<LoopMember> cells;

 private:
  void mend_next_words();
  bool split_at(unsigned level, bool for_good);

  SamplePool* pool_;
  std::uint64_t seed_;
};

}  // namespace clscope::frontend::homes
