// Turns the records that printf left in its buffer into text.
#pragma once

#include <functional>
#include <string>

#include "program/program.h"

namespace clscope::sim {

class LaunchState;

std::string printf_output(const LaunchState& launch);

// The text of one call. `values` is its record, after the index.
using StringAt = std::function<std::string(std::uint64_t address)>;
std::string printf_text(const program::PrintfCall& call, const std::byte* values,
                        const StringAt& string_at);

}  // namespace clscope::sim
