#include "results/json/writer.h"

#include <fmt/core.h>

#include <cmath>

#include "support/text.h"

namespace clscope::results {

void JsonWriter::begin_item(int line_depth) {
  if (!out_.ends_with('[') && !out_.ends_with('{')) out_ += ',';
  if (line_depth > 0) out_ += '\n';
}

void JsonWriter::put_number(double number) {
  out_ += std::isfinite(number) ? fmt::format("{:.14g}", number) : "null";
}

void JsonWriter::put_string(std::string_view text) {
  out_ += '"';
  while (!text.empty()) {
    const std::size_t length = support::utf8_length(text);
    const char first = text.front();
    if (length == 0) {
      out_ += "\\ufffd";
    } else if (first == '"' || first == '\\') {
      out_ += {'\\', first};
    } else if (first == '\n') {
      out_ += "\\n";
    } else if (static_cast<unsigned char>(first) < ' ') {
      out_ += fmt::format("\\u{:04x}", static_cast<int>(first));
    } else {
      out_ += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out_ += '"';
}

std::string to_json(const Document& document) { return JsonWriter::text(document); }
std::string to_json_file(const Document& document) { return JsonWriter::text(document, 2) + '\n'; }
std::string to_json(const JournalEntry& entry) { return JsonWriter::text(entry); }
std::string to_json(const SweepPoint& point) { return JsonWriter::text(point); }

std::string plain_text(const Scalar& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return std::holds_alternative<std::monostate>(value) ? "" : JsonWriter::text(value);
}

}  // namespace clscope::results
