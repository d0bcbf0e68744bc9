// docs/json.md is made from the records' tables.
#include <fmt/core.h>

#include <deque>
#include <set>

#include "generated_page.h"
#include "results/document.h"
#include "support/text.h"

namespace clscope::results {
namespace {

// Describes each record once, in the order in which the page first names them.
class Reference {
 public:
  template <class T>
  std::string type_text() {
    if constexpr (std::is_same_v<T, bool>) {
      return "boolean";
    } else if constexpr (std::is_arithmetic_v<T>) {
      return std::is_integral_v<T> ? "integer" : "number";
    } else if constexpr (std::is_same_v<T, std::string>) {
      return "string";
    } else if constexpr (std::is_same_v<T, Scalar>) {
      return "value";
    } else if constexpr (kIs<T, std::optional>) {
      return type_text<typename T::value_type>() + "?";
    } else if constexpr (kIs<T, Nullable>) {
      return type_text<typename T::value_type>() + " or null";
    } else if constexpr (kIs<T, Inline>) {
      return type_text<typename T::value_type>();
    } else if constexpr (kIs<T, std::vector>) {
      return "list of " + type_text<typename T::value_type>();
    } else if constexpr (kIs<T, Named>) {
      return type_text<typename T::value_type::second_type>() + " by name";
    } else {
      if (named_.insert(T::kName).second) waiting_.push_back(&Reference::section<T>);
      return fmt::format("[{}](#{})", T::kName, support::lower_case(T::kName));
    }
  }

  std::string sections() {
    std::string text;
    for (; !waiting_.empty(); waiting_.pop_front()) text += (this->*waiting_.front())();
    return text;
  }

 private:
  template <Record R>
  std::string section() {
    std::string text =
        fmt::format("## {}\n\n{}| Field | Type | Meaning |\n|---|---|---|\n", R::kName,
                    R::kLayout == Layout::row ? "A list of these, in order.\n\n" : "");
    const R blank;
    std::size_t index = 0;
    for_each_field(blank, [&]<class T>(std::string_view key, const T&) {
      text += fmt::format("| {} | {} | {} |\n",
                          kIs<T, Inline> ? "The fields of" : fmt::format("`{}`", key),
                          type_text<T>(), R::kMeanings.at(index++));
    });
    return text + "\n";
  }

  std::set<std::string_view> named_;
  std::deque<std::string (Reference::*)()> waiting_;
};

std::string terms(const char* title, const auto& table) {
  std::string text = fmt::format("## {}\n\n| Name | Meaning |\n|---|---|\n", title);
  for (const Term& term : table) text += fmt::format("| `{}` | {} |\n", term.name, term.meaning);
  return text;
}

TEST_CASE("The reference of JSON fields is up to date") {
  using namespace boost::mp11;
  Reference reference;
  mp_for_each<mp_rename<Document, mp_list>>([&]<class R>(const R&) { reference.type_text<R>(); });
  tests::check_page("json.md", reference.sections() + terms("Counters", kCounters) + "\n" +
                                   terms("Causes", kCauses));
}

}  // namespace
}  // namespace clscope::results
