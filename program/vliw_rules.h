// What the VLIW packer must know of a TeraScale card. arch/keys.cpp describes each field.
#pragma once

#include <cstdint>

namespace clscope::program {

struct VliwRules {
  std::uint32_t vector_slots = 4;
  std::uint32_t transcendental_slots = 1;  // With none, the vector slots join up to do their work.
  bool vector_slots_multiply = false;
  bool vector_slots_convert = false;
  bool vector_slots_truncate = true;
  bool has_unsigned_mul24 = true;
  bool has_signed_mul24 = false;
  bool has_bit_operations = true;
  bool has_fused_fma = true;
  bool has_forwarding = true;
  std::uint32_t register_read_cycles = 3;
  std::uint32_t constant_ports = 2;
  std::uint32_t literals = 4;
  std::uint32_t clause_temporaries = 4;
  std::uint32_t alu_clause_slots = 128;
  std::uint32_t fetch_clause_size = 16;
  std::uint32_t constant_windows = 4;
  std::uint32_t max_indexed_array_bytes = 256;
  bool has_complete_path = true;
  bool caches_all_reads = false;
  bool caches_read_only_buffers = true;
  std::uint32_t registers_per_lane = 248;  // That the waves of one compute unit share.
};

}  // namespace clscope::program
