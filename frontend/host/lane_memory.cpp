#include "frontend/host/lane_memory.h"

#include <llvm/Analysis/VectorUtils.h>

#include <bit>

namespace clscope::frontend::host {
namespace {

using llvm::Value;

constexpr unsigned kQuadBytes = 16;

// What one instruction moves for a lane. A quad is four vectors of words; any other piece is one
// vector of integers of its size.
struct Piece {
  unsigned offset = 0;
  unsigned bytes = 0;
  Elements vectors;

  unsigned vector_bytes() const { return bytes == kQuadBytes ? 4 : bytes; }
};

llvm::SmallVector<Piece, 2> pieces_of(unsigned element_bytes, unsigned count) {
  llvm::SmallVector<Piece, 2> pieces;
  const unsigned total = element_bytes * count;
  for (unsigned offset = 0; offset < total; offset += pieces.back().bytes)
    pieces.push_back(
        {offset, std::min(std::bit_floor(total - offset), element_bytes == 8 ? 8 : kQuadBytes)});
  return pieces;
}

class LaneMemory {
 public:
  LaneMemory(Values& values, const LaneAddresses& addresses)
      : values_(values),
        chunk_(values.chunk),
        code_(chunk_.code),
        lanes_(chunk_.lanes),
        addresses_(addresses) {}

  void load(llvm::MutableArrayRef<Piece> pieces) {
    Piece& first = pieces.front();
    if (Value* is_run = find_run(pieces)) {
      Value* whole = nullptr;
      Value* gathered = nullptr;
      const auto [from_run, from_gather] = either(
          is_run, [&] { whole = code_.read(type_of(first), run_start()); },
          [&] { gathered = gather(first).front(); });
      llvm::PHINode* merged = code_.CreatePHI(type_of(first), 2);
      merged->addIncoming(whole, from_run);
      merged->addIncoming(gathered, from_gather);
      first.vectors = {merged};
      return;
    }
    for (Piece& piece : pieces) {
      if (is_contiguous(piece)) {
        piece.vectors = {code_.read(type_of(piece), code_.at(addresses_.start, piece.offset))};
      } else {
        piece.vectors = addresses_.stride == 0 ? broadcast(piece) : gather(piece);
      }
    }
  }

  void store(llvm::ArrayRef<Piece> pieces, bool may_rewrite) {
    const Piece& first = pieces.front();
    if (addresses_.stride == 0)
      return store_some(pieces, code_.CreateShl(code_.getInt64(1), chunk_.last_active()));
    const bool is_run = pieces.size() == 1 && is_contiguous(first);
    const program::HostIsa isa = values_.plan.isa;
    Value* vector = first.vectors.front();
    const auto store_masked = [&](Value* active) {
      code_.CreateMaskedStore(vector, addresses_.start, llvm::Align(1), code_.truth(active));
    };
    if (is_run && isa == program::HostIsa::avx512) return store_masked(values_.active_lanes());
    const auto store_some_of_run = [&] {
      Value* active = code_.from_bits(chunk_.active, lanes_);
      if (may_rewrite) {
        Value* old = code_.read_to_blend(vector->getType(), addresses_.start);
        code_.write(code_.CreateSelect(code_.truth(active), vector, old), addresses_.start);
      } else if (isa == program::HostIsa::avx2 && first.bytes >= 4) {
        store_masked(active);
      } else {
        store_some(pieces, chunk_.active);
      }
    };
    Value* is_full =
        code_.CreateICmpEQ(chunk_.active, code_.getInt64((std::uint64_t{1} << lanes_) - 1));
    const bool is_always_full = is_full == code_.getTrue();
    if (is_run && is_always_full) return code_.write(vector, addresses_.start);
    if (is_run) {
      either(is_full, [&] { code_.write(vector, addresses_.start); }, store_some_of_run);
      return;
    }
    const auto scatter = [&] {
      if (is_always_full) return store_all(pieces);
      either(is_full, [&] { store_all(pieces); }, [&] { store_some(pieces, chunk_.active); });
    };
    if (Value* found = find_run(pieces)) {
      either(code_.CreateAnd(found, is_full), [&] { code_.write(vector, run_start()); }, scatter);
    } else {
      scatter();
    }
  }

 private:
  llvm::Type* type_of(const Piece& piece) const {
    return code_.integers(8 * piece.vector_bytes(), lanes_);
  }
  // A float goes into a vector in one operation, where an integer takes two.
  llvm::Type* lane_type_of(const Piece& piece) const {
    if (piece.bytes == 4) return code_.getFloatTy();
    if (piece.bytes == 8) return code_.getDoubleTy();
    return code_.integers(8 * piece.vector_bytes(), piece.bytes / piece.vector_bytes());
  }
  bool is_contiguous(const Piece& piece) const {
    return addresses_.indices == nullptr && addresses_.stride == piece.bytes &&
           piece.bytes != kQuadBytes;
  }

