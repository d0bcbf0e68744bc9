// Finds the pieces that hold a value, or a relative of it, by samples.
//
// Here a phi that grows by a fixed step is its first value plus that many steps for one random
// number of trips. So a counter that the optimiser removed can be compared with what took its
// place.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "frontend/homes/wave_samples.h"

namespace clscope::frontend::homes {

using HeldPieces = std::vector<program::HeldPiece>;

// A phi that grows by the same amount on every trip.
struct Counter {
  ValueId phi = kNone;
  Words step;
};

class ValueIndex {
 public:
  // `code` has the kernel's own values, and may have more.
  ValueIndex(const program::Kernel& kernel, const program::WaveCode& code, const HeldPieces& held);

  SamplePool& pool() { return pool_; }
  const WaveSamples& wave() const { return wave_; }

  // The pieces that give the word, whatever bits they leave out being zero. Lane masks only if
  // `is_boolean`.
  HeldPieces holding(Word word, bool is_boolean = false) const;
  // The pieces of other values in which the word is a byte or a half.
  HeldPieces containing(Word word, unsigned bits);
  // A held word that is this one plus a constant; kNone if there is none.
  Word held_with_offset(Word word);
  // Whether the wave code computes it, held or not.
  bool is_computed(Word word) const { return values_.contains(word); }
  // A piece of one of the nearest values that are computed from it.
  std::optional<program::HeldPiece> nearest_use(Word word);
  // `values`, and the phis that merge nothing but them and `others`. The optimiser makes such phis
  // with no debug record, as when it guards a loop.
  std::vector<ValueId> with_merges(std::vector<ValueId> values,
                                   const std::vector<ValueId>& others) const;
  // The loop's counters. One that decides when it ends comes first.
  std::vector<Counter> counters_of(BlockId header) const;

 private:
  Words loop_phi(BlockId header, const program::Phi& phi, Words first);
  std::optional<Words> step_of(BlockId header, const program::Phi& phi);
  bool decides_exit(ValueId phi, const Loop& loop) const;
  Word without_offset(Word word);
  bool is_ambiguous(Word word) const;

  const program::Kernel& kernel_;
  SamplePool pool_;
  WaveSamples wave_;
  std::unordered_map<Word, HeldPieces> held_;
  std::unordered_map<Word, std::vector<ValueId>> values_;
  std::unordered_map<BlockId, std::vector<Counter>> counters_;
  std::unordered_map<Word, std::vector<const program::Phi*>> merges_;  // By each incoming word.
  // These three are made when first needed.
  std::unordered_multimap<Word, std::pair<Word, BitField>> fields_;
  std::unordered_map<Word, Word> by_shape_;
  std::vector<std::vector<ValueId>> users_;
};

}  // namespace clscope::frontend::homes
