#include "frontend/wave/program_data.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GlobalVariable.h>

#include <cstring>

#include "program/build.h"

namespace clscope::frontend {
namespace {

constexpr std::uint64_t kLargestVariableBytes = 1U << 30;

std::string source_name(const llvm::GlobalVariable& global) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> sources;
  global.getDebugInfo(sources);
  const llvm::StringRef name = sources.empty() ? "" : sources.front()->getVariable()->getName();
  return (name.empty() ? global.getName() : name).str();
}

}  // namespace

std::uint32_t DataTable::index_of(const llvm::GlobalVariable& global) {
  const auto [found, added] = indices_.try_emplace(&global, data_.size());
  const std::uint32_t index = found->second;
  if (!added) return index;
  data_.emplace_back();

  const llvm::DataLayout& layout = global.getDataLayout();
  program::ProgramData data{source_name(global), global.isConstant(),
                            static_cast<std::uint32_t>(layout.getPreferredAlign(&global).value())};
  if (!global.hasInitializer())
    throw program::BuildError("'" + data.name + "' is used but never defined");
  const std::uint64_t size = layout.getTypeAllocSize(global.getValueType());
  if (size > kLargestVariableBytes)
    throw program::BuildError("'" + data.name + "' is larger than 1 GiB");
  data.symbol = global.getName();
  data.bytes.resize(size);
  write(*global.getInitializer(), 0, layout, data);
  data_[index] = std::move(data);
  return index;
}

void DataTable::write(const llvm::Constant& value, std::uint64_t offset,
                      const llvm::DataLayout& layout, program::ProgramData& into) {
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
  llvm::Type* type = value.getType();
  if (const auto* packed = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
    const llvm::StringRef bytes = packed->getRawDataValues();
    std::memcpy(&into.bytes[offset], bytes.data(), bytes.size());
  } else if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned field = 0; field < record->getNumElements(); ++field) {
      write(*value.getAggregateElement(field),
            offset + layout.getStructLayout(record)->getElementOffset(field), layout, into);
    }
  } else if (type->isArrayTy() || type->isVectorTy()) {
    const std::uint64_t stride = layout.getTypeAllocSize(type->getContainedType(0));
    for (unsigned index = 0; const llvm::Constant* element = value.getAggregateElement(index);
         ++index) {
      write(*element, offset + index * stride, layout, into);
    }
  } else if (llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(value)) {
    const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&value);
    const llvm::APInt bits =
        number != nullptr ? number->getValue().bitcastToAPInt() : value.getUniqueInteger();
    std::memcpy(&into.bytes[offset], bits.getRawData(), layout.getTypeStoreSize(type));
  } else {
    const auto* cast = llvm::dyn_cast<llvm::ConstantExpr>(&value);
    if (cast != nullptr && cast->isCast()) {
      const llvm::Constant& source = *cast->getOperand(0);
      if (layout.getTypeStoreSize(source.getType()) <= layout.getTypeStoreSize(type))
        return write(source, offset, layout, into);
      // Only the null pointers of local and private memory are narrower, and they are all ones.
      if (source.isNullValue() && source.getType()->isPointerTy()) {
        std::memset(&into.bytes[offset], 0xff, layout.getTypeStoreSize(type));
        return;
      }
    }
    llvm::APInt addend(64, 0);
    const auto* target = type->isPointerTy()
                             ? llvm::dyn_cast<llvm::GlobalVariable>(
                                   value.stripAndAccumulateConstantOffsets(layout, addend, true))
                             : nullptr;
    if (target == nullptr)
      throw program::BuildError("the initial value of '" + into.name + "' is not a constant");
    into.relocations.push_back({offset, index_of(*target), addend.getSExtValue()});
  }
}

}  // namespace clscope::frontend
