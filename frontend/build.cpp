#include "frontend/build.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Target/TargetMachine.h>

#include "frontend/checks/check_marks.h"
#include "frontend/checks/copy_marks.h"
#include "frontend/checks/operation_marks.h"
#include "frontend/code_generation.h"
#include "frontend/compiler_limits.h"
#include "frontend/debug/debug_info.h"
#include "frontend/debug/statement_marks.h"
#include "frontend/debug/variable_marks.h"
#include "frontend/huge/pass_limits.h"
#include "frontend/huge/structuriser.h"
#include "frontend/ir_support.h"
#include "frontend/listing.h"
#include "frontend/opencl_c/call_check.h"
#include "frontend/opencl_c/clang_compile.h"
#include "frontend/opencl_c/kernel_interface.h"
#include "frontend/opencl_c/linking.h"
#include "frontend/opencl_c/missing_features.h"
#include "frontend/parallel/joining.h"
#include "frontend/parallel/workers.h"
#include "frontend/passes/card_functions.h"
#include "frontend/passes/cxx.h"
#include "frontend/passes/enqueued_blocks.h"
#include "frontend/passes/function_attributes.h"
#include "frontend/passes/gds.h"
#include "frontend/passes/group_order.h"
#include "frontend/passes/local_address_tables.h"
#include "frontend/passes/optimiser.h"
#include "frontend/passes/printf_lowering.h"
#include "frontend/passes/vector_components.h"
#include "frontend/remarks/remark_collector.h"
#include "frontend/rewrites/costly_operations.h"
#include "support/encoding.h"

namespace clscope::frontend {
namespace {

using program::BuildError;
using program::BuildGoal;
using program::BuildStatus;

// As Clang words its own errors.
std::string log_text_of(const BuildError& error) {
  std::string text;
  std::string message = std::string("error: ") + error.what() + "\n";
  for (const program::Frame& frame : error.stack()) {
    text += frame.file + ":" + std::to_string(frame.line) + ": " + message;
    message = "note: '" + frame.function + "' is called here\n";
  }
  return text.empty() ? message : text;
}

// Keeps LLVM's errors, and each note once, and passes on its remarks and warnings. Without a
// handler, LLVM ends the process at its first error.
class DiagnosticCollector : public llvm::DiagnosticHandler {
 public:
  DiagnosticCollector(std::string& errors, std::string& log, RemarkCollector& remarks)
      : errors_(errors), log_(log), remarks_(remarks) {}
  bool isAnyRemarkEnabled() const override { return remarks_.is_listening(); }
  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    const bool is_error = diagnostic.getSeverity() == llvm::DS_Error;
    if (!is_error && diagnostic.getSeverity() != llvm::DS_Note) {
      remarks_.hear(diagnostic);
      return true;
    }
    // LLVM would give an offset in Clang's buffers as the line of an asm statement.
    const auto* of_statement = llvm::dyn_cast<llvm::DiagnosticInfoInlineAsm>(&diagnostic);
    if (is_error && of_statement != nullptr) {
      const llvm::Instruction* call = of_statement->getInstruction();
      errors_ += log_text_of(BuildError("inline assembly: " + of_statement->getMsgStr().str(),
                                        call != nullptr ? stack_of(*call) : program::Stack()));
      return true;
    }
    std::string text = is_error ? "error: " : "note: ";
    llvm::raw_string_ostream stream(text);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
    stream << '\n';
    if (is_error) {
      errors_ += text;
    } else if (notes_.insert(text).second) {
      log_ += text;
    }
    return true;
  }

 private:
  std::string& errors_;
  std::string& log_;
  RemarkCollector& remarks_;
  llvm::StringSet<> notes_;
};

// For a worker. The log has LLVM's errors and notes in the order in which one process meets them.
class QuittingCollector : public DiagnosticCollector {
 public:
  using DiagnosticCollector::DiagnosticCollector;
  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() == llvm::DS_Error || diagnostic.getSeverity() == llvm::DS_Note)
      give_up_job();
    return DiagnosticCollector::handleDiagnostics(diagnostic);
  }
};

