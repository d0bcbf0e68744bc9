// Lists a kernel's memory objects, lays out its local and private memory, and finds the object that
// each access derives from. The simulator checks an access against that object's bounds.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>

#include "frontend/passes/card_functions.h"
#include "frontend/wave/translator.h"
#include "program/argument_block.h"

namespace clscope::frontend {
namespace {

using program::ObjectKind;
using program::ParameterKind;
using program::Space;

constexpr std::uint64_t kLargestSegmentBytes = 1U << 30;

std::optional<Space> space_of(const program::Parameter& parameter) {
  switch (parameter.kind) {
    case ParameterKind::global:
    case ParameterKind::pipe: return Space::global;
    case ParameterKind::counter: return Space::gds;
    case ParameterKind::constant: return Space::constant;
    case ParameterKind::local: return Space::local;
    case ParameterKind::image: return Space::image;
    default: return std::nullopt;
  }
}

// Grows a segment, whose size is `end`, to hold `size` bytes at `start`. Returns `start`.
std::uint32_t place(std::uint32_t& end, std::uint64_t start, std::uint64_t size,
                    const program::Kernel& kernel) {
  if (start + size > kLargestSegmentBytes)
    throw program::BuildError("the kernel's variables take more than 1 GiB",
                              declaration_of(kernel).stack);
  end = std::max<std::uint32_t>(end, start + size);
  return start;
}

}  // namespace

std::uint32_t Translator::add_object(program::MemoryObject object) {
  kernel_.objects.push_back(std::move(object));
  return kernel_.objects.size() - 1;
}

void Translator::lay_out_objects() {
  for (std::uint32_t index = 0; index < kernel_.parameters.size(); ++index) {
    const program::Parameter& parameter = kernel_.parameters[index];
    if (const auto space = space_of(parameter))
      add_object({ObjectKind::parameter, *space, parameter.name, index});
  }
  argument_block_object_ =
      add_object({ObjectKind::argument_block, Space::constant, "the kernel's arguments"});

  // Variables that the back end has already given an address come first, and the others go after
  // them.
  std::vector<const llvm::GlobalVariable*> globals;
  for (const llvm::GlobalVariable* global : globals_used_by(function_)) {
    globals.insert(global->isAbsoluteSymbolRef() ? globals.begin() : globals.end(), global);
  }
  for (const llvm::GlobalVariable* global : globals) {
    if (global->getAddressSpace() != kLocal) continue;
    const std::optional<llvm::ConstantRange> fixed = global->getAbsoluteSymbolRange();
    const llvm::Align alignment =
        layout_.getValueOrABITypeAlignment(global->getAlign(), global->getValueType());
    const std::uint64_t start =
        fixed ? fixed->getLower().getZExtValue()
              : llvm::alignTo(kernel_.local_bytes, std::max(alignment, llvm::Align(4)));
    offset_of_[global] = place(kernel_.local_bytes, start,
                               layout_.getTypeAllocSize(global->getValueType()), kernel_);
  }
  for (const llvm::Instruction& instruction : llvm::instructions(function_)) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot == nullptr) continue;
    const std::optional<llvm::TypeSize> size = slot->getAllocationSize(layout_);
    if (!size)
      throw program::BuildError("OpenCL C has no arrays of variable length", stack_of(*slot));
    const std::uint64_t start =
        llvm::alignTo(kernel_.private_bytes, std::max(slot->getAlign(), llvm::Align(4)));
    offset_of_[slot] = place(kernel_.private_bytes, start, *size, kernel_);
  }

  const llvm::Module& module = *function_.getParent();
  for (const auto& [mark, marked] : llvm::enumerate(context_.marks.objects())) {
    if (marked.kernel != kernel_.name) continue;
    if (marked.is_in_gds) {
      place(kernel_.gds_bytes, marked.offset, marked.size, kernel_);
      kernel_.syncs_all_groups = kernel_.syncs_all_groups || marked.holder == kGroupsArrived;
      result_.object_of_mark[mark] =
          add_object({ObjectKind::gds, Space::gds, marked.name, 0, marked.offset, marked.size});
      continue;
    }
    const llvm::Value* holder = marked.is_local
                                    ? module.getNamedGlobal(marked.holder)
                                    : function_.getValueSymbolTable()->lookup(marked.holder);
    // When the back end promotes a private array to the LDS, it makes a global named KERNEL.ALLOCA
    // with a copy for each work-item.
    const llvm::GlobalVariable* moved =
        holder == nullptr ? module.getNamedGlobal(marked.kernel + "." + marked.holder) : nullptr;
    if (moved != nullptr) holder = moved;
    if (!offset_of_.contains(holder)) continue;
    const bool in_lds = llvm::isa<llvm::GlobalVariable>(holder);
    const std::uint64_t size =
        moved != nullptr ? layout_.getTypeAllocSize(moved->getValueType()) : marked.size;
    const std::uint32_t object = add_object({in_lds ? ObjectKind::local : ObjectKind::private_,
                                             in_lds ? Space::local : Space::private_, marked.name,
                                             0, offset_of_[holder] + marked.offset, size});
    result_.object_of_mark[mark] = object;
    // The struct into which the back end merges __local variables says nothing about which one is
    // meant.
    const bool shares_holder = holder->getName().starts_with("llvm.amdgcn.");
    if (!shares_holder) object_of_[holder] = object;
  }
}

