// error: out-of-bounds in kernel 'scale', line 2
//   out-of-bounds write of 4 bytes at byte 256 of 'out', ...
//   | out[get_global_id(0) + 1] = sum;
#include <fmt/core.h>

#include "report/text/table.h"
#include "report/text/text.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {

std::string text_of(std::span<const results::Error> errors) {
  constexpr std::size_t kMostErrors = 50;
  std::string out;
  for (const results::Error& error : errors.first(std::min(errors.size(), kMostErrors))) {
    const std::string repeats =
        error.count > 1 ? " (" + support::counted(error.count, "time") + ")" : "";
    out += paragraph(fmt::format("error: {} in kernel '{}', line {}{}", error.kind, error.kernel,
                                 error.line, repeats));
    out += paragraph(error.message, 2);
    if (error.source && !error.source->empty()) {
      out += "  | " + support::shortened(*error.source, kReportWidth - 4) + "\n";
    }
  }
  if (errors.size() > kMostErrors) {
    out += fmt::format("... and {} more in --json\n", errors.size() - kMostErrors);
  }
  return out;
}

}  // namespace clscope::report
