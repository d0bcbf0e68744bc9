#include "report/html/html.h"

#include <set>

#include "results/json/writer.h"

namespace clscope::report {
namespace {

constexpr std::string_view kPlaceholder = "{results}";
constexpr std::size_t kMostBytes = std::size_t{8} << 20;

// Keeps the `count` kernels that took longest. The others, and sources that only they need, are
// emptied and not erased, so that every index stays valid.
void keep_longest(results::Run& run, std::size_t count) {
  if (run.summary.size() <= count) return;
  run.kernels_left_out = run.kernels_left_out.value_or(0) + run.summary.size() - count;
  run.summary.resize(count);
  std::set<std::uint64_t> kept_kernels;
  std::set<std::uint64_t> kept_sources;
  for (const results::KernelSummary& summary : run.summary) {
    kept_kernels.insert(summary.example.kernel_index);
    kept_sources.insert(run.kernels[summary.example.kernel_index].source_index);
  }
  for (std::size_t index = 0; index < run.kernels.size(); ++index) {
    results::Kernel& kernel = run.kernels[index];
    if (kept_kernels.contains(index)) continue;
    // The page finds where a kernel ends in its source by where the next one starts.
    kernel = {.kernel = kernel.kernel,
              .line = kernel.line,
              .source_index = kernel.source_index,
              .stack = kernel.stack};
  }
  for (std::size_t index = 0; index < run.sources.size(); ++index) {
    if (kept_sources.contains(index)) continue;
    run.sources[index].text.clear();
    run.sources[index].headers.reset();
  }
}

}  // namespace

std::string html_page(results::Document document) {
  std::string data = to_json(document);
  for (std::size_t count = 512; data.size() > kMostBytes && count > 0; count /= 2) {
    if (auto* run = std::get_if<results::Run>(&document)) keep_longest(*run, count);
    if (auto* comparison = std::get_if<results::Comparison>(&document)) {
      for (results::Run& run : comparison->runs) keep_longest(run, count);
    }
    data = to_json(document);
  }
  const std::string_view frame = page_template();
  const std::size_t place = frame.rfind(kPlaceholder);
  std::string page(frame.substr(0, place));
  // With no '<' in it, nothing in the data can end its element.
  for (const char each : data) each == '<' ? page += "\\u003c" : page += each;
  return page.append(frame.substr(place + kPlaceholder.size()));
}

}  // namespace clscope::report
