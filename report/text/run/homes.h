// A kernel's variables in brief: grouped by home, with each reason given once.
//
//   Home             Variables
//   scalar-register  a (s4..s5), n (s2): an argument is the same for every work-item, so ...
//   vram             *a: its accesses go by the vector path, through the first-level cache and L2
#pragma once

#include "report/text/kernel.h"

namespace clscope::report {

// If that would be long, it has only names, and the reasons for scratch and indexed registers.
std::string variables_by_home(KernelVariables kernel, const Style& style);

}  // namespace clscope::report
