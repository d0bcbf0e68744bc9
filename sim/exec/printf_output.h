// Turns the records that printf left in its buffer into text.
#pragma once

#include <string>

namespace clscope::sim {

class LaunchState;

std::string printf_output(const LaunchState& launch);

}  // namespace clscope::sim
