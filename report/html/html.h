// The interactive report: one file that holds its data, script and style, and works offline.
#pragma once

#include "results/document.h"

namespace clscope::report {

// The JSON that the page draws. A run of very many kernels keeps those that took longest, so that
// the file stays small.
std::string page_data(results::Document document);

// If `kernels` names any, the page has only those.
std::string html_page(results::Document document, const results::Strings& kernels = {});

// The files of report/html/page, joined by the build, with "{results}" in place of the data.
std::string_view page_template();

}  // namespace clscope::report
