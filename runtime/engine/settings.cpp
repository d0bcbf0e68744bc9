#include "runtime/engine/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "arch/catalogue.h"
#include "runtime/debug/channel.h"
#include "sim/exec/faults/kernel_error.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

constexpr std::array<std::string_view, 3> kModes = {"timed", "fast", "estimate"};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

const Option& option(std::string_view flag) {
  return *std::ranges::find(kOptions, flag, &Option::flag);
}

std::string text(const OptionTexts& options, std::string_view flag) {
  const auto found = options.find(option(flag).flag);
  return found == options.end() ? "" : found->second;
}

[[noreturn]] void reject(std::string_view flag, std::string_view value, std::string_view wanted) {
  throw SettingError(
      fmt::format("--{} ({}) is '{}', but must be {}", flag, option(flag).variable, value, wanted));
}

std::vector<std::string> split(std::string_view whole, char separator) {
  std::vector<std::string> parts = support::split(whole, separator);
  for (std::string& part : parts) part = std::string(support::trimmed(part));
  return parts;
}

std::vector<std::string> items(const OptionTexts& options, std::string_view flag) {
  const std::string whole = text(options, flag);
  std::vector<std::string> parts = split(whole, whole.find('\n') == std::string::npos ? ';' : '\n');
  std::erase(parts, "");
  return parts;
}

bool is_on(const OptionTexts& options, std::string_view flag) {
  const std::string value = support::lower_case(text(options, flag));
  if (value.empty() || value == "0" || value == "false" || value == "no" || value == "off") {
    return false;
  }
  if (value == "1" || value == "true" || value == "yes" || value == "on") return true;
  reject(flag, value, "1 or 0");
}

template <class Number>
Number number(std::string_view flag, const std::string& digits, Number least, Number most) {
  Number value{};
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end || !(value >= least && value <= most)) {
    reject(flag, digits, fmt::format("a number from {} to {}", least, most));
  }
  return value;
}

std::string absolute(const std::string& path) {
  std::error_code unknown_folder;
  return path.empty() ? path : std::filesystem::absolute(path, unknown_folder).string();
}

Mode read_mode(const OptionTexts& options) {
  const std::string name = support::lower_case(text(options, "mode"));
  if (name.empty()) return Mode::timed;
  const auto* found = std::ranges::find(kModes, name);
  if (found == kModes.end()) reject("mode", name, "timed, fast or estimate");
  return static_cast<Mode>(found - kModes.begin());
}

arch::Identity read_identity(const OptionTexts& options) {
  const std::string name = support::lower_case(text(options, "identity"));
  if (name == "amd") return arch::Identity::amd;
  if (!name.empty() && name != "clscope") reject("identity", name, "clscope or amd");
  return arch::Identity::clscope;
}

Suppression read_suppression(const std::string& rule) {
  std::vector<std::string> parts = split(rule, ':');
  if (parts.size() > 3) reject("suppress", rule, "KIND[:KERNEL[:LINE]]");
  parts.resize(3);
  std::ranges::replace(parts, std::string("*"), std::string());
  std::string kinds = fmt::format("{}, ", kLockStep);
  bool known = parts[0].empty() || parts[0] == kLockStep;
  for (std::size_t kind = 0; kind < sim::kErrorKinds.size(); ++kind) {
    if (!can_be_suppressed(static_cast<sim::ErrorKind>(kind))) continue;
    const std::string_view name = sim::kErrorKinds.at(kind);
    known = known || parts[0] == name;
    kinds += fmt::format("{}, ", name);
  }
  if (!known) reject("suppress", parts[0], kinds + "or *");
  return {parts[0], parts[1], parts[2].empty() ? 0 : number("suppress", parts[2], 1U, UINT32_MAX)};
}

CaptureChoice read_capture_choice(const std::string& choice) {
  const std::vector<std::string> parts = split(choice, ':');
  if (parts.size() > 2) reject("capture-only", choice, "KERNEL or KERNEL:N");
  return {parts[0], parts.size() == 1 ? 1 : number("capture-only", parts[1], 1U, UINT32_MAX)};
}

LaunchRange read_launch_range(const std::string& choice) {
  const std::vector<std::string> parts = split(choice, ':');
  const std::vector<std::string> ends = split(parts.back(), '-');
  if (parts[0].empty() || parts.size() > 2 || ends.size() > 2) {
    reject("time-only", choice, "KERNEL, KERNEL:N or KERNEL:N-M");
  }
  if (parts.size() == 1) return {parts[0]};
  const std::uint32_t first = number("time-only", ends.front(), 1U, UINT32_MAX);
  return {parts[0], first, number("time-only", ends.back(), first, UINT32_MAX)};
}

HostClock read_host_clock(const OptionTexts& options) {
  const std::string name = support::lower_case(text(options, "host-clock"));
  if (name == "simulated") return HostClock::simulated;
  if (!name.empty() && name != "real") reject("host-clock", name, "real or simulated");
  return HostClock::real;
}

HostCodeUse read_host_code(const OptionTexts& options) {
  const std::string name = support::lower_case(text(options, "host-code"));
  if (name == "always") return HostCodeUse::always;
  if (name == "never") return HostCodeUse::never;
  if (!name.empty() && name != "hot") reject("host-code", name, "hot, always or never");
  return HostCodeUse::hot;
}

