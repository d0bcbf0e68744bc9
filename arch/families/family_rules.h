// What sets TeraScale, GCN and RDNA apart, beyond the numbers that a device file can change. Each
// family fills in this one struct in a file of its own, and other code asks for a rule, never for
// the family. A rule that a family leaves out is false or 0.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace clscope::arch {

// The value of the key `core`: which family a card belongs to.
enum class Core : std::uint8_t { terascale, gcn, rdna };
inline constexpr std::array kCores = {Core::terascale, Core::gcn, Core::rdna};

struct FamilyRules {
  std::string_view key_value;  // As a device file spells it: "terascale".
  std::string_view title;      // As a sentence spells it: "TeraScale".

  struct InstructionSet {
    // Code is bundles of operations, grouped into clauses. Our own packer makes it, not LLVM.
    bool is_vliw;
    // The processors that LLVM's back end compiles for. Empty when `llvm_mcpu` is only a label.
    std::span<const std::string_view> llvm_processors;
    std::uint32_t only_wave_size;  // 0 when there is a choice.
    std::uint32_t dwords_per_register;
    std::uint32_t addressable_lds_kib;  // 0 when only the LDS's size limits it.
  } instruction_set;

  // What decides how many waves are resident.
  struct Residency {
    std::uint32_t cus_per_wgp;        // 1 where compute units are not paired.
    std::uint32_t only_simds_per_cu;  // 0 when the key `simd.per_cu` says.
    // A register of a wave64 takes the room of two of a wave32, so half as many make a granule.
    bool wave64_halves_register_granule;
    // Otherwise a group of one wave needs no barrier, and so none of the slots that groups take.
    bool every_group_takes_a_slot;
    // Otherwise a wave's slot and registers are held until its whole group has ended.
    bool waves_free_their_own_resources;
  } residency;

  // How a compute unit issues instructions. The rules from `simds_take_turns` on do not apply to
  // VLIW code, whose bundles all take the same time.
  struct Issue {
    bool scalar_alu_per_simd;  // Otherwise a compute unit's SIMDs share one.
    // One issue stage visits the SIMDs in rotation, so a wave issues once in `simd.per_cu` clocks.
    // Otherwise each SIMD issues in every clock.
    bool simds_take_turns;
    // A wave64 runs as two halves, and a half with no active lane is left out.
    bool skips_idle_half_wave;
    bool hints_take_issue_slots;         // s_nop, s_clause, s_delay_alu and their like.
    std::uint32_t saveexec_issue_slots;  // Of s_and_saveexec and its like.
    // Transcendentals go to a unit of their own, and the vector ALU can do other work meanwhile.
    bool has_transcendental_unit;
    std::uint32_t fp64_adds_per_fma;     // How many fp64 adds take the time of one multiply-add.
    std::uint32_t division_step_passes;  // Of v_div_scale_f32 and v_div_fixup_f32.
    // What the deeper pipelines of long operations add to `alu.latency_clocks`.
    std::uint32_t transcendental_extra_clocks;
    std::uint32_t fp64_extra_clocks;
  } issue;

  struct Memory {
    bool has_l0;  // Otherwise L1 is the first cache.
    // The L1 between L0 and L2 does not hold a read for a line that is still on its way, but sends
    // it on to L2.
    bool l1_passes_pending_reads;
    // The vector ALU itself executes LDS operations, so a bank conflict stalls the whole SIMD.
    // Otherwise they are queued, and their operands cross a bus to the LDS.
    bool lds_is_in_alu_pipeline;
    // A wave waits for its stores with the counter of its loads.
    bool stores_count_as_loads;
    std::uint32_t load_data_delay_clocks;  // Between a load's addresses and the start of its data.
    std::uint32_t scratch_interleave_bytes;  // Of one lane's, before the next lane's.
    bool atomics_take_complete_path;
    bool writes_bypass_l2;  // So L2 too goes stale when a kernel writes.
  } memory;

  // What AMD's OpenCL driver reports and allows on the family's cards.
  struct Driver {
    std::uint32_t max_allocation_percent;  // Of the memory, for one buffer.
    // 0 when constant data is ordinary memory, and so as large as any buffer.
    std::uint32_t constant_buffer_bytes;
    std::uint32_t max_write_images;
    std::uint32_t max_image_side;
    std::uint32_t native_vector_bytes;  // CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR.
    bool reports_global_cache;
  } driver;
};

extern const FamilyRules kTeraScale;
extern const FamilyRules kGcn;
extern const FamilyRules kRdna;

inline const FamilyRules& rules_of(Core core) {
  constexpr std::array kRules = {&kTeraScale, &kGcn, &kRdna};
  return *kRules[static_cast<std::size_t>(core)];
}

inline std::string_view name_of(Core core) { return rules_of(core).key_value; }

}  // namespace clscope::arch
