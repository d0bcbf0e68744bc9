// The samples of every value of a kernel's wave code. All blocks are computed for all samples, and
// no branch is looked at: where paths join, each sample comes from a predecessor chosen at random.
#pragma once

#include <functional>
#include <vector>

#include "frontend/homes/samples.h"
#include "program/program.h"

namespace clscope::frontend::homes {

using program::BlockId;
using program::kNone;
using program::ValueId;

// Where the argument block seems to be.
inline constexpr std::uint32_t kArgumentsAddress = 0x7a000000;

// The blocks from `first` to `last`. The whole kernel counts as the outermost loop.
struct Loop {
  BlockId first = 0;
  BlockId last = kNone;

  bool contains(BlockId block) const { return first <= block && block <= last; }
};

// An edge into a block, and the bits of each sample that come by it.
struct Entry {
  BlockId from = 0;
  Word mask = kZeroWord;
};

struct BlockShape {
  std::vector<Entry> entries;  // Without the edge that closes a loop.
  BlockId latch = kNone;       // For the first block of a loop, its last.
  Loop loop;                   // The innermost.
};

class WaveSamples {
 public:
  // Gives a phi at the top of a loop its samples, from those that it has on the first trip.
  using LoopPhi = std::function<Words(BlockId header, const program::Phi& phi, Words first)>;

  // `code` may have more than the kernel's own, such as values that nothing needs.
  WaveSamples(const program::Kernel& kernel, const program::WaveCode& code, SamplePool& pool);

  void compute(const LoopPhi& loop_phi);

  const program::WaveCode& code() const { return code_; }
  const BlockShape& shape(BlockId block) const { return shapes_[block]; }
  Words operator[](ValueId value) const { return words_[value]; }
  // What a phi at the top of a loop gets for the next trip.
  ValueId next_of(BlockId header, const program::Phi& phi) const;
  // Null for a constant or a phi.
  const program::Instruction* instruction_of(ValueId value) const { return instructions_[value]; }
  BlockId block_of(ValueId value) const { return blocks_[value]; }

  // The inputs, which the machine code shares.
  Word argument_word(std::uint32_t offset);
  Word local_id(unsigned axis);
  Word group_id(unsigned axis);

 private:
  void find_shapes();
  void share_out_samples(BlockId block);
  Words join(BlockId block, const program::Phi& phi);
  Words input(const program::Instruction& instruction, ValueId result);
  std::uint32_t possible_bits(std::uint32_t offset) const;

  const program::Kernel& kernel_;
  const program::WaveCode& code_;
  SamplePool& pool_;
  std::vector<BlockShape> shapes_;
  std::vector<Words> words_;
  std::vector<const program::Instruction*> instructions_;
  std::vector<BlockId> blocks_;
};

}  // namespace clscope::frontend::homes
