// Random interpretation, after Gulwani and Necula: two words that have the same bits for every one
// of a set of random inputs are taken to be the same value, however each was computed. This is how
// values are numbered across the wave code and the machine code.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <span>

#include "program/evaluate.h"

namespace clscope::frontend::homes {

// The first samples are floats near 1, and the next are integers of several sizes. In these the
// code computes what it says. In the rest, each bit takes its own way: a comparison is flipped
// in random bits, and a select or a join mixes the bits of its inputs. So values differ even if
// only a rare condition, or a long chain of conditions, tells them apart.
inline constexpr unsigned kFloatSamples = 12;
inline constexpr unsigned kFaithfulSamples = 44;
inline constexpr unsigned kSamples = 64;

using Samples = std::array<std::uint32_t, kSamples>;
// Equal samples have the same number.
using Word = std::uint32_t;
inline constexpr Word kZeroWord = 0;

// A value of any width. A b1 that is true is all ones in `low`, as in a lane mask.
struct Words {
  Word low = kZeroWord;
  Word high = kZeroWord;
};

// Some bits of a word.
struct BitField {
  std::uint8_t first = 0;
  std::uint8_t bits = 32;
};
inline constexpr std::array<BitField, 6> kNarrowFields = {
    {{0, 16}, {16, 16}, {0, 8}, {8, 8}, {16, 8}, {24, 8}}};

// One input of a join, and the bits of each sample that come from it.
struct Share {
  Word word = kZeroWord;
  Word mask = kZeroWord;
};

constexpr std::uint64_t hash_of(std::uint64_t seed, std::uint64_t next) {
  std::uint64_t mixed = (seed ^ (seed >> 29)) * 0xbf58476d1ce4e5b9 + next + 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 32)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

class SamplePool {
 public:
  SamplePool() { constant(0); }

  std::size_t size() const { return samples_.size(); }
  const Samples& operator[](Word word) const { return samples_[word]; }
  Word intern(const Samples& samples);
  // kNone if no word has these samples.
  Word find(const Samples& samples) const;
  bool is_constant(Word word) const { return is_constant_[word]; }

  // For a choice whose samples were changed to tell it from one of its inputs, that input.
  const auto& mistakable() const { return mistakable_; }

  // All ones or all zeros in each faithful sample.
  bool is_like_a_mask(Word word) const;

  Word constant(std::uint32_t bits);
  Words constant(const program::Value& value);
  // An input about which nothing is known. The same seed gives the same word.
  Word random(std::uint64_t seed);
  // What both codes have where a variable has no value yet.
  Word undefined() { return random(0); }
  // With `may_flip`, a comparison, a minimum or a maximum is flipped in the last samples. A
  // multiply-add is never fused, since either code may have fused what the other did not.
  Words apply(const program::Evaluated& operation, std::span<const Words> operands, bool may_flip);
  Word apply(program::Op op, Word a, Word b);
  Word mix(std::span<const Share> shares);
  Samples field(Word word, BitField field) const;

 private:
  Words compute(program::Evaluated operation, std::span<const Words> operands, bool may_flip);
  Word intern_choice(Samples samples, std::span<const Word> choices);
  std::uint32_t flipped_bits(const program::Evaluated& operation, std::span<const Words> operands,
                             unsigned sample) const;

  std::deque<Samples> samples_;
  std::vector<bool> is_constant_;
  boost::unordered_flat_map<std::uint64_t, Word> by_samples_;
  boost::unordered_flat_map<std::uint64_t, Words> by_origin_;
  boost::unordered_flat_map<Word, Word> mistakable_;
};

}  // namespace clscope::frontend::homes
