#include "frontend/code_generation.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/amdgpu/back_end.h"
#include "frontend/amdgpu/flow_reader.h"
#include "frontend/amdgpu/machine_reader.h"
#include "frontend/amdgpu/promoted_arrays.h"
#include "frontend/amdgpu/stand_ins.h"
#include "frontend/assembly/machine_statements.h"
#include "frontend/card_limits.h"
#include "frontend/debug/debug_info.h"
#include "frontend/global_sync.h"
#include "frontend/huge/long_blocks.h"
#include "frontend/huge/pass_limits.h"
#include "frontend/huge/shared_values.h"
#include "frontend/huge/structuriser.h"
#include "frontend/huge/wide_branches.h"
#include "frontend/ir_support.h"
#include "frontend/passes/irreducible_loops.h"
#include "frontend/passes/normalise.h"
#include "frontend/passes/optimiser.h"
#include "frontend/sites/kept_lines.h"
#include "frontend/sites/machine_sites.h"
#include "frontend/swap_loops.h"
#include "frontend/variables/homes.h"
#include "frontend/variables/object_places.h"
#include "frontend/vliw/compile.h"

namespace clscope::frontend {
namespace {

// What the stages learn about one kernel. Its variables' homes are worked out from all of it.
struct KernelFacts {
  program::Kernel* kernel = nullptr;
  const std::vector<SourceVariable>* variables = nullptr;
  PointerOrigins origins;
  Translation translation;
  KernelValues values;
  BlockOwners block_owners;
  FlowReader flow_reader;
  homes::MachineFlow flow;
  ObjectPlaces object_places;
  std::vector<program::Place> objects;
  homes::Holdings holdings;
};

// Gives the stack of its site to an error that `stage` throws.
auto with_stacks(const program::Kernel& kernel, const auto& stage) {
  try {
    return stage();
  } catch (const program::BuildError& error) {
    if (error.site() == program::SiteId::none) throw;
    throw program::BuildError(error.what(), kernel.code.sites.position_of(error.site()).stack);
  }
}

class CodeGenerator {
 public:
  CodeGenerator(llvm::Module& module, llvm::TargetMachine& machine, const program::Target& target,
                const SourceVariables& variables, KernelRecipes& recipes, program::Program& program)
      : module_(module),
        recipes_(recipes),
        machine_(machine),
        target_(target),
        subtarget_(subtarget_of(target)),
        marks_(module),
        data_(program.data) {
    for (program::Kernel& kernel : program.kernels) {
      KernelFacts& facts = facts_[kernel.name];
      facts.kernel = &kernel;
      const auto listed = variables.find(kernel.name);
      facts.variables = listed != variables.end() ? &listed->second : &no_variables_;
      recipes.at(kernel.name).note(*module.getFunction(kernel.name));
      facts.origins = find_pointer_origins(recipes.at(kernel.name));
      std::uint64_t local_bytes = 0;
      for (const MarkedObject& object : marks_.objects()) {
        if (object.is_local && object.kernel == kernel.name) local_bytes += object.size;
      }
      check_local_memory(kernel, local_bytes, target);
    }
  }

  void run() {
    if (target_.is_vliw) {
      run_vliw_back_end();
    } else {
      run_amdgpu_back_end();
    }
    for (auto& [name, facts] : facts_) {
      use_global_wave_sync(*facts.kernel, target_.is_vliw);
      complete_machine_sites(*facts.kernel, target_.is_vliw);
      place_variables(facts);
    }
  }

 private:
  bool is_optimised() const { return machine_.getOptLevel() != llvm::CodeGenOptLevel::None; }

  void place_variables(KernelFacts& facts) const {
    program::Kernel& kernel = *facts.kernel;
    find_homes(*facts.variables,
               {target_, marks_, facts.translation, facts.origins, facts.values, facts.holdings,
                facts.objects, is_optimised()},
               kernel);
    for (const SourceVariable& source : *facts.variables) {
      if (source.parameter < kernel.parameters.size())
        kernel.parameters[source.parameter].line = source.variable.line;
    }
  }

  // Numbers the IR's instructions. Wave code and machine code both inherit these tags, which is how
  // they are tied to each other and to the variables.
  void tag() {
    marks_.mark_new_accesses(module_);
    add_tags(module_);
  }

  // `module` is the tagged one, or a normalised copy of it.
  void translate_kernels(llvm::Module& module) {
    for (auto& [name, facts] : facts_) {
      facts.translation =
          translate(*module.getFunction(name), {target_, subtarget_, marks_, data_}, *facts.kernel);
      check_stores(*facts.kernel, target_);
      check_gds(*facts.kernel, target_);
      llvm::Function& tagged = *module_.getFunction(name);
      recipes_.at(name).note(tagged);
      facts.values = list_values(tagged, *facts.variables, recipes_.at(name), marks_,
                                 facts.translation, *facts.kernel);
      recipes_.erase(name);
      facts.object_places.note_allocas(tagged, marks_, facts.translation);
    }
  }

