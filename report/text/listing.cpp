//   live  machine code
//   ; 12  sum += a[k] * b[k];
//   5v 9s   v_fmac_f32 v2, v3, v4    sum = x * y + sum
#include <fmt/core.h>

#include <map>

#include "report/card_keys.h"
#include "report/text/kernel.h"
#include "support/text.h"

namespace clscope::report {
namespace {

using results::Instruction;
using results::Slot;
using Lines = std::map<LineKey, results::Frame>;

constexpr std::size_t kMargin = 10;
constexpr std::size_t kNamesColumn = 46;
constexpr std::size_t kFirstTSlot = 4;

class Listing {
 public:
  Listing(const results::Device& device, const SourceLines& source) : source_(source) {
    const auto add_slots = [&](std::size_t first, const std::uint32_t& key) {
      const double count = std::min(CardKeys(device).number(key), 4.0);
      for (std::size_t slot = 0; slot < count; ++slot) slots_.push_back(first + slot);
    };
    add_slots(0, kKey.vliw.vector_slots);
    add_slots(kFirstTSlot, kKey.vliw.transcendental_slots);
  }

  std::string text(const std::vector<Instruction>& code) {
    out_ = slots_.empty() ? "      live  machine code (v: vector registers, s: scalar registers)\n"
                          : "      live  machine code (R: registers of 4 x 32 bits)\n";
    for (const Instruction& instruction : code) add(instruction);
    return out_;
  }

 private:
  void add(const Instruction& instruction) {
    if (instruction.label) out_ += "  " + support::printable(*instruction.label) + ":\n";
    const std::vector<Slot> filled = instruction.slots.value_or(std::vector<Slot>());
    const bool is_bundle = !filled.empty() && !slots_.empty();
    if (is_bundle && instruction.clause) add_slot_names();
    Lines lines;
    const auto add_line = [&](const results::Frame& frame) {
      if (frame.line != 0) lines.emplace(line_key(frame), frame);
    };
    add_line(innermost_frame(instruction));
    for (const Slot& slot : filled) add_line(innermost_frame(slot));
    add_source(std::move(lines));

    const std::string live =
        slots_.empty() ? fmt::format("{}v {}s", instruction.live_vector, instruction.live_scalar)
                       : fmt::format("{}R", instruction.live_vector);
    if (!is_bundle) return add_plain(live, instruction);
    add_columns(live, cells_of(filled, ".", [](const Slot& slot) { return slot.text; }));
    if (std::ranges::any_of(filled, [](const Slot& slot) { return slot.names.has_value(); }))
      add_columns("", cells_of(filled, "", [](const Slot& slot) {
                    return support::printable(slot.names.value_or(""));
                  }));
  }

  // The names stand beside the instruction, or under it if they do not fit there.
  void add_plain(const std::string& live, const Instruction& instruction) {
    const std::string names = support::printable(instruction.names.value_or(""));
    const std::size_t column = std::max(kNamesColumn, instruction.text.size() + 2);
    if (!names.empty() && kMargin + 2 + column + support::width_of(names) <= kReportWidth) {
      out_ += fmt::format("{:>{}}  {:<{}}{}\n", live, kMargin, instruction.text, column, names);
      return;
    }
    add_columns(live, {instruction.text});
    if (names.empty()) return;
    for (const std::string& line :
         support::wrapped(names, kReportWidth - kMargin - 2 - kNamesColumn))
      out_ += fmt::format("{:{}}{}\n", "", kMargin + 2 + kNamesColumn, line);
  }

  // Quotes the lines that the instruction before did not already quote.
  void add_source(Lines lines) {
    for (const auto& [key, frame] : lines) {
      if (quoted_.contains(key)) continue;
      out_ += support::shortened(fmt::format("  ; {:<5} {}", line_label(frame), source_[frame]),
                                 kReportWidth);
      out_ += '\n';
    }
    if (!lines.empty()) quoted_ = std::move(lines);
  }

  void add_slot_names() {
    results::Strings names;
    names.reserve(slots_.size());
    for (const std::size_t slot : slots_)
      names.emplace_back(1, "xyzwt"[std::min(slot, kFirstTSlot)]);
    add_columns("", names);
  }

  results::Strings cells_of(const std::vector<Slot>& filled, const char* if_empty,
                            const auto& text_of) const {
    results::Strings cells(slots_.size(), if_empty);
    for (const Slot& slot : filled) {
      const auto column = std::ranges::find(slots_, slot.slot);
      if (column != slots_.end()) cells[column - slots_.begin()] = text_of(slot);
    }
    return cells;
  }

  void add_columns(const std::string& margin, const results::Strings& cells) {
    const std::size_t width = (kReportWidth - kMargin - 1) / cells.size() - 1;
    results::Strings lines;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const results::Strings parts = support::wrapped(cells[column], width);
      lines.resize(std::max(lines.size(), parts.size()));
      for (std::size_t level = 0; level < parts.size(); ++level) {
        lines[level].append(column * (width + 1) - support::width_of(lines[level]), ' ');
        lines[level] += parts[level];
      }
    }
    for (const std::string& line : lines) {
      out_ += fmt::format("{:>{}}  {}\n", &line == lines.data() ? margin : "", kMargin, line);
    }
  }

  const SourceLines& source_;
  std::vector<std::size_t> slots_;  // The numbers of the card's VLIW slots, if it has any.
  Lines quoted_;
  std::string out_;
};

}  // namespace

std::string listing_text(const results::Kernel& kernel, const results::Device& device,
                         const SourceLines& source) {
  return kernel.code ? Listing(device, source).text(*kernel.code) : "";
}

}  // namespace clscope::report
