// Results as text, at most 100 columns wide. Each report leads with its answer.
#pragma once

#include <span>

#include "report/text/style.h"
#include "results/document.h"

namespace clscope::report {

// The report that suits the document. That of a run ends with its errors.
std::string text_report(const results::Document& document, const Style& style = {});

std::string text_of(const results::Run& run, const Style& style = {});  // Without its errors.
std::string text_of(std::span<const results::Error> errors, const Style& style = {});
// Such as "race in kernel 'scan', line 12".
std::string headline_of(const results::Error& error);
std::string text_of(const results::Inspection& inspection);
std::string text_of(const results::Comparison& comparison);
std::string text_of(const results::Sweep& sweep);
std::string text_of(const results::Sensitivity& study);
// Cards that have sheets stand side by side in full; others make a list.
std::string text_of(const results::DeviceList& list);

}  // namespace clscope::report
