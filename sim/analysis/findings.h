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

  // `running_cycles` are the launch's, less its fixed cost.
  FindingList(const program::SiteTable& sites, double running_cycles)
      : sites_(sites), running_cycles_(running_cycles) {}

  // One that costs under 2% of the running cycles is left out.
  void add(const Culprit& culprit, std::string_view kind, double cycles, std::string message,
           std::string cure);
  // The twelve costliest, the costliest first.
  std::vector<Finding> ranked() &&;

 private:
  const program::SiteTable& sites_;
  double running_cycles_;
  std::vector<Finding> findings_;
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

// All of them, ranked.
std::vector<Finding> find_problems(const Profile& profile);

}  // namespace clscope::sim::analysis
