// The parts that several text reports share. `kernel` is a kernel's record, or a launch's.
#pragma once

#include "report/json.h"
#include "report/table.h"

namespace clscope::report {

std::string occupancy_text(View occupancy);
std::string resources_text(View kernel);
std::string homes_text(View variable);  // "scalar-register -> vram"
std::string variables_table(View kernel, std::size_t most);
// What the card's description leaves uncertain: settings that the compiler could not follow.
std::string device_notes(View device);

// The homes of the variables of several builds of one kernel, a column for each.
Table homes_side_by_side(const std::vector<std::string>& labels, const std::vector<View>& kernels,
                         bool only_differences);

class SourceLines {
 public:
  explicit SourceLines(View source);
  std::string operator[](double line) const;  // Without its indentation.

 private:
  std::vector<std::string> lines_;
};

// Machine code among its source lines. TeraScale's bundles have a column for each slot.
std::string listing_text(View kernel, View device, const SourceLines& source);

}  // namespace clscope::report
