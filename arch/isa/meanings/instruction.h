// An instruction as its meaning sees it: sources that are already widened and modified, and a
// destination. This takes care of what the encodings add to every opcode: negation and absolute
// values, halves of registers, SDWA, DPP, clamping and output scaling.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arch/isa/meaning.h"
#include "arch/isa/meanings/term.h"

namespace clscope::arch::isa {

// Thrown for an operand or a modifier that has no meaning here.
struct NoMeaning {};

class Instruction {
 public:
  // Which half of a packed instruction is being computed.
  enum class Pass : std::uint8_t { whole, low, high };

  // `mnemonic` is the one under which the tables have it.
  Instruction(const Assembly& assembly, std::string mnemonic, const Chip& chip,
              program::WaveBuilder& wave, Meaning& meaning);

  const Assembly& assembly() const { return assembly_; }
  const Chip& chip() const { return chip_; }
  program::WaveBuilder& wave() const { return wave_; }
  // The words of the mnemonic, counted from its "v" or "s". Empty past the last.
  std::string_view word(std::size_t index) const;
  bool says(std::string_view word) const;
  bool is_scalar() const { return word(0) == "s"; }
  // The first and the last type in the mnemonic.
  Format result_format() const { return result_format_; }
  Format source_format() const { return source_format_; }
  std::size_t operand_count() const { return assembly_.operands.size(); }
  // Sources follow one destination, unless this says otherwise.
  void set_destinations(unsigned count) { destinations_ = count; }
  void set_pass(Pass pass) { pass_ = pass; }

  Term source(unsigned index, Format format);
  Term a() { return source(0, source_format_); }
  Term b() { return source(1, source_format_); }
  Term c() { return source(2, source_format_); }
  // A source's word as its register holds it, before any modifier.
  Term raw_source(unsigned index, unsigned word = 0);
  // What the destination holds before the instruction.
  Term old_result(Format format);
  // This lane's bit of a source that is a lane mask. VCC stands in for one that is not printed.
  Term lane_mask(unsigned index);
  Term scalar(std::uint32_t number, Format format = kU32);
  Term scc() { return differs(scalar(program::scalar_register::kScc), 0); }
  Term constant(std::uint64_t bits, Format format = kU32);

  void result(Term value, Format format);
  void result(Term value) { result(value, result_format_); }
  // Writes words to the registers of an operand as they are.
  void write_words(unsigned operand, std::span<const Term> words);
  void write_lane_mask(unsigned operand, Term bit);
  void write_exec(Term bit);
  void write_scalar(std::uint32_t number, Term value);
  void write_scc(Term bit) { write_scalar(program::scalar_register::kScc, bit.to(kU32)); }
  void ignore_exec() { meaning_.ignores_exec = true; }

  // These give a modifier, and note that the meaning allows for it.
  const std::string* take(std::string_view name);
  bool take_flag(std::string_view name) { return take(name) != nullptr; }
  // One item of a list such as op_sel:[0,1,0].
  bool take_bit(std::string_view name, unsigned index, bool otherwise = false);
  bool has_untaken_modifier() const { return taken_.size() < assembly_.modifiers.size(); }

  // Between the bits of a half and the float that it stands for.
  Term widen_half(Term bits);
  Term narrow_to_half(Term value);

 private:
  const Operand& operand(unsigned index) const;
  Term read(program::Storage storage, std::uint32_t number);
  Term word_of(const Operand& operand, unsigned word, Format format);
  Term wide_source(const Operand& operand, Format format);
  Term narrow_source(unsigned index, Format format);
  Term widened(Term word, bool is_high, Format format);
  Term scaled(Term value);
  Term placed_half(Term half);
  Term placed_by_sdwa(Term word, const std::string& selection);
  void write(const program::Location& location, Term value);

  const Assembly& assembly_;
  std::string mnemonic_;
  Chip chip_;
  program::WaveBuilder& wave_;
  Meaning& meaning_;
  Format result_format_;
  Format source_format_;
  unsigned destinations_ = 1;
  Pass pass_ = Pass::whole;
  Term low_result_;
  Term is_written_;  // With DPP: the lanes that get a result.
  std::vector<const std::string*> taken_;
};

// A row of the tables. The mnemonics are as support::expand_braces takes them.
struct MeaningRow {
  std::string_view mnemonics;
  void (*build)(Instruction&);
};

std::span<const MeaningRow> integer_meanings();
std::span<const MeaningRow> float_meanings();
std::span<const MeaningRow> comparison_meanings();
std::span<const MeaningRow> scalar_meanings();
std::span<const MeaningRow> media_meanings();
std::span<const MeaningRow> cross_lane_meanings();

// Source 0 as a DPP modifier moves it between lanes, and whether each lane gets a result. The word
// is unchanged, and `is_written` empty, if the instruction has no such modifier.
struct MovedSource {
  Term word;
  Term is_written;
};
MovedSource move_by_dpp(Instruction& instruction, Term word);

}  // namespace clscope::arch::isa
