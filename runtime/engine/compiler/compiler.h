// Builds programs: from the disk cache if it can, and otherwise in the compiler helper, a process
// of its own. None of this needs the EngineLock.
#pragma once

#include "program/build.h"
#include "runtime/engine/compiler/helper.h"

namespace clscope::runtime {

// A helper that cannot start, or dies, gives a failed result with a log. An empty `cache_folder`
// means no cache.
program::BuildResult compile(const program::BuildRequest& request, const std::string& cache_folder);

// Moves the files that a build included into its request, which can then be built without them on
// disk.
void keep_included_files(program::BuildRequest& request, program::BuildResult& result);

}  // namespace clscope::runtime
