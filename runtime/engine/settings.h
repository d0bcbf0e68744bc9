// The options of a run. Each is declared once here, and is both a flag of the clscope command and
// an environment variable of the driver.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "arch/identity.h"

namespace clscope::sim {
struct KernelError;
}

namespace clscope::runtime {

struct Option {
  const char* flag;
  const char* variable;
  const char* value;  // What help calls its value. A switch has none.
  const char* help;
  bool repeats = false;
};

inline constexpr std::array kOptions = {
    Option{"device", "CLSCOPE_DEVICE", "NAME|FILE", "a card, or a device file", true},
    Option{"set", "CLSCOPE_SET", "KEY=VALUE", "change a key of the card", true},
    Option{"mode", "CLSCOPE_MODE", "MODE",
           "timed (default): results and cycles; fast: results only; estimate: cycles only"},
    Option{"identity", "CLSCOPE_IDENTITY", "clscope|amd",
           "amd: show the names, extensions and macros of AMD's own driver"},
    Option{"no-sampling", "CLSCOPE_NO_SAMPLING", nullptr, "time every work-group in detail"},
    Option{"time-only", "CLSCOPE_TIME_ONLY", "KERNEL[:N[-M]]",
           "time these launches of a kernel, and run all others as in fast mode", true},
    Option{"host-clock", "CLSCOPE_HOST_CLOCK", "real|simulated",
           "simulated: the program's own clocks show the card's time"},
    Option{"replace", "CLSCOPE_REPLACE", "KERNEL=FILE.cl",
           "build this file in place of the source that holds the kernel", true},
    Option{"no-trials", "CLSCOPE_NO_TRIALS", nullptr,
           "do not try the findings' cures; rank them by an estimate"},
    Option{"check", "CLSCOPE_CHECK", nullptr,
           "also look for races, uninitialised values, and misused copies, maps and buffers"},
    Option{"check-values", "CLSCOPE_CHECK_VALUES", nullptr,
           "as --check, and also find where a NaN or an infinity is made, and division by zero"},
    Option{"verify-homes", "CLSCOPE_VERIFY_HOMES", nullptr,
           "step a group of each kernel through its machine code, and check every home"},
    Option{"suppress", "CLSCOPE_SUPPRESS", "RULE", "silence kernel errors: KIND[:KERNEL[:LINE]]",
           true},
    Option{"json", "CLSCOPE_JSON", "FILE", "write the results as JSON"},
    Option{"html", "CLSCOPE_HTML", "FILE", "write the interactive report"},
    Option{"trace", "CLSCOPE_TRACE", "FILE", "write the timeline for Perfetto"},
    Option{"quiet", "CLSCOPE_QUIET", nullptr, "print no report, only errors"},
    Option{"kernel", "CLSCOPE_KERNEL", "NAME", "report only this kernel", true},
    Option{"full", "CLSCOPE_FULL", nullptr, "report everything: each variable with its reason"},
    Option{"explain", "CLSCOPE_EXPLAIN", nullptr, "say in words why each refused API call failed"},
    Option{"capture", "CLSCOPE_CAPTURE", "FOLDER", "save launches as launch files with their data"},
    Option{"capture-only", "CLSCOPE_CAPTURE_ONLY", "KERNEL[:N]",
           "capture a kernel's Nth launch (default: the first of every kernel)", true},
    Option{"time-limit", "CLSCOPE_TIME_LIMIT", "SECONDS",
           "stop a launch after this much real time (default 600; 0: never)"},
    Option{"threads", "CLSCOPE_THREADS", "N", "host threads (default: one for each core)"},
    Option{"host-code", "CLSCOPE_HOST_CODE", "hot|always|never",
           "which kernels are compiled for the host, not interpreted (default: hot)"},
    Option{"cache", "CLSCOPE_CACHE", "FOLDER|off",
           "where compiled programs are kept (default ~/.cache/clscope)"},
};

// The clscope command names a folder here, and renders what the driver records in it.
inline constexpr const char* kJournalVariable = "CLSCOPE_JOURNAL";
// It gives the launch file or the program here, as shell words, for the commands that errors name.
inline constexpr const char* kTargetVariable = "CLSCOPE_TARGET";
// The command writes this file in the journal's folder at each Ctrl-C.
inline constexpr const char* kInterruptFile = "interrupt";
// Set on that folder when a journal is incomplete. Even a full disk has room for this mark.
inline constexpr std::filesystem::perms kJournalFailed = std::filesystem::perms::sticky_bit;

enum class Mode : std::uint8_t { timed, fast, estimate };
std::string_view name_of(Mode mode);

enum class HostClock : std::uint8_t { real, simulated };
enum class HostCodeUse : std::uint8_t { hot, always, never };

// In place of a kind of error: the races that lock-step hides on the card.
inline constexpr std::string_view kLockStep = "lock-step";

// An empty field, or a line of 0, matches anything.
struct Suppression {
  std::string kind;
  std::string kernel;
  std::uint64_t line = 0;
};

struct CaptureChoice {
  std::string kernel;
  std::uint64_t launch = 1;
};

// Launches of one kernel, counted from 1, with both ends.
struct LaunchRange {
  std::string kernel;
  std::uint64_t first = 1;
  std::uint64_t last = UINT64_MAX;
};

struct Replacement {
  std::string kernel;
  std::string file;
};

struct Settings {
  std::vector<std::string> devices;  // parse_settings() gives at least one.
  std::vector<std::string> changes;  // Of the cards' keys, as KEY=VALUE.
  Mode mode = Mode::timed;
  arch::Identity identity = arch::Identity::clscope;
  bool sampling = true;
  std::vector<LaunchRange> time_only;  // Empty when every launch is timed.
  HostClock host_clock = HostClock::real;
  std::vector<Replacement> replacements;
  bool trials = true;
  bool check = false;
  bool check_values = false;
  bool verify_homes = false;
  std::vector<Suppression> suppressions;
  std::string json;
  std::string html;
  std::string trace;
  bool quiet = false;
  std::vector<std::string> kernels;  // Those that the report shows; empty for all.
  bool full = false;
  bool explain = false;
  std::string capture;
  std::vector<CaptureChoice> capture_only;
  double time_limit_s = 600;
  unsigned threads = 0;
  HostCodeUse host_code = HostCodeUse::hot;
  std::string cache;     // Empty when there is none.
  std::string journal;   // The folder that kJournalVariable names, if any.
  std::string target;    // What kTargetVariable holds.
  std::string debugger;  // Under `clscope debug`, the folder of its socket.
};

bool is_suppressed(const sim::KernelError& error, const Settings& settings);

class SettingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Options as they were given, by flag, each in the form that its environment variable has.
using OptionTexts = std::map<std::string, std::string, std::less<>>;

OptionTexts options_in_environment();
// The variables that pass the options to another process. Those that are not given are empty.
std::map<std::string, std::string> environment_of(const OptionTexts& options);

// Paths come out absolute. Each throws SettingError.
Settings parse_settings(const OptionTexts& options);
Settings settings_from_environment();

// An absolute path, or /dev/stdout for "-".
std::string output_path(const std::string& path);

// The text of a repeating option. Users separate its items with semicolons; this ends each with a
// newline instead, so that an item may hold a semicolon.
std::string join_items(const std::vector<std::string>& items);

}  // namespace clscope::runtime
