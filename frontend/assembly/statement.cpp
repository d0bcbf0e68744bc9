#include "frontend/assembly/statement.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

#include "arch/isa/opcodes.h"
#include "frontend/assembly/template.h"
#include "frontend/sites/site_finder.h"

namespace clscope::frontend {
namespace {

using program::Storage;

bool is_exec(const program::Location& location) {
  return location.storage != Storage::vector &&
         location.index / 2 == program::scalar_register::kExec / 2;
}

// The registers that a word such as "v4", "s[2:3]" or "vcc" names, if any.
std::optional<StatementOperand> registers_named(llvm::StringRef word) {
  const std::vector<arch::isa::Operand> parsed =
      arch::isa::parse_assembly("name " + word.lower()).front().operands;
  using Kind = arch::isa::Operand::Kind;
  if (parsed.empty() || (parsed[0].kind != Kind::vector && parsed[0].kind != Kind::scalar))
    return std::nullopt;
  return StatementOperand{
      {parsed[0].kind == Kind::vector ? Storage::vector : Storage::scalar, parsed[0].first},
      parsed[0].count};
}

// Hands out registers that the statement does not name.
class StandIns {
 public:
  // Takes the statement's text and its constraints.
  explicit StandIns(const std::string& text) {
    constexpr unsigned kMostInRange = 32;
    const auto is_in_name = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
    for (llvm::StringRef rest = text; !(rest = rest.drop_until(is_in_name)).empty();) {
      std::size_t end = rest.take_while(is_in_name).size();
      if (end == 1 && rest.drop_front().starts_with("["))
        end = std::min(rest.find(']'), rest.size() - 1) + 1;
      std::string word = rest.take_front(end).str();
      std::erase(word, ' ');
      const std::optional<StatementOperand> named = registers_named(word);
      for (unsigned index = 0; named && index < std::min(named->words, kMostInRange); ++index)
        taken_.insert(named->word(index));
      rest = rest.drop_front(end);
    }
  }

  StatementOperand take(Storage storage, unsigned words) {
    // A run of scalar registers starts at a multiple of 2, or of 4 if it is longer than 2.
    const unsigned step = storage == Storage::vector ? 1 : words > 2 ? 4 : words;
    const unsigned count = storage == Storage::vector ? 256 : 102;
    for (StatementOperand run{{storage}, words}; run.first.index + words <= count;
         run.first.index += step) {
      const auto next = taken_.lower_bound(run.first);
      if (next != taken_.end() && *next < run.word(words)) continue;
      for (unsigned index = 0; index < words; ++index) {
        taken_.insert(run.word(index));
        given_.insert(run.word(index));
      }
      return run;
    }
    throw AssemblyError("its operands need more registers than the card has");
  }

  const std::set<Register>& given() const { return given_; }

 private:
  std::set<Register> taken_;
  std::set<Register> given_;
};

std::optional<std::int64_t> constant_bits(const llvm::Value* value) {
  if (const auto* whole = llvm::dyn_cast<llvm::ConstantInt>(value))
    return whole->getValue().trySExtValue();
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value))
    return real->getValueAPF().bitcastToAPInt().getZExtValue();
  return std::nullopt;
}

bool allows_number(const llvm::InlineAsm::ConstraintInfo& constraint) {
  return llvm::any_of(constraint.Codes, [](const std::string& code) {
    return llvm::is_contained({"i", "n", "I", "J", "A", "B", "C", "DA", "DB"}, code);
  });
}

// Gives the operands of a call their registers, and their texts.
class OperandBinder {
 public:
  OperandBinder(const llvm::CallBase& call, const llvm::InlineAsm& source, Statement& statement)
      : stand_ins(source.getAsmString().str() + " " + source.getConstraintString().str()),
        call_(call),
        statement_(statement) {
    for (llvm::InlineAsm::ConstraintInfo& constraint : source.ParseConstraints()) {
      if (constraint.Type == llvm::InlineAsm::isClobber) continue;
      if (constraint.isIndirect || constraint.Type == llvm::InlineAsm::isLabel)
        throw AssemblyError(
            "the simulator cannot run it with an operand in memory, or with a label");
      constraint.Type == llvm::InlineAsm::isOutput ? bind_output(constraint)
                                                   : bind_input(constraint);
    }
  }

  StandIns stand_ins;
  std::vector<std::string> texts;

 private:
  void bind_output(const llvm::InlineAsm::ConstraintInfo& constraint) {
    llvm::Type* type = call_.getType();
    if (type->isStructTy()) type = type->getStructElementType(statement_.outputs.size());
    statement_.outputs.push_back(bind(constraint, type));
  }

  void bind_input(const llvm::InlineAsm::ConstraintInfo& constraint) {
    const unsigned argument = next_argument_++;
    const llvm::Value* value = call_.getArgOperand(argument);
    if (const auto bits = constant_bits(value); bits && allows_number(constraint)) {
      texts.push_back(std::to_string(*bits));
      return;
    }
    if (unsigned output = 0; !llvm::StringRef(constraint.Codes.front()).getAsInteger(10, output)) {
      statement_.inputs.push_back(statement_.outputs.at(output));
      texts.push_back(std::string(texts.at(output)));
    } else {
      statement_.inputs.push_back(bind(constraint, value->getType()));
    }
    statement_.inputs.back().argument = argument;
  }

