// Program binaries. One holds the sources and options that the program was built from, with every
// file that they included, so any later release can load it and a damaged one cannot reach the
// simulator. The disk cache is what makes loading it quick.
#pragma once

#include <string>
#include <string_view>

#include "program/build.h"

namespace clscope::runtime {

// The request's target is left out, so the binary loads on any card.
std::string write_binary(const program::BuildRequest& request);
// Throws program::DecodeError.
program::BuildRequest read_binary(std::string_view bytes);

}  // namespace clscope::runtime
