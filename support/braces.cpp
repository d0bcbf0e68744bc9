#include "support/braces.h"

#include <algorithm>

namespace clscope::support {
namespace {

// Removes the text up to the first separator, and that too, and gives the text.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

void expand_word(std::string prefix, std::string_view rest, std::vector<std::string>& out) {
  const bool has_braces = rest.find('{') != std::string_view::npos;
  prefix += take_until(rest, '{');
  if (!has_braces) return out.push_back(std::move(prefix));
  std::string_view choices = take_until(rest, '}');
  for (auto left = std::ranges::count(choices, ',') + 1; left > 0; --left)
    expand_word(prefix + std::string(take_until(choices, ',')), rest, out);
}

}  // namespace

std::vector<std::string> expand_braces(std::string_view words) {
  std::vector<std::string> expanded;
  while (!words.empty()) {
    const std::string_view word = take_until(words, ' ');
    if (!word.empty()) expand_word("", word, expanded);
  }
  return expanded;
}

}  // namespace clscope::support
