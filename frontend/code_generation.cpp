#include "frontend/code_generation.h"

#include <fmt/core.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/amdgpu/back_end.h"
#include "frontend/amdgpu/debug_values.h"
#include "frontend/amdgpu/machine_reader.h"
#include "frontend/amdgpu/stand_ins.h"
#include "frontend/ir_support.h"
#include "frontend/passes/optimiser.h"
#include "frontend/variables/homes.h"
#include "frontend/variables/wording.h"
#include "frontend/vliw/compile.h"
#include "frontend/wave/normalise.h"

namespace clscope::frontend {
namespace {

using program::BuildError;

// What is learnt of one kernel on the way.
struct Work {
  program::Kernel* kernel = nullptr;
  Translation translation;
  ValueTrace trace;
  DebugValues debug_values;
  Locations locations;
};

void check_local_memory(const program::Kernel& kernel, std::uint64_t bytes,
                        const program::Target& target) {
  if (bytes <= target.max_local_bytes) return;
  throw BuildError(
      fmt::format(
          "kernel '{}' needs {} bytes of local memory, and this card gives a work-group at most {}",
          kernel.name, bytes, target.max_local_bytes),
      kernel.line);
}

void check_stores(const program::Kernel& kernel, const program::Target& target) {
  for (const program::Access& access : kernel.code.accesses) {
    const bool is_narrow = access.kind == program::AccessKind::store && access.element_bytes < 4;
    if (is_narrow && !target.has_byte_stores && access.space != program::Space::private_) {
      throw BuildError(
          fmt::format(
              "a store of {} bits: this card writes memory only in whole 32-bit words, and lacks "
              "cl_khr_byte_addressable_store; the HD 5000 series and later have it",
              access.element_bytes * 8),
          access.line);
    }
  }
}

void check_gds(const program::Kernel& kernel, const program::Target& target) {
  constexpr std::ptrdiff_t kMostCounters = 8;
  const auto counters = std::ranges::count(kernel.parameters, program::ParameterKind::counter,
                                           &program::Parameter::kind);
  if (counters > kMostCounters)
    throw BuildError(fmt::format("a kernel has at most {} counters", kMostCounters), kernel.line);
  const std::uint64_t bytes = kernel.gds_bytes + 4 * counters;
  if (bytes > target.gds_bytes) {
    throw BuildError(fmt::format("kernel '{}' needs {} bytes of the GDS, and this card has {}",
                                 kernel.name, bytes, target.gds_bytes),
                     kernel.line);
  }
}

class Generator {
 public:
  Generator(llvm::Module& module, llvm::TargetMachine& machine, const program::Target& target,
            const FollowedKernels& followed, program::Program& program)
      : module_(module),
        followed_(followed),
        machine_(machine),
        target_(target),
        chip_(chip_of(target)),
        marks_(module),
        data_(program.data) {
    for (program::Kernel& kernel : program.kernels) {
      Work& work = work_[kernel.name];
      work.kernel = &kernel;
      work.trace.note_origins(*module.getFunction(kernel.name), followed.at(kernel.name));
      std::uint64_t local_bytes = 0;
      for (const MarkedObject& object : marks_.objects()) {
        if (object.is_local && object.kernel == kernel.name) local_bytes += object.size;
      }
      check_local_memory(kernel, local_bytes, target);
    }
  }

  void run(const SourceVariables& variables) {
    if (target_.is_vliw) {
      pack_bundles();
    } else {
      use_back_end();
    }
    const bool is_optimised = machine_.getOptLevel() != llvm::CodeGenOptLevel::None;
    for (auto& [name, work] : work_) {
      const auto listed = variables.find(name);
      if (listed == variables.end()) continue;
      program::Kernel& kernel = *work.kernel;
      kernel.variables = find_homes(listed->second, {target_, kernel, marks_, work.translation,
                                                     work.trace, work.locations, is_optimised});
      for (const SourceVariable& source : listed->second) {
        if (source.parameter < kernel.parameters.size())
          kernel.parameters[source.parameter].line = source.variable.line;
      }
    }
  }

 private:
  void tag() {
    marks_.renew(module_);
    add_tags(module_);
    for (auto& [name, work] : work_) {
      work.trace.note_values(*module_.getFunction(name));
      work.trace.note_followed(followed_.at(name));
    }
  }

