#include "report/kernel_choice.h"

#include <fmt/format.h>

#include <set>

#include "support/spelling.h"
#include "support/text.h"

namespace clscope::report {
namespace {

using results::Strings;
using Names = std::set<std::string>;

Names kernels_in(const results::Run& run) {
  Names names;
  for (const results::KernelSummary& each : run.summary) names.insert(each.example.kernel);
  return names;
}

Names kernels_in(const results::Document& document) {
  if (const auto* run = std::get_if<results::Run>(&document)) return kernels_in(*run);
  Names names;
  if (const auto* comparison = std::get_if<results::Comparison>(&document)) {
    for (const results::Run& run : comparison->runs) names.merge(kernels_in(run));
  }
  if (const auto* inspection = std::get_if<results::Inspection>(&document)) {
    for (const results::Kernel& kernel : inspection->kernels) names.insert(kernel.kernel);
  }
  return names;
}

std::string message_for(const Names& known, const Strings& names) {
  for (const std::string& name : names) {
    if (known.contains(name)) continue;
    std::string hint = support::suggestion(name, Strings(known.begin(), known.end()));
    if (hint.empty()) {
      hint = known.empty() ? " They describe no kernel."
                           : fmt::format(" They have: {}.", fmt::join(known, ", "));
    }
    return support::printable(
        fmt::format("--kernel: the results have no kernel '{}'.{}", name, hint));
  }
  return "";
}

}  // namespace

std::string unknown_kernel_message(const results::Document& document, const Strings& names) {
  return message_for(kernels_in(document), names);
}

std::string unknown_kernel_message(const results::Run& run, const Strings& names) {
  return message_for(kernels_in(run), names);
}

void keep_kernels(results::Document& document, const Strings& names) {
  if (std::ranges::none_of(names, [known = kernels_in(document)](const std::string& name) {
        return known.contains(name);
      }))
    return;
  const auto is_other = [&](const std::string& name) {
    return std::ranges::count(names, name) == 0;
  };
  const auto narrow = [&](results::Run& run) {
    std::erase_if(run.summary, [&](const auto& each) { return is_other(each.example.kernel); });
    run.findings.reset();
  };
  if (auto* run = std::get_if<results::Run>(&document)) narrow(*run);
  if (auto* comparison = std::get_if<results::Comparison>(&document))
    std::ranges::for_each(comparison->runs, narrow);
  if (auto* inspection = std::get_if<results::Inspection>(&document))
    std::erase_if(inspection->kernels, [&](const auto& each) { return is_other(each.kernel); });
}

}  // namespace clscope::report
