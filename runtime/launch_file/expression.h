// Arithmetic on a launch file's macros, such as "N * N / TILE": + - * / % and brackets.
#pragma once

#include <map>

#include "runtime/launch_file/elements.h"

namespace clscope::launch_file {

using Defines = std::map<std::string, std::string>;

// Division keeps its fraction, so a size that does not divide evenly is rejected where it is used.
// Throws LaunchError.
Number evaluate(std::string_view expression, const Defines& defines);

}  // namespace clscope::launch_file
