// Runs after a build has failed. If the errors suggest that the program uses a feature that this
// card lacks, it says so and names a card that has it.
#pragma once

#include <string>

#include "program/build.h"

namespace clscope::frontend {

// Lines to append to the build log; empty if no error points to a missing feature.
std::string notes_on_missing_features(const std::string& log, const program::Target& target);

}  // namespace clscope::frontend