  void translate_kernels(llvm::Module& module) {
    for (auto& [name, work] : work_) {
      work.translation =
          translate(*module.getFunction(name), {target_, chip_, marks_, data_}, *work.kernel);
      check_stores(*work.kernel, target_);
      check_gds(*work.kernel, target_);
    }
  }

  void pack_bundles() {
    if (machine_.getOptLevel() != llvm::CodeGenOptLevel::None)
      run_passes(module_, machine_, "function(load-store-vectorizer)");
    normalise(module_, machine_);
    tag();
    translate_kernels(module_);
    for (auto& [name, work] : work_) {
      program::Kernel& kernel = *work.kernel;
      program::Target target = target_;
      if (machine_.getOptLevel() == llvm::CodeGenOptLevel::None)
        target.vliw.max_indexed_array_bytes = 0;
      program::PlacedCode placed = compile_vliw(kernel, target);
      kernel.machine = std::move(placed.machine);
      kernel.resources = placed.resources;
      work.locations.by_object = std::move(placed.objects);
      for (const auto& [tag, values] : work.translation.values) {
        for (const program::ValueId value : values) {
          if (!placed.values[value].empty())
            llvm::append_range(work.locations.by_tag[tag], placed.values[value]);
        }
      }
      for (const program::Block& block : kernel.code.blocks) {
        for (const program::Instruction& instruction : block.instructions) {
          if (instruction.op != program::Op::argument) continue;
          llvm::append_range(work.locations.by_argument_offset[instruction.immediate],
                             placed.values[instruction.result]);
        }
      }
    }
  }

  void use_back_end() {
    // The wave-wide form of an atomic is right only for the wave size that LLVM compiles for.
    if (chip_.wave_size != target_.wave_size)
      set_llvm_option("amdgpu-atomic-optimizer-strategy", "None");
    std::exception_ptr failure;
    const auto work_on = [&](const llvm::MachineFunction& function) -> Work& {
      return work_.at(function.getName().str());
    };
    const BackEndHooks hooks{
        .before_lds_layout = [&] { marks_.before_lds_layout(module_); },
        .after_lds_layout = [&] { marks_.after_lds_layout(); },
        .before_structurising =
            [&] {
              try {
                tag();
                const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module_);
                normalise(*copy, machine_);
                translate_kernels(*copy);
              } catch (const std::exception&) {
                failure = std::current_exception();
                // The back end would most likely abort on the same code, and hide the message.
                for (llvm::Function* kernel : kernels_of(module_)) kernel->deleteBody();
              }
            },
        .after_register_allocation =
            [&](llvm::MachineFunction& function) {
              work_on(function).debug_values.read(function, work_on(function).locations);
            },
        .before_printing =
            [&](llvm::MachineFunction& function) {
              Work& work = work_on(function);
              read_machine_code(function, work.translation, *work.kernel, work.locations);
              work.debug_values.place_spills(function, work.locations);
            }};
    const std::map<std::string, KernelAssembly> assemblies = run_back_end(module_, machine_, hooks);
    if (failure) std::rethrow_exception(failure);

    for (auto& [name, work] : work_) {
      program::Kernel& kernel = *work.kernel;
      kernel.resources = assemblies.at(name).resources;
      add_listing(assemblies.at(name).instructions, kernel.machine);
      replace_stand_ins(kernel);
      for (std::uint32_t object = 0; object < kernel.objects.size(); ++object) {
        work.locations.by_object.push_back(place_object(kernel, object));
      }
    }
  }

  llvm::Module& module_;
  const FollowedKernels& followed_;
  llvm::TargetMachine& machine_;
  const program::Target& target_;
  Chip chip_;
  MemoryMarks marks_;
  DataTable data_;
  std::map<std::string, Work> work_;
};

}  // namespace

void generate_wave_code(llvm::Module& module, llvm::TargetMachine& machine,
                        const program::Target& target, program::Program& program) {
  MemoryMarks marks(module);
  normalise(module, machine);
  marks.renew(module);
  DataTable data(program.data);
  const Chip chip = chip_of(target);
  for (program::Kernel& kernel : program.kernels)
    translate(*module.getFunction(kernel.name), {target, chip, marks, data}, kernel);
}

void generate_code(llvm::Module& module, llvm::TargetMachine& machine,
                   const program::Target& target, const SourceVariables& variables,
                   const FollowedKernels& followed, program::Program& program) {
  Generator(module, machine, target, followed, program).run(variables);
}

}  // namespace clscope::frontend
