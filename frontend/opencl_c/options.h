// Parses the option strings of clBuildProgram, clCompileProgram and clLinkProgram, before Clang
// runs. An option that OpenCL does not define throws BadOption.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace clscope::frontend {

class BadOption : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CompileOptions {
  std::vector<std::string> clang_arguments;
  unsigned language_version = 0;  // 120 for -cl-std=CL1.2; 0 when not given.
  bool optimise = true;
  bool flush_denormals = false;
};

CompileOptions parse_compile_options(const std::string& text);
void check_link_options(const std::string& text);

}  // namespace clscope::frontend
