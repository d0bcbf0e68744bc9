#include "frontend/opencl_c/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace clscope::frontend {
namespace {

using llvm::StringRef;

constexpr StringRef kMathsOptions[] = {"-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",
                                       "-cl-finite-math-only", "-cl-fast-relaxed-math"};
constexpr StringRef kOtherClangOptions[] = {"-cl-single-precision-constant", "-cl-mad-enable",
                                            "-cl-fp32-correctly-rounded-divide-sqrt",
                                            "-cl-uniform-work-group-size", "-w"};
// Accepted and ignored: each is either always in force here, or a hint to AMD's compiler that
// changes no result.
constexpr StringRef kIgnored[] = {"-cl-kernel-arg-info",
                                  "-cl-strict-aliasing",
                                  "-cl-no-subgroup-ifp",
                                  "-g",
                                  "-O",
                                  "-O1",
                                  "-O2",
                                  "-O3",
                                  "-O4",
                                  "-O5",
                                  "-legacy",
                                  "-fbin-source",
                                  "-fbin-llvmir",
                                  "-fbin-amdil",
                                  "-fbin-exe",
                                  "-fno-bin-source",
                                  "-fno-bin-llvmir",
                                  "-fno-bin-amdil",
                                  "-fno-alias"};

std::vector<std::string> split(const std::string& text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

unsigned parse_version(StringRef name) {
  for (const unsigned version : {100, 110, 120, 200, 300}) {
    const std::string spelt =
        "CL" + std::to_string(version / 100) + "." + std::to_string(version / 10 % 10);
    if (name.equals_insensitive(spelt)) return version;
  }
  throw BadOption("-cl-std=" + name.str() + " names no version of OpenCL C");
}

}  // namespace

CompileOptions parse_compile_options(const std::string& text) {
  CompileOptions options;
  const std::vector<std::string> words = split(text);
  for (std::size_t index = 0; index < words.size(); ++index) {
    StringRef word = words[index];
    if (word == "-D" || word == "-I" || word == "-U") {
      if (++index == words.size()) throw BadOption(word.str() + " needs a value after it");
      options.clang_arguments.push_back(word.str());
      options.clang_arguments.push_back(words[index]);
    } else if (word.consume_front("-cl-std=")) {
      options.language_version = parse_version(word);
    } else if (word == "-cl-opt-disable" || word == "-O0") {
      options.optimise = false;
    } else if (word == "-cl-denorms-are-zero") {
      options.flush_denormals = true;
    } else if (word == "-cl-no-signed-zeroes") {  // The specification's spelling for linking.
      options.clang_arguments.emplace_back("-cl-no-signed-zeros");
    } else if (word.starts_with("-D") || word.starts_with("-I") || word.starts_with("-U") ||
               word.starts_with("-W") || llvm::is_contained(kMathsOptions, word) ||
               llvm::is_contained(kOtherClangOptions, word)) {
      options.clang_arguments.push_back(word.str());
    } else if (!llvm::is_contained(kIgnored, word)) {
      throw BadOption("'" + word.str() + "' is not a build option of OpenCL");
    }
  }
  return options;
}

void check_link_options(const std::string& text) {
  constexpr StringRef kLinkOptions[] = {"-create-library", "-enable-link-options",
                                        "-cl-denorms-are-zero", "-cl-no-signed-zeroes"};
  for (const std::string& word : split(text)) {
    if (!llvm::is_contained(kLinkOptions, word) && !llvm::is_contained(kMathsOptions, word) &&
        !llvm::is_contained(kIgnored, word)) {
      throw BadOption("'" + word + "' is not a link option of OpenCL");
    }
  }
}

}  // namespace clscope::frontend
