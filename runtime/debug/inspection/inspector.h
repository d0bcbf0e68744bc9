// Answers the questions about a launch that has stopped. It moves nothing.
#pragma once

#include "runtime/debug/control/session.h"

namespace clscope::runtime::debug {

// For the verbs from Verb::status on. Throws DebugError.
Answer inspect(DebuggedLaunch& launch, const Session& session, Standing& standing,
               const Request& request);

Stop describe_stop(DebuggedLaunch& launch, const Session& session, const Client& client,
                   const Halt& halt);

}  // namespace clscope::runtime::debug
