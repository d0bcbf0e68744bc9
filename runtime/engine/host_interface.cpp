#include "runtime/engine/host_interface.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "runtime/engine/error.h"
#include "runtime/engine/program_clock.h"

namespace clscope::runtime {

HostInterface::HostInterface() : output_(STDOUT_FILENO), error_(STDERR_FILENO) {}

void HostInterface::print(std::string_view text) {
  if (!output_.is_intact()) return;
  const RunningClock running;  // A full pipe waits for its reader.
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void HostInterface::log(const std::string& text) {
  const RunningClock running;
  if (has_standard_error()) std::fputs(text.c_str(), stderr);
}

bool HostInterface::log_is_terminal() const { return isatty(STDERR_FILENO) != 0; }

std::string_view HostInterface::name_of(Limit limit) const {
  switch (limit) {
    case Limit::group_side: return "longest side of a work-group";
    case Limit::group_size: return "largest work-group";
    case Limit::local_memory: return "local memory size";
    case Limit::constant_buffer: return "largest constant buffer";
  }
  return {};
}

void HostInterface::report_background_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    warn(reason_of(error));
  }
}

void HostInterface::warn(std::string_view message) { log(fmt::format("clscope: {}\n", message)); }

}  // namespace clscope::runtime
