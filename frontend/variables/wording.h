// The words with which reports name a variable's places and explain them.
#pragma once

#include <string>

#include "frontend/variables/locations.h"
#include "frontend/variables/source_variables.h"
#include "program/build.h"

namespace clscope::frontend {

// Such as "v4..v7, s2". Neighbouring registers are joined, and a long list is cut short.
std::string describe_places(const Places& places);

// Why a value, as opposed to an object in memory, has the homes that it has.
std::string explain_value(const SourceVariable& source, const Places& places,
                          const program::Target& target);

// Where a memory object of the kernel is, and why, for a card that LLVM's back end compiles for.
program::Place place_object(const program::Kernel& kernel, std::uint32_t object);

// Such as "LDS 256..1279, all 32 banks".
std::string describe_lds(const program::MemoryObject& object, const program::Target& target);

}  // namespace clscope::frontend
