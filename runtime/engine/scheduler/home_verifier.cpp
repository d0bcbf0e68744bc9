#include "runtime/engine/scheduler/home_verifier.h"

#include "report/text/verified_homes.h"
#include "runtime/engine/scheduler/simulator.h"
#include "sim/isa/verify/verify_homes.h"

namespace clscope::runtime {

void verify_first_launch(KernelLaunch& work, Watchdog& watchdog, HostInterface& host) {
  work.verified_homes.reset();
  if (!work.executable->verified.insert(work.launch.kernel).second) return;
  const Watchdog::Watch watch(watchdog, &work);
  results::VerifiedHomes verified;
  {
    const Simulating simulating;
    verified = sim::verify_homes(work.launch);
  }
  if (verified.wrong != 0 || verified.difference) {
    host.warn("clscope's account of kernel '" + work.kernel().name +
              "' is wrong: " + report::verification_text(verified));
  }
  work.verified_homes = std::make_shared<const results::VerifiedHomes>(std::move(verified));
}

}  // namespace clscope::runtime
