// The catalogue as a list, and cards' sheets side by side. A star marks an estimate.
#include <fmt/core.h>

#include "report/card_keys.h"
#include "report/text/table.h"
#include "report/text/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

using results::Device;
using support::byte_size;
using support::with_commas;

// What one cell of a sheet is made from.
class Card : public CardKeys {
 public:
  explicit Card(const Device& record) : CardKeys(record), device(record), sheet(*record.sheet) {}

  bool is_vliw() { return text(kKey.core) == name_of(arch::Core::terascale); }
  std::string kib(const std::uint32_t& key) {
    return number(key) == 0 ? "none" : byte_size(number(key) * 1024);
  }
  std::string kib_per_cus(const std::uint32_t& key, double cus) {
    if (number(key) == 0) return "none";
    return kib(key) + (cus > 1 ? fmt::format(" per {} CUs", cus) : " per CU");
  }
  // A cache that a few compute units may share. The star is for its size alone.
  std::string shared_cache(const arch::Cache& cache) {
    return kib_per_cus(cache.size_kib, CardKeys(device).number(cache.shared_by_cus));
  }
  std::string peak(const double& rate_key) {
    const double rate = number(rate_key);
    if (rate == 0) return "none";
    return fmt::format("{} GFLOPS ({})", with_commas(device.fp32_gflops / device.fp32_issue * rate),
                       rate < 1 ? fmt::format("1/{:.0f}", 1 / rate) : fmt::format("{}x", rate));
  }

  const Device& device;
  const results::DeviceSheet& sheet;
};

struct Row {
  const char* name;
  std::string (*cell)(Card&);
};

std::string execution_units(Card& card) {
  if (!card.is_vliw()) {
    return fmt::format("{} SIMDs of {} lanes", card.text(kKey.simd.per_cu),
                       card.text(kKey.simd.lanes));
  }
  return fmt::format(
      "{} cores of VLIW{}", card.text(kKey.simd.lanes),
      card.number(kKey.vliw.vector_slots) + card.number(kKey.vliw.transcendental_slots));
}

std::string link(Card& card) {
  const std::string speed = fmt::format("{:.3g} GB/s", card.sheet.link_gbs);
  if (card.text(kKey.kind) == "apu") return "shared memory, " + speed + " snooped";
  return fmt::format("PCIe {} x{}, {}", card.text(kKey.link.pcie_gen),
                     card.text(kKey.link.pcie_lanes), speed);
}

