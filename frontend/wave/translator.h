// The class behind translate(), whose methods are spread over this folder's files.
//
// It scalarises as it goes. An IR value becomes its parts: one wave value for each scalar in it, or
// for each 32-bit word of an integer of over 64 bits.
#pragma once

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "frontend/assembly/register_values.h"
#include "frontend/ir_support.h"
#include "frontend/sites/ir_sites.h"
#include "frontend/wave/arithmetic.h"
#include "frontend/wave/translate.h"

namespace clscope::frontend {

class Translator {
 public:
  Translator(llvm::Function& function, const TranslationContext& context, program::Kernel& kernel);
  Translation run();

 private:
  using ElementRule = llvm::function_ref<ValueId(llvm::ArrayRef<ValueId>)>;

  // translate.cpp: blocks and phis.
  void translate_block(const llvm::BasicBlock& block);
  void translate_exit(const llvm::Instruction& terminator);
  void connect_phis(const llvm::BasicBlock& block);
  void end_block(program::Exit exit);
  [[noreturn]] void unsupported(const llvm::Value& what) const;

  // values.cpp: parts, constants and reinterpretation.
  unsigned bits_of(llvm::Type* type) const;  // Of a scalar, or of a vector's element.
  void list_widths(llvm::Type* type, llvm::SmallVectorImpl<program::Width>& widths) const;
  unsigned part_count(llvm::Type* type) const;
  Parts parts(const llvm::Value* value);
  ValueId single(const llvm::Value* value) { return parts(value).front(); }
  Parts constant_parts(const llvm::Constant& constant);
  // These two repack the bits of a value of the given type as 32-bit words, and back.
  Parts to_words(const Parts& parts, llvm::Type* type);
  Parts from_words(const Parts& words, llvm::Type* type);
  // Applies `rule` to each element of the first operands, which may be vectors or scalars.
  Parts each_element(const llvm::User& user, unsigned operand_count, ElementRule rule);

  // operations.cpp: everything that only computes.
  Parts operation(const llvm::Operator& user);
  Parts binary(const llvm::Operator& user);
  ValueId multiply24(const llvm::Operator& user, ValueId a, ValueId b);
  Parts comparison(const llvm::CmpInst& compare);
  Parts cast(const llvm::Operator& user);
  ValueId cast_address_space(ValueId pointer, unsigned from, unsigned to);
  Parts address(const llvm::GEPOperator& user);
  Parts rearrange(const llvm::Operator& user);
  unsigned first_part(llvm::Type* aggregate, llvm::ArrayRef<unsigned> indices) const;

  // intrinsics.cpp: calls, and the intrinsics that compute within one lane.
  Parts call(const llvm::CallBase& call);
  Parts numeric_intrinsic(const llvm::IntrinsicInst& call);
  ValueId reduction(const llvm::IntrinsicInst& call);

  // amd_instructions.cpp. It gives nothing for an intrinsic that is not one of its own.
  Parts amd_instruction(const llvm::IntrinsicInst& call);

  // inline_assembly.cpp: asm statements.
  Parts inline_assembly(const llvm::CallBase& call);
  Parts named_register_marker(const llvm::CallBase& call);

  // cross_lane.cpp: the intrinsics that read other lanes.
  Parts cross_lane_intrinsic(const llvm::IntrinsicInst& call);
  Parts lane_mask_intrinsic(const llvm::IntrinsicInst& call);
  ValueId moved_word(const llvm::IntrinsicInst& call, unsigned word);
  void require_generation(const llvm::IntrinsicInst& call, unsigned first, const char* name) const;

  // images.cpp: the intrinsics of the texture unit.
  Parts image_intrinsic(const llvm::IntrinsicInst& call);

  // checks.cpp: the instructions that look for a kernel's bugs.
  Parts check_mark(const llvm::CallBase& call);
  Parts parts_behind(const llvm::Value* operand, unsigned component, unsigned components);
  Parts shadow_from(const llvm::CallBase& call, bool is_for_each);
  void notify_mark(const llvm::CallBase& call, program::Notice notice);
  void check_value(const llvm::CallBase& call, program::Notice notice, llvm::StringRef text);
  void add_notification(program::Notification notification, ValueId condition, const Parts& values);
  // These two return a condition that holds where the index is out of range.
  ValueId check_index(const llvm::Operator& choice, ValueId index);
  ValueId report_index(ValueId index, std::uint32_t count, llvm::StringRef variable, bool writes);
  std::uint32_t name_index(llvm::StringRef name);

  // memory.cpp: loads, stores, atomics and reads of arguments.
  Parts load(const llvm::LoadInst& load);
  void store(const llvm::StoreInst& store);
  Parts atomic(const llvm::Instruction& instruction);
  Parts read_arguments(std::uint64_t offset, llvm::Type* type);
  std::optional<std::uint64_t> argument_offset(ValueId address);
  using PieceRule = llvm::function_ref<void(llvm::Type*, std::uint64_t offset)>;
  // Calls `rule` for each scalar or vector inside a struct or array, with its offset in bytes.
  void each_piece(llvm::Type* type, std::uint64_t offset, PieceRule rule);
  std::uint32_t add_access(const llvm::Instruction& instruction, program::Access access);
  ValueId offset_by(ValueId address, std::uint64_t bytes);

  // objects.cpp: memory objects, and which of them each access is checked against.
  void lay_out_objects();
  std::uint32_t add_object(program::MemoryObject object);
  ValueId address_of_global(const llvm::GlobalVariable& global);
  ValueId argument_block_address(std::uint32_t offset);
  std::uint32_t object_behind(const llvm::Value* origin);
  std::uint32_t object_of_argument(ValueId value);
  void resolve_access_objects();

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  const TranslationContext& context_;
  program::Kernel& kernel_;
  IrSites sites_;
  program::WaveBuilder wave_;
  StatementReader statements_;
  RegisterValues registers_;
  Translation result_;

  llvm::DenseMap<const llvm::Value*, Parts> parts_;
  // A barrier ends a block of wave code, as does a debugger's statement, so one IR block may become
  // several.
  llvm::DenseMap<const llvm::BasicBlock*, program::BlockId> first_block_;
  llvm::DenseMap<const llvm::BasicBlock*, program::BlockId> last_block_;
  // The address of each alloca in private memory, and of each __local global in the LDS.
  llvm::DenseMap<const llvm::Value*, std::uint32_t> offset_of_;
  llvm::DenseMap<const llvm::Value*, std::uint32_t> object_of_;
  std::vector<const llvm::Instruction*> instruction_of_access_;
  std::uint32_t argument_block_object_ = kNone;
};

}  // namespace clscope::frontend
