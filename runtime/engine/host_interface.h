// What an engine needs from the program that embeds it: places for its output, and the names by
// which that program's user knows a device's limits. By default it uses the standard streams.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/descriptor.h"

namespace clscope::runtime {

// The limits that error messages name.
enum class Limit : std::uint8_t { group_side, group_size, local_memory, constant_buffer };

// The engine calls it under the EngineLock, on any of its threads. Only the warning of
// `--host-code always` comes without the lock.
class HostInterface {
 public:
  HostInterface();
  virtual ~HostInterface() = default;
  HostInterface(const HostInterface&) = delete;
  HostInterface& operator=(const HostInterface&) = delete;

  // What a launch wrote with printf.
  virtual void print(std::string_view text);
  // Warnings, kernel errors, progress and the text report.
  virtual void log(const std::string& text);
  // Whether the log is a terminal, on which a line of progress can be redrawn.
  virtual bool log_is_terminal() const;
  virtual std::string_view name_of(Limit limit) const;
  // Called while handling an exception on the background thread, which has no caller to throw to.
  virtual void report_background_exception();

  // Logs "clscope: MESSAGE" as a line.
  void warn(std::string_view message);
  // False if what is written to standard error would land in one of the program's own files.
  bool has_standard_error() const { return error_.is_intact(); }

 private:
  support::StandardStream output_;
  support::StandardStream error_;
};

}  // namespace clscope::runtime
