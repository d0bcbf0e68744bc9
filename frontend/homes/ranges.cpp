#include "frontend/homes/ranges.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "frontend/homes/relatives.h"

namespace clscope::frontend::homes {
namespace {

using program::HeldPiece;
using program::HomeRange;
using program::Width;

std::string text_of(std::uint64_t bits, const PartValues& part) {
  const unsigned spare = 64 - part.bits;
  switch (part.number) {
    case Number::signed_integer:
      return fmt::format("{}", static_cast<std::int64_t>(bits << spare) >> spare);
    case Number::boolean: return bits != 0 ? "true" : "false";
    case Number::real: break;
    default: return fmt::format("{}", bits);
  }
  if (part.bits == 64) return fmt::format("{}", std::bit_cast<double>(bits));
  if (part.bits == 16)
    bits = program::evaluate({program::Op::half_to_float, program::Type::f32}, {&bits, 1});
  return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

// One value of a part, and where it is.
struct Version {
  Word word = kZeroWord;
  std::vector<HomeRange> ranges;

  std::uint32_t first_position() const {
    return std::ranges::min(ranges, {}, &HomeRange::from).from;
  }
};

class RangeFinder {
 public:
  RangeFinder(const std::vector<VariableValues>& variables, ValueIndex& index,
              const PlaceNames& names, std::uint32_t last_position)
      : index_(index), wave_(index.wave()), names_(names), last_position_(last_position) {
    for (const VariableValues& variable : variables) {
      for (const PartValues& part : variable.parts) {
        const std::vector<ValueId> values = varying(part.values);
        if (values.size() == 1) only_values_.insert(wave_[values[0]].low);
      }
    }
  }

  FoundRanges find(const VariableValues& variable) {
    FoundRanges found;
    for (const PartValues& part : variable.parts) add_part(variable, part, found);
    if (std::ranges::any_of(found.ranges,
                            [](const HomeRange& each) { return !each.pieces.empty(); }))
      found.within.reset();
    std::ranges::sort(found.ranges, {}, [](const HomeRange& each) {
      return std::tie(each.from, each.to, each.part, each.call, each.place);
    });
    return found;
  }

 private:
  // Each once, and without the constants.
  std::vector<ValueId> varying(const std::vector<ValueId>& values) const {
    std::set<std::pair<Word, Word>> seen;
    std::vector<ValueId> kept;
    for (const ValueId value : values) {
      const Words words = wave_[value];
      const bool is_fixed =
          index_.pool().is_constant(words.low) && index_.pool().is_constant(words.high);
      if (!is_fixed && seen.emplace(words.low, words.high).second) kept.push_back(value);
    }
    return kept;
  }

  HomeRange range_of(const HeldPiece& held, const PartValues& part, const char* half) const {
    return {.from = held.from,
            .to = held.to,
            .home = PlaceNames::home_of(held.piece.location),
            .place = names_.name(held.piece),
            .part = part.name + half,
            .pieces = {held.piece},
            .call = part.call};
  }

  // A whole register is a better answer than some of the bits of one.
  static HeldPieces widest(HeldPieces pieces) {
    if (pieces.empty()) return pieces;
    const auto bits_of = [](const HeldPiece& each) { return each.piece.bits; };
    const unsigned most = bits_of(std::ranges::max(pieces, {}, bits_of));
    std::erase_if(pieces, [&](const HeldPiece& each) { return each.piece.bits < most; });
    return pieces;
  }

  // Where both halves of a 64-bit value are in neighbouring places, they make one range.
  std::vector<HomeRange> ranges_of(const PartValues& part, HeldPieces low, HeldPieces high) const {
    std::vector<HomeRange> ranges;
    const auto cut = [](HeldPieces& pieces, std::size_t index, std::uint32_t from,
                        std::uint32_t to) {
      const HeldPiece whole = pieces[index];
      if (whole.from < from) pieces.push_back({whole.piece, whole.from, from - 1});
      if (whole.to > to) pieces.push_back({whole.piece, to + 1, whole.to});
      pieces[index] = {whole.piece, 1, 0};
    };
    for (std::size_t first = 0; first < low.size(); ++first) {
      for (std::size_t second = 0; second < high.size(); ++second) {
        const program::Piece lower = low[first].piece;
        const program::Piece upper = high[second].piece;
        const std::uint32_t from = std::max(low[first].from, high[second].from);
        const std::uint32_t to = std::min(low[first].to, high[second].to);
        if (from > to || !PlaceNames::are_neighbours(lower.location, upper.location)) continue;
        ranges.push_back(range_of({lower, from, to}, part, ""));
        ranges.back().pieces.push_back(upper);
        ranges.back().place = names_.list({lower.location, upper.location});
        cut(low, first, from, to);
        cut(high, second, from, to);
      }
    }
    for (const HeldPieces* half : {&low, &high}) {
      for (const HeldPiece& held : *half) {
        if (held.from <= held.to)
          ranges.push_back(range_of(held, part,
                                    part.bits <= 32 ? ""
                                    : half == &low  ? ".lo"
                                                    : ".hi"));
      }
    }
    return ranges;
  }

  std::vector<HomeRange> own_ranges(const PartValues& part, ValueId value) {
    const Words words = wave_[value];
    const bool is_boolean = wave_.code().values[value].width == Width::b1;
    HeldPieces low = index_.holding(words.low, is_boolean);
    if (part.bits > 16) low = widest(std::move(low));
    if (part.number == Number::boolean && condition_of(wave_, value) != kNone)
      std::ranges::copy(index_.holding(wave_[condition_of(wave_, value)].low, true),
                        std::back_inserter(low));
    if (low.empty() && !is_boolean && part.bits <= 16)
      low = index_.containing(words.low, part.bits);
    return ranges_of(part, without_repeats(std::move(low)), widest(index_.holding(words.high)));
  }

  // A narrow value may be claimed both as a whole register and as its low bits.
  static HeldPieces without_repeats(HeldPieces pieces) {
    std::set<std::tuple<program::Location, std::uint32_t, std::uint32_t>> seen;
    std::erase_if(pieces, [&](const HeldPiece& each) {
      return !seen.emplace(each.piece.location, each.from, each.to).second;
    });
    return pieces;
  }

  // A variable that starts as a copy of another is no longer there once it has a value of its own,
  // although the other may be.
  void end_borrowed_values(std::vector<Version>& versions) const {
    for (Version& borrowed : versions) {
      if (!only_values_.contains(borrowed.word)) continue;
      const std::uint32_t start = borrowed.first_position();
      std::uint32_t end = kNone;
      for (const Version& own : versions) {
        if (!only_values_.contains(own.word) && own.first_position() > start)
          end = std::min(end, own.first_position());
      }
      std::erase_if(borrowed.ranges, [&](const HomeRange& each) { return each.from >= end; });
      for (HomeRange& range : borrowed.ranges) range.to = std::min(range.to, end - 1);
    }
  }

  bool add_own(const PartValues& part, const std::vector<ValueId>& values, FoundRanges& found) {
    std::vector<Version> versions;
    for (const ValueId value : values) {
      Version version{wave_[value].low, own_ranges(part, value)};
      if (!version.ranges.empty()) versions.push_back(std::move(version));
    }
    end_borrowed_values(versions);
    for (Version& version : versions)
      std::ranges::move(version.ranges, std::back_inserter(found.ranges));
    return !versions.empty();
  }

  bool add_relatives(const PartValues& part, const std::vector<Relative>& relatives,
                     FoundRanges& found) {
    for (const Relative& relative : relatives) {
      const PartValues as_held{part.call, part.name, relative.high.empty() ? 32U : 64U};
      for (HomeRange& range : ranges_of(as_held, widest(relative.low), widest(relative.high))) {
        range.relative = relative.description;
        found.ranges.push_back(std::move(range));
      }
    }
    return !relatives.empty();
  }

  void add_constants(const PartValues& part, bool is_fixed, FoundRanges& found) const {
    std::vector<std::string> texts;
    for (const ValueId value : part.values.empty() ? part.early_values : part.values) {
      const Words words = wave_[value];
      if (!varying({value}).empty()) continue;
      const std::string text = text_of(
          index_.pool()[words.low][0] | std::uint64_t{index_.pool()[words.high][0]} << 32, part);
      if (std::ranges::count(texts, text) == 0) texts.push_back(text);
    }
    if (is_fixed && texts.size() == 1) {
      found.ranges.push_back({.to = last_position_,
                              .home = program::Home::immediate,
                              .place = texts[0],
                              .part = part.name,
                              .call = part.call});
    }
    std::ranges::move(texts, std::back_inserter(found.constants));
  }

  void add_part(const VariableValues& variable, const PartValues& part, FoundRanges& found) {
    std::vector<ValueId> values = varying(index_.with_merges(part.values, part.early_values));
    const std::vector<ValueId> early = varying(part.early_values);
    const bool varies = !values.empty() || !early.empty() || !part.counts_in.empty();
    found.varies = found.varies || varies;
    add_constants(part, !varies && !variable.has_lost_values, found);
    if (add_own(part, values, found) || add_own(part, early, found)) return;
    if (values.empty()) values = early;
    if (add_relatives(part, relatives_of(part, values, index_), found)) return;
    for (const ValueId value : values) {
      if (!index_.is_computed(wave_[value].low)) continue;
      found.is_computed = true;
      if (found.within) break;
      if (const auto use = index_.nearest_use(wave_[value].low)) found.within = use->piece.location;
    }
  }

  ValueIndex& index_;
  const WaveSamples& wave_;
  const PlaceNames& names_;
  std::uint32_t last_position_;
  std::set<Word> only_values_;  // Those that some variable has for all its life.
};

}  // namespace

std::vector<FoundRanges> find_ranges(const std::vector<VariableValues>& variables,
                                     ValueIndex& index, const PlaceNames& names,
                                     std::uint32_t last_position) {
  RangeFinder finder(variables, index, names, last_position);
  std::vector<FoundRanges> found;
  found.reserve(variables.size());
  for (const VariableValues& variable : variables) found.push_back(finder.find(variable));
  return found;
}

}  // namespace clscope::frontend::homes
