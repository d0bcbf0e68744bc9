#include "runtime/debug/expression/tokens.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/debug/protocol.h"
#include "support/text.h"

namespace clscope::runtime::debug {
namespace {

// It bounds the depth of all recursion over an expression.
constexpr std::size_t kMostTokens = 1000;

bool is_digit(char each) { return each >= '0' && each <= '9'; }
bool is_in_name(char each) {
  return is_digit(each) || each == '_' || each == '$' ||
         ((each | 0x20) >= 'a' && (each | 0x20) <= 'z');
}

// As the preprocessor reads one: it may hold letters, dots and the sign of an exponent.
std::size_t number_length(std::string_view text) {
  const char exponent = support::lower_case(text.substr(0, 2)) == "0x" ? 'p' : 'e';
  std::size_t end = 1;
  while (end < text.size() &&
         (is_in_name(text[end]) || text[end] == '.' ||
          ((text[end] == '+' || text[end] == '-') && (text[end - 1] | 0x20) == exponent)))
    ++end;
  return end;
}

void add(std::vector<Token>& tokens, Token token) {
  if (tokens.size() == kMostTokens)
    throw DebugError(fmt::format("The expression has more than {} tokens.", kMostTokens));
  tokens.push_back(std::move(token));
}

// Takes a macro's arguments, with their brackets, from the front of `rest`.
std::vector<std::span<const Token>> take_arguments(std::span<const Token>& rest,
                                                   const std::string& macro) {
  std::vector<std::span<const Token>> arguments;
  int depth = 0;
  for (std::size_t at = 0, start = 1; at < rest.size(); ++at) {
    const std::string& text = rest[at].text;
    depth += (text == "(" ? 1 : 0) - (text == ")" ? 1 : 0);
    if (depth > 1 || (depth == 1 && text != ",")) continue;
    if (at > 1) arguments.push_back(rest.subspan(start, at - start));
    start = at + 1;
    if (depth != 0) continue;
    rest = rest.subspan(start);
    return arguments;
  }
  throw DebugError(fmt::format("The arguments of the macro {} lack their ')'.", macro));
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  constexpr std::array<std::string_view, 11> kPairs = {
      "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"};
  constexpr std::string_view kEscapes = "0ntr\\'";
  constexpr std::array<char, kEscapes.size()> kEscaped = {'\0', '\n', '\t', '\r', '\\', '\''};
  std::vector<Token> tokens;
  while (!(text = support::trimmed(text)).empty()) {
    Token token;
    std::size_t length = std::ranges::count(kPairs, text.substr(0, 2)) != 0 ? 2 : 1;
    if (is_digit(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1]))) {
      token.kind = Token::Kind::number;
      length = number_length(text);
    } else if (is_in_name(text[0])) {
      token.kind = Token::Kind::name;
      length = std::ranges::find_if_not(text, is_in_name) - text.begin();
    } else if (text.size() > 2 && text[0] == '\'' && text[2] == '\'') {
      token = {Token::Kind::number, std::to_string(text[1])};
      length = 3;
    } else if (text.starts_with("'\\") && text.size() > 3 && text[3] == '\'' &&
               kEscapes.find(text[2]) != std::string_view::npos) {
      token = {Token::Kind::number, std::to_string(kEscaped[kEscapes.find(text[2])])};
      length = 4;
    } else if (std::string_view("+-*/%&|^~!<>=?:.,()[]@").find(text[0]) == std::string_view::npos) {
      throw DebugError(
          fmt::format("'{}' has no meaning in an expression.",
                      text.substr(0, std::max<std::size_t>(support::utf8_length(text), 1))));
    }
    if (token.text.empty()) token.text = text.substr(0, length);
    add(tokens, std::move(token));
    text.remove_prefix(length);
  }
  return tokens;
}

Macros::Macros(std::span<const program::Macro> definitions) {
  for (const auto& [name, text] : definitions) {
    const std::size_t bracket = std::min(name.find('('), name.size());
    // Clang's header defines these with its own built-ins, and the evaluator knows them.
    if (name.starts_with("as_") || text.find("__builtin_") != std::string::npos) continue;
    Definition& known =
        by_name_.try_emplace(name.substr(0, bracket), Definition{name.substr(bracket), text})
            .first->second;
    known.is_redefined = known.is_redefined || known.text != text;
  }
}

std::vector<Token> Macros::expand(std::span<const Token> tokens) const {
  std::vector<std::string> active;
  std::vector<Token> out;
  expand(tokens, active, out);
  return out;
}

void Macros::expand(std::span<const Token> tokens, std::vector<std::string>& active,
                    std::vector<Token>& out) const {
  while (!tokens.empty()) {
    const Token& token = tokens.front();
    tokens = tokens.subspan(1);
    const auto found = by_name_.find(token.text);
    if (found == by_name_.end() || std::ranges::count(active, token.text) != 0 ||
        (!found->second.parameters.empty() && (tokens.empty() || tokens.front().text != "("))) {
      add(out, token);
      continue;
    }
    const Definition& macro = found->second;
    if (macro.is_redefined)
      throw DebugError(fmt::format("The source defines the macro {} in several ways.", token.text));
    std::vector<Token> names = tokens_of(macro.parameters);
    std::erase_if(names, [](const Token& each) { return each.kind != Token::Kind::name; });
    std::vector<std::span<const Token>> arguments;
    if (!macro.parameters.empty()) arguments = take_arguments(tokens, token.text);
    if (arguments.size() != names.size())
      throw DebugError(
          fmt::format("The macro {} takes the arguments {}.", token.text, macro.parameters));
    std::vector<Token> body;
    for (const Token& each : tokens_of(macro.text)) {
      const auto parameter = std::ranges::find(names, each.text, &Token::text);
      if (parameter == names.end()) {
        add(body, each);
      } else {
        expand(arguments[parameter - names.begin()], active, body);
      }
    }
    active.push_back(token.text);
    expand(body, active, out);
    active.pop_back();
  }
}

}  // namespace clscope::runtime::debug