  StatementOperand bind(const llvm::InlineAsm::ConstraintInfo& constraint, llvm::Type* type) {
    const unsigned words =
        llvm::divideCeil(call_.getDataLayout().getTypeSizeInBits(type).getFixedValue(), 32);
    for (const std::string& code : constraint.Codes) {
      if (code == "v" || code == "s" || code == "r") {
        const StatementOperand operand =
            stand_ins.take(code == "v" ? Storage::vector : Storage::scalar, words);
        texts.push_back(register_text(code == "v" ? 'v' : 's', operand.first.index, words));
        return operand;
      }
      const llvm::StringRef name = llvm::StringRef(code).trim("{}");
      const std::optional<StatementOperand> named =
          code[0] == '{' ? registers_named(name) : std::nullopt;
      if (!named) continue;
      if (named->words != words)
        throw AssemblyError("an operand does not have the size of its register, " + name.str());
      texts.push_back(name.str());
      return *named;
    }
    const std::string codes = llvm::join(constraint.Codes, "");
    throw AssemblyError(allows_number(constraint)
                            ? "the operand with the constraint \"" + codes + "\" is not a constant"
                            : "the simulator has no registers for the constraint \"" + codes +
                                  "\"");
  }

  const llvm::CallBase& call_;
  Statement& statement_;
  unsigned next_argument_ = 0;
};

// Waits, no-ops and hints take time, and change no value.
bool only_takes_time(const AssembledInstruction& instruction) {
  return arch::isa::opcode_of(instruction.opcode).unit == arch::isa::Unit::wait ||
         llvm::is_contained(
             {"S_NOP", "S_DELAY_ALU", "S_WAITCNT_DEPCTR", "S_SETPRIO", "S_SLEEP", "S_CLAUSE"},
             instruction.opcode);
}

}  // namespace

const Statement& StatementReader::read(const llvm::CallBase& call) try {
  const auto& source = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  Statement statement;
  const OperandBinder operands(call, source, statement);
  std::pair key(static_cast<const void*>(&source),
                fill_template(source.getAsmString(), operands.texts));
  // The same text with a register in place of a number would have other inputs.
  const std::string text = key.second;
  key.second += llvm::join(operands.texts, " ");
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  for (const StatementOperand& operand : statement.outputs) {
    if (is_exec(operand.first)) throw AssemblyError("the simulator cannot let it change exec");
  }
  add_meanings(text, statement);
  find_named_registers(operands.stand_ins.given(), statement);
  return known_.emplace(std::move(key), std::move(statement)).first->second;
} catch (const AssemblyError& error) {
  throw program::BuildError(std::string("inline assembly: ") + error.what(), stack_of(call));
}

void StatementReader::add_meanings(const std::string& text, Statement& statement) {
  if (llvm::StringRef(text).trim().empty()) return;
  if (is_vliw_) throw AssemblyError("TeraScale has none; GCN and RDNA do");
  if (!assembler_) assembler_.emplace(subtarget_);
  for (const AssembledInstruction& instruction : assembler_->assemble(text)) {
    if (only_takes_time(instruction)) continue;
    const std::vector<arch::isa::Assembly> parsed = arch::isa::parse_assembly(instruction.text);
    const std::string name = "'" + parsed.front().mnemonic + "'";
    std::optional<arch::isa::Meaning> meaning = meaning_of(parsed, subtarget_.chip());
    if (!meaning) {
      throw AssemblyError("the simulator cannot run " + name + ", in '" + instruction.text +
                          "': it runs ALU, carry, permute and cross-lane instructions");
    }
    if (llvm::any_of(meaning->writes, [](const auto& each) { return is_exec(each.location); }))
      throw AssemblyError("the simulator cannot run " + name + " here, since it changes exec");
    statement.meanings.push_back(std::move(*meaning));
  }
}

std::vector<Register> StatementReader::registers_of(const program::Location& location) const {
  if (location.storage != Storage::lane_mask) return {location};
  std::vector<Register> words = {{Storage::scalar, location.index}};
  if (subtarget_.wave_size == 64) words.push_back({Storage::scalar, location.index + 1});
  return words;
}

void StatementReader::find_named_registers(const std::set<Register>& stand_ins,
                                           Statement& statement) const {
  const auto is_named = [&](const Register& each) {
    return !stand_ins.contains(each) && !is_exec(each);
  };
  const auto note_read = [&](const Register& each) {
    if (is_named(each) && !statement.named_writes.contains(each))
      statement.named_reads.insert(each);
  };
  const auto note_write = [&](const Register& each) {
    if (is_named(each)) statement.named_writes.insert(each);
  };
  for (const StatementOperand& input : statement.inputs) {
    for (unsigned index = 0; index < input.words; ++index) note_write(input.word(index));
  }
  for (const arch::isa::Meaning& meaning : statement.meanings) {
    for (const auto& read : meaning.reads) llvm::for_each(registers_of(read.location), note_read);
    for (const auto& write : meaning.writes)
      llvm::for_each(registers_of(write.location), note_write);
  }
  for (const StatementOperand& output : statement.outputs) {
    for (unsigned index = 0; index < output.words; ++index) note_read(output.word(index));
  }
}

std::string name_of(const Register& location) {
  namespace special = program::scalar_register;
  if (location.storage == Storage::vector) return register_text('v', location.index, 1);
  switch (location.index) {
    case special::kVcc:
    case special::kVcc + 1: return "vcc";
    case special::kM0: return "m0";
    case special::kScc: return "scc";
    default:
      return location.index < special::kVcc ? register_text('s', location.index, 1)
                                            : "a special register";
  }
}

}  // namespace clscope::frontend
