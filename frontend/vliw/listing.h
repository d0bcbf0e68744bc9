// The back end's last stage: writes the scheduled and allocated code as the program::MachineCode
// that timing and listings read, and adds the control-flow instruction that ends each block.
#pragma once

#include "frontend/vliw/allocator.h"

namespace clscope::frontend::vliw {

program::MachineCode write_machine_code(const program::WaveCode& wave, const VliwCode& code,
                                        const BundleSchedule& schedule,
                                        const Allocation& allocation);

}  // namespace clscope::frontend::vliw
