// Each gives the exit status, and throws std::runtime_error for a mistake in its input.
#pragma once

#include "cli/arguments.h"
#include "report/json.h"

namespace clscope::cli {

int run(const Arguments& arguments);
int sensitivity(const Arguments& arguments);
int inspect(const Arguments& arguments);
int compare(const Arguments& arguments);
int sweep(const Arguments& arguments);
int merge(const Arguments& arguments);
int devices(const Arguments& arguments);
int keys(const Arguments& arguments);
int render(const Arguments& arguments);
int help(const Arguments& arguments);

// Refuses output files that cannot be written, or that are among the inputs.
void check_outputs(const Arguments& arguments, std::vector<std::string> inputs = {});
bool writes_to_standard_output(const Arguments& arguments);
// Writes a document in every form that was asked for, and its text unless it was told not to.
void publish(const report::json::value& document, const Arguments& arguments);
void print(std::string_view text);
void print_error(std::string_view text);

}  // namespace clscope::cli
