// Runs a TeraScale listing for one work-item, so that its results can be compared with the
// executor's.
#include <algorithm>
#include <bit>
#include <deque>

#include <map>
#include <stdexcept>

#include "arch/isa/opcodes.h"
#include "checker.h"

namespace clscope::tests {
namespace {

using Word = std::uint32_t;
using Function = Word (*)(Word, Word, Word);

constexpr Word kBufferAddress = 0x10000000;

std::int32_t integer(Word bits) { return static_cast<std::int32_t>(bits); }
float as_float(Word bits) { return std::bit_cast<float>(bits); }
Word bits(float value) { return std::bit_cast<Word>(value); }
Word low24(Word bits) { return integer(bits << 8) >> 8; }
Word mask(bool condition) { return condition ? ~0U : 0; }

#define OP(name, result)                                                                          \
  {#name, []([[maybe_unused]] Word a, [[maybe_unused]] Word b, [[maybe_unused]] Word c) -> Word { \
     return result;                                                                               \
   }}
const std::map<std::string, Function> kOperations = {
    OP(MOV, a),
    OP(MOVA_INT, a),
    OP(ADD_INT, a + b),
    OP(SUB_INT, a - b),
    OP(MULLO_INT, a* b),
    OP(MULHI_UINT, std::uint64_t{a} * b >> 32),
    OP(MULHI_INT, std::int64_t{integer(a)} * integer(b) >> 32),
    OP(MUL_UINT24, (a & 0xffffff) * (b & 0xffffff)),
    OP(MULADD_UINT24, (a & 0xffffff) * (b & 0xffffff) + c),
    OP(MUL_INT24, low24(a) * low24(b)),
    OP(MULADD_INT24, low24(a) * low24(b) + c),
    OP(AND_INT, a& b),
    OP(OR_INT, a | b),
    OP(XOR_INT, a ^ b),
    OP(NOT_INT, ~a),
    OP(LSHL_INT, a << b % 32),
    OP(LSHR_INT, a >> b % 32),
    OP(ASHR_INT, integer(a) >> b % 32),
    OP(BIT_ALIGN_INT, (std::uint64_t{a} << 32 | b) >> c % 32),
    OP(BFI_INT, (a & b) | (~a & c)),
    OP(BFE_UINT, a >> b % 32 & ((1U << c % 32) - 1)),
    OP(BFE_INT, integer(a << (32 - b - c)) >> (32 - c)),
    OP(BCNT_INT, std::popcount(a)),
    OP(FFBH_UINT, a == 0 ? ~0U : std::countl_zero(a)),
    OP(ADDC_UINT, a + b < a),
    OP(SUBB_UINT, a < b),
    OP(MIN_UINT, std::min(a, b)),
    OP(MAX_UINT, std::max(a, b)),
    OP(MIN_INT, std::min(integer(a), integer(b))),
    OP(MAX_INT, std::max(integer(a), integer(b))),
    OP(SETE_INT, mask(a == b)),
    OP(SETNE_INT, mask(a != b)),
    OP(SETGT_UINT, mask(a > b)),
    OP(SETGE_UINT, mask(a >= b)),
    OP(SETGT_INT, mask(integer(a) > integer(b))),
    OP(SETGE_INT, mask(integer(a) >= integer(b))),
    OP(CNDE_INT, a == 0 ? b : c),
    OP(CNDGT_INT, integer(a) > 0 ? b : c),
    OP(CNDGE_INT, integer(a) >= 0 ? b : c),
    OP(RECIP_UINT, 0xffffffff / a),
    OP(RECIP_IEEE, bits(1 / as_float(a))),
    OP(UINT_TO_FLT, bits(static_cast<float>(a))),
    OP(UBYTE0_FLT, bits(static_cast<float>(a & 0xff))),
    OP(UBYTE1_FLT, bits(static_cast<float>(a >> 8 & 0xff))),
    OP(UBYTE2_FLT, bits(static_cast<float>(a >> 16 & 0xff))),
    OP(UBYTE3_FLT, bits(static_cast<float>(a >> 24))),
    OP(BYTE_ALIGN_INT, (std::uint64_t{a} << 32 | b) >> c % 4 * 8),
    OP(INT_TO_FLT, bits(static_cast<float>(integer(a)))),
    OP(FLT_TO_UINT, static_cast<Word>(as_float(a))),
    OP(TRUNC, bits(__builtin_truncf(as_float(a)))),
    OP(ADD, bits(as_float(a) + as_float(b))),
    OP(MUL_IEEE, bits(as_float(a) * as_float(b))),
    OP(MULADD_IEEE, bits(as_float(a) * as_float(b) + as_float(c))),
};
#undef OP

class Interpreter {
 public:
  explicit Interpreter(const program::Kernel& kernel) : kernel_(kernel) {}

