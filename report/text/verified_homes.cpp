#include "report/text/verified_homes.h"

#include <fmt/core.h>

#include "report/text/table.h"
#include "support/wording.h"

namespace clscope::report {

std::string verification_text(const results::VerifiedHomes& verified) {
  const std::string counts =
      fmt::format("{} checked, {} wrong; ", support::counted(verified.checked, "range"),
                  support::with_commas(verified.wrong));
  if (verified.stopped) return counts + "stepping stopped: " + *verified.stopped;
  if (verified.difference) return counts + "the results differ: " + *verified.difference;
  return counts + "the machine code gives the same results";
}

std::string wrong_homes_table(const results::VerifiedHomes& verified) {
  Table table({"Wrong home", "Place", ">Position", ">Wave", ">Lane", ">Expected", ">Found"});
  for (const results::WrongHome& wrong : verified.wrong_ranges) {
    table.add({wrong.variable, wrong.place, std::to_string(wrong.position),
               std::to_string(wrong.wave), std::to_string(wrong.lane),
               fmt::format("{:#x}", wrong.expected), fmt::format("{:#x}", wrong.found)});
  }
  return table.section();
}

}  // namespace clscope::report
