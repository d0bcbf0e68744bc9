#include "frontend/host/compile.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include "frontend/host/fragment.h"
#include "frontend/host/link.h"

namespace clscope::frontend::host {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

// None of these passes reorders arithmetic or changes the sign of a NaN, as InstCombine may.
constexpr const char* kPasses =
    "always-inline,globaldce,function(sroa,early-cse,adce,simplifycfg<no-speculate-blocks>)";

// A plan for AVX-512 keeps its shape on a processor that has only AVX2, so it can be tested there.
std::unique_ptr<llvm::TargetMachine> machine_for(program::HostIsa isa) {
  if (!llvm::sys::getHostCPUFeatures().lookup("avx512vl"))
    isa = std::min(isa, program::HostIsa::avx2);
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  constexpr std::array kLevels = {"x86-64", "x86-64-v3", "x86-64-v4"};
  std::string error;
  const llvm::Triple triple(kTriple);
  return std::unique_ptr<llvm::TargetMachine>(
      llvm::TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, kLevels.at(static_cast<std::size_t>(isa)), "", {},
                                llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

void link_maths(llvm::Module& module, const std::string& support_folder) {
  const auto is_wanted = [](const llvm::Function& function) {
    return function.isDeclaration() && !function.isIntrinsic();
  };
  if (llvm::none_of(module, is_wanted)) return;
  const std::string path = support_folder + "/" + program::kHostMathsFile;
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw std::runtime_error("cannot read " + path + ": " + file.getError().message());
  auto maths = value_of(llvm::getOwningLazyBitcodeModule(std::move(*file), module.getContext()));
  maths->setTargetTriple(module.getTargetTriple());
  for (llvm::Function& function : *maths) {
    if (function.isDeclaration()) continue;
    function.setAttributes({});
    function.addFnAttr(llvm::Attribute::AlwaysInline);
    function.setLinkage(llvm::Function::LinkOnceODRLinkage);
  }
  if (llvm::Linker::linkModules(module, std::move(maths)))
    throw std::runtime_error("cannot link " + path);
}

void tidy(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, kPasses));
  passes.run(module, modules);
}

llvm::SmallString<0> object_code_of(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  return object;
}

}  // namespace

program::HostCode compile(const program::HostPlan& plan, const std::string& support_folder,
                          const std::string& object_file) {
  const std::unique_ptr<llvm::TargetMachine> machine = machine_for(plan.isa);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("host", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  std::vector<std::string> names;
  for (const program::HostFragment& fragment : plan.fragments) {
    llvm::Function& function = add_fragment(module, plan, fragment);
    names.push_back("fragment_" + std::to_string(names.size()));
    function.setName(names.back());
    function.setLinkage(llvm::Function::ExternalLinkage);
  }
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(llvm::Attribute::NoUnwind);
    function.addFnAttr("tune-cpu", llvm::sys::getHostCPUName());
    function.addFnAttr("prefer-vector-width", "512");
    function.addFnAttr("no-builtins");
    // As in the handlers, the registers' upper halves are cleared only when the wave pauses.
    function.addFnAttr("target-features", "-vzeroupper");
  }
  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(module, &stream))
    throw std::runtime_error(faults);
  link_maths(module, support_folder);
  tidy(module, *machine);
  const llvm::SmallString<0> object = object_code_of(module, *machine);
  if (!object_file.empty()) {
    std::error_code error;
    llvm::raw_fd_ostream file(object_file, error);
    if (error) throw std::runtime_error("cannot write " + object_file + ": " + error.message());
    file << object;
  }
  return link(object, names);
}

}  // namespace clscope::frontend::host
