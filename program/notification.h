// What a kernel that was compiled for --check tells the checks while it runs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "program/wave_code.h"

namespace clscope::program {

// The comments give each notice's values, which are the operands of its `notify` instruction.
enum class Notice : std::uint8_t {
  // These three are kernel errors.
  not_finite,        // The result, then the finite operands that made it.
  division_by_zero,  // The dividend.
  missing_return,
  // The others go to the launch's Observer.
  fence,  // kFencesLocal, kFencesGlobal or both.
  sub_group_barrier,
  // An asynchronous copy begins: its target, source, number of elements, stride in global memory,
  // bytes in an element, and event.
  copy_to_local,
  copy_to_global,
  copy_end,   // The accesses since the copy began were its own.
  copy_wait,  // The event.
};

struct Notification {
  Notice notice = Notice::fence;
  SiteId site = SiteId::none;
  std::vector<Type> types;  // Of its values.
  // The operation as the source has it, with {} for each operand; or the name of the function.
  std::string text;
  ValueId subject = kNone;  // If set, it is of no interest unless the kernel uses this value.
};

}  // namespace clscope::program
