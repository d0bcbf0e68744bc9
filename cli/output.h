// Where a command's results go: the files that its options name, and the terminal.
#pragma once

#include "cli/arguments.h"
#include "report/text/style.h"
#include "results/document.h"

namespace clscope::cli {

void print(std::string_view text);
void print_error(std::string_view text);

// For text that goes to this file descriptor.
report::Style style_for(int descriptor, const Arguments& arguments,
                        const results::Strings& kernels = {});

// Refuses output files that cannot be written, or that are among the inputs.
void check_outputs(const Arguments& arguments, std::vector<std::string> inputs = {});
bool writes_to_standard_output(const Arguments& arguments);
std::string csv_path(const Arguments& arguments);  // Empty without --csv.

// Writes a document in every form that was asked for, and its text unless it was told not to.
// If `kernels` names any, the text and the HTML report have only those.
void publish(results::Document document, const Arguments& arguments,
             const results::Strings& kernels = {});

}  // namespace clscope::cli
