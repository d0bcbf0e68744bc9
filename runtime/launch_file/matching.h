// Matches what a launch file says with what it meets when it runs: its arguments with the kernel's
// parameters, and its expected results with the buffers' contents. Each function throws
// LaunchError.
#pragma once

#include "program/program.h"
#include "runtime/launch_file/launch_file.h"

namespace clscope::launch_file {

// For a launch that names no kernel, when the program has several or none.
[[noreturn]] void reject_unnamed_kernel(const LaunchSpec& launch);

// Rejects arguments that the kernel has no parameter for.
void check_arguments(const LaunchSpec& launch, const program::Kernel& kernel);

// The argument for a parameter: by position, or by name. One that the launch leaves out is the
// buffer or the macro of the parameter's own name.
Argument argument_for(const LaunchFile& file, const LaunchSpec& launch,
                      const program::Parameter& parameter, std::size_t index);

// Rejects an argument of the wrong kind, and packs numbers into the `bytes` of the parameter's
// type. Its messages have no place, and start with "it takes".
Argument converted_for(const program::Parameter& parameter, Argument argument);

// A message about the first number of `found` that is not as the buffer expects, if there is one.
std::optional<std::string> find_mismatch(const Buffer& buffer, const Array& found);

}  // namespace clscope::launch_file
