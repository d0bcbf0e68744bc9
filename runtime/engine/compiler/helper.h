// Runs the compiler helper, clscope-compile, in a process of its own. Any thread may do so.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clscope::runtime {

// The folder of the driver and its helpers.
const std::filesystem::path& support_folder();

struct HelperAnswer {
  std::string output;
  std::string complaint;  // How it ended and what it printed, for when the output is not whole.
};

// Waits for the helper to end. Throws std::runtime_error if it cannot start.
HelperAnswer ask_helper(std::string_view input, const std::string& option = "");

// For cache keys: it changes whenever the helper does, or one of these files of its folder.
std::string helper_version(std::vector<std::string> files);

}  // namespace clscope::runtime
