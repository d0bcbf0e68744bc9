#include "frontend/debug/source_types.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace clscope::frontend {
namespace {

using program::SourceType;
using program::TypeKind;

// By DWARF's numbers for AMD's address spaces, in which constant memory is global.
program::Space space_pointed_into(const llvm::DIDerivedType& pointer) {
  switch (pointer.getDWARFAddressSpace().value_or(0)) {
    case 1: return program::Space::generic;
    case 3: return program::Space::local;
    case 5: return program::Space::private_;
    default: return program::Space::global;
  }
}

SourceType describe_scalar(const llvm::DIBasicType& type) {
  TypeKind kind = type.getSignedness() == llvm::DIBasicType::Signedness::Signed
                      ? TypeKind::signed_integer
                      : TypeKind::unsigned_integer;
  if (type.getEncoding() == llvm::dwarf::DW_ATE_float) kind = TypeKind::real;
  if (type.getEncoding() == llvm::dwarf::DW_ATE_boolean) kind = TypeKind::boolean;
  if (type.getSizeInBits() > 64) kind = TypeKind::opaque;
  llvm::StringRef name = type.getName();
  return {kind, (name.consume_front("unsigned ") ? "u" : "") + name.str(),
          type.getSizeInBits() / 8};
}

}  // namespace

program::TypeId SourceTypes::id_of(const llvm::DIType* type) {
  const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type);
  const bool is_qualifier = derived != nullptr && derived->getSizeInBits() == 0 &&
                            derived->getTag() != llvm::dwarf::DW_TAG_typedef;
  if (is_qualifier) return id_of(derived->getBaseType());
  const auto [entry, is_new] = ids_.try_emplace(type, table_.size());
  const program::TypeId id = entry->second;
  if (!is_new) return id;
  // The entry is made first, since a struct may point to its own type.
  table_.push_back({.name = "void"});
  if (type == nullptr) return id;
  SourceType described = describe(*type);
  table_[id] = std::move(described);
  return id;
}

SourceType SourceTypes::describe(const llvm::DIType& type) {
  if (const auto* scalar = llvm::dyn_cast<llvm::DIBasicType>(&type))
    return describe_scalar(*scalar);
  if (const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(&type)) {
    return type.getTag() == llvm::dwarf::DW_TAG_array_type ? describe_array(*composite, 0)
                                                           : describe_record(*composite);
  }
  const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(&type);
  if (derived == nullptr) return {TypeKind::opaque, "function"};
  const llvm::DIType* base = derived->getBaseType();
  if (type.getTag() == llvm::dwarf::DW_TAG_typedef) {
    // The struct's own entry may still be unfinished, so it is described again.
    const bool is_struct = llvm::isa_and_present<llvm::DICompositeType>(base);
    const program::TypeId id = id_of(base);
    SourceType named = is_struct ? describe(*base) : table_[id];
    named.name = type.getName();
    return named;
  }
  // Clang describes an image, a sampler or an event as a pointer to such as opencl_image2d_ro_t.
  llvm::StringRef opaque = base != nullptr ? base->getName() : "";
  if (opaque.consume_front("opencl_"))
    return {TypeKind::opaque, opaque.str(), type.getSizeInBits() / 8};
  return {.kind = TypeKind::pointer,
          .bytes = type.getSizeInBits() / 8,
          .element = id_of(base),
          .space = space_pointed_into(*derived)};
}

SourceType SourceTypes::describe_array(const llvm::DICompositeType& array, unsigned dimension) {
  const auto* length = llvm::dyn_cast_if_present<llvm::ConstantInt*>(
      llvm::cast<llvm::DISubrange>(array.getElements()[dimension])->getCount());
  SourceType made{.kind = array.isVector() ? TypeKind::vector : TypeKind::array,
                  .element = id_of(array.getBaseType())};
  made.count = length != nullptr ? std::max<std::int64_t>(length->getSExtValue(), 0) : 0;
  if (dimension + 1 < array.getElements().size()) {
    table_.push_back(describe_array(array, dimension + 1));
    made.element = table_.size() - 1;
  }
  made.bytes = dimension == 0 ? array.getSizeInBits() / 8 : made.count * table_[made.element].bytes;
  if (array.isVector()) made.name = table_[made.element].name + std::to_string(made.count);
  return made;
}

SourceType SourceTypes::describe_record(const llvm::DICompositeType& record) {
  const bool is_enum = record.getTag() == llvm::dwarf::DW_TAG_enumeration_type;
  const char* keyword = record.getTag() == llvm::dwarf::DW_TAG_union_type ? "union " : "struct ";
  SourceType made{
      is_enum ? TypeKind::signed_integer : TypeKind::record,
      (is_enum ? "enum " : keyword) + (record.getName().empty() ? "{...}" : record.getName().str()),
      record.getSizeInBits() / 8};
  for (const llvm::DINode* node : record.getElements()) {
    if (const auto* constant = llvm::dyn_cast<llvm::DIEnumerator>(node))
      made.enumerators.push_back({constant->getName().str(), constant->getValue().getSExtValue()});
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node);
    if (member == nullptr || member->isStaticMember() || member->isBitField()) continue;
    made.members.push_back({member->getName().str(), id_of(member->getBaseType()),
                            static_cast<std::uint32_t>(member->getOffsetInBits() / 8)});
  }
  return made;
}

}  // namespace clscope::frontend
