#include "report/text/source_lines.h"

#include <fmt/core.h>

#include "support/text.h"

namespace clscope::report {

std::string line_label(const results::Frame& frame) {
  if (frame.line == 0) return "";
  return is_own_line(frame) ? std::to_string(frame.line) : line_label(frame.file, frame.line);
}

std::string line_label(std::string_view file, std::uint32_t line) {
  constexpr std::size_t kNameWidth = 28;
  const std::string name(file.substr(file.rfind('/') + 1));
  return fmt::format("{}:{}", support::shortened(name, kNameWidth), line);
}

std::string line_phrase(const results::Frame& frame) {
  return (frame.line != 0 && is_own_line(frame) ? "line " : "") + line_label(frame);
}

SourceLines::SourceLines(const results::Source& source) {
  lines_[""] = support::split(source.text, '\n');
  if (!source.headers) return;
  for (const results::Header& header : *source.headers)
    lines_.try_emplace(header.name, support::split(header.text, '\n'));
}

std::string SourceLines::operator[](const results::Frame& frame) const {
  const auto [header, line] = line_key(frame);
  const auto text = lines_.find(header);
  if (text == lines_.end() || line == 0 || line > text->second.size()) return "";
  return std::string(support::trimmed(text->second[line - 1]));
}

}  // namespace clscope::report