std::vector<Replacement> read_replacements(const OptionTexts& options) {
  std::vector<Replacement> replacements;
  for (const std::string& item : items(options, "replace")) {
    const std::size_t equals = item.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == item.size()) {
      reject("replace", item, "KERNEL=FILE.cl");
    }
    const std::string kernel(support::trimmed(item.substr(0, equals)));
    if (std::ranges::count(replacements, kernel, &Replacement::kernel) != 0) {
      throw SettingError(fmt::format("--replace names the kernel '{}' twice", kernel));
    }
    replacements.push_back(
        {kernel, absolute(std::string(support::trimmed(item.substr(equals + 1))))});
  }
  return replacements;
}

std::string cache_folder(const OptionTexts& options) {
  if (const std::string chosen = text(options, "cache"); !chosen.empty()) {
    return chosen == "off" ? "" : absolute(chosen);
  }
  if (const std::string base = variable("XDG_CACHE_HOME"); base.starts_with('/')) {
    return base + "/clscope";
  }
  const std::string home = variable("HOME");
  return home.empty() ? "" : home + "/.cache/clscope";
}

}  // namespace

std::string_view name_of(Mode mode) { return kModes.at(static_cast<std::size_t>(mode)); }

bool is_suppressed(const sim::KernelError& error, const Settings& settings) {
  return std::ranges::any_of(settings.suppressions, [&](const Suppression& rule) {
    return can_be_suppressed(error.kind) &&
           (rule.kind.empty() || rule.kind == name_of(error.kind) ||
            (rule.kind == kLockStep && error.is_hidden_by_lock_step)) &&
           (rule.kernel.empty() || rule.kernel == error.kernel) &&
           (rule.line == 0 || rule.line == error.line);
  });
}

OptionTexts options_in_environment() {
  OptionTexts options;
  for (const Option& each : kOptions) options[each.flag] = variable(each.variable);
  return options;
}

std::map<std::string, std::string> environment_of(const OptionTexts& options) {
  std::map<std::string, std::string> environment;
  for (const Option& each : kOptions) environment[each.variable] = text(options, each.flag);
  return environment;
}

Settings parse_settings(const OptionTexts& options) {
  Settings settings;
  settings.devices = items(options, "device");
  if (settings.devices.empty()) settings.devices.emplace_back(arch::kDefaultDevice);
  settings.changes = items(options, "set");
  settings.mode = read_mode(options);
  settings.identity = read_identity(options);
  settings.sampling = !is_on(options, "no-sampling");
  for (const std::string& choice : items(options, "time-only")) {
    settings.time_only.push_back(read_launch_range(choice));
  }
  if (!settings.time_only.empty() && settings.mode == Mode::fast) {
    throw SettingError("--time-only chooses the launches to time, but --mode fast times none");
  }
  settings.host_clock = read_host_clock(options);
  if (settings.host_clock == HostClock::simulated && settings.mode == Mode::fast) {
    throw SettingError(
        "--host-clock simulated needs the card's times, which --mode fast does not give. "
        "--time-only KERNEL times some launches and runs the others as in fast mode.");
  }
  settings.replacements = read_replacements(options);
  settings.trials = !is_on(options, "no-trials");
  for (const std::string& rule : items(options, "suppress")) {
    settings.suppressions.push_back(read_suppression(rule));
  }
  settings.json = output_path(text(options, "json"));
  settings.html = output_path(text(options, "html"));
  settings.trace = output_path(text(options, "trace"));
  settings.check_values = is_on(options, "check-values");
  settings.check = is_on(options, "check") || settings.check_values;
  if (settings.check && settings.mode == Mode::estimate) {
    throw SettingError("--check needs valid buffers, which --mode estimate does not give");
  }
  settings.verify_homes = is_on(options, "verify-homes");
  settings.quiet = is_on(options, "quiet");
  settings.kernels = items(options, "kernel");
  settings.full = is_on(options, "full");
  settings.explain = is_on(options, "explain");
  settings.capture = absolute(text(options, "capture"));
  for (const std::string& choice : items(options, "capture-only")) {
    settings.capture_only.push_back(read_capture_choice(choice));
  }
  if (settings.capture.empty() && !settings.capture_only.empty()) {
    throw SettingError("--capture-only needs --capture FOLDER");
  }
  if (const std::string limit = text(options, "time-limit"); !limit.empty()) {
    settings.time_limit_s = number("time-limit", limit, 0.0, 1e9);
  }
  if (const std::string threads = text(options, "threads"); !threads.empty()) {
    settings.threads = number("threads", threads, 1U, 1024U);
  }
  settings.host_code = read_host_code(options);
  settings.cache = cache_folder(options);
  return settings;
}

Settings settings_from_environment() {
  Settings settings = parse_settings(options_in_environment());
  settings.journal = variable(kJournalVariable);
  settings.target = variable(kTargetVariable);
  settings.debugger = variable(debug::kFolderVariable);
  return settings;
}

std::string output_path(const std::string& path) {
  return path == "-" ? "/dev/stdout" : absolute(path);
}

std::string join_items(const std::vector<std::string>& items) {
  std::string whole;
  for (const std::string& item : items) whole += item + '\n';
  return whole;
}

}  // namespace clscope::runtime
