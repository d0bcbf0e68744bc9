#include "results/json/reader.h"

#include "results/json/record_reader.h"
#include "results/references.h"

namespace clscope::results {
namespace reading {

// Boost would write 0.5 as 5E-1, and 1e999 as Infinity, which is not JSON.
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

Scalar scalar_of(const json::value& value) {
  if (value.is_bool()) return value.get_bool();
  if (value.is_number()) return value.to_number<double>();
  if (value.is_string()) return std::string(value.get_string());
  return value.is_null() ? Scalar() : UnknownJson{unknown_text(value)};
}

json::value parse(std::string_view text, const std::string& origin) {
  constexpr std::size_t kDeepest = 64;
  json::parser parser({}, {.max_depth = kDeepest});
  json::error_code error;
  const std::size_t used = parser.write(text, error);
  if (!error) return parser.release();
  const auto line = 1 + std::ranges::count(text.substr(0, used), '\n');
  throw FileError(
      fmt::format("{}:{}: this is not whole, valid JSON: {}", origin, line, error.message()));
}

}  // namespace reading

using namespace reading;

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
  constexpr std::size_t kMostFileBytes = std::size_t{1} << 30;
  return parse_document(support::read_text(path, kMostFileBytes), path);
}

JournalEntry parse_journal_entry(std::size_t kind, std::string_view text,
                                 const std::string& origin) {
  constexpr std::size_t kKinds = std::variant_size_v<JournalEntry>;
  if (kind >= kKinds) throw FileError(origin + " is damaged: an entry is of no known kind");
  return mp11::mp_with_index<kKinds>(kind, [&](auto index) -> JournalEntry {
    return parse_record<std::variant_alternative_t<index, JournalEntry>>(text, origin);
  });
}

SweepPoint parse_sweep_point(std::string_view text, const std::string& origin) {
  return parse_record<SweepPoint>(text, origin);
}

}  // namespace clscope::results
