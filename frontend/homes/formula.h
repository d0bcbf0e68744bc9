// An instruction as a line of source, such as "sum = a * b + sum".
#pragma once

#include <functional>
#include <string>

#include "arch/isa/assembly.h"

namespace clscope::frontend::homes {

// The name of what a place holds before the instruction, or after it; empty if it has none. The
// places are named as in PlaceNames.
using NameOf = std::function<std::string(const std::vector<std::string>& places, bool is_after)>;

// Both give nothing if no operand has a name. The others keep the names of their registers.
std::string gcn_formula(const std::string& text, const arch::isa::Chip& chip,
                        const NameOf& name_of);
std::string terascale_formula(const std::string& text, const NameOf& name_of);

}  // namespace clscope::frontend::homes
