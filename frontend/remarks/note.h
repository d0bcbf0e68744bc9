// A remark as it is first made: at one of LLVM's debug locations, before that has become a site.
#pragma once

#include <string>

#include "program/program.h"

namespace llvm {
class DILocation;
}

namespace clscope::frontend {

struct RemarkNote {
  std::string kernel;
  const llvm::DILocation* location = nullptr;  // Null if it concerns the whole kernel.
  program::Remark remark;                      // Without its site.
  bool is_warning = false;                     // The source asked for something and did not get it.
};

}  // namespace clscope::frontend
