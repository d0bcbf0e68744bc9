// The parts of the reader: each turns one table or value of a launch file into its typed form.
#pragma once

#include "runtime/launch_file/launch_file.h"
#include "runtime/launch_file/node.h"

namespace clscope::launch_file {

// They stand at the top of the file, and in each [[link]] table.
inline constexpr std::array kKeysOfSource = {"source",  "code",    "name",
                                             "options", "headers", "included"};

void read_program(const Node& top, const Origin& origin, LaunchFile& file);
Buffer read_buffer(const Node& table);
Buffer read_image(const Node& table);
Argument read_argument(const Node& value, const std::vector<Buffer>& buffers);
ElementType read_type(const Node& place, const std::string& name);

}  // namespace clscope::launch_file
