// Looks through a launch's profile for what slows it down. A finding names the line and the
// variable, estimates the cycles that are lost, and suggests a cure.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/analysis/profile.h"

namespace clscope::sim::analysis {

// Collects findings, and keeps those that matter.
class FindingList {
 public:
  struct Culprit {
    program::SiteId site = program::SiteId::none;
    std::string variable;
  };

  struct Entry {
    Culprit culprit;
    Finding finding;
  };

  // `running_cycles` are the launch's, less its fixed cost.
  FindingList(const program::SiteTable& sites, double running_cycles, double least_share = 0.02)
      : sites_(sites), least_cycles_(std::max(least_share * running_cycles, 1.0)) {}

  // One that costs under the least share of the running cycles is left out.
  void add(const Culprit& culprit, std::string_view kind, double cycles, std::string message,
           std::string cure);
  // The costliest first.
  std::vector<Entry> entries() &&;
  // The findings of the first twelve.
  std::vector<Finding> ranked() &&;

 private:
  const program::SiteTable& sites_;
  double least_cycles_;
  std::vector<Entry> entries_;
};

// Sites that are alike share a finding. This picks the one whose stack it shows.
class CostliestSite {
 public:
  void add(program::SiteId site, double cycles) { cycles_[site] += cycles; }
  program::SiteId site() const;

 private:
  std::map<program::SiteId, double> cycles_;
};

// Each of these has a file of its own.
void find_memory_problems(const Profile& profile, FindingList& findings);
void find_alu_problems(const Profile& profile, FindingList& findings);
void find_occupancy_problems(const Profile& profile, FindingList& findings);
// All three.
void find_all_problems(const Profile& profile, FindingList& findings);

// The few that matter, for a launch whose advice is not tried.
std::vector<Finding> find_problems(const Profile& profile);

}  // namespace clscope::sim::analysis