ValueId Translator::address_of_global(const llvm::GlobalVariable& global) {
  if (global.getAddressSpace() == kLocal) return wave_.i32(offset_of_.at(&global));
  if (!object_of_.contains(&global)) {
    const std::uint32_t index = context_.data.index_of(global);
    const program::ProgramData& data = context_.data[index];
    object_of_[&global] =
        add_object({ObjectKind::program_data,
                    global.getAddressSpace() == kConstant ? Space::constant : Space::global,
                    data.name, index, 0, data.bytes.size()});
  }
  return wave_.emit(Op::object_address, Type::i64, {}, object_of_[&global]);
}

ValueId Translator::argument_block_address(std::uint32_t offset) {
  return offset_by(wave_.emit(Op::object_address, Type::i64, {}, argument_block_object_), offset);
}

std::uint32_t Translator::object_of_argument(ValueId value) {
  const program::WaveBuilder::Definition read = wave_.definition(value);
  if (read.op != Op::argument) return kNone;
  const auto hidden_buffer = [&](ObjectKind kind, const char* name) -> std::uint32_t {
    const auto known = std::ranges::find(kernel_.objects, kind, &program::MemoryObject::kind);
    return known != kernel_.objects.end() ? known - kernel_.objects.begin()
                                          : add_object({kind, Space::global, name});
  };
  const std::uint32_t hidden = read.immediate - kernel_.hidden_arguments_offset;
  if (hidden == program::hidden::kPrintfBuffer)
    return hidden_buffer(ObjectKind::printf_buffer, "the printf buffer");
  if (hidden == program::hidden::kDeviceQueue) {
    kernel_.enqueues_kernels = true;
    return hidden_buffer(ObjectKind::device_queue, "the device queue");
  }
  for (const auto& [index, object] : llvm::enumerate(kernel_.objects)) {
    if (object.kind != ObjectKind::parameter) break;
    const program::Parameter& parameter = kernel_.parameters[object.index];
    if (read.immediate ==
        (object.space == Space::image ? parameter.descriptor_offset : parameter.offset))
      return index;
  }
  return kNone;
}

std::uint32_t Translator::object_behind(const llvm::Value* origin) {
  if (const auto known = object_of_.find(origin); known != object_of_.end()) return known->second;
  const auto translated = parts_.find(origin);
  if (translated == parts_.end()) return kNone;
  const ValueId value = translated->second.front();
  return argument_offset(value) ? argument_block_object_ : object_of_argument(value);
}

void Translator::resolve_access_objects() {
  for (const auto& [access, instruction] :
       llvm::zip(kernel_.code.accesses, instruction_of_access_)) {
    if (access.space == Space::image || access.space == Space::generic) continue;
    access.object = result_.object_of_mark.lookup_or(MemoryMarks::mark_of(*instruction), kNone);
    if (access.object != kNone) continue;
    llvm::SmallVector<const llvm::Value*> origins;
    llvm::getUnderlyingObjects(address_of(*instruction), origins, nullptr, 0);
    llvm::SmallVector<std::uint32_t> objects;
    for (const llvm::Value* origin : origins) {
      if (!llvm::isa<llvm::UndefValue>(origin)) objects.push_back(object_behind(origin));
    }
    if (!objects.empty() && llvm::all_equal(objects)) access.object = objects.front();
  }
  for (program::Access& access : kernel_.code.accesses) {
    if (access.object != kNone && kernel_.objects[access.object].space == Space::gds)
      access.space = Space::gds;
  }
}

}  // namespace clscope::frontend
