// Emits the wave operations that look for a kernel's bugs: those for the markers of
// passes/check_marks.h, and the bounds checks of arrays that were promoted to registers.
#include "frontend/passes/check_marks.h"
#include "frontend/wave/translator.h"

namespace clscope::frontend {

std::uint32_t Translator::name_index(llvm::StringRef name) {
  const std::uint32_t index = llvm::find(kernel_.names, name) - kernel_.names.begin();
  if (index == kernel_.names.size()) kernel_.names.push_back(name.str());
  return index;
}

ValueId Translator::report_index(ValueId index, std::uint32_t count, llvm::StringRef variable,
                                 bool writes) {
  const ValueId is_outside = wave_.emit(Op::ule, Type::i32, {wave_.i32(count), index});
  const auto kind = writes ? program::Report::index_written : program::Report::index_read;
  wave_.append(Op::report, Type::i32, {is_outside, wave_.i32(name_index(variable)), index},
               static_cast<std::uint32_t>(kind) | count << 8, 0);
  return is_outside;
}

Parts Translator::check_mark(const llvm::CallBase& call) {
  llvm::StringRef name = call.getCalledOperand()->getName();
  Parts made;
  if (name.consume_front(kUnwritten)) {
    llvm::SmallVector<program::Width> widths;
    list_widths(call.getType(), widths);
    const std::uint32_t variable = name_index(name.drop_front().split('.').first);
    for (const program::Width width : widths)
      made.push_back(wave_.emit(Op::unwritten, width == program::Width::b64 ? Type::i64 : Type::i32,
                                {}, variable));
    return made;
  }
  if (name.consume_front(kExpectIndex)) {
    llvm::SmallVector<llvm::StringRef> words;
    name.drop_front().split(words, '.');
    const std::uint32_t count = std::stoul(words[1].str());
    const ValueId index = parts(call.getArgOperand(0)).front();
    report_index(index, count, words[2], words[0] == "write");
    return made;
  }
  const bool is_partly = name.starts_with(kExpectPartlyWritten);
  if (!is_partly && !name.starts_with(kExpectWritten)) unsupported(call);
  for (const ValueId part : parts(call.getArgOperand(0)))
    wave_.append(Op::expect_written, wave_.integer_type(part), {part}, is_partly ? 1 : 0, 0);
  return made;
}

// The back end promotes a small private array to a vector, and its accesses to extractelement and
// insertelement, which no check of memory would see. Such an instruction is recognised by having
// the source location of an access to a marked object that is no longer in memory.
ValueId Translator::check_index(const llvm::Operator& choice, ValueId index) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&choice);
  if (instruction == nullptr || !instruction->getDebugLoc() ||
      instruction->getDebugLoc().getLine() == 0 || wave_.constant_of(index))
    return wave_.boolean(false);
  const llvm::DILocation* site = instruction->getDebugLoc().get();
  for (const auto& [mark, marked] : llvm::enumerate(context_.marks.objects())) {
    const auto is_here = [&](const llvm::DILocation* access) {
      return access->getLine() == site->getLine() && access->getColumn() == site->getColumn();
    };
    if (marked.kernel != kernel_.name || result_.object_of_mark.contains(mark) ||
        llvm::none_of(marked.access_sites, is_here))
      continue;
    auto* vector = llvm::cast<llvm::FixedVectorType>(choice.getOperand(0)->getType());
    if (layout_.getTypeStoreSize(vector) > marked.size ||
        2 * layout_.getTypeStoreSize(vector) <= marked.size)
      continue;
    return report_index(index, vector->getNumElements(), marked.name,
                        llvm::isa<llvm::InsertElementInst>(choice));
  }
  return wave_.boolean(false);
}

}  // namespace clscope::frontend
