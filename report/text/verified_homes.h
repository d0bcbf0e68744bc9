//   Verified   41 ranges checked, 1 wrong; the machine code gives the same results
//
//   Wrong home  Place  Position  Wave  Lane  Expected  Found
//   sum         v4           17     0     3       0x6    0x0
#pragma once

#include <string>

#include "results/verified_homes.h"

namespace clscope::report {

std::string verification_text(const results::VerifiedHomes& verified);
std::string wrong_homes_table(const results::VerifiedHomes& verified);

}  // namespace clscope::report
