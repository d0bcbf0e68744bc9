// The built-in functions that an expression may call, apart from the work-item functions. They are
// computed on the host, so the last bits of a result may differ from the kernel's.
#pragma once

#include "runtime/debug/expression/operators.h"

namespace clscope::runtime::debug {

// Throws DebugError.
Term call_function(Operators& operators, const std::string& name,
                   const std::vector<Term>& arguments);

}  // namespace clscope::runtime::debug
