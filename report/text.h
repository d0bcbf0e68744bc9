// Results as text, at most 100 columns wide. Each report leads with its answer.
#pragma once

#include "report/json.h"

namespace clscope::report {

// The report that suits the document's "command".
std::string text_report(View document);

std::string run_text(View run);
std::string errors_text(View errors);
std::string inspect_text(View inspection);
std::string compare_text(View comparison);
std::string sweep_text(View sweep);
std::string sweep_csv(View sweep);
std::string sensitivity_text(View study);
// Records that have all their keys stand side by side in full; others make a list.
std::string devices_text(View devices);
std::string devices_csv(View devices);

}  // namespace clscope::report
