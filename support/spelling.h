// Forgiving comparison of the names that users type.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace clscope::support {

// Lower-case letters and digits alone.
std::string squeezed(std::string_view text);
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace clscope::support
