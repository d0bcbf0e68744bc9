// Builds programs: from the disk cache if it can, and otherwise in the compiler helper, a process
// of its own. None of this needs the driver's lock.
#pragma once

#include <filesystem>

#include "program/build.h"

namespace clscope::runtime {

// The folder of the driver and its helpers.
const std::filesystem::path& support_folder();

// A helper that cannot start, or dies, gives a failed result with a log. An empty `cache_folder`
// means no cache.
program::BuildResult compile(const program::BuildRequest& request, const std::string& cache_folder);

// Moves the files that a build read into its request, which then needs no disk.
void keep_included_files(program::BuildRequest& request, program::BuildResult& result);

}  // namespace clscope::runtime
