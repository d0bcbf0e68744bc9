#include "frontend/homes/value_index.h"

#include <algorithm>
#include <utility>

namespace clscope::frontend::homes {
namespace {

using program::HeldPiece;
using program::Op;
using program::Type;
using program::Width;

constexpr unsigned kLongestSum = 64;
constexpr unsigned kFarthestUse = 6;

}  // namespace

ValueIndex::ValueIndex(const program::Kernel& kernel, const program::WaveCode& code,
                       const HeldPieces& held)
    : kernel_(kernel), wave_(kernel, code, pool_) {
  wave_.compute([&](BlockId header, const program::Phi& phi, Words first) {
    return loop_phi(header, phi, first);
  });
  for (const HeldPiece& each : held) {
    const Words words = wave_[each.piece.value];
    held_[each.piece.first_bit < 32 ? words.low : words.high].push_back(each);
  }
  const auto add = [&](ValueId value) {
    values_[wave_[value].low].push_back(value);
    if (wave_[value].high != kZeroWord) values_[wave_[value].high].push_back(value);
  };
  for (const program::Block& block : kernel.code.blocks) {
    for (const program::Phi& phi : block.phis) {
      add(phi.result);
      for (const program::Incoming& incoming : phi.incoming) {
        const Word word = wave_[incoming.value].low;
        if (!pool_.is_constant(word)) merges_[word].push_back(&phi);
      }
    }
    for (const program::Instruction& each : block.instructions) {
      for (unsigned index = 0; index < each.result_count; ++index) add(each.result + index);
    }
  }
}

// The next value must be the phi, plus or minus things that are known before the loop.
std::optional<Words> ValueIndex::step_of(BlockId header, const program::Phi& phi) {
  const auto is_fixed = [&](ValueId value) {
    return wave_.code().values[value].is_constant || wave_.block_of(value) < header;
  };
  Words step;
  ValueId value = wave_.next_of(header, phi);
  for (unsigned terms = 0; value != phi.result; ++terms) {
    const program::Instruction* sum = wave_.instruction_of(value);
    if (terms == kLongestSum || sum == nullptr || (sum->op != Op::add && sum->op != Op::sub))
      return std::nullopt;
    const unsigned fixed = is_fixed(sum->operands[1]) ? 1 : 0;
    if (!is_fixed(sum->operands[fixed]) || (fixed == 0 && sum->op == Op::sub)) return std::nullopt;
    step = pool_.apply({sum->op, sum->type}, std::array{step, wave_[sum->operands[fixed]]}, false);
    value = sum->operands[1 - fixed];
  }
  return step;
}

Words ValueIndex::loop_phi(BlockId header, const program::Phi& phi, Words first) {
  const bool is_wide = wave_.code().values[phi.result].width == Width::b64;
  if (const std::optional<Words> step = step_of(header, phi)) {
    counters_[header].push_back({phi.result, *step});
    const Type type = is_wide ? Type::i64 : Type::i32;
    const Words trips{
        pool_.apply(Op::bit_and, pool_.random(hash_of(1, header)), pool_.constant(INT32_MAX))};
    const Words distance = pool_.apply({Op::mul, type}, std::array{trips, *step}, false);
    return pool_.apply({Op::add, type}, std::array{first, distance}, false);
  }
  const std::uint64_t seed = hash_of(2, phi.result);
  const std::uint32_t bits = phi.bits > 1 && phi.bits < 32 ? (1U << phi.bits) - 1 : ~0U;
  return {pool_.apply(Op::bit_and, pool_.random(seed), pool_.constant(bits)),
          is_wide ? pool_.random(~seed) : kZeroWord};
}

// A long chain of float arithmetic overflows in every sample, and all its later values then look
// alike. Each would be given the places of all the others.
bool ValueIndex::is_ambiguous(Word word) const {
  constexpr std::size_t kMostAlike = 64;
  const auto alike = values_.find(word);
  return alike != values_.end() && alike->second.size() > kMostAlike;
}

HeldPieces ValueIndex::holding(Word word, bool is_boolean) const {
  HeldPieces pieces;
  const auto found = held_.find(word);
  if (found == held_.end() || pool_.is_constant(word) || is_ambiguous(word)) return pieces;
  std::ranges::copy_if(found->second, std::back_inserter(pieces), [&](const HeldPiece& each) {
    return (kernel_.code.values[each.piece.value].width == Width::b1) == is_boolean;
  });
  return pieces;
}

HeldPieces ValueIndex::containing(Word word, unsigned bits) {
  if (fields_.empty()) {
    for (const auto& [whole, pieces] : held_) {
      for (const BitField field : kNarrowFields)
        fields_.emplace(pool_.intern(pool_.field(whole, field)), std::pair(whole, field));
    }
  }
  HeldPieces pieces;
  for (auto [each, end] = fields_.equal_range(word); each != end; ++each) {
    const auto [whole, field] = each->second;
    for (HeldPiece held : field.bits >= std::min(bits, 16U) ? holding(whole) : HeldPieces()) {
      if (held.piece.bits != 32) continue;
      held.piece.first_bit += field.first;
      held.piece.location_bit = field.first;
      held.piece.bits = field.bits;
      pieces.push_back(held);
    }
  }
  return pieces;
}

Word ValueIndex::without_offset(Word word) {
  return pool_.apply(Op::sub, word, pool_.constant(pool_[word][0]));
}

Word ValueIndex::held_with_offset(Word word) {
  if (by_shape_.empty()) {
    for (const auto& [held, pieces] : held_) {
      Word& first = by_shape_.try_emplace(without_offset(held), held).first->second;
      first = std::min(first, held);
    }
  }
  const auto found = by_shape_.find(without_offset(word));
  return found != by_shape_.end() ? found->second : kNone;
}

std::optional<HeldPiece> ValueIndex::nearest_use(Word word) {
  if (is_ambiguous(word)) return std::nullopt;
  if (users_.empty()) {
    users_.resize(kernel_.code.values.size());
    for (const program::Block& block : kernel_.code.blocks) {
      for (const program::Instruction& each : block.instructions) {
        for (const ValueId operand : each.operands) {
          if (each.result_count > 0) users_[operand].push_back(each.result);
        }
      }
    }
  }
  std::vector<ValueId> values = values_.at(word);
  std::unordered_set<ValueId> seen;
  for (unsigned distance = 0; distance < kFarthestUse; ++distance) {
    std::vector<ValueId> users;
    for (const ValueId value : values) {
      for (const ValueId user : users_[value]) {
        const HeldPieces pieces =
            holding(wave_[user].low, kernel_.code.values[user].width == Width::b1);
        if (!pieces.empty()) return *std::ranges::min_element(pieces, {}, &HeldPiece::from);
        if (seen.insert(user).second) users.push_back(user);
      }
    }
    values = std::move(users);
  }
  return std::nullopt;
}

std::vector<ValueId> ValueIndex::with_merges(std::vector<ValueId> values,
                                             const std::vector<ValueId>& others) const {
  std::unordered_set<Word> words;
  for (const std::vector<ValueId>* list : {&std::as_const(values), &others}) {
    for (const ValueId value : *list) words.insert(wave_[value].low);
  }
  const auto is_own = [&](const program::Incoming& each) {
    return each.is_undefined || words.contains(wave_[each.value].low);
  };
  for (std::size_t next = 0; next < values.size(); ++next) {
    const auto phis = merges_.find(wave_[values[next]].low);
    if (phis == merges_.end()) continue;
    for (const program::Phi* phi : phis->second) {
      // A phi at the top of a loop has the last trip's value, which may be another variable's.
      const bool is_carried = wave_.shape(wave_.block_of(phi->result)).latch != kNone;
      if (!is_carried &&
          wave_.code().values[phi->result].width == wave_.code().values[values[next]].width &&
          std::ranges::all_of(phi->incoming, is_own) && words.insert(wave_[phi->result].low).second)
        values.push_back(phi->result);
    }
  }
  return values;
}

bool ValueIndex::decides_exit(ValueId phi, const Loop& loop) const {
  std::vector<std::pair<ValueId, unsigned>> work;
  for (BlockId id = loop.first; id <= loop.last; ++id) {
    const program::Block& block = wave_.code().blocks[id];
    if (block.exit == program::Exit::branch &&
        !(loop.contains(block.next) && loop.contains(block.otherwise)))
      work.emplace_back(block.condition, 0);
  }
  while (!work.empty()) {
    const auto [value, depth] = work.back();
    work.pop_back();
    if (value == phi) return true;
    const program::Instruction* source = wave_.instruction_of(value);
    if (source == nullptr || depth == 4 || !program::can_evaluate(source->op)) continue;
    for (const ValueId operand : source->operands) work.emplace_back(operand, depth + 1);
  }
  return false;
}

std::vector<Counter> ValueIndex::counters_of(BlockId header) const {
  const auto found = counters_.find(header);
  if (found == counters_.end()) return {};
  std::vector<Counter> counters = found->second;
  const auto deciding = std::ranges::find_if(counters, [&](const Counter& each) {
    return decides_exit(each.phi, wave_.shape(header).loop);
  });
  if (deciding != counters.end()) std::rotate(counters.begin(), deciding, deciding + 1);
  return counters;
}

}  // namespace clscope::frontend::homes
