#include "runtime/launch_file/expression.h"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <cstdlib>

namespace clscope::launch_file {
namespace {

// The limit on an expression's terms, with those of the macros that it uses. It also stops a macro
// that refers to itself.
constexpr unsigned kMostTerms = 1000;

class Parser {
 public:
  Parser(std::string_view text, const Defines& defines, unsigned& terms)
      : text_(text), at_(text_.c_str()), defines_(defines), terms_(terms) {}

  Number whole() {
    const Number value = sum();
    if (at_ != text_.c_str() + text_.size()) fail("it has something left over");
    return value;
  }

 private:
  [[noreturn]] void fail(const std::string& reason) const {
    throw LaunchError(fmt::format("cannot work out '{:.80}': {}", text_, reason));
  }

  bool take(char symbol) {
    while (*at_ == ' ') ++at_;
    if (*at_ != symbol) return false;
    ++at_;
    return true;
  }

  Number sum() {
    for (Number value = product();;) {
      if (take('+')) {
        value += product();
      } else if (take('-')) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  Number product() {
    for (Number value = term();;) {
      if (take('*')) {
        value *= term();
      } else if (take('/')) {
        value /= term();
      } else if (take('%')) {
        value = std::fmod(value, term());
      } else {
        return value;
      }
    }
  }

  Number term() {
    if (++terms_ > kMostTerms) fail("it is too long, or a macro refers to itself");
    if (take('-')) return -term();
    if (take('(')) {
      const Number value = sum();
      if (!take(')')) fail("a bracket is not closed");
      return value;
    }
    if (std::isalpha(static_cast<unsigned char>(*at_)) != 0 || *at_ == '_') return macro();
    char* end = nullptr;
    const Number value = std::strtold(at_, &end);
    if (end == at_) fail("a number or a macro is missing");
    at_ = end;
    if (*at_ == 'f' || *at_ == 'u') ++at_;  // C's suffixes, since macros serve the kernel too.
    return value;
  }

  Number macro() {
    std::string name;
    while (std::isalnum(static_cast<unsigned char>(*at_)) != 0 || *at_ == '_') name += *at_++;
    const auto found = defines_.find(name);
    if (found == defines_.end()) fail("'" + name + "' is neither a buffer nor in [defines]");
    return Parser(found->second, defines_, terms_).whole();
  }

  std::string text_;
  const char* at_;
  const Defines& defines_;
  unsigned& terms_;
};

}  // namespace

Number evaluate(std::string_view expression, const Defines& defines) {
  unsigned terms = 0;
  return Parser(expression, defines, terms).whole();
}

}  // namespace clscope::launch_file
