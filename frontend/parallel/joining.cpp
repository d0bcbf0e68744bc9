#include "frontend/parallel/joining.h"

#include <fmt/core.h>
#include <llvm/IR/Module.h>

#include <map>

namespace clscope::frontend {
namespace {

// A block's label has the number of its kernel in the module. Returns false if there are others,
// as those of a far branch, which LLVM numbers through the whole module.
bool renumber_labels(program::MachineCode& code, std::size_t from, std::size_t to) {
  const std::string old_start = fmt::format(".LBB{}_", from);
  for (program::MachineBlock& block : code.blocks) {
    for (program::MachineInstruction& instruction : block.instructions) {
      for (std::string* text : {&instruction.label, &instruction.text}) {
        const std::size_t at = text->find(".L");
        if (at == std::string::npos) continue;
        if (text->compare(at, old_start.size(), old_start) != 0) return false;
        text->replace(at, old_start.size(), fmt::format(".LBB{}_", to));
      }
    }
  }
  return true;
}

// Whether each variable is sure to be as a build of the whole module would have it. One that the
// optimiser made, such as a table for a CRC, is named by what other kernels have made before it.
bool are_independent(const std::vector<CompiledKernels>& parts, const llvm::Module& module) {
  std::map<std::string_view, const program::ProgramData*> by_symbol;
  for (const CompiledKernels& part : parts) {
    for (const program::ProgramData& data : part.data) {
      const program::ProgramData& first = *by_symbol.try_emplace(data.symbol, &data).first->second;
      if (module.getNamedGlobal(data.symbol) == nullptr || first.alignment != data.alignment ||
          first.bytes != data.bytes)
        return false;
    }
  }
  return true;
}

// Lists each variable once, in the order in which DataTable would have met it.
class JoinedData {
 public:
  explicit JoinedData(std::vector<program::ProgramData>& data) : data_(data) {}

  std::uint32_t index_of(const CompiledKernels& part, std::uint32_t index_in_part) {
    const program::ProgramData& data = part.data[index_in_part];
    const auto [found, added] = indices_.try_emplace(data.symbol, data_.size());
    const std::uint32_t index = found->second;
    if (!added) return index;
    data_.push_back(data);
    for (const auto& [number, relocation] : llvm::enumerate(data.relocations)) {
      const std::uint32_t target = index_of(part, relocation.target);
      data_[index].relocations[number].target = target;
    }
    return index;
  }

 private:
  std::vector<program::ProgramData>& data_;
  std::map<std::string, std::uint32_t> indices_;
};

}  // namespace

std::optional<CompiledKernels> join_shares(const std::vector<Share>& shares,
                                           std::vector<CompiledKernels> parts,
                                           const llvm::Module& module) {
  if (!are_independent(parts, module)) return std::nullopt;
  std::size_t count = 0;
  for (const Share& share : shares) count += share.size();
  CompiledKernels whole;
  whole.kernels.resize(count);
  whole.warnings.resize(count);
  // Kernels are translated in the order of their names.
  std::map<std::string, std::pair<program::Kernel*, const CompiledKernels*>> by_name;
  for (const auto& [share, part] : llvm::zip(shares, parts)) {
    for (const auto& [own, index] : llvm::enumerate(share)) {
      program::Kernel& kernel = whole.kernels[index] = std::move(part.kernels[own]);
      whole.warnings[index] = std::move(part.warnings[own]);
      if (!renumber_labels(kernel.machine, own, index)) return std::nullopt;
      by_name[kernel.name] = {&kernel, &part};
    }
  }
  JoinedData data(whole.data);
  for (const auto& [kernel, part] : llvm::make_second_range(by_name)) {
    for (program::MemoryObject& object : kernel->objects) {
      if (object.kind == program::ObjectKind::program_data)
        object.index = data.index_of(*part, object.index);
    }
  }
  return whole;
}

}  // namespace clscope::frontend
