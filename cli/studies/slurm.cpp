// A sweep as a Slurm job array: each task runs one shard, into a folder that the nodes share.
#include <fmt/format.h>

#include <set>

#include "cli/studies/shards.h"
#include "support/files.h"

namespace clscope::cli {
namespace {

namespace fs = std::filesystem;

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char each : text) word += each == '\'' ? "'\\''" : std::string(1, each);
  return word + "'";
}

std::string job_script(const Arguments& arguments, const fs::path& folder, std::size_t shards) {
  const std::set<std::string> own = {"slurm", "slurm-option", "json", "html", "csv", "quiet"};
  std::string script = fmt::format(
      "#!/bin/sh\nunset CLSCOPE_HTML\ncd {} || exit\n"
      "exec {} sweep --quiet --shard \"$SLURM_ARRAY_TASK_ID/{}\" --json "
      "{}\"$SLURM_ARRAY_TASK_ID.json\"",
      shell_word(fs::current_path().string()),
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

}  // namespace

results::Sweep sweep_on_slurm(const Arguments& arguments, const SweepPlan& plan) {
  if (arguments.has("shard"))
    throw UsageError("--slurm makes the shards itself; leave --shard out");
  const auto shards = std::min<std::size_t>(plan.size(), arguments.number("slurm", 1, kMostPoints));
  const fs::path folder =
      fs::absolute(fmt::format("clscope-sweep-{}-{}", plan.document().study, shards));
  fs::create_directories(folder);
  std::vector<std::string> files;
  std::vector<std::size_t> missing;
  for (std::size_t shard = 1; shard <= shards; ++shard) {
    files.push_back(folder / fmt::format("shard-{}.json", shard));
    if (!fs::exists(files.back())) missing.push_back(shard);
  }
  if (!missing.empty()) {
    support::write_file(folder / "job.sh", job_script(arguments, folder, shards));
    const std::string tasks = missing.size() == shards ? fmt::format("1-{}", shards)
                                                       : fmt::format("{}", fmt::join(missing, ","));
    support::ProcessSpec sbatch{{"sbatch", "--wait", "--quiet", "--job-name=clscope-sweep",
                                 "--array=" + tasks, "--chdir=" + folder.string(),
                                 "--output=shard-%a.log"}};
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
  results::Sweep whole = merge_shards(files);
  fs::remove_all(folder);
  return whole;
}

}  // namespace clscope::cli
