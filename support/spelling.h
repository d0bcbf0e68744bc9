// Forgiving comparison of the names that users type.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::support {

// Lower-case letters and digits alone.
std::string squeezed(std::string_view text);
std::size_t edit_distance(std::string_view a, std::string_view b);
// " Did you mean 'x'?", or nothing if no name is close.
std::string suggestion(std::string_view given, const std::vector<std::string>& names);

}  // namespace clscope::support
