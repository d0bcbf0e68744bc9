// Prepares code for scheduling: spills, the channels and shared registers that operations demand,
// and the removal of copies.
#pragma once

#include <map>

#include "frontend/vliw/code.h"

namespace clscope::frontend::vliw {

struct Spill {
  std::uint32_t offset = 0;  // In scratch.
  std::vector<std::uint32_t> lines;
  std::vector<TempId> pieces;  // The short-lived temps that stand in for it.
};

// Stores each of `spills` where it is computed, and loads it where it is used. Fills in their
// lines and pieces.
void insert_spills(Code& code, std::map<TempId, Spill>& spills);

// Narrows each temp's channels, with a move wherever two demands conflict.
void constrain_channels(Code& code);

// Lets an operation write its phi directly. Gives the temp that now stands for each temp.
std::vector<TempId> coalesce_phis(Code& code);

}  // namespace clscope::frontend::vliw