class BuildPipeline {
 public:
  BuildPipeline(const program::BuildRequest& request, const BuildSettings& settings,
                program::BuildResult& result)
      : request_(request), settings_(settings), result_(result) {
    context_.setDiagnosticHandler(
        std::make_unique<DiagnosticCollector>(llvm_errors_, result_.log, remarks_));
  }

  // Returns false if Clang or LLVM reported an error. Our own stages throw BuildError.
  bool run() {
    adopt(parse_link_options(request_.link_options, request_.target));
    std::vector<std::unique_ptr<llvm::Module>> units;
    if (!compile_units(units)) return false;
    if (request_.goal == BuildGoal::object) return true;

    module_ = link_units(std::move(units));
    if (request_.goal == BuildGoal::executable) {
      make_executable();
      source_map_.locate_frames(result_.program);
      if (!result_.temporaries.empty())
        result_.temporaries.push_back({".s", listing_of(result_.program)});
    }
    return llvm_errors_.empty();
  }

  const std::string& llvm_errors() const { return llvm_errors_; }

 private:
  void make_executable() {
    llvm::Module& module = *module_;
    program::Program& program = result_.program;
    program.wave_size = request_.target.wave_size;
    context_.setOptPassGate(pass_limits_.emplace(module));
    // An instruction that stands for two keeps the line of one, where it would have none.
    set_llvm_option("pick-merged-source-locations", "true");

    // 1. Note what the source declares, while the module holds the user's code alone.
    if (!request_.for_checks) costly_operations_.read_source(module);
    const std::vector<llvm::Function*> constructors = take_constructors(module);
    prepare_enqueued_blocks(module);
    find_gds_variables(module);
    const SourceVariables variables = list_source_variables(module);
    strip_debug_address_spaces(module);
    const bool prints = prepare_printf(module);
    make_local_address_tables_private(module);
    store_named_components_only(module, request_.target);
    align_events(module);
    if (request_.for_checks) {
      load_named_components_only(module);
      mark_async_copies(module);
    }

    // 2. Add the built-in functions, and refuse a program that cannot be inlined in full.
    link_builtins(module, settings_.support_folder);
    define_card_functions(module, request_.target);
    check_calls(module);
    check_inlined_sizes(module);

    // 3. Describe each kernel to the host, and the card to LLVM.
    for (const llvm::Function* kernel : kernels_of(module))
      program.kernels.push_back(describe_kernel(*kernel, request_.target));
    const Subtarget subtarget = subtarget_of(request_.target);
    machine_ = make_target_machine(subtarget, optimise_);
    prepare_functions(module, request_.target, flush_denormals_ || subtarget.flushes_denormals);

    evaluate_constructors(constructors, *machine_);

    // The compile for --check or for the debugger has its own steps from here on.
    if (request_.for_checks) return compile_for_checks(prints);

    // 4. Inline every call.
    if (prints) {
      run_passes(module, *machine_, "always-inline,function(sroa,early-cse)");
      program.printf_calls = lower_printf(module);
    }
    inline_calls();

    // 5. Optimise, make the wave code and the machine code, and find each variable's home.
    if (std::optional<CompiledKernels> compiled = compile_side_by_side(variables))
      return accept(std::move(*compiled));
    KernelRecipes recipes = optimise();
    accept(generate(variables, recipes));
  }

