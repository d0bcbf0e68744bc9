// The interactive report: one file that holds its data, script and style, and works offline.
#pragma once

#include "report/json.h"

namespace clscope::report {

std::string html_page(const json::value& document);

}  // namespace clscope::report
