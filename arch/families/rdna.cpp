// RDNA (RX 5000 on). Two compute units make a work-group processor (WGP). Each SIMD has 32 lanes
// and its own scalar ALU, issues in every clock, and runs waves of 32 or 64 lanes.
#include "arch/families/family_rules.h"

namespace clscope::arch {
namespace {

constexpr std::string_view kRdnaProcessors[] = {
    "gfx1010", "gfx1011", "gfx1012", "gfx1030", "gfx1031", "gfx1032", "gfx1033",
    "gfx1034", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103",
    "gfx1150", "gfx1151", "gfx1152", "gfx1200", "gfx1201"};

}  // namespace

constinit const FamilyRules kRdna = {
    .key_value = "rdna",
    .title = "RDNA",
    .instruction_set = {.is_vliw = false,
                        .llvm_processors = kRdnaProcessors,
                        .dwords_per_register = 1,
                        .addressable_lds_kib = 64},
    .residency = {.cus_per_wgp = 2,
                  .wave64_halves_register_granule = true,
                  .every_group_takes_a_slot = false,
                  .waves_free_their_own_resources = true},
    .issue = {.scalar_alu_per_simd = true,
              .simds_take_turns = false,
              .skips_idle_half_wave = true,
              .hints_take_issue_slots = false,
              .saveexec_issue_slots = 1,
              .has_transcendental_unit = true,
              .fp64_adds_per_fma = 1,
              .division_step_passes = 1,
              .transcendental_extra_clocks = 2,
              .fp64_extra_clocks = 2},
    .memory = {.has_l0 = true,
               .l1_passes_pending_reads = true,
               .lds_is_in_alu_pipeline = false,
               .stores_count_as_loads = false,
               .load_data_delay_clocks = 1,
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