  void run(std::vector<Word>& memory) {
    for (Word i = 0; i < memory.size(); ++i) global_[kBufferAddress / 4 + i] = memory[i];
    constexpr unsigned kMostBlocks = 100000;
    program::BlockId id = 0;
    for (unsigned count = 0; id != program::kNone && count < kMostBlocks; ++count) {
      run_block(id);
      const program::Block& block = kernel_.code.blocks[id];
      id = block.exit == program::Exit::branch && !predicate_ ? block.otherwise : block.next;
      if (block.exit == program::Exit::finish) break;
    }
    for (Word i = 0; i < memory.size(); ++i) memory[i] = global_[kBufferAddress / 4 + i];
  }

 private:
  std::string resolve(const std::string& name) const {
    if (!name.starts_with("R[")) return name;
    return "R" + std::to_string(std::stoul(name.substr(7)) + values_.at("AR.x")) +
           name.substr(name.size() - 2);
  }

  Word read(const std::string& source) {
    if (is_number(source)) return bits_of(source);
    const std::string name = resolve(without_modifiers(source));
    if (name.starts_with("OQ")) {
      const Word popped = queues_[name].at(0);
      queues_[name].pop_front();
      return popped;
    }
    if (!values_.contains(name)) throw std::runtime_error(name + " is read before it is written");
    Word value = values_[name];
    if (source.find('|') != std::string::npos) value &= 0x7fffffff;
    return source.starts_with('-') ? value ^ 0x80000000 : value;
  }

  void use_lds(const PrintedOperation& operation, const std::vector<Word>& in,
               std::vector<std::pair<std::string, Word>>& results) {
    if (operation.opcode.starts_with("LDS_READ")) {
      for (std::size_t i = 0; i < in.size(); ++i)
        results.emplace_back(operation.results[i], lds_[in[i] / 4]);
    } else if (operation.opcode.starts_with("LDS_WRITE")) {
      for (std::size_t i = 1; i < in.size(); ++i) lds_[in[0] / 4 + i - 1] = in[i];
    } else {
      throw std::runtime_error("unknown operation " + operation.opcode);
    }
  }

  // All slots read before any writes.
  void run_bundle(const program::MachineInstruction& bundle) {
    std::vector<std::pair<std::string, Word>> results;
    for (const program::VliwSlot& slot : bundle.slots) {
      const PrintedOperation operation(slot.text);
      std::vector<Word> in;
      in.reserve(3);
      for (const std::string& source : operation.sources) in.push_back(read(source));
      if (operation.opcode.starts_with("LDS_")) {
        use_lds(operation, in, results);
        continue;
      }
      in.resize(3);
      const bool sets_predicate = operation.opcode.starts_with("PRED_");
      const auto function = kOperations.find(operation.opcode.substr(sets_predicate ? 5 : 0));
      if (function == kOperations.end())
        throw std::runtime_error("unknown operation " + operation.opcode);
      const Word result = function->second(in[0], in[1], in[2]);
      if (sets_predicate) predicate_ = result != 0;
      results.emplace_back(resolve(operation.results[0]), result);
      results.emplace_back(slot.slot < 4 ? std::string("PV.") + "xyzw"[slot.slot] : "PS", result);
    }
    for (const auto& [name, value] : results) {
      if (name.starts_with("OQ")) queues_[name].push_back(value);
      values_[name] = value;
    }
  }

  // A fetch takes the address of a byte, and a store that of a dword.
  void run_transfer(const program::MachineInstruction& instruction) {
    const PrintedOperation operation(instruction.text);
    const bool is_spill = instruction.memory.source == program::AddressSource::spill;
    std::map<Word, Word>& space = is_spill                                ? spills_
                                  : operation.opcode.ends_with("SCRATCH") ? scratch_
                                                                          : global_;
    const bool stores = instruction.memory.kind == program::AccessKind::store;
    const Word at =
        operation.offset / 4 + (is_spill ? 0 : read(operation.sources[0]) / (stores ? 1 : 4));
    const std::size_t first = is_spill ? 0 : 1;
    for (std::size_t i = first; stores && i < operation.sources.size(); ++i)
      space[at + i - first] = read(operation.sources[i]);
    for (std::size_t i = 0; i < operation.results.size(); ++i)
      values_[operation.results[i]] = space[at + i];
  }

  void run_block(program::BlockId id) {
    for (const program::MachineInstruction& each : kernel_.machine.blocks[id].instructions) {
      if (!each.slots.empty()) run_bundle(each);
      if (arch::isa::unit_of(each) == arch::isa::Unit::vector_memory) run_transfer(each);
    }
  }

  const program::Kernel& kernel_;
  std::map<std::string, Word> values_ = {{"KC0[0].x", kBufferAddress}, {"R0.x", 0}};
  std::map<std::string, std::deque<Word>> queues_;
  std::map<Word, Word> global_;  // By dword, like the next three.
  std::map<Word, Word> lds_;
  std::map<Word, Word> scratch_;
  std::map<Word, Word> spills_;
  bool predicate_ = false;
};

}  // namespace

void interpret(const program::Kernel& kernel, std::vector<Word>& memory) {
  Interpreter(kernel).run(memory);
}

}  // namespace clscope::tests
