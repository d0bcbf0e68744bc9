// Splits an expression into tokens, and expands the source's macros in it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "program/debug_info.h"

namespace clscope::runtime::debug {

struct Token {
  enum class Kind : std::uint8_t { name, number, symbol };
  Kind kind = Kind::symbol;
  std::string text;
};

// Throws DebugError.
std::vector<Token> tokens_of(std::string_view text);

class Macros {
 public:
  Macros() = default;
  explicit Macros(std::span<const program::Macro> definitions);

  // `#` and `##` are not carried out. Throws DebugError.
  std::vector<Token> expand(std::span<const Token> tokens) const;

 private:
  struct Definition {
    std::string parameters;  // With their brackets. Empty for a macro that takes none.
    std::string text;
    bool is_redefined = false;
  };

  void expand(std::span<const Token> tokens, std::vector<std::string>& active,
              std::vector<Token>& out) const;

  std::map<std::string, Definition, std::less<>> by_name_;
};

}  // namespace clscope::runtime::debug