  // Gives the blocks in which the two ways end.
  std::pair<llvm::BasicBlock*, llvm::BasicBlock*> either(Value* condition,
                                                         llvm::function_ref<void()> yes,
                                                         llvm::function_ref<void()> no) {
    std::array ends = {code_.new_block(), code_.new_block()};
    llvm::BasicBlock* after = code_.new_block();
    code_.CreateCondBr(condition, ends[0], ends[1]);
    for (llvm::BasicBlock*& end : ends) {
      code_.SetInsertPoint(end);
      (&end == ends.data() ? yes : no)();
      end = code_.GetInsertBlock();
      code_.CreateBr(after);
    }
    code_.SetInsertPoint(after);
    return {ends[0], ends[1]};
  }

  // Indices that the compiler could not follow often count up all the same, as in a[clamp(x, ...)].
  // Gives whether they do; null if that would not help.
  Value* find_run(llvm::ArrayRef<Piece> pieces) {
    const unsigned bytes = pieces.front().bytes;
    if (addresses_.indices == nullptr || pieces.size() > 1 || bytes == kQuadBytes ||
        bytes % addresses_.stride != 0)
      return nullptr;
    Value* first =
        code_.CreateShuffleVector(addresses_.indices, llvm::SmallVector<int, 32>(lanes_, 0));
    Value* run = code_.CreateAdd(first, code_.ramp(32, lanes_, bytes / addresses_.stride));
    return code_.CreateAndReduce(code_.CreateICmpEQ(addresses_.indices, run));
  }

  Value* address_for(Value* index) {
    Value* wide = code_.CreateZExt(index, code_.getInt64Ty());
    return code_.CreatePtrAdd(addresses_.start,
                              code_.CreateMul(wide, code_.getInt64(addresses_.stride)));
  }
  Value* run_start() {
    return address_for(code_.CreateExtractElement(addresses_.indices, std::uint64_t{0}));
  }

  // Indices leave their vector two at a time, which takes half the operations that LLVM would use.
  Value* address_of(unsigned lane) {
    if (addresses_.indices == nullptr) return address_for(code_.getInt32(lane));
    Value* pairs = code_.CreateBitCast(addresses_.indices, code_.integers(64, lanes_ / 2));
    Value* pair = code_.opaque(code_.CreateExtractElement(pairs, lane / 2));
    return address_for(lane % 2 == 0 ? code_.CreateAnd(pair, UINT32_MAX)
                                     : code_.CreateLShr(pair, 32));
  }

  Value* on_stack(Value* vector) {
    llvm::AllocaInst* place = code_.variable(vector->getType());
    code_.CreateAlignedStore(vector, place, place->getAlign());
    return place;
  }

  // In each 16 bytes, turns four rows of four words into four columns. It is its own inverse.
  Elements transpose(const Elements& rows) {
    const auto mix = [&](Value* a, Value* b, std::array<int, 4> choices) {
      llvm::SmallVector<int, 32> order;
      for (unsigned lane = 0; lane < lanes_; ++lane) {
        const int choice = choices.at(lane % 4);
        order.push_back(static_cast<int>(lane / 4 * 4 + choice % 4 + choice / 4 * lanes_));
      }
      return code_.CreateShuffleVector(a, b, order);
    };
    const std::array pairs = {
        mix(rows[0], rows[1], {0, 4, 1, 5}), mix(rows[2], rows[3], {0, 4, 1, 5}),
        mix(rows[0], rows[1], {2, 6, 3, 7}), mix(rows[2], rows[3], {2, 6, 3, 7})};
    return {mix(pairs[0], pairs[1], {0, 1, 4, 5}), mix(pairs[0], pairs[1], {2, 3, 6, 7}),
            mix(pairs[2], pairs[3], {0, 1, 4, 5}), mix(pairs[2], pairs[3], {2, 3, 6, 7})};
  }

  Elements broadcast(const Piece& piece) {
    Elements vectors;
    for (unsigned done = 0; done < piece.bytes; done += piece.vector_bytes()) {
      vectors.push_back(code_.CreateVectorSplat(
          lanes_, code_.read(type_of(piece)->getScalarType(),
                             code_.at(addresses_.start, piece.offset + done))));
    }
    return vectors;
  }

  // Lane by lane. The processor's gather is no quicker, and on many it is far slower.
  Elements gather(const Piece& piece) {
    const auto read_lane = [&](unsigned lane) {
      return code_.read(lane_type_of(piece), code_.at(address_of(lane), piece.offset));
    };
    if (piece.bytes != kQuadBytes) {
      Value* vector = llvm::PoisonValue::get(LaneBuilder::each(lane_type_of(piece), lanes_));
      for (unsigned lane = 0; lane < lanes_; ++lane)
        vector = code_.CreateInsertElement(vector, read_lane(lane), lane);
      return {code_.CreateBitCast(vector, type_of(piece))};
    }
    Elements rows;
    for (unsigned row = 0; row < 4; ++row) {
      Elements quads;
      for (unsigned lane = row; lane < lanes_; lane += 4) quads.push_back(read_lane(lane));
      rows.push_back(llvm::concatenateVectors(code_, quads));
    }
    return transpose(rows);
  }

