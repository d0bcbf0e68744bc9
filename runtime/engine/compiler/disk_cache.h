// A folder of values by key, shared between processes. An entry appears whole or not at all, and
// one that is damaged, or cannot be written, counts as absent.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace clscope::runtime {

class DiskCache {
 public:
  // With an empty path, it keeps nothing.
  explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value) const;

 private:
  std::filesystem::path path_of(std::string_view key) const;
  void trim() const;

  std::filesystem::path folder_;
};

}  // namespace clscope::runtime
