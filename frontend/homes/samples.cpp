#include "frontend/homes/samples.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "program/wave_builder.h"

namespace clscope::frontend::homes {
namespace {

using program::Op;
using program::Type;
using program::Width;

std::uint64_t hash_of_samples(const Samples& samples) {
  std::uint64_t hash = 0;
  for (unsigned index = 0; index < kSamples; index += 2)
    hash = hash_of(hash, samples[index] | std::uint64_t{samples[index + 1]} << 32);
  return hash;
}

std::uint32_t random_sample(unsigned index, std::uint64_t random) {
  const auto bits = static_cast<std::uint32_t>(random);
  const std::uint32_t near_one = (bits & 0x81ffffff) + 0x3e800000;  // From 0.25 to 4, either sign.
  if (index < kFloatSamples) return index % 3 == 2 ? near_one : near_one & 0x7fffffff;
  if (index < 17) return bits % 1024;
  if (index < 20) return bits % 4;
  if (index < 22) return ~(bits % 4);
  if (index < 28) return bits;
  // Each input has a size of its own, so that large ones meet small ones.
  if (index < kFaithfulSamples) return bits >> std::array{0, 16, 24, 29}[random >> 62];
  return index < kFaithfulSamples + 8 ? bits : near_one;
}

bool is_minimum_or_maximum(Op op) {
  return op == Op::smin || op == Op::smax || op == Op::umin || op == Op::umax || op == Op::fmin ||
         op == Op::fmax;
}

std::uint64_t blend(std::uint32_t condition, std::uint64_t yes, std::uint64_t no) {
  const std::uint64_t mask = condition | std::uint64_t{condition} << 32;
  return (yes & mask) | (no & ~mask);
}

// Which NaN an operation gives depends on the order of its operands, which compilers change.
std::uint64_t with_one_nan(Type type, std::uint64_t bits) {
  if (type == Type::f32) return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : bits;
  constexpr std::uint64_t kInfinity = 0x7ff0000000000000;
  return type == Type::f64 && bits << 1 >> 1 > kInfinity ? kInfinity | kInfinity >> 1 : bits;
}

}  // namespace

Word SamplePool::intern(const Samples& samples) {
  const auto [found, added] = by_samples_.try_emplace(hash_of_samples(samples), samples_.size());
  if (added) {
    samples_.push_back(samples);
    is_constant_.push_back(std::ranges::count(samples, samples[0]) == kSamples);
  }
  return found->second;
}

Word SamplePool::find(const Samples& samples) const {
  const auto found = by_samples_.find(hash_of_samples(samples));
  return found != by_samples_.end() ? found->second : program::kNone;
}

bool SamplePool::is_like_a_mask(Word word) const {
  return std::all_of(samples_[word].begin(), samples_[word].begin() + kFaithfulSamples,
                     [](std::uint32_t bits) { return bits + 1 <= 1; });
}

Word SamplePool::constant(std::uint32_t bits) {
  const auto [found, added] = by_origin_.try_emplace(hash_of(1, bits));
  if (added) {
    Samples samples;
    samples.fill(bits);
    found->second.low = intern(samples);
  }
  return found->second.low;
}

Words SamplePool::constant(const program::Value& value) {
  if (value.width == Width::b1) return {constant(value.bits != 0 ? ~0U : 0)};
  return {constant(value.bits), constant(value.bits >> 32)};
}

Word SamplePool::random(std::uint64_t seed) {
  const auto [found, added] = by_origin_.try_emplace(hash_of(2, seed));
  if (added) {
    Samples samples;
    for (unsigned index = 0; index < kSamples; ++index)
      samples[index] = random_sample(index, hash_of(hash_of(3, seed), index));
    found->second.low = intern(samples);
  }
  return found->second.low;
}

Words SamplePool::apply(const program::Evaluated& operation, std::span<const Words> operands,
                        bool may_flip) {
  if (operation.op == Op::low || operation.op == Op::zext) return {operands[0].low};
  if (operation.op == Op::high) return {operands[0].high};
  if (operation.op == Op::pack) return {operands[0].low, operands[1].low};
  // The back end picks an element by a chain of selects.
  if (operation.op == Op::extract) {
    Words picked = operands[1];
    for (std::uint32_t index = 1; index + 1 < operands.size(); ++index) {
      const Words is_it =
          apply({Op::eq}, std::array{operands[0], Words{constant(index)}}, may_flip);
      picked = apply({Op::select, operation.type}, std::array{is_it, operands[index + 1], picked},
                     may_flip);
    }
    return picked;
  }
  // A test of a lane mask, or of two b1, keeps each bit's own way.
  if (operation.type == Type::b1 && program::is_comparison(operation.op)) {
    const Word differs = apply(Op::bit_xor, operands[0].low, operands[1].low);
    return {operation.op == Op::eq ? apply(Op::bit_xor, differs, constant(~0U)) : differs};
  }
  if (operation.op == Op::ne && operands[1].low == kZeroWord && operands[1].high == kZeroWord &&
      (operands[0].high == kZeroWord || operands[0].high == operands[0].low) && !may_flip &&
      is_like_a_mask(operands[0].low))
    return {operands[0].low};
  std::uint64_t key =
      hash_of(4 + (may_flip ? 1 : 0), std::uint64_t{operation.immediate} << 32 |
                                          static_cast<unsigned>(operation.op) << 16 |
                                          static_cast<unsigned>(operation.type) << 8 |
                                          static_cast<unsigned>(operation.operand_width));
  for (const Words& operand : operands)
    key = hash_of(key, operand.low | std::uint64_t{operand.high} << 32);
  const auto [found, added] = by_origin_.try_emplace(key);
  if (added) found->second = compute(operation, operands, may_flip);
  return found->second;
}

Word SamplePool::apply(Op op, Word a, Word b) {
  return apply({op}, std::array{Words{a}, Words{b}}, false).low;
}

// The choice must survive the ways in which a compiler rewrites a comparison: it swaps the
// operands, inverts the test, narrows 64 bits to 32, and turns "x < 5" into "x <= 4".
std::uint32_t SamplePool::flipped_bits(const program::Evaluated& operation,
                                       std::span<const Words> operands, unsigned sample) const {
  const Op op = operation.op;
  const bool is_fixed[] = {is_constant(operands[0].low) && is_constant(operands[0].high),
                           is_constant(operands[1].low) && is_constant(operands[1].high)};
  if (is_fixed[0] && is_fixed[1]) return 0;
  std::uint64_t key = 0;
  for (unsigned side = 0; side < 2; ++side) {
    const Words& operand = operands[side];
    const bool is_below_boundary =
        side == 0 ? op == Op::ult || op == Op::slt : op == Op::ule || op == Op::sle;
    const std::uint32_t bits =
        samples_[operation.type == Type::f64 ? operand.high : operand.low][sample];
    key += hash_of(0, program::is_float(op) ? bits << 1
                                            : bits + (is_fixed[side] && is_below_boundary ? 1 : 0));
  }
  const bool tests_equality = op == Op::eq || op == Op::ne || op == Op::feq || op == Op::fne;
  return hash_of(key, 2 * sample + (tests_equality ? 1 : 0));
}

Words SamplePool::compute(program::Evaluated operation, std::span<const Words> operands,
                          bool may_flip) {
  const Op op = operation.op;
  if (op == Op::fma) operation.op = Op::fmad;
  may_flip = may_flip && (program::is_comparison(op) || is_minimum_or_maximum(op));
  const bool gives_float = program::is_float(op) && !program::is_comparison(op) && op != Op::fneg &&
                           op != Op::fabs && op != Op::frexp_exponent;
  boost::container::small_vector<std::pair<const Samples*, const Samples*>, 3> sources;
  for (const Words& operand : operands)
    sources.emplace_back(&samples_[operand.low], &samples_[operand.high]);
  boost::container::small_vector<std::uint64_t, 3> in(operands.size());
  Samples low;
  Samples high;
  for (unsigned sample = 0; sample < kSamples; ++sample) {
    for (std::size_t index = 0; index < in.size(); ++index) {
      in[index] = (*sources[index].first)[sample] | std::uint64_t{(*sources[index].second)[sample]}
                                                        << 32;
    }
    std::uint64_t result = op == Op::select ? blend(in[0], in[1], in[2])
                                            : program::evaluate(operation, {in.data(), in.size()});
    if (gives_float) result = with_one_nan(operation.type, result);
    if (program::is_comparison(op)) result = static_cast<std::uint32_t>(0 - result);
    if (may_flip && sample >= kFaithfulSamples) {
      const std::uint32_t flipped = flipped_bits(operation, operands, sample);
      result = program::is_comparison(op) ? result ^ flipped
                                          : blend(flipped, result == in[0] ? in[1] : in[0], result);
    }
    low[sample] = result;
    high[sample] = result >> 32;
  }
  const bool is_wide = program::result_width(op, operation.type) == Width::b64;
  if (op == Op::select && !is_constant(operands[0].low)) {
    return {
        intern_choice(low, std::array{operands[1].low, operands[2].low}),
        is_wide ? intern_choice(high, std::array{operands[1].high, operands[2].high}) : kZeroWord};
  }
  return {intern(low), is_wide ? intern(high) : kZeroWord};
}

Word SamplePool::mix(std::span<const Share> shares) {
  if (std::ranges::all_of(shares, [&](const Share& each) { return each.word == shares[0].word; }))
    return shares.empty() ? kZeroWord : shares[0].word;
  Samples mixed{};
  boost::container::small_vector<Word, 4> choices;
  for (const Share& share : shares) {
    choices.push_back(share.word);
    const Samples& word = samples_[share.word];
    const Samples& mask = samples_[share.mask];
    for (unsigned sample = 0; sample < kSamples; ++sample)
      mixed[sample] |= word[sample] & mask[sample];
  }
  return intern_choice(mixed, {choices.data(), choices.size()});
}

// Deep in nested branches, no sample may happen to show what one of them changed. A choice
// between different words must not be taken for one of them.
Word SamplePool::intern_choice(Samples samples, std::span<const Word> choices) {
  const Word word = intern(samples);
  if (std::ranges::count(choices, word) == 0) return word;
  std::uint32_t differing = 0;
  for (const Word choice : choices) {
    for (unsigned sample = 0; sample < kSamples; ++sample)
      differing |= samples_[choice][sample] ^ samples[sample];
  }
  for (unsigned sample = kFaithfulSamples; sample < kSamples; ++sample)
    samples[sample] ^= differing & hash_of(word, sample);
  const Word changed = intern(samples);
  if (changed != word) mistakable_.emplace(changed, word);
  return changed;
}

Samples SamplePool::field(Word word, BitField field) const {
  Samples samples = samples_[word];
  for (std::uint32_t& sample : samples) sample = sample >> field.first & (~0U >> (32 - field.bits));
  return samples;
}

}  // namespace clscope::frontend::homes
