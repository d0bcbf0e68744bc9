#include "frontend/homes/numbering/machine_samples.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "program/argument_block.h"

namespace clscope::frontend::homes {
namespace {

namespace special = program::scalar_register;
using arch::isa::Operand;
using program::Op;
using program::Storage;
using program::Type;
using program::Width;
using Kind = Step::Kind;

constexpr Cell kExec = kFirstScalar + special::kExec;
constexpr Cell kScc = kFirstScalar + special::kScc;

bool are_close(double a, double b) {
  return a == b || std::abs(a - b) <= 1e-4 * std::max(std::abs(b), 0.01) ||
         (std::isnan(a) && std::isnan(b));
}

// Whether enough of the samples that are floats near 1 agree, and say something.
bool are_close_floats(const auto& number_of_a, const auto& number_of_b) {
  unsigned close = 0;
  unsigned telling = 0;
  for (unsigned sample = 0; sample < kFloatSamples; ++sample) {
    if (!are_close(number_of_a(sample), number_of_b(sample))) continue;
    ++close;
    telling += std::isnormal(number_of_b(sample)) ? 1 : 0;
  }
  return close + 2 >= kFloatSamples && telling >= 2;
}

}  // namespace

MachineSamples::MachineSamples(const program::Kernel& kernel, const CellCode& code,
                               WaveSamples& wave, SamplePool& pool)
    : kernel_(kernel),
      code_(code),
      wave_(wave),
      pool_(pool),
      by_access_(kernel.code.accesses.size()) {
  for (const program::Block& block : wave.code().blocks) {
    for (const program::Instruction& each : block.instructions) {
      if (each.op == Op::load || each.op == Op::atomic) by_access_[each.immediate] = &each;
    }
  }
}

void MachineSamples::note_wave_words() {
  is_wave_word_.assign(pool_.size(), false);
  for (ValueId value = 0; value < wave_.code().values.size(); ++value)
    is_wave_word_[wave_[value].low] = is_wave_word_[wave_[value].high] = true;
}

Word MachineSamples::unknown(std::uint64_t place, Cell cell) {
  return pool_.random(hash_of(~place, cell));
}

CellWords MachineSamples::at_start() {
  CellWords cells(code_.cell_count(), pool_.undefined());
  const program::WaveStart& start = kernel_.machine.start;
  const auto add = [&](Cell first, const program::StartField& field, Word word) {
    if (field.number == kNone) return;
    Word& cell = cells[first + field.number];
    if (cell == pool_.undefined()) cell = kZeroWord;
    cell =
        pool_.apply(Op::bit_or, cell, pool_.apply(Op::shl, word, pool_.constant(field.first_bit)));
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    add(0, start.local_id.at(axis), wave_.local_id(axis));
    add(kFirstScalar, start.group_id.at(axis), wave_.group_id(axis));
  }
  for (const std::uint32_t pointer : {start.arguments, start.dispatch_packet}) {
    if (pointer != kNone) cells[kFirstScalar + pointer + 1] = kZeroWord;
  }
  add(kFirstScalar, {start.arguments}, pool_.constant(kArgumentsAddress));
  add(kFirstScalar, {start.dispatch_packet},
      pool_.constant(kArgumentsAddress + kernel_.hidden_arguments_offset +
                     program::hidden::kDispatchPacket));
  return cells;
}

const std::vector<ValueId>& MachineSamples::values_of(const Step& step) const {
  static const std::vector<ValueId> no_values;
  const auto found = code_.flow().values_by_tag.find(step.tag);
  return found != code_.flow().values_by_tag.end() ? found->second : no_values;
}

void MachineSamples::write(Cell cell, Word word, CellWords& cells) {
  cells[cell] = word;
  if (cell >= kFirstScalar) return;
  for (const Cell lane : code_.lanes_of(cell)) cells[lane] = unknown(word, lane);
}

void MachineSamples::run(const Step& step, CellWords& cells) {
  switch (step.kind) {
    case Kind::compute: return compute(step, cells);
    case Kind::load: return load(step, cells);
    case Kind::other: return take_from_tag(step, cells);
    case Kind::undefine:
      for (const Cell cell : step.results) write(cell, pool_.undefined(), cells);
      return;
    case Kind::spill:
    case Kind::reload:
      for (std::size_t index = 0; index < step.results.size(); ++index)
        write(step.results[index], cells[step.sources[index]], cells);
  }
}

// SCC is kept as a lane mask is, so that it can be compared with a b1. A meaning only tests it, and
// sets it by a select between 1 and 0.
void MachineSamples::compute(const Step& step, CellWords& cells) {
  const arch::isa::Meaning& meaning = *step.meaning;
  const program::WaveCode& code = meaning.code;
  values_.assign(code.values.size(), {});
  for (ValueId value = 0; value < code.values.size(); ++value) {
    if (code.values[value].is_constant) values_[value] = pool_.constant(code.values[value]);
  }
  for (const arch::isa::RegisterValue& read : meaning.reads) {
    const Cell cell = CellCode::cell_of(read.location);
    values_[read.value].low =
        cell == kExec || cell == kExec + 1 ? pool_.constant(~0U) : cells[cell];
  }
  std::array<Words, 3> operands;
  for (const program::Instruction& each : code.blocks[0].instructions) {
    std::ranges::transform(each.operands, operands.begin(),
                           [&](ValueId id) { return values_[id]; });
    values_[each.result] =
        each.op == Op::read_first_lane
            ? operands[0]
            : pool_.apply({each.op, each.type, code.values[each.operands[0]].width, each.immediate},
                          std::span(operands).first(each.operands.size()), step.compares);
    if (each.op == Op::add || each.op == Op::sub || each.op == Op::mul)
      sums_.insert(values_[each.result].low);
  }

  const auto is_final = [&](const arch::isa::RegisterValue& result) {
    return std::ranges::count(step.partial_results, CellCode::cell_of(result.location)) == 0;
  };
  const std::vector<arch::isa::RegisterValue>& writes = meaning.writes;
  if (writes.size() >= 2 && !step.selects &&
      writes[1].location.index == writes[0].location.index + 1 && is_final(writes[0]) &&
      !is_wave_word(values_[writes[0].value].low)) {
    const Words pair =
        closest_double(step, {values_[writes[0].value].low, values_[writes[1].value].low});
    values_[writes[0].value].low = pair.low;
    values_[writes[1].value].low = pair.high;
  }
  for (const arch::isa::RegisterValue& result : writes) {
    const Cell cell = CellCode::cell_of(result.location);
    const bool is_mask = result.location.storage == Storage::lane_mask;
    Word word = values_[result.value].low;
    if (cell == kScc) {
      const std::vector<program::Instruction>& instructions = code.blocks[0].instructions;
      const auto select =
          std::ranges::find(instructions, result.value, &program::Instruction::result);
      word = select != instructions.end() ? values_[select->operands[0]].low
                                          : pool_.apply(Op::sub, kZeroWord, word);
    }
    if (!is_wave_word(word) && !pool_.is_constant(word) && is_final(result))
      word = closest_word(step, word, is_mask || cell == kScc);
    write(cell, word, cells);
    if (is_mask && code_.wave_size() == 64) write(cell + 1, word, cells);
  }
}

// The word itself, unless exactly one of the tag's is the best match.
Word MachineSamples::closest_word(const Step& step, Word word, bool is_mask) const {
  const Samples& samples = pool_[word];
  // A shift of a shift is nearly always zero, and so like every other.
  constexpr unsigned kFewestTelling = 4;
  if (!is_mask && !step.selects &&
      std::count(samples.begin(), samples.begin() + kFaithfulSamples, 0U) + kFewestTelling >
          kFaithfulSamples)
    return word;
  Word best = word;
  unsigned best_score = 0;
  const auto consider = [&](Word candidate, bool is_float) {
    if (pool_.is_constant(candidate) || candidate == best) return;
    const Samples& other = pool_[candidate];
    unsigned score =
        std::equal(samples.begin(), samples.begin() + kFaithfulSamples, other.begin()) ? 2 : 0;
    const auto floats_of = [](const Samples& bits) {
      return [&bits](unsigned sample) { return std::bit_cast<float>(bits[sample]); };
    };
    if (score == 0 && is_float && !step.selects &&
        are_close_floats(floats_of(samples), floats_of(other)))
      score = 1;
    if (score >= best_score && score != 0) best = score == best_score ? word : candidate;
    best_score = std::max(score, best_score);
  };
  for (const ValueId value : values_of(step)) {
    const program::Instruction* source = wave_.instruction_of(value);
    const Width width = wave_.code().values[value].width;
    // Each select of the chain that picks an element may agree with the last in these samples.
    if ((is_mask && width != Width::b1) || (source != nullptr && source->op == Op::extract))
      continue;
    consider(wave_[value].low,
             source != nullptr && source->type == Type::f32 && width == Width::b32);
    consider(wave_[value].high, false);
    if (!is_mask) continue;
    // The back end often tests the opposite.
    Samples opposite = pool_[wave_[value].low];
    for (std::uint32_t& sample : opposite) sample = ~sample;
    consider(pool_.intern(opposite), false);
  }
  return best;
}

Words MachineSamples::closest_double(const Step& step, Words words) const {
  const auto doubles_of = [&](Words pair) {
    return [&low = pool_[pair.low], &high = pool_[pair.high]](unsigned sample) {
      return std::bit_cast<double>(low[sample] | std::uint64_t{high[sample]} << 32);
    };
  };
  Words closest = words;
  unsigned count = 0;
  for (const ValueId value : values_of(step)) {
    const program::Instruction* source = wave_.instruction_of(value);
    if (source == nullptr || source->type != Type::f64 ||
        !are_close_floats(doubles_of(words), doubles_of(wave_[value])))
      continue;
    closest = wave_[value];
    ++count;
  }
  return count == 1 ? closest : words;
}

bool MachineSamples::find_argument_bytes(const Step& step, const CellWords& cells,
                                         std::vector<Byte>& bytes) {
  const arch::isa::MemoryInstruction& memory = *step.memory;
  std::int64_t address = memory.offsets[0];
  if (memory.path != arch::isa::MemoryInstruction::Path::scalar) {
    if (step.instruction->memory.source != program::AddressSource::arguments) return false;
    address = kArgumentsAddress + step.instruction->memory.offset;
  } else {
    for (const Operand* term : {&memory.base, &memory.scalar_offset}) {
      if (term->kind != Operand::Kind::scalar) continue;
      const Word word = cells[kFirstScalar + term->first];
      if (!pool_.is_constant(word)) return false;
      address += pool_[word][0];
    }
  }
  const std::int64_t offset = address - kArgumentsAddress;
  if (offset < 0 || offset >= kernel_.argument_block_bytes) return false;
  for (std::uint32_t at = offset; at < offset + memory.bytes; ++at)
    bytes.push_back({wave_.argument_word(at / 4 * 4), at % 4});
  return true;
}

bool MachineSamples::find_accessed_bytes(const Step& step, std::vector<Byte>& bytes) const {
  const program::MemoryOperation& operation = step.instruction->memory;
  for (const program::AccessPart& part : operation.parts) {
    const program::Instruction* source = by_access_[part.access];
    if (source == nullptr) return false;
    const unsigned size = kernel_.code.accesses[part.access].element_bytes;
    for (unsigned at = part.offset; at < part.offset + part.bytes; ++at) {
      const Words element = wave_[source->result + at / size];
      bytes.push_back({at % size < 4 ? element.low : element.high, at % size % 4});
    }
  }
  // Where an instruction moves more than its parts, their place in it is known only for one part.
  const std::size_t moved = step.memory->bytes * step.memory->offsets.size();
  return bytes.size() == moved || (operation.parts.size() == 1 && operation.parts[0].offset == 0 &&
                                   bytes.size() < moved && step.memory->offsets.size() == 1);
}

Word MachineSamples::assemble(std::span<const Byte> bytes, bool is_signed) {
  Samples word{};
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const Samples& from = pool_[bytes[index].word];
    for (unsigned sample = 0; sample < kSamples; ++sample)
      word[sample] |= (from[sample] >> 8 * bytes[index].index & 0xff) << 8 * index;
  }
  const unsigned spare = is_signed ? 32 - 8 * bytes.size() : 0;
  for (std::uint32_t& sample : word) sample = static_cast<std::int32_t>(sample << spare) >> spare;
  return pool_.intern(word);
}

