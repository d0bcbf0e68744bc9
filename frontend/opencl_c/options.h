// Parses the option strings of clBuildProgram, clCompileProgram and clLinkProgram, before Clang
// runs. An option that neither OpenCL nor AMD's driver defines throws BadOption.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "program/build.h"

namespace clscope::frontend {

class BadOption : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CompileOptions {
  std::vector<std::string> clang_arguments;
  unsigned language_version = 0;  // 120 for -cl-std=CL1.2; 0 when not given.
  bool is_cxx = false;            // C++ for OpenCL, on top of that version.
  bool optimise = true;
  bool flush_denormals = false;
  std::vector<std::string> native_functions;      // From -fuse-native; "all" stands for each.
  std::optional<std::string> temporaries_prefix;  // From -save-temps.
  std::string warnings;                           // For the build log.
};

CompileOptions parse_compile_options(const std::string& text, const program::Target& target);
CompileOptions parse_link_options(const std::string& text, const program::Target& target);

}  // namespace clscope::frontend
