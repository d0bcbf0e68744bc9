#include "frontend/huge/else_if_chains.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

namespace clscope::frontend {
namespace {

namespace tok = clang::tok;
using clang::Token;

// Clang opens two scopes for each arm of a chain.
constexpr unsigned kDeepestScope = 2 * 256;
constexpr std::size_t kArmsPerPiece = 64;
// An arm that nests deeper than this is left to the parser.
constexpr unsigned kDeepestArm = 256;

// Reads tokens ahead of the parser, with just enough grammar to find where statements end. Each
// step is false if the source is not as expected.
class ChainReader {
 public:
  explicit ChainReader(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  // Reads the statement after an `else`.
  bool read_chain() {
    while (accept(tok::kw_if)) {
      const std::size_t condition = end;
      if (!read_brackets(tok::l_paren)) return false;
      // A condition that defines a type declares names for all the later arms.
      const auto is_brace = [](const Token& token) { return token.is(tok::l_brace); };
      if (llvm::any_of(llvm::drop_begin(tokens, condition), is_brace)) return false;
      if (!read_statement(0)) return false;
      if (!accept(tok::kw_else)) return true;
      elses.push_back(end - 1);
    }
    return read_statement(0);
  }

  // All that was read, which may go past the chain's end.
  std::vector<Token> tokens;
  std::size_t end = 0;
  // The index of each `else` of the chain.
  std::vector<std::size_t> elses;

 private:
  const Token& peek(std::size_t ahead = 0) {
    while (tokens.size() <= end + ahead) preprocessor_.Lex(tokens.emplace_back());
    return tokens[end + ahead];
  }

  bool accept(tok::TokenKind kind) {
    if (peek().isNot(kind)) return false;
    ++end;
    return true;
  }

  // Reads up to and including the first `last` that is outside brackets.
  bool read_through(tok::TokenKind last) {
    for (int depth = 0; depth > 0 || !accept(last); ++end) {
      if (peek().isOneOf(tok::l_paren, tok::l_brace, tok::l_square)) ++depth;
      if (peek().isOneOf(tok::r_paren, tok::r_brace, tok::r_square)) --depth;
      if (depth < 0 || peek().is(tok::eof)) return false;
    }
    return true;
  }

  bool read_brackets(tok::TokenKind opening) {
    return accept(opening) && read_through(opening == tok::l_paren ? tok::r_paren : tok::r_brace);
  }

  bool read_statement(unsigned depth) {
    if (depth > kDeepestArm) return false;
    const auto read_inner = [&] { return read_statement(depth + 1); };
    if (peek().is(tok::l_brace)) return read_brackets(tok::l_brace);
    if (accept(tok::kw_if)) {
      return read_brackets(tok::l_paren) && read_inner() && (!accept(tok::kw_else) || read_inner());
    }
    if (accept(tok::kw_for) || accept(tok::kw_while) || accept(tok::kw_switch) ||
        accept(tok::kw___attribute)) {
      return read_brackets(tok::l_paren) && read_inner();
    }
    if (accept(tok::kw_do)) return read_inner() && read_through(tok::semi);
    if (accept(tok::annot_pragma_loop_hint)) return read_inner();
    if (peek().is(tok::identifier) && peek(1).is(tok::colon))
      return read_through(tok::colon) && read_inner();
    if (peek().isAnnotation() || peek().isOneOf(tok::kw_case, tok::kw_default, tok::l_square))
      return false;
    return read_through(tok::semi);
  }

  clang::Preprocessor& preprocessor_;
};

// Writes the tokens of a chain again, in pieces.
class ChainWriter {
 public:
  ChainWriter(clang::Preprocessor& preprocessor, unsigned& labels)
      : preprocessor_(preprocessor), labels_(labels) {}

  std::vector<Token> cut(const ChainReader& chain) {
    const llvm::ArrayRef<Token> tokens = chain.tokens;
    const clang::SourceLocation last = tokens[chain.end - 1].getLocation();
    const unsigned end_label = labels_++;
    position_ = tokens.front().getLocation();
    add(tok::l_brace);
    std::size_t copied = 0;
    for (std::size_t arm = kArmsPerPiece; arm < chain.elses.size(); arm += kArmsPerPiece) {
      const std::size_t next = chain.elses[arm] + 1;
      llvm::append_range(written_, tokens.slice(copied, next - copied));
      copied = next;
      const unsigned rest_label = labels_++;
      position_ = tokens[next].getLocation();
      add_goto(rest_label);
      position_ = last;
      add_goto(end_label);
      position_ = tokens[next].getLocation();
      add_label(rest_label);
      add(tok::colon);
    }
    llvm::append_range(written_, tokens.slice(copied, chain.end - copied));
    position_ = last;
    add_label(end_label);
    for (const tok::TokenKind kind : {tok::colon, tok::semi, tok::r_brace}) add(kind);
    llvm::append_range(written_, tokens.drop_front(chain.end));
    return std::move(written_);
  }

 private:
  Token& add(tok::TokenKind kind) {
    Token& token = written_.emplace_back();
    token.startToken();
    token.setKind(kind);
    token.setLocation(position_);
    return token;
  }

  // No name in a source can have a space.
  void add_label(unsigned number) {
    add(tok::identifier)
        .setIdentifierInfo(preprocessor_.getIdentifierInfo("else if " + std::to_string(number)));
  }

  void add_goto(unsigned label) {
    add(tok::kw_goto).setIdentifierInfo(preprocessor_.getIdentifierInfo("goto"));
    add_label(label);
    add(tok::semi);
  }

  clang::Preprocessor& preprocessor_;
  unsigned& labels_;
  clang::SourceLocation position_;
  std::vector<Token> written_;
};

}  // namespace

void ElseIfChains::watch(const Token& token) {
  // In C++, a condition may declare a variable for the later arms.
  if (token.isNot(tok::kw_else) || is_reading_ahead_ || !compiler_.hasSema() ||
      compiler_.getLangOpts().CPlusPlus) {
    return;
  }
  const clang::Scope* scope = compiler_.getSema().getCurScope();
  if (scope == nullptr || scope->getDepth() < kDeepestScope || seen_.contains(token.getLocation()))
    return;

  clang::Preprocessor& preprocessor = compiler_.getPreprocessor();
  ChainReader chain(preprocessor);
  is_reading_ahead_ = true;
  const bool is_long = chain.read_chain() && chain.elses.size() > kArmsPerPiece;
  is_reading_ahead_ = false;
  for (const std::size_t index : chain.elses) seen_.insert(chain.tokens[index].getLocation());

  const std::vector<Token> tokens =
      is_long ? ChainWriter(preprocessor, labels_).cut(chain) : std::move(chain.tokens);
  // The preprocessor does not own the tokens, so they go in its arena.
  preprocessor.EnterTokenStream(
      llvm::ArrayRef(tokens).copy(preprocessor.getPreprocessorAllocator()),
      /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
}

}  // namespace clscope::frontend
