#include "arch/isa/meanings/instruction.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "program/evaluate.h"

namespace clscope::arch::isa {
namespace {

using program::Storage;
using program::Type;
using Kind = Operand::Kind;

std::optional<Format> format_named(std::string_view word) {
  const auto bits = word.size() > 1 ? parse_integer(word.substr(1)) : std::nullopt;
  if (!bits) return std::nullopt;
  const auto size = static_cast<unsigned>(*bits);
  if (word[0] == 'f') return Format{Format::Kind::real, size};
  if (word[0] == 'i') return Format{Format::Kind::signed_integer, size};
  if (word[0] == 'u' || word[0] == 'b') return Format{Format::Kind::unsigned_integer, size};
  return std::nullopt;
}

struct Field {
  unsigned first = 0;
  unsigned count = 32;
};

// "BYTE_2", "WORD_1" or "DWORD".
Field field_named(std::string_view selection) {
  if (selection == "DWORD" || selection.empty()) return {};
  const unsigned count = selection.starts_with("BYTE") ? 8 : 16;
  return {count * (selection.back() - '0'), count};
}

}  // namespace

Instruction::Instruction(const Assembly& assembly, std::string mnemonic, const Chip& chip,
                         program::WaveBuilder& wave, Meaning& meaning)
    : assembly_(assembly),
      mnemonic_(std::move(mnemonic)),
      chip_(chip),
      wave_(wave),
      meaning_(meaning) {
  bool is_first = true;
  for (std::size_t index = 2; !word(index).empty(); ++index) {
    const std::optional<Format> format = format_named(word(index));
    if (!format) continue;
    if (std::exchange(is_first, false)) result_format_ = *format;
    source_format_ = *format;
  }
}

std::string_view Instruction::word(std::size_t index) const {
  std::string_view rest = mnemonic_;
  for (; index > 0; --index) {
    const std::size_t joint = rest.find('_');
    if (joint == std::string_view::npos) return {};
    rest.remove_prefix(joint + 1);
  }
  return rest.substr(0, rest.find('_'));
}

bool Instruction::says(std::string_view wanted) const {
  for (std::size_t index = 1; !word(index).empty(); ++index) {
    if (word(index) == wanted) return true;
  }
  return false;
}

const std::string* Instruction::take(std::string_view name) {
  const std::string* value = assembly_.modifier(name);
  if (value != nullptr && std::ranges::count(taken_, value) == 0) taken_.push_back(value);
  return value;
}

bool Instruction::take_bit(std::string_view name, unsigned index, bool otherwise) {
  const std::string* value = take(name);
  if (value == nullptr) return otherwise;
  const std::vector<std::string_view> items = items_of(*value);
  return index < items.size() && items[index] == "1";
}

const Operand& Instruction::operand(unsigned index) const {
  if (index >= assembly_.operands.size()) throw NoMeaning();
  return assembly_.operands[index];
}

Term Instruction::constant(std::uint64_t bits, Format format) {
  return Term{&wave_, program::kNone, format}.bits(bits);
}

Term Instruction::read(Storage storage, std::uint32_t number) {
  const program::Location location{storage, number};
  const bool is_mask = storage == Storage::lane_mask;
  auto found = std::ranges::find(meaning_.reads, location, &RegisterValue::location);
  if (found == meaning_.reads.end()) {
    found = meaning_.reads.insert(
        found, {location, wave_.new_value(is_mask ? program::Width::b1 : program::Width::b32)});
  }
  return {&wave_, found->value, is_mask ? kBool : kU32};
}

Term Instruction::scalar(std::uint32_t number, Format format) {
  const Term low = read(Storage::scalar, number);
  return (format.bits == 64 ? pack(low, read(Storage::scalar, number + 1)) : low).as(format);
}

Term Instruction::word_of(const Operand& operand, unsigned word, Format format) {
  switch (operand.kind) {
    case Kind::vector: return read(Storage::vector, operand.first + word);
    case Kind::scalar: return read(Storage::scalar, operand.first + word);
    case Kind::none: return constant(0);
    case Kind::integer: return constant(operand.integer >> (word == 0 ? 0 : 32));
    case Kind::real: break;
    default: throw NoMeaning();
  }
  const std::uint64_t single = std::bit_cast<std::uint32_t>(static_cast<float>(operand.real));
  if (format.bits != 16 || !format.is_real()) return constant(single);
  return constant(program::evaluate({Op::float_to_half}, {&single, 1}));
}

Term Instruction::raw_source(unsigned index, unsigned word) {
  return word_of(operand(destinations_ + index), word, source_format_);
}

Term Instruction::wide_source(const Operand& operand, Format format) {
  if (operand.kind == Kind::real) return constant(0, kF64).real(operand.real).as(format);
  if (operand.kind != Kind::integer)
    return pack(word_of(operand, 0, format), word_of(operand, 1, format)).as(format);
  // A literal has 32 bits. They are the high half of a double, and the low half of an integer.
  const bool is_literal = operand.integer > 64 && operand.integer <= UINT32_MAX;
  if (is_literal && format.is_real()) return constant(operand.integer << 32, format);
  return constant(is_literal && format.is_signed() ? static_cast<std::int32_t>(operand.integer)
                                                   : operand.integer,
                  format);
}

Term Instruction::widen_half(Term bits) {
  return {&wave_, wave_.emit(Op::half_to_float, Type::f32, {bits.id}), kF32};
}

Term Instruction::narrow_to_half(Term value) {
  return {&wave_, wave_.emit(Op::float_to_half, Type::i32, {value.id}), kU32};
}

Term Instruction::widened(Term word, bool is_high, Format format) {
  if (format.bits >= 32) return word.as(format);
  const Term field = word.as(format.is_signed() ? kI32 : kU32).field(is_high ? 16 : 0, format.bits);
  return format.is_real() ? widen_half(field) : field;
}

Term Instruction::narrow_source(unsigned index, Format format) {
  const Operand& from = operand(destinations_ + index);
  Term word = word_of(from, 0, format);
  if (index == 0) {
    const MovedSource moved = move_by_dpp(*this, word);
    word = moved.word;
    is_written_ = moved.is_written;
  }
  if (const std::string* selection = take("src" + std::to_string(index) + "_sel")) {
    const Field field = field_named(*selection);
    word = word.as(from.is_sign_extended ? kI32 : kU32).field(field.first, field.count);
  }
  const bool is_high = pass_ == Pass::high
                           ? take_bit("op_sel_hi", index, true)
                           : take_bit("op_sel", index) || from.half == Operand::Half::high;
  return widened(word, is_high, format);
}

Term Instruction::source(unsigned index, Format format) {
  const Operand& from = operand(destinations_ + index);
  Term value = format.bits == 64 ? wide_source(from, format) : narrow_source(index, format);
  const bool is_negated =
      from.is_negated ||
      (pass_ != Pass::whole && take_bit(pass_ == Pass::high ? "neg_hi" : "neg_lo", index));
  if (!format.is_real()) {
    // v_cndmask takes the modifiers of floats, whatever it moves.
    const std::int64_t sign = std::int64_t{1} << (format.bits - 1);
    if (from.is_absolute) value = value & ~sign;
    return is_negated ? value ^ sign : value;
  }
  if (from.is_absolute) value = value.apply(Op::fabs);
  return is_negated ? value.apply(Op::fneg) : value;
}

Term Instruction::old_result(Format format) {
  const Operand& to = operand(0);
  if (format.bits == 64) return wide_source(to, format);
  return widened(word_of(to, 0, format), to.half == Operand::Half::high || pass_ == Pass::high,
                 format);
}

Term Instruction::lane_mask(unsigned index) {
  if (destinations_ + index >= operand_count())
    return read(Storage::lane_mask, program::scalar_register::kVcc);
  const Operand& from = operand(destinations_ + index);
  if (from.kind == Kind::scalar) return read(Storage::lane_mask, from.first);
  const bool is_uniform = from.kind == Kind::integer && (from.integer == 0 || from.integer == -1);
  if (from.kind != Kind::none && !is_uniform) throw NoMeaning();
  return constant(from.integer, kBool);
}

Term Instruction::scaled(Term value) {
  if (const std::string* factor = take("mul")) value = value * (*factor == "4" ? 4 : 2);
  if (take_flag("div")) value = value * value.real(0.5);
  return take_flag("clamp") ? min(max(value, value.real(0)), value.real(1)) : value;
}

// Before RDNA, the 16-bit opcodes that cannot choose a half clear the high one.
Term Instruction::placed_half(Term half) {
  const Operand& to = operand(0);
  const bool is_high = to.half == Operand::Half::high || says("mixhi") ||
                       (!says("mixlo") && take_bit("op_sel", operand_count() - destinations_));
  if (is_high) return pack_halves(word_of(to, 0, kU32), half);
  const bool can_choose =
      chip_.generation == 9 && !says("legacy") &&
      (says("mad") || says("fma") || says("min3") || says("max3") || says("med3") ||
       says("fixup") || mnemonic_ == "v_add_i16" || mnemonic_ == "v_sub_i16");
  const bool keeps_high = to.kind == Kind::vector && (chip_.generation >= 10 || can_choose);
  return keeps_high ? (word_of(to, 0, kU32) & ~0xffff) | (half & 0xffff) : half & 0xffff;
}

Term Instruction::placed_by_sdwa(Term word, const std::string& selection) {
  const std::string* unused = take("dst_unused");
  const Field field = field_named(selection);
  if (field.count == 32) return word;
  const bool extends = unused != nullptr && *unused == "UNUSED_SEXT";
  const Term placed = word.as(extends ? kI32 : kU32).field(0, field.count) << field.first;
  if (extends || (unused != nullptr && *unused == "UNUSED_PAD")) return placed;
  return placed | (old_result(kU32) & ~(((std::int64_t{1} << field.count) - 1) << field.first));
}

void Instruction::result(Term value, Format format) {
  if (format.is_real() && value.format.is_real()) {
    value = scaled(value);
    if (format.bits == 16) value = narrow_to_half(value);
  }
  if (format.bits == 64) return write_words(0, std::array{value.low(), value.high()});
  value = value.as(kU32);
  if (pass_ == Pass::low) {
    low_result_ = value;
    return;
  }
  if (pass_ == Pass::high) {
    value = pack_halves(low_result_, value);
  } else if (const std::string* selection = take("dst_sel")) {
    value = placed_by_sdwa(format.bits == 16 ? value & 0xffff : value, *selection);
  } else if (format.bits == 16) {
    value = placed_half(value);
  }
  write_words(0, std::array{value});
}

void Instruction::write(const program::Location& location, Term value) {
  meaning_.writes.push_back({location, value.id});
}

void Instruction::write_words(unsigned index, std::span<const Term> words) {
  const Operand& to = operand(index);
  if (to.kind == Kind::none) return;
  if (to.kind != Kind::vector && to.kind != Kind::scalar) throw NoMeaning();
  for (std::uint32_t word = 0; word < words.size(); ++word) {
    write({to.kind == Kind::vector ? Storage::vector : Storage::scalar, to.first + word},
          is_written_.wave == nullptr ? words[word]
                                      : select(is_written_, words[word], word_of(to, word, kU32)));
  }
}

void Instruction::write_lane_mask(unsigned index, Term bit) {
  const Operand& to = operand(index);
  if (to.kind == Kind::none) return;
  if (to.kind != Kind::scalar) throw NoMeaning();
  write({Storage::lane_mask, to.first}, is_written_.wave == nullptr ? bit : bit & is_written_);
}

void Instruction::write_exec(Term bit) {
  write({Storage::lane_mask, program::scalar_register::kExec}, bit);
}

void Instruction::write_scalar(std::uint32_t number, Term value) {
  if (value.format.bits != 64) return write({Storage::scalar, number}, value);
  write({Storage::scalar, number}, value.low());
  write({Storage::scalar, number + 1}, value.high());
}

}  // namespace clscope::arch::isa
