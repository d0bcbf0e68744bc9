#include "runtime/debug/scope_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <ranges>

#include "support/spelling.h"

namespace clscope::runtime::debug {

using program::kNone;
using program::ScopedVariable;

std::vector<StackFrame> frames_of(const SourceKernel& source, const Statement& statement) {
  std::vector<StackFrame> frames{{statement.scope, statement.site}};
  for (;;) {
    const program::Scope& scope = source.info.scopes[frames.back().scope];
    if (scope.caller == kNone) return frames;
    frames.push_back({scope.caller, scope.call});
  }
}

Node ScopeNames::parse(const std::string& expression) const {
  return debug::parse(launch_.program->macros.expand(tokens_of(expression)));
}

std::vector<const ScopedVariable*> ScopeNames::variables() const {
  const std::vector<program::Scope>& scopes = launch_.source.info.scopes;
  const std::uint32_t line = launch_.source.frame_of(frame_.site).line;
  std::vector<const ScopedVariable*> all;
  for (ScopeId scope = frame_.scope; scope != 0; scope = scopes[scope].parent) {
    for (const ScopedVariable& variable : std::views::reverse(scopes[scope].variables)) {
      const auto is_alike = [&](const ScopedVariable* inner) {
        return inner->name == variable.name;
      };
      if (variable.line <= line && !variable.name.starts_with('$') &&
          std::ranges::none_of(all, is_alike))
        all.push_back(&variable);
    }
  }
  std::ranges::reverse(all);
  return all;
}

Term ScopeNames::term_of(const ScopedVariable& variable) const {
  const sim::LaunchState& launch = launch_.state.launch;
  Address at{Space::private_, variable.offset};
  if (variable.object != kNone)
    at = {launch.kernel.objects[variable.object].space, launch.regions[variable.object].start};
  Term term = in_memory(types(), variable.type, at.space, [at](const Lane&) { return at; });
  // An argument that keeps its value is known before the kernel runs, and the card has it
  // throughout.
  if (variable.argument < launch.kernel.parameters.size() && term.value) {
    const std::byte* bytes =
        launch.argument_block().data() + launch.kernel.parameters[variable.argument].offset;
    term.varies = Varies::by_launch;
    term.value = [bytes, &component = types()[types().component_of(variable.type)]](
                     const Lane&, unsigned index) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, bytes + index * component.bytes, component.bytes);
      return from_bits(bits, component);
    };
  }
  return term;
}

std::optional<Term> ScopeNames::find_own(const std::string& name) const {
  const TypeId word = types().scalar(TypeKind::unsigned_integer, 4);
  DebuggedLaunch& launch = launch_;
  if (name == "launch")
    return constant(types().scalar(TypeKind::signed_integer, 8), launch.subject.number);
  if (name == "wave")
    return Term{word, Varies::by_item, [](const Lane& lane, unsigned) { return lane.wave; }};
  if (name == "lane")
    return Term{word, Varies::by_item, [](const Lane& lane, unsigned) { return lane.index; }};
  if (name == "exec") {
    return Term{types().scalar(TypeKind::unsigned_integer,
                               launch.state.launch.program.wave_size > 32 ? 8 : 4),
                Varies::with_state, [&launch](const Lane& lane, unsigned) {
                  return lane.memory != &launch.group ? launch.machine->wave(lane).exec()
                                                      : launch.group.active_lanes(lane.wave);
                }};
  }
  for (const Register& each : launch.card().registers()) {
    if (each.name != name) continue;
    if (!launch.machine)
      throw DebugError("Registers have values only under clscope debug --machine.");
    return Term{types().vector_of(word, each.channels), Varies::with_state,
                [&launch, first = each.first](const Lane& lane, unsigned channel) {
                  const program::Location at{first.storage, first.index + channel};
                  const sim::MachineWave& wave = launch.machine->wave(lane);
                  if (!wave.holds_value(at)) throw NoValue("<empty>");
                  return wave.read(at, lane.index);
                }};
  }
  return std::nullopt;
}