// clang-format off
constexpr std::array kRows = std::to_array<Row>({
  {"Chip", [](Card& c) { return c.text(kKey.chip) + (c.number(kKey.chips) > 1 ? ", " + c.text(kKey.chips) + " on the board; figures are for one" : ""); }},
  {"Architecture", [](Card& c) { return c.text(kKey.architecture) + " (" + c.text(kKey.family) + ")"; }},
  {"Driver's name", [](Card& c) { return c.text(kKey.cl_device_name); }},
  {"LLVM's name", [](Card& c) { return c.text(kKey.llvm_mcpu); }},
  {"Compute units", [](Card& c) { return c.text(kKey.compute_units); }},
  {"In each", execution_units},
  {"Wave size", [](Card& c) { return c.text(kKey.wave_size); }},
  {"Waves per CU", [](Card& c) { return with_commas(c.number(kKey.simd.max_waves) * c.number(kKey.simd.per_cu)); }},
  {"Clock", [](Card& c) { return c.text(kKey.clock_mhz) + " MHz" + (c.device.sustained_mhz ? ", sustains " + c.text(kKey.sustained_mhz) : ""); }},
  {"Vector registers", [](Card& c) { return fmt::format("{} per SIMD, {} per work-item", c.kib(kKey.registers.vector_kib_per_simd), c.text(kKey.registers.max_vector_per_wave)); }},
  {"Scalar registers", [](Card& c) { return c.is_vliw() ? "none" : c.number(kKey.registers.scalar_per_simd) > 0 ? c.text(kKey.registers.scalar_per_simd) + " per SIMD" : std::string("a fixed set per wave"); }},
  {"LDS", [](Card& c) { return fmt::format("{} per CU, {} banks{}", c.kib(kKey.lds.size_kib), c.text(kKey.lds.banks), c.is(kKey.lds.holds_local) ? "" : "; __local is in video memory"); }},
  {"GDS", [](Card& c) { return c.kib(kKey.gds.size_kib); }},
  {"Constant cache", [](Card& c) { return c.shared_cache(kKey.scalar_cache); }},
  {"L0", [](Card& c) { return c.kib_per_cus(kKey.l0.size_kib, 1); }},
  {"L1", [](Card& c) { return c.shared_cache(kKey.l1); }},
  {"L2", [](Card& c) { return c.kib(kKey.l2.size_kib); }},
  {"Infinity Cache", [](Card& c) { return c.kib(kKey.infinity_cache.size_kib); }},
  {"Memory", [](Card& c) { return fmt::format("{} {}, {} bits", byte_size(c.number(kKey.memory.size_mib) * (1 << 20)), c.text(kKey.memory.type), c.text(kKey.memory.bus_bits)); }},
  {"Bandwidth", [](Card& c) { return fmt::format("{} GB/s at {} MT/s", c.device.bandwidth_gbs, c.text(kKey.memory.mtps)); }},
  {"ECC", [](Card& c) { return std::string(c.is(kKey.memory.ecc) ? "on" : c.is(kKey.memory.ecc_capable) ? "available, off" : "no"); }},
  {"Peak fp32", [](Card& c) { return with_commas(c.device.fp32_gflops) + " GFLOPS"; }},
  {"Peak fp64", [](Card& c) { return c.peak(kKey.fp64_rate); }},
  {"Peak fp16", [](Card& c) { return c.peak(kKey.fp16_rate); }},
  {"Link", link},
  {"DMA engines", [](Card& c) { return c.text(kKey.link.dma_engines); }},
  {"Concurrent kernels", [](Card& c) { return std::string(c.is(kKey.dispatch.concurrent_kernels) ? "yes" : "no"); }},
  {"OpenCL", [](Card& c) { return fmt::format("{} from AMD, {:.1f} here", c.text(kKey.opencl_version), c.sheet.simulated_opencl_version); }},
  {"Timing compared with", [](Card& c) { return c.text(kKey.validation); }},
  {"Notes", [](Card& c) { return c.text(kKey.notes); }},
  {"Estimated keys", [](Card& c) { return fmt::format("{} of {}", c.sheet.estimates.size(), c.sheet.keys.size()); }},
});
// clang-format on

std::string sheets(const std::vector<Device>& devices) {
  results::Strings products;
  products.reserve(devices.size());
  for (const Device& device : devices) products.push_back(device.product);
  Table table("", products);
  for (const Row& row : kRows) {
    results::Strings cells = {row.name};
    for (const Device& device : devices) {
      Card card(device);
      cells.push_back(row.cell(card));
      if (card.read_an_estimate()) cells.back() += " *";
    }
    if (std::ranges::count(cells, "") < std::ssize(devices)) table.add(cells);
  }
  return table.text(0) + "\n* rests on an estimate. --toml prints every key with its source.\n";
}

}  // namespace

std::string text_of(const results::DeviceList& list) {
  const auto has_sheet = [](const Device& device) { return device.sheet.has_value(); };
  if (!list.devices.empty() && std::ranges::all_of(list.devices, has_sheet))
    return sheets(list.devices);
  Table table({"Product", "Chip", "Architecture", "Name", ">CUs", ">Wave", ">GFLOPS", ">GB/s"});
  for (const Device& device : list.devices) {
    const std::string chips = device.chips > 1 ? fmt::format("{} x ", device.chips) : "";
    table.add({device.product, device.chip, device.architecture, device.llvm_mcpu,
               chips + std::to_string(device.compute_units), std::to_string(device.wave_size),
               with_commas(device.fp32_gflops), with_commas(device.bandwidth_gbs)});
  }
  return table.text(0);
}

}  // namespace clscope::report