void MachineSamples::load(const Step& step, CellWords& cells) {
  const arch::isa::MemoryInstruction& memory = *step.memory;
  std::vector<Byte> bytes;
  if (step.instruction->memory.parts.empty() ? !find_argument_bytes(step, cells, bytes)
                                             : !find_accessed_bytes(step, bytes))
    return take_from_tag(step, cells);
  const Cell first = memory.path == arch::isa::MemoryInstruction::Path::scalar ? kFirstScalar : 0;
  const std::size_t size = std::min(memory.bytes, 4U);
  for (std::size_t index = 0; index < memory.results.size(); ++index) {
    const Cell cell = first + memory.results[index];
    while (bytes.size() < size * (index + 1))
      bytes.push_back(
          {unknown(step.instruction->position, cell), static_cast<unsigned>(bytes.size() % 4)});
    Word word = assemble(std::span(bytes).subspan(size * index, size), memory.is_signed);
    if (memory.half != Operand::Half::whole) {
      const Word old = cells[cell];
      word = memory.half == Operand::Half::low
                 ? assemble(std::array<Byte, 4>{{{word, 0}, {word, 1}, {old, 2}, {old, 3}}}, false)
                 : assemble(std::array<Byte, 4>{{{old, 0}, {old, 1}, {word, 0}, {word, 1}}}, false);
    }
    write(cell, word, cells);
  }
}

// The results are the tag's value if they are as many words, and nothing more is done to them.
void MachineSamples::take_from_tag(const Step& step, CellWords& cells) {
  std::vector<Word> words;
  for (const ValueId value : values_of(step)) {
    words.push_back(wave_[value].low);
    if (wave_.code().values[value].width == Width::b64) words.push_back(wave_[value].high);
  }
  // An instruction that takes no part in the tag's work may still have been given its location.
  const bool does_the_work = (step.meaning || step.indexes_registers || step.kind == Kind::load) &&
                             step.partial_results.empty() && !step.has_halves &&
                             (!step.memory || step.memory->bytes >= 4);
  const bool is_known = does_the_work && words.size() == step.results.size();
  for (std::size_t index = 0; index < step.results.size(); ++index) {
    const Cell cell = step.results[index];
    write(cell, is_known ? words[index] : unknown(step.instruction->position, cell), cells);
  }
}

}  // namespace clscope::frontend::homes
