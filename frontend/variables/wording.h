// The text with which reports name a variable's places and explain them. homes.cpp decides the
// places, and calls these.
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

// Such as "LDS 256..1279, all 32 banks".
std::string describe_lds(const program::MemoryObject& object, const program::Target& target);

}  // namespace clscope::frontend
