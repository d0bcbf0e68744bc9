// Where a launch's cycles went, by line and by function.
//
//        Line  Cycles  Mostly              Source
//    util.h:5     81%  memory-latency 90%  acc += sin(p[i * 32 + j]);
//       other      4%                      3 more lines
//      launch     15%                      the launch's fixed cost
//
//   Function  With callees  Alone  Declared
//   k                  85%     2%  k.cl:2
//   gather             83%    83%  util.h:2
#pragma once

#include "report/text/source_lines.h"
#include "report/text/style.h"

namespace clscope::report {

// A line that was inlined several times stands once, with the cycles of all its calls.
std::string hottest_lines(const results::Timing& timing, const SourceLines& source,
                          const Style& style);
// Empty for a kernel that calls no function of the user's.
std::string functions_table(const results::Timing& timing, const Style& style);

}  // namespace clscope::report
