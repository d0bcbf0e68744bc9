#include "arch/isa/memory_instruction.h"

#include <algorithm>
#include <array>

namespace clscope::arch::isa {
namespace {

using program::AccessKind;
using program::AtomicOp;
using Path = MemoryInstruction::Path;

template <class Value, std::size_t Size>
using Names = std::array<std::pair<std::string_view, Value>, Size>;

// The mnemonic's words, between underscores.
class Words {
 public:
  explicit Words(std::string_view text) {
    for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
      end = text.find('_');
      words_.push_back(text.substr(0, end));
    }
  }
  std::string_view operator[](std::size_t index) const {
    return index < words_.size() ? words_[index] : "";
  }
  bool has(std::string_view word) const { return std::ranges::count(words_, word) != 0; }
  template <class Value, std::size_t Size>
  std::optional<Value> find(const Names<Value, Size>& names) const {
    for (const auto& [name, value] : names) {
      if (has(name)) return value;
    }
    return std::nullopt;
  }

 private:
  std::vector<std::string_view> words_;
};

// clang-format off
constexpr Names<Path, 7> kPaths = {{
    {"buffer", Path::buffer}, {"flat", Path::flat}, {"global", Path::global},
    {"scratch", Path::scratch}, {"ds", Path::ds}, {"image", Path::image}, {"s", Path::scalar}}};
constexpr Names<unsigned, 26> kSizes = {{
    {"ubyte", 1}, {"sbyte", 1}, {"byte", 1}, {"u8", 1}, {"i8", 1}, {"b8", 1},
    {"ushort", 2}, {"sshort", 2}, {"short", 2}, {"u16", 2}, {"i16", 2}, {"b16", 2},
    {"dwordx2", 8}, {"x2", 8}, {"b64", 8}, {"u64", 8}, {"i64", 8}, {"f64", 8},
    {"dwordx3", 12}, {"b96", 12}, {"dwordx4", 16}, {"b128", 16},
    {"dwordx8", 32}, {"b256", 32}, {"dwordx16", 64}, {"b512", 64}}};
constexpr Names<AtomicOp, 19> kAtomics = {{
    {"swap", AtomicOp::exchange}, {"wrxchg", AtomicOp::exchange}, {"storexchg", AtomicOp::exchange},
    {"cmpswap", AtomicOp::compare_exchange}, {"cmpst", AtomicOp::compare_exchange},
    {"cmpstore", AtomicOp::compare_exchange}, {"add", AtomicOp::add}, {"sub", AtomicOp::sub},
    {"and", AtomicOp::bit_and}, {"or", AtomicOp::bit_or}, {"xor", AtomicOp::bit_xor},
    {"smin", AtomicOp::smin}, {"smax", AtomicOp::smax}, {"umin", AtomicOp::umin},
    {"umax", AtomicOp::umax}, {"min", AtomicOp::umin}, {"max", AtomicOp::umax},
    {"fmin", AtomicOp::fmin}, {"fmax", AtomicOp::fmax}}};
// clang-format on

// Later generations, and the LDS, have the type as a word of its own.
AtomicOp typed(AtomicOp op, const Words& words) {
  const bool is_real = words.has("f32") || words.has("f64");
  const bool is_signed = words.has("i32") || words.has("i64");
  if (op == AtomicOp::umin) return is_real ? AtomicOp::fmin : is_signed ? AtomicOp::smin : op;
  if (op == AtomicOp::umax) return is_real ? AtomicOp::fmax : is_signed ? AtomicOp::smax : op;
  return op == AtomicOp::add && is_real ? AtomicOp::fadd : op;
}

bool read_kind(const Words& words, MemoryInstruction& memory) {
  for (const std::string_view other :
       {"format", "addtid", "block", "lds", "pk", "cond", "clamp", "mip", "gws"}) {
    if (words.has(other)) return false;
  }
  const std::string_view verb = words[1];
  if (verb == "load" || verb.starts_with("read") || verb == "sample") return true;
  if (memory.path == Path::scalar) return false;
  memory.kind = AccessKind::store;
  if (verb == "store" || verb.starts_with("write")) return true;
  const std::optional<AtomicOp> op = words.find(kAtomics);
  if (!op) return false;
  memory.kind = AccessKind::atomic;
  memory.atomic = typed(*op, words);
  return true;
}

void read_offsets(const Assembly& assembly, const Words& words, MemoryInstruction& memory) {
  if (!words.has("2addr") && words[1].find('2') == std::string_view::npos) {
    memory.offsets = {assembly.number("offset")};
    return;
  }
  const std::int64_t stride =
      std::int64_t{memory.bytes} * (words.has("stride64") || words[1].ends_with("st64") ? 64 : 1);
  memory.offsets = {assembly.number("offset0") * stride, assembly.number("offset1") * stride};
}

// Hands out an instruction's operands in their order.
class OperandReader {
 public:
  OperandReader(const Assembly& assembly, MemoryInstruction& memory)
      : operands_(assembly.operands), memory_(memory) {}

