#include "report/text/run/homes.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "program/variable.h"
#include "support/ranking.h"
#include "support/text.h"

namespace clscope::report {
namespace {

using program::Home;
using results::Strings;
using results::Variable;

constexpr std::ptrdiff_t kMostLines = 15;
constexpr std::size_t kNamesWidth = 56;  // With the count of the others, they fill about a line.
constexpr std::size_t kHomeWidth = 18;   // That of the longest name and a comma.
constexpr std::size_t kPlaceWidth = 16;
constexpr std::size_t kMostCostlyReasons = 2;

// A variable, or what it points to.
struct Resident {
  std::string name;
  std::string place;
  Strings reason;  // In clauses.
};

struct Group {
  bool has(Home home) const { return std::ranges::count(homes, name_of(home)) > 0; }
  bool is_costly() const { return has(Home::scratch) || has(Home::indexed_registers); }
  bool takes_no_room() const {
    return homes.size() == 1 &&
           (has(Home::immediate) || has(Home::optimized_out) || has(Home::unknown));
  }

  Strings homes;
  std::vector<Resident> residents;
};

// A variable's `why` is a list of clauses. This leaves out what differs from one variable to the
// next: where it is spilled and reloaded, how it moves, and what it was rewritten as.
Strings clauses_of(std::string why) {
  for (const char* opening : {" (stored at ", " (reloaded at "}) {
    for (std::size_t at = 0; (at = why.find(opening)) != std::string::npos;)
      why.erase(at, std::min(why.find(')', at), why.size()) - at + 1);
  }
  Strings clauses;
  for (const std::string& part : support::split(why, ';')) {
    const std::string_view clause = support::trimmed(part);
    if (!clause.empty() && !clause.starts_with("rewritten as ") &&
        !clause.starts_with("it then moves "))
      clauses.emplace_back(clause);
  }
  return clauses;
}

// Takes a pointer's clauses about its target out of its reason, without their naming of the home.
Strings take_target_clauses(Strings& reason) {
  const auto start = std::ranges::find_if(
      reason, [](const std::string& clause) { return clause.starts_with("it points into "); });
  Strings taken(start, reason.end());
  reason.erase(start, reason.end());
  if (taken.empty()) return taken;
  if (const std::size_t colon = taken.front().find(": "); colon != std::string::npos) {
    taken.front().erase(0, colon + 2);
  } else {
    taken.erase(taken.begin());
  }
  return taken;
}

// "v3, v5", or of many places "v3, v5, ..."
std::string brief_place(const std::string& detail) {
  if (support::width_of(detail) <= kPlaceWidth) return detail;
  const std::size_t comma = detail.rfind(", ", kPlaceWidth);
  return comma == std::string::npos ? support::shortened(detail, kPlaceWidth)
                                    : detail.substr(0, comma) + ", ...";
}

// Plain homes come first, so that a mixed one need only add to their reasons.
std::vector<Group> groups_of(KernelVariables kernel) {
  std::vector<Group> groups;
  const auto add = [&](const Strings& homes, Resident resident) {
    const auto known = std::ranges::find(groups, homes, &Group::homes);
    (known != groups.end() ? *known : groups.emplace_back(Group{.homes = homes}))
        .residents.push_back(std::move(resident));
  };
  for (const Variable& variable : kernel.variables) {
    const std::string name = name_in(variable, kernel.kernel);
    Strings reason = clauses_of(variable.why);
    Strings of_target = variable.points_to ? take_target_clauses(reason) : Strings();
    add(variable.homes, {name, brief_place(variable.detail), std::move(reason)});
    if (variable.points_to) add({*variable.points_to}, {"*" + name, "", std::move(of_target)});
  }
  return support::largest_first(std::move(groups), [](const Group& group) {
    return group.takes_no_room() ? 0 : group.homes.size() > 1 ? 1 : 2;
  });
}

class HomesTable {
 public:
  HomesTable() { table_.limit_width(0, kHomeWidth); }

  // A row for each reason, with every variable and its place.
  void add_in_full(const Group& group) {
    std::string label = label_of(group);
    for (const auto& [reason, residents] : by_reason(group)) {
      Strings names;
      for (const Resident* each : residents)
        names.push_back(each->name + (each->place.empty() ? "" : " (" + each->place + ")"));
      add(std::exchange(label, ""), fmt::format("{}", fmt::join(names, ", ")), reason, group);
    }
  }

  // A line of names, and for a costly home a line for each of its first reasons.
  void add_briefly(const Group& group) {
    std::string label = label_of(group);
    std::vector<const Resident*> others;
    std::size_t reasons_left = group.is_costly() ? kMostCostlyReasons : 0;
    for (const auto& [reason, residents] : by_reason(group)) {
      if (reasons_left == 0) {
        others.insert(others.end(), residents.begin(), residents.end());
      } else {
        --reasons_left;
        add(std::exchange(label, ""), some_names(residents), reason, group);
      }
    }
    if (!others.empty()) add(label, some_names(others), {}, group);
  }

  std::string text(const Style& style) const { return table_.section(style); }

 private:
  using Alike = std::pair<Strings, std::vector<const Resident*>>;

  static std::string label_of(const Group& group) {
    return fmt::format("{}", fmt::join(group.homes, ", "));
  }

  static std::vector<Alike> by_reason(const Group& group) {
    std::vector<Alike> all;
    for (const Resident& resident : group.residents) {
      const auto known = std::ranges::find(all, resident.reason, &Alike::first);
      (known != all.end() ? *known : all.emplace_back(Alike{resident.reason, {}}))
          .second.push_back(&resident);
    }
    return all;
  }

  static std::string some_names(const std::vector<const Resident*>& residents) {
    std::string names;
    std::set<std::string_view> named;
    std::size_t others = 0;
    for (const Resident* each : residents) {
      if (!named.insert(each->name).second) continue;
      if (others > 0 || (!names.empty() && names.size() + each->name.size() > kNamesWidth)) {
        ++others;
      } else {
        names += (names.empty() ? "" : ", ") + each->name;
      }
    }
    return others == 0 ? names : fmt::format("{} and {} more", names, others);
  }

  void add(const std::string& label, std::string names, const Strings& reason, const Group& group) {
    const char* joint = ": ";
    for (const std::string& clause : reason) {
      if (given_.insert(clause).second) names += std::exchange(joint, "; ") + clause;
    }
    table_.add({label, std::move(names)});
    if (group.is_costly()) table_.ink_last_cell(0, Ink::warning);
  }

  Table table_{{"Home", "Variables"}};
  std::set<std::string> given_;
};

}  // namespace

std::string variables_by_home(KernelVariables kernel, const Style& style) {
  const std::vector<Group> groups = groups_of(kernel);
  HomesTable with_reasons;
  for (const Group& group : groups) with_reasons.add_in_full(group);
  std::string text = with_reasons.text(style);
  // It starts with a blank line and its headings.
  if (std::ranges::count(text, '\n') <= kMostLines + 2) return text;
  HomesTable brief;
  for (const Group& group : groups) brief.add_briefly(group);
  return brief.text(style);
}

}  // namespace clscope::report
