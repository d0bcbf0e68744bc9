// Translates loads, stores and atomics into the accesses of wave code, and loads from the argument
// block into reads of arguments.
#include "frontend/wave/translator.h"
#include "program/argument_block.h"

namespace clscope::frontend {
namespace {

using program::Access;
using program::AccessKind;
using program::AtomicOp;
using program::Space;

constexpr std::uint64_t kMostElements = 128;

Space space_of(const llvm::Value* address) {
  switch (address->getType()->getPointerAddressSpace()) {
    case kGeneric: return Space::generic;
    case kRegion: return Space::gds;
    case kLocal: return Space::local;
    case kConstant: return Space::constant;
    case kPrivate: return Space::private_;
    default: return Space::global;
  }
}

std::optional<AtomicOp> atomic_op(llvm::AtomicRMWInst::BinOp op) {
  using Rmw = llvm::AtomicRMWInst;
  switch (op) {
    case Rmw::Xchg: return AtomicOp::exchange;
    case Rmw::Add: return AtomicOp::add;
    case Rmw::Sub: return AtomicOp::sub;
    case Rmw::And: return AtomicOp::bit_and;
    case Rmw::Or: return AtomicOp::bit_or;
    case Rmw::Xor: return AtomicOp::bit_xor;
    case Rmw::Nand: return AtomicOp::nand;
    case Rmw::Min: return AtomicOp::smin;
    case Rmw::Max: return AtomicOp::smax;
    case Rmw::UMin: return AtomicOp::umin;
    case Rmw::UMax: return AtomicOp::umax;
    case Rmw::FAdd: return AtomicOp::fadd;
    case Rmw::FSub: return AtomicOp::fsub;
    case Rmw::FMin: return AtomicOp::fmin;
    case Rmw::FMax: return AtomicOp::fmax;
    default: return std::nullopt;
  }
}

// Whether this is the store of a copy from global memory straight to the LDS.
// builtins/async_copies.cl marks those as non-temporal.
bool is_direct_store(const llvm::Value* value) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(value);
  if (store == nullptr || store->getPointerAddressSpace() != kLocal ||
      !store->hasMetadata(llvm::LLVMContext::MD_nontemporal))
    return false;
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(store->getValueOperand());
  return load != nullptr && load->hasOneUse() && load->getParent() == store->getParent();
}

// How a scalar or vector is divided into the elements of an access. Elements of 32 or 64 bits stay
// as they are. Others are repacked into the widest unit, up to 32 bits, that the size and the
// alignment allow.
struct AccessElements {
  AccessElements(llvm::Type* type, llvm::Align alignment, const llvm::DataLayout& layout) {
    const std::uint64_t bytes = layout.getTypeStoreSize(type);
    const std::uint64_t own_bits = layout.getTypeSizeInBits(type->getScalarType());
    if (own_bits == 32 || own_bits == 64) {
      element_bytes = own_bits / 8;
    } else {
      element_bytes = llvm::MinAlign(bytes, std::min<std::uint64_t>(alignment.value(), 4));
    }
    count = bytes / element_bytes;
    keeps_elements = own_bits == element_bytes * 8;
    as_elements = llvm::FixedVectorType::get(
        llvm::Type::getIntNTy(type->getContext(), element_bytes * 8), count);
  }

  // Calls `rule` with each access and the index of its first element.
  template <class Rule>
  void each_access(Access access, llvm::Align alignment, Rule rule) const {
    access.element_bytes = element_bytes;
    for (std::uint64_t first = 0; first < count; first += kMostElements) {
      access.count = std::min(count - first, kMostElements);
      access.alignment = std::min<std::uint64_t>(
          llvm::commonAlignment(alignment, first * element_bytes).value(), 128);
      rule(access, first);
    }
  }
  Type type() const { return element_bytes == 8 ? Type::i64 : Type::i32; }

  std::uint64_t element_bytes = 0;
  std::uint64_t count = 0;
  bool keeps_elements = false;
  llvm::Type* as_elements = nullptr;
};

}  // namespace

std::uint32_t Translator::add_access(const llvm::Instruction& instruction, Access access) {
  access.site = wave_.site();
  access.is_direct_to_lds =
      context_.target.has_direct_to_lds &&
      (is_direct_store(&instruction) || (llvm::isa<llvm::LoadInst>(instruction) &&
                                         llvm::any_of(instruction.users(), is_direct_store)));
  const std::uint32_t index = kernel_.code.accesses.size();
  kernel_.code.accesses.push_back(access);
  instruction_of_access_.push_back(&instruction);
  if (const Tag tag = tag_of(instruction)) result_.accesses[tag].push_back(index);
  return index;
}

ValueId Translator::offset_by(ValueId address, std::uint64_t bytes) {
  return wave_.emit(Op::add, wave_.integer_type(address),
                    {address, wave_.constant(wave_.width(address), bytes)});
}

void Translator::each_piece(llvm::Type* type, std::uint64_t offset, PieceRule rule) {
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned field = 0; field < record->getNumElements(); ++field) {
      each_piece(record->getElementType(field),
                 offset + layout_.getStructLayout(record)->getElementOffset(field), rule);
    }
  } else if (type->isArrayTy()) {
    llvm::Type* element = type->getArrayElementType();
    for (unsigned index = 0; index < type->getArrayNumElements(); ++index) {
      each_piece(element, offset + index * layout_.getTypeAllocSize(element), rule);
    }
  } else {
    rule(type, offset);
  }
}

