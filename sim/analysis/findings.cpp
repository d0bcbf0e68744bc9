#include "sim/analysis/findings.h"

#include <tuple>

namespace clscope::sim::analysis {
namespace {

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

std::vector<FindingList::Entry> FindingList::entries() && {
  std::ranges::sort(entries_, [](const Entry& first, const Entry& second) {
    const Finding& a = first.finding;
    const Finding& b = second.finding;
    return std::tie(b.cycles, a.line, a.kind, a.variable) <
           std::tie(a.cycles, b.line, b.kind, b.variable);
  });
  return std::move(entries_);
}

std::vector<Finding> FindingList::ranked() && {
  std::vector<Finding> findings;
  for (Entry& entry : std::move(*this).entries()) {
    if (findings.size() < kMostFindings) findings.push_back(std::move(entry.finding));
  }
  return findings;
}

program::SiteId CostliestSite::site() const {
  const auto most =
      std::ranges::max_element(cycles_, {}, [](const auto& each) { return each.second; });
  return most == cycles_.end() ? program::SiteId::none : most->first;
}

void find_all_problems(const Profile& profile, FindingList& findings) {
  find_memory_problems(profile, findings);
  find_alu_problems(profile, findings);
  find_occupancy_problems(profile, findings);
}

std::vector<Finding> find_problems(const Profile& profile) {
  FindingList findings(profile.sites(), profile.running_cycles());
  find_all_problems(profile, findings);
  return std::move(findings).ranked();
}

}  // namespace clscope::sim::analysis
