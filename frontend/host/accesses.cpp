#include "frontend/host/accesses.h"

namespace clscope::frontend::host {
namespace {

using llvm::Value;
using program::HostAccess;
using program::Instruction;
using program::Space;

constexpr unsigned kBase = 0;
constexpr unsigned kInner = 1;
constexpr unsigned kIndex = 2;
constexpr unsigned kData = 3;

constexpr unsigned kFewestAffineLanes = 8;
constexpr std::int64_t kLargestStride = 1 << 20;
// Constants share a check only with those near them, so that their differences cannot overflow.
constexpr unsigned kFamilyBits = 24;
constexpr std::int64_t kPrivateWordBytes = 4 * kWaveLanes;

bool is_global(const HostAccess& access) {
  return access.access.space != Space::local && access.access.space != Space::private_;
}

// Local and private addresses have 32 bits.
std::int64_t constant_of(const HostAccess& access) {
  return is_global(access) ? static_cast<std::int64_t>(access.constant)
                           : static_cast<std::int32_t>(access.constant);
}

std::int64_t bytes_of(const HostAccess& access) {
  return access.access.element_bytes * access.access.count;
}

// Rounds down, for a dividend of either sign.
Value* floor_quotient(LaneBuilder& code, Value* dividend, std::int64_t divisor) {
  if (llvm::isPowerOf2_64(divisor)) return code.CreateAShr(dividend, llvm::Log2_64(divisor));
  Value* sign = code.CreateAShr(dividend, 63);
  return code.CreateXor(code.CreateUDiv(code.CreateXor(dividend, sign), code.getInt64(divisor)),
                        sign);
}

}  // namespace

unsigned affine_span(const program::HostPlan& plan, const Instruction& access) {
  const program::LaneForm& form = plan.values[access.operands[kIndex]].form;
  const HostAccess& address = plan.accesses[access.immediate];
  const bool is_affine = form.span >= kFewestAffineLanes && form.group_stride == 0 &&
                         form.stride >= -kLargestStride && form.stride <= kLargestStride &&
                         form.stride * address.scale % address.access.alignment == 0;
  // Lanes' words are interleaved in private memory, so only a shared offset makes a run.
  return is_affine && (address.access.space != Space::private_ || form.stride == 0) ? form.span : 1;
}

Accesses::Accesses(Values& values, const program::HostFragment& fragment) : values_(values) {
  for (const Instruction& instruction : fragment.instructions) {
    if (!is_access(instruction.op)) continue;
    const HostAccess& access = values.plan.accesses[instruction.immediate];
    Family& family = family_of(instruction);
    const std::int64_t constant = constant_of(access) % (1 << kFamilyBits);
    family.low = std::min(family.low, constant);
    family.high = std::max(family.high, constant + bytes_of(access));
  }
}

Accesses::Family& Accesses::family_of(const Instruction& instruction) {
  const HostAccess& access = values_.plan.accesses[instruction.immediate];
  const std::vector<program::ValueId>& in = instruction.operands;
  return families_[{access.region, access.access.kind, access.scale, access.is_signed,
                    constant_of(access) / (1 << kFamilyBits), in[kBase], in[kInner], in[kIndex],
                    affine_span(values_.plan, instruction)}];
}

Value* Accesses::region_field(const HostAccess& access, std::uint32_t offset) {
  LaneBuilder& code = values_.wave.code;
  const program::HostLayout& layout = values_.plan.layout;
  if (access.known_size != 0)
    return code.getInt64(offset == layout.region_start ? access.known_start : access.known_size);
  Value* regions = values_.wave_field(layout.wave_regions, code.getPtrTy());
  return code.read(code.getInt64Ty(),
                   code.at(regions, access.region * layout.region_bytes + offset));
}

void Accesses::check(const Instruction& instruction, Family& family) {
  LaneBuilder& code = values_.wave.code;
  const program::HostLayout& layout = values_.plan.layout;
  const HostAccess& access = values_.plan.accesses[instruction.immediate];
  const std::int64_t constant = constant_of(access) - constant_of(access) % (1 << kFamilyBits);
  Value* base = values_.scalar(instruction.operands[kBase], values_.wave);
  base = code.CreateAdd(code.CreateZExt(base, code.getInt64Ty()),
                        code.getInt64(static_cast<std::uint64_t>(constant) + family.low));
  base = code.CreateSub(base, region_field(access, layout.region_start));
  if (!is_global(access))
    base = code.CreateSExt(code.CreateTrunc(base, code.getInt32Ty()), code.getInt64Ty());
  const bool is_load = instruction.op == program::Op::load;
  const Bounds bounds{
      base, region_field(access, is_load ? layout.region_size : layout.region_writable_size),
      family.high - family.low};
  if (affine_span(values_.plan, instruction) > 1) {
    check_ends(instruction, bounds, family);
  } else {
    check_each(instruction, bounds, family);
  }
}

void Accesses::check_ends(const Instruction& instruction, const Bounds& bounds, Family& family) {
  const HostAccess& access = values_.plan.accesses[instruction.immediate];
  const program::ValueId index_id = instruction.operands[kIndex];
  const std::int64_t step = values_.plan.values[index_id].form.stride;
  const bool is_hoisted = affine_span(values_.plan, instruction) == kWaveLanes;
  Scope& scope = is_hoisted ? values_.wave : values_.chunk;
  LaneBuilder& code = scope.code;
  LaneBuilder& before = values_.wave.code;
  family.stride = step * access.scale;

  Value* index = values_.scalar(index_id, scope);
  if (values_.bits_of(index_id) == 32) {
    index = code.CreateAdd(index, values_.scalar(instruction.operands[kInner], scope));
    index = code.CreateIntCast(index, code.getInt64Ty(), access.is_signed);
    // The last lane's index must not have wrapped round. Other memories' addresses wrap with it.
    if (is_global(access) && step != 0) {
      const std::int64_t bias = access.is_signed ? std::int64_t{1} << 31 : 0;
      Value* last = code.CreateAdd(index, code.getInt64(step * (scope.lanes - 1) + bias));
      scope.require(code.CreateICmpULE(last, code.getInt64(UINT32_MAX)));
    }
  }
  Value* offset = code.CreateAdd(bounds.base, code.CreateMul(index, code.getInt64(access.scale)));

  // Whether the lanes from `first` to `last` are in the region. `limits` computes what is constant.
  const auto holds = [&](Value* first, Value* last, LaneBuilder& limits) {
    Value* lowest = code.CreateMul(family.stride < 0 ? last : first, code.getInt64(family.stride));
    Value* reach =
        limits.CreateMul(limits.CreateSub(last, first), code.getInt64(std::abs(family.stride)));
    Value* limit =
        limits.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, bounds.size,
                                     limits.CreateAdd(reach, code.getInt64(bounds.bytes - 1)));
    return code.CreateICmpULT(code.CreateAdd(offset, lowest), limit);
  };
  const unsigned lanes = values_.chunk.lanes;
  const bool has_margin = access.access.space == Space::local &&
                          std::abs(family.stride) * lanes <= program::kLocalMarginBytes;
  const bool needs_all_lanes =
      !has_margin && (instruction.op == program::Op::load || access.access.space == Space::local);
  const std::uint64_t reached = llvm::alignTo(std::min(scope.lanes, values_.plan.lanes), lanes);
  Value* is_whole = holds(code.getInt64(0), code.getInt64(reached - 1), before);
  if (family.stride == 0 || (needs_all_lanes && !is_hoisted)) {
    scope.require(is_whole);
  } else {
    // At an array's edge, only the lanes that will be touched need to be inside.
    llvm::BasicBlock* at_edge = code.new_block();
    code.require(is_whole, at_edge);
    llvm::BasicBlock* inside = code.GetInsertBlock();
    code.SetInsertPoint(at_edge);
    const std::uint64_t rounding = needs_all_lanes ? lanes - 1 : 0;
    Value* first = code.CreateAnd(scope.first_active(), ~rounding);
    Value* last = code.CreateOr(scope.last_active(), rounding);
    code.CreateCondBr(holds(first, last, code), inside, scope.give_up);
    code.SetInsertPoint(inside);
  }
  family.offset = offset;
}

