// The start of a program's report: where its time goes, and the changes that are worth most.
//
// 96 launches of 4 kernels on Radeon HD 7970: 5.41 ms
//   Kernel             Launches     Time  Share  Bound by
//   gather                    6  3.10 ms    57%  vram
//   (transfers alone)             820 us    15%
//
// The changes worth most, and the share of that time that each saves
//    41%  gather, line 31: poor-coalescing (makes the kernel 3.55x as fast)
//         Let neighbouring lanes use neighbouring addresses.
#pragma once

#include "report/text/run/run_view.h"

namespace clscope::report {

// A finding, by what it is worth to the whole program.
struct Change {
  const results::KernelSummary* kernel = nullptr;  // Null if it concerns the whole program.
  const results::Finding* finding = nullptr;
  double saved_ns = 0;
};

// The three that save most. With --full, any other finding for the whole program follows them.
std::vector<Change> best_changes(const RunView& view);

std::string time_overview(const RunView& view);
std::string changes_overview(const RunView& view, std::span<const Change> changes);

}  // namespace clscope::report
