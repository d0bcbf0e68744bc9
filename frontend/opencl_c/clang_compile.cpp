#include "frontend/opencl_c/clang_compile.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>

#include "frontend/amdgpu/subtarget.h"
#include "frontend/compiler_limits.h"
#include "frontend/opencl_c/builtin_overloads.h"
#include "frontend/opencl_c/has_builtin.h"
#include "frontend/opencl_c/source_files.h"
#include "frontend/sites/site_finder.h"

namespace clscope::frontend {
namespace {

// This file exists only in memory.
constexpr llvm::StringRef kPragmaHeader = "/<clscope>/extensions.h";

// Clang defines these for amdgcn. A program that sees them takes itself to be on ROCm.
// --identity amd defines some of them again.
constexpr const char* kHiddenMacros[] = {"__AMDGCN__",
                                         "__AMDGPU__",
                                         "__AMD__",
                                         "__AMDGCN_CUMODE__",
                                         "__amdgcn_processor__",
                                         "__amdgcn_target_id__",
                                         "__amdgcn_feature_xnack__",
                                         "__HAS_FMAF__",
                                         "__HAS_FP64__",
                                         "__HAS_LDEXPF__",
                                         "FP_FAST_FMAF"};

std::string version_text(unsigned version) {
  return std::to_string(version / 100) + "." + std::to_string(version / 10 % 10);
}

unsigned language_version(const CompileOptions& options, const program::Target& target) {
  // C++ for OpenCL builds on OpenCL C 2.0 or 3.0, whatever the card. AMD's drivers had C++ on all.
  if (options.is_cxx) return options.language_version == 300 ? 300 : 200;
  if (options.language_version == 0) return std::min(target.opencl_version, 120U);
  // An OpenCL 1.0 card accepts CL1.1: -cl-std came with 1.1, so programs give that version to ask
  // for the oldest language.
  const unsigned newest =
      target.opencl_version >= 200 ? 300 : std::max(target.opencl_version, 110U);
  if (options.language_version > newest) {
    throw BadOption("-cl-std=CL" + version_text(options.language_version) +
                    " is newer than this device's OpenCL C " + version_text(newest));
  }
  return options.language_version;
}

std::string language_name(const CompileOptions& options, unsigned version) {
  if (options.is_cxx) return version == 300 ? "CLC++2021" : "CLC++1.0";
  return "CL" + version_text(version);
}

// OpenCL C 3.0 makes the features of 2.0 optional, each with an __opencl_c_ macro. These are the
// ones that the card has.
std::vector<std::string> features_of(const program::Target& target, unsigned version) {
  const auto has = [&](const char* extension) {
    return llvm::is_contained(target.extensions, extension);
  };
  std::vector<std::string> features;
  if (version >= 200) {
    features = {"3d_image_writes",
                "atomic_order_acq_rel",
                "atomic_order_seq_cst",
                "atomic_scope_device",
                "atomic_scope_all_devices",
                "device_enqueue",
                "generic_address_space",
                "images",
                "int64",
                "pipes",
                "program_scope_global_variables",
                "read_write_images",
                "work_group_collective_functions"};
    if (has("cl_khr_fp64")) features.emplace_back("fp64");
    if (has("cl_khr_subgroups")) features.emplace_back("subgroups");
  }
  for (const std::string type : {"fp32", "fp64"}) {
    if (version < 200 || !has("cl_ext_float_atomics") || (type == "fp64" && !has("cl_khr_fp64")))
      continue;
    for (const char* kind : {"_global_atomic_add", "_local_atomic_add", "_global_atomic_min_max",
                             "_local_atomic_min_max"})
      features.push_back("ext_" + type + kind);
  }
  return features;
}

void add_device_macros(const program::Target& target, unsigned version, const Subtarget& subtarget,
                       std::vector<std::string>& arguments) {
  std::string enabled = "-cl-ext=-all,+cl_clang_storage_class_specifiers";
  for (const std::string& extension : target.extensions) {
    enabled += ",+" + (extension == "cl_amd_fp64" ? "cl_khr_fp64" : extension);
    arguments.push_back("-D" + extension + "=1");
  }
  for (const std::string& feature : features_of(target, version)) {
    enabled += ",+__opencl_c_" + feature;
    arguments.push_back("-D__opencl_c_" + feature + "=1");
  }
  arguments.push_back(enabled);
  for (const char* macro : kHiddenMacros) arguments.push_back(std::string("-U") + macro);
  arguments.push_back("-U__" + subtarget.cpu + "__");
  arguments.push_back("-U__GFX" + std::to_string(subtarget.generation) + "__");
  arguments.push_back("-D__OPENCL_VERSION__=" + std::to_string(target.opencl_version));
  if (version >= 200) {
    arguments.push_back("-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=" +
                        std::to_string(program::kMostGlobalVariableBytes));
  }
  if (target.has_images) arguments.emplace_back("-D__IMAGE_SUPPORT__=1");
  if (target.has_fast_fma) arguments.emplace_back("-DFP_FAST_FMAF=1");
}

std::vector<std::string> clang_arguments(const program::SourceUnit& unit,
                                         const CompileOptions& options,
                                         const program::Target& target,
                                         const std::string& support) {
  const Subtarget subtarget = subtarget_of(target);
  const unsigned version = language_version(options, target);
  // Clang always gets -O3, with its passes turned off. At -O0 it would drop the body of a function
  // that is `inline` but not `static`.
  std::vector<std::string> arguments = {
      "-triple", kTriple, "-target-cpu", subtarget.cpu, "-O3", "-disable-llvm-passes",
      "-disable-llvm-verifier", "-disable-free", "-ffp-contract=on", "-fvisibility=hidden",
      "-debug-info-kind=limited", "-dwarf-version=5", "-fdebug-compilation-dir=.",
      "-fgnuc-version=4.2.1", "-ferror-limit", "50", "-cl-std=" + language_name(options, version),
      "-cl-kernel-arg-info", "-finclude-default-header", "-fdeclare-opencl-builtins",
      "-nostdsysteminc", "-nobuiltininc", "-internal-isystem", support + "/include", "-include",
      kPragmaHeader.str(), "-include", support + "/include/prelude.h", "-I", kHeaderFolder.str(),
      // AMD's compilers took these, so programs that were written for them must still build.
      "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
      "-Wno-error=implicit-int"};
  for (const std::string& feature : subtarget.features) {
    arguments.insert(arguments.end(), {"-target-feature", feature});
  }
  // A program is never unloaded on a GPU, and there is no library to lock a guard or throw.
  if (options.is_cxx) {
    arguments.insert(arguments.end(),
                     {"-fc++-static-destructors=none", "-fno-threadsafe-statics", "-fno-rtti"});
    // As in C, a function that ends without `return` still returns.
    arguments.emplace_back("-fno-strict-return");
  }
  add_device_macros(target, version, subtarget, arguments);
  arguments.insert(arguments.end(), options.clang_arguments.begin(), options.clang_arguments.end());
  arguments.insert(arguments.end(), {"-I", ".", "-x", "cl", display_name(unit)});
  return arguments;
}

// A header that declares the card's extensions, so that `#pragma OPENCL EXTENSION` accepts those
// that Clang does not know.
std::string extension_pragmas(const program::Target& target) {
  std::string text = "#pragma clang system_header\n";
  for (const std::string& extension : target.extensions) {
    for (const char* edge : {" : begin\n", " : end\n"}) {
      text.append("#pragma OPENCL EXTENSION ").append(extension).append(edge);
    }
  }
  return text;
}

// Writes the build log, and notes where -Wdouble-promotion applies. That warning is off unless the
// program asks for it, so it is turned into a remark, which is not written.
class LogPrinter : public clang::TextDiagnosticPrinter {
 public:
  LogPrinter(llvm::raw_ostream& log, clang::DiagnosticOptions& options, SourceLineSet& promotions)
      : TextDiagnosticPrinter(log, options), promotions_(promotions) {}

