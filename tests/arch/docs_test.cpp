// The pages that are generated from the table of keys and from the device files.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <functional>

#include "arch/catalogue.h"
#include "arch/keys.h"
#include "generated_page.h"

namespace clscope::arch {
namespace {

using Feature = std::function<bool(const Device&)>;

Feature extension(const std::string& name) {
  return [name](const Device& device) {
    return std::ranges::count(target_of(device).extensions, name) != 0;
  };
}

std::string feature_table() {
  const std::vector<std::pair<std::string, Feature>> features = {
      {"Stores under 32 bits", extension("cl_khr_byte_addressable_store")},
      {"`__local` in LDS", [](const Device& device) { return device.lds.holds_local; }},
      {"Images", [](const Device& device) { return device.features.images; }},
      {"32-bit atomics", extension("cl_khr_global_int32_base_atomics")},
      {"64-bit atomics", extension("cl_khr_int64_base_atomics")},
      {"fp64", extension("cl_amd_fp64")},
      {"fp16", extension("cl_khr_fp16")},
      {"Media operations", extension("cl_amd_media_ops")},
      {"OpenCL 2.0 and SVM",
       [](const Device& device) { return target_of(device).opencl_version >= 200; }},
      {"System-wide SVM", [](const Device& device) { return device.features.system_svm; }},
      {"Sub-groups", extension("cl_khr_subgroups")},
      {"Float atomics", extension("cl_ext_float_atomics")},
      {"GDS and counters", extension("cl_clscope_gds")},
      {"Global wave sync", extension("cl_clscope_global_sync")},
      {"Fetch direct to LDS", [](const Device& device) { return device.features.direct_to_lds; }},
      {"Kernels side by side",
       [](const Device& device) { return device.dispatch.concurrent_kernels; }},
      {"Two or more DMA engines", [](const Device& device) { return device.link.dma_engines > 1; }},
      {"Copies between cards", extension("cl_amd_copy_buffer_p2p")},
      {"Infinity Cache", [](const Device& device) { return device.infinity_cache.size_kib > 0; }},
      {"ECC", [](const Device& device) { return device.memory.ecc_capable; }}};
  std::vector<std::vector<Device>> generations;
  std::string text = "| Feature |";
  std::string rule = "|---|";
  for (Device& device : search_devices("")) {
    if (generations.empty() || generations.back()[0].architecture != device.architecture) {
      generations.emplace_back();
      text += fmt::format(" {} |", device.architecture);
      rule += "---|";
    }
    generations.back().push_back(std::move(device));
  }
  text += "\n" + rule + "\n";
  for (const auto& [name, has] : features) {
    text += fmt::format("| {} |", name);
    for (const std::vector<Device>& cards : generations) {
      const std::size_t count = std::ranges::count_if(cards, has);
      text += count == 0 ? " |" : count == cards.size() ? " yes |" : " some |";
    }
    text += "\n";
  }
  return text;
}

TEST_CASE("The generated pages are up to date") {
  tests::check_page("keys.md", key_reference());
  tests::check_page("features.md", feature_table());
}

}  // namespace
}  // namespace clscope::arch