  // Gives nothing, and changes nothing, if this process must do the work itself. That is how every
  // failure gets its log.
  std::optional<CompiledKernels> compile_side_by_side(const SourceVariables& variables) {
    const bool saves_ir = !result_.temporaries_prefix.empty() || !settings_.ir_file.empty();
    if (saves_ir || !llvm_errors_.empty()) return std::nullopt;
    const std::vector<Share> shares = plan_shares(*module_, settings_.processes);
    if (shares.empty()) return std::nullopt;
    const auto answers = run_in_workers(shares.size(), [&](std::size_t job) {
      context_.setDiagnosticHandler(
          std::make_unique<QuittingCollector>(llvm_errors_, result_.log, remarks_));
      keep_only(shares[job], *module_, result_.program);
      KernelRecipes recipes = optimise();
      // One such kernel changes the structuriser for all.
      if (!request_.target.is_vliw && needs_structurising_in_pieces(*module_)) give_up_job();
      return support::encoding::encode(generate(variables, recipes));
    });
    if (!answers) return std::nullopt;
    std::vector<CompiledKernels> parts;
    for (const std::string& answer : *answers)
      parts.push_back(support::encoding::decode<CompiledKernels>(answer));
    std::optional<CompiledKernels> whole = join_shares(shares, std::move(parts), *module_);
    // The driver ignores this stream when it gets an answer. Tests read it.
    if (whole) llvm::errs() << "clscope-compile: built in " << shares.size() << " shares\n";
    return whole;
  }

  CompiledKernels generate(const SourceVariables& variables, KernelRecipes& recipes) {
    generate_code(*module_, *machine_, request_.target, variables, recipes, result_.program);
    costly_operations_.add_to(result_.program);
    return take_kernels();
  }

  CompiledKernels take_kernels() {
    CompiledKernels compiled{std::move(result_.program.kernels), std::move(result_.program.data)};
    for (program::Kernel& kernel : compiled.kernels)
      compiled.warnings.push_back(remarks_.finish(kernel));
    return compiled;
  }

  // A line that was inlined or unrolled several times has each warning once.
  void accept(CompiledKernels compiled) {
    result_.program.kernels = std::move(compiled.kernels);
    result_.program.data = std::move(compiled.data);
    llvm::StringSet<> logged;
    for (const std::vector<std::string>& warnings : compiled.warnings) {
      for (const std::string& warning : warnings) {
        if (wants_warnings_ && logged.insert(warning).second) result_.log += warning;
      }
    }
  }

  // The units are optimised as one module, so the choice of one holds for all.
  void adopt(const CompileOptions& options) {
    optimise_ = optimise_ && options.optimise;
    flush_denormals_ = flush_denormals_ || options.flush_denormals;
    has_cxx_ = has_cxx_ || options.is_cxx;
    wants_warnings_ = wants_warnings_ && !llvm::is_contained(options.clang_arguments, "-w");
    if (options.temporaries_prefix && !request_.for_checks)
      result_.temporaries_prefix = *options.temporaries_prefix;
    result_.log += options.warnings;
  }

  bool compile_units(std::vector<std::unique_ptr<llvm::Module>>& units) {
    if (request_.units.empty()) throw BuildError("there is nothing to build");
    for (const program::SourceUnit& unit : request_.units) {
      CompileOptions options = parse_compile_options(unit.options, request_.target);
      // Lifetime markers would add code to the line of each closing brace.
      if (request_.for_debugger)
        llvm::append_values(options.clang_arguments, "-disable-lifetime-markers",
                            "-debug-info-macro");
      adopt(options);
      units.push_back(compile_unit(unit, options, request_.target, settings_.support_folder,
                                   context_, source_map_, remarks_.promotions(), result_));
      if (units.back() == nullptr) return false;
      use_native_functions(*units.back(), options.native_functions);
    }
    return true;
  }

  void inline_calls() {
    llvm::Module& module = *module_;
    run_passes(module, *machine_,
               optimise_ ? "always-inline,globaldce,function(sroa)" : "always-inline,globaldce");
    if (has_cxx_) run_passes(module, *machine_, "function(sroa,infer-address-spaces)");
    costly_operations_.fold_divisors(module);
    protect_gds_accesses(module);
  }