// The indices that are in bounds make a range, which is found before the loop.
void Accesses::check_each(const Instruction& instruction, const Bounds& bounds, Family& family) {
  const HostAccess& access = values_.plan.accesses[instruction.immediate];
  const program::ValueId index_id = instruction.operands[kIndex];
  LaneBuilder& before = values_.wave.code;
  Value* scale = before.getInt64(access.scale);
  Value* lowest = before.CreateNeg(floor_quotient(before, bounds.base, access.scale));
  const auto limited = [&](llvm::Intrinsic::ID side, Value* value, std::int64_t limit) {
    return before.CreateBinaryIntrinsic(side, value, before.getInt64(limit));
  };
  const bool is_narrow = values_.bits_of(index_id) == 32;
  Value* most = before.getInt64(INT32_MAX);
  if (is_narrow) {
    lowest = limited(llvm::Intrinsic::smax, lowest, access.is_signed ? INT32_MIN : 0);
    most = before.CreateSub(before.getInt64(access.is_signed ? INT32_MAX : UINT32_MAX), lowest);
    values_.wave.require(before.CreateIsNotNeg(most));
  }
  family.offset = before.CreateAdd(bounds.base, before.CreateMul(lowest, scale));
  family.stride = access.scale;
  Value* limit = before.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, bounds.size,
                                              before.getInt64(bounds.bytes - 1));
  values_.wave.require(before.CreateICmpULT(family.offset, limit));
  Value* room = before.CreateAdd(limit, before.CreateNot(family.offset));
  most = before.CreateBinaryIntrinsic(llvm::Intrinsic::umin, most, before.CreateUDiv(room, scale));
  // Half the range of an index leaves room to count up a chunk from any of it.
  most = limited(llvm::Intrinsic::umin, most, INT32_MAX);
  if (is_narrow) {
    most = before.CreateTrunc(most, before.getInt32Ty());
    lowest = before.CreateSub(before.CreateTrunc(lowest, before.getInt32Ty()),
                              values_.scalar(instruction.operands[kInner], values_.wave));
  }

  LaneBuilder& code = values_.chunk.code;
  const unsigned lanes = values_.chunk.lanes;
  Value* indices = code.CreateSub(values_.lanes(index_id), before.CreateVectorSplat(lanes, lowest));
  indices = code.CreateSelect(code.truth(values_.active_lanes()), indices,
                              llvm::Constant::getNullValue(indices->getType()));
  values_.chunk.require(
      code.CreateAndReduce(code.CreateICmpULE(indices, before.CreateVectorSplat(lanes, most))));
  family.indices = code.CreateTrunc(indices, code.integers(32, lanes));
}

