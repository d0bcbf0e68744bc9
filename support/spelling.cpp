#include "support/spelling.h"

#include <algorithm>
#include <numeric>

#include "support/text.h"

namespace clscope::support {

std::string squeezed(std::string_view text) {
  std::string result = lower_case(text);
  std::erase_if(result, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return result;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t kLongestCompared = 200;
  a = a.substr(0, kLongestCompared);
  b = b.substr(0, kLongestCompared);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string suggestion(std::string_view given, const std::vector<std::string>& names) {
  const std::string typed = lower_case(given.substr(0, 100));
  std::size_t least = 2 + typed.size() / 4;
  std::string text;
  for (const std::string& name : names) {
    const std::size_t distance = edit_distance(typed, lower_case(name.substr(0, 100)));
    if (distance >= least || distance >= typed.size()) continue;
    least = distance;
    text = " Did you mean '" + name + "'?";
  }
  return text;
}

}  // namespace clscope::support
