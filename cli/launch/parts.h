// The readers of a launch file's tables.
#pragma once

#include "cli/launch/launch_file.h"
#include "cli/launch/node.h"

namespace clscope::cli::launch {

Buffer read_buffer(const Node& table);
Buffer read_image(const Node& table);
Argument read_argument(const Node& value, const std::vector<Buffer>& buffers);
ElementType read_type(const Node& place, const std::string& name);

}  // namespace clscope::cli::launch
