// The catalogue as a list, and cards' sheets side by side. A star marks an estimate.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "report/table.h"
#include "report/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

// Reads a card's keys, and remembers whether any of those read is an estimate.
class Card {
 public:
  explicit Card(View device) : device_(device) {}

  View field(const char* name) const { return device_[name]; }
  double number(const std::string& key) { return use(key).number(); }
  std::string text(const std::string& key) { return use(key).text(); }
  bool is(const std::string& key) { return use(key).is_true(); }
  std::string kib(const std::string& key) {
    return number(key) == 0 ? "none" : byte_size(number(key) * 1024);
  }
  std::string cache(const std::string& name) {
    if (number(name + ".size_kib") == 0) return "none";
    const View sharers = device_["keys"][name + ".shared_by_cus"];
    const bool is_per_chip = name == "l2" || name == "infinity_cache";
    return kib(name + ".size_kib") + (is_per_chip            ? ""
                                      : sharers.number() > 1 ? " per " + sharers.text() + " CUs"
                                                             : " per CU");
  }
  std::string peak(const std::string& rate_key) {
    const double rate = number(rate_key);
    if (rate == 0) return "none";
    const double gflops = field("fp32_gflops").number() / field("fp32_issue").number() * rate;
    return fmt::format("{} GFLOPS ({})", with_commas(gflops),
                       rate < 1 ? fmt::format("1/{:.0f}", 1 / rate) : fmt::format("{}x", rate));
  }
  bool used_estimate() const { return used_estimate_; }

 private:
  View use(const std::string& key) {
    for (const View name : device_["estimates"].items()) used_estimate_ |= name.text() == key;
    return device_["keys"][key];
  }

  View device_;
  bool used_estimate_ = false;
};

struct Row {
  const char* name;
  std::string (*cell)(Card&);
};

std::string execution_units(Card& card) {
  if (card.text("core") != "terascale") {
    return fmt::format("{} SIMDs of {} lanes", card.text("simd.per_cu"), card.text("simd.lanes"));
  }
  return fmt::format("{} cores of VLIW{}", card.text("simd.lanes"),
                     card.number("vliw.vector_slots") + card.number("vliw.transcendental_slots"));
}

std::string link(Card& card) {
  const std::string speed = fmt::format("{:.3g} GB/s", card.field("link_gbs").number());
  if (card.text("kind") == "apu") return "shared memory, " + speed + " snooped";
  return fmt::format("PCIe {} x{}, {}", card.text("link.pcie_gen"), card.text("link.pcie_lanes"),
                     speed);
}

