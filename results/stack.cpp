#include "results/stack.h"

namespace clscope::results {

std::optional<Stack> stack_record(const program::Stack& stack) {
  if (stack.empty()) return std::nullopt;
  Stack record;
  record.reserve(stack.size());
  for (const program::Frame& frame : stack) {
    record.push_back({.file = frame.file, .line = frame.line, .function = frame.function});
    if (!frame.header.empty()) record.back().header = frame.header;
    if (frame.text_line != 0) record.back().text_line = frame.text_line;
  }
  return record;
}

}  // namespace clscope::results
