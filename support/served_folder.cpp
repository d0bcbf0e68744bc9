#include "support/served_folder.h"

#include <algorithm>
#include <cstdlib>

namespace clscope::support {

namespace fs = std::filesystem;

fs::path served_folder() {
  const char* folder = std::getenv(kServedFolderVariable);
  return folder != nullptr ? folder : "";
}

bool is_within(const fs::path& path, const fs::path& folder) {
  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  if (error) return false;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  return !error && std::ranges::mismatch(root, target).in1 == root.end();
}

bool is_served(const fs::path& path) {
  const fs::path folder = served_folder();
  return folder.empty() || is_within(path, folder);
}

}  // namespace clscope::support
