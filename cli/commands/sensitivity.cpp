// clscope run --sensitivity
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "arch/catalogue.h"
#include "arch/keys.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/studies/batch.h"
#include "support/ranking.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

struct Resource {
  const char* name;
  std::vector<const char*> keys;  // Those that the card has are scaled together.
  double better = 2;              // The factor that should help.
};

std::vector<Resource> resources() {
  return {{"compute units", {"compute_units", "dispatch.max_waves_per_chip"}},
          {"engine clock", {"clock_mhz", "sustained_mhz"}},
          {"memory bandwidth", {"memory.mtps"}},
          {"memory latency", {"memory.latency_ns"}, 0.5},
          {"vector registers", {"registers.vector_kib_per_simd"}},
          {"wave slots",
           {"simd.max_waves", "dispatch.max_groups_per_cu", "dispatch.max_waves_per_chip"}},
          {"LDS size", {"lds.size_kib"}},
          {"LDS banks", {"lds.banks"}},
          {"T-units", {"vliw.transcendental_slots"}},
          {"load/store rate",
           {"load_store.lanes_per_clock", "load_store.coalesced_lanes_per_clock",
            "load_store.store_lanes_per_clock"}},
          {"L0 size", {"l0.size_kib"}},
          {"L1 size", {"l1.size_kib"}},
          {"L2 size", {"l2.size_kib"}},
          {"L2 bandwidth", {"l2.bytes_per_clock"}},
          {"Infinity Cache size", {"infinity_cache.size_kib"}},
          {"launch cost", {"dispatch.launch_ns", "dispatch.queued_launch_ns"}, 0.5}};
}

// Nothing if the card lacks the resource.
Changes scaled(const arch::Device& card, const Resource& resource, double factor) {
  Changes changes;
  for (const char* name : resource.keys) {
    const arch::Key& key = *arch::find_key(name);
    const double value =
        key.applies_to(card.core) ? support::parse_number(key.text(card)).value_or(0) : 0;
    if (value == 0) continue;
    const double result = std::holds_alternative<double>(key.value(card))
                              ? value * factor
                              : std::floor(value * factor);
    changes.emplace_back(name, fmt::format("{}", result));
    if (key.name == "lds.size_kib" && result < card.lds.max_group_kib) {
      changes.emplace_back("lds.max_group_kib", changes.back().second);
    }
  }
  return changes;
}

results::ScaledRun scaled_run(double factor, const results::Run& run, const results::Run& base) {
  if (run.error) return {.factor = factor, .error = run.error};
  return {factor, run.time_ns, std::round(1e4 * base.time_ns / run.time_ns) / 1e4};
}

}  // namespace

int sensitivity(const Arguments& arguments) {
  const Target target(arguments);
  check_outputs(arguments, target.input_files());
  const runtime::Settings& settings = arguments.settings;
  if (target.devices().size() != 1) throw UsageError("--sensitivity studies one card");
  if (settings.mode == runtime::Mode::fast)
    throw UsageError("--sensitivity needs times, which --mode fast leaves out");
  if (!(settings.trace + settings.capture).empty())
    throw UsageError("--sensitivity takes neither --trace nor --capture");
  const arch::Device card = arch::load_device(target.devices()[0], settings.changes);
  std::vector<Resource> present = resources();
  std::erase_if(present, [&](const Resource& each) { return scaled(card, each, 2).empty(); });
  std::vector<Changes> runs(1);
  for (const Resource& resource : present) {
    runs.push_back(scaled(card, resource, resource.better));
    runs.push_back(scaled(card, resource, 1 / resource.better));
  }
  const std::vector<RunOutcome> outcomes = run_all(target, arguments, runs);
  const results::Run& base = outcomes[0].run;
  if (base.error) {
    print_error("clscope: " + *base.error + "\n");
    return outcomes[0].status;
  }
  if (base.time_ns == 0) throw UsageError("no kernel was launched");

  results::Sensitivity study{
      .device = card.product, .time_ns = base.time_ns, .unknown_opcodes = unknown_opcodes_of(base)};
  for (std::size_t next = 1; const Resource& resource : present) {
    results::ScaledResource& record = study.resources.emplace_back();
    record.name = resource.name;
    for (const auto& [key, value] : runs[next]) record.keys.push_back(key);
    record.better = scaled_run(resource.better, outcomes[next++].run, base);
    record.worse = scaled_run(1 / resource.better, outcomes[next++].run, base);
  }
  study.resources = support::largest_first(
      study.resources,
      [](const results::ScaledResource& each) { return each.better.speed.value_or(0); });
  publish(std::move(study), arguments);
  return support::interruption() != 0 ? 128 + support::interruption() : 0;
}

}  // namespace clscope::cli
