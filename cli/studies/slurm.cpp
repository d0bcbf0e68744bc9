// A sweep as Slurm job arrays: each task runs one shard, into a folder that the nodes share.
#include <fmt/format.h>

#include <map>
#include <regex>
#include <set>

#include "cli/studies/shards.h"
#include "support/files.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

namespace fs = std::filesystem;

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char each : text) word += each == '\'' ? "'\\''" : std::string(1, each);
  return word + "'";
}

// An array's task ids start at 1 and must stay below the cluster's MaxArraySize. The scheduler's
// max_array_tasks may allow fewer.
std::size_t most_tasks_in_array(const fs::path& folder) {
  constexpr double kDefaultMaxArraySize = 1001;
  constexpr std::size_t kMostConfigBytes = 1 << 20;
  const fs::path answer = folder / "slurm-config.txt";
  support::write_file(answer, "");
  try {
    support::start_process({.words = {"scontrol", "show", "config"}, .log = answer});
    support::wait_for_any_process();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the default then holds.
  }
  const std::string config = support::read_file(answer, kMostConfigBytes);
  const auto value_of = [&](const std::string& key, double otherwise) {
    std::smatch found;
    if (!std::regex_search(config, found, std::regex(key + R"( *= *(\d+))"))) return otherwise;
    return support::parse_number(found.str(1)).value_or(otherwise);
  };
  const double most = std::min(value_of("MaxArraySize", kDefaultMaxArraySize) - 1,
                               value_of("max_array_tasks", kMostPoints));
  if (most < 1) {
    throw UsageError(
        "this cluster's MaxArraySize allows no job arrays; submit each --shard as a job of its "
        "own, and join them with 'clscope merge'");
  }
  return static_cast<std::size_t>(most);
}

// Task 1 runs the shard after number `offset`.
std::string job_script(const Arguments& arguments, const fs::path& folder, std::size_t shards,
                       std::size_t offset) {
  const std::set<std::string> own = {"slurm", "slurm-option", "json", "html", "csv", "quiet"};
  std::string script = fmt::format(
      "#!/bin/sh\nunset CLSCOPE_HTML\ncd {} || exit\nshard=$((SLURM_ARRAY_TASK_ID + {}))\n"
      "exec {} sweep --quiet --shard \"$shard/{}\" --json {}\"$shard.json\"",
      shell_word(fs::current_path().string()), offset,
      shell_word(fs::read_symlink("/proc/self/exe").string()), shards,
      shell_word((folder / "shard-").string()));
  for (const auto& [flag, values] : arguments.flags) {
    if (own.contains(flag)) continue;
    for (const std::string& value : values)
      script += " " + shell_word("--" + flag + (value.empty() ? "" : "=" + value));
  }
  for (const std::string& word : arguments.words) script += " " + shell_word(word);
  if (!arguments.program.empty()) script += " --";
  for (const std::string& word : arguments.program) script += " " + shell_word(word);
  return script + "\n";
}

// Submits one array, and waits for it. `tasks` is in ascending order.
void run_array(const Arguments& arguments, const fs::path& folder, std::size_t shards,
               std::size_t offset, const std::vector<std::size_t>& tasks) {
  support::write_file(folder / "job.sh", job_script(arguments, folder, shards, offset));
  const bool has_no_gap = tasks.back() - tasks.front() + 1 == tasks.size();
  const std::string ids = has_no_gap ? fmt::format("{}-{}", tasks.front(), tasks.back())
                                     : fmt::format("{}", fmt::join(tasks, ","));
  const std::string log = offset == 0 ? "shard-%a.log" : fmt::format("shard-{}+%a.log", offset);
  support::ProcessSpec sbatch{{"sbatch", "--wait", "--quiet", "--job-name=clscope-sweep",
                               "--array=" + ids, "--chdir=" + folder.string(), "--output=" + log}};
  for (const std::string& option : arguments.all("slurm-option")) sbatch.words.push_back(option);
  sbatch.words.push_back(folder / "job.sh");
  start_process(sbatch);
  if (const int status = support::wait_for_any_process().status; status != 0) {
    throw UsageError(
        fmt::format("sbatch ended with status {}. The logs and the finished points are in {}; "
                    "the same command runs the rest",
                    status, folder.string()));
  }
}

}  // namespace

results::Sweep sweep_on_slurm(const Arguments& arguments, const SweepPlan& plan) {
  if (arguments.has("shard"))
    throw UsageError("--slurm makes the shards itself; leave --shard out");
  const auto shards = std::min<std::size_t>(plan.size(), arguments.number("slurm", 1, kMostPoints));
  const fs::path folder =
      fs::absolute(fmt::format("clscope-sweep-{}-{}", plan.document().study, shards));
  fs::create_directories(folder);
  const std::size_t most_tasks = most_tasks_in_array(folder);
  std::vector<std::string> files;
  std::map<std::size_t, std::vector<std::size_t>> arrays;  // The tasks still to run, by offset.
  for (std::size_t shard = 1; shard <= shards; ++shard) {
    files.push_back(folder / fmt::format("shard-{}.json", shard));
    const std::size_t offset = (shard - 1) / most_tasks * most_tasks;
    if (!fs::exists(files.back())) arrays[offset].push_back(shard - offset);
  }
  for (const auto& [offset, tasks] : arrays) run_array(arguments, folder, shards, offset, tasks);
  results::Sweep whole = merge_shards(files);
  fs::remove_all(folder);
  return whole;
}

}  // namespace clscope::cli