  static void ask_for_promotions(clang::DiagnosticsEngine& engine) {
    if (engine.isIgnored(kPromotion, {}))
      engine.setSeverity(kPromotion, clang::diag::Severity::Remark, {});
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (diagnostic.getID() == kPromotion) {
      const clang::PresumedLoc place =
          diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
      if (place.isValid())
        promotions_.emplace(frame_file_name(place.getFilename()), place.getLine());
      if (level == clang::DiagnosticsEngine::Remark) return;
    }
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }

 private:
  static constexpr unsigned kPromotion = clang::diag::warn_impcast_double_promotion;
  SourceLineSet& promotions_;
};

// Compiles to IR, within the limits of compiler_limits.h, and with the card's built-ins.
class CompileAction : public clang::EmitLLVMOnlyAction {
 public:
  CompileAction(llvm::LLVMContext& context, const program::Target& target)
      : EmitLLVMOnlyAction(&context), target_(target) {}

 protected:
  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    const std::array watchers = {parser_limits(compiler), keep_builtin_overloads(compiler),
                                 answer_has_builtin(compiler, target_)};
    compiler.getPreprocessor().setTokenWatcher([watchers](const clang::Token& token) {
      for (const TokenWatcher& watcher : watchers) watcher(token);
    });
    EmitLLVMOnlyAction::ExecuteAction();
  }

 private:
  const program::Target& target_;
};

}  // namespace

std::unique_ptr<llvm::Module> compile_unit(
    const program::SourceUnit& unit, const CompileOptions& options, const program::Target& target,
    const std::string& support_folder, llvm::LLVMContext& context, SourceMap& map,
    SourceLineSet& promotions, program::BuildResult& result) {
  std::vector<std::string> arguments = clang_arguments(unit, options, target, support_folder);
  // Units may have the same name, so debug information gets the number of each.
  arguments.insert(arguments.begin(), {"-dwarf-debug-flags", std::to_string(map.unit_count())});
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  llvm::raw_string_ostream log_stream(result.log);
  clang::DiagnosticOptions diagnostic_options;
  LogPrinter printer(log_stream, diagnostic_options, promotions);
  clang::DiagnosticsEngine option_diagnostics(clang::DiagnosticIDs::create(), diagnostic_options,
                                              &printer, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, option_diagnostics)) {
    throw BadOption("Clang refused the build options");
  }

  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(
      source_files(unit, {{kPragmaHeader.str(), extension_pragmas(target)}}, support_folder,
                   result.included_files.emplace_back(), result.missing_paths));
  compiler.createDiagnostics(&printer, false);
  LogPrinter::ask_for_promotions(compiler.getDiagnostics());
  compiler.setVerboseOutputStream(log_stream);
  CompileAction action(context, target);
  if (!compiler.ExecuteAction(action)) return nullptr;
  map.add_unit(compiler.getSourceManager(), support_folder);
  return action.takeModule();
}

}  // namespace clscope::frontend
