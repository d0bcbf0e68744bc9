#include "report/text/text.h"

namespace clscope::report {

std::string text_report(const results::Document& document) {
  std::string text = std::visit([](const auto& each) { return text_of(each); }, document);
  const auto* run = std::get_if<results::Run>(&document);
  if (run != nullptr && !run->errors.empty()) text += "\n" + text_of(run->errors);
  return text;
}

}  // namespace clscope::report
