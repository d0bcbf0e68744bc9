#include "sim/timing/cu/barrier.h"

#include "sim/timing/cu/wave.h"

namespace clscope::sim::timing {

void Barrier::arrive(Wave& wave, EventQueue& events) {
  waiting_.push_back(&wave);
  open_if_complete(wave.time, events);
}

void Barrier::leave(Tick time, EventQueue& events) {
  --running_;
  open_if_complete(time, events);
}

void Barrier::give_up(Tick time, EventQueue& events) {
  running_ = waiting_.size();
  open_if_complete(time, events);
}

void Barrier::open_if_complete(Tick time, EventQueue& events) {
  if (waiting_.size() != running_) return;
  for (const Wave* wave : waiting_) time = std::max(time, wave->time);
  time += latency_;
  for (Wave* wave : waiting_) {
    OpTally& tally = wave->launch->tally_of(*wave->op);
    ++tally.runs;
    tally.elapsed += time - wave->time;
    tally.waited += time - wave->time;
    wave->alu_claim.give_up_priority();
    wave->advance_to(time, Cause::barrier, wave->op->site);
    wave->op = &wave->launch->code->ops[TimedKernel::kNextBlock];
    events.push(*wave, time);
  }
  waiting_.clear();
}

}  // namespace clscope::sim::timing
