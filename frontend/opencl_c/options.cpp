#include "frontend/opencl_c/options.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include "support/braces.h"

namespace clscope::frontend {
namespace {

using llvm::StringRef;

// Options are written as in a shell: "-a{b,c}" stands for -ab and -ac. One that ends in * stands
// for all that start so.
// clang-format off
constexpr std::string_view kMathsOptions =
    "-cl-{no-signed-zeros,unsafe-math-optimizations,finite-math-only,fast-relaxed-math}";
constexpr std::string_view kOtherClangOptions =
    "-cl-{single-precision-constant,mad-enable,fp32-correctly-rounded-divide-sqrt} "
    "-cl-uniform-work-group-size -w -{D,I,U,W}*";
constexpr std::string_view kLinkOptions = "-create-library -enable-link-options";
// Each of these is always in force here, or steers a part of AMD's compiler that changes no result.
// AMD's are from OPTIONS.def in ROCm's CLR.
constexpr std::string_view kIgnored =
    "-cl-{kernel-arg-info,strict-aliasing,no-subgroup-ifp,internal-kernel} -g -O{,1,2,3,4,5,g,s} "
    "-legacy -m{32,64} -frontend{,=*} -code-object-version{,=*} -xnack -sc-xnack-iommu -time "
    "-f{,no-}bin-{source,llvmir,spir,cg,amdil,hsail,exe,bif30,as,disasm,encrypt,gpu64} "
    "-f{,no-}{alias,only-bin-source,per-pointer-uav,c99-inline,inline,user-no-inline,lib-no-inline} "
    "-f{,no-}{def-res-id,stack-uav,macro-call,debug-call,multi-level-call,enable-dump,force-llvm} "
    "-f{,no-}{use-jit,force-jit,disable-avx,mad-enable,fma-enable,aa-for-barrier,sc-*} "
    "-m{,no-}{image-support,fast-fma,fast-fmaf,small-global-objects} "
    "-{srt,apt,slc,scras,scopt,ilcth,ilsth,ilkth,wokth,unroll-count,unroll-threshold}=* "
    "--{sr-threshold,ap-threshold,simplifylibcall,sc-si-opt-reg-alloc-strategy,sc-opt-level}=* "
    "--{inline-cost,inline-size,inline-kernel-size,waves-opt-kernel}-threshold=* "
    "-unroll-allow-partial -kernel-cache{,-wipe,-enforce-miss} -print-compile-phases";
// clang-format on

bool is_among(StringRef word, std::string_view options) {
  return llvm::any_of(support::expand_braces(options), [&](StringRef option) {
    return option.consume_back("*") ? word.starts_with(option) : word == option;
  });
}

std::vector<std::string> split(const std::string& text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

std::vector<std::string> split_at_commas(StringRef text) {
  llvm::SmallVector<StringRef> words;
  text.split(words, ',', -1, false);
  return {words.begin(), words.end()};
}

class OptionParser {
 public:
  explicit OptionParser(const program::Target& target) : target_(target) {}

  void parse_for_compile(const std::vector<std::string>& words) {
    for (std::size_t index = 0; index < words.size(); ++index) {
      const std::string& word = words[index];
      if (word == "-D" || word == "-I" || word == "-U" || word == "-x") {
        if (++index == words.size()) throw BadOption(word + " needs a value after it");
        take_with_value(word, words[index]);
      } else if (!take_for_compile(word)) {
        throw BadOption("'" + word + "' is not a build option of OpenCL");
      }
    }
  }

  void parse_for_link(const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      if (!take_for_both(word) && !is_among(word, kLinkOptions))
        throw BadOption("'" + word + "' is not a link option of OpenCL");
    }
  }

  CompileOptions options;

 private:
  void take_with_value(const std::string& option, const std::string& value) {
    if (option != "-x") {
      options.clang_arguments.insert(options.clang_arguments.end(), {option, value});
    } else if (value == "clc++" || value == "clcpp") {
      options.is_cxx = true;
    } else if (value != "clc" && value != "cl") {
      throw BadOption("-x " + value + " names no language that is taken here: use clc or clc++");
    }
  }

  bool take_for_compile(StringRef word) {
    if (word.consume_front("-cl-std=")) {
      take_version(word);
    } else if (word == "-cl-opt-disable" || word == "-O0") {
      options.optimise = false;
    } else if (word == "-fuse-native" || word.starts_with("-fuse-native=")) {
      options.native_functions =
          split_at_commas(word.contains('=') ? word.split('=').second : "all");
    } else if (word.consume_front("-Wf,")) {
      for (const std::string& each : split_at_commas(word)) {
        if (!take_for_compile(each)) warn("-Wf," + each, "");
      }
    } else if (!take_for_both(word)) {
      if (!is_among(word, kOtherClangOptions)) return false;
      options.clang_arguments.push_back(word.str());
    }
    return true;
  }

  bool take_for_both(StringRef word) {
    if (word == "-cl-denorms-are-zero") {
      options.flush_denormals = true;
    } else if (word == "-cl-no-signed-zeroes") {  // The specification's spelling for linking.
      options.clang_arguments.emplace_back("-cl-no-signed-zeros");
    } else if (is_among(word, kMathsOptions)) {
      options.clang_arguments.push_back(word.str());
    } else if (is_among(word, "-save-temps{,-all}{,=*}")) {
      const StringRef prefix = word.split('=').second;
      options.temporaries_prefix = prefix.empty() ? "_temp" : prefix;
    } else if (word.starts_with("-Wb,") || word.starts_with("-Wh,")) {
      warn(word.str(), "");
    } else if (is_among(word, "-m{,no-}wavefrontsize64 -force-wave-size-32")) {
      const unsigned wanted = word == "-mwavefrontsize64" ? 64 : 32;
      if (wanted != target_.wave_size)
        warn(word.str(),
             fmt::format(": waves have {} lanes, by the card's key wave_size", target_.wave_size));
    } else if (is_among(word, "-m{,no-}cumode -force-wgp-mode")) {
      if ((word == "-mcumode") != target_.cu_mode)
        warn(word.str(), ": the card's key dispatch.cu_mode decides");
    } else {
      return is_among(word, kIgnored);
    }
    return true;
  }

  void take_version(StringRef name) {
    static constexpr std::pair<StringRef, unsigned> kVersions[] = {
        {"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120},    {"CL2.0", 200},
        {"CL3.0", 300}, {"CLC++", 200}, {"CLC++1.0", 200}, {"CLC++2021", 300}};
    for (const auto& [spelt, version] : kVersions) {
      if (!name.equals_insensitive(spelt)) continue;
      options.language_version = version;
      options.is_cxx = options.is_cxx || spelt.contains('+');
      return;
    }
    throw BadOption("-cl-std=" + name.str() + " names no version of OpenCL C");
  }

  void warn(const std::string& option, const std::string& reason) {
    options.warnings += "warning: " + option + " has no effect here" + reason + "\n";
  }

  const program::Target& target_;
};

}  // namespace

CompileOptions parse_compile_options(const std::string& text, const program::Target& target) {
  OptionParser parser(target);
  parser.parse_for_compile(split(text));
  return parser.options;
}

CompileOptions parse_link_options(const std::string& text, const program::Target& target) {
  OptionParser parser(target);
  parser.parse_for_link(split(text));
  return parser.options;
}

}  // namespace clscope::frontend
