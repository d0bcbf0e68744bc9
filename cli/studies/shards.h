// A sweep in parts, or shards, which can run on several machines and be merged afterwards.
#pragma once

#include "cli/studies/sweep_plan.h"

namespace clscope::cli {

// Every `count`th point of a sweep, from the `number`th.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;
};

// The shard that --shard names, or else the whole sweep.
Shard read_shard(const Arguments& arguments);

// Throws UsageError unless the files are shards of one sweep and hold all of its points.
results::Sweep merge_shards(const std::vector<std::string>& paths);

// Runs the shards as Slurm job arrays, one after another, and merges them.
results::Sweep sweep_on_slurm(const Arguments& arguments, const SweepPlan& plan);

}  // namespace clscope::cli