// Alignment is that of the device's address, as on the card.
void Accesses::check_alignment(const Instruction& instruction, const Family& family) {
  const HostAccess& access = values_.plan.accesses[instruction.immediate];
  const std::uint64_t low_bits = access.access.alignment - 1;
  if (low_bits == 0) return;
  LaneBuilder& before = values_.wave.code;
  const program::HostLayout& layout = values_.plan.layout;
  Value* to_device =
      is_global(access) ? region_field(access, layout.region_to_device) : before.getInt64(0);
  const program::ValueId inner = instruction.operands[kInner];
  const unsigned zero_bits =
      std::min(values_.plan.values[instruction.operands[kIndex]].form.zero_bits,
               values_.plan.values[inner].form.zero_bits);
  if ((access.scale << zero_bits & low_bits) == 0) {
    Value* base = values_.scalar(instruction.operands[kBase], values_.wave);
    Value* address = before.CreateAdd(before.CreateZExt(base, before.getInt64Ty()), to_device);
    address = before.CreateAdd(address, before.getInt64(access.constant & low_bits));
    values_.wave.require(before.CreateIsNull(before.CreateAnd(address, low_bits)));
    return;
  }
  const bool is_hoisted =
      family.indices != nullptr || affine_span(values_.plan, instruction) == kWaveLanes;
  Scope& scope = is_hoisted ? values_.wave : values_.chunk;
  Value* start = before.CreateAdd(region_field(access, layout.region_start), to_device);
  start = before.CreateAdd(start, before.getInt64((access.constant - family.low) & low_bits));
  Value* address = scope.code.CreateAdd(start, family.offset);
  if (family.indices == nullptr)
    return scope.require(scope.code.CreateIsNull(scope.code.CreateAnd(address, low_bits)));

  LaneBuilder& code = values_.chunk.code;
  Value* addresses = code.CreateAdd(
      code.CreateMul(family.indices,
                     llvm::ConstantInt::get(family.indices->getType(), access.scale)),
      before.CreateVectorSplat(values_.chunk.lanes,
                               before.CreateTrunc(address, before.getInt32Ty())));
  Value* misaligned = code.CreateIsNotNull(code.CreateAnd(addresses, low_bits));
  values_.chunk.require(
      code.CreateIsNull(code.CreateAnd(code.to_bits(misaligned), values_.chunk.active)));
}

void Accesses::move_uniform(const Instruction& instruction, Value* address) {
  LaneBuilder& code = values_.wave.code;
  const unsigned bytes = values_.plan.accesses[instruction.immediate].access.element_bytes;
  for (unsigned index = 0; index < instruction.result_count; ++index) {
    const program::ValueId result = instruction.result + index;
    Value* element = code.read(code.getIntNTy(8 * bytes), code.at(address, index * bytes));
    values_.set_loaded(result, code.CreateZExt(element, code.getIntNTy(values_.bits_of(result))));
  }
}

