// TeraScale (HD 4000 to HD 6000). A compute unit is one SIMD of VLIW cores, on which two waves
// alternate. It has no scalar ALU, and most of its writes and atomics go round the caches.
#include "arch/families/family_rules.h"

namespace clscope::arch {

constinit const FamilyRules kTeraScale = {
    .key_value = "terascale",
    .title = "TeraScale",
    .instruction_set = {.is_vliw = true, .dwords_per_register = 4},
    .residency = {.cus_per_wgp = 1,
                  .only_simds_per_cu = 1,
                  .wave64_halves_register_granule = false,
                  .every_group_takes_a_slot = true,
                  .waves_free_their_own_resources = false},
    .issue = {.scalar_alu_per_simd = false},
    .memory = {.has_l0 = false,
               .lds_is_in_alu_pipeline = true,
               .stores_count_as_loads = false,
               .load_data_delay_clocks = 0,
               .scratch_interleave_bytes = 16,
               .atomics_take_complete_path = true,
               .writes_bypass_l2 = true},
    .driver = {.max_allocation_percent = 25,
               .constant_buffer_bytes = 65536,
               .max_write_images = 8,
               .max_image_side = 8192,
               .native_vector_bytes = 16,
               .reports_global_cache = false},
};

}  // namespace clscope::arch
