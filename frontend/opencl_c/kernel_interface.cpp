#include "frontend/opencl_c/kernel_interface.h"

#include <fmt/core.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>

#include "frontend/ir_support.h"
#include "frontend/passes/enqueued_blocks.h"
#include "program/argument_block.h"

namespace clscope::frontend {
namespace {

using program::ParameterKind;

// The alignment of long16. An enqueued block takes its local memory as void*, so any type may be
// stored there.
constexpr std::uint32_t kLargestAlignment = 128;

llvm::StringRef text_of(const llvm::Argument& argument, const char* kind) {
  const llvm::MDNode* list = argument.getParent()->getMetadata(kind);
  return llvm::cast<llvm::MDString>(list->getOperand(argument.getArgNo()))->getString();
}

ParameterKind kind_of(const llvm::Argument& argument, llvm::StringRef base_type) {
  if (argument.hasByRefAttr() || !argument.getType()->isPointerTy()) return ParameterKind::value;
  if (base_type == "sampler_t") return ParameterKind::sampler;
  if (base_type == "queue_t") return ParameterKind::queue;
  if (text_of(argument, "kernel_arg_type_qual") == "pipe") return ParameterKind::pipe;
  if (is_counter(argument)) return ParameterKind::counter;
  if (base_type.starts_with("image") && base_type.ends_with("_t")) return ParameterKind::image;
  // Clang passes a struct whose only field is a pointer as that pointer.
  if (!base_type.contains('*')) return ParameterKind::value;
  switch (argument.getType()->getPointerAddressSpace()) {
    case kLocal: return ParameterKind::local;
    case kConstant: return ParameterKind::constant;
    default: return ParameterKind::global;
  }
}

program::Parameter describe_parameter(const llvm::Argument& argument, std::uint32_t& next_offset) {
  program::Parameter parameter;
  parameter.name = text_of(argument, "kernel_arg_name");
  parameter.type_name = text_of(argument, "kernel_arg_type");
  parameter.base_type = text_of(argument, "kernel_arg_base_type");
  parameter.kind = kind_of(argument, parameter.base_type);
  parameter.image_access =
      llvm::StringSwitch<program::ImageAccess>(text_of(argument, "kernel_arg_access_qual"))
          .Case("read_only", program::ImageAccess::read_only)
          .Case("write_only", program::ImageAccess::write_only)
          .Case("read_write", program::ImageAccess::read_write)
          .Default(program::ImageAccess::none);
  const llvm::StringRef qualifiers = text_of(argument, "kernel_arg_type_qual");
  parameter.is_const = qualifiers.contains("const");
  parameter.is_restrict = qualifiers.contains("restrict");
  parameter.is_volatile = qualifiers.contains("volatile");

  // This must match the layout that LLVM's back end gives to kernel arguments.
  const llvm::DataLayout& layout = argument.getParent()->getDataLayout();
  const bool by_reference = argument.hasByRefAttr();
  llvm::Type* type = by_reference ? argument.getParamByRefType() : argument.getType();
  const llvm::MaybeAlign stated = by_reference ? argument.getParamAlign() : std::nullopt;
  parameter.offset = llvm::alignTo(next_offset, layout.getValueOrABITypeAlignment(stated, type));
  parameter.size = layout.getTypeAllocSize(type);
  parameter.alignment = argument.getParamAlign().valueOrOne().value();
  if (is_enqueued_block(*argument.getParent())) parameter.alignment = kLargestAlignment;
  next_offset = parameter.offset + parameter.size;
  return parameter;
}

std::string hinted_type(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const bool is_signed = !llvm::mdconst::extract<llvm::ConstantInt>(hint.getOperand(1))->isZero();
  static constexpr std::array kIntegers = {"char", "short", "int", "long"};
  static constexpr std::array kFloats = {"", "half", "float", "double"};
  const unsigned size = llvm::Log2_32(type->getScalarSizeInBits() / 8);
  std::string name = type->isFPOrFPVectorTy() ? kFloats.at(size) : kIntegers.at(size);
  if (type->isIntOrIntVectorTy() && !is_signed) name.insert(0, "u");
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    name += std::to_string(vector->getNumElements());
  return name;
}

std::string attributes_of(const llvm::Function& function) {
  std::string text;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"}) {
    if (const llvm::MDNode* node = function.getMetadata(name)) {
      const auto [x, y, z] = xyz_of(*node);
      text += fmt::format(" {}({},{},{})", name, x, y, z);
    }
  }
  if (const llvm::MDNode* hint = function.getMetadata("vec_type_hint")) {
    text += " vec_type_hint(" + hinted_type(*hint) + ")";
  }
  return text.empty() ? text : text.substr(1);
}

void set_group_size(const llvm::Function& function, const program::Target& target,
                    program::Kernel& kernel) {
  kernel.max_group_size = group_size_limit(function, target);
  const llvm::MDNode* required = function.getMetadata("reqd_work_group_size");
  if (required == nullptr) return;
  kernel.required_group_size = xyz_of(*required);
  const auto [x, y, z] = kernel.required_group_size;
  const double items = static_cast<double>(x) * y * z;
  if (items > target.max_required_group_size) {
    throw program::BuildError(
        fmt::format("kernel '{}' requires groups of {} x {} x {} work-items, and this card's "
                    "largest group has {}",
                    kernel.name, x, y, z, target.max_required_group_size),
        declaration_of(kernel).stack);
  }
  kernel.max_group_size = x * y * z;
}

}  // namespace

bool is_counter(const llvm::Argument& argument) {
  return text_of(argument, "kernel_arg_base_type").contains("__clscope_counter32");
}

program::Kernel describe_kernel(const llvm::Function& function, const program::Target& target) {
  program::Kernel kernel;
  kernel.name = function.getName();
  kernel.site = SiteFinder(kernel.code.sites).declaration_of(function);
  kernel.attributes = attributes_of(function);
  kernel.is_block = is_enqueued_block(function);
  kernel.needs_uniform_groups = function.getFnAttribute("uniform-work-group-size").getValueAsBool();
  set_group_size(function, target, kernel);

  std::uint32_t end = 0;
  for (const llvm::Argument& argument : function.args()) {
    kernel.parameters.emplace_back(describe_parameter(argument, end)).line =
        declaration_of(kernel).line;
  }
  kernel.hidden_arguments_offset = llvm::alignTo(end, 8);
  end = llvm::alignTo(kernel.hidden_arguments_offset + program::hidden::kBytes, 64);
  for (program::Parameter& parameter : kernel.parameters) {
    if (parameter.kind != ParameterKind::image) continue;
    if (!target.has_images) {
      throw program::BuildError("'" + parameter.name +
                                    "' is an image, and this card has no images "
                                    "in OpenCL; the HD 5000 series and later do",
                                declaration_of(kernel).stack);
    }
    parameter.descriptor_offset = end;
    end += sizeof(program::ImageDescriptor);
  }
  kernel.argument_block_bytes = end;
  return kernel;
}

}  // namespace clscope::frontend