// clang-format off
constexpr std::array kRows = std::to_array<Row>({
  {"Chip", [](Card& c) { return c.text("chip") + (c.number("chips") > 1 ? ", " + c.text("chips") + " on the board; figures are for one" : ""); }},
  {"Architecture", [](Card& c) { return c.text("architecture") + " (" + c.text("family") + ")"; }},
  {"Driver's name", [](Card& c) { return c.text("cl_device_name"); }},
  {"LLVM's name", [](Card& c) { return c.text("llvm_mcpu"); }},
  {"Compute units", [](Card& c) { return c.text("compute_units"); }},
  {"In each", execution_units},
  {"Wave size", [](Card& c) { return c.text("wave_size"); }},
  {"Waves per CU", [](Card& c) { return with_commas(c.number("simd.max_waves") * c.number("simd.per_cu")); }},
  {"Clock", [](Card& c) { return c.text("clock_mhz") + " MHz"; }},
  {"Vector registers", [](Card& c) { return fmt::format("{} per SIMD, {} per work-item", c.kib("registers.vector_kib_per_simd"), c.text("registers.max_vector_per_wave")); }},
  {"Scalar registers", [](Card& c) { return c.text("core") == "terascale" ? "none" : c.number("registers.scalar_per_simd") > 0 ? c.text("registers.scalar_per_simd") + " per SIMD" : std::string("a fixed set per wave"); }},
  {"LDS", [](Card& c) { return fmt::format("{} per CU, {} banks{}", c.kib("lds.size_kib"), c.text("lds.banks"), c.is("lds.holds_local") ? "" : "; __local is in video memory"); }},
  {"GDS", [](Card& c) { return c.kib("gds.size_kib"); }},
  {"Constant cache", [](Card& c) { return c.cache("scalar_cache"); }},
  {"L0", [](Card& c) { return c.cache("l0"); }},
  {"L1", [](Card& c) { return c.cache("l1"); }},
  {"L2", [](Card& c) { return c.cache("l2"); }},
  {"Infinity Cache", [](Card& c) { return c.cache("infinity_cache"); }},
  {"Memory", [](Card& c) { return fmt::format("{} {}, {} bits", byte_size(c.number("memory.size_mib") * (1 << 20)), c.text("memory.type"), c.text("memory.bus_bits")); }},
  {"Bandwidth", [](Card& c) { return fmt::format("{} GB/s at {} MT/s", c.field("bandwidth_gbs").text(), c.text("memory.mtps")); }},
  {"ECC", [](Card& c) { return std::string(c.is("memory.ecc") ? "on" : c.is("memory.ecc_capable") ? "available, off" : "no"); }},
  {"Peak fp32", [](Card& c) { return with_commas(c.field("fp32_gflops").number()) + " GFLOPS"; }},
  {"Peak fp64", [](Card& c) { return c.peak("fp64_rate"); }},
  {"Peak fp16", [](Card& c) { return c.peak("fp16_rate"); }},
  {"Link", link},
  {"DMA engines", [](Card& c) { return c.text("link.dma_engines"); }},
  {"Concurrent kernels", [](Card& c) { return std::string(c.is("dispatch.concurrent_kernels") ? "yes" : "no"); }},
  {"OpenCL", [](Card& c) { return fmt::format("{} from AMD, {:.1f} here", c.text("opencl_version"), c.field("simulated_opencl_version").number()); }},
  {"Timing compared with", [](Card& c) { return c.text("validation"); }},
  {"Notes", [](Card& c) { return c.text("notes"); }},
  {"Estimated keys", [](Card& c) { return fmt::format("{} of {}", c.field("estimates").items().size(), c.field("keys").members().size()); }},
});
// clang-format on

std::string sheets(const std::vector<View>& devices) {
  std::vector<std::string> headings = {""};
  for (const View device : devices) headings.push_back(device["product"].text());
  Table table(headings);
  for (const Row& row : kRows) {
    std::vector<std::string> cells = {row.name};
    for (const View device : devices) {
      Card card(device);
      cells.push_back(row.cell(card));
      if (card.used_estimate()) cells.back() += " *";
    }
    if (std::ranges::count(cells, "") < std::ssize(devices)) table.add(cells);
  }
  return table.text(0) + "\n* rests on an estimate. --toml prints every key with its source.\n";
}

}  // namespace

std::string devices_text(View devices) {
  const std::vector<View> all = devices.items();
  if (devices.at(0)["keys"].exists()) return sheets(all);
  Table table({"Product", "Chip", "Architecture", "Name", ">CUs", ">Wave", ">GFLOPS", ">GB/s"});
  for (const View device : all) {
    const double chips = device["chips"].number();
    table.add({device["product"].text(), device["chip"].text(), device["architecture"].text(),
               device["llvm_mcpu"].text(),
               (chips > 1 ? device["chips"].text() + " x " : "") + device["compute_units"].text(),
               device["wave_size"].text(), with_commas(device["fp32_gflops"].number()),
               with_commas(device["bandwidth_gbs"].number())});
  }
  return table.text(0);
}

std::string devices_csv(View devices) {
  std::vector<std::string> columns;
  for (const auto& [name, value] : devices.at(0).members()) {
    columns.push_back(name);
    if (name == "notes") break;
  }
  std::string out = csv_line(columns);
  for (const View device : devices.items()) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const std::string& column : columns) cells.push_back(device[column].text());
    out += csv_line(cells);
  }
  return out;
}

}  // namespace clscope::report
