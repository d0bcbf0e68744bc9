#include "report/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parser.hpp>
#include <cmath>

#include "support/files.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

constexpr std::size_t kDeepest = 64;

void put_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const char first = text.front();
    if (length == 0) {
      out += "\\ufffd";
    } else if (first == '"' || first == '\\') {
      out += {'\\', first};
    } else if (first == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(first) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(first));
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out += '"';
}

// Boost's own serialiser writes 1.5 as 1.5E0, and passes invalid UTF-8 on.
void put(std::string& out, const json::value& value, int lines_to_depth) {
  const auto separate = [&](bool first) {
    if (!first) out += ',';
    if (lines_to_depth > 0) out += '\n';
  };
  switch (value.kind()) {
    case json::kind::null: out += "null"; break;
    case json::kind::bool_: out += value.get_bool() ? "true" : "false"; break;
    case json::kind::int64: out += fmt::format_int(value.get_int64()).c_str(); break;
    case json::kind::uint64: out += fmt::format_int(value.get_uint64()).c_str(); break;
    case json::kind::double_:
      out +=
          std::isfinite(value.get_double()) ? fmt::format("{:.14g}", value.get_double()) : "null";
      break;
    case json::kind::string: put_string(out, value.get_string()); break;
    case json::kind::array:
      out += '[';
      for (const json::value& item : value.get_array()) {
        separate(&item == value.get_array().begin());
        put(out, item, 0);
      }
      out += ']';
      break;
    case json::kind::object:
      out += '{';
      for (const auto& member : value.get_object()) {
        separate(&member == value.get_object().begin());
        put_string(out, member.key());
        out += ':';
        put(out, member.value(), lines_to_depth - 1);
      }
      out += '}';
      break;
  }
}

}  // namespace

View View::operator[](std::string_view key) const {
  const json::object* object = value_ != nullptr ? value_->if_object() : nullptr;
  const json::value* member = object != nullptr ? object->if_contains(key) : nullptr;
  return member != nullptr ? View(*member) : View();
}

View View::at(double index) const {
  if (!is_list() || !(index >= 0 && index < value_->get_array().size())) return {};
  return value_->get_array()[static_cast<std::size_t>(index)];
}

double View::number() const { return is_number() ? value_->to_number<double>() : 0; }

std::string View::text() const {
  if (!exists() || value_->is_structured()) return "";
  return value_->is_string() ? std::string(value_->get_string()) : to_text(*value_);
}

std::vector<View> View::items() const {
  if (!is_list()) return {};
  return {value_->get_array().begin(), value_->get_array().end()};
}

std::vector<std::pair<std::string, View>> View::members() const {
  std::vector<std::pair<std::string, View>> all;
  if (value_ == nullptr || !value_->is_object()) return all;
  for (const auto& member : value_->get_object()) all.emplace_back(member.key(), member.value());
  return all;
}

std::string View::joined(std::string_view separator) const {
  std::string all;
  for (const View item : items()) all += std::string(all.empty() ? "" : separator) + item.text();
  return all;
}

std::string to_text(const json::value& value) {
  std::string out;
  put(out, value, 0);
  return out;
}

std::string to_document(const json::value& document) {
  std::string out;
  put(out, document, 2);
  return out + '\n';
}

json::value parse_json(std::string_view text, const std::string& origin) {
  json::parser parser({}, {.max_depth = kDeepest});
  json::error_code error;
  const std::size_t used = parser.write(text, error);
  if (!error) return parser.release();
  const auto line = 1 + std::ranges::count(text.substr(0, used), '\n');
  throw FileError(
      fmt::format("{}:{}: this is not whole, valid JSON: {}", origin, line, error.message()));
}

}  // namespace clscope::report
