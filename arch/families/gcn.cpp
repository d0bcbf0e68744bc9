// GCN (HD 7000 to Radeon VII). A compute unit has four SIMDs of 16 lanes, which take turns to issue
// and share one scalar ALU. A wave of 64 lanes issues at most once in four clocks.
#include "arch/families/family_rules.h"

namespace clscope::arch {
namespace {

constexpr std::string_view kGcnProcessors[] = {"gfx600", "gfx601", "gfx602", "gfx700", "gfx701",
                                               "gfx702", "gfx703", "gfx704", "gfx705", "gfx801",
                                               "gfx802", "gfx803", "gfx805", "gfx810", "gfx900",
                                               "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"};

}  // namespace

constinit const FamilyRules kGcn = {
    .key_value = "gcn",
    .title = "GCN",
    .instruction_set = {.is_vliw = false,
                        .llvm_processors = kGcnProcessors,
                        .only_wave_size = 64,
                        .dwords_per_register = 1,
                        .addressable_lds_kib = 64},
    .residency = {.cus_per_wgp = 1,
                  .wave64_halves_register_granule = false,
                  .every_group_takes_a_slot = false,
                  .waves_free_their_own_resources = true},
    .issue = {.scalar_alu_per_simd = false,
              .simds_take_turns = true,
              .skips_idle_half_wave = false,
              .hints_take_issue_slots = true,
              .saveexec_issue_slots = 2,
              .has_transcendental_unit = false,
              .fp64_adds_per_fma = 2,
              .division_step_passes = 4,
              .transcendental_extra_clocks = 0,
              .fp64_extra_clocks = 0},
    .memory = {.has_l0 = false,
               .lds_is_in_alu_pipeline = false,
               .stores_count_as_loads = true,
               .load_data_delay_clocks = 0,
               .scratch_interleave_bytes = 4,
               .atomics_take_complete_path = false,
               .writes_bypass_l2 = false},
    .driver = {.max_allocation_percent = 85,
               .max_write_images = 64,
               .max_image_side = 16384,
               .native_vector_bytes = 4,
               .reports_global_cache = true},
};

}  // namespace clscope::arch
