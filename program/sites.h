// Where in the source code comes from. A site is a file, a line and the calls that the line was
// inlined through. Wave code and machine code name their sites by number, in one table per kernel.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace clscope::program {

enum class SiteId : std::uint32_t { none };

// One line of one function. `file` and `line` are as a compiler reports them, so they follow #line.
struct Frame {
  std::string file;
  std::uint32_t line = 0;
  std::string function;
  std::uint32_t function_line = 0;  // Of the function's declaration.
  std::uint32_t unit = 0;           // In BuildRequest::units.
  // The one of Program::headers that holds the line's text; empty for the kernel's own unit.
  std::string header;
  std::uint32_t text_line = 0;  // The line's number in that text, after #line; otherwise 0.

  auto operator<=>(const Frame&) const = default;
};

// A line, then the call of its function, and so on out to the kernel.
using Stack = std::vector<Frame>;

struct Site {
  Frame frame;
  SiteId caller = SiteId::none;
  // The innermost line of its stack that is in the kernel's own file. Results call this `line`.
  std::uint32_t line = 0;
  // The first site with the same `frame` and `line`. Errors and findings count such sites as one,
  // so that a function that is called fifty times does not make fifty reports.
  SiteId first_alike = SiteId::none;
};

// A site as users are told of it. For SiteId::none the line is 0 and the stack is empty.
struct SourcePosition {
  std::uint32_t line = 0;
  Stack stack;
};

struct SiteTable {
  std::vector<Site> sites = std::vector<Site>(1);  // The first stands for SiteId::none.

  const Site& operator[](SiteId id) const { return sites.at(static_cast<std::size_t>(id)); }
  SourcePosition position_of(SiteId id) const;
  // For a sentence: "line 12" in the kernel's own text, and otherwise such as "util.h:5".
  std::string name_of(SiteId id) const;
};

}  // namespace clscope::program
