// Every command with its options.
#include <algorithm>

#include "cli/commands/commands.h"

namespace clscope::cli {
namespace {

using runtime::Option;
using Options = std::vector<Option>;

Options shared(std::initializer_list<std::string_view> flags) {
  Options options;
  for (const std::string_view flag : flags) {
    options.push_back(*std::ranges::find(runtime::kOptions, flag, &Option::flag));
  }
  return options;
}

Options operator+(Options left, const Options& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

constexpr Option kDefine{"define", nullptr, "NAME=VALUE", "set a macro of the source", true};
constexpr Option kGroup{"group", nullptr, "X[xY[xZ]]", "the work-group size"};
constexpr Option kJobs{"jobs", nullptr, "N", "runs at a time (default: one for each core)"};
constexpr Option kCsv{"csv", nullptr, "FILE", "write the table as CSV"};

std::vector<Subcommand> make_commands() {
  const Options outputs = shared({"json", "html", "quiet"});
  const Options study = shared({"device", "set", "mode", "identity", "no-sampling", "time-only",
                                "host-clock", "replace", "check", "check-values", "verify-homes",
                                "suppress", "time-limit", "threads", "cache"}) +
                        outputs + Options{kDefine, kGroup, kJobs};
  return {
      {"run", "[OPTIONS] LAUNCH.toml | -- PROGRAM [ARGS]",
       "Run a launch file, or any OpenCL program, on simulated cards",
       Options(runtime::kOptions.begin(), runtime::kOptions.end()) +
           Options{kDefine,
                   kGroup,
                   {"sensitivity", nullptr, nullptr,
                    "halve and double each main resource, and rank what helps"},
                   kJobs},
       run},
      {"debug", "[OPTIONS] LAUNCH.toml | -- PROGRAM [ARGS]",
       "Step through kernels, and show every lane and every register",
       shared({"device", "set", "identity", "check", "check-values", "suppress", "time-limit",
               "threads", "cache", "replace"}) +
           Options{
               kDefine,
               kGroup,
               {"break", nullptr, "PLACE", "set a breakpoint, as the command `break` does", true},
               {"machine", nullptr, nullptr, "step the card's machine code, with its registers"},
               {"commands", nullptr, "FILE", "run the commands in this file, and then quit"},
               {"dap", nullptr, nullptr, "speak the Debug Adapter Protocol to an editor"}},
       debug_target},
      {"serve", "[OPTIONS] [LAUNCH.toml]",
       "Open the playground: an editor, a report that follows it, and the course",
       shared({"device"}) +
           Options{
               {"port", nullptr, "N", "listen here (default: 5870 if it is free; 0: any free one)"},
               {"no-open", nullptr, nullptr, "print the address, and start no browser"},
               {"time-limit", nullptr, "SECONDS",
                "stop a launch after this much real time (default 5; 0: never)"},
               {"memory-limit", nullptr, "MIB", "stop a run that takes more (default 2048)"}},
       serve_playground},
      {"inspect", "[OPTIONS] KERNEL.cl | LAUNCH.toml",
       "Compile only: show where variables live, occupancy and machine code",
       shared({"device", "set", "identity", "cache"}) + outputs +
           Options{kDefine,
                   {"include", nullptr, "FOLDER", "look for headers here too", true},
                   {"options", nullptr, "TEXT", "OpenCL build options", true},
                   {"kernel", nullptr, "NAME", "only this kernel", true},
                   kGroup,
                   {"asm", nullptr, nullptr, "list the machine code among its source lines"}},
       inspect},
      {"compare", "[OPTIONS] LAUNCH.toml | -- PROGRAM [ARGS] | RESULT.json...",
       "Compare cards, variants of a card, or saved results, side by side",
       study + Options{{"variant", nullptr, "KEY=VALUE,...",
                        "also run each card with these changes", true},
                       {"max-time-growth", nullptr, "PERCENT",
                        "fail if a column is this much slower than the first"},
                       {"max-register-growth", nullptr, "N",
                        "fail if a kernel has this many more vector registers than in the first"}},
       compare},
      {"sweep", "--vary KEY=VALUES... [OPTIONS] LAUNCH.toml | -- PROGRAM [ARGS]",
       "Run every combination of some settings",
       Options{{"vary", nullptr, "KEY=VALUES",
                "a key, device, group or define.NAME, over A,B,C or FIRST:LAST[:STEP|:xFACTOR]",
                true}} +
           study +
           Options{kCsv,
                   {"shard", nullptr, "I/N", "run only the Ith of N parts"},
                   {"slurm", nullptr, "N", "run as a Slurm job array of N shards, and merge them"},
                   {"slurm-option", nullptr, "OPTION", "pass this to sbatch", true}},
       sweep},
      {"merge", "[OPTIONS] SHARD.json...", "Join the shards of a sweep", outputs + Options{kCsv},
       merge},
      {"devices", "[OPTIONS] [QUERY...]",
       "List the cards that match, or show the sheets of the cards named",
       shared({"device", "set", "json", "quiet"}) +
           Options{kCsv, {"toml", nullptr, nullptr, "print the card's whole device file"}},
       devices},
      {"keys", "", "List the keys of a device file", {}, keys},
      {"report", "[OPTIONS] RESULT.json", "Render saved results again",
       outputs + shared({"trace", "kernel", "full"}) + Options{kCsv}, report_again},
      {"help",
       "[COMMAND]",
       "Describe a command",
       {{"manual", nullptr, nullptr, "print the manual page"},
        {"completion", nullptr, nullptr, "print the completion script for bash"}},
       help},
  };
}

}  // namespace

std::span<const Subcommand> commands() {
  static const std::vector<Subcommand> all = make_commands();
  return all;
}

char letter_of(std::string_view flag) {
  constexpr std::array<std::pair<std::string_view, char>, 6> kLetters = {{{"device", 'd'},
                                                                          {"define", 'D'},
                                                                          {"include", 'I'},
                                                                          {"kernel", 'k'},
                                                                          {"jobs", 'j'},
                                                                          {"quiet", 'q'}}};
  for (const auto& [name, letter] : kLetters) {
    if (name == flag) return letter;
  }
  return 0;
}

}  // namespace clscope::cli
