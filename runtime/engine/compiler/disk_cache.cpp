#include "runtime/engine/compiler/disk_cache.h"

#include <fmt/core.h>

#include <map>

#include "support/files.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostBytes = std::uintmax_t{1} << 30;
constexpr std::size_t kStoresPerTrim = 256;
constexpr const char* kExtension = ".clscope-cache";

std::size_t hash(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

// An entry is this header, the key, then the value.
std::string header(std::string_view key, std::string_view value) {
  return fmt::format("{:016x}{:016x}", key.size(), hash(value));
}
constexpr std::size_t kHeaderBytes = 32;

}  // namespace

fs::path DiskCache::path_of(std::string_view key) const {
  return folder_ / fmt::format("{:016x}{}", hash(key), kExtension);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  std::error_code error;
  if (folder_.empty() || !fs::is_regular_file(path_of(key), error)) return std::nullopt;
  try {
    const std::string entry = support::read_file(path_of(key), kMostBytes);
    if (entry.size() < kHeaderBytes + key.size()) return std::nullopt;
    std::string value = entry.substr(kHeaderBytes + key.size());
    if (!entry.starts_with(header(key, value)) ||
        entry.compare(kHeaderBytes, key.size(), key) != 0) {
      return std::nullopt;
    }
    fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), error);
    return value;
  } catch (const support::FileError&) {
    return std::nullopt;
  }
}

void DiskCache::store(std::string_view key, std::string_view value) const {
  if (folder_.empty()) return;
  try {
    fs::create_directories(folder_);
    support::OutputFile entry(path_of(key));
    entry.write(header(key, value));
    entry.write(key);
    entry.write(value);
    entry.commit();
    if (hash(key) % kStoresPerTrim == 0) trim();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it only costs time.
  }
}

// Drops the least recently used entries until the rest fit the limit.
void DiskCache::trim() const {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == kExtension)
      newest_first.emplace(entry.last_write_time(), entry);
  }
  std::uintmax_t kept = 0;
  for (const auto& [time, entry] : newest_first) {
    kept += entry.file_size();
    if (kept > kMostBytes) fs::remove(entry);
  }
}

}  // namespace clscope::runtime
