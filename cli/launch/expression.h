// Arithmetic on a launch file's macros, such as "N * N / TILE": + - * / % and brackets.
#pragma once

#include <map>

#include "cli/launch/elements.h"

namespace clscope::cli::launch {

using Defines = std::map<std::string, std::string>;

// Division is exact, so a size that does not divide is refused where it is used. Throws
// LaunchError.
Number evaluate(std::string_view expression, const Defines& defines);

}  // namespace clscope::cli::launch
