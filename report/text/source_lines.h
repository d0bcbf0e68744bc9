// Names and quotes the lines of a source and of its headers.
#pragma once

#include <map>

#include "results/kernel.h"

namespace clscope::report {

// The innermost frame of a record's stack. A file of an earlier release has only the `line`.
template <class R>
results::Frame innermost_frame(const R& record) {
  return record.stack && !record.stack->empty() ? record.stack->front()
                                                : results::Frame{.line = record.line};
}

// Whether it is a line of the source's own text, under its own number.
inline bool is_own_line(const results::Frame& frame) { return !frame.header && !frame.text_line; }

// "12" for a line of the source's own, and otherwise such as "util.h:5". Empty for line 0.
std::string line_label(const results::Frame& frame);
std::string line_label(std::string_view file, std::uint32_t line);
// The same for a sentence: "line 12" or "util.h:5".
std::string line_phrase(const results::Frame& frame);

// Equal for frames at one line of one text, and ordered as the texts are.
using LineKey = std::pair<std::string, std::uint32_t>;
inline LineKey line_key(const results::Frame& frame) {
  return {frame.header.value_or(""), frame.text_line.value_or(frame.line)};
}

class SourceLines {
 public:
  explicit SourceLines(const results::Source& source);
  // Without its indentation. Empty if there is no such line.
  std::string operator[](const results::Frame& frame) const;

 private:
  std::map<std::string, std::vector<std::string>> lines_;  // By header; the source's own by "".
};

}  // namespace clscope::report
