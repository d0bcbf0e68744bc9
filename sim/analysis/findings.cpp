#include "sim/analysis/findings.h"

#include <tuple>

namespace clscope::sim::analysis {
namespace {

constexpr double kLeastShare = 0.02;
constexpr std::size_t kMostFindings = 12;

}  // namespace

void FindingList::add(const Culprit& culprit, std::string_view kind, double cycles,
                      std::string message, std::string cure) {
  if (cycles < std::max(kLeastShare * running_cycles_, 1.0)) return;
  Finding finding{.kind = std::string(kind),
                  .variable = culprit.variable,
                  .cycles = static_cast<std::uint64_t>(cycles),
                  .message = std::move(message),
                  .cure = std::move(cure)};
  findings_.push_back(at_site(std::move(finding), sites_, culprit.site));
}

std::vector<Finding> FindingList::ranked() && {
  std::ranges::sort(findings_, [](const Finding& a, const Finding& b) {
    return std::tie(b.cycles, a.line, a.kind, a.variable) <
           std::tie(a.cycles, b.line, b.kind, b.variable);
  });
  findings_.resize(std::min(findings_.size(), kMostFindings));
  return std::move(findings_);
}

program::SiteId CostliestSite::site() const {
  const auto most =
      std::ranges::max_element(cycles_, {}, [](const auto& each) { return each.second; });
  return most == cycles_.end() ? program::SiteId::none : most->first;
}

std::vector<Finding> find_problems(const Profile& profile) {
  FindingList findings(profile.sites(), profile.running_cycles());
  find_memory_problems(profile, findings);
  find_alu_problems(profile, findings);
  find_occupancy_problems(profile, findings);
  return std::move(findings).ranked();
}

}  // namespace clscope::sim::analysis
