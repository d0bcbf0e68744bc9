#include "cli/target.h"

#include <fmt/format.h>

#include <set>

#include "arch/catalogue.h"
#include "arch/keys.h"
#include "cli/host_clock.h"
#include "cli/output.h"
#include "results/journal.h"
#include "runtime/engine/compiler/compiler.h"
#include "runtime/engine/unmatched_options.h"
#include "runtime/host_clock/control.h"
#include "support/files.h"
#include "support/served_folder.h"
#include "support/spelling.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostHashedBytes = std::size_t{64} << 20;

bool is_launch_key(std::string_view key) { return key == "group" || key.starts_with("define."); }

// As a user would give them to a command.
std::string launch_file_words(const std::string& path, const std::vector<std::string>& changes) {
  std::vector<std::string> words;
  for (const std::string& change : changes) {
    const bool is_group = change.starts_with("group=");
    words.insert(words.end(), {is_group ? "--group" : "-D",
                               change.substr(change.find(is_group ? '=' : '.') + 1)});
  }
  words.push_back(path);
  return support::shell_command(words);
}

// A study has many runs, and each would give the same warning.
void warn_once(const std::string& message) {
  static std::set<std::string> given;
  if (given.insert(message).second) print_error(fmt::format("clscope: {}\n", message));
}

}  // namespace

Target::Target(const Arguments& arguments)
    : arguments_(arguments), devices_(arguments.settings.devices) {
  for (const std::string& macro : arguments.all("define"))
    launch_changes_.push_back("define." + macro);
  if (arguments.has("group")) launch_changes_.push_back("group=" + arguments.one("group"));
  for (const runtime::Replacement& each : arguments.settings.replacements) {
    try {
      support::read_text(each.file, program::kMostSourceBytes);
    } catch (const support::FileError& error) {
      throw UsageError(fmt::format("--replace {}: {}", each.kernel, error.what()));
    }
  }
  if (!arguments.program.empty() && arguments.words.empty()) {
    if (!launch_changes_.empty())
      throw UsageError("--define and --group need a launch file; a program chooses its own");
    return;
  }
  if (arguments.words.size() != 1 || !arguments.program.empty()) {
    throw UsageError(
        "name one launch file, or a program after --, as in: clscope run -- ./program");
  }
  const std::string& path = arguments.words[0];
  if (!launch_file::is_launch_file(path)) {
    throw UsageError(path + (path.ends_with(".cl")
                                 ? " needs a launch file that gives its sizes and arguments; "
                                   "'clscope inspect' takes it as it is"
                                 : " is not a .toml launch file; a program goes after --"));
  }
  file_ = launch_file::read_launch_file(path, launch_changes_);
  if (!file_->device.empty() && arguments.options.at("device").empty()) devices_ = {file_->device};
}

std::vector<std::string> Target::input_files() const {
  std::vector<std::string> files = file_ ? file_->input_files : arguments_.program;
  for (const runtime::Replacement& each : arguments_.settings.replacements) {
    files.push_back(each.file);
  }
  return files;
}

std::string Target::checked_key(std::string key) const {
  key = std::string(support::trimmed(key));
  const std::string lower = support::lower_case(key);
  if (key.starts_with("-D") || lower.starts_with("d.")) {
    key = "define." + key.substr(2);
  } else if (lower.starts_with("define.")) {
    key.replace(0, 6, "define");
  } else if (file_ && file_->defines.contains(key)) {
    key = "define." + key;
  } else {
    key = lower == "local" || lower == "group_size" ? "group" : lower == "card" ? "device" : lower;
  }
  if (is_launch_key(key) && !file_) throw UsageError(key + " can be varied only in a launch file");
  if (is_launch_key(key) || key == "device" || arch::find_key(key) != nullptr) return key;
  std::vector<std::string> names = {"device", "group"};
  for (const arch::Key& each : arch::keys()) names.emplace_back(each.name);
  throw UsageError(
      fmt::format("'{}' is not a key.{} 'clscope keys' lists them; a macro is define.NAME.", key,
                  support::suggestion(key, names)));
}

std::string Target::fingerprint() const {
  const runtime::Settings& settings = arguments_.settings;
  std::string all = fmt::format("{} {} {} {} {}|{}|{}|{}", CLSCOPE_VERSION, name_of(settings.mode),
                                settings.sampling, settings.check, fmt::join(devices_, "|"),
                                fmt::join(settings.changes, "|"), fmt::join(launch_changes_, "|"),
                                fmt::join(arguments_.program, "|"));
  // The default adds nothing, so that the checkpoints and shards of earlier releases still match.
  if (settings.identity == arch::Identity::amd) all += "|amd";
  if (settings.check_values) all += "|check-values";
  if (settings.verify_homes) all += "|verify-homes";
  if (settings.host_clock == runtime::HostClock::simulated) all += "|host-clock";
  for (const runtime::LaunchRange& range : settings.time_only) {
    all += fmt::format("|time-only {}:{}-{}", range.kernel, range.first, range.last);
  }
  for (const runtime::Replacement& each : settings.replacements) all += "|replace " + each.kernel;
  std::vector<std::string> files = input_files();
  files.insert(files.end(), devices_.begin(), devices_.end());
  for (const std::string& path : files) {
    std::error_code missing;
    if (!fs::is_regular_file(path, missing)) continue;
    const std::uintmax_t size = fs::file_size(path);
    all += fmt::format("|{}", size > kMostHashedBytes
                                  ? size
                                  : std::hash<std::string>()(support::read_file(path, SIZE_MAX)));
  }
  return all;
}

