// Two values of the wave code may agree in every sample and still differ for some rare input. The
// optimiser has merged most values that are truly equal, so those that are left alike although they
// are computed differently are suspect: a register with their samples could hold either.
#pragma once

#include <unordered_set>

#include "frontend/homes/wave_samples.h"

namespace clscope::frontend::homes {

std::unordered_set<Word> find_look_alikes(const program::WaveCode& code, const WaveSamples& wave,
                                          const SamplePool& pool);

}  // namespace clscope::frontend::homes
