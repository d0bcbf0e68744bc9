#include "frontend/homes/numbering/loop_classes.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace clscope::frontend::homes {
namespace {

std::uint32_t low_bits(unsigned count) { return count >= 32 ? ~0U : (1U << count) - 1; }

std::uint32_t differing_bits(const Samples& a, const Samples& b, unsigned count = kSamples) {
  std::uint32_t bits = 0;
  for (unsigned sample = 0; sample < count; ++sample) bits |= a[sample] ^ b[sample];
  return bits;
}

}  // namespace

Word LoopClasses::start_trip(LoopMember& member, Word first) {
  SamplePool& pool = *pool_;
  member.first = member.now = member.next = first;
  if (!member.varies) return first;
  std::uint32_t done = low_bits(member.fixed_low_bits);
  Samples samples = pool[first];
  for (std::uint32_t& sample : samples) sample &= done;
  std::uint64_t seed = hash_of(seed_, member.fixed_low_bits);
  for (unsigned level = 0; level < kClassWidths.size(); ++level) {
    const std::uint8_t width = kClassWidths.at(level);
    seed = hash_of(hash_of(seed, member.class_keys.at(level)),
                   pool.intern(pool.field(first, {0, width})));
    const Samples& random = pool[pool.random(seed)];
    for (unsigned sample = 0; sample < kSamples; ++sample)
      samples[sample] |= random[sample] & low_bits(width) & ~done;
    done |= low_bits(width);
  }
  for (std::uint32_t& sample : samples) sample &= low_bits(member.bits);
  return member.now = member.next = pool.intern(samples);
}

bool LoopClasses::widen() {
  bool has_changed = false;
  for (std::vector<LoopMember>* members : {&phis, &cells}) {
    for (LoopMember& member : *members) {
      if (member.next == member.now) continue;
      const Samples& first = (*pool_)[member.first];
      const Samples& next = (*pool_)[member.next];
      const LoopMember before = member;
      member.varies = true;
      member.fixed_low_bits =
          std::min<unsigned>(member.fixed_low_bits, std::countr_zero(differing_bits(first, next)));
      has_changed = has_changed || !before.varies || member.fixed_low_bits != before.fixed_low_bits;
    }
  }
  return has_changed;
}

// A cell whose next word is a phi's in all the faithful samples lost the others to a comparison
// that the back end rewrote.
void LoopClasses::mend_next_words() {
  std::multimap<Word, Word> nexts;
  for (const LoopMember& phi : phis) nexts.emplace(phi.now, phi.next);
  for (LoopMember& cell : cells) {
    if (!cell.varies) continue;
    std::set<Word> close;
    for (auto [each, end] = nexts.equal_range(cell.now); each != end; ++each) {
      if (differing_bits((*pool_)[cell.next], (*pool_)[each->second], kFaithfulSamples) == 0)
        close.insert(each->second);
    }
    if (close.size() == 1) cell.next = *close.begin();
  }
}

bool LoopClasses::split_at(unsigned level, bool for_good) {
  const BitField field{0, kClassWidths.at(level)};
  std::map<Word, std::vector<std::pair<LoopMember*, Word>>> classes;
  for (std::vector<LoopMember>* members : {&phis, &cells}) {
    for (LoopMember& member : *members) {
      if (!member.varies) continue;
      classes[pool_->intern(pool_->field(member.now, field))].emplace_back(
          &member, pool_->intern(pool_->field(member.next, field)));
    }
  }
  bool has_changed = false;
  for (const auto& [now, members] : classes) {
    const auto is_like_first = [&](const auto& each) { return each.second == members[0].second; };
    if (std::ranges::all_of(members, is_like_first)) continue;
    has_changed = true;
    for (std::size_t index = 0; index < members.size(); ++index) {
      std::uint64_t& key = members[index].first->class_keys.at(level);
      key = hash_of(key, for_good ? index : members[index].second);
    }
  }
  return has_changed;
}

bool LoopClasses::split(bool for_good) {
  mend_next_words();
  bool has_changed = false;
  for (unsigned level = 0; level < kClassWidths.size(); ++level)
    has_changed = split_at(level, for_good) || has_changed;
  return has_changed;
}

}  // namespace clscope::frontend::homes
