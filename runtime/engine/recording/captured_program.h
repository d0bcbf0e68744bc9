// Saves the sources and headers of a captured launch, each as a text file that can be edited.
#pragma once

#include <filesystem>

#include "runtime/engine/commands/kernel_launch.h"
#include "runtime/launch_file/writer.h"

namespace clscope::runtime {

// The source that holds the kernel is source.cl. Throws std::runtime_error.
launch_file::SavedProgram save_program(const KernelLaunch& work,
                                       const std::filesystem::path& folder);

}  // namespace clscope::runtime
