// Appends instructions to wave code, folding constants and simplifying as it goes.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "program/wave_code.h"

namespace clscope::program {

class WaveBuilder {
 public:
  // How a value was computed, when an instruction of at most three operands did it.
  struct Definition {
    Op op = Op::fence;
    std::array<ValueId, 3> operands{kNone, kNone, kNone};
    std::uint32_t immediate = 0;
  };

  explicit WaveBuilder(WaveCode& code) : code_(code) {}

  void set_block(BlockId block);
  void set_site(SiteId site) { site_ = site; }
  BlockId block() const { return block_; }
  SiteId site() const { return site_; }
  Stack stack() const { return code_.sites.position_of(site_).stack; }
  WaveCode& code() { return code_; }

  ValueId new_value(Width width);
  ValueId constant(Width width, std::uint64_t bits);
  ValueId i32(std::uint32_t bits) { return constant(Width::b32, bits); }
  ValueId i64(std::uint64_t bits) { return constant(Width::b64, bits); }
  ValueId boolean(bool value) { return constant(Width::b1, value ? 1 : 0); }

  // An instruction whose one result depends on its operands alone.
  ValueId emit(Op op, Type type, std::initializer_list<ValueId> operands,
               std::uint32_t immediate = 0);
  // Any instruction, with no simplifying. Returns the first of its `results` values.
  ValueId append(Op op, Type type, std::vector<ValueId> operands, std::uint32_t immediate,
                 unsigned results);

  Width width(ValueId value) const { return code_.values[value].width; }
  // The integer type, or b1, that is as wide as the value.
  Type integer_type(ValueId value) const;
  std::optional<std::uint64_t> constant_of(ValueId value) const;
  Definition definition(ValueId value) const;

 private:
  using Key = std::tuple<Op, Type, std::array<ValueId, 3>, std::uint32_t>;

  ValueId simplify(const Definition& wanted, Type type);
  ValueId fold(const Definition& wanted, Type type);
  ValueId simplify_arithmetic(const Definition& wanted, Type type);
  ValueId simplify_wide(const Definition& wanted);
  ValueId simplify_comparison(const Definition& wanted);
  ValueId simplify_half(const Definition& wanted);
  // The 32-bit value that `extension` widened to give `value`, or kNone.
  ValueId narrowed(ValueId value, Op extension);

  WaveCode& code_;
  BlockId block_ = 0;
  SiteId site_ = SiteId::none;
  std::vector<Definition> definitions_;
  std::map<std::pair<Width, std::uint64_t>, ValueId> constants_;
  std::map<Key, ValueId> computed_in_block_;
};

// The width of what an instruction gives.
Width result_width(Op op, Type type);
// Removes the instructions and phis that nothing needs. Values and accesses keep their numbers.
void remove_dead_code(WaveCode& code);

}  // namespace clscope::program
