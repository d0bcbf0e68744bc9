#include "runtime/engine/compiler/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "runtime/engine/compiler/disk_cache.h"
#include "support/files.h"
#include "support/served_folder.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

// All that a result depends on, apart from included files.
std::string cache_key(const program::BuildRequest& request, const std::string& encoded) {
  std::string key = encoded + helper_version({"builtins/0.bc", "include/prelude.h"});
  for (const program::SourceUnit& unit : request.units) {
    std::error_code no_folder;
    const bool reads_disk = !unit.is_sealed && unit.text.find("include") != std::string::npos;
    if (reads_disk) key += fs::current_path(no_folder);
  }
  return key;
}

bool includes_are_unchanged(const program::BuildResult& result) {
  for (const auto& unit : result.included_files) {
    for (const program::SourceFile& file : unit) {
      if (support::read_file(file.name, file.text.size()) != file.text) return false;
    }
  }
  return std::ranges::none_of(result.missing_paths, [](const std::string& path) {
    std::error_code unreadable;
    return fs::exists(path, unreadable);
  });
}

std::optional<program::BuildResult> from_cache(const DiskCache& cache, const std::string& key) {
  try {
    if (const std::optional<std::string> entry = cache.find(key)) {
      program::BuildResult result = program::decode_result(*entry);
      if (includes_are_unchanged(result)) return result;
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is a cache miss.
  }
  return std::nullopt;
}

// A binary carries its included files, which gives it another cache key. Storing the result under
// that key too saves compiling when the host loads the binary.
void store_for_binary(const DiskCache& cache, const program::BuildRequest& request,
                      const program::BuildResult& result) {
  if (request.goal != program::BuildGoal::executable) return;
  program::BuildRequest whole = request;
  program::BuildResult rest = result;
  keep_included_files(whole, rest);
  if (const std::string encoded = program::encode(whole); encoded != program::encode(request))
    cache.store(cache_key(whole, encoded), program::encode(rest));
}

// AMD's driver names them PREFIX_BUILD_CHIP, and counts a process's builds from 0.
void save_temporaries(const program::Target& target, program::BuildResult& result) {
  static std::atomic<unsigned> builds = 0;
  if (result.temporaries.empty()) return;
  if (!support::served_folder().empty()) {
    result.log += "warning: -save-temps has no effect in the playground, which writes no files\n";
    return;
  }
  const std::string stem =
      fmt::format("{}_{}_{}", result.temporaries_prefix, builds++, target.llvm_cpu);
  try {
    for (const program::SourceFile& file : result.temporaries)
      support::write_file(stem + file.name, file.text);
  } catch (const support::FileError& error) {
    result.log += fmt::format("warning: -save-temps: {}\n", error.what());
  }
}

program::BuildResult failure(std::string log) { return {.log = std::move(log)}; }

program::BuildResult find_or_compile(const program::BuildRequest& request,
                                     const std::string& cache_folder) {
  const std::string encoded = program::encode(request);
  if (encoded.size() > program::kMostSourceBytes) {
    return failure(fmt::format("error: the source is over the limit of {} MiB\n",
                               program::kMostSourceBytes >> 20));
  }
  const DiskCache cache(std::getenv("CLSCOPE_SAVE_IR") == nullptr ? cache_folder : "");
  const std::string key = cache_key(request, encoded);
  if (auto cached = from_cache(cache, key)) return std::move(*cached);
  try {
    const HelperAnswer answer = ask_helper(encoded);
    try {
      program::BuildResult result = program::decode_result(answer.output);
      if (result.status != program::BuildStatus::built) return result;
      cache.store(key, answer.output);
      store_for_binary(cache, request, result);
      return result;
    } catch (const program::DecodeError&) {
      return failure("error: " + answer.complaint);
    }
  } catch (const std::runtime_error& error) {
    return failure(fmt::format("error: {}\n", error.what()));
  }
}

}  // namespace

void keep_included_files(program::BuildRequest& request, program::BuildResult& result) {
  // Sealing changes the cache key, so it is left out where the disk made no difference.
  const bool searched =
      !result.missing_paths.empty() ||
      std::ranges::any_of(result.included_files, [](const auto& files) { return !files.empty(); });
  for (std::size_t unit = 0; searched && unit < result.included_files.size(); ++unit) {
    std::ranges::move(result.included_files[unit],
                      std::back_inserter(request.units.at(unit).included_files));
    result.included_files[unit].clear();
    request.units[unit].is_sealed = true;
  }
  result.missing_paths.clear();
}

program::BuildResult compile(const program::BuildRequest& request,
                             const std::string& cache_folder) {
  program::BuildResult result = find_or_compile(request, cache_folder);
  save_temporaries(request.target, result);
  return result;
}

}  // namespace clscope::runtime
