// AMD's strings, extensions and macros are those of ROCm's CLR at build 3581: versions.hpp,
// rocsettings.cpp, palsettings.cpp and devprogram.cpp.
#include "arch/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "arch/device.h"
#include "support/braces.h"

namespace clscope::arch {
namespace {

constexpr PlatformIdentity kOwnPlatform{"clscope", "clscope", "clscope " CLSCOPE_VERSION,
                                        "cl_khr_icd", "CLSCOPE"};
constexpr PlatformIdentity kAmdPlatform{"AMD Accelerated Parallel Processing",
                                        "Advanced Micro Devices, Inc.", "AMD-APP (3581.0)",
                                        "cl_khr_icd cl_amd_event_callback", "AMD"};

// Those of our extensions that AMD's drivers list. Names are written as in a shell.
constexpr std::string_view kOfEveryDriver =
    "cl_khr_{fp64,fp16,byte_addressable_store,3d_image_writes,image2d_from_buffer,depth_images} "
    "cl_khr_{global_int32,local_int32,int64}_{base,extended}_atomics cl_khr_subgroups "
    "cl_amd_{device_attribute_query,media_ops,media_ops2,copy_buffer_p2p} ";
constexpr std::string_view kBeforeRocm =
    "cl_amd_{fp64,printf,bus_addressable_memory} cl_ext_atomic_counters_32";

// ROCm, whose compiler is Clang, is AMD's driver from Vega on.
bool has_rocm(const Device& card) { return card.gfxip_major >= 9; }

// A program that sees Clang's __AMDGCN__ may use inline assembly. The older compiler had none.
std::set<std::string> amd_macros(const Device& card) {
  if (has_rocm(card)) {
    return {"__AMD__", "__AMDGCN__", "__AMDGPU__", "__" + card.llvm_mcpu + "__",
            fmt::format("__GFX{}__", card.gfxip_major)};
  }
  std::set<std::string> macros = {"__AMD__", "__GPU__"};
  std::vector<std::string> chip_names = {card.cl_device_name};
  if (!card.rules().instruction_set.is_vliw) chip_names.push_back(card.llvm_mcpu);
  for (std::string& name : chip_names) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    macros.insert({"__" + name, "__" + name + "__"});
  }
  return macros;
}

DeviceIdentity amd_identity(const Device& card, const std::vector<std::string>& offered) {
  DeviceIdentity amd{kAmdPlatform.release, "3581.0 (PAL,HSAIL)"};
  if (has_rocm(card)) amd = {"", "3581.0 (HSA1.1,LC)"};
  const std::vector<std::string> known =
      support::expand_braces(std::string(kOfEveryDriver).append(has_rocm(card) ? "" : kBeforeRocm));
  for (const std::string& name : offered) {
    if (std::ranges::count(known, name) != 0) {
      amd.extensions.push_back(name);
    } else {
      amd.build_options += "-U" + name + " ";
    }
  }
  std::set<std::string> macros = amd_macros(card);
  const auto add_extension = [&](const char* name) {
    amd.extensions.emplace_back(name);
    macros.insert(name);
  };
  if (!has_rocm(card)) add_extension("cl_amd_vec3");
  // The instruction came with the media operations.
  if (!has_rocm(card) && card.features.media_ops) add_extension("cl_amd_popcnt");
  for (const std::string& macro : macros) amd.build_options += "-D" + macro + "=1 ";
  // ROCm's Clang of that time had these, by which assembly picks the width of a lane mask.
  if (has_rocm(card)) {
    amd.build_options += fmt::format(
        "-D__AMDGCN_WAVEFRONT_SIZE={0} -D__AMDGCN_WAVEFRONT_SIZE__={0} ", card.wave_size);
  }
  return amd;
}

}  // namespace

const PlatformIdentity& platform_identity(Identity identity) {
  return identity == Identity::amd ? kAmdPlatform : kOwnPlatform;
}

DeviceIdentity device_identity(Identity identity, const Device& card) {
  std::vector<std::string> offered = target_of(card).extensions;
  if (identity == Identity::amd) return amd_identity(card, offered);
  return {"clscope", CLSCOPE_VERSION, std::move(offered)};
}

}  // namespace clscope::arch
