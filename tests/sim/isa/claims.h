// Changes what a launch's kernel claims, before it is verified.
#pragma once

#include <string>

#include "sim/isa/verify/verify_homes.h"
#include "tests/kernels/compiled.h"

namespace clscope::tests {

// The launch with another first kernel.
sim::Launch with_kernel(sim::Launch launch, program::Kernel kernel);

// For a TeraScale card. In place of the source's variables, the kernel gets one for each value and
// each memory object, with all that the back end says of where it is.
program::Kernel with_all_claims(program::Kernel kernel, const std::string& card);

// Empty if the group was stepped to its end, with the same results and no wrong range.
std::string faults_of(const results::VerifiedHomes& verified);

}  // namespace clscope::tests
