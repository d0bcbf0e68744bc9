#include "frontend/homes/wave_samples.h"

#include <algorithm>

#include "program/argument_block.h"

namespace clscope::frontend::homes {
namespace {

using program::Op;
using program::Width;

// What keeps the seeds of different kinds of input apart.
enum Seed : std::uint8_t { kArgument = 1, kLocalId, kGroupId, kObject, kResult, kJoin };

}  // namespace

WaveSamples::WaveSamples(const program::Kernel& kernel, const program::WaveCode& code,
                         SamplePool& pool)
    : kernel_(kernel),
      code_(code),
      pool_(pool),
      shapes_(code.blocks.size()),
      words_(code.values.size()),
      instructions_(code.values.size()),
      blocks_(code.values.size(), kNone) {
  find_shapes();
  for (ValueId value = 0; value < code.values.size(); ++value) {
    if (code.values[value].is_constant) words_[value] = pool.constant(code.values[value]);
  }
  for (BlockId block = 0; block < code.blocks.size(); ++block) {
    share_out_samples(block);
    for (const program::Phi& phi : code.blocks[block].phis) blocks_[phi.result] = block;
    for (const program::Instruction& each : code.blocks[block].instructions) {
      for (unsigned index = 0; index < each.result_count; ++index) {
        instructions_[each.result + index] = &each;
        blocks_[each.result + index] = block;
      }
    }
  }
}

void WaveSamples::find_shapes() {
  for (BlockId block = 0; block < code_.blocks.size(); ++block) {
    for (const BlockId next : {code_.blocks[block].next, code_.blocks[block].otherwise}) {
      if (next == kNone) continue;
      if (next <= block) {
        shapes_[next].latch = block;
      } else {
        shapes_[next].entries.push_back({block});
      }
    }
  }
  std::vector<Loop> open(1);
  for (BlockId block = 0; block < code_.blocks.size(); ++block) {
    while (!open.back().contains(block)) open.pop_back();
    if (shapes_[block].latch != kNone) open.push_back({block, shapes_[block].latch});
    shapes_[block].loop = open.back();
  }
}

void WaveSamples::share_out_samples(BlockId block) {
  std::vector<Entry>& entries = shapes_[block].entries;
  if (entries.size() == 1) entries[0].mask = pool_.constant(~0U);
  if (entries.size() <= 1) return;
  std::vector<Samples> masks(entries.size());
  for (unsigned sample = 0; sample < kSamples; ++sample) {
    const std::uint64_t seed = hash_of(hash_of(kJoin, block), sample);
    if (sample < kFaithfulSamples) masks[seed % masks.size()][sample] = ~0U;
    for (unsigned bit = 0; sample >= kFaithfulSamples && bit < 32; ++bit)
      masks[hash_of(seed, bit) % masks.size()][sample] |= 1U << bit;
  }
  for (std::size_t index = 0; index < entries.size(); ++index)
    entries[index].mask = pool_.intern(masks[index]);
}

Words WaveSamples::join(BlockId block, const program::Phi& phi) {
  const std::vector<Entry>& entries = shapes_[block].entries;
  std::vector<Share> low;
  std::vector<Share> high;
  for (const program::Incoming& incoming : phi.incoming) {
    const auto entry = std::ranges::lower_bound(entries, incoming.from, {}, &Entry::from);
    if (entry == entries.end() || entry->from != incoming.from) continue;
    const bool is_wide = code_.values[phi.result].width == Width::b64;
    const Words words = incoming.is_undefined
                            ? Words{pool_.undefined(), is_wide ? pool_.undefined() : kZeroWord}
                            : words_[incoming.value];
    low.push_back({words.low, entry->mask});
    high.push_back({words.high, entry->mask});
  }
  return {pool_.mix(low), pool_.mix(high)};
}

ValueId WaveSamples::next_of(BlockId header, const program::Phi& phi) const {
  return std::ranges::find(phi.incoming, shapes_[header].latch, &program::Incoming::from)->value;
}

void WaveSamples::compute(const LoopPhi& loop_phi) {
  std::vector<Words> operands;
  for (BlockId block = 0; block < code_.blocks.size(); ++block) {
    for (const program::Phi& phi : code_.blocks[block].phis) {
      const Words first = join(block, phi);
      words_[phi.result] = shapes_[block].latch == kNone ? first : loop_phi(block, phi, first);
    }
    for (const program::Instruction& each : code_.blocks[block].instructions) {
      if (!program::can_evaluate(each.op)) {
        for (unsigned index = 0; index < each.result_count; ++index)
          words_[each.result + index] = input(each, each.result + index);
        continue;
      }
      operands.clear();
      for (const ValueId operand : each.operands) operands.push_back(words_[operand]);
      words_[each.result] =
          pool_.apply({each.op, each.type, code_.values[each.operands[0]].width, each.immediate},
                      operands, true);
    }
  }
}

// The back end relies on what it knows of the arguments, so their samples must keep to it.
std::uint32_t WaveSamples::possible_bits(std::uint32_t offset) const {
  namespace hidden = program::hidden;
  constexpr std::uint32_t kAligned = ~127U;
  constexpr std::uint32_t kTwoGroupSizes = 0x07ff07ff;
  for (const program::Parameter& parameter : kernel_.parameters) {
    if (parameter.offset != offset || parameter.kind == program::ParameterKind::value) continue;
    return parameter.size == 4 ? kAligned & 0xffff : kAligned;
  }
  const std::uint32_t at = offset - kernel_.hidden_arguments_offset;
  const bool has_sizes = (at >= hidden::kGroupSize && at < hidden::kLastGroupSize + 6) ||
                         (at >= hidden::kPacketGroupSize && at < hidden::kPacketGridSize);
  return has_sizes ? kTwoGroupSizes : ~0U;
}

Word WaveSamples::argument_word(std::uint32_t offset) {
  const auto aligned = [&](std::uint32_t at) {
    return Words{pool_.apply(Op::bit_and, pool_.random(hash_of(kArgument, at)),
                             pool_.constant(possible_bits(at)))};
  };
  const std::uint32_t first = offset / 4 * 4;
  if (first == offset) return aligned(first).low;
  return pool_
      .apply({Op::funnel_right},
             std::array{aligned(first + 4), aligned(first), Words{pool_.constant(offset % 4 * 8)}},
             false)
      .low;
}

Word WaveSamples::local_id(unsigned axis) {
  const std::uint32_t required = kernel_.required_group_size.at(axis);
  return pool_.apply(Op::urem, pool_.random(hash_of(kLocalId, axis)),
                     pool_.constant(required != 0 ? required : kernel_.max_group_size));
}

// Only the first dimension can have more than 65,535 groups.
Word WaveSamples::group_id(unsigned axis) {
  return pool_.apply(Op::bit_and, pool_.random(hash_of(kGroupId, axis)),
                     pool_.constant(axis == 0 ? ~0U : 0xffff));
}

Words WaveSamples::input(const program::Instruction& instruction, ValueId result) {
  const bool is_wide = code_.values[result].width == Width::b64;
  const std::uint32_t immediate = instruction.immediate;
  switch (instruction.op) {
    case Op::argument:
      return {argument_word(immediate), is_wide ? argument_word(immediate + 4) : kZeroWord};
    case Op::local_id: return {local_id(immediate)};
    case Op::group_id: return {group_id(immediate)};
    default: break;
  }
  const bool is_address = instruction.op == Op::object_address;
  if (is_address && kernel_.objects[immediate].kind == program::ObjectKind::argument_block)
    return {pool_.constant(kArgumentsAddress)};
  const std::uint64_t seed = is_address ? hash_of(kObject, immediate) : hash_of(kResult, result);
  const unsigned bytes = instruction.op == Op::load ? code_.accesses[immediate].element_bytes : 4;
  const std::uint32_t bits = bytes < 4 ? (1U << 8 * bytes) - 1 : ~0U;
  return {pool_.apply(Op::bit_and, pool_.random(seed), pool_.constant(bits)),
          is_wide ? pool_.random(~seed) : kZeroWord};
}

}  // namespace clscope::frontend::homes