  Operand next() { return next_ < operands_.size() ? operands_[next_++] : Operand{}; }
  void results() { memory_.results = registers(); }
  void data() { std::ranges::copy(registers(), std::back_inserter(memory_.data)); }

 private:
  std::vector<std::uint32_t> registers() {
    const Operand operand = next();
    if (operand.half != Operand::Half::whole) memory_.half = operand.half;
    return operand.registers();
  }

  const std::vector<Operand>& operands_;
  MemoryInstruction& memory_;
  std::size_t next_ = 0;
};

void read_operands(const Assembly& assembly, const Words& words, MemoryInstruction& memory) {
  OperandReader read(assembly, memory);
  const bool is_load = memory.kind == AccessKind::load;
  const bool is_atomic = memory.kind == AccessKind::atomic;
  const std::string* hint = assembly.modifier("th");
  const bool returns =
      is_load || words.has("rtn") ||
      (is_atomic &&
       (assembly.has("glc") || (hint != nullptr && hint->find("RETURN") != std::string::npos)));
  if (memory.path == Path::scalar) {
    read.results();
  } else if (memory.path == Path::buffer || memory.path == Path::image) {
    is_load ? read.results() : read.data();
    if (is_atomic && returns)
      memory.results.assign(memory.data.begin(), memory.data.begin() + memory.bytes / 4);
    memory.address = read.next();
  } else {
    if (returns) read.results();
    memory.address = read.next();
    if (!is_load) read.data();
    if (!is_load && memory.path == Path::ds) read.data();
  }
  memory.base = read.next();
  memory.scalar_offset = read.next();
  if (is_atomic && memory.atomic == AtomicOp::compare_exchange && !words.has("cmpst"))
    std::ranges::rotate(memory.data, memory.data.begin() + memory.bytes / 4);
}

}  // namespace

std::optional<MemoryInstruction> memory_instruction_of(const Assembly& assembly, const Chip& chip) {
  const Words words(assembly.mnemonic);
  const auto* path = std::ranges::find(kPaths, words[0], &std::pair<std::string_view, Path>::first);
  if (path == kPaths.end()) return std::nullopt;
  MemoryInstruction memory{.path = path->second};
  if (!read_kind(words, memory) || assembly.has("lds") || assembly.has("idxen"))
    return std::nullopt;
  memory.bytes = words.find(kSizes).value_or(4);
  memory.is_signed =
      words.has("sbyte") || words.has("sshort") || words.has("i8") || words.has("i16");
  if (words.has("d16") && memory.kind == AccessKind::load) memory.half = Operand::Half::low;
  read_offsets(assembly, words, memory);
  read_operands(assembly, words, memory);
  if (words.has("hi")) memory.half = Operand::Half::high;
  if (memory.path == Path::scalar && memory.scalar_offset.kind == Operand::Kind::integer) {
    // Before GCN 3, a scalar load's constant offset counts dwords.
    memory.offsets[0] += memory.scalar_offset.integer * (chip.generation < 8 ? 4 : 1);
    memory.scalar_offset = {};
  }
  return memory;
}

}  // namespace clscope::arch::isa
