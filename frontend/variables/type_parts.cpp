#include "frontend/variables/type_parts.h"

#include <fmt/core.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace clscope::frontend {
namespace {

constexpr std::size_t kMostParts = 1024;

const llvm::DIType* without_names(const llvm::DIType* type) {
  while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
    if (derived->getSizeInBits() != 0 && derived->getTag() != llvm::dwarf::DW_TAG_typedef) break;
    type = derived->getBaseType();
  }
  return type;
}

homes::Number number_of(const llvm::DIType& type) {
  if (const auto* named = llvm::dyn_cast<llvm::DICompositeType>(&type);
      named != nullptr && without_names(named->getBaseType()) != nullptr)
    return number_of(*without_names(named->getBaseType()));
  const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(&type);
  if (basic == nullptr) return homes::Number::pointer;
  if (basic->getEncoding() == llvm::dwarf::DW_ATE_float) return homes::Number::real;
  if (basic->getEncoding() == llvm::dwarf::DW_ATE_boolean) return homes::Number::boolean;
  return basic->getSignedness() == llvm::DIBasicType::Signedness::Signed
             ? homes::Number::signed_integer
             : homes::Number::unsigned_integer;
}

class PartLister {
 public:
  void add(const llvm::DIType* type, const std::string& name, std::uint64_t first_bit) {
    type = without_names(type);
    if (type == nullptr || parts.size() >= kMostParts) return;
    const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type);
    if (type->getTag() == llvm::dwarf::DW_TAG_array_type) {
      add_elements(*composite, 0, name, first_bit);
    } else if (composite != nullptr && type->getTag() != llvm::dwarf::DW_TAG_enumeration_type) {
      add_members(*composite, name, first_bit);
    } else if (const std::uint64_t bits = type->getSizeInBits(); bits <= 64) {
      parts.push_back({name, first_bit, static_cast<unsigned>(bits), number_of(*type)});
    } else {
      parts.push_back({name + ".lo", first_bit, 64});
      parts.push_back({name + ".hi", first_bit + 64, 64});
    }
  }

  std::vector<TypePart> parts;

 private:
  static std::uint64_t length_of(const llvm::DICompositeType& array, unsigned dimension) {
    const auto* count = llvm::dyn_cast_if_present<llvm::ConstantInt*>(
        llvm::cast<llvm::DISubrange>(array.getElements()[dimension])->getCount());
    return count != nullptr ? std::max<std::int64_t>(count->getSExtValue(), 0) : 0;
  }

  void add_elements(const llvm::DICompositeType& array, unsigned dimension, const std::string& name,
                    std::uint64_t first_bit) {
    const llvm::DIType* element = without_names(array.getBaseType());
    if (dimension == array.getElements().size()) return add(element, name, first_bit);
    std::uint64_t stride = element->getSizeInBits();
    for (unsigned inner = dimension + 1; inner < array.getElements().size(); ++inner)
      stride *= length_of(array, inner);
    const std::uint64_t length = length_of(array, dimension);
    for (std::uint64_t index = 0; index < std::min(length, kMostParts); ++index) {
      const std::string selector = !array.isVector() ? fmt::format("[{}]", index)
                                   : length <= 4     ? fmt::format(".{}", "xyzw"[index])
                                                     : fmt::format(".s{:x}", index);
      add_elements(array, dimension + 1, name + selector, first_bit + index * stride);
    }
  }

  void add_members(const llvm::DICompositeType& record, const std::string& name,
                   std::uint64_t first_bit) {
    std::vector<const llvm::DIDerivedType*> members;
    for (const llvm::DINode* node : record.getElements()) {
      const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node);
      if (member != nullptr && !member->isStaticMember()) members.push_back(member);
    }
    if (record.getTag() == llvm::dwarf::DW_TAG_union_type && !members.empty())
      members = {*std::ranges::max_element(members, {}, &llvm::DIType::getSizeInBits)};
    for (const llvm::DIDerivedType* member : members) {
      const std::size_t before = parts.size();
      add(member->getBaseType(),
          member->getName().empty() ? name : name + "." + member->getName().str(),
          first_bit + member->getOffsetInBits());
      if (member->isBitField() && parts.size() > before)
        parts.back().bits = member->getSizeInBits();
    }
  }
};

}  // namespace

std::vector<TypePart> parts_of(const llvm::DIType* type) {
  PartLister lister;
  lister.add(type, "", 0);
  return std::move(lister.parts);
}

}  // namespace clscope::frontend
