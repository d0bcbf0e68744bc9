#include "arch/catalogue.h"

#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <sstream>

#include "arch/keys.h"
#include "arch/occupancy.h"

using namespace clscope::arch;
using Catch::Contains;

namespace {

Device with(const char* name, const std::vector<std::string>& settings) {
  return load_device(name, settings);
}

double bound_of(const Device& device, GroupNeeds needs, Limiter limiter) {
  for (const auto& bound : occupancy_of(device, needs).bounds) {
    if (bound.limiter == limiter) return bound.waves_per_cu;
  }
  return -1;
}

}  // namespace

TEST_CASE("every product loads, and its computed peaks are the published ones") {
  std::ifstream table(SOURCE_DIR "/tests/arch/peaks.csv");
  std::string row;
  std::getline(table, row);
  std::size_t count = 0;
  for (; std::getline(table, row); ++count) {
    std::istringstream cells(row);
    std::string cell;
    std::getline(cells, cell, ',');
    INFO(cell);
    const Device device = load_device(cell);
    CHECK(device.product == cell);
    for (const double peak : {device.fp32_gflops(), device.fp64_gflops(), device.bandwidth_gbs()}) {
      if (std::getline(cells, cell, ',') && !cell.empty()) {
        CHECK(peak == Approx(std::stod(cell)).margin(0.051));
      }
    }
  }
  CHECK(count == 210);
  CHECK(product_names().size() == count);
}

TEST_CASE("every number has a source or is marked as an estimate") {
  for (const Device& device : search_devices("")) {
    for (const Key& key : keys()) {
      if (!key.applies_to(device.core) || key.describes_only || key.name == "core") continue;
      if (device.is_estimate(key.name) || !device.provenance.find(key.name)->second.text.empty())
        continue;
      FAIL(device.product << " " << key.name);
    }
  }
  CHECK(load_device("A10-7850K").is_estimate("memory.size_mib"));
  CHECK_FALSE(load_device("hd5870").is_estimate("memory.size_mib"));
}

TEST_CASE("names are forgiving") {
  for (const char* name : {"Radeon HD 5870", "hd5870", "HD-5870", "ATI Radeon HD 5870", "5870"}) {
    CHECK(load_device(name).product == "Radeon HD 5870");
  }
  CHECK(load_device("rx 7900 xt").product == "Radeon RX 7900 XT");
  CHECK(load_device("vega 64x").product == "Radeon Pro Vega 64X");
  CHECK(load_device("Kaveri").product == "A10-7850K");
  CHECK_THROWS_WITH(load_device("5700 XT"), Contains("ambiguous") &&
                                                Contains("Radeon RX 5700 XT") &&
                                                Contains("Radeon Pro 5700 XT"));
  CHECK_THROWS_WITH(load_device("hd5871"), Contains("nearest") && Contains("Radeon HD 5870"));
  CHECK_THROWS_AS(load_device(""), DeviceError);
  CHECK(search_devices("gfx1010").size() == 6);
  CHECK(search_devices("Cypress").size() == 9);
  CHECK(search_devices("RDNA 4").size() == 5);
  CHECK(search_devices("firepro cayman").size() == 2);
}

TEST_CASE("settings are checked") {
  CHECK(with("hd5870", {"LDS.Banks = 16"}).lds.banks == 16);
  CHECK(with("w9100", {"memory.ecc=on"}).memory_bytes() == 14336ULL << 20);
  CHECK(with("hd7970", {"memory.type=HBM"}).memory_channels() == 3);
  CHECK(with("hd7970", {"lds.size_kib=16"}).lds.max_group_kib == 16);
  CHECK_THROWS_WITH(with("hd5870", {"lds.bank=16"}), Contains("Did you mean 'lds.banks'"));
  CHECK_THROWS_WITH(with("hd5870", {"lds.banks=12"}), Contains("power of two"));
  CHECK_THROWS_WITH(with("hd5870", {"clock_mhz=fast"}), Contains("takes a number"));
  CHECK_THROWS_WITH(with("hd5870", {"clock_mhz=0"}), Contains("between 1 and"));
  CHECK_THROWS_WITH(with("hd5870", {"clock_mhz"}), Contains("KEY=VALUE"));
  CHECK_THROWS_WITH(with("hd5870", {"core=gcn"}), Contains("cannot change"));
  CHECK_THROWS_WITH(with("hd7970", {"vliw.literals=8"}), Contains("no meaning"));
  CHECK_THROWS_WITH(with("hd7970", {"wave_size=32"}), Contains("GCN's instruction set"));
  CHECK_THROWS_WITH(with("rx5700xt", {"compute_units=3"}), Contains("WGP"));
  CHECK_THROWS_WITH(with("rx5700xt", {"l2.size_kib=1"}), Contains("too few"));
  CHECK(with("rx5700xt", {"clock_mhz=1000"}).held_fixed.empty());
  CHECK_THAT(with("rx5700xt", {"registers.vector_kib_per_simd=64"}).held_fixed.at(0),
             Contains("gfx1010"));
}

TEST_CASE("A card runs at the clock that it sustains, unless the user names one") {
  CHECK(with("w6600", {}).running_mhz() == 2580);
  CHECK(with("w6600", {}).clock_mhz == 2903);
  CHECK(with("w6600", {"clock_mhz=2000"}).running_mhz() == 2000);
  CHECK(with("w6600", {"sustained_mhz=1500", "clock_mhz=2000"}).running_mhz() == 1500);
  CHECK(parse_device(resolved_toml(with("w6600", {})), "saved.toml").running_mhz() == 2580);
}