runtime::OptionTexts Target::driver_options() const {
  const runtime::Settings& settings = arguments_.settings;
  runtime::OptionTexts options = arguments_.options;
  // The program may change its working folder, so these paths go to it in full.
  options["capture"] = settings.capture;
  options["cache"] = settings.cache.empty() ? "off" : settings.cache;
  std::vector<std::string> replacements;
  replacements.reserve(settings.replacements.size());
  for (const auto& [kernel, file] : settings.replacements) {
    replacements.push_back(fmt::format("{}={}", kernel, file));
  }
  options["replace"] = runtime::join_items(replacements);
  return options;
}

runtime::OptionTexts Target::card_options(const Changes& changes) const {
  std::vector<std::string> devices = devices_;
  std::vector<std::string> card_changes = arguments_.settings.changes;
  for (const auto& [key, value] : changes) {
    if (key == "device") {
      devices = {value};
    } else if (!is_launch_key(key)) {
      card_changes.push_back(fmt::format("{}={}", key, value));
    }
  }
  for (std::string& device : devices) {
    arch::load_device(device, card_changes);
    if (std::error_code none; fs::is_regular_file(device, none)) device = fs::absolute(device);
  }
  return {{"device", runtime::join_items(devices)}, {"set", runtime::join_items(card_changes)}};
}

support::ProcessSpec Target::process(const Changes& changes, runtime::OptionTexts options,
                                     const support::TemporaryFolder& folder,
                                     bool saves_buffers) const {
  for (const auto& [flag, text] : card_options(changes)) options[flag] = text;
  // A launch file has no clock of its own to read.
  if (file_) options.erase("host-clock");
  support::ProcessSpec spec{.words = arguments_.program,
                            .environment = runtime::environment_of(options),
                            .interrupt_file = folder.path() / runtime::kInterruptFile};
  spec.environment[runtime::kTargetVariable] = "-- " + support::shell_command(arguments_.program);
  if (file_) {
    std::vector<std::string> all = launch_changes_;
    for (const auto& [key, value] : changes) {
      if (is_launch_key(key)) all.push_back(fmt::format("{}={}", key, value));
    }
    // The playground runs at every edit, and must leave the user's folder as it is.
    const bool saves = saves_buffers && support::served_folder().empty();
    spec.words = {runtime::support_folder() / "clscope-launch", arguments_.words[0],
                  saves ? "save" : "discard"};
    spec.words.insert(spec.words.end(), all.begin(), all.end());
    spec.environment[runtime::kTargetVariable] = launch_file_words(arguments_.words[0], all);
  } else if (arguments_.settings.host_clock == runtime::HostClock::simulated) {
    add_simulated_clock(spec, folder.path());
  }
  // The OpenCL loader looks for drivers in this folder alone.
  support::write_file(folder.path() / "clscope.icd",
                      (runtime::support_folder() / "libclscope.so").string() + "\n");
  spec.environment["OCL_ICD_VENDORS"] = folder.path().string() + "/";
  spec.environment["OCL_ICD_FILENAMES"] = "";
  spec.environment[runtime::kJournalVariable] = folder.path();
  runtime::UnmatchedOptions(arguments_.settings).leave_notes(folder.path());
  return spec;
}

void collect_journals(const support::TemporaryFolder& folder, results::RunBuilder& builder) {
  if ((fs::status(folder.path()).permissions() & runtime::kJournalFailed) != fs::perms::none) {
    throw support::FileError(fmt::format(
        "some results could not be kept in {}, so none is reported. TMPDIR names another folder.",
        folder.path().parent_path().string()));
  }
  for (const std::string& note : runtime::UnmatchedOptions::remaining_notes(folder.path()))
    warn_once(note);
  if (has_missed_simulated_clock(folder.path())) {
    warn_once(
        "--host-clock simulated did not reach the program, so its clocks showed the simulator's "
        "time. A program that is statically linked, 32-bit or setuid cannot load " +
        std::string(host_clock::kLibrary) + ".");
  }
  std::set<fs::path> journals;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) {
    if (entry.path().extension() == ".journal") journals.insert(entry.path());
  }
  for (const fs::path& journal : journals) {
    results::read_journal(journal,
                          [&](results::JournalEntry entry) { builder.add(std::move(entry)); });
    builder.next_process();
  }
}

}  // namespace clscope::cli
