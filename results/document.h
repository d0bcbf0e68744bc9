// What each command writes with --json.
#pragma once

#include "results/run.h"

namespace clscope::results {

// clang-format off
CLSCOPE_RECORD(Inspection,
  (std::uint32_t, schema, "1.", kSchema),
  (std::string, command, "`inspect`.", "inspect"),
  (bool, asm_, "Whether the text report lists the machine code."),
  (std::vector<Kernel>, kernels, "One for each kernel on each card."),
  (std::vector<Device>, devices, "The cards on which the source builds."),
  (std::vector<Source>, sources, "The source."))

CLSCOPE_RECORD(Comparison,
  (std::uint32_t, schema, "1.", kSchema),
  (std::string, command, "`compare`.", "compare"),
  (Strings, regressions, "A sentence for each threshold that was passed."),
  (std::vector<Run>, runs, "One for each column."))

CLSCOPE_RECORD(PointOccupancy,
  (Nullable<double>, waves_per_cu, "As in a launch."),
  (Nullable<std::string>, limited_by, "As in a launch."))

CLSCOPE_RECORD(PointFigures,
  (std::uint64_t, launches, "How many."),
  (Nullable<std::string>, kernel, "The one that took longest, which the next fields describe."),
  (Nullable<std::string>, device, "As in a launch."),
  (Nullable<std::string>, bound_by, "As in a launch."),
  (Nullable<double>, simulated_fraction, "As in a launch."),
  (Nullable<Resources>, resources, "As in a launch."),
  (Nullable<Named<std::uint64_t>>, counters, "As in a launch."),
  (PointOccupancy, occupancy, "As in a launch."),
  (Nullable<Strings>, held_fixed, "As in a device."),
  (std::optional<Strings>, unknown_opcodes, "As in a kernel, over all its kernels."))

CLSCOPE_RECORD(SweepPoint,
  (std::uint64_t, index, "Its place in the whole sweep."),
  (Named<Scalar>, settings, "The value of each key."),
  (Nullable<double>, time_ns, "The sum over its launches."),
  (std::optional<std::uint64_t>, cycles, "The sum over its launches."),
  (std::optional<std::string>, error, "Why it failed."),
  (Inline<PointFigures>, figures, "Unless it failed."))

CLSCOPE_RECORD(Sweep,
  (std::uint32_t, schema, "1.", kSchema),
  (std::string, command, "`sweep`, also from `merge`.", "sweep"),
  (std::string, study, "A hash of the options and inputs, which all its shards share."),
  (Strings, keys, "Those that vary."),
  (std::uint64_t, point_count, "Of the whole sweep."),
  (std::vector<SweepPoint>, points, "Those of this shard, or all."))

CLSCOPE_RECORD(ScaledRun,
  (double, factor, "By which the keys were multiplied."),
  (std::optional<double>, time_ns, "The sum over its launches."),
  (std::optional<double>, speed, "The unchanged card's time over this one."),
  (std::optional<std::string>, error, "Why it failed."))

CLSCOPE_RECORD(ScaledResource,
  (std::string, name, "Such as `memory bandwidth`."),
  (Strings, keys, "Those that were scaled together."),
  (ScaledRun, better, "With twice as much, or half the latency or cost."),
  (ScaledRun, worse, "With the opposite change."))

CLSCOPE_RECORD(Sensitivity,
  (std::uint32_t, schema, "1.", kSchema),
  (std::string, command, "`sensitivity`, from `run --sensitivity`.", "sensitivity"),
  (std::string, device, "The card's name."),
  (double, time_ns, "On the unchanged card."),
  (std::vector<ScaledResource>, resources, "The one that would help most comes first."),
  (std::optional<Strings>, unknown_opcodes, "As in a kernel, over all its kernels."))

CLSCOPE_RECORD(DeviceList,
  (std::uint32_t, schema, "1.", kSchema),
  (std::string, command, "`devices`.", "devices"),
  (std::vector<Device>, devices, "The cards that match."))

// Only in a journal: the findings of one launch, once they have been tried. They hold for the
// launches that are like it, too.
CLSCOPE_RECORD(Advice,
  (std::uint64_t, kernel_index, "In `kernels`."),
  (std::vector<std::uint64_t>, global_size, "The launch's."),
  (std::vector<std::uint64_t>, group_size, "The launch's."),
  (double, time_ns, "The launch's."),
  (std::string, bound_by, "The launch's."),
  (std::vector<Finding>, findings, "Those that gained something."))
// clang-format on

using Document = std::variant<Run, Inspection, Comparison, Sweep, Sensitivity, DeviceList>;

// What a process reports as it runs. An entry refers to the earlier devices, sources and kernels of
// its own process by their position.
using JournalEntry =
    std::variant<Device, Source, Kernel, Launch, Command, Error, Advice, FailedExpectation>;

}  // namespace clscope::results
