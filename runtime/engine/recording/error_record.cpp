#include "runtime/engine/recording/error_record.h"

#include <fmt/format.h>

#include <ranges>

#include "report/text/source_lines.h"
#include "runtime/launch_file/elements.h"
#include "sim/analysis/kernel_record.h"
#include "support/files.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

// Adds the text of the error's line, and of each of its frames. The compile for --check has code
// that the other lacks, so any header may be needed.
void quote_lines(const KernelLaunch& work, results::Error& error) {
  results::Source source = sim::analysis::source_record(work.unit());
  source.headers.emplace();
  for (const program::SourceFile& header : work.executable->program().headers)
    source.headers->push_back({header.name, header.text});
  const report::SourceLines lines(source);
  error.source = "";
  if (!error.stack) return;
  for (results::Frame& frame : std::views::reverse(*error.stack)) {
    frame.source = lines[frame];
    if (frame.line == error.line && frame.file == error.stack->back().file)
      error.source = frame.source;
  }
}

std::string value_text(const sim::ValueBytes& value, const program::Parameter& parameter) {
  // Clang spells out a vector's base type, so only its own name is known.
  auto type = launch_file::ElementType::named(parameter.base_type);
  if (!type) type = launch_file::ElementType::named(parameter.type_name);
  if (!type || type->components * type->bytes > value.size())
    return fmt::format("a {} of {} bytes", parameter.type_name, value.size());
  std::vector<std::string> components;
  components.reserve(type->components);
  for (std::size_t index = 0; index < type->components; ++index) {
    components.push_back(launch_file::to_text(
        type->load(reinterpret_cast<const char*>(value.data()) + index * type->bytes), *type));
  }
  return components.size() == 1 ? components[0] : fmt::format("({})", fmt::join(components, ", "));
}

std::string argument_text(const sim::Argument& argument, const program::Parameter& parameter) {
  if (const auto* value = std::get_if<sim::ValueBytes>(&argument))
    return value_text(*value, parameter);
  if (const auto* buffer = std::get_if<sim::BufferBinding>(&argument))
    return buffer->host == nullptr ? "null"
                                   : fmt::format("{} bytes", buffer->size - buffer->pointer_offset);
  if (const auto* local = std::get_if<sim::LocalBytes>(&argument))
    return fmt::format("{} local bytes", local->size);
  if (const auto* image = std::get_if<sim::ImageBinding>(&argument))
    return fmt::format("{} x {} x {} texels", image->width, image->height,
                       image->depth * image->layers);
  return "a sampler";
}

// A program that has loaded the driver itself is named as it was started.
std::string target_of(const Settings& settings) {
  if (!settings.target.empty()) return settings.target;
  std::vector<std::string> words =
      support::split(support::read_file("/proc/self/cmdline", SIZE_MAX), '\0');
  if (!words.empty() && words.back().empty()) words.pop_back();
  return "-- " + support::shell_command(words);
}

// With the options that decide what the program sees, and so which launches it makes.
std::string command_for(const char* name, const std::vector<std::string>& more,
                        const Settings& settings) {
  std::vector<std::string> words{"clscope", name};
  for (const std::string& device : settings.devices) words.insert(words.end(), {"-d", device});
  for (const std::string& change : settings.changes) words.insert(words.end(), {"--set", change});
  if (settings.identity == arch::Identity::amd) words.insert(words.end(), {"--identity", "amd"});
  for (const auto& [kernel, file] : settings.replacements)
    words.insert(words.end(), {"--replace", fmt::format("{}={}", kernel, file)});
  words.insert(words.end(), more.begin(), more.end());
  return support::shell_command(words) + " " + target_of(settings);
}

void add_commands(const KernelLaunch& work, const Settings& settings, results::Error& error) {
  if (!work.kernel().is_block) {
    error.capture_command = command_for("run",
                                        {"--capture", "captures", "--capture-only",
                                         fmt::format("{}:{}", error.kernel, work.number)},
                                        settings);
  }
  std::vector<std::string> options{"--break",
                                   fmt::format("{} launch {}", error.kernel, work.number)};
  if (!error.work_item.empty()) {
    options.back() += fmt::format(
        " item {}", fmt::join(std::span(error.work_item).first(work.launch.dimensions), ","));
  }
  if (settings.check) options.emplace_back(settings.check_values ? "--check-values" : "--check");
  error.debug_command = command_for("debug", options, settings);
}

}  // namespace

results::Error error_record(const sim::KernelError& error) {
  results::Error record{.kind = std::string(name_of(error.kind)),
                        .kernel = error.kernel,
                        .line = error.line,
                        .message = error.message,
                        .variable = error.variable,
                        .count = error.count,
                        .stack = results::stack_record(error.stack)};
  if (error.has_work_item) record.work_item.assign(error.work_item.begin(), error.work_item.end());
  if (error.is_hidden_by_lock_step) record.hidden_by_lock_step = true;
  return record;
}

void add_launch_to_error(const KernelLaunch& work, const Settings& settings,
                         results::Error& error) {
  quote_lines(work, error);
  if (error.kind == name_of(sim::ErrorKind::stopped)) {
    error.message += work.was_interrupted
                         ? " (interrupted)"
                         : fmt::format(" (the time limit is {} s; --time-limit changes it)",
                                       settings.time_limit_s);
  }
  const sim::Launch& launch = work.launch;
  error.launch = work.number;
  error.global_size.emplace(launch.global_size.begin(),
                            launch.global_size.begin() + launch.dimensions);
  error.group_size.emplace(launch.group_size.begin(),
                           launch.group_size.begin() + launch.dimensions);
  error.arguments.emplace();
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const program::Parameter& parameter = work.kernel().parameters[index];
    error.arguments->emplace_back(parameter.name,
                                  argument_text(launch.arguments[index], parameter));
  }
  add_commands(work, settings, error);
}

}  // namespace clscope::runtime
