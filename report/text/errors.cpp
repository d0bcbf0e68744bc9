// error: out-of-bounds in kernel 'scale', util.h:6
//   out-of-bounds write of 4 bytes at byte 256 of 'out', ...
//   | out[i + 1] = sum;
//   in 'store', called from scale.cl:4
//   | store(out, get_global_id(0), sum);
//   launch 37: 64 work-items in groups of 64; out = 256 bytes, n = 1
//   capture: clscope run -d hd7970 --capture captures --capture-only scale:37 -- ./program
//   debug:   clscope debug -d hd7970 --break 'scale launch 37 item 63' -- ./program
#include <fmt/format.h>

#include <utility>

#include "report/text/source_lines.h"
#include "report/text/table.h"
#include "report/text/text.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

std::string place_text(const results::Frame& frame) {
  return fmt::format("{}{}", is_own_line(frame) ? "line " : frame.file + ":", frame.line);
}

std::string quoted_line(const std::optional<std::string>& text) {
  if (!text || text->empty()) return "";
  return "  | " + support::shortened(*text, kReportWidth - 4) + "\n";
}

std::string stack_text(const results::Stack& stack) {
  std::string out;
  for (std::size_t depth = 0; depth < stack.size(); ++depth) {
    const results::Frame& frame = stack[depth];
    if (depth > 0) {
      out += paragraph(fmt::format("in '{}', called from {}:{}", stack[depth - 1].function,
                                   frame.file, frame.line),
                       2);
    }
    out += quoted_line(frame.source);
  }
  return out;
}

// The commands are not wrapped, so that they can be pasted.
std::string launch_text(const results::Error& error) {
  if (!error.launch || !error.global_size || !error.group_size) return "";
  std::string summary =
      fmt::format("launch {}: {} work-items in groups of {}", *error.launch,
                  fmt::join(*error.global_size, " x "), fmt::join(*error.group_size, " x "));
  const char* joint = "; ";
  for (const auto& [name, value] : error.arguments.value_or(results::Named<std::string>()))
    summary += fmt::format("{}{} = {}", std::exchange(joint, ", "), name, value);
  std::string out = paragraph(summary, 2);
  if (error.capture_command)
    out += "  capture: " + support::printable(*error.capture_command) + "\n";
  if (error.debug_command) out += "  debug:   " + support::printable(*error.debug_command) + "\n";
  return out;
}

}  // namespace

std::string headline_of(const results::Error& error) {
  if (error.kernel.empty()) return error.kind + " in the host's commands";
  return fmt::format("{} in kernel '{}', {}", error.kind, error.kernel,
                     place_text(innermost_frame(error)));
}

std::string text_of(std::span<const results::Error> errors, const Style& style) {
  constexpr std::size_t kMostErrors = 50;
  std::string out;
  for (const results::Error& error : errors.first(std::min(errors.size(), kMostErrors))) {
    const std::string repeats =
        error.count > 1 ? " (" + support::counted(error.count, "time") + ")" : "";
    out += style.inked(paragraph("error: " + headline_of(error) + repeats), Ink::error);
    out += paragraph(error.message, 2);
    out += error.stack ? stack_text(*error.stack) : quoted_line(error.source);
    out += launch_text(error);
  }
  const auto hidden = std::ranges::count(errors, true, &results::Error::hidden_by_lock_step);
  if (hidden > 1) {
    out += fmt::format(
        "{} of these are races that lock-step hides on this card; "
        "--suppress lock-step silences them\n",
        hidden);
  }
  if (errors.size() > kMostErrors) {
    out += fmt::format("... and {} more in --json\n", errors.size() - kMostErrors);
  }
  return out;
}

}  // namespace clscope::report
