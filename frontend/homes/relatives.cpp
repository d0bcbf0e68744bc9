#include "frontend/homes/relatives.h"

#include <fmt/core.h>

#include <algorithm>

namespace clscope::frontend::homes {
namespace {

using program::Op;
using program::Type;
using program::Width;

std::optional<Relative> if_held(std::string description, Words words, ValueIndex& index,
                                bool is_boolean = false) {
  Relative relative{std::move(description), index.holding(words.low, is_boolean),
                    index.holding(words.high)};
  return relative.low.empty() ? std::nullopt : std::optional(std::move(relative));
}

std::optional<Relative> relative_of_condition(Word word, ValueIndex& index) {
  SamplePool& pool = index.pool();
  if (auto same = if_held("a condition, with one bit for each lane", {word}, index, true))
    return same;
  return if_held("the opposite condition", {pool.apply(Op::bit_xor, word, pool.constant(~0U))},
                 index, true);
}

std::optional<Relative> relative_of_real(Words words, unsigned bits, ValueIndex& index) {
  SamplePool& pool = index.pool();
  const Type type = bits == 64 ? Type::f64 : Type::f32;
  const Words negative = pool.apply({Op::fneg, type}, {&words, 1}, false);
  if (auto found = if_held("its negative", negative, index)) return found;
  // Arithmetic gives every NaN the same sign, and a difference of zero has none.
  const Words one =
      bits == 64 ? Words{kZeroWord, pool.constant(0x3ff00000)} : Words{pool.constant(0x3f800000)};
  if (auto found = if_held("its negative",
                           pool.apply({Op::fmul, type}, std::array{negative, one}, false), index))
    return found;
  return if_held("its negative", pool.apply({Op::fsub, type}, std::array{Words{}, words}, false),
                 index);
}

// Of a 64-bit integer or a pointer, the low half will do.
std::optional<Relative> relative_of_integer(Word word, const PartValues& part, ValueIndex& index) {
  SamplePool& pool = index.pool();
  for (const std::int32_t scale : {1, -1, 2, 4, 8, 16, 32, 64}) {
    const Word scaled = pool.apply(Op::mul, word, pool.constant(scale));
    const Word held = pool.is_constant(scaled) ? kNone : index.held_with_offset(scaled);
    if (held == kNone || (part.number == Number::pointer && scale != 1)) continue;
    const auto offset = static_cast<std::int32_t>(pool[held][0] - pool[scaled][0]);
    std::string description = scale == 1    ? "itself"
                              : scale == -1 ? "its negative"
                                            : fmt::format("{} times itself", scale);
    if (offset != 0)
      description +=
          fmt::format(" {} {}", offset < 0 ? "minus" : "plus", std::abs(std::int64_t{offset}));
    if (auto found = if_held(std::move(description), {held}, index)) return found;
  }
  return std::nullopt;
}

std::optional<Relative> relative_of(const PartValues& part, ValueId value, ValueIndex& index) {
  const WaveSamples& wave = index.wave();
  const ValueId condition =
      wave.code().values[value].width == Width::b1 ? value : condition_of(wave, value);
  if (condition != kNone) return relative_of_condition(wave[condition].low, index);
  if (part.number == Number::real) return relative_of_real(wave[value], part.bits, index);
  const HeldPieces narrow = index.containing(wave[value].low, 8);
  if (!narrow.empty()) return Relative{"some of the bits of a word", narrow};
  return relative_of_integer(wave[value].low, part, index);
}

std::string describe(const Counter& counter, ValueIndex& index) {
  const SamplePool& pool = index.pool();
  if (!pool.is_constant(counter.step.low))
    return "a value that grows by the same amount on each trip";
  const std::int64_t step = static_cast<std::int32_t>(pool[counter.step.low][0]);
  if (step < 0)
    return step == -1 ? "a counter that runs down"
                      : fmt::format("a counter that runs down by {}", -step);
  const bool is_wide = index.wave().code().values[counter.phi].width == Width::b64;
  return fmt::format("{} that advances by {} on each trip",
                     is_wide ? "a pointer or offset" : "a counter", step);
}

// The counter has one value at the top of the loop, and another once it has been stepped.
void add_counter(BlockId header, ValueIndex& index, std::vector<Relative>& relatives) {
  const WaveSamples& wave = index.wave();
  for (const Counter& counter : index.counters_of(header)) {
    const std::string description = describe(counter, index);
    const std::optional<Relative> at_top = if_held(description, wave[counter.phi], index);
    if (!at_top) continue;
    relatives.push_back(*at_top);
    const auto phi =
        std::ranges::find(wave.code().blocks[header].phis, counter.phi, &program::Phi::result);
    if (auto stepped = if_held(description, wave[wave.next_of(header, *phi)], index))
      relatives.push_back(std::move(*stepped));
    return;
  }
}

}  // namespace

ValueId condition_of(const WaveSamples& wave, ValueId value) {
  const program::Instruction* source = wave.instruction_of(value);
  const auto is = [&](ValueId operand, std::uint64_t bits) {
    const program::Value& known = wave.code().values[operand];
    return known.is_constant && known.bits == bits;
  };
  const bool is_bit = source != nullptr && source->op == Op::select && is(source->operands[1], 1) &&
                      is(source->operands[2], 0);
  return is_bit ? source->operands[0] : kNone;
}

std::vector<Relative> relatives_of(const PartValues& part, const std::vector<ValueId>& values,
                                   ValueIndex& index) {
  std::vector<Relative> relatives;
  std::vector<BlockId> headers = part.counts_in;
  std::ranges::sort(headers);
  headers.erase(std::unique(headers.begin(), headers.end()), headers.end());
  for (const BlockId header : headers) add_counter(header, index, relatives);
  if (!relatives.empty()) return relatives;
  for (const ValueId value : values) {
    std::optional<Relative> relative = relative_of(part, value, index);
    const auto is_same = [&](const Relative& other) {
      return other.low[0].piece == relative->low[0].piece;
    };
    if (relative && std::ranges::none_of(relatives, is_same))
      relatives.push_back(std::move(*relative));
  }
  return relatives;
}

}  // namespace clscope::frontend::homes
