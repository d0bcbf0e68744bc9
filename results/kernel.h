// The records of what is known once a kernel is compiled for a card: its resources, occupancy,
// variables and machine code.
#pragma once

#include "results/timing.h"

namespace clscope::results {

// clang-format off
CLSCOPE_RECORD(Header,
  (std::string, name, "As the `header` of a frame has it."),
  (std::string, text, "The OpenCL C."))

CLSCOPE_RECORD(Source,
  (std::string, name, "The file's name, or the name that build logs give it."),
  (std::string, options, "The build options."),
  (std::string, text, "The OpenCL C."),
  (std::optional<std::vector<Header>>, headers, "The included files and linked sources that its kernels have code from."))

CLSCOPE_RECORD(Resources,
  (std::uint32_t, vector_registers, "For each work-item. On TeraScale one is 4 x 32 bits."),
  (std::uint32_t, scalar_registers, "For each wave."),
  (std::uint32_t, lds_bytes, "For each group, without `__local` arguments."),
  (std::uint32_t, scratch_bytes, "For each work-item."),
  (std::uint32_t, spilled_vector_registers, "Those that did not fit."),
  (std::uint32_t, spilled_scalar_registers, "Those that did not fit."))

CLSCOPE_RECORD(OccupancyGain,
  (double, waves_per_cu, "The next higher occupancy."),
  (std::uint32_t, shed_vector_registers, "How many must go to reach it."),
  (std::uint32_t, shed_scalar_registers, "How many must go to reach it."),
  (std::uint64_t, shed_lds_bytes, "How many must go to reach it."))

CLSCOPE_RECORD(Occupancy,
  (double, waves_per_cu, "The waves that a CU holds at once. It can end in a half on RDNA."),
  (std::string, limited_by, "The resource that sets it."),
  (std::uint32_t, max_waves_per_cu, "The card's own limit."),
  (std::uint32_t, waves_per_group, "The waves of one work-group."),
  (std::uint64_t, resident_groups, "The groups that the whole chip holds at once."),
  (Named<double>, bounds, "The waves that each resource alone would allow."),
  (std::string, advice, "`next_step` as a sentence."),
  (std::optional<OccupancyGain>, next_step, "If using less of something would help."))

CLSCOPE_ROW(OccupancyPoint,
  (std::uint32_t, amount, "Of the resource."),
  (double, waves_per_cu, "The occupancy from this amount on."))

CLSCOPE_RECORD(OccupancyCurves,
  (std::vector<OccupancyPoint>, vector_registers, "As the registers grow."),
  (std::vector<OccupancyPoint>, lds_bytes, "As a group's LDS grows."),
  (std::vector<OccupancyPoint>, group_size, "As the group grows."))

CLSCOPE_RECORD(HomeRange,
  (std::uint32_t, from, "The `position` of the first instruction before which the place holds it."),
  (std::uint32_t, to, "That of the last."),
  (std::string, home, "The kind of [place](variables.md)."),
  (std::string, place, "Such as `v4`, `R3.x`, `scratch+16` or `lane 3 of v40`. For an immediate, its value."),
  (std::string, part, "Such as `.x`, `[3]` or `.hi`; empty for the whole variable."),
  (std::optional<std::string>, rewritten_as, "If the place holds a relative of it, such as `its negative`."),
  (std::optional<Stack>, call, "For a variable of an inlined function, the call."))

CLSCOPE_RECORD(Variable,
  (std::string, name, "As in the source."),
  (std::uint32_t, line, "Of its declaration."),
  (std::string, type, "As in the source."),
  (Strings, homes, "The kinds of [place](variables.md) that hold it."),
  (std::string, detail, "Exactly where, such as `v4`."),
  (std::string, why, "The reason."),
  (std::string, function, "The function that declares it; empty at program scope."),
  (std::optional<std::string>, points_to, "For a pointer, the home of its target."),
  (std::optional<bool>, is_argument, "True for an argument of the kernel itself."),
  (std::optional<std::string>, file, "If an included file declares it."),
  (std::optional<std::uint32_t>, object, "The number of the memory that it is or points into."),
  (std::optional<Traffic>, traffic, "In a timed launch, the accesses to that memory."),
  (std::optional<std::vector<HomeRange>>, ranges, "Which place holds it, from which instruction to which. A run has them in `kernels`, and in each kernel's first launch."))

CLSCOPE_RECORD(SpillTraffic,
  (std::uint32_t, line, "Of the instruction that they serve."),
  (std::uint64_t, count, "How many instructions."),
  (std::vector<std::uint32_t>, positions, "Theirs, in `code`."),
  (std::optional<Stack>, stack, "As in an instruction."))

CLSCOPE_RECORD(SpillSlot,
  (std::string, place, "32 bits of scratch, or one lane of a vector register."),
  (std::string, holds, "A variable or a part of one, or what kind of address or temporary it is."),
  (bool, is_variable, "Whether `holds` names a variable."),
  (bool, is_scalar_spill, "Whether it is a scalar register's value, in a lane."),
  (std::vector<SpillTraffic>, stores, "By line."),
  (std::vector<SpillTraffic>, reloads, "By line."))

CLSCOPE_RECORD(LiveVariable,
  (std::uint64_t, variable_index, "In the kernel's `variables`."),
  (std::string, name, "The variable's."),
  (std::uint64_t, words, "The 32-bit words of vector registers that it takes."))

CLSCOPE_RECORD(RegisterPeak,
  (std::uint32_t, position, "The first instruction at which the most vector registers are live."),
  (std::uint32_t, line, "That instruction's."),
  (std::uint32_t, vector_registers, "How many."),
  (std::vector<LiveVariable>, variables, "Those that are in them, the largest first. The rest are addresses and temporaries."),
  (std::optional<Stack>, stack, "As in an instruction."))

CLSCOPE_RECORD(Slot,
  (std::uint32_t, slot, "0 to 3 are x, y, z and w; 4 and up are t."),
  (std::uint32_t, line, "Of the source."),
  (std::string, text, "The operation in it."),
  (std::optional<Stack>, stack, "As in an instruction."),
  (std::optional<std::string>, names, "As in an instruction."))

CLSCOPE_RECORD(Instruction,
  (std::uint32_t, position, "Its place in the listing."),
  (std::uint32_t, line, "Of the source, or 0."),
  (std::string, text, "Its disassembly."),
  (std::uint32_t, live_vector, "The vector registers in use here."),
  (std::uint32_t, live_scalar, "The scalar registers in use here."),
  (std::optional<std::string>, label, "The label before it."),
  (std::optional<std::string>, clause, "The TeraScale clause that it opens."),
  (std::optional<std::vector<Slot>>, slots, "The filled slots of a TeraScale bundle."),
  (std::optional<Stack>, stack, "Its file and line, then each call that it was inlined through."),
  (std::optional<std::string>, names, "What it does, with the variables' names: `sum = a * b + sum`."),
  (std::optional<std::string>, spill, "`store` or `reload`, if it moves a spilled value."))

CLSCOPE_RECORD(LinePacking,
  (std::uint32_t, line, "Of the source, or 0."),
  (double, bundles, "A bundle is shared among its lines by the slots that each fills."),
  (std::uint32_t, operations, "The slots that the line fills."),
  (double, density, "The share of its bundles' slots that are filled."),
  (std::uint32_t, in_slot_t, "Its operations that stand in slot t."),
  (std::uint32_t, need_t_unit, "Those that only the T-unit can do."),
  (std::optional<Stack>, stack, "As in an instruction. Of several calls that are counted together, the first."))

CLSCOPE_RECORD(Remark,
  (std::string, kind, "`unroll-refused` or `other`."),
  (std::uint32_t, line, "Of the source."),
  (std::string, message, "What the compiler did not do, and why."),
  (std::optional<Stack>, stack, "As in an instruction. Of several calls that share the remark, the first."))

CLSCOPE_RECORD(Kernel,
  (std::string, kernel, "Its name."),
  (std::string, device, "The card's name."),
  (std::uint32_t, line, "Of its declaration."),
  (Resources, resources, "What it uses."),
  (std::uint32_t, work_items_per_group, "The group size that `occupancy` is for."),
  (std::uint64_t, group_lds_bytes, "The LDS that `occupancy` is for, with `__local` arguments."),
  (Occupancy, occupancy, "In a run, that of its first launch."),
  (std::uint64_t, instructions, "The length of its machine code."),
  (std::vector<Variable>, variables, "Where each lives."),
  (std::optional<Strings>, unknown_opcodes, "Opcodes whose cost clscope does not know, if any."),
  (std::optional<std::vector<LinePacking>>, packing, "On TeraScale, how full the bundles are."),
  (std::optional<OccupancyCurves>, occupancy_curves, "Occupancy as each need grows."),
  (std::optional<std::vector<Instruction>>, code, "Its machine code."),
  (std::uint64_t, device_index, "In `devices`."),
  (std::uint64_t, source_index, "In `sources`."),
  (std::optional<Stack>, stack, "One frame: its declaration."),
  (std::optional<std::vector<SpillSlot>>, spills, "What it spills, if anything. A slot that is used for several things stands once for each."),
  (std::optional<RegisterPeak>, peak, "What is live where it needs the most vector registers."),
  (std::optional<std::vector<Remark>>, remarks, "The compiler's [remarks](kernel-language.md#the-compilers-remarks), if any."),
  (std::optional<std::string>, build_name,
   "Only in an HTML report: its name with the macros that tell it from its other builds."))
// clang-format on

}  // namespace clscope::results
