#include "frontend/opencl_c/clang_compile.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "frontend/amdgpu/subtarget.h"
#include "frontend/compiler_limits.h"

namespace clscope::frontend {
namespace {

// These paths exist only in Clang's in-memory file system.
constexpr llvm::StringRef kHeaderFolder = "/<headers>";
constexpr llvm::StringRef kPragmaHeader = "/<clscope>/extensions.h";

// Clang defines these for amdgcn. A program that sees them takes itself to be on ROCm, and uses
// inline assembly and AMD's private built-ins.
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
  if (target.has_images) arguments.emplace_back("-D__IMAGE_SUPPORT__=1");
  if (target.has_fast_fma) arguments.emplace_back("-DFP_FAST_FMAF=1");
}

std::vector<std::string> clang_arguments(const program::SourceUnit& unit,
                                         const CompileOptions& options,
                                         const program::Target& target,
                                         const std::string& support) {
  const Subtarget subtarget = subtarget_of(target);
  // Clang always gets -O3, with its passes turned off. At -O0 it would drop the body of a function
  // that is `inline` but not `static`.
  std::vector<std::string> arguments = {
      "-triple", kTriple, "-target-cpu", subtarget.cpu, "-O3", "-disable-llvm-passes",
      "-disable-llvm-verifier", "-disable-free", "-ffp-contract=on", "-fvisibility=hidden",
      "-debug-info-kind=limited", "-dwarf-version=5", "-fdebug-compilation-dir=.",
      "-fgnuc-version=4.2.1", "-ferror-limit", "50",
      "-cl-std=CL" + version_text(language_version(options, target)), "-cl-kernel-arg-info",
      "-finclude-default-header", "-fdeclare-opencl-builtins", "-nostdsysteminc", "-nobuiltininc",
      "-internal-isystem", support + "/include", "-include", kPragmaHeader.str(), "-include",
      support + "/include/prelude.h", "-I", kHeaderFolder.str(),
      // AMD's compilers took these, so programs that were written for them must still build.
      "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
      "-Wno-error=implicit-int"};
  for (const std::string& feature : subtarget.features) {
    arguments.insert(arguments.end(), {"-target-feature", feature});
  }
  add_device_macros(target, language_version(options, target), subtarget, arguments);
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

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> file_system(const program::SourceUnit& unit,
                                                            const program::Target& target) {
  auto files =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);
  const auto add = [&](const llvm::Twine& path, llvm::StringRef text) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  };
  add(display_name(unit), unit.text);
  add(kPragmaHeader, extension_pragmas(target));
  for (const program::SourceFile& header : unit.headers)
    add(kHeaderFolder + "/" + header.name, header.text);
  for (const program::SourceFile& file : unit.included_files) add(file.name, file.text);
  return files;
}

void list_included_files(const clang::SourceManager& sources, const std::string& support,
                         std::vector<program::SourceFile>& included) {
  const auto main_file = sources.getFileEntryRefForID(sources.getMainFileID());
  for (auto entry = sources.fileinfo_begin(); entry != sources.fileinfo_end(); ++entry) {
    const llvm::StringRef name = entry->first.getName();
    const auto text = entry->second->getBufferDataIfLoaded();
    if (!text || main_file == entry->first || name.starts_with("/<") || name.starts_with(support))
      continue;
    included.push_back({name.str(), text->str()});
  }
  std::ranges::sort(included, {}, &program::SourceFile::name);
}

// Compiles to IR, within the limits of compiler_limits.h.
class WatchedAction : public clang::EmitLLVMOnlyAction {
 public:
  using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

 protected:
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    watch_parser(compiler);
    return EmitLLVMOnlyAction::BeginSourceFileAction(compiler);
  }
};

}  // namespace

std::string display_name(const program::SourceUnit& unit) {
  if (unit.name.empty()) return "<source>";
  return unit.name.starts_with('-') ? "./" + unit.name : unit.name;
}

std::unique_ptr<llvm::Module> compile_unit(const program::SourceUnit& unit,
                                           const CompileOptions& options,
                                           const program::Target& target,
                                           const std::string& support_folder,
                                           llvm::LLVMContext& context, std::string& log,
                                           std::vector<program::SourceFile>& included) {
  const std::vector<std::string> arguments = clang_arguments(unit, options, target, support_folder);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  llvm::raw_string_ostream log_stream(log);
  clang::DiagnosticOptions diagnostic_options;
  clang::TextDiagnosticPrinter printer(log_stream, diagnostic_options);
  clang::DiagnosticsEngine option_diagnostics(clang::DiagnosticIDs::create(), diagnostic_options,
                                              &printer, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, option_diagnostics)) {
    throw BadOption("Clang refused the build options");
  }

  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(file_system(unit, target));
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(log_stream);
  WatchedAction action(&context);
  const bool compiled = compiler.ExecuteAction(action);
  if (compiler.hasSourceManager())
    list_included_files(compiler.getSourceManager(), support_folder, included);
  return compiled ? action.takeModule() : nullptr;
}

}  // namespace clscope::frontend
