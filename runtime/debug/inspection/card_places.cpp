#include "runtime/debug/inspection/card_places.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/debug/expression/format.h"

namespace clscope::runtime::debug {
namespace {

using program::kNone;
using program::ScopedVariable;

constexpr unsigned kBankBytes = 4;

// In the card's LDS or GDS. Nothing if the optimiser has removed the variable.
std::optional<std::uint64_t> card_address(const Viewpoint& view, const Address& at) {
  const sim::LaunchState& launch = view.launch.state.launch;
  const std::uint32_t object = view.launch.group.object_at(at);
  if (object == kNone) return std::nullopt;
  return view.launch.card().address_of(launch.kernel.objects[object],
                                       at.offset - launch.regions[object].start);
}

// With the reason for its home.
std::string summary_of(const Viewpoint& view,
                       const std::function<bool(const ScopedVariable&)>& is_it, bool with_places) {
  for (const program::Scope& scope : view.launch.source.info.scopes) {
    for (const ScopedVariable& variable : scope.variables) {
      const program::Variable* own =
          is_it(variable) ? view.launch.card().variable_like(variable.name, variable.line)
                          : nullptr;
      if (own == nullptr) continue;
      std::vector<std::string_view> homes;
      homes.reserve(own->homes.size());
      for (const program::Home home : own->homes) homes.push_back(name_of(home));
      const std::string places =
          fmt::format("Over the whole kernel, {}: {}{}.\n", own->name, fmt::join(homes, ", "),
                      own->detail.empty() ? "" : " (" + own->detail + ")");
      return (with_places ? places : "") + (own->why.empty() ? "" : "Why: " + own->why + ".\n");
    }
  }
  return "";
}

// The next instruction or, without --machine, those of the line. A line that has none is where the
// next that has some begins.
std::vector<std::uint32_t> positions_at(const Viewpoint& view) {
  DebuggedLaunch& launch = view.launch;
  if (launch.machine) return {launch.machine->wave(view.lane).position()};
  const CardCode& card = launch.card();
  const auto of_site = [&](program::SiteId site) {
    std::vector<std::uint32_t> positions;
    for (std::uint32_t position = 0; position < card.instructions().size(); ++position) {
      if (card.belongs_to(position, site)) positions.push_back(position);
    }
    return positions;
  };
  std::vector<std::uint32_t> positions = of_site(view.frame.site);
  const std::vector<Statement>& all = launch.source.info.statements;
  for (std::size_t next =
           launch.source.index_of(launch.group.statement_of(view.lane.wave, view.lane.index));
       positions.empty() && next < all.size(); ++next) {
    positions = of_site(all[next].site);
    positions.resize(std::min<std::size_t>(positions.size(), 1));
  }
  return positions;
}

std::string describe_private(const Viewpoint& view, const std::string& expression,
                             std::uint64_t offset, std::uint64_t bytes) {
  const std::vector<std::uint32_t> positions = positions_at(view);
  const std::string when =
      view.launch.machine ? fmt::format("before instruction {}", positions.front())
                          : "at " + view.launch.source.kernel.code.sites.name_of(view.frame.site);
  std::vector<std::string> lines;
  for (const Claim& claim : view.launch.card().claims()) {
    const program::HomeRange& range = *claim.range;
    if (claim.offset >= offset + bytes || claim.offset + claim.type->bytes <= offset ||
        std::ranges::none_of(positions,
                             [&](std::uint32_t position) { return claim.is_at(position); }))
      continue;
    const std::string name = claim.variable->name + range.part;
    const std::string line =
        range.home == program::Home::immediate && range.pieces.empty()
            ? fmt::format("{} is the constant {}, within the instructions (immediate).\n", name,
                          range.place)
            : fmt::format("{} is in {} ({}) {}{}.\n", name, range.place, name_of(range.home), when,
                          range.relative.empty() ? "" : ", rewritten as " + range.relative);
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
  }
  const Types& types = view.launch.source.types;
  const auto holds_it = [&](const ScopedVariable& variable) {
    return variable.object == kNone && offset - variable.offset < types[variable.type].bytes;
  };
  const bool is_nowhere = lines.empty();
  if (is_nowhere)
    lines.push_back(fmt::format("No register or memory of the card is known to hold {} {}.\n",
                                expression, when));
  return fmt::format("{}{}", fmt::join(lines, ""), summary_of(view, holds_it, is_nowhere));
}

std::string describe_shared(const Viewpoint& view, const std::string& expression, const Address& at,
                            std::uint64_t bytes) {
  const std::optional<std::uint64_t> first = card_address(view, at);
  if (!first)
    return fmt::format("The card does not keep {} in memory, or not in one piece.\n", expression);
  const std::uint64_t last = *first + std::max<std::uint64_t>(bytes, 1) - 1;
  if (at.space == Space::gds)
    return fmt::format("{} is in the GDS, at bytes {}..{}.\n", expression, *first, last);
  const std::uint32_t banks = view.launch.subject.lds_banks;
  if (banks == 0)
    return fmt::format("{} is in video memory: this card keeps __local variables there.\n",
                       expression);
  const auto [low, high] = std::pair(*first / kBankBytes, last / kBankBytes);
  return fmt::format("{} is in the LDS, at bytes {}..{}, in {}.\n", expression, *first, last,
                     high - low + 1 >= banks ? fmt::format("all {} banks", banks)
                     : low == high ? fmt::format("bank {}", low % banks)
                                   : fmt::format("banks {}..{}", low % banks, high % banks));
}

// Calls visit(selector, term) for the innermost elements of an array, until it gives false.
bool for_each_element(Types& types, const Term& term, const std::string& selector,
                      const std::function<bool(const std::string&, const Term&)>& visit) {
  if (types[term.type].kind != TypeKind::array) return visit(selector, term);
  for (std::uint64_t index = 0; index < types[term.type].count; ++index) {
    if (!for_each_element(types, part_at(types, term, index),
                          selector + selector_of(types, term.type, index), visit))
      return false;
  }
  return true;
}

}  // namespace

std::string describe_place(const Viewpoint& view, const std::string& expression, const Term& term) {
  const Address at =
      address_of(term, view.launch.group.lane(view.lane.wave, view.lane.index), expression);
  const std::uint64_t bytes = view.launch.source.types[term.type].bytes;
  if (at.space == Space::private_) return describe_private(view, expression, at.offset, bytes);
  const std::uint32_t object = view.launch.group.object_at(at);
  const sim::LaunchState& launch = view.launch.state.launch;
  const auto is_it = [&](const ScopedVariable& variable) {
    return object != kNone && variable.object == object;
  };
  if (at.space == Space::local || at.space == Space::gds)
    return describe_shared(view, expression, at, bytes) + summary_of(view, is_it, false);
  if (std::string summary = summary_of(view, is_it, true); !summary.empty()) return summary;
  const sim::Region& region =
      object != kNone ? launch.regions[object] : launch.region_holding(at.offset);
  if (region.size == 0)
    return fmt::format("{} is outside all of the launch's memory.\n", expression);
  return fmt::format("{} is in {}, at byte {} of {}.\n", expression,
                     region.in_host_memory ? "the host's memory" : "video memory",
                     at.offset - region.start,
                     object != kNone ? "'" + launch.name_of(region) + "'" : "its allocation");
}

std::string describe_banks(const Viewpoint& view, const std::string& expression, const Term& term) {
  constexpr unsigned kMostElements = 256;
  Types& types = view.launch.source.types;
  const std::uint32_t banks = view.launch.subject.lds_banks;
  if (banks == 0)
    throw DebugError("This card keeps __local variables in video memory, which has no banks.");
  // By bank, and then by address.
  std::map<std::uint64_t, std::map<std::uint64_t, std::string>> table;
  const auto entry_for = [&](const Term& element, unsigned lane) -> std::string& {
    const Address at =
        address_of(element, view.launch.group.lane(view.lane.wave, lane), expression);
    if (at.space != Space::local)
      throw DebugError(
          "'" + expression +
          "' is not in local memory. Give an array, a slice such as p[0]@64, or an element.");
    const std::optional<std::uint64_t> address = card_address(view, at);
    if (!address)
      throw DebugError("The card does not keep '" + expression +
                       "' in the LDS, or it is out of bounds.");
    return table[*address / kBankBytes % banks][*address];
  };
  const bool is_array = types[term.type].kind == TypeKind::array;
  std::string ending;
  if (is_array) {
    unsigned count = 0;
    const bool is_whole =
        for_each_element(types, term, "", [&](const std::string& selector, const Term& element) {
          if (++count <= kMostElements)
            entry_for(element, view.lane.index) =
                selector + " " + text_of(types, element, view.lane);
          return count <= kMostElements;
        });
    if (!is_whole)
      ending = fmt::format(
          "These are the first {} elements. A slice, such as a[256]@256, shows others.\n",
          kMostElements);
  }
  for (Mask lanes = is_array ? 0 : view.launch.group.active_lanes(view.lane.wave); lanes != 0;
       lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    std::string& entry = entry_for(term, lane);
    entry += entry.empty()
                 ? fmt::format("{} for lane {}",
                               text_of(types, term, view.launch.lane(view.lane.wave, lane)), lane)
                 : fmt::format(" {}", lane);
  }
  std::string text;
  std::size_t most = 0;
  for (const auto& [bank, entries] : table) {
    text += fmt::format("bank {:2}:", bank);
    for (const char* joint = " "; const auto& [address, entry] : entries)
      text += std::exchange(joint, ", ") + entry;
    text += "\n";
    most = std::max(most, entries.size());
  }
  if (!is_array) {
    ending = fmt::format("The wave's active lanes use {} of the {} banks, with up to {} in one.\n",
                         table.size(), banks,
                         most == 1 ? "1 address" : fmt::format("{} different addresses", most));
  }
  return text + ending;
}

}  // namespace clscope::runtime::debug
