#include "sim/advice/suspects.h"

#include <fmt/format.h>

#include "support/ranking.h"

namespace clscope::sim::advice {
namespace {

// Of the running cycles, for one line and for a whole suspect.
constexpr double kLeastLineShare = 0.003;
constexpr double kLeastSuspectShare = 0.03;
constexpr std::size_t kMostPlacesNamed = 4;

// " The same holds at line 5 (`b`) and line 9."
std::string other_places(const Inquiry::Entries& entries, const program::SiteTable& sites) {
  std::vector<std::string> places;
  for (const auto& [culprit, finding] : entries) {
    std::string place = sites.name_of(culprit.site);
    if (culprit.variable != entries.front().culprit.variable && !culprit.variable.empty())
      place += fmt::format(" (`{}`)", culprit.variable);
    if (std::ranges::count(places, place) == 0) places.push_back(std::move(place));
  }
  places.erase(places.begin());
  if (places.empty()) return "";
  if (places.size() > kMostPlacesNamed) {
    places[kMostPlacesNamed - 1] = fmt::format("{} more", places.size() - kMostPlacesNamed + 1);
    places.resize(kMostPlacesNamed);
  }
  const std::string last = places.back();
  places.pop_back();
  return fmt::format(" The same holds at {}{}{}.", fmt::join(places, ", "),
                     places.empty() ? "" : " and ", last);
}

}  // namespace

Inquiry::Inquiry(const analysis::Profile& profile, std::function<GroupUse()> probe)
    : profile(profile), probe_(std::move(probe)) {
  analysis::FindingList list = new_list();
  analysis::find_all_problems(profile, list);
  found_ = std::move(list).entries();
}

Inquiry::Entries Inquiry::found(std::string_view kind) const {
  Entries entries;
  std::ranges::copy_if(found_, std::back_inserter(entries),
                       [&](const Entry& entry) { return entry.finding.kind == kind; });
  return entries;
}

analysis::FindingList Inquiry::new_list() const {
  return {profile.sites(), profile.running_cycles(), kLeastLineShare};
}

std::vector<std::size_t> Inquiry::ops_of(const Entry& entry) const {
  const program::SiteTable& sites = profile.sites();
  std::vector<std::size_t> ops;
  for (const timing::TimedOp& op : profile.code.ops) {
    if (op.memory == nullptr || op.memory->source != program::AddressSource::accesses) continue;
    if (sites[op.site].first_alike == sites[entry.culprit.site].first_alike &&
        profile.launch.name_of(profile.memory_tally_of(op).object) == entry.culprit.variable)
      ops.push_back(profile.launch.index_of(op));
  }
  return ops;
}

bool Inquiry::is_written(std::uint32_t object) const {
  return std::ranges::any_of(
      profile.launch.kernel().code.accesses, [&](const program::Access& each) {
        return each.kind != program::AccessKind::load && each.object == object;
      });
}

const GroupUse& Inquiry::group_use() {
  if (!group_use_) group_use_ = probe_();
  return *group_use_;
}

Suspect* Inquiry::add(const Entries& entries, Remedy remedy) {
  std::uint64_t cycles = 0;
  for (const Entry& entry : entries) cycles += entry.finding.cycles;
  if (cycles == 0 || cycles < kLeastSuspectShare * profile.running_cycles()) return nullptr;
  results::Finding finding = entries.front().finding;
  finding.cycles = cycles;
  finding.message += other_places(entries, profile.sites());
  return &suspects_.emplace_back(Suspect{std::move(finding), std::move(remedy)});
}

std::vector<Suspect> Inquiry::ranked() && {
  return support::largest_first(std::move(suspects_),
                                [](const Suspect& suspect) { return suspect.finding.cycles; });
}

double cycles_of_block(const analysis::Profile& profile, program::BlockId block) {
  const auto block_of = [&](const timing::TimedInstruction& each) {
    return profile.code.ops[each.op].block;
  };
  double cycles = 0;
  for (const timing::TimedInstruction& each :
       std::ranges::equal_range(profile.code.instructions, block, {}, block_of)) {
    for (const double part : profile.instructions[&each - profile.code.instructions.data()].values)
      cycles += part;
  }
  return cycles;
}

}  // namespace clscope::sim::advice
