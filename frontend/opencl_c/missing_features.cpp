#include "frontend/opencl_c/missing_features.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <array>

#include "arch/catalogue.h"

namespace clscope::frontend {
namespace {

constexpr const char* kVersion2 = "OpenCL 2.0";

struct OptionalFeature {
  const char* name;
  // A regular expression that matches Clang's error when a program uses the feature without having
  // it.
  const char* error_pattern;
};

constexpr std::array<OptionalFeature, 10> kFeatures = {{
    {kVersion2,
     "-cl-std=CL[23]|'(work_group_[a-z_]+|[a-z_]+_pipe|pipe|enqueue_kernel|atomic_u?int|atomic_"
     "fetch_[a-z_]+|_*generic)'"},
    {"cl_khr_subgroups", "'(get_)?([a-z_]+_)?sub_group[a-z_]*'"},
    {"cl_ext_float_atomics", "'atomic_(float|double)'"},
    {"cl_ext_atomic_counters_32", "'counter32_t'"},
    {"cl_clscope_gds", "'__gds'"},
    {"cl_clscope_global_sync", "'global_barrier'"},
    {"cl_khr_fp64", "cl_khr_fp64"},
    {"cl_khr_fp16", "cl_khr_fp16"},
    {"cl_khr_int64_base_atomics", "call to 'atom_[a-z_]+' is ambiguous"},
    {"cl_amd_media_ops2", "'amd_(bfe|bfm|m?q?sad[wd]?|m[a-z_]+3)'"},
}};

bool has(const program::Target& target, const OptionalFeature& feature) {
  return feature.name == kVersion2 ? target.opencl_version >= 200
                                   : std::ranges::count(target.extensions, feature.name) != 0;
}

std::string card_with(const OptionalFeature& feature) {
  if (has(target_of(arch::load_device(arch::kDefaultDevice)), feature))
    return std::string(arch::kDefaultDevice);
  for (const std::string& product : arch::product_names()) {
    if (has(target_of(arch::load_device(product)), feature)) return product;
  }
  return "";
}

}  // namespace

std::string notes_on_missing_features(const std::string& log, const program::Target& target) {
  constexpr std::size_t kLongestMessage = 200;
  std::string errors;
  for (std::size_t at = log.find("error: "); at != std::string::npos;
       at = log.find("error: ", at + 1)) {
    errors += log.substr(at, std::min(log.find('\n', at) - at, kLongestMessage)) + '\n';
  }
  std::string notes;
  for (const OptionalFeature& feature : kFeatures) {
    if (has(target, feature) || !llvm::Regex(feature.error_pattern).match(errors)) continue;
    const std::string card = card_with(feature);
    if (!card.empty())
      notes += fmt::format("note: this card lacks {}; the {} has it\n", feature.name, card);
  }
  return notes;
}

}  // namespace clscope::frontend
