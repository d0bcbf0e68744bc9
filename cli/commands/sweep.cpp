// clscope sweep and clscope merge.
#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/studies/batch.h"
#include "cli/studies/checkpoint.h"
#include "cli/studies/shards.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::cli {
namespace {

namespace fs = std::filesystem;
using support::counted;

// Beside the sweep's output, or else in the cache.
std::string checkpoint_path(const Arguments& arguments, const std::string& study) {
  const runtime::Settings& settings = arguments.settings;
  for (const std::string& output : {settings.json, csv_path(arguments), settings.html}) {
    if (!output.empty() && !output.starts_with("/dev/")) return output + ".resume";
  }
  std::error_code unusable;
  if (!settings.cache.empty()) fs::create_directories(settings.cache, unusable);
  return (settings.cache.empty() || unusable ? fs::path(".") : fs::path(settings.cache)) /
         ("sweep-" + study + ".resume");
}

// Some points may fail. When all do, the mistake is in the command.
int conclude(const results::Sweep& sweep, const Arguments& arguments) {
  publish(sweep, arguments);
  const auto has_failed = [](const results::SweepPoint& point) { return point.error.has_value(); };
  const auto failed = std::ranges::count_if(sweep.points, has_failed);
  if (failed == 0) return 0;
  print_error(fmt::format(
      "clscope: {} of {} failed; the first: {}\n", failed, counted(sweep.points.size(), "point"),
      support::printable(*std::ranges::find_if(sweep.points, has_failed)->error)));
  return failed == std::ssize(sweep.points) && !arguments.has("shard") ? kMistake : 0;
}

}  // namespace

int merge(const Arguments& arguments) {
  if (arguments.words.empty()) throw UsageError("name the files that the shards' --json wrote");
  check_outputs(arguments);
  return conclude(merge_shards(arguments.words), arguments);
}

int sweep(const Arguments& arguments) {
  const Target target(arguments);
  check_outputs(arguments, target.input_files());
  const SweepPlan plan(arguments, target);
  if (arguments.has("slurm")) return conclude(sweep_on_slurm(arguments, plan), arguments);
  const Shard shard = read_shard(arguments);
  results::Sweep document = plan.document();
  const std::string study = fmt::format("{}-{}-{}", document.study, shard.number, shard.count);
  Checkpoint checkpoint(checkpoint_path(arguments, study), study);
  const PointsByIndex& finished = checkpoint.points();
  if (!finished.empty() && !arguments.settings.quiet) {
    print_error(fmt::format("clscope: resuming after {}\n", counted(finished.size(), "point")));
  }

  std::vector<std::size_t> indices;
  std::vector<Changes> runs;
  for (std::size_t index = shard.number - 1; index < plan.size(); index += shard.count) {
    if (finished.contains(index)) continue;
    indices.push_back(index);
    runs.push_back(plan.point(index));
  }
  run_batch(target, arguments, runs, [&](std::size_t run, const RunOutcome& outcome) {
    checkpoint.add(plan.record(indices[run], outcome.run), !outcome.was_killed);
  });
  if (const int signal = support::interruption(); signal != 0) {
    print_error(fmt::format("clscope: stopped after {}; the same command resumes from there\n",
                            counted(finished.size(), "point")));
    return 128 + signal;
  }
  for (const auto& [index, point] : finished) document.points.push_back(point);
  const int status = conclude(document, arguments);
  checkpoint.remove();
  return status;
}

}  // namespace clscope::cli
