// Reads any record from JSON. It is slow to compile, so the records of results are read through
// reader.h.
#pragma once

#include <fmt/format.h>

#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include "results/record.h"
#include "support/files.h"

namespace clscope::results {
namespace reading {

namespace json = boost::json;
namespace mp11 = boost::mp11;
using support::FileError;

// A value of the wrong type. Its path grows at the front as the exception leaves each container.
struct Mismatch {
  const char* wanted;
  std::string path;
};

template <class T>
T& expect(T* value, const char* wanted) {
  if (value == nullptr) throw Mismatch{wanted};
  return *value;
}

template <class T>
void get(const json::value& value, T& out);

template <class T>
void get_member(const json::value& value, std::string_view key, T& out) {
  try {
    get(value, out);
  } catch (Mismatch& mismatch) {
    mismatch.path.insert(0, fmt::format(".{}", key));
    throw;
  }
}

template <class T>
void get_item(const json::array& array, std::size_t index, T& out) {
  try {
    get(array[index], out);
  } catch (Mismatch& mismatch) {
    mismatch.path.insert(0, fmt::format("[{}]", index));
    throw;
  }
}

// The text of a value that is only passed on.
std::string unknown_text(const json::value& value);
Scalar scalar_of(const json::value& value);
json::value parse(std::string_view text, const std::string& origin);

// Reads the members of one object, and remembers which of them a record has taken.
class Members {
 public:
  explicit Members(const json::object& object) : object_(object), is_taken_(object.size()) {}

  template <Record R>
  void take_fields(R& record) {
    for_each_field(record, [&]<class T>(std::string_view key, T& field) {
      if constexpr (kIs<T, Inline>) {
        if (holds<typename T::value_type>()) take_fields(field.emplace());
      } else if (const auto* member = find_untaken(key)) {
        is_taken_[member - object_.begin()] = true;
        get_member(member->value(), key, field);
      }
    });
  }

  UnknownJson untaken() const {
    UnknownJson rest;
    for (const json::key_value_pair& member : object_) {
      if (is_taken_[&member - object_.begin()]) continue;
      rest.text += fmt::format("{}{}:{}", rest.text.empty() ? "" : ",",
                               json::serialize(member.key()), unknown_text(member.value()));
    }
    return rest;
  }

 private:
  const json::key_value_pair* find_untaken(std::string_view key) const {
    const auto* member = object_.find(key);
    return member == object_.end() || is_taken_[member - object_.begin()] ? nullptr : member;
  }

  template <Record R>
  bool holds() const {
    using First = mp11::mp_front<boost::describe::describe_members<R, boost::describe::mod_public>>;
    const auto* member = find_untaken(First::name);
    return member != nullptr && !member->value().is_null();
  }

  const json::object& object_;
  std::vector<bool> is_taken_;
};

template <Record R>
void get_row(const json::array& array, R& row) {
  std::size_t index = 0;
  for_each_field(row, [&](std::string_view, auto& field) {
    if (index < array.size()) get_item(array, index++, field);
  });
  for (std::string& rest = row.unknown_fields.text; index < array.size(); ++index) {
    rest += (rest.empty() ? "" : ",") + unknown_text(array[index]);
  }
}

template <class T>
void get(const json::value& value, T& out) {
  if constexpr (std::is_same_v<T, bool>) {
    out = expect(value.if_bool(), "true or false");
  } else if constexpr (std::is_arithmetic_v<T>) {
    json::error_code error;
    out = value.to_number<T>(error);
    if constexpr (std::is_integral_v<T>) {
      if (error) throw Mismatch{"a whole number, not negative and not too large"};
    } else if (value.is_null()) {
      out = NAN;  // The writer's null, for a number that is not finite.
    } else if (error) {
      throw Mismatch{"a number"};
    }
  } else if constexpr (std::is_same_v<T, std::string>) {
    out = std::string_view(expect(value.if_string(), "a string"));
  } else if constexpr (std::is_same_v<T, Scalar>) {
    out = scalar_of(value);
  } else if constexpr (kIs<T, Nullable> || kIs<T, std::optional>) {
    if (!value.is_null()) get(value, out.emplace());
  } else if constexpr (kIs<T, std::vector>) {
    const json::array& array = expect(value.if_array(), "a list");
    for (std::size_t index = 0; index < array.size(); ++index) {
      get_item(array, index, out.emplace_back());
    }
  } else if constexpr (kIs<T, Named>) {
    for (const json::key_value_pair& member : expect(value.if_object(), "an object")) {
      auto& [name, item] = out.emplace_back();
      name = member.key();
      get_member(member.value(), name, item);
    }
  } else if constexpr (T::kLayout == Layout::row) {
    get_row(expect(value.if_array(), "a list"), out);
  } else {
    Members members(expect(value.if_object(), "an object"));
    members.take_fields(out);
    out.unknown_fields = members.untaken();
  }
}

template <Record R>
R record_of(const json::value& value, const std::string& origin) {
  R record;
  try {
    get(value, record);
  } catch (const Mismatch& mismatch) {
    throw FileError(fmt::format("{} is damaged: {} should be {}", origin,
                                mismatch.path.empty() ? "it" : mismatch.path.substr(1),
                                mismatch.wanted));
  }
  return record;
}

}  // namespace reading

// Throws support::FileError, which names `origin` and the line or the field.
template <Record R>
R parse_record(std::string_view text, const std::string& origin) {
  return reading::record_of<R>(reading::parse(text, origin), origin);
}

}  // namespace clscope::results
