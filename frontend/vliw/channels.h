// Runs before scheduling, and records which channels each virtual register may be given. A fetch or
// a store works on the channels of one GPR, and a double's two halves must lie in xy or zw.
#pragma once

#include "frontend/vliw/code.h"

namespace clscope::frontend::vliw {

// Applies every operation's demands. Where two conflict, it inserts a move.
void constrain_channels(VliwCode& code);

// Limits a virtual register to the given channels, and its partner to the ones beside them. Returns
// false, and changes nothing, if that would leave it none.
bool narrow_channels(VliwCode& code, VregId id, std::uint8_t channels);

}  // namespace clscope::frontend::vliw
