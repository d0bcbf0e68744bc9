// The tie between the accesses of the wave code and the machine instructions that perform them.
//
// Timing sees an access only through such an instruction, in the same block. So each byte of each
// access must belong to exactly one instruction, or be listed as needing none.
#pragma once

#include <string>
#include <vector>

#include "program/machine_code.h"

namespace clscope::program {

// For each lane.
inline std::uint16_t bytes_of(const Access& access) { return access.element_bytes * access.count; }

// For each of WaveCode::accesses, the block that makes it.
std::vector<BlockId> blocks_of_accesses(const WaveCode& code);

// What no instruction performs, and MachineCode::omitted does not list.
std::vector<AccessPart> uncovered_parts(const WaveCode& code, const MachineCode& machine);

// A sentence for each breach of the rule, and for each instruction that moves bytes of no access.
std::vector<std::string> coverage_faults(const WaveCode& code, const MachineCode& machine);

}  // namespace clscope::program