TEST_CASE("device files") {
  const Device sample = load_device(SOURCE_DIR "/tests/arch/format1.toml");
  CHECK(sample.lanes_per_cu() == 96);
  CHECK(sample.l2.size_kib == 1024);
  CHECK(sample.fp64_gflops() == Approx(544));

  CHECK(parse_device("\xef\xbb\xbf"
                     "Extends = 'hd5870'\r\n\r\n[LDS]\r\nBanks = 8\r\n",
                     "a")
            .lds.banks == 8);
  CHECK_THROWS_WITH(parse_device("extends = 'hd5870'\n\nclock = 1", "a.toml"),
                    Contains("a.toml:3") && Contains("clock_mhz"));
  CHECK_THROWS_WITH(parse_device("extends = 'hd5870'\nclock_mhz = ", "a.toml"),
                    Contains("a.toml:2"));
  CHECK_THROWS_WITH(parse_device("format = 2", "a"), Contains("format 1"));
  CHECK_THROWS_WITH(parse_device("", "a"), Contains("extends"));
  CHECK_THROWS_WITH(parse_device(std::string(100000, '.'), "a"), Contains("at most"));
  CHECK_THROWS_WITH(load_device("/no/such.toml"), Contains("No such file"));

  const std::string name = "extends_itself_" + std::to_string(getpid()) + ".toml";
  std::ofstream(name) << "extends = '" << name << "'";
  CHECK_THROWS_WITH(load_device(name), Contains("extends itself"));
  std::remove(name.c_str());
}

TEST_CASE("a resolved file loads to the same card") {
  for (const char* name : {"hd4870", "hd6970", "A10-7850K", "rx9070xt"}) {
    const Device device = with(name, {"product=a \"b\"\n\\"});
    const Device again = parse_device(resolved_toml(device), "resolved");
    for (const Key& key : keys()) CHECK(key.value(device) == key.value(again));
  }
}

TEST_CASE("each card advertises its own features") {
  const auto has = [](const char* name, const char* extension) {
    return std::ranges::count(target_of(load_device(name)).extensions, extension) == 1;
  };
  CHECK(has("hd4870", "cl_amd_fp64"));
  CHECK_FALSE(has("hd4870", "cl_khr_byte_addressable_store"));
  CHECK(has("hd5870", "cl_khr_fp64"));
  CHECK_FALSE(has("hd5770", "cl_khr_fp64"));
  CHECK_FALSE(has("hd7970", "cl_khr_fp16"));
  CHECK(has("rx580", "cl_khr_fp16"));
}

TEST_CASE("occupancy follows AMD's worked examples") {
  const Device cypress = load_device("hd5870");
  for (const auto [registers, waves] : {std::pair{7U, 35}, {10, 24}, {30, 8}, {62, 4}, {124, 2}}) {
    CHECK(bound_of(cypress, {registers, 0, 0, 64}, Limiter::vector_registers) == waves);
  }
  CHECK(occupancy_of(cypress, {4, 0, 0, 64}).limited_by == Limiter::group_slots);
  CHECK(occupancy_of(cypress, {4, 0, 0, 256}).waves_per_cu == 24);
  CHECK(occupancy_of(cypress, {4, 0, 12000, 256}).waves_per_cu == 8);

  const Device tahiti = load_device("hd7970");
  int waves = 10;
  for (const unsigned registers : {24, 28, 32, 36, 40, 48, 64, 84, 128, 256}) {
    CHECK(occupancy_of(tahiti, {registers, 16, 0, 64}).waves_per_cu == 4 * waves);
    CHECK(occupancy_of(tahiti, {registers + 1, 16, 0, 64}).waves_per_cu == 4 * --waves);
  }
  for (const auto [registers, each] :
       {std::pair{48U, 10}, {56, 9}, {64, 8}, {72, 7}, {80, 6}, {104, 5}}) {
    CHECK(occupancy_of(tahiti, {8, registers, 0, 64}).waves_per_cu == 4 * each);
  }
  const Device vega = load_device("RX Vega 64");
  for (const auto [registers, each] : {std::pair{80U, 10}, {88, 9}, {100, 8}, {102, 7}}) {
    CHECK(occupancy_of(vega, {8, registers, 0, 64}).waves_per_cu == 4 * each);
  }
  CHECK(occupancy_of(load_device("rx5700xt"), {64, 90, 0, 256}).waves_per_cu == 32);
  CHECK(occupancy_of(with("rx5700xt", {"wave_size=64"}), {64, 90, 0, 256}).waves_per_cu == 16);
}

TEST_CASE("occupancy says what to shed") {
  const Device tahiti = load_device("hd7970");
  const Occupancy registers = occupancy_of(tahiti, {67, 16, 0, 256});
  CHECK(registers.limited_by == Limiter::vector_registers);
  CHECK(registers.advice == "Shed 3 vector registers to reach 16 waves per CU.");
  const Occupancy both = occupancy_of(tahiti, {67, 16, 17000, 256});
  CHECK(both.next.vector_registers == 3);
  CHECK(both.next.lds_bytes == 17000 - 16384);
  CHECK(occupancy_of(tahiti, {8, 16, 0, 256}).advice.empty());
}
