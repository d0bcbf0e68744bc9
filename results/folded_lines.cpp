#include "results/folded_lines.h"

#include <cmath>

namespace clscope::results {
namespace {

void add_to(LineCycles& sum, const LineCycles& part) {
  sum.cycles += part.cycles;
  for (const auto& [cause, cycles] : part.causes) {
    const auto known =
        std::ranges::find(sum.causes, cause, &std::pair<std::string, std::uint64_t>::first);
    (known != sum.causes.end() ? *known : sum.causes.emplace_back(cause, 0)).second += cycles;
  }
  sum.wave_instructions += part.wave_instructions;
  if (sum.wave_instructions > 0)
    sum.active_lanes +=
        (part.active_lanes - sum.active_lanes) * part.wave_instructions / sum.wave_instructions;
}

}  // namespace

void fold_many_lines(Timing& timing) {
  constexpr std::size_t kMostLines = 256;
  if (timing.lines.size() <= kMostLines) return;
  std::vector<LineCycles> folded;
  for (LineCycles& each : timing.lines) {
    if (!folded.empty() && folded.back().line == each.line) {
      add_to(folded.back(), each);
    } else {
      folded.emplace_back(std::move(each)).stack.reset();
    }
  }
  for (LineCycles& each : folded) each.active_lanes = std::round(each.active_lanes * 1e4) / 1e4;
  timing.lines = std::move(folded);
}

}  // namespace clscope::results
