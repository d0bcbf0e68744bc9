// Sweeps and lists of cards as CSV files for spreadsheets. Text that a spreadsheet would take for a
// formula gains an apostrophe.
#pragma once

#include "results/document.h"

namespace clscope::report {

std::string csv_of(const results::Sweep& sweep);
std::string csv_of(const results::DeviceList& list);

}  // namespace clscope::report
