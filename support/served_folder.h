// The playground runs kernels and launch files that were pasted from anywhere. It names a folder to
// the processes that it starts, and they read none of the user's files outside it.
#pragma once

#include <filesystem>

namespace clscope::support {

inline constexpr const char* kServedFolderVariable = "CLSCOPE_SERVED_FOLDER";

std::filesystem::path served_folder();  // Empty outside the playground.

// Whether the path, once its links and ".." are followed, leads to the folder or into it.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// True of every path outside the playground.
bool is_served(const std::filesystem::path& path);

}  // namespace clscope::support
