#include "cli/debug/dap_launch.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "cli/target.h"

namespace clscope::cli::dap {
namespace {

Arguments options_of(const Arguments& own, const RequestArguments& request) {
  std::vector<std::string> words;
  for (const auto& [flag, values] : own.flags) {
    if ((flag == "device" && !request.device.empty()) || (flag == "machine" && request.machine))
      continue;
    for (const std::string& value : values)
      words.push_back("--" + flag + (value.empty() ? "" : "=" + value));
  }
  if (!request.device.empty()) words.push_back("--device=" + request.device);
  if (request.machine) words.emplace_back("--machine");
  words.insert(words.end(), request.options.begin(), request.options.end());
  Arguments all = parse_arguments(
      *std::ranges::find(commands(), std::string_view("debug"), &Subcommand::name), words);
  if (!all.words.empty() || !all.program.empty())
    throw UsageError("`options` takes only options; the target goes in `program` and `args`");
  return all;
}

}  // namespace

Arguments adopt_launch_request(const Arguments& own, const RequestArguments& request) {
  if (!request.cwd.empty() && chdir(request.cwd.c_str()) != 0)
    throw UsageError(fmt::format("cannot work in {}: {}", request.cwd, std::strerror(errno)));
  for (const auto& [name, value] : request.env)
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  Arguments all = options_of(own, request);
  if (request.program.empty()) {
    if (own.words.empty() && own.program.empty())
      throw UsageError("the configuration needs a `program`: a launch file, or a program to run");
    all.words = own.words;
    all.program = own.program;
  } else if (launch_file::is_launch_file(request.program) || request.program.ends_with(".cl")) {
    if (!request.args.empty())
      throw UsageError("a launch file takes no `args`; -D and the like go in `options`");
    all.words = {request.program};
  } else {
    all.program = request.args;
    all.program.insert(all.program.begin(), request.program);
  }
  return all;
}

std::vector<debug::Breakpoint> text_files_in(const Arguments& arguments) {
  namespace fs = std::filesystem;
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  std::vector<debug::Breakpoint> files;
  for (const std::string& word : arguments.words.empty() ? arguments.program : arguments.words) {
    std::error_code missing;
    if (fs::file_size(word, missing) > kMostBytes || access(word.c_str(), R_OK) != 0) continue;
    debug::Breakpoint file = breakpoint_at(fs::absolute(word).lexically_normal(), 1);
    if (file.file_text.find('\0') == std::string::npos) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace clscope::cli::dap
