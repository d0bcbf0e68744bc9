// clscope inspect
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "arch/catalogue.h"
#include "arch/identity.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "runtime/engine/compiler/binary.h"
#include "runtime/engine/compiler/compiler.h"
#include "sim/analysis/device_record.h"
#include "sim/analysis/kernel_record.h"
#include "support/files.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

// What to compile, and for which cards.
struct Subject {
  program::BuildRequest request;
  std::map<std::string, std::uint32_t> group_sizes;  // By kernel, where a launch file gives one.
  std::vector<std::string> devices;
};

std::uint32_t items_in(const std::vector<std::size_t>& group) {
  double items = 1;
  for (const std::size_t side : group) items *= side;
  return static_cast<std::uint32_t>(std::min(items, 1e6));
}

Subject read_subject(const Arguments& arguments) {
  if (arguments.words.size() != 1) throw UsageError("name one OpenCL C file, or one launch file");
  const std::string& path = arguments.words[0];
  Subject subject{.devices = arguments.settings.devices};
  if (launch_file::is_launch_file(path)) {
    const Target target(arguments);
    const launch_file::LaunchFile& file = *target.file();
    subject.request =
        file.binary.empty() ? file.build_request() : runtime::read_binary(file.binary);
    subject.devices = target.devices();
    for (const launch_file::LaunchSpec& launch : file.launches) {
      if (!launch.group.empty()) subject.group_sizes.emplace(launch.kernel, items_in(launch.group));
    }
  } else {
    std::string options = launch_file::include_option(std::filesystem::path(path).parent_path());
    for (const std::string& macro : arguments.all("define"))
      options += " -D " + launch_file::option_word(macro);
    subject.request.units = {{path, support::read_text(path, program::kMostSourceBytes), options}};
  }
  std::string& options = subject.request.units[0].options;
  for (const std::string& folder : arguments.all("include"))
    options += " " + launch_file::include_option(folder);
  for (const std::string& more : arguments.all("options")) options += " " + more;
  return subject;
}

arch::GroupNeeds needs_of(const program::Kernel& kernel, const Subject& subject,
                          const Arguments& arguments) {
  const program::Resources& used = kernel.resources;
  arch::GroupNeeds needs{used.vector_registers, used.scalar_registers, used.lds_bytes,
                         kernel.max_group_size};
  if (arguments.has("group")) {
    needs.group_size = items_in(launch_file::parse_sizes(arguments.one("group")));
  } else if (subject.group_sizes.contains(kernel.name)) {
    needs.group_size = subject.group_sizes.at(kernel.name);
  }
  if (needs.group_size > kernel.max_group_size) {
    throw UsageError(fmt::format("kernel '{}' runs in groups of at most {} work-items, not {}",
                                 kernel.name, kernel.max_group_size, needs.group_size));
  }
  return needs;
}

// A log names files, which #line may call anything.
void print_log(const std::string& log) {
  std::vector<std::string> lines = support::split(log, '\n');
  std::ranges::transform(lines, lines.begin(), support::printable);
  print_error(fmt::format("{}", fmt::join(lines, "\n")));
}

void check_names(const std::vector<std::string>& wanted, const program::Program& program) {
  std::vector<std::string> names;
  names.reserve(program.kernels.size());
  for (const program::Kernel& kernel : program.kernels) names.push_back(kernel.name);
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) > 0) continue;
    throw UsageError(
        fmt::format("the source has no kernel '{}'; it has: {}", name, fmt::join(names, ", ")));
  }
}

}  // namespace

int inspect(const Arguments& arguments) {
  Subject subject = read_subject(arguments);
  check_outputs(arguments, {subject.request.units[0].name});
  const runtime::Settings& settings = arguments.settings;
  const std::vector<std::string> wanted = arguments.all("kernel");
  const bool with_code = arguments.has("asm") || !(settings.json + settings.html).empty();
  results::Inspection inspection{.asm_ = arguments.has("asm")};
  int status = 0;
  for (const program::SourceUnit& unit : subject.request.units)
    inspection.sources.push_back(sim::analysis::source_record(unit));
  for (const std::string& name : subject.devices) {
    const arch::Device card = arch::load_device(name, settings.changes);
    program::BuildRequest request = subject.request;
    request.target = arch::target_of(card);
    request.units[0].options.insert(0,
                                    arch::device_identity(settings.identity, card).build_options);
    const program::BuildResult built = runtime::compile(request, settings.cache);
    print_log(built.log);
    if (built.status != program::BuildStatus::built) {
      print_error(
          fmt::format("clscope: {} does not build for the {}\n", arguments.words[0], card.product));
      status = kMistake;
      continue;
    }
    check_names(wanted, built.program);
    for (const program::Kernel& kernel : built.program.kernels) {
      if (!wanted.empty() && std::ranges::count(wanted, kernel.name) == 0) continue;
      results::Kernel record = sim::analysis::kernel_record(
          card, kernel, needs_of(kernel, subject, arguments), with_code);
      record.device_index = inspection.devices.size();
      record.source_index = kernel.code.sites[kernel.site].frame.unit;
      inspection.kernels.push_back(std::move(record));
    }
    for (results::Source& source : inspection.sources)
      sim::analysis::add_quoted_headers(built.program, source);
    inspection.devices.push_back(sim::analysis::device_record(card, /*with_sheet=*/true));
  }
  if (inspection.devices.empty()) return status;
  publish(std::move(inspection), arguments);
  return status;
}

}  // namespace clscope::cli
