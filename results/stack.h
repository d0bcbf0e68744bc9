// The record of a source position: a line, and the calls that it was inlined through.
#pragma once

#include "program/sites.h"
#include "results/record.h"

namespace clscope::results {

// clang-format off
CLSCOPE_RECORD(Frame,
  (std::string, file, "As a build log names it, so it follows `#line`."),
  (std::uint32_t, line, "In that file."),
  (std::string, function, "The one that the line is in."),
  (std::optional<std::string>, header, "The source's header that holds the line. Without it, the source's own text does."),
  (std::optional<std::uint32_t>, text_line, "After `#line`, the line's real number in that text."),
  (std::optional<std::string>, source, "In an error, the text of the line."))
// clang-format on

using Stack = std::vector<Frame>;

// Nothing for an empty stack.
std::optional<Stack> stack_record(const program::Stack& stack);

// Fills in the `line` and the `stack` of a record.
template <class R>
R at_site(R record, const program::SiteTable& sites, program::SiteId site) {
  const program::SourcePosition position = sites.position_of(site);
  record.line = position.line;
  record.stack = stack_record(position.stack);
  return record;
}

}  // namespace clscope::results
