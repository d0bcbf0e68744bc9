//   live  machine code
//   ; 12  sum += a[k] * b[k];
//   5v 9s   v_fmac_f32 v2, v3, v4
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/kernel_text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

constexpr std::size_t kMargin = 10;

class Listing {
 public:
  Listing(View device, const SourceLines& source) : source_(source) {
    const View keys = device["keys"];
    const auto count = [&](const char* key) {
      return static_cast<std::size_t>(std::clamp(keys[key].number(), 0.0, 4.0));
    };
    for (std::size_t slot = 0; slot < count("vliw.vector_slots"); ++slot) slots_.push_back(slot);
    for (std::size_t t = 0; t < count("vliw.transcendental_slots"); ++t) slots_.push_back(4 + t);
  }

  std::string text(View code) {
    out_ = slots_.empty() ? "      live  machine code (v: vector registers, s: scalar registers)\n"
                          : "      live  machine code (R: registers of 4 x 32 bits)\n";
    for (const View instruction : code.items()) add(instruction);
    return out_;
  }

 private:
  void add(View instruction) {
    if (instruction["label"].exists())
      out_ += "  " + printable(instruction["label"].text()) + ":\n";
    const bool is_bundle = !instruction["slots"].items().empty() && !slots_.empty();
    if (is_bundle && instruction["clause"].exists()) add_slot_names();
    std::set<double> lines = {instruction["line"].number()};
    for (const View slot : instruction["slots"].items()) lines.insert(slot["line"].number());
    lines.erase(0);
    for (const double line : lines) {
      if (shown_.contains(line)) continue;
      out_ += shortened(fmt::format("  ; {:<5} {}", line, source_[line]), kReportWidth) + '\n';
    }
    if (!lines.empty()) shown_ = lines;

    const std::string live = slots_.empty()
                                 ? fmt::format("{}v {}s", instruction["live_vector"].number(),
                                               instruction["live_scalar"].number())
                                 : fmt::format("{}R", instruction["live_vector"].number());
    if (is_bundle) return add_bundle(instruction, live);
    add_columns(live, {instruction["text"].text()});
  }

  void add_slot_names() {
    std::vector<std::string> names;
    names.reserve(slots_.size());
    for (const std::size_t slot : slots_)
      names.emplace_back(1, "xyzwt"[std::min<std::size_t>(slot, 4)]);
    add_columns("", names);
  }

  void add_bundle(View bundle, const std::string& live) {
    std::vector<std::string> cells(slots_.size(), ".");
    for (const View slot : bundle["slots"].items()) {
      const auto column = std::ranges::find(slots_, slot["slot"].number());
      if (column != slots_.end()) cells[column - slots_.begin()] = slot["text"].text();
    }
    add_columns(live, cells);
  }

  void add_columns(const std::string& margin, const std::vector<std::string>& cells) {
    const std::size_t width = (kReportWidth - kMargin - 1) / cells.size() - 1;
    std::vector<std::string> lines;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::vector<std::string> parts = wrapped(cells[column], width);
      lines.resize(std::max(lines.size(), parts.size()));
      for (std::size_t level = 0; level < parts.size(); ++level) {
        lines[level].append(column * (width + 1) - width_of(lines[level]), ' ') += parts[level];
      }
    }
    for (const std::string& line : lines) {
      out_ += fmt::format("{:>{}}  {}\n", &line == lines.data() ? margin : "", kMargin, line);
    }
  }

  const SourceLines& source_;
  std::vector<std::size_t> slots_;
  std::set<double> shown_;
  std::string out_;
};

}  // namespace

std::string listing_text(View kernel, View device, const SourceLines& source) {
  return Listing(device, source).text(kernel["code"]);
}

}  // namespace clscope::report
