// Runs the steps of GCN or RDNA code on samples, as one lane that is always active sees them.
//
// A result that has a wave value's samples is that value, and needs no more. One that has the
// faithful samples of the value that its tag names, or floats close to them, is given that value's
// samples: the machine code may have rewritten a comparison, or divide less exactly.
#pragma once

#include <unordered_set>

#include "frontend/homes/numbering/cells.h"
#include "frontend/homes/wave_samples.h"

namespace clscope::frontend::homes {

using CellWords = std::vector<Word>;  // By Cell.

class MachineSamples {
 public:
  MachineSamples(const program::Kernel& kernel, const CellCode& code, WaveSamples& wave,
                 SamplePool& pool);

  // Call it whenever the wave code's samples have been computed anew.
  void note_wave_words();
  bool is_wave_word(Word word) const { return word < is_wave_word_.size() && is_wave_word_[word]; }
  // Whether it is a sum or a product that only the machine code computes.
  bool is_partial_sum(Word word) const { return sums_.contains(word) && !is_wave_word(word); }
  // A word that is equal to no other.
  Word unknown(std::uint64_t place, Cell cell);

  CellWords at_start();
  void run(const Step& step, CellWords& cells);

 private:
  // One byte of a word.
  struct Byte {
    Word word = kZeroWord;
    unsigned index = 0;
  };

  const std::vector<ValueId>& values_of(const Step& step) const;
  void compute(const Step& step, CellWords& cells);
  Word closest_word(const Step& step, Word word, bool is_mask) const;
  Words closest_double(const Step& step, Words words) const;
  void load(const Step& step, CellWords& cells);
  bool find_argument_bytes(const Step& step, const CellWords& cells, std::vector<Byte>& bytes);
  bool find_accessed_bytes(const Step& step, std::vector<Byte>& bytes) const;
  Word assemble(std::span<const Byte> bytes, bool is_signed);
  void take_from_tag(const Step& step, CellWords& cells);
  void write(Cell cell, Word word, CellWords& cells);

  const program::Kernel& kernel_;
  const CellCode& code_;
  WaveSamples& wave_;
  SamplePool& pool_;
  std::vector<const program::Instruction*> by_access_;
  std::vector<bool> is_wave_word_;
  std::unordered_set<Word> sums_;
  std::vector<Words> values_;  // Of the meaning that is being computed.
};

}  // namespace clscope::frontend::homes
