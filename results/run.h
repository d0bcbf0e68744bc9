// The records of a run: its launches, its timeline and its errors.
#pragma once

#include "results/device.h"
#include "results/kernel.h"
#include "results/verified_homes.h"

namespace clscope::results {

inline constexpr std::uint32_t kSchema = 1;

// clang-format off
CLSCOPE_RECORD(Buffer,
  (std::string, name, "Of the argument."),
  (std::uint32_t, object, "As in a variable."),
  (std::uint64_t, bytes, "Its size."),
  (std::string, home, "`vram` or `host-memory`."))

// Scripts find the main fields of a timed launch in every launch.
CLSCOPE_RECORD(NoTiming,
  (double, simulated_fraction, "0."),
  (Nullable<std::uint64_t>, cycles, "Null."),
  (Nullable<double>, time_ns, "Null."),
  (Nullable<std::uint64_t>, wave_instructions, "Null."),
  (Nullable<std::string>, bound_by, "Null."),
  (Named<std::uint64_t>, counters, "Empty."),
  (std::vector<LineCycles>, lines, "Empty."))

CLSCOPE_RECORD(Launch,
  (std::string, kernel, "Its name."),
  (std::optional<std::uint64_t>, number, "Among its kernel's launches in its process, from 1."),
  (std::string, device, "The card's name."),
  (std::uint64_t, device_index, "In `devices`."),
  (std::string, mode, "`timed`, `fast` or `estimate`."),
  (std::vector<std::uint64_t>, global_size, "Work-items in each dimension."),
  (std::vector<std::uint64_t>, group_size, "Those of a work-group."),
  (bool, completed, "False if it was stopped."),
  (std::vector<Buffer>, buffers, "Where each buffer and image lives."),
  (std::optional<std::uint64_t>, start_ns, "On the simulated clock, unless in fast mode."),
  (Inline<Timing>, timing, "Unless in fast mode."),
  (Inline<NoTiming>, no_timing, "In fast mode."),
  (Occupancy, occupancy, "With this launch's group size and `__local` arguments."),
  (std::uint64_t, kernel_index, "In `kernels`."),
  (bool, first_of_its_size, "Whether it may stand as its kernel's `example`: as the first of its size, or as typical of one of its `classes`."),
  (Resources, resources, "The kernel's."),
  (std::vector<Variable>, variables, "The kernel's, with this launch's buffers and traffic."),
  (std::optional<VerifiedHomes>, verified_homes,
   "With `--verify-homes`, in each kernel's first launch, and in its `example`."),
  (std::optional<std::uint64_t>, lds_bytes, "For each group, with this launch's `__local` arguments."))

CLSCOPE_ROW(ComputeUnitSpan,
  (std::uint64_t, compute_unit, "On RDNA outside CU mode, a WGP."),
  (std::uint64_t, groups, "Those that were timed in detail on it."),
  (double, start_ns, "Since the launch began."),
  (double, end_ns, "Since the launch began."))

CLSCOPE_RECORD(Command,
  (std::uint64_t, id, "In the order of enqueueing."),
  (std::string, name, "The kernel's, or such as `read`. The driver adds `upload` and `download`."),
  (std::uint64_t, device_index, "In `devices`."),
  (std::uint64_t, queued_ns, "On the simulated clock."),
  (std::uint64_t, start_ns, "On the simulated clock."),
  (std::uint64_t, end_ns, "On the simulated clock."),
  (std::vector<std::uint64_t>, follows, "The `id` of each command that it waited for."),
  (std::optional<std::uint32_t>, queue, "Its queue's number, unless the driver added it."),
  (std::optional<std::uint64_t>, bytes, "Of a transfer."),
  (std::optional<std::string>, direction, "Of a transfer."),
  (std::optional<std::string>, engine, "`compute`, or such as `DMA 0`."),
  (std::optional<std::uint64_t>, cycles, "Of a launch."),
  (std::optional<std::string>, bound_by, "Of a launch."),
  (std::optional<Named<double>>, rates, "A launch's mean memory traffic and resident waves."),
  (std::optional<std::vector<ComputeUnitSpan>>, compute_units, "When each was busy with a launch."),
  (std::optional<std::uint64_t>, process, "From 1, for each process after the first."))

CLSCOPE_RECORD(Error,
  (std::string, kind,
   "`out-of-bounds`, `misaligned`, `read-only`, `barrier-divergence`, `race`, `uninitialized`, "
   "`async-copy`, `write-only`, `mapped`, `nan`, `division-by-zero`, `deadlock`, or `stopped` by "
   "the time limit or Ctrl-C."),
  (std::string, kernel, "Its name. Empty for an error between transfers or maps."),
  (std::uint32_t, line, "In the kernel's own file, so that of the call for a header's code."),
  (std::string, message, "What happened."),
  (std::string, variable, "The one concerned, if any."),
  (std::vector<std::uint64_t>, work_item, "The lowest that made the error. Empty if a transfer did."),
  (std::uint64_t, count, "Repeats at one place fold into one error."),
  (std::optional<std::string>, source, "The text of the line."),
  (std::optional<Stack>, stack, "Its file and line, then each call that it was inlined through."),
  (std::optional<bool>, hidden_by_lock_step, "True for a race that this card's waves hide."),
  (std::optional<std::uint64_t>, launch, "The `number` of the first launch that made it."),
  (std::optional<std::vector<std::uint64_t>>, global_size, "Of that launch."),
  (std::optional<std::vector<std::uint64_t>>, group_size, "Of that launch."),
  (std::optional<Named<std::string>>, arguments, "That launch's, each as text."),
  (std::optional<std::string>, capture_command, "A shell command that saves that launch."),
  (std::optional<std::string>, debug_command, "One that debugs it."))

CLSCOPE_RECORD(FailedExpectation,
  (std::string, buffer, "Its name in the launch file."),
  (std::string, message, "The place of its `expect`, how many numbers differ, and the first of them."))

CLSCOPE_RECORD(LaunchClass,
  (std::uint64_t, launches, "How many."),
  (double, time_ns, "Their sum."),
  (double, shortest_ns, "Of one launch."),
  (double, longest_ns, "Of one launch."),
  (bool, has_example, "Whether the kernel's `example` is one of them."))

CLSCOPE_RECORD(KernelSummary,
  (std::uint64_t, launches, "How many."),
  (double, time_ns, "Their sum."),
  (std::optional<std::vector<double>>, time_range_ns, "The sums of their ranges' ends."),
  (double, shortest_ns, "Of one launch."),
  (double, longest_ns, "Of one launch."),
  (Launch, example, "A launch of the first of `classes` that has one with `first_of_its_size`."),
  (std::optional<std::vector<LaunchClass>>, classes,
   "Its timed launches, in classes of about equal length. The one that takes most time comes first."))

CLSCOPE_RECORD(TimeSplit,
  (std::uint64_t, kernel_ns, "While a kernel ran on some device."),
  (std::uint64_t, transfer_ns, "While a transfer ran, and no kernel."),
  (std::uint64_t, idle_ns, "While nothing ran, before the last command."))

CLSCOPE_RECORD(Run,
  (std::uint32_t, schema, "1.", kSchema),
  (std::optional<std::vector<Launch>>, launches, "In the order in which they ended. Not in `compare`."),
  (std::vector<Command>, timeline,
   "Empty in fast mode. In `compare`, the first 2,000, without `compute_units`."),
  (std::string, command, "`run`.", "run"),
  (std::vector<Error>, errors, "The bugs that were found in kernels."),
  (std::uint64_t, launch_count, "All launches."),
  (std::uint64_t, command_count, "All commands of the timeline."),
  (double, time_ns, "The sum over launches."),
  (std::uint64_t, cycles, "The sum over launches."),
  (std::uint64_t, end_ns, "When the last command ended."),
  (Named<std::uint64_t>, transferred_bytes, "By direction."),
  (std::vector<KernelSummary>, summary, "One for each kernel, the longest first."),
  (std::vector<Device>, devices, "The cards."),
  (std::vector<Kernel>, kernels, "Those that were launched."),
  (std::vector<Source>, sources, "Their sources."),
  (std::optional<std::string>, error, "In `compare`, why the run failed."),
  (std::optional<std::string>, label, "In `compare`, the heading of its column."),
  (std::optional<std::uint64_t>, kernels_left_out, "Only in an HTML report that would be too large."),
  (std::optional<std::string>, host_clock, "For a program that was timed, `real` or `simulated`."),
  (std::optional<TimeSplit>, time_split,
   "For a program whose launches were all timed, its timeline, summed over its processes."),
  (std::optional<std::vector<Finding>>, findings,
   "With `time_split`, what slows [the whole program](results.md#findings-for-the-whole-program). "
   "Their `speedup` is that of the timeline."),
  (std::optional<std::vector<FailedExpectation>>, failed_expectations,
   "The buffers of a launch file that did not end as its `expect` says, if any."))
// clang-format on

// The launch's time, or 0 if it was not timed.
inline double time_ns_of(const Launch& launch) {
  return launch.timing ? launch.timing->time_ns : 0;
}

// The opcodes of unknown cost in all the run's kernels, each once. Nothing if there is none.
std::optional<Strings> unknown_opcodes_of(const Run& run);

}  // namespace clscope::results
