// What --kernel does: it narrows a report to some kernels, by name.
#pragma once

#include "results/document.h"

namespace clscope::report {

// A sentence on the first of the names that no kernel of the results has, with a suggestion or the
// names that there are. Empty if all are known.
std::string unknown_kernel_message(const results::Document& document,
                                   const results::Strings& names);
std::string unknown_kernel_message(const results::Run& run, const results::Strings& names);

// Drops the summaries of the other kernels, and the findings for the whole program. Totals stay.
// Nothing is dropped if no kernel has one of the names.
void keep_kernels(results::Document& document, const results::Strings& names);

}  // namespace clscope::report
