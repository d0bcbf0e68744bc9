#include "results/run_builder.h"

#include <fmt/core.h>

#include <cmath>

#include "program/variable.h"
#include "results/json/writer.h"
#include "support/files.h"
#include "support/ranking.h"

namespace clscope::results {
namespace {

constexpr std::size_t kCommandsKept = 2000;
// Advice holds for a launch of the same size and bound whose time is this close to the tried one's.
constexpr double kAlikeWithin = 0.15;

// Where the variable's buffer lives, and its traffic, differ from launch to launch.
void bind_to_launch(Variable& variable, const Launch& launch) {
  if (!variable.object) return;
  for (const Buffer& buffer : launch.buffers) {
    if (buffer.object == variable.object && variable.points_to == name_of(program::Home::vram)) {
      variable.points_to = buffer.home;
    }
  }
  if (!launch.timing) return;
  for (const Traffic& traffic : launch.timing->traffic) {
    if (traffic.object == variable.object) variable.traffic = traffic;
  }
}

}  // namespace

void abridge(Run& run) {
  run.launches.reset();
  run.timeline.resize(std::min(run.timeline.size(), kCommandsKept));
  for (Command& command : run.timeline) command.compute_units.reset();
}

std::string place_of(const Error& error) {
  const Frame frame = error.stack && !error.stack->empty() ? error.stack->front() : Frame();
  return fmt::format("{} {} {} {} {}:{}", error.kind, error.kernel, error.line, error.variable,
                     frame.file, frame.line);
}

template <class R>
void RunBuilder::DistinctList<R>::add(R record) {
  const std::size_t hash = std::hash<std::string>()(to_json(JournalEntry(record)));
  const auto [known, is_new] = by_hash_.emplace(hash, records.size());
  if (is_new) records.push_back(std::move(record));
  positions_.push_back(known->second);
}

template <class R>
void RunBuilder::DistinctList<R>::renumber(std::uint64_t& index) const {
  if (index >= positions_.size()) {
    throw support::FileError(fmt::format("the results are damaged: a {} is missing", R::kName));
  }
  index = positions_[index];
}

void RunBuilder::add(JournalEntry entry) {
  std::visit([&](auto& record) { add_record(std::move(record)); }, entry);
}

void RunBuilder::next_process() {
  advise_examples();
  devices_.next_process();
  sources_.next_process();
  kernels_.next_process();
  ++process_;
}

void RunBuilder::add_record(Kernel kernel) {
  devices_.renumber(kernel.device_index);
  sources_.renumber(kernel.source_index);
  kernels_.add(std::move(kernel));
}

void RunBuilder::add_record(Launch launch) {
  devices_.renumber(launch.device_index);
  kernels_.renumber(launch.kernel_index);
  apply_advice(launch);
  if (on_launch) on_launch(with_kernel(launch, !launches_.contains(launch.kernel_index)));
  ++run_.launch_count;
  if (launch.timing) run_.cycles += launch.timing->cycles;

  auto& [summary, classes, examples] = launches_[launch.kernel_index];
  const bool is_first = summary.launches++ == 0;
  const double time_ns = time_ns_of(launch);
  const bool is_first_timed = launch.timing && examples.empty();
  if (launch.timing)
    summary.shortest_ns = is_first_timed ? time_ns : std::min(summary.shortest_ns, time_ns);
  summary.longest_ns = std::max(summary.longest_ns, time_ns);
  summary.time_ns += time_ns;
  if (launch.timing && launch.timing->time_range_ns) {
    const std::vector<double>& range = *launch.timing->time_range_ns;
    const std::vector<double> sums = summary.time_range_ns.value_or(std::vector<double>(2));
    summary.time_range_ns = {sums.at(0) + range.at(0), sums.at(1) + range.at(1)};
  }
  if (launch.timing) {
    const std::size_t number = classes.add(time_ns);
    if ((is_first_timed || launch.first_of_its_size) && classes.offer_example(number, time_ns))
      examples[number] = launch;
  }
  if (is_first) summary.example = std::move(launch);
}

void RunBuilder::apply_advice(Launch& launch) const {
  if (!launch.timing) return;
  for (const Advice& advice : advice_) {
    if (kernels_.is_at(advice.kernel_index, launch.kernel_index) &&
        advice.global_size == launch.global_size && advice.group_size == launch.group_size &&
        advice.bound_by == launch.timing->bound_by &&
        std::abs(launch.timing->time_ns - advice.time_ns) <= kAlikeWithin * advice.time_ns)
      launch.timing->findings = advice.findings;
  }
}

void RunBuilder::advise_examples() {
  for (auto& [kernel, launches] : launches_) {
    for (auto& [number, example] : launches.examples) apply_advice(example);
  }
  advice_.clear();
}

void RunBuilder::add_record(Command command) {
  devices_.renumber(command.device_index);
  if (process_ > 0) command.process = process_;
  if (on_command) on_command(command, devices_.records[command.device_index]);
  run_.end_ns = std::max(run_.end_ns, command.end_ns);
  if (command.direction) transferred_bytes_[*command.direction] += command.bytes.value_or(0);
  if (run_.command_count++ < kCommandsKept) run_.timeline.push_back(std::move(command));
}

void RunBuilder::add_record(Error error) {
  const auto [known, is_new] = error_places_.emplace(place_of(error), run_.errors.size());
  if (is_new) {
    run_.errors.push_back(std::move(error));
  } else {
    run_.errors[known->second].count += error.count;
  }
}

void RunBuilder::add_record(FailedExpectation failure) {
  if (!run_.failed_expectations) run_.failed_expectations.emplace();
  run_.failed_expectations->push_back(std::move(failure));
}

// A journal has each kernel's resources and variables once, and a report has them in every launch.
// Their ranges are too many to repeat.
Launch RunBuilder::with_kernel(Launch launch, bool with_ranges) const {
  const Kernel& kernel = kernels_.records[launch.kernel_index];
  launch.resources = kernel.resources;
  launch.variables = kernel.variables;
  for (Variable& variable : launch.variables) {
    bind_to_launch(variable, launch);
    if (!with_ranges) variable.ranges.reset();
  }
  return launch;
}

Run RunBuilder::finish() {
  advise_examples();
  for (auto& [kernel, launches] : launches_) {
    KernelSummary& summary = launches.summary;
    run_.time_ns += summary.time_ns;
    std::vector<LaunchClass> classes;
    for (const std::size_t number : launches.classes.ranked()) {
      const bool is_chosen = std::ranges::any_of(classes, &LaunchClass::has_example);
      LaunchClass& added = classes.emplace_back(launches.classes[number]);
      added.has_example = added.has_example && !is_chosen;
      if (!added.has_example) continue;
      Launch& example = launches.examples.at(number);
      if (!example.verified_homes) example.verified_homes = summary.example.verified_homes;
      summary.example = std::move(example);
    }
    if (!classes.empty()) summary.classes = std::move(classes);
    summary.example = with_kernel(std::move(summary.example), false);
    run_.summary.push_back(std::move(summary));
  }
  run_.summary = support::largest_first(std::move(run_.summary), &KernelSummary::time_ns);
  run_.transferred_bytes.assign(transferred_bytes_.begin(), transferred_bytes_.end());
  run_.devices = std::move(devices_.records);
  run_.sources = std::move(sources_.records);
  run_.kernels = std::move(kernels_.records);
  abridge(run_);
  return std::move(run_);
}

}  // namespace clscope::results
