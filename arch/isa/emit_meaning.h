// Puts an instruction's meaning into other wave code, as inline assembly and AMD's built-ins need.
#pragma once

#include "arch/isa/meaning.h"
#include "program/wave_builder.h"

namespace clscope::arch::isa {

// `sources` has a value of `wave` for each of the meaning's reads. Gives one for each of its
// writes.
std::vector<program::ValueId> emit_meaning(const Meaning& meaning,
                                           std::span<const program::ValueId> sources,
                                           program::WaveBuilder& wave);

}  // namespace clscope::arch::isa
