// Explains a failed build whose log names a feature that the card lacks.
#pragma once

#include <string>

#include "program/build.h"

namespace clscope::frontend {

// Notes to add to the log, each naming a card that has the feature.
std::string notes_on_missing_features(const std::string& log, const program::Target& target);

}  // namespace clscope::frontend
