#include "runtime/debug/expression/syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "runtime/debug/expression/types.h"
#include "runtime/debug/protocol.h"

namespace clscope::runtime::debug {
namespace {

using Kind = Node::Kind;

// 0 for what is no binary operator. `@` binds as it does in gdb.
int precedence_of(const std::string& symbol) {
  static const std::map<std::string, int> levels = {
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6}, {"!=", 6},
      {"<", 7},  {">", 7},  {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"@", 9},
      {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};
  const auto found = levels.find(symbol);
  return found != levels.end() ? found->second : 0;
}

template <class... Operands>
Node node_of(Kind kind, std::string text, Operands... operands) {
  Node node{kind, std::move(text)};
  (node.operands.push_back(std::move(operands)), ...);
  return node;
}

class Parser {
 public:
  explicit Parser(std::span<const Token> tokens) : tokens_(tokens) {}

  Node whole() {
    if (tokens_.empty()) throw DebugError("An expression is missing.");
    Node node = conditional();
    if (next_ != tokens_.size()) fail("an operator");
    return node;
  }

 private:
  const Token& peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : end_;
  }
  bool take(std::string_view text) {
    if (peek().text != text) return false;
    ++next_;
    return true;
  }
  void expect(const char* text) {
    if (!take(text)) fail(fmt::format("'{}'", text));
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    const std::string& found = peek().text;
    if (found == "=" || found == "++" || found == "--") {
      throw DebugError(
          fmt::format("The debugger changes no values, so an expression cannot have '{}'.{}", found,
                      found == "=" ? " To compare, write ==." : ""));
    }
    const std::string after = next_ > 0 ? " after '" + tokens_[next_ - 1].text + "'" : "";
    throw DebugError(fmt::format("Syntax error: expected {}{}, but {}.", wanted, after,
                                 found.empty() ? "the expression ends" : "found '" + found + "'"));
  }

  Node conditional() {
    Node condition = binary(1);
    if (!take("?")) return condition;
    Node chosen = conditional();
    expect(":");
    return node_of(Kind::conditional, "?", std::move(condition), std::move(chosen), conditional());
  }

  Node binary(int lowest) {
    Node left = unary();
    while (precedence_of(peek().text) >= lowest) {
      const std::string& symbol = tokens_[next_++].text;
      left = node_of(Kind::binary, symbol, std::move(left), binary(precedence_of(symbol) + 1));
    }
    return left;
  }

  // Takes "(type)" if it is there. A name alone may be a variable's, so it counts as a typedef only
  // if an operand follows.
  std::optional<TypeName> take_type() {
    if (peek().text != "(" || peek(1).text == "sizeof") return std::nullopt;
    TypeName type;
    std::size_t end = 1;
    for (; peek(end).kind == Token::Kind::name; ++end) {
      const std::string& word = peek(end).text;
      if (const std::optional<program::Space> space = space_named(word)) {
        type.space = space;
      } else if (word != "const" && word != "volatile") {
        type.base += (type.base.empty() ? "" : " ") + word;
      }
    }
    for (; peek(end).text == "*"; ++end) ++type.stars;
    const Token& after = peek(end + 1);
    const bool is_certain = end > 2 || is_built_in_type(type.base) ||
                            after.kind != Token::Kind::symbol || after.text == "(" ||
                            after.text == "~" || after.text == "!";
    if (type.base.empty() || peek(end).text != ")" || !is_certain) return std::nullopt;
    next_ += end + 1;
    return type;
  }

  std::vector<Node> arguments() {
    std::vector<Node> all;
    if (take(")")) return all;
    do {
      all.push_back(conditional());
    } while (take(","));
    expect(")");
    return all;
  }

  Node unary() {
    if (take("sizeof")) {
      if (std::optional<TypeName> type = take_type())
        return {Kind::size_of_type, "", {}, std::move(*type)};
      return node_of(Kind::unary, "sizeof", unary());
    }
    for (const char* symbol : {"-", "+", "!", "~", "*", "&"}) {
      if (take(symbol)) return node_of(Kind::unary, symbol, unary());
    }
    std::optional<TypeName> type = take_type();
    if (!type) return postfix(primary());
    const bool is_literal =
        is_built_in_type(type->base) && type->stars == 0 && type->base.back() <= '9' && take("(");
    Node cast = is_literal ? Node{Kind::cast, "", arguments()} : node_of(Kind::cast, "", unary());
    cast.type = std::move(*type);
    return is_literal ? postfix(std::move(cast)) : cast;
  }

  Node postfix(Node node) {
    for (;;) {
      if (take("[")) {
        node = node_of(Kind::index, "[]", std::move(node), conditional());
        expect("]");
        continue;
      }
      if (take("->")) {
        node = node_of(Kind::unary, "*", std::move(node));
      } else if (!take(".")) {
        return node;
      }
      if (peek().kind != Token::Kind::name) fail("the name of a field or a component");
      node = node_of(Kind::member, tokens_[next_++].text, std::move(node));
    }
  }

  Node primary() {
    if (take("(")) {
      Node inner = conditional();
      expect(")");
      return inner;
    }
    if (peek().kind == Token::Kind::symbol) fail("a value");
    const Token& token = tokens_[next_++];
    if (token.kind == Token::Kind::number) return {Kind::number, token.text};
    return take("(") ? Node{Kind::call, token.text, arguments()} : Node{Kind::name, token.text};
  }

  std::span<const Token> tokens_;
  std::size_t next_ = 0;
  Token end_;
};

}  // namespace

Node parse(std::span<const Token> tokens) { return Parser(tokens).whole(); }

}  // namespace clscope::runtime::debug
