// The files that the build puts into the command, so that the playground needs no others.
#pragma once

#include <span>
#include <string_view>

namespace clscope::cli::serve {

struct Asset {
  std::string_view name;  // With no folder.
  std::string_view text;
};

std::string_view playground_page();
std::span<const Asset> lessons();        // The pages of docs/course.
std::span<const Asset> example_files();  // Those of examples/course.

}  // namespace clscope::cli::serve