  KernelRecipes optimise() {
    llvm::Module& module = *module_;
    KernelRecipes recipes;
    for (llvm::Function* kernel : kernels_of(module))
      recipes[kernel->getName().str()].note(*kernel);
    // LLVM turns small private arrays into vectors, both here and in its back end. Only the back
    // end may do so, because MemoryMarks must first record which variable each array is.
    set_llvm_option("disable-promote-alloca-to-vector", "true");
    run_passes(module, *machine_, optimise_ ? "default<O3>" : "function(instsimplify,simplifycfg)",
               &remarks_);
    for (const llvm::Function* kernel : kernels_of(module)) remarks_.read_kernel(*kernel);
    set_llvm_option("disable-promote-alloca-to-vector", "false");
    make_local_address_tables_private(module);
    if (has_cxx_ && request_.target.opencl_version < 200)
      remove_generic_accesses(module, *machine_);
    analyse_kernels();
    save_ir();
    return recipes;
  }

  // A fault must be reported where the source has it. So no pass here speculates an access out of
  // its condition, unrolls a loop or splits an array.
  void compile_for_checks(bool prints) {
    llvm::Module& module = *module_;
    mark_operations(module, request_.checks_values);
    if (request_.for_debugger) {
      result_.program.macros = list_macros(module);
      mark_variables(module, *machine_);
      mark_statements(module);
    }
    run_passes(module, *machine_, "always-inline");
    add_check_marks(module);
    const std::string tidy =
        "function(mem2reg,infer-address-spaces,instsimplify,"
        "simplifycfg<no-speculate-blocks;bonus-inst-threshold=0>,early-cse)";
    run_passes(module, *machine_, tidy.c_str());
    if (prints) result_.program.printf_calls = lower_printf(module);
    run_passes(module, *machine_, ("always-inline,globaldce," + tidy).c_str());
    analyse_kernels();
    save_ir();
    generate_wave_code(module, *machine_, request_.target, result_.program);
    accept(take_kernels());
  }

  void analyse_kernels() {
    for (program::Kernel& kernel : result_.program.kernels) {
      llvm::Function& function = *module_->getFunction(kernel.name);
      analyse_group_order(function, kernel);
      kernel.flushes_subnormals = may_flush_subnormals(function);
    }
  }

  void save_ir() {
    if (!result_.temporaries_prefix.empty()) {
      std::string sources;
      for (const program::SourceUnit& unit : request_.units) sources += unit.text;
      result_.temporaries = {{".cl", sources}, {".ll", ""}};
      llvm::raw_string_ostream(result_.temporaries.back().text) << *module_;
    }
    if (settings_.ir_file.empty()) return;
    std::error_code error;
    llvm::raw_fd_ostream file(settings_.ir_file, error);
    if (error) throw BuildError("cannot write " + settings_.ir_file + ": " + error.message());
    module_->print(file, nullptr);
  }

  const program::BuildRequest& request_;
  const BuildSettings& settings_;
  program::BuildResult& result_;
  std::string llvm_errors_;
  RemarkCollector remarks_;
  CostlyOperations costly_operations_{request_.rewrite};
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  std::optional<PassLimits> pass_limits_;
  SourceMap source_map_;
  bool optimise_ = true;
  bool flush_denormals_ = false;
  bool has_cxx_ = false;
  bool wants_warnings_ = true;
};

}  // namespace

program::BuildResult build(const program::BuildRequest& request, const BuildSettings& settings) {
  program::BuildResult result;
  auto pipeline = std::make_unique<BuildPipeline>(request, settings, result);
  std::string failure;
  try {
    if (pipeline->run()) result.status = BuildStatus::built;
  } catch (const BadOption& error) {
    result.status = BuildStatus::bad_options;
    failure = std::string("error: ") + error.what() + "\n";
  } catch (const BuildError& error) {
    failure = log_text_of(error);
  }
  result.log += pipeline->llvm_errors() + failure;
  if (result.status != BuildStatus::built) {
    result.program = {};
    result.log += notes_on_missing_features(result.log, request.target);
  }
  // The process is about to end, so freeing the module would only waste time.
  llvm::BuryPointer(std::move(pipeline));
  return result;
}

}  // namespace clscope::frontend
