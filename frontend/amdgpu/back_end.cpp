#include "frontend/amdgpu/back_end.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>

#include "frontend/amdgpu/llvm_faults.h"
#include "frontend/passes/optimiser.h"
#include "program/build.h"

namespace clscope::frontend {
namespace {

using Assemblies = std::map<std::string, KernelAssembly>;
constexpr llvm::StringRef kKernelMarker = "clscope-kernel ";
constexpr llvm::StringRef kInstructionMarker = "clscope-instruction";

class ModuleHook : public llvm::ModulePass {
 public:
  explicit ModuleHook(std::function<void()> hook) : ModulePass(id_), hook_(std::move(hook)) {}
  bool runOnModule(llvm::Module& /*module*/) override {
    hook_();
    return true;
  }

 private:
  static inline char id_ = 0;
  std::function<void()> hook_;
};

class MachineHook : public llvm::MachineFunctionPass {
 public:
  explicit MachineHook(std::function<void(llvm::MachineFunction&)> hook)
      : MachineFunctionPass(id_), hook_(std::move(hook)) {}
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }
  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    hook_(function);
    return false;
  }

 private:
  static inline char id_ = 0;
  std::function<void(llvm::MachineFunction&)> hook_;
};

// LLVM ties some instructions into bundles, and its printer would call Markers only for the first
// of each.
void dissolve_bundles(llvm::MachineFunction& function) {
  for (llvm::MachineBasicBlock& block : function) {
    for (llvm::MachineInstr& instruction : block.instrs()) {
      if (instruction.isBundledWithPred()) instruction.unbundleFromPred();
    }
    for (llvm::MachineInstr& instruction : llvm::make_early_inc_range(block)) {
      if (instruction.isBundle()) instruction.eraseFromParent();
    }
  }
}

// Puts a comment in the listing before each kernel and each instruction, so that split_listing()
// can tell instructions from labels and directives.
class Markers : public llvm::AsmPrinterHandler {
 public:
  explicit Markers(llvm::AsmPrinter& printer) : printer_(printer) {}
  void beginFunction(const llvm::MachineFunction* function) override {
    printer_.OutStreamer->emitRawComment(kKernelMarker + function->getName());
  }
  void beginInstruction(const llvm::MachineInstr* instruction) override {
    if (is_printed(*instruction)) printer_.OutStreamer->emitRawComment(kInstructionMarker);
  }
  void endFunction(const llvm::MachineFunction* /*function*/) override {}
  void endModule() override {}

 private:
  llvm::AsmPrinter& printer_;
};

// LLVM has no way to ask for a pass in the middle of its back end, so this watches the passes being
// added, and slips the hooks in among them.
class HookedPasses : public llvm::legacy::PassManager {
 public:
  HookedPasses(const BackEndHooks& hooks, std::function<void()> prepare)
      : hooks_(hooks), prepare_(std::move(prepare)) {}

  void add(llvm::Pass* pass) override {
    const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
    const llvm::StringRef name = info != nullptr ? info->getPassArgument() : "";
    if (name == "structurizecfg") PassManager::add(new ModuleHook(prepare_));
    if (name == "structurizecfg" && hooks_.structurise) {
      const std::unique_ptr<llvm::Pass> replaced(pass);
      return PassManager::add(new ModuleHook(hooks_.structurise));
    }
    const bool is_lds_layout = name == "amdgpu-lower-module-lds";
    if (is_lds_layout) PassManager::add(new ModuleHook(hooks_.before_lds_layout));
    if (name == "load-store-vectorizer")
      PassManager::add(new ModuleHook(hooks_.before_vectorising));
    if (name == "amdgpu-unify-divergent-exit-nodes")
      PassManager::add(new ModuleHook(hooks_.before_structurising));
    if (name == "register-coalescer") PassManager::add(new MachineHook(hooks_.before_coalescing));
    if (name == "prologepilog") PassManager::add(new MachineHook(hooks_.after_register_allocation));
    if (pass->getPassName() == "AMDGPU Assembly Printer") {
      auto* printer = static_cast<llvm::AsmPrinter*>(pass);
      printer->addAsmPrinterHandler(std::make_unique<Markers>(*printer));
      PassManager::add(new MachineHook(dissolve_bundles));
      PassManager::add(new MachineHook(hooks_.before_printing));
    }
    if (name == "machine-sink") PassManager::add(new MachineHook(add_sink_stops));
    PassManager::add(pass);
    if (name == "machine-sink") PassManager::add(new MachineHook(remove_sink_stops));
    if (is_lds_layout) PassManager::add(new ModuleHook(hooks_.after_lds_layout));
  }

