// Every key of a device file changes a result in the expected direction, or only describes the
// card.
#include <catch2/catch.hpp>
#include <functional>
#include <numeric>
#include <set>

#include "arch/keys.h"
#include "card.h"

namespace clscope::tests {
namespace {

using Measure = std::function<double(Card&)>;
using sim::TransferKind;

// The cycles of a kernel with this body, over two buffers of 4 MiB. `i` is the global id, and `n`
// is 64, which the compiler does not know.
Measure cycles(const std::string& body, std::uint64_t items = 4096, std::uint32_t group = 256,
               bool in_host_memory = false) {
  return [=](Card& card) {
    sim::BufferBinding a = card.words(1 << 20);
    a.in_host_memory = in_host_memory;
    const std::string source =
        "#define TIMES(n) _Pragma(\"unroll\") for (int j = 0; j < n; ++j)\n"
        "kernel void k(global uint* a, global const uint* restrict r, int n) {\n"
        "  const uint i = get_global_id(0), l = get_local_id(0); uint u = l; float x = l; float4 v "
        "= (float4)(x, x + 1, x + 2, x + 3);\n" +
        body + "\n  if (u + x + v.x + v.y + v.z + v.w == 0.25f) a[0] = 1;\n}";
    return card.time(source, items, group, {a, card.words(1 << 20), value(64)}).cycles;
  };
}

Measure chase(std::size_t kib, std::size_t stride = 128) {
  return [=](Card& card) {
    return card.cycles_per_trip(kChase, 1, 1, {card.words(chain(kib * 1024, stride))},
                                std::max<int>(kib * 64 / stride, 8));
  };
}

Measure waves(arch::GroupNeeds needs) {
  return [=](Card& card) { return occupancy_of(card.device, needs).waves_per_cu; };
}

// When the last of two equal jobs, on two queues, ends.
template <class Job>
double end_of_two(Card& card, const Job& submit) {
  submit(0);
  submit(1);
  card.machine.advance();
  return card.machine.advance().value().end_ns;
}

Measure transfers(bool pinned) {
  return [=](Card& card) {
    return end_of_two(card, [&](unsigned queue) {
      card.machine.submit(
          {queue == 0 ? TransferKind::to_device : TransferKind::to_host, 1 << 20, pinned}, 0,
          queue);
    });
  };
}

double two_kernels(Card& card) {
  const sim::Launch launch = card.compile("kernel void k() {}").launch(1, 1, {});
  return end_of_two(card, [&](unsigned queue) { card.machine.submit(launch, {}, 0, queue); });
}

double filtering(Card& card) {
  constexpr const char* kSource = R"(
kernel void k(global float4* out, read_only image2d_t image) {
  float4 sum = 0;
  for (int j = 0; j < 32; ++j) sum += read_imagef(image, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE, (float2)(get_local_id(0), j));
  out[get_local_id(0)] = sum;
})";
  const sim::ImageBinding image{
      card.words(256), 0x10F1, 0x10B5, 0x10DE, 8, 8, 1, 1, 128, 1024};  // 2D, RGBA, float.
  return card.time(kSource, 4096, 256, {card.words(1024), image}).cycles;
}

Measure builds(const std::string& source) {
  return [=](Card& card) {
    return build({target_of(card.device), program::BuildGoal::executable, {{"", source}}}).status ==
           program::BuildStatus::built;
  };
}

Measure registers(const std::string& body) {
  return [=](Card& card) {
    return card.compile("kernel void k(global float* p) {" + body + "}")
        .kernel()
        .resources.vector_registers;
  };
}

double extensions(Card& card) { return target_of(card.device).extensions.size(); }

// The measure must be greater with the second value than with the first.
struct Case {
  std::string key;
  std::string card;
  std::string less;
  std::string more;
  Measure measure;
  std::vector<std::string> settings;
};

std::vector<Case> core_cases() {
  const std::string t = "hd5870", g = "hd7970", r = "rx5700xt";
  const auto loop = [](const std::string& step, std::uint64_t items = 4096) {
    return cycles("for (int k = 0; k < n; ++k) TIMES(8) {" + step + "}", items,
                  std::min<std::uint64_t>(items, 256));
  };
  const Measure mads = loop("v = mad(v, v, 1.0f);");
  const Measure chain = loop("x = mad(x, x, 1.0f);", 64);
  const auto integers = [&](const std::string& step) {
    return cycles(
        "uint4 p = u + (uint4)(0, 1, 2, 3), q = p ^ n; for (int k = 0; k < n; ++k) TIMES(4) {" +
        step + "} u = p.x + p.y + p.z + p.w;");
  };
  const Measure lds =
      cycles("local volatile uint s[256]; for (int k = 0; k < n; ++k) TIMES(8) u += s[l ^ j];");
  const Measure lds_chain =
      cycles("local volatile uint s[256]; for (int k = 0; k < n; ++k) u = s[u & 255] & 1;", 64, 64);
  const Measure long_code = cycles("TIMES(256) v = mad(v, v, 1.0f);", 64, 64);
  const Measure code_misses = [](Card& card) {
    constexpr const char* kSource =
        "kernel void k(global float* p) { float x = get_local_id(0);\n#pragma unroll\n"
        "for (int j = 0; j < 512; ++j) x = mad(x, x, 1.0f); *p = x; }";
    return card.time(kSource, 128, 64, {card.words(1)})
        .counters[sim::Counter::instruction_cache_misses];
  };
  const Measure empty = cycles("", 65536);
  const std::string many_live =
      "float a[48];\n#pragma unroll\nfor (int j = 0; j < 48; ++j) a[j] = ((volatile global "
      "float*)p)[get_local_id(0)];\n"
      "#pragma unroll\nfor (int j = 0; j < 48; ++j) ((volatile global float*)p)[get_local_id(0)] = "
      "a[j];";
  return {
      {"llvm_mcpu", "rx7900xt", "gfx1100", "gfx1030", loop("v *= v.yzwx;")},
      {"compute_units", g, "4", "2", mads},
      {"wave_size", t, "32", "64",
       cycles("if (l & 32) for (int k = 0; k < n; ++k) TIMES(8) v = mad(v, v, 1.0f);")},
      {"clock_mhz", g, "1000", "500",
       [](Card& card) { return card.time("kernel void k() {}", 65536, 64, {}).time_ns; }},
      {"sustained_mhz", g, "900", "500",
       [](Card& card) { return card.time("kernel void k() {}", 65536, 64, {}).time_ns; }},
      {"fp32_issue", "rx7900xt", "2", "1", loop("v *= v.yzwx;")},
      {"fp64_rate", g, "1/2", "1/8",
       cycles("double d = x; for (int k = 0; k < n; ++k) d = fma(d, d, d); x = d;")},
      {"fp64_rate", t, "1/5", "1/10",
       cycles("double d = x; for (int k = 0; k < n; ++k) d = fma(d, d, d); x = d;")},
      {"fp16_rate", r, "2", "1/2",
       cycles("\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nhalf h = x; for (int k = 0; k < n; "
              "++k) TIMES(8) h = fma(h, h, h); x = h;")},
      {"simd.per_cu", r, "2", "1", mads},
      {"simd.lanes", g, "16", "8", mads},
      {"simd.max_waves", g, "5", "10", waves({})},
      {"vliw.vector_slots", t, "4", "2", mads, {"fp64_rate=0"}},
      {"vliw.transcendental_slots", t, "2", "1", integers("p *= q; q *= p;")},
      {"vliw.vector_slots_multiply", t, "true", "false", integers("p *= q; q *= p;")},
      {"vliw.vector_slots_convert", t, "true", "false", loop("v = convert_float4(as_int4(v));")},
      {"vliw.vector_slots_truncate", t, "true", "false", loop("v = as_float4(convert_int4(v));")},
      {"vliw.has_unsigned_mul24", t, "true", "false",
       integers("p = mul24(p, q); q = mul24(q, p);")},
      {"vliw.has_signed_mul24", t, "true", "false",
       integers("p = as_uint4(mul24(as_int4(p), as_int4(q)));")},
      {"vliw.has_bit_operations", t, "true", "false", integers("p += popcount(p);")},
      {"vliw.has_fused_fma", t, "true", "false", loop("v = fma(v, v, v);")},
      {"vliw.has_forwarding", t, "true", "false",
       cycles("float16 w = vload16(l, (global float*)a), y = w + 1, z = w + 2; for (int k = 0; k < "
              "n; ++k) TIMES(4) w = mad(w, y, z); vstore16(w, l, (global float*)a);")},
      {"vliw.register_read_cycles", t, "8", "3",
       cycles(
           "float16 w = vload16(l, (global float*)a), y = w + 1, z = w + 2; for (int k = 0; k < n; "
           "++k) TIMES(4) w = mad(w.s123456789abcdef0, y, z); vstore16(w, l, (global float*)a);")},
      {"vliw.constant_ports", t, "8", "2",
       cycles("for (int k = 0; k < n; ++k) TIMES(8) v = v * v + (float4)(as_float(n), "
              "as_float((uint)a), as_float((uint)get_global_size(0)), "
              "as_float((uint)get_global_offset(2)));")},
      {"vliw.literals", t, "16", "4",
       loop("v = mad(v, (float4)(1.1f, 1.2f, 1.3f, 1.4f), (float4)(2.1f, 2.2f, 2.3f, 2.4f));")},
      {"vliw.clause_temporaries", t, "16", "0", waves({16})},
      {"vliw.alu_clause_slots", t, "128", "16", loop("v = mad(v, v, 1.0f);", 64)},
      {"vliw.fetch_clause_size", t, "16", "1", cycles("TIMES(8) u += r[l + 64 * j];", 64, 64)},
      {"vliw.constant_windows", t, "16", "2",
       [](Card& card) {
         constexpr const char* kSource =
             "kernel void k(global float* p, constant float* c) { p[0] = c[0] * p[0] + c[200] + "
             "c[400] + c[600] + c[800]; }";
         return card.time(kSource, 1, 1, {card.words(1), card.words(1024)})
             .counters[sim::Counter::clauses];
       }},
      {"vliw.max_indexed_array_bytes", t, "256", "0",
       cycles("uint s[24]; for (int k = 0; k < n - 40; ++k) s[k] = k * l; for (int k = 0; k < n; "
              "++k) u = s[u % 24];")},
      {"vliw.has_complete_path", t, "false", "true",
       cycles("if (n < 0) atomic_inc(a); ++a[i];", 65536)},
      {"vliw.caches_all_reads", t, "true", "false",
       cycles("for (int k = 0; k < n; ++k) u = a[u & 63];", 64, 64)},
      {"vliw.caches_read_only_buffers", t, "true", "false", chase(1)},
      {"registers.vector_kib_per_simd", g, "64", "128", waves({64})},
      {"registers.vector_granule", g, "64", "4", waves({32})},
      {"registers.max_vector_per_wave", g, "32", "256", registers(many_live)},
      {"registers.scalar_per_simd", g, "512", "1024", waves({8, 96})},
      {"registers.scalar_granule", g, "64", "8", waves({8, 8})},
      {"dispatch.max_group_size", t, "256", "64",
       registers("float4 a[100];\n#pragma unroll\nfor (int j = 0; j < 100; ++j) a[j] = ((volatile "
                 "global float4*)p)[get_local_id(0)];\n#pragma unroll\nfor (int j = 0; j < 100; "
                 "++j) ((volatile global float4*)p)[get_local_id(0)] = a[j];")},
      {"dispatch.max_required_group_size", g, "256", "1024",
       builds("kernel __attribute__((reqd_work_group_size(512, 1, 1))) void k() {}")},
      {"dispatch.max_groups_per_cu", g, "4", "16", waves({})},
      {"dispatch.max_waves_per_chip", t, "32", "496", waves({})},
      {"dispatch.cu_mode", r, "false", "true", loop("v = mad(v, v, 1.0f);", 256)},
      {"dispatch.waves_per_clock", g, "1", "0.01", empty},
      {"dispatch.groups_per_clock", g, "1", "0.01", empty},
      {"dispatch.queued_launch_ns", g, "0", "1000", two_kernels, {"dispatch.compute_queues=1"}},
      {"instruction_cache.size_kib", g, "32", "1", long_code},
      {"instruction_cache.lines_in_flight",
       g,
       "4",
       "1",
       long_code,
       {"instruction_cache.size_kib=1"}},
      {"instruction_cache.shared_by_cus",
       g,
       "2",
       "1",
       code_misses,
       {"instruction_cache.size_kib=1"}},
      {"lds.lanes_per_clock", r, "32", "8", lds},
      {"dispatch.wave_start_clocks", g, "0", "100", empty},
      {"dispatch.launch_ns", g, "0", "1000", empty},
      {"dispatch.concurrent_kernels", g, "true", "false", two_kernels},
      {"dispatch.compute_queues", g, "2", "1", two_kernels},
      {"alu.fma_rate", g, "1", "1/4", loop("v = fma(v, v, v);")},
      {"alu.int_multiply_rate", g, "1", "1/4", integers("p *= q; q *= p;")},
      {"alu.convert_rate", g, "1", "1/4", loop("v = convert_float4(as_int4(v));")},
      {"alu.transcendental_rate", r, "1", "1/4", loop("v = native_rsqrt(v);")},
      {"alu.latency_clocks", t, "8", "16", chain},
      {"alu.latency_clocks", g, "4", "16", chain},
      {"alu.latency_clocks", r, "2", "5", chain},
      {"alu.scalar_latency_clocks", r, "2", "20",
       cycles("uint s = n; for (int k = 0; k < n; ++k) s = s * s + 1; u += s;", 64, 64)},
      {"alu.branch_clocks", g, "4", "40", chain},
      {"alu.barrier_clocks", g, "0", "100", cycles("barrier(CLK_LOCAL_MEM_FENCE);")},
      {"alu.clause_switch_clocks", t, "0", "40", chain},
      {"lds.size_kib", g, "64", "128", waves({8, 8, 32768})},
      {"lds.max_group_kib", g, "16", "32",
       builds("kernel void k(global int* p) { local int t[8000]; t[p[0]] = 1; p[1] = t[p[2]]; }")},
      {"lds.granule_bytes", g, "32768", "256", waves({8, 8, 100})},
      {"lds.banks", t, "32", "8", lds},
      {"lds.banks", r, "32", "8", lds},
      {"lds.latency_clocks", t, "8", "100", lds_chain},
      {"lds.latency_clocks", g, "8", "100", lds_chain},
      {"lds.holds_local", "hd4870", "true", "false", lds},
      {"features.images", g, "false", "true",
       builds("kernel void k(global float4* p, read_only image2d_t m) { *p = read_imagef(m, "
              "(int2)0); }")},
      {"features.atomics", t, "false", "true",
       builds("kernel void k(global int* p) { atomic_inc(p); }")},
      {"features.int64_atomics", g, "false", "true", extensions},
      {"features.byte_stores", t, "false", "true",
       builds("kernel void k(global char* p) { *p = 1; }")},
      {"features.media_ops", g, "false", "true", extensions},
      {"features.peer_copies", g, "false", "true", extensions},
      {"features.gds", g, "false", "true", extensions},
      {"features.global_sync", g, "false", "true", extensions},
      {"features.direct_to_lds", g, "false", "true",
       [](Card& card) { return target_of(card.device).has_direct_to_lds; }},
      {"gds.size_kib", g, "4", "64", [](Card& card) { return target_of(card.device).gds_bytes; }},
      {"features.media_ops2", g, "false", "true", extensions},
  };
}

std::vector<Case> memory_cases() {
  const std::string t = "hd5870", g = "hd7970", r = "rx6900xt";
  const std::vector<std::string> wide = {"compute_units=32"};
  const Measure stream = cycles("TIMES(4) v += vload4(i + j * 65536, (global float*)a);", 65536);
  const Measure copy = cycles("vstore4(vload4(i, r), i, a);", 1 << 18);
  const auto reread = [](const std::string& index, std::uint64_t items = 4096) {
    return cycles("for (int k = 0; k < n; ++k) TIMES(4) u += r[" + index + "];", items, 64);
  };
  const auto sweep = [&](int kib) {
    return reread("(i * 32 + (k * 4 + j) * 2080) % " + std::to_string(kib * 256), 512);
  };
  const Measure scattered = cycles("u += a[i * 2654435761u >> 12];", 32768);
  const Measure strided = cycles("u += a[i % 2048 * 512 + i / 2048 * 16];", 8192);
  const auto scalars = [](int words, int step) {
    return cycles("uint s = 0; for (int k = 0; k < 16 * n; ++k) s += r[(s + k * " +
                      std::to_string(step) + ") % " + std::to_string(words) + "]; u += s;",
                  512, 64);
  };
  const Measure host_reads = cycles("u += a[i];", 65536, 256, true);
  std::vector<Case> cases = {
      {"kind",
       "A10-7850K",
       "discrete",
       "apu",
       transfers(true),
       {"link.pcie_gen=4", "link.pcie_lanes=16"}},
      {"load_store.lanes_per_clock", g, "16", "4", reread("(l * 2 + j * 130 + k) & 1023")},
      {"load_store.coalesced_lanes_per_clock", g, "16", "4", reread("l + j * 64 + k")},
      {"load_store.store_lanes_per_clock", g, "16", "2",
       cycles("for (int k = 0; k < n; ++k) a[l + k * 256] = k;")},
      {"load_store.store_bus_lanes", g, "32", "1", copy},
      {"load_store.cache_banks", r, "64", "32", reread("(l * 16 + j * 130 + k) & 1023")},
      {"load_store.lookups_per_pass", r, "4", "1", reread("(l * 33 + j * 130 + k) & 2047")},
      {"load_store.pass_clocks", r, "1", "4", reread("(l * 33 + j * 130 + k) & 2047")},
      {"load_store.filtered_bytes_per_clock", g, "64", "16", filtering},
      {"load_store.misses_in_flight", g, "192", "8", stream},
      {"load_store.atomic_clocks", g, "2", "8", cycles("atomic_inc(a + l % 2);")},
      {"load_store.coalescing_lanes", t, "64", "16",
       cycles("++a[i / 64 * 64 + l % 4 * 16 + l / 4];", 65536, 64), wide},
      {"load_store.fast_path_clocks", t, "1", "20", stream},
      {"load_store.complete_path_clocks", t, "1", "20", cycles("((global uchar*)a)[i] = 1;")},
      {"scalar_cache.size_kib", g, "16", "1", scalars(1024, 16)},
      {"scalar_cache.line_bytes", g, "256", "16", scalars(4096, 4)},
      {"scalar_cache.ways", g, "4", "1", scalars(128 * 1584, 1584)},
      {"scalar_cache.latency_clocks", g, "20", "100", scalars(16, 1)},
      {"scalar_cache.latency_clocks", t, "8", "200", cycles("a[i] = n;", 64, 64)},
      {"scalar_cache.bytes_per_clock",
       g,
       "64",
       "1",
       scalars(16, 1),
       {"scalar_cache.latency_clocks=0"}},
      {"scalar_cache.shared_by_cus",
       g,
       "1",
       "2",
       scalars(16, 1),
       {"scalar_cache.latency_clocks=0", "scalar_cache.bytes_per_clock=1"}},
      {"l1.shared_by_cus", r, "1", "2", sweep(64), {"l1.bytes_per_clock=16"}},
      {"l2.slices", g, "4", "1", sweep(64), {"l2.bytes_per_clock=8"}},
      {"infinity_cache.slices", r, "4", "1", stream, {"infinity_cache.bytes_per_clock=8"}},
      {"memory.type", g, "GDDR5", "DDR3", scattered, wide},
      {"memory.size_mib", g, "1024", "2048", [](Card& card) { return card.device.memory_bytes(); }},
      {"memory.bus_bits", g, "256", "64", stream},
      {"memory.mtps", g, "5000", "500", stream},
      {"memory.channel_bits", t, "32", "256", scattered, wide},
      {"memory.interleave_bytes", t, "2048", "256", strided},
      {"memory.hashed_channels", t, "true", "false", strided},
      {"memory.banks", g, "16", "1", scattered, wide},
      {"memory.hashed_banks",
       t,
       "true",
       "false",
       cycles("u += a[i % 128 * 8192 + i / 128 * 8];", 1024, 64),
       {"memory.row_bytes=256"}},
      {"memory.bank_groups",
       g,
       "1",
       "2",
       stream,
       {"compute_units=32", "memory.bank_interleave_bytes=2048"}},
      {"memory.bank_interleave_bytes", g, "2048", "256", stream, wide},
      {"memory.queue_bytes", g, "4096", "256", scattered, wide},
      {"memory.refresh_interval_ns", g, "3900", "300", stream, wide},
      {"memory.refresh_ns", g, "0", "1000", stream, wide},
      {"memory.refreshes_by_bank",
       g,
       "true",
       "false",
       stream,
       {"compute_units=32", "memory.queue_bytes=16384", "memory.refresh_interval_ns=1000"}},
      {"memory.row_bytes", g, "65536", "256", scattered, wide},
      {"memory.burst_bytes", t, "64", "256", scattered, wide},
      {"memory.efficiency", g, "0.9", "0.1", stream},
      {"memory.latency_ns", g, "100", "300", chase(2048)},
      {"memory.row_cycle_ns", g, "40", "400", scattered, wide},
      {"memory.activation_ns", g, "1", "40", scattered, wide},
      {"memory.turnaround_ns", g, "0", "400", copy, wide},
      {"memory.translation_reach_kib", "rx5700xt", "8192", "512", chase(2048)},
      {"memory.translation_miss_ns",
       "rx5700xt",
       "0",
       "400",
       chase(2048),
       {"memory.translation_reach_kib=512"}},
      {"memory.ecc", g, "false", "true", stream, wide},
      {"memory.ecc_share", g, "0.1", "0.5", stream, {"compute_units=32", "memory.ecc=true"}},
      {"link.pcie_gen", g, "4", "2", transfers(true)},
      {"link.pcie_lanes", g, "16", "4", transfers(true)},
      {"link.snooped_gbs", "A10-7850K", "10", "2", host_reads},
      {"link.dma_efficiency", g, "0.9", "0.5", transfers(true)},
      {"link.kernel_read_efficiency", g, "0.9", "0.5", host_reads},
      {"link.kernel_write_efficiency", g, "0.9", "0.5", cycles("a[i] = 1;", 65536, 256, true)},
      {"link.latency_ns", g, "100", "5000", host_reads},
      {"link.pinning_gbs", g, "10", "1", transfers(false)},
      {"link.dma_engines", g, "2", "1", transfers(true)},
      {"link.dma_start_ns", g, "0", "1000", transfers(true)},
  };
  // Small caches, each four times the last.
  const std::vector<std::string> small = {"l0.size_kib=16", "l1.size_kib=64", "l2.size_kib=256",
                                          "infinity_cache.size_kib=1024"};
  for (const auto& [cache, kib] :
       {std::pair<std::string, int>{"l0", 16}, {"l1", 64}, {"l2", 256}, {"infinity_cache", 1024}}) {
    const Measure spaced = [kib](Card& card) {
      // Half as many lines as fit, strewn over far more memory.
      std::vector<std::uint32_t> cells = chain(kib * 512ULL * 33, 128 * 33);
      return card.cycles_per_trip(kChase, 1, 1, {card.words(std::move(cells))}, kib);
    };
    cases.push_back({cache + ".size_kib", r, std::to_string(kib), std::to_string(kib / 2),
                     chase(kib * 3 / 4), small});
    cases.push_back({cache + ".line_bytes", r, "128", "256", spaced, small});
    cases.push_back({cache + ".ways", r, "16", "1", spaced, small});
    cases.push_back({cache + ".latency_clocks", r, "20", "100", chase(kib * 3 / 4), small});
    cases.push_back({cache + ".bytes_per_clock", r, "128", "1", stream, small});
  }
  return cases;
}

double measure(const Case& each, const std::string& value) {
  std::vector<std::string> settings = {"compute_units=2"};
  settings.insert(settings.end(), each.settings.begin(), each.settings.end());
  settings.push_back(each.key + "=" + value);
  Card card(each.card, settings);
  return each.measure(card);
}

TEST_CASE("Every key changes a result in the expected direction, or only describes the card") {
  // A file cannot change the core of the card that it extends. The others act in the driver,
  // whose tests cover them.
  std::set<std::string_view> covered = {"core", "chips", "dispatch.round_trip_ns",
                                        "features.system_svm"};
  for (const std::vector<Case>& cases : {core_cases(), memory_cases()}) {
    for (const Case& each : cases) {
      CAPTURE(each.key, each.card);
      REQUIRE(arch::find_key(each.key) != nullptr);
      covered.insert(arch::find_key(each.key)->name);
      CHECK(measure(each, each.less) < measure(each, each.more));
    }
  }
  for (const arch::Key& key : arch::keys()) {
    CAPTURE(key.name);
    CHECK(key.describes_only != covered.contains(key.name));
  }
}

}  // namespace
}  // namespace clscope::tests