  // TeraScale: IR, then wave code, then machine code from the wave code.
  void run_vliw_back_end() {
    expand_to_swap_loops(module_);
    split_long_blocks(module_, subtarget_);
    // On GCN, LLVM's back end runs this pass to merge neighbouring accesses.
    if (is_optimised()) run_passes(module_, machine_, "function(load-store-vectorizer)");
    normalise(module_, machine_);
    tag();
    translate_kernels(module_);
    for (auto& [name, facts] : facts_) {
      program::Kernel& kernel = *facts.kernel;
      program::Target target = target_;
      // -cl-opt-disable keeps every private array in scratch.
      if (!is_optimised()) target.vliw.max_indexed_array_bytes = 0;
      program::PlacedCode placed =
          with_stacks(kernel, [&] { return compile_vliw(kernel, target); });
      facts.objects = std::move(placed.objects);
      facts.holdings = homes::holdings_of(placed.machine, std::move(placed.held));
      kernel.machine = std::move(placed.machine);
      kernel.resources = placed.resources;
    }
  }

  // GCN and RDNA: LLVM's back end makes the machine code. The wave code comes from a copy of the IR
  // taken part of the way through it, so that both have the same loops and accesses.
  void run_amdgpu_back_end() {
    // LLVM's atomic optimiser merges the atomics of a wave's lanes into one. Its code is right only
    // for the wave size that LLVM compiles for, and a made-up card may have another.
    if (subtarget_.wave_size != target_.wave_size)
      set_llvm_option("amdgpu-atomic-optimizer-strategy", "None");
    flatten_wide_branches(module_, machine_);
    KeptLines kept_lines;
    kept_lines.note(module_);
    // An exception cannot pass through LLVM, so a hook keeps it until the back end has returned.
    std::exception_ptr failure;
    const auto facts_of = [&](const llvm::MachineFunction& function) -> KernelFacts& {
      return facts_.at(function.getName().str());
    };
    BackEndHooks hooks{
        .before_lds_layout = [&] { marks_.before_lds_layout(module_); },
        .after_lds_layout = [&] { marks_.after_lds_layout(); },
        .before_vectorising = [&] { split_long_blocks(module_, subtarget_); },
        .before_structurising =
            [&] {
              try {
                for (llvm::Function* kernel : kernels_of(module_)) {
                  realign_promoted_arrays(*kernel);
                  place_promoted_arrays(*kernel);
                }
                kept_lines.restore();
                make_loops_reducible(module_, machine_);
                tag();
                const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module_);
                normalise(*copy, machine_);
                translate_kernels(*copy);
                copy_shared_values(module_);
              } catch (const std::exception&) {
                failure = std::current_exception();
                // The back end would most likely abort on the same code, and hide the message.
                for (llvm::Function* kernel : kernels_of(module_)) kernel->deleteBody();
              }
            },
        .before_coalescing =
            [](llvm::MachineFunction& function) {
              limit_register_allocation(function.getFunction());
            },
        .after_register_allocation =
            [&](llvm::MachineFunction& function) {
              facts_of(function).flow_reader.note_blocks(function, facts_of(function).translation);
              facts_of(function).block_owners.note_origins(function);
            },
        .before_printing =
            [&](llvm::MachineFunction& function) {
              KernelFacts& facts = facts_of(function);
              split_asm_statements(function, subtarget_);
              facts.block_owners.assign(function, facts.translation);
              read_machine_code(function, facts.translation, facts.block_owners, *facts.kernel);
              facts.flow = facts.flow_reader.finish(function, facts.translation);
              facts.object_places.read_frame(function);
            }};
    if (needs_structurising_in_pieces(module_))
      hooks.structurise = [&] { structurise_in_pieces(module_, machine_); };
    const std::map<std::string, KernelAssembly> assemblies = run_back_end(module_, machine_, hooks);
    if (failure) std::rethrow_exception(failure);

    for (auto& [name, facts] : facts_) {
      program::Kernel& kernel = *facts.kernel;
      kernel.resources = assemblies.at(name).resources;
      add_listing(assemblies.at(name).instructions, kernel.machine);
      kernel.machine.generation = subtarget_.generation;
      kernel.machine.wave_size = subtarget_.wave_size;
      kernel.machine.start = wave_start_of(assemblies.at(name).descriptor, subtarget_.generation);
      facts.holdings = homes::find_holdings(kernel, facts.translation.unpruned, facts.flow);
      replace_stand_ins(kernel, facts.holdings);
      facts.objects = facts.object_places.places(kernel);
    }
  }

  llvm::Module& module_;
  KernelRecipes& recipes_;
  llvm::TargetMachine& machine_;
  const program::Target& target_;
  Subtarget subtarget_;
  MemoryMarks marks_;
  DataTable data_;
  const std::vector<SourceVariable> no_variables_;
  std::map<std::string, KernelFacts> facts_;
};

}  // namespace

void generate_wave_code(llvm::Module& module, llvm::TargetMachine& machine,
                        const program::Target& target, program::Program& program) {
  MemoryMarks marks(module);
  normalise(module, machine);
  marks.mark_new_accesses(module);
  DataTable data(program.data);
  const Subtarget subtarget = subtarget_of(target);
  for (program::Kernel& kernel : program.kernels) {
    const Translation translation =
        translate(*module.getFunction(kernel.name), {target, subtarget, marks, data}, kernel);
    if (!translation.statements.empty()) describe_for_debugger(translation, kernel);
  }
}

void generate_code(llvm::Module& module, llvm::TargetMachine& machine,
                   const program::Target& target, const SourceVariables& variables,
                   KernelRecipes& recipes, program::Program& program) {
  CodeGenerator(module, machine, target, variables, recipes, program).run();
}

}  // namespace clscope::frontend
