// One frame of one work-item, from which a question is asked.
#pragma once

#include "runtime/debug/scope_names.h"

namespace clscope::runtime::debug {

struct Viewpoint {
  DebuggedLaunch& launch;
  Lane lane;
  StackFrame frame;
};

}  // namespace clscope::runtime::debug
