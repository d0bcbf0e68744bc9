#include "results/json/reader.h"

#include <fmt/format.h>

#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include "results/references.h"
#include "support/files.h"

namespace clscope::results {
namespace {

namespace json = boost::json;
namespace mp11 = boost::mp11;
using support::FileError;

constexpr std::size_t kDeepest = 64;
constexpr std::size_t kMostFileBytes = std::size_t{1} << 30;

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

// The text of a value that is only passed on. Boost would write 0.5 as 5E-1, and 1e999 as Infinity,
// which is not JSON.
std::string unknown_text(const json::value& value) {
  if (const double* number = value.if_double()) {
    return std::isfinite(*number) ? fmt::format("{}", *number) : "null";
  }
  Strings parts;
  if (const json::array* array = value.if_array()) {
    for (const json::value& item : *array) parts.push_back(unknown_text(item));
    return fmt::format("[{}]", fmt::join(parts, ","));
  }
  if (const json::object* object = value.if_object()) {
    for (const json::key_value_pair& member : *object) {
      parts.push_back(json::serialize(member.key()) + ":" + unknown_text(member.value()));
    }
    return fmt::format("{{{}}}", fmt::join(parts, ","));
  }
  return json::serialize(value);
}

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

Scalar scalar_of(const json::value& value) {
  if (value.is_bool()) return value.get_bool();
  if (value.is_number()) return value.to_number<double>();
  if (value.is_string()) return std::string(value.get_string());
  return value.is_null() ? Scalar() : UnknownJson{unknown_text(value)};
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

json::value parse(std::string_view text, const std::string& origin) {
  json::parser parser({}, {.max_depth = kDeepest});
  json::error_code error;
  const std::size_t used = parser.write(text, error);
  if (!error) return parser.release();
  const auto line = 1 + std::ranges::count(text.substr(0, used), '\n');
  throw FileError(
      fmt::format("{}:{}: this is not whole, valid JSON: {}", origin, line, error.message()));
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

}  // namespace

Document parse_document(std::string_view text, const std::string& origin) {
  const json::value value = parse(text, origin);
  const json::value* schema =
      value.is_object() ? value.get_object().if_contains("schema") : nullptr;
  const json::value* command =
      schema != nullptr ? value.get_object().if_contains("command") : nullptr;
  if (command == nullptr || !command->is_string()) {
    throw FileError(origin + " was not written by clscope --json");
  }
  if (*schema != kSchema) {
    throw FileError(fmt::format("{} has schema {}, and this release reads schema {}", origin,
                                json::serialize(*schema), kSchema));
  }
  std::optional<Document> document;
  mp11::mp_for_each<mp11::mp_rename<Document, mp11::mp_list>>([&]<class R>(const R& blank) {
    if (blank.command == command->get_string()) document = record_of<R>(value, origin);
  });
  if (!document) {
    throw FileError(fmt::format("{} holds the results of {}, a command that this release lacks",
                                origin, json::serialize(*command)));
  }
  if (const std::string fault = broken_reference(*document); !fault.empty()) {
    throw FileError(fmt::format("{} is damaged: {}", origin, fault));
  }
  return std::move(*document);
}

Document read_document(const std::string& path) {
  return parse_document(support::read_text(path, kMostFileBytes), path);
}

JournalEntry parse_journal_entry(std::size_t kind, std::string_view text,
                                 const std::string& origin) {
  constexpr std::size_t kKinds = std::variant_size_v<JournalEntry>;
  if (kind >= kKinds) throw FileError(origin + " is damaged: an entry is of no known kind");
  return mp11::mp_with_index<kKinds>(kind, [&](auto index) -> JournalEntry {
    return record_of<std::variant_alternative_t<index, JournalEntry>>(parse(text, origin), origin);
  });
}

SweepPoint parse_sweep_point(std::string_view text, const std::string& origin) {
  return record_of<SweepPoint>(parse(text, origin), origin);
}

}  // namespace clscope::results
