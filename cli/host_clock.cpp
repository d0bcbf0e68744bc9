#include "cli/host_clock.h"

#include <unistd.h>

#include <cstdlib>

#include "runtime/engine/compiler/compiler.h"
#include "runtime/host_clock/control.h"
#include "runtime/host_clock/shared_clock.h"
#include "support/files.h"

namespace clscope::cli {
namespace {

namespace fs = std::filesystem;
using host_clock::SharedClock;

constexpr const char* kClockFile = "clock";

// Adds an item to the end of a variable that is a list with colons.
void append(support::ProcessSpec& program, const char* variable, const std::string& item) {
  const char* items = std::getenv(variable);
  program.environment[variable] = items == nullptr || *items == '\0' ? item : items + (":" + item);
}

// LD_PRELOAD is split at spaces and colons, and has no way to quote them.
fs::path library_to_preload(const fs::path& folder) {
  fs::path library = runtime::support_folder() / host_clock::kLibrary;
  if (!fs::exists(library)) throw support::FileError("cannot find " + library.string());
  if (library.string().find_first_of(" :") == std::string::npos) return library;
  fs::create_symlink(library, folder / host_clock::kLibrary);
  return folder / host_clock::kLibrary;
}

}  // namespace

void add_simulated_clock(support::ProcessSpec& program, const fs::path& folder) {
  const SharedClock clock(clock_gettime, getpid());
  support::write_file(folder / kClockFile, {reinterpret_cast<const char*>(&clock), sizeof clock});
  program.environment[host_clock::kFileVariable] = folder / kClockFile;
  append(program, "LD_PRELOAD", library_to_preload(folder));
  // A program that was built with AddressSanitizer would refuse to start after another library.
  append(program, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

bool has_missed_simulated_clock(const fs::path& folder) {
  if (!fs::exists(folder / kClockFile)) return false;
  SharedClock clock(clock_gettime, 0);
  support::read_file(folder / kClockFile, sizeof clock)
      .copy(reinterpret_cast<char*>(&clock), sizeof clock);
  return !clock.has_reached_program();
}

}  // namespace clscope::cli
