// What makes a card possible, and which changes LLVM's back end cannot follow.
#pragma once

#include "arch/device.h"
#include "arch/keys.h"

namespace clscope::arch {

// Throws DeviceError with the rule that the card breaks.
void check_rules(const Device& device);

// The user changed this key: adds to Device::held_fixed what the machine code keeps as it was.
void note_change(Device& device, const Key& key);

}  // namespace clscope::arch