  // Each lane's part of the piece.
  llvm::SmallVector<Value*, 32> by_lane(const Piece& piece) {
    llvm::SmallVector<Value*, 32> parts;
    const Elements rows = piece.bytes == kQuadBytes ? transpose(piece.vectors) : piece.vectors;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      parts.push_back(piece.bytes == kQuadBytes
                          ? code_.CreateShuffleVector(
                                rows[lane % 4], llvm::createSequentialMask(lane / 4 * 4, 4, 0))
                          : code_.CreateExtractElement(rows.front(), lane));
    }
    return parts;
  }

  void store_all(llvm::ArrayRef<Piece> pieces) {
    for (const Piece& piece : pieces) {
      for (const auto [lane, part] : llvm::enumerate(by_lane(piece)))
        code_.write(part, code_.at(address_of(lane), piece.offset));
    }
  }

  // A loop over the set bits of `lanes`.
  void store_some(llvm::ArrayRef<Piece> pieces, Value* lanes) {
    Value* indices = addresses_.indices != nullptr ? on_stack(addresses_.indices) : nullptr;
    Elements copies;
    for (const Piece& piece : pieces) {
      for (Value* vector : piece.vectors) copies.push_back(on_stack(vector));
    }
    llvm::BasicBlock* before = code_.GetInsertBlock();
    llvm::BasicBlock* loop = code_.new_block();
    code_.CreateBr(loop);
    code_.SetInsertPoint(loop);
    llvm::PHINode* left = code_.CreatePHI(lanes->getType(), 2);
    Value* lane = code_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, code_.getTrue());
    llvm::Type* word = code_.getInt32Ty();
    Value* address = address_for(
        indices != nullptr ? code_.read(word, code_.CreateGEP(word, indices, lane)) : lane);
    auto* copy = copies.begin();
    for (const Piece& piece : pieces) {
      llvm::Type* type = type_of(piece)->getScalarType();
      for (unsigned done = 0; done < piece.bytes; done += piece.vector_bytes()) {
        Value* part = code_.read(type, code_.CreateGEP(type, *copy++, lane));
        code_.write(part, code_.at(address, piece.offset + done));
      }
    }
    Value* rest = code_.CreateAnd(left, code_.CreateSub(left, code_.getInt64(1)));
    left->addIncoming(lanes, before);
    left->addIncoming(rest, loop);
    llvm::BasicBlock* after = code_.new_block();
    code_.CreateCondBr(code_.CreateIsNotNull(rest), loop, after);
    code_.SetInsertPoint(after);
  }

  Values& values_;
  Scope& chunk_;
  LaneBuilder& code_;
  unsigned lanes_;
  const LaneAddresses& addresses_;
};

}  // namespace

Elements load_lanes(Values& values, const LaneAddresses& from, unsigned element_bytes,
                    unsigned count) {
  LaneBuilder& code = values.chunk.code;
  auto pieces = pieces_of(element_bytes, count);
  LaneMemory(values, from).load(pieces);
  llvm::Type* type = code.integers(element_bytes == 8 ? 64 : 32, values.chunk.lanes);
  Elements elements;
  for (const Piece& piece : pieces) {
    for (Value* vector : piece.vectors) {
      for (unsigned byte = 0; byte < piece.vector_bytes(); byte += element_bytes) {
        Value* element = code.CreateZExtOrTrunc(code.CreateLShr(vector, 8 * byte), type);
        elements.push_back(
            element_bytes < 4 ? code.CreateAnd(element, (1U << 8 * element_bytes) - 1) : element);
      }
    }
  }
  return elements;
}

void store_lanes(Values& values, const LaneAddresses& to, unsigned element_bytes,
                 const Elements& elements, bool may_rewrite) {
  LaneBuilder& code = values.chunk.code;
  auto pieces = pieces_of(element_bytes, elements.size());
  const auto* next = elements.begin();
  for (Piece& piece : pieces) {
    llvm::Type* type = code.integers(8 * piece.vector_bytes(), values.chunk.lanes);
    while (piece.vectors.size() * piece.vector_bytes() < piece.bytes) {
      Value* vector = llvm::Constant::getNullValue(type);
      for (unsigned byte = 0; byte < piece.vector_bytes(); byte += element_bytes) {
        Value* element = *next++;
        if (element_bytes < 4) element = code.CreateAnd(element, (1U << 8 * element_bytes) - 1);
        vector =
            code.CreateOr(code.CreateShl(code.CreateZExtOrTrunc(element, type), 8 * byte), vector);
      }
      piece.vectors.push_back(vector);
    }
  }
  LaneMemory(values, to).store(pieces, may_rewrite);
}

}  // namespace clscope::frontend::host
