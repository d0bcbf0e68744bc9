#include "sim/timing/launch_job.h"

#include "sim/analysis/explain.h"

namespace clscope::sim::timing {

LaunchJob::LaunchJob(const arch::Device& device, Chip& chip, EstimateCache& estimates,
                     RepeatCache& repeats, const KernelCache::Entry& kernel, const Launch& launch,
                     const TimingOptions& options)
    : device_(device),
      chip_(chip),
      estimates_(estimates),
      repeats_(repeats),
      is_estimate_(options.estimate),
      may_reuse_repeats_(!options.estimate && options.sampling),
      hash_(EstimateCache::hash_of(kernel.code->serial, launch, options)),
      launch_(device, launch, kernel.code, options.details),
      sampler_(device, chip, launch_, options) {}

bool LaunchJob::start(Tick time, bool is_alone, bool was_queued) {
  const EstimateCache::Key key = estimates_.note_launch(hash_, was_queued);
  if (is_estimate_ && is_alone) {
    key_ = key;
    if (const LaunchTiming* earlier = estimates_.find(key)) {
      reused_ = *earlier;
      reused_->reused = true;
      cycles_ = earlier->cycles;
      return false;
    }
  }
  if (may_reuse_repeats_ && is_alone) {
    reused_ = repeats_.reuse(ticket_.emplace(key.with_history), launch_, execution_);
    if (reused_) {
      cycles_ = reused_->cycles;
      return false;
    }
  }
  repeats_.update_caches();
  chip_.start(launch_, sampler_, time, was_queued);
  return true;
}

void LaunchJob::leave_chip() {
  totals_ = sampler_.finish(execution_);
  chip_.invalidate_writes_of(launch_);
  cycles_ = (launch_.end - launch_.start + totals_.untimed + kClock - 1) / kClock;
}

// It loses the time for which the other's waves would fill the chip.
void LaunchJob::give_way_to(const LaunchJob& other) {
  const double waves_of_full_chip = other.launch_.occupancy.waves_per_cu * device_.compute_units;
  cycles_ += std::llround(other.totals_.wave_ticks / waves_of_full_chip / kClock);
}

void LaunchJob::take_results(bool is_alone, ExecutionResult& execution, LaunchTiming& timing) {
  timing = reused_ ? std::move(*reused_) : analysis::explain(device_, launch_, totals_, cycles_);
  if (key_ && is_alone && execution_.completed && execution_.errors.empty())
    estimates_.store(*key_, timing);
  if (ticket_ && has_overlapped_) {
    repeats_.forget(ticket_->key);
  } else if (ticket_ && !reused_ && execution_.completed) {
    repeats_.store(std::move(*ticket_), launch_, timing);
  }
  execution = std::move(execution_);
}

}  // namespace clscope::sim::timing