 private:
  const BackEndHooks& hooks_;
  std::function<void()> prepare_;
};

// Takes the register and memory totals from the back end's remarks, and passes on the rest.
class ResourceRemarks : public llvm::DiagnosticHandler {
 public:
  ResourceRemarks(Assemblies& kernels, std::unique_ptr<DiagnosticHandler> outer)
      : kernels_(kernels), outer_(std::move(outer)) {}

  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override { return pass == kPass; }
  bool isAnyRemarkEnabled() const override { return true; }
  std::unique_ptr<DiagnosticHandler> release_outer() { return std::move(outer_); }

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    using program::Resources;
    static constexpr std::pair<llvm::StringRef, std::uint32_t Resources::*> kFields[] = {
        {"NumVGPR", &Resources::vector_registers},
        {"NumSGPR", &Resources::scalar_registers},
        {"BytesLDS", &Resources::lds_bytes},
        {"ScratchSize", &Resources::scratch_bytes},
        {"VGPRSpill", &Resources::spilled_vector_registers},
        {"SGPRSpill", &Resources::spilled_scalar_registers}};
    const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&diagnostic);
    if (remark == nullptr || remark->getSeverity() != llvm::DS_Remark)
      return outer_->handleDiagnostics(diagnostic);
    if (remark->getPassName() != kPass) return true;
    for (const auto& argument : remark->getArgs()) {
      for (const auto& [key, field] : kFields) {
        if (argument.Key != key) continue;
        llvm::StringRef(argument.Val)
            .getAsInteger(10, kernels_[remark->getFunction().getName().str()].resources.*field);
      }
    }
    return true;
  }

 private:
  static constexpr llvm::StringRef kPass = "kernel-resource-usage";
  Assemblies& kernels_;
  std::unique_ptr<DiagnosticHandler> outer_;
};

void split_listing(llvm::StringRef listing, Assemblies& kernels) {
  KernelAssembly* kernel = nullptr;
  bool wants_text = false;
  while (!listing.empty()) {
    llvm::StringRef line;
    std::tie(line, listing) = listing.split('\n');
    auto [code, comment] = line.split(';');
    if (comment.consume_front(kKernelMarker)) {
      kernel = &kernels[comment.str()];
    } else if (comment == kInstructionMarker && kernel != nullptr) {
      kernel->instructions.emplace_back();
      wants_text = true;
    } else if (wants_text && !comment.starts_with(";#ASMSTART")) {
      kernel->instructions.back() = code.trim().str();
      wants_text = false;
    } else if (code = code.trim(); kernel != nullptr && code.consume_front(".amdhsa_")) {
      const auto [name, number] = code.split(' ');
      number.getAsInteger(10, kernel->descriptor[name.str()]);
    }
  }
}

}  // namespace

bool is_printed(const llvm::MachineInstr& instruction) {
  if (instruction.isInlineAsm()) return *instruction.getOperand(0).getSymbolName() != '\0';
  return !instruction.isMetaInstruction();
}

Assemblies run_back_end(llvm::Module& module, llvm::TargetMachine& machine,
                        const BackEndHooks& hooks) {
  // These would merge or copy blocks, and each machine block must belong to one block of the IR.
  set_llvm_option("enable-tail-merge", "false");
  set_llvm_option("disable-tail-duplicate", "true");
  set_llvm_option("disable-early-taildup", "true");
  set_llvm_option("tail-dup-placement", "false");
  // Without this list no DWARF is written, while locations and debug values still flow.
  if (llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu"))
    module.eraseNamedMetadata(units);

  Assemblies kernels;
  llvm::LLVMContext& context = module.getContext();
  auto owned = std::make_unique<ResourceRemarks>(kernels, context.getDiagnosticHandler());
  ResourceRemarks& remarks = *owned;
  context.setDiagnosticHandler(std::move(owned));

  llvm::SmallString<0> listing;
  llvm::raw_svector_ostream stream(listing);
  {
    HookedPasses passes(hooks, [&] { avoid_faulty_shapes(module, machine); });
    if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
      throw program::BuildError("this LLVM cannot write AMD assembly");
    }
    passes.run(module);
  }
  context.setDiagnosticHandler(remarks.release_outer());
  split_listing(listing, kernels);
  return kernels;
}

}  // namespace clscope::frontend
