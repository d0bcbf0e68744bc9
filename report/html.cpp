#include "report/html.h"

#include <set>

namespace clscope::report {
namespace {

constexpr std::string_view kSlot = "{results}";
constexpr std::size_t kMostBytes = std::size_t{8} << 20;

void erase_from(json::value& record, std::initializer_list<const char*> keys) {
  if (!record.is_object()) return;
  for (const char* key : keys) record.get_object().erase(key);
}

json::array* list_in(json::value& document, const char* key) {
  json::value* member = document.is_object() ? document.get_object().if_contains(key) : nullptr;
  return member != nullptr ? member->if_array() : nullptr;
}

// Keeps the `count` kernels that took longest, and the sources that they need.
void keep_longest(json::value& document, std::size_t count) {
  if (json::array* runs = list_in(document, "runs")) {
    for (json::value& run : *runs) keep_longest(run, count);
  }
  json::array* summary = list_in(document, "summary");
  json::array* kernels = list_in(document, "kernels");
  json::array* sources = list_in(document, "sources");
  if (summary == nullptr || kernels == nullptr || sources == nullptr || summary->size() <= count)
    return;
  const double left_out = View(document)["kernels_left_out"].number() + (summary->size() - count);
  summary->resize(count);
  std::set<double> kept_kernels;
  std::set<double> kept_sources;
  for (const View entry : *summary) {
    const double kernel = entry["example"]["kernel_index"].number();
    kept_kernels.insert(kernel);
    kept_sources.insert(View(document)["kernels"].at(kernel)["source_index"].number());
  }
  for (std::size_t index = 0; index < kernels->size(); ++index) {
    if (!kept_kernels.contains(index))
      erase_from((*kernels)[index],
                 {"code", "variables", "packing", "occupancy_curves", "occupancy"});
  }
  for (std::size_t index = 0; index < sources->size(); ++index) {
    if (!kept_sources.contains(index)) erase_from((*sources)[index], {"text"});
  }
  document.as_object()["kernels_left_out"] = left_out;
}

}  // namespace

std::string html_page(json::value document) {
  std::string data = to_text(document);
  for (std::size_t count = 512; data.size() > kMostBytes && count > 0; count /= 2) {
    keep_longest(document, count);
    data = to_text(document);
  }
  const std::string_view frame = page_template();
  const std::size_t slot = frame.rfind(kSlot);
  std::string page(frame.substr(0, slot));
  // With no '<' in it, nothing in the data can end its element.
  for (const char each : data) each == '<' ? page += "\\u003c" : page += each;
  return page.append(frame.substr(slot + kSlot.size()));
}

}  // namespace clscope::report