Term ScopeNames::find(const std::string& name) const {
  const auto is_named = [&](const ScopedVariable* each) { return each->name == name; };
  const std::vector<const ScopedVariable*> own = variables();
  if (const auto found = std::ranges::find_if(own, is_named); found != own.end())
    return term_of(**found);
  for (const ScopedVariable& variable : launch_.source.info.scopes[0].variables) {
    if (is_named(&variable)) return term_of(variable);
  }
  if (const auto enumerator = types().enumerator(name))
    return constant(enumerator->first, enumerator->second);
  if (name == "true" || name == "false")
    return constant(types().scalar(TypeKind::boolean, 1), name == "true" ? 1 : 0);
  if (name == "INFINITY")
    return constant(types().scalar(TypeKind::real, 4), std::bit_cast<Scalar>(HUGE_VAL));
  // These three need no dollar.
  if (name.starts_with('$') || name == "exec" || name == "PV" || name == "PS") {
    if (std::optional<Term> term = find_own(name.substr(name.starts_with('$') ? 1 : 0)))
      return *term;
  }
  reject(name);
}

void ScopeNames::reject(const std::string& name) const {
  if (name.starts_with('$'))
    throw DebugError(
        fmt::format("There is no {}. There are $launch, $wave, $lane, $exec and the registers that "
                    "the kernel uses.",
                    name));
  const program::Frame& frame = launch_.source.frame_of(frame_.site);
  const std::vector<program::Scope>& scopes = launch_.source.info.scopes;
  std::string hint;
  for (ScopeId scope = 1; scope < scopes.size(); ++scope) {
    for (const ScopedVariable& variable : scopes[scope].variables) {
      if (variable.name == name && hint.empty())
        hint = fmt::format(" The one of line {} is not in scope.", variable.line);
    }
  }
  std::vector<std::string> names;
  for (const ScopedVariable* variable : variables()) names.push_back(variable->name);
  throw DebugError(fmt::format("There is no '{}' at line {} of '{}'.{}", name, frame.line,
                               frame.function,
                               hint.empty() ? support::suggestion(name, names) : hint));
}

Names::ItemFunction ScopeNames::item_function(const std::string& name) const {
  const DebuggedLaunch& debugged = launch_;
  const sim::LaunchState& state = debugged.state.launch;
  const auto by_axis = [](auto all, Scalar beyond) -> ItemFunction {
    return [=](const Lane& lane, std::uint64_t axis) -> Scalar {
      return axis < 3 ? all(lane)[axis] : beyond;
    };
  };
  const auto plain = [](auto rule) -> ItemFunction {
    return [=](const Lane& lane, std::uint64_t) -> Scalar { return rule(lane); };
  };
  const auto local_size = [&](const Lane& lane) { return debugged.group_size_of(lane.group); };
  if (name == "get_global_id")
    return by_axis([&](const Lane& lane) { return debugged.item_of(lane); }, 0);
  if (name == "get_local_id")
    return by_axis([&](const Lane& lane) { return debugged.local_id_of(lane); }, 0);
  if (name == "get_group_id") return by_axis([](const Lane& lane) { return lane.group; }, 0);
  if (name == "get_global_offset")
    return by_axis([&](const Lane&) { return state.launch.global_offset; }, 0);
  if (name == "get_global_size")
    return by_axis([&](const Lane&) { return state.launch.global_size; }, 1);
  if (name == "get_local_size") return by_axis(local_size, 1);
  if (name == "get_enqueued_local_size")
    return by_axis([&](const Lane&) { return state.launch.group_size; }, 1);
  if (name == "get_num_groups") return by_axis([&](const Lane&) { return state.groups; }, 1);
  if (name == "get_work_dim") return plain([&](const Lane&) { return state.launch.dimensions; });
  if (name == "get_sub_group_id") return plain([](const Lane& lane) { return lane.wave; });
  if (name == "get_sub_group_local_id") return plain([](const Lane& lane) { return lane.index; });
  if (name == "get_local_linear_id")
    return plain(
        [&](const Lane& lane) { return lane.wave * state.program.wave_size + lane.index; });
  if (name != "get_global_linear_id") return nullptr;
  return plain([&](const Lane& lane) {
    const Id3 item = debugged.item_of(lane);
    Scalar linear = 0;
    for (const int axis : {2, 1, 0})
      linear =
          linear * state.launch.global_size[axis] + item[axis] - state.launch.global_offset[axis];
    return linear;
  });
}

}  // namespace clscope::runtime::debug
