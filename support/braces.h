// Long lists of names, written short.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clscope::support {

// Words are separated by spaces, with alternatives in braces as in a shell: "V_{ADD,SUB} CMP{,X}"
// stands for four. Braces do not nest.
std::vector<std::string> expand_braces(std::string_view words);

}  // namespace clscope::support
