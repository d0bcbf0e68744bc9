#include "sim/analysis/findings.h"

#include <tuple>

namespace clscope::sim::analysis {
namespace {

constexpr double kLeastShare = 0.02;
constexpr std::size_t kMostFindings = 12;

}  // namespace

void FindingList::add(const Culprit& culprit, std::string_view kind, double cycles,
                      std::string message, std::string cure) {
  if (cycles < least_cycles_) return;
  Finding finding{.kind = std::string(kind),
                  .variable = culprit.variable,
                  .cycles = static_cast<std::uint64_t>(cycles),
                  .message = std::move(message),
                  .cure = std::move(cure)};
  entries_.push_back({culprit, at_site(std::move(finding), sites_, culprit.site)});
}

std::vector<FindingList::Entry> FindingList::ranked() && {
  std::ranges::sort(entries_, [](const Entry& first, const Entry& second) {
    const Finding& a = first.finding;
    const Finding& b = second.finding;
    return std::tie(b.cycles, a.line, a.kind, a.variable) <
           std::tie(a.cycles, b.line, b.kind, b.variable);
  });
  return std::move(entries_);
}

program::SiteId CostliestSite::site() const {
  const auto most =
      std::ranges::max_element(cycles_, {}, [](const auto& each) { return each.second; });
  return most == cycles_.end() ? program::SiteId::none : most->first;
}

std::vector<FindingList::Entry> list_problems(const Profile& profile, double least_share) {
  FindingList findings(profile.sites(), least_share * profile.running_cycles());
  find_memory_problems(profile, findings);
  find_alu_problems(profile, findings);
  find_occupancy_problems(profile, findings);
  return std::move(findings).ranked();
}

std::vector<Finding> find_problems(const Profile& profile) {
  std::vector<Finding> findings;
  for (FindingList::Entry& entry : list_problems(profile, kLeastShare)) {
    if (findings.size() < kMostFindings) findings.push_back(std::move(entry.finding));
  }
  return findings;
}

}  // namespace clscope::sim::analysis
