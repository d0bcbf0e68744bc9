// The host threads that launches share.
#pragma once

#include <functional>

namespace clscope::sim {

// Calls `work` on this thread, and on up to `threads - 1` others that become free before that call
// returns. Returns once all calls have, and throws what the first to fail threw.
void run_on_threads(unsigned threads, const std::function<void()>& work);

}  // namespace clscope::sim
