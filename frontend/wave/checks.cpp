// Emits the wave operations that look for a kernel's bugs: those for the markers of
// checks/markers.h, and the bounds checks of arrays that were promoted to registers.
#include <llvm/ADT/StringExtras.h>

#include "frontend/checks/markers.h"
#include "frontend/wave/translator.h"

namespace clscope::frontend {

std::uint32_t Translator::name_index(llvm::StringRef name) {
  std::vector<program::Culprit>& all = kernel_.culprits;
  const std::uint32_t index =
      std::ranges::find(all, name.str(), &program::Culprit::name) - all.begin();
  if (index == all.size()) all.push_back({name.str()});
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

// The parts of an operand from which one component of a result is computed.
Parts Translator::parts_behind(const llvm::Value* operand, unsigned component,
                               unsigned components) {
  const Parts all = parts(operand);
  return all.size() == components ? Parts{all[component]} : all;
}

Parts Translator::shadow_from(const llvm::CallBase& call, bool is_for_each) {
  Parts made = parts(call.getArgOperand(0));
  for (const auto [component, value] : llvm::enumerate(made)) {
    std::vector<ValueId> operands{value};
    for (const llvm::Value* source : llvm::drop_begin(call.args()))
      llvm::append_range(operands, parts_behind(source, component, is_for_each ? made.size() : 0));
    value = wave_.append(Op::shadow_from, wave_.integer_type(value), operands, 0, 1);
  }
  return made;
}

void Translator::add_notification(program::Notification notification, ValueId condition,
                                  const Parts& values) {
  if (wave_.constant_of(condition) == 0U) return;
  std::vector<ValueId> operands{condition};
  llvm::append_range(operands, values);
  notification.site = wave_.site();
  wave_.append(Op::notify, Type::i32, operands, kernel_.notifications.size(), 0);
  kernel_.notifications.push_back(std::move(notification));
}

// The marker's arguments are an operation's result, and then its operands.
void Translator::check_value(const llvm::CallBase& call, program::Notice notice,
                             llvm::StringRef text) {
  const bool is_division = notice == program::Notice::division_by_zero;
  const Parts results = parts(call.getArgOperand(0));
  if (bits_of(call.getArgOperand(0)->getType()) > 64) return;
  for (const auto [component, result] : llvm::enumerate(results)) {
    program::Notification notification{.notice = notice, .subject = result};
    llvm::StringRef rest = text;
    ValueId fails = wave_.boolean(true);
    Parts values;
    for (const auto [position, operand] : llvm::enumerate(call.args())) {
      const unsigned bits = bits_of(operand->getType());
      const Parts behind = parts_behind(operand, component, results.size());
      for (const ValueId part : behind) {
        if (!operand->getType()->isFPOrFPVectorTy()) {
          if (is_division && position == 2)
            fails = wave_.emit(Op::eq, wave_.integer_type(part),
                               {part, wave_.constant(wave_.width(part), 0)});
          if (position == 0) continue;
          values.push_back(IntegerBuilder(wave_, std::max(bits, 32U)).convert(part, bits, true));
          notification.types.push_back(wave_.integer_type(values.back()));
          continue;
        }
        const unsigned wanted = position == 0 ? llvm::fcNan | llvm::fcInf : llvm::fcFinite;
        fails = wave_.emit(Op::bit_and, Type::b1,
                           {fails, FloatBuilder(wave_, bits).is_of_class(part, wanted)});
        values.push_back(bits == 16 ? FloatBuilder(wave_, 32).from_float(part, bits) : part);
        notification.types.push_back(bits == 64 ? Type::f64 : Type::f32);
      }
      if (position == 0) continue;
      const std::string fields =
          llvm::join(std::vector<llvm::StringRef>(behind.size(), "{}"), ", ");
      notification.text +=
          rest.split("{}").first.str() + (behind.size() > 1 ? "(" + fields + ")" : fields);
      rest = rest.split("{}").second;
    }
    notification.text += rest;
    add_notification(std::move(notification), fails, values);
  }
}

void Translator::notify_mark(const llvm::CallBase& call, program::Notice notice) {
  const llvm::StringRef text =
      llvm::cast<llvm::MDString>(call.getMetadata(kMarkerDetail)->getOperand(0))->getString();
  if (notice == program::Notice::not_finite || notice == program::Notice::division_by_zero)
    return check_value(call, notice, text);
  program::Notification notification{.notice = notice, .text = text.str()};
  if (notice == program::Notice::missing_return)
    return add_notification(std::move(notification), single(call.getArgOperand(0)), {});
  Parts values;
  for (const llvm::Value* argument : call.args()) {
    values.push_back(single(argument));
    notification.types.push_back(wave_.integer_type(values.back()));
  }
  add_notification(std::move(notification), wave_.boolean(true), values);
}

Parts Translator::check_mark(const llvm::CallBase& call) {
  llvm::StringRef name = call.getCalledOperand()->getName();
  Parts made;
  if (name.consume_front(kShadowFrom)) return shadow_from(call, name.starts_with(".each"));
  if (name.consume_front(kNotify)) {
    notify_mark(call, static_cast<program::Notice>(std::stoul(name.drop_front().str())));
    return made;
  }
  if (name.starts_with(kVariable)) {
    const llvm::Value* address = call.getArgOperand(0)->stripPointerCasts();
    const std::optional<std::uint64_t> offset = wave_.constant_of(single(address));
    result_.variables.push_back({&call, object_of_.lookup_or(address, kNone), offset});
    return made;
  }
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
