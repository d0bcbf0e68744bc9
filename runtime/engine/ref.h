// Shared ownership. Memory, executables, queues and events live for as long as the host or an
// unfinished command refers to them.
#pragma once

#include <memory>

namespace clscope::runtime {

template <class T>
using Ref = std::shared_ptr<T>;

}  // namespace clscope::runtime
