// Writes scheduled, allocated code as the machine code that timing and listings read.
#pragma once

#include "frontend/vliw/allocator.h"

namespace clscope::frontend::vliw {

program::MachineCode write_machine_code(const program::WaveCode& wave, const Code& code,
                                        const Schedule& schedule, const Allocation& allocation);

// Where an operand's value is. Its home is `unknown` for a temp that nothing computes.
program::Place place_of(Operand operand, const Code& code, const Allocation& allocation);

}  // namespace clscope::frontend::vliw