Parts Translator::read_arguments(std::uint64_t offset, llvm::Type* type) {
  Parts made;
  each_piece(type, offset, [&](llvm::Type* piece, std::uint64_t start) {
    const auto word_at = [&](std::uint64_t byte) {
      return wave_.emit(Op::argument, Type::i32, {}, byte / 4 * 4);
    };
    const std::uint64_t end = start + layout_.getTypeStoreSize(piece);
    const ValueId shift = wave_.i32(start % 4 * 8);
    Parts words;
    for (std::uint64_t byte = start; byte < end; byte += 4) {
      const std::uint64_t last = std::min(byte + 4, end) - 1;
      words.push_back(last / 4 == byte / 4 ? wave_.emit(Op::lshr, Type::i32, {word_at(byte), shift})
                                           : wave_.emit(Op::funnel_right, Type::i32,
                                                        {word_at(last), word_at(byte), shift}));
    }
    made.append(from_words(words, piece));
  });
  return made;
}

// The offset of an address in the argument block, if it lies there and is known at compile time.
std::optional<std::uint64_t> Translator::argument_offset(ValueId address) {
  std::uint64_t offset = 0;
  program::WaveBuilder::Definition base = wave_.definition(address);
  if (const auto added = base.op == Op::add ? wave_.constant_of(base.operands[1]) : std::nullopt) {
    offset = *added;
    base = wave_.definition(base.operands[0]);
  }
  if (offset >= kernel_.argument_block_bytes) return std::nullopt;
  if (base.op == Op::object_address && base.immediate == argument_block_object_) return offset;
  for (const program::Parameter& parameter : kernel_.parameters) {
    const bool is_image = base.op == Op::argument && parameter.offset == base.immediate &&
                          parameter.descriptor_offset != kNone;
    if (is_image && offset < sizeof(program::ImageDescriptor))
      return parameter.descriptor_offset + offset;
  }
  return std::nullopt;
}

Parts Translator::load(const llvm::LoadInst& load) {
  const ValueId address = single(load.getPointerOperand());
  const auto fixed = argument_offset(address);
  if (fixed && *fixed + layout_.getTypeStoreSize(load.getType()) <= kernel_.argument_block_bytes) {
    if (const Tag tag = tag_of(load)) result_.argument_reads[tag] = *fixed;
    return read_arguments(*fixed, load.getType());
  }
  const Access whole{.space = space_of(load.getPointerOperand()),
                     .is_volatile = !load.isUnordered(),
                     .is_atomic = load.isAtomic()};
  Parts made;
  each_piece(load.getType(), 0, [&](llvm::Type* piece, std::uint64_t offset) {
    const llvm::Align alignment = llvm::commonAlignment(load.getAlign(), offset);
    const AccessElements shape(piece, alignment, layout_);
    Parts elements;
    shape.each_access(whole, alignment, [&](const Access& access, std::uint64_t first) {
      const ValueId at = offset_by(address, offset + first * shape.element_bytes);
      const ValueId result =
          wave_.append(Op::load, shape.type(), {at}, add_access(load, access), access.count);
      for (unsigned index = 0; index < access.count; ++index) elements.push_back(result + index);
    });
    made.append(shape.keeps_elements ? elements
                                     : from_words(to_words(elements, shape.as_elements), piece));
  });
  return made;
}

void Translator::store(const llvm::StoreInst& store) {
  const ValueId address = single(store.getPointerOperand());
  const Parts value = parts(store.getValueOperand());
  const Access whole{.space = space_of(store.getPointerOperand()),
                     .kind = AccessKind::store,
                     .is_volatile = !store.isUnordered(),
                     .is_atomic = store.isAtomic()};
  unsigned used = 0;
  each_piece(store.getValueOperand()->getType(), 0, [&](llvm::Type* piece, std::uint64_t offset) {
    const llvm::Align alignment = llvm::commonAlignment(store.getAlign(), offset);
    const AccessElements shape(piece, alignment, layout_);
    Parts elements(llvm::ArrayRef(value).slice(used, part_count(piece)));
    used += elements.size();
    if (!shape.keeps_elements) elements = from_words(to_words(elements, piece), shape.as_elements);
    shape.each_access(whole, alignment, [&](const Access& access, std::uint64_t first) {
      std::vector<ValueId> operands{offset_by(address, offset + first * shape.element_bytes)};
      operands.insert(operands.end(), elements.begin() + first,
                      elements.begin() + first + access.count);
      wave_.append(Op::store, shape.type(), operands, add_access(store, access), 0);
    });
  });
}

Parts Translator::atomic(const llvm::Instruction& instruction) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  const std::optional<AtomicOp> op =
      update != nullptr ? atomic_op(update->getOperation()) : AtomicOp::compare_exchange;
  llvm::Type* type = instruction.getOperand(1)->getType();
  const unsigned bits = bits_of(type);
  if (!op || type->isVectorTy() || (bits != 32 && bits != 64)) unsupported(instruction);

  std::vector<ValueId> operands;
  for (const llvm::Value* operand : instruction.operands()) operands.push_back(single(operand));
  const auto bytes = static_cast<std::uint8_t>(bits / 8);
  const std::uint32_t access =
      add_access(instruction, {.space = space_of(instruction.getOperand(0)),
                               .kind = AccessKind::atomic,
                               .atomic = *op,
                               .element_bytes = bytes,
                               .alignment = bytes});
  const Type integer = IntegerBuilder(wave_, bits).type();
  const ValueId old = wave_.append(Op::atomic, integer, operands, access, 1);
  if (update != nullptr) return {old};
  return {old, wave_.emit(Op::eq, integer, {old, operands[1]})};
}

}  // namespace clscope::frontend
