// Tells apart the builds of one kernel, by the macros that differ between them:
//
//   Xgemm [MWG=32 NWG=64]
//   Xgemm [MWG=64 NWG=64]
#pragma once

#include "results/run.h"

namespace clscope::report {

struct BuildName {
  // The kernel's name, and if it has several builds on its card, enough macros to identify this
  // one. Builds that no macro tells apart are numbered in the order of their first launches.
  std::string name;
  // All the macros and options that differ, if the name does not have them all.
  std::string differences;
};

// One for each of the run's `kernels`.
std::vector<BuildName> build_names(const results::Run& run);

}  // namespace clscope::report
