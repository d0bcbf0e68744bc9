// The one writer of JSON. It takes any record, and writes the fields that its table declares.
// Boost's serialiser is not used, because it writes 1.5 as 1.5E0 and passes invalid UTF-8 on.
#pragma once

#include "results/document.h"

namespace clscope::results {

class JsonWriter {
 public:
  // On one line. With a `line_depth` of 2, each field, and each item of the fields that are lists,
  // has a line of its own.
  template <class T>
  static std::string text(const T& value, int line_depth = 0) {
    JsonWriter writer;
    writer.put(value, line_depth);
    return std::move(writer.out_);
  }

 private:
  template <class T>
  void put(const T& value, int line_depth = 0) {
    if constexpr (std::is_same_v<T, bool>) {
      out_ += value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      out_ += std::to_string(value);
    } else if constexpr (std::is_same_v<T, double>) {
      put_number(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      put_string(value);
    } else if constexpr (std::is_same_v<T, std::monostate>) {
      out_ += "null";
    } else if constexpr (std::is_same_v<T, UnknownJson>) {
      out_ += value.text;
    } else if constexpr (kIs<T, std::variant>) {
      std::visit([&](const auto& held) { put(held, line_depth); }, value);
    } else if constexpr (kIs<T, Nullable> || kIs<T, std::optional>) {
      value ? put(*value, line_depth) : put(std::monostate());
    } else if constexpr (kIs<T, std::vector>) {
      out_ += '[';
      for (const auto& item : value) {
        begin_item(line_depth);
        put(item);
      }
      out_ += ']';
    } else if constexpr (kIs<T, Named>) {
      out_ += '{';
      for (const auto& [name, item] : value) put_field(name, item, line_depth);
      out_ += '}';
    } else {
      out_ += T::kLayout == Layout::row ? '[' : '{';
      put_fields(value, line_depth);
      out_ += T::kLayout == Layout::row ? ']' : '}';
    }
  }

  template <Record R>
  void put_fields(const R& record, int line_depth) {
    for_each_field(record, [&]<class T>([[maybe_unused]] std::string_view key, const T& field) {
      if constexpr (R::kLayout == Layout::row) {
        begin_item(line_depth);
        put(field);
      } else if constexpr (kIs<T, Inline>) {
        if (field) put_fields(*field, line_depth);
      } else if constexpr (kIs<T, std::optional>) {
        if (field) put_field(key, *field, line_depth);
      } else {
        put_field(key, field, line_depth);
      }
    });
    if (record.unknown_fields.text.empty()) return;
    begin_item(line_depth);
    put(record.unknown_fields);
  }

  template <class T>
  void put_field(std::string_view key, const T& value, int line_depth) {
    begin_item(line_depth);
    put_string(key);
    out_ += ':';
    put(value, line_depth - 1);
  }

  void begin_item(int line_depth);
  void put_number(double number);          // Null unless it is finite.
  void put_string(std::string_view text);  // Bytes that are not UTF-8 become U+FFFD.

  std::string out_;
};

// These are JsonWriter::text() for the large records, compiled once.
std::string to_json(const Document& document);  // On one line.
std::string to_json_file(const Document& document);
std::string to_json(const JournalEntry& entry);
std::string to_json(const SweepPoint& point);

// A string's own text, or a number or switch as JSON writes it. Empty if there is no value.
std::string plain_text(const Scalar& value);

}  // namespace clscope::results
