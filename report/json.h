// Results are JSON from the moment they leave the simulator, so that a saved file renders exactly
// as a fresh run does.
#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/wording.h"

namespace clscope::report {

namespace json = boost::json;
using namespace support;

inline constexpr int kSchema = 1;

// Reads a value that may come from a damaged file: whatever is missing, or of another type, is
// empty or zero. It refers to the value and does not own it.
class View {
 public:
  View() = default;
  View(const json::value& value) : value_(&value) {}

  View operator[](std::string_view key) const;
  View at(double index) const;
  bool exists() const { return value_ != nullptr && !value_->is_null(); }
  bool is_number() const { return value_ != nullptr && value_->is_number(); }
  bool is_list() const { return value_ != nullptr && value_->is_array(); }
  bool is_true() const { return value_ != nullptr && *value_ == true; }
  double number() const;
  // A string's text, or a number or switch as JSON writes it.
  std::string text() const;
  std::vector<View> items() const;
  std::vector<std::pair<std::string, View>> members() const;
  std::string joined(std::string_view separator) const;  // The items' texts.
  json::value copy() const { return value_ != nullptr ? *value_ : json::value(); }

 private:
  const json::value* value_ = nullptr;
};

// On one line, with plain decimal numbers. Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const json::value& value);
// A top-level object, with each member and each item of its lists on a line of its own.
std::string to_document(const json::value& document);
// Throws FileError, which names `origin` and the line.
json::value parse_json(std::string_view text, const std::string& origin);

}  // namespace clscope::report
