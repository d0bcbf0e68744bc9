#include "runtime/engine/unmatched_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/files.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".unmatched";

fs::path note_for(const std::string& warning, const fs::path& folder) {
  return folder / fmt::format("{:x}{}", std::hash<std::string>()(warning), kExtension);
}

}  // namespace

UnmatchedOptions::UnmatchedOptions(const Settings& settings) : journal_(settings.journal) {
  const auto want_launch = [&](const char* outcome, const std::string& kernel,
                               std::uint64_t launch) {
    const std::string cause =
        launch == 1 ? fmt::format("no kernel '{}' was launched", kernel)
                    : fmt::format("there was no launch {} of a kernel '{}'", launch, kernel);
    unmatched_.push_back({kernel, launch, fmt::format("{}: {}", outcome, cause)});
  };
  for (const LaunchRange& range : settings.time_only)
    want_launch("--time-only did not match", range.kernel, range.first);
  for (const CaptureChoice& choice : settings.capture_only)
    want_launch("--capture-only did not match", choice.kernel, choice.launch);
  for (const auto& [kernel, file] : settings.replacements) {
    unmatched_.push_back(
        {kernel, 0,
         fmt::format("--replace did not use {}: no program with a kernel '{}' was built", file,
                     kernel)});
  }
}

void UnmatchedOptions::note_build(const program::Program& program) {
  has_built_ = true;
  for (const program::Kernel& kernel : program.kernels) match(kernel.name, 0);
}

void UnmatchedOptions::note_launch(const std::string& kernel) {
  if (!unmatched_.empty()) match(kernel, ++launches_[kernel]);
}

void UnmatchedOptions::match(const std::string& kernel, std::uint64_t launch) {
  std::erase_if(unmatched_, [&](const Wanted& wanted) {
    if (wanted.kernel != kernel || wanted.launch != launch) return false;
    std::error_code already_gone;
    if (!journal_.empty()) fs::remove(note_for(wanted.warning, journal_), already_gone);
    return true;
  });
}

std::vector<std::string> UnmatchedOptions::warnings() const {
  std::vector<std::string> warnings;
  if (!journal_.empty() || is_forked_ || !has_built_) return warnings;
  warnings.reserve(unmatched_.size());
  for (const Wanted& wanted : unmatched_) warnings.push_back(wanted.warning);
  return warnings;
}

void UnmatchedOptions::after_fork() {
  is_forked_ = true;
  launches_.clear();
}

void UnmatchedOptions::leave_notes(const fs::path& folder) const {
  for (const Wanted& wanted : unmatched_)
    support::write_file(note_for(wanted.warning, folder), wanted.warning);
}

std::vector<std::string> UnmatchedOptions::remaining_notes(const fs::path& folder) {
  std::vector<std::string> warnings;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == kExtension)
      warnings.push_back(support::read_file(entry.path(), SIZE_MAX));
  }
  std::ranges::sort(warnings);
  return warnings;
}

}  // namespace clscope::runtime
