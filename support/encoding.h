// Turns plain structs into bytes and back, for messages between clscope's own processes. The bytes
// follow the structs' layout, so only the build of clscope that wrote them may read them.
#pragma once

#include <array>
#include <boost/pfr/core.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "support/decode_error.h"

namespace clscope::support::encoding {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Writer {
 public:
  template <Scalar T>
  void put(T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void put(const std::string& text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes += text;
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(static_cast<std::uint32_t>(items.size()));
    for (const T& item : items) put(item);
  }
  template <class T, std::size_t N>
  void put(const std::array<T, N>& items) {
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <class T>
    requires std::is_class_v<T>
  void put(const T& record) {
    boost::pfr::for_each_field(record, [this](const auto& field) { this->put(field); });
  }

  std::string bytes;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <Scalar T>
  void get(T& value) {
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  }
  void get(bool& value) { value = take(1)[0] != 0; }
  void get(std::string& text) { text = take(count()); }
  template <class T>
  void get(std::vector<T>& items) {
    items.resize(count());
    for (T& item : items) get(item);
  }
  template <class T, std::size_t N>
  void get(std::array<T, N>& items) {
    for (T& item : items) get(item);
  }
  template <class T>
  void get(std::optional<T>& item) {
    bool present = false;
    get(present);
    if (present) get(item.emplace());
  }
  template <class T>
    requires std::is_class_v<T>
  void get(T& record) {
    boost::pfr::for_each_field(record, [this](auto& field) { this->get(field); });
  }

  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw DecodeError("the data ends too early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  // Every item takes at least a byte, which bounds what a corrupt count can allocate.
  std::uint32_t count() {
    std::uint32_t items = 0;
    get(items);
    if (items > rest_.size()) throw DecodeError("a list is longer than the data that holds it");
    return items;
  }

  std::string_view rest_;
};

template <class T>
std::string encode(const T& record) {
  Writer writer;
  writer.put(record);
  return std::move(writer.bytes);
}

template <class T>
T decode(std::string_view bytes) {
  Reader reader(bytes);
  T record;
  reader.get(record);
  if (!reader.at_end()) throw DecodeError("there is data after the end");
  return record;
}

}  // namespace clscope::support::encoding
