#include "sim/analysis/findings.h"

#include <tuple>

namespace clscope::sim::analysis {
namespace {

constexpr double kLeastShare = 0.02;
constexpr std::size_t kMostFindings = 12;

}  // namespace

void FindingList::add(const Site& site, std::string_view kind, double cycles, std::string message,
                      std::string cure) {
  if (cycles < std::max(kLeastShare * running_cycles_, 1.0)) return;
  findings_.push_back({std::string(kind), site.line, site.variable,
                       static_cast<std::uint64_t>(cycles), std::move(message), std::move(cure)});
}

std::vector<Finding> FindingList::ranked() && {
  std::ranges::sort(findings_, [](const Finding& a, const Finding& b) {
    return std::tie(b.cycles, a.line, a.kind, a.variable) <
           std::tie(a.cycles, b.line, b.kind, b.variable);
  });
  findings_.resize(std::min(findings_.size(), kMostFindings));
  return std::move(findings_);
}

std::vector<Finding> find_problems(const Profile& profile) {
  FindingList findings(profile.running_cycles());
  find_memory_problems(profile, findings);
  find_alu_problems(profile, findings);
  find_occupancy_problems(profile, findings);
  return std::move(findings).ranked();
}

}  // namespace clscope::sim::analysis