// Each word of a lane's private memory lies beside the same word of the other lanes. So an access
// moves a word, or a smaller element, at a time.
void Accesses::move_private(const Instruction& instruction, const Family& family) {
  LaneBuilder& code = values_.chunk.code;
  const HostAccess& access = values_.plan.accesses[instruction.immediate];
  const unsigned lanes = values_.chunk.lanes;
  const unsigned element_bytes = access.access.element_bytes;
  const unsigned part_bytes = std::min(element_bytes, 4U);
  Value* memory = values_.wave_field(values_.plan.layout.wave_private_memory, code.getPtrTy());
  memory = code.CreateGEP(code.getInt32Ty(), memory, values_.chunk.first);
  Value* start =
      code.CreateAdd(region_field(access, values_.plan.layout.region_start), family.offset);
  start =
      code.CreateAdd(start, code.getInt64(constant_of(access) % (1 << kFamilyBits) - family.low));
  if (family.indices != nullptr) {
    llvm::Type* type = family.indices->getType();
    Value* steps = code.CreateMul(family.indices, llvm::ConstantInt::get(type, family.stride));
    start = code.CreateAdd(
        code.CreateVectorSplat(lanes, code.CreateTrunc(start, code.getInt32Ty())), steps);
  }
  const auto addresses_of = [&](unsigned byte) -> LaneAddresses {
    const unsigned shared = part_bytes == 4 ? byte : 0;
    Value* offset = code.CreateAdd(start, llvm::ConstantInt::get(start->getType(), byte - shared));
    Value* place = code.CreateShl(code.CreateLShr(offset, 2), llvm::Log2_64(kPrivateWordBytes));
    if (part_bytes < 4) place = code.CreateOr(place, code.CreateAnd(offset, 3));
    Value* words = code.at(memory, shared / 4 * kPrivateWordBytes);
    if (family.indices == nullptr) return {code.CreatePtrAdd(words, place), 4};
    return {words, 1, code.CreateAdd(place, code.ramp(32, lanes, 4))};
  };

  llvm::Type* words = code.integers(32, lanes);
  for (unsigned index = 0; index < access.access.count; ++index) {
    const bool is_load = instruction.op == program::Op::load;
    Value* element = is_load ? nullptr : values_.lanes(instruction.operands[kData + index]);
    for (unsigned byte = 0; byte < element_bytes; byte += part_bytes) {
      const LaneAddresses addresses = addresses_of(index * element_bytes + byte);
      if (!is_load) {
        Value* part = code.CreateTrunc(code.CreateLShr(element, 8 * byte), words);
        store_lanes(values_, addresses, part_bytes, {part}, true);
        continue;
      }
      Value* part = load_lanes(values_, addresses, part_bytes, 1).front();
      if (element_bytes == 8)
        part = code.CreateShl(code.CreateZExt(part, code.integers(64, lanes)), 8 * byte);
      element = element == nullptr ? part : code.CreateOr(element, part);
    }
    if (is_load) values_.set_loaded(instruction.result + index, element);
  }
}

void Accesses::add(const Instruction& instruction) {
  const HostAccess& access = values_.plan.accesses[instruction.immediate];
  const program::HostLayout& layout = values_.plan.layout;
  Family& family = family_of(instruction);
  if (family.offset == nullptr) check(instruction, family);
  check_alignment(instruction, family);
  if (access.access.space == Space::private_) return move_private(instruction, family);

  LaneBuilder& before = values_.wave.code;
  LaneBuilder& code = values_.chunk.code;
  Value* start = region_field(access, layout.region_start);
  start = is_global(access)
              ? before.CreateIntToPtr(start, before.getPtrTy())
              : before.CreatePtrAdd(values_.wave_field(layout.wave_local_memory, before.getPtrTy()),
                                    start);
  const std::int64_t constant = constant_of(access) % (1 << kFamilyBits) - family.low;
  const unsigned span = affine_span(values_.plan, instruction);
  const bool is_hoisted = span == 1 || span == kWaveLanes;
  start = (is_hoisted ? before : code).CreatePtrAdd(start, family.offset);
  const bool is_load = instruction.op == program::Op::load;
  if (is_load && !values_.varies(instruction.result))
    return move_uniform(instruction, before.at(start, constant));
  if (span == kWaveLanes)
    start =
        code.CreatePtrAdd(start, code.CreateMul(values_.chunk.first, code.getInt64(family.stride)));
  const LaneAddresses addresses{code.at(start, constant), family.stride, family.indices};

  if (is_load) {
    const Elements elements =
        load_lanes(values_, addresses, access.access.element_bytes, access.access.count);
    for (const auto [index, element] : llvm::enumerate(elements))
      values_.set_loaded(instruction.result + index, element);
    return;
  }
  Elements elements;
  for (const program::ValueId operand : llvm::drop_begin(instruction.operands, kData))
    elements.push_back(values_.lanes(operand));
  store_lanes(values_, addresses, access.access.element_bytes, elements, !is_global(access));
}

}  // namespace clscope::frontend::host
