// How a record of the results is declared. One table gives the struct, its Boost.Describe
// description and each field's meaning, from which JSON and docs/json.md are derived.
//
// A field's type says how it is stored:
//   T                 always written
//   std::optional<T>  left out when it has no value
//   Nullable<T>       written as null when it has no value
//   Inline<R>         the fields of record R, if it has a value, stand among those of its owner
//   Named<T>          an object whose keys are data, such as the names of counters
#pragma once

#include <algorithm>
#include <array>
#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <boost/preprocessor/seq/enum.hpp>
#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/seq/transform.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clscope::results {

template <class T>
struct Nullable : std::optional<T> {
  using std::optional<T>::optional;
};

// A file holds the inner record if that record's first field is there, and is not null.
template <class R>
struct Inline : std::optional<R> {
  using std::optional<R>::optional;
};

// Values by name, in the order in which they were added. The names are text and not an enumeration,
// because a later release's file may have more of them.
template <class T>
struct Named : std::vector<std::pair<std::string, T>> {
  using std::vector<std::pair<std::string, T>>::vector;

  // The value, or zero if the name is absent.
  T value_of(std::string_view name) const {
    const auto found = std::ranges::find(*this, name, &std::pair<std::string, T>::first);
    return found == this->end() ? T{} : found->second;
  }
  template <class Id>
    requires std::is_enum_v<Id>
  T operator[](Id id) const {
    return value_of(name_of(id));
  }
};

// JSON that a later release wrote, and that this one only passes on.
struct UnknownJson {
  std::string text;
};

// The value of a card's key or of a sweep's setting.
using Scalar = std::variant<std::monostate, bool, double, std::string, UnknownJson>;
using Strings = std::vector<std::string>;

// A row is stored as an array of its fields, which keeps long lists of them small.
enum class Layout : std::uint8_t { object, row };

template <class R>
concept Record = requires { R::kMeanings; };

template <class T, template <class...> class Wrapper>
inline constexpr bool kIs = false;
template <template <class...> class Wrapper, class... Inner>
inline constexpr bool kIs<Wrapper<Inner...>, Wrapper> = true;

// Calls visit(key, field) for each field, in order. A name that C++ reserves is declared with a
// trailing underscore, which its key lacks.
template <class R, class Visit>
void for_each_field(R& record, const Visit& visit) {
  using namespace boost::describe;
  boost::mp11::mp_for_each<describe_members<std::remove_const_t<R>, mod_public>>([&](auto member) {
    std::string_view key = member.name;
    if (key.ends_with('_')) key.remove_suffix(1);
    visit(key, record.*member.pointer);
  });
}

}  // namespace clscope::results

// Each argument after the name is a field: (type, name, meaning) or (type, name, meaning, default).
#define CLSCOPE_RECORD(Name, ...) \
  CLSCOPE_DECLARE_(Name, object, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))
#define CLSCOPE_ROW(Name, ...) CLSCOPE_DECLARE_(Name, row, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define CLSCOPE_DECLARE_(Name, layout, fields)                                           \
  struct Name {                                                                          \
    BOOST_PP_SEQ_FOR_EACH(CLSCOPE_APPLY_, CLSCOPE_MEMBER_, fields)                       \
    ::clscope::results::UnknownJson unknown_fields{};                                    \
    static constexpr std::string_view kName = #Name;                                     \
    static constexpr auto kLayout = ::clscope::results::Layout::layout;                  \
    static constexpr std::array kMeanings = {CLSCOPE_COLUMN_(CLSCOPE_MEANING_, fields)}; \
  };                                                                                     \
  BOOST_DESCRIBE_STRUCT(Name, (), (CLSCOPE_COLUMN_(CLSCOPE_NAME_, fields)))
#define CLSCOPE_COLUMN_(pick, fields) \
  BOOST_PP_SEQ_ENUM(BOOST_PP_SEQ_TRANSFORM(CLSCOPE_APPLY_, pick, fields))
#define CLSCOPE_APPLY_(state, pick, field) pick field
#define CLSCOPE_MEMBER_(type, name, meaning, ...) type name{__VA_ARGS__};
#define CLSCOPE_NAME_(type, name, ...) name
#define CLSCOPE_MEANING_(type, name, meaning, ...) std::string_view(meaning)
// NOLINTEND(bugprone-macro-parentheses)
