// Which ranges have been compared, and which were wrong.
#pragma once

#include <optional>
#include <vector>

#include "program/program.h"
#include "results/verified_homes.h"

namespace clscope::sim {

// A range's first failure.
struct Mismatch {
  std::uint32_t position = 0;
  std::uint32_t wave = 0;
  std::uint32_t lane = 0;
  std::uint32_t expected = 0;
  std::uint32_t found = 0;
};

struct Verdict {
  const program::Variable* variable = nullptr;
  const program::HomeRange* range = nullptr;
  bool is_checked = false;
  std::optional<Mismatch> mismatch;
};

// One for each range of each of a kernel's variables, in order.
class Verdicts : public std::vector<Verdict> {
 public:
  explicit Verdicts(const program::Kernel& kernel) : kernel_(kernel) {
    for (const program::Variable& variable : kernel.variables) {
      for (const program::HomeRange& range : variable.ranges) push_back({&variable, &range});
    }
  }

  void write_to(results::VerifiedHomes& verified) const {
    verified.variables.resize(kernel_.variables.size());
    for (const Verdict& verdict : *this) {
      const std::uint64_t index = verdict.variable - kernel_.variables.data();
      ++verified.variables[index].ranges;
      if (!verdict.is_checked) continue;
      ++verified.variables[index].checked;
      ++verified.checked;
      if (const std::optional<Mismatch>& at = verdict.mismatch) {
        verified.wrong_ranges.push_back({index, verdict.variable->name + verdict.range->part,
                                         verdict.range->place, at->position, at->wave, at->lane,
                                         at->expected, at->found});
      }
    }
    verified.wrong = verified.wrong_ranges.size();
  }

 private:
  const program::Kernel& kernel_;
};

}  // namespace clscope::sim
