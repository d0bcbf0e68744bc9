#include "report/text/text.h"

#include "report/kernel_choice.h"

namespace clscope::report {

std::string text_report(const results::Document& document, const Style& style) {
  // A run's report gives shares of the whole, so it needs the other kernels too.
  if (const auto* run = std::get_if<results::Run>(&document))
    return text_of(*run, style) + (run->errors.empty() ? "" : "\n" + text_of(run->errors, style));
  results::Document chosen = document;
  keep_kernels(chosen, style.kernels);
  return std::visit([](const auto& each) { return text_of(each); }, chosen);
}

}  // namespace clscope::report
