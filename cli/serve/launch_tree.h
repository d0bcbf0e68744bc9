// A launch file in the form that the playground's controls edit: JSON whose objects and arrays are
// the file's tables and lists, in the file's order. Every other value is a string that holds its
// TOML, so 2.0 stays a float and a 64-bit number keeps its digits.
//
//   global = "N"           {"global": "\"N\"",
//   args = { a = 2.0 }      "args": {"a": "2.0"}}
#pragma once

#include <functional>
#include <string>

namespace clscope::cli::serve {

// Gives the text of a file that a launch file names.
using SourceReader = std::function<std::string(const std::string& path)>;

// A `source` becomes `code` and `name`, so that the editor has its text. `path` is for messages.
// Throws launch_file::LaunchError.
std::string launch_tree(std::string_view toml, const std::string& path, const SourceReader& read);

}  // namespace clscope::cli::serve
