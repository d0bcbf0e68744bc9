// Parses the text of TeraScale instructions, for the rule checker.
#include <algorithm>
#include <sstream>

#include "checker.h"

namespace clscope::tests {

PrintedOperation::PrintedOperation(const std::string& text) {
  const bool is_transfer = text.find("<-") != std::string::npos;
  std::istringstream words(text);
  words >> opcode;
  bool are_sources = false;
  for (std::string word; words >> word;) {
    if (word.ends_with(',')) word.pop_back();
    if (word == "<-") {
      are_sources = true;
    } else if (word.starts_with('+')) {
      offset = std::stoul(word);
    } else if (const std::size_t plus = word.find('+');
               plus != std::string::npos && word[plus - 1] != 'x') {
      results = {word.substr(0, plus), word.substr(plus + 1)};
    } else if (!word.ends_with(')')) {
      (are_sources ? sources : results).push_back(word);
    }
    are_sources |= !is_transfer;
  }
}

bool is_number(const std::string& source) {
  return std::isdigit(source.at(source[0] == '-' ? 1 : 0)) != 0;
}

std::string without_modifiers(const std::string& source) {
  std::string name = source;
  if (!is_number(source)) std::erase_if(name, [](char c) { return c == '-' || c == '|'; });
  return name;
}

std::uint32_t bits_of(const std::string& number) {
  if (number == "1.0") return 0x3f800000;
  return number == "0.5" ? 0x3f000000 : std::stoll(number, nullptr, 0);
}

}  // namespace clscope::tests
