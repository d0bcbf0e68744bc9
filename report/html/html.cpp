#include "report/html/html.h"

#include <set>
#include <span>
#include <tuple>

#include "report/build_names.h"
#include "report/kernel_choice.h"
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
    kernel = {.kernel = kernel.kernel};
  }
  for (std::size_t index = 0; index < run.sources.size(); ++index) {
    if (kept_sources.contains(index)) continue;
    run.sources[index].text.clear();
    run.sources[index].headers.reset();
  }
}

// Leaves out each stack that is the same as the one before it. The page puts them back.
void drop_repeated_stacks(std::vector<results::Kernel>& kernels) {
  const auto is_same = [](const results::Frame& a, const results::Frame& b) {
    return std::tie(a.line, a.file, a.function, a.header, a.text_line) ==
           std::tie(b.line, b.file, b.function, b.header, b.text_line);
  };
  for (results::Kernel& kernel : kernels) {
    if (!kernel.code) continue;
    const results::Stack* last = nullptr;
    const auto drop = [&](std::optional<results::Stack>& stack) {
      if (!stack) return;
      if (last != nullptr && std::ranges::equal(*stack, *last, is_same)) return stack.reset();
      last = &*stack;
    };
    for (results::Instruction& instruction : *kernel.code) {
      drop(instruction.stack);
      if (!instruction.slots) continue;
      for (results::Slot& slot : *instruction.slots) drop(slot.stack);
    }
  }
}

void name_builds(results::Run& run) {
  const std::vector<BuildName> names = build_names(run);
  for (std::size_t index = 0; index < names.size(); ++index)
    run.kernels[index].build_name = names[index].name;
}

std::span<results::Run> runs_of(results::Document& document) {
  if (auto* run = std::get_if<results::Run>(&document)) return {run, 1};
  if (auto* comparison = std::get_if<results::Comparison>(&document)) return comparison->runs;
  return {};
}

}  // namespace

std::string page_data(results::Document document) {
  for (results::Run& run : runs_of(document)) {
    name_builds(run);
    drop_repeated_stacks(run.kernels);
  }
  if (auto* inspection = std::get_if<results::Inspection>(&document))
    drop_repeated_stacks(inspection->kernels);
  std::string data = to_json(document);
  for (std::size_t count = 512; data.size() > kMostBytes && count > 0; count /= 2) {
    for (results::Run& run : runs_of(document)) keep_longest(run, count);
    data = to_json(document);
  }
  return data;
}

std::string html_page(results::Document document, const results::Strings& kernels) {
  keep_kernels(document, kernels);
  const std::string_view frame = page_template();
  const std::size_t place = frame.rfind(kPlaceholder);
  std::string page(frame.substr(0, place));
  // With no '<' in it, nothing in the data can end its element.
  for (const char each : page_data(std::move(document)))
    each == '<' ? page += "\\u003c" : page += each;
  return page.append(frame.substr(place + kPlaceholder.size()));
}

}  // namespace clscope::report
