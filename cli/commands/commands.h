// The commands of clscope. Each gives its exit status, and throws std::runtime_error for a mistake
// in its input.
#pragma once

#include "cli/arguments.h"

namespace clscope::cli {

int run(const Arguments& arguments);
int sensitivity(const Arguments& arguments);
int debug_target(const Arguments& arguments);
int serve_playground(const Arguments& arguments);
int inspect(const Arguments& arguments);
int compare(const Arguments& arguments);
int sweep(const Arguments& arguments);
int merge(const Arguments& arguments);
int devices(const Arguments& arguments);
int keys(const Arguments& arguments);
int report_again(const Arguments& arguments);
int help(const Arguments& arguments);

}  // namespace clscope::cli
