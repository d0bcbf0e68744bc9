#include "frontend/homes/numbering/look_alikes.h"

#include <algorithm>
#include <unordered_map>

namespace clscope::frontend::homes {
namespace {

using program::Op;

// Hashes of how the two words of a value are computed.
struct Derivation {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

class Derivations {
 public:
  Derivations(const program::WaveCode& code, const WaveSamples& wave, const SamplePool& pool)
      : code_(code), wave_(wave), pool_(pool), known_(code.values.size()) {}

  std::unordered_set<Word> find() {
    for (ValueId value = 0; value < code_.values.size(); ++value) known_[value] = by_samples(value);
    for (BlockId block = 0; block < code_.blocks.size(); ++block) {
      for (const program::Phi& phi : code_.blocks[block].phis) {
        note(phi.result,
             wave_.shape(block).latch == kNone ? of_join(block, phi) : by_samples(phi.result));
      }
      for (const program::Instruction& each : code_.blocks[block].instructions) {
        for (ValueId result = each.result; result - each.result < each.result_count; ++result)
          note(result, program::can_evaluate(each.op) ? of_operation(each) : by_samples(result));
      }
    }
    compare_loop_phis();
    return std::move(look_alikes_);
  }

 private:
  Derivation by_samples(ValueId value) const { return {wave_[value].low, wave_[value].high}; }

  Derivation of_join(BlockId block, const program::Phi& phi) const {
    const auto half = [&](std::uint64_t Derivation::* word) {
      const std::uint64_t first = known_[phi.incoming.front().value].*word;
      std::uint64_t sum = 0;
      bool is_one = true;
      for (const program::Incoming& each : phi.incoming) {
        sum += hash_of(each.from, known_[each.value].*word);
        is_one = is_one && known_[each.value].*word == first;
      }
      return is_one ? first : hash_of(block, sum);
    };
    return {half(&Derivation::low), half(&Derivation::high)};
  }

  // Its samples span its whole range.
  bool is_local_id(ValueId value) const {
    const program::Instruction* source = wave_.instruction_of(value);
    return source != nullptr &&
           (source->op == Op::local_id || ((source->op == Op::low || source->op == Op::zext) &&
                                           is_local_id(source->operands[0])));
  }

  // Whether it moves or cuts bits, so that a word which comes through unchanged always does.
  bool keeps_words(const program::Instruction& each) const {
    if (each.operands.size() == 1) return !program::is_float(each.op);
    const bool has_constant = std::ranges::any_of(each.operands, [&](ValueId operand) {
      const bool is_wide = code_.values[operand].width == program::Width::b64;
      return code_.values[operand].is_constant ||
             (is_wide &&
              (pool_.is_constant(wave_[operand].low) || pool_.is_constant(wave_[operand].high)));
    });
    switch (each.op) {
      case Op::pack: return true;
      // Bits that are rarely set may be cleared.
      case Op::bit_and:
        return has_constant && (each.type == program::Type::i64 || is_local_id(each.operands[0]));
      case Op::bit_or:
      case Op::bit_xor:
      case Op::mul:
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return has_constant;
      default: return false;
    }
  }

  Derivation of_operation(const program::Instruction& each) const {
    std::uint64_t hash = hash_of(static_cast<unsigned>(each.op), each.immediate);
    for (const ValueId operand : each.operands)
      hash = hash_of(hash_of(hash, known_[operand].low), known_[operand].high);
    if (!keeps_words(each)) return {hash, ~hash};
    const auto half = [&](Word word, std::uint64_t own) {
      for (const ValueId operand : each.operands) {
        if (wave_[operand].low == word) return known_[operand].low;
        if (wave_[operand].high == word) return known_[operand].high;
      }
      return own;
    };
    return {half(wave_[each.result].low, hash), half(wave_[each.result].high, ~hash)};
  }

  // Such a word says too little to be told from what the machine code computes on the way.
  bool is_mostly_zero(Word word) const {
    constexpr unsigned kFewestTelling = 4;
    return std::ranges::count(pool_[word], 0U) + kFewestTelling > kSamples;
  }

  void note(ValueId value, Derivation derivation) {
    const auto half = [&](Word word, std::uint64_t hash) -> std::uint64_t {
      if (pool_.is_constant(word)) return word;
      if (first_.try_emplace(word, hash).first->second != hash || is_mostly_zero(word))
        look_alikes_.insert(word);
      if (const auto input = pool_.mistakable().find(word); input != pool_.mistakable().end())
        look_alikes_.insert(input->second);
      return hash;
    };
    known_[value] = {half(wave_[value].low, derivation.low),
                     half(wave_[value].high, derivation.high)};
  }

  // A phi is as doubtful as the value that it gets for the next trip.
  void compare_loop_phis() {
    for (BlockId block = 0; block < code_.blocks.size(); ++block) {
      if (wave_.shape(block).latch == kNone) continue;
      for (const program::Phi& phi : code_.blocks[block].phis) {
        const Words next = wave_[wave_.next_of(block, phi)];
        if (look_alikes_.contains(next.low)) look_alikes_.insert(wave_[phi.result].low);
        if (look_alikes_.contains(next.high)) look_alikes_.insert(wave_[phi.result].high);
      }
    }
  }

  const program::WaveCode& code_;
  const WaveSamples& wave_;
  const SamplePool& pool_;
  std::vector<Derivation> known_;
  std::unordered_map<Word, std::uint64_t> first_;
  std::unordered_set<Word> look_alikes_;
};

}  // namespace

std::unordered_set<Word> find_look_alikes(const program::WaveCode& code, const WaveSamples& wave,
                                          const SamplePool& pool) {
  return Derivations(code, wave, pool).find();
}

}  // namespace clscope::frontend::homes
