// Checks what users make of a card: that its keys fit together, and whether the compiler can follow
// a change.
#pragma once

#include "arch/device.h"
#include "arch/keys.h"

namespace clscope::arch {

// Throws DeviceError with the rule that the card breaks.
void check_possible(const Device& device);

// Call it when the user changes a key. If LLVM will go on compiling as for the real chip, this says
// so in Device::held_fixed.
void note_change(Device& device, const Key& key);

}  // namespace clscope::arch
