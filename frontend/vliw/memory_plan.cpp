#include "frontend/vliw/memory_plan.h"

#include <fmt/core.h>

#include <algorithm>

namespace clscope::frontend::vliw {
namespace {

using program::Access;
using program::AccessKind;
using program::Home;
using program::MemoryPath;
using program::ObjectKind;
using program::Op;
using program::Space;

constexpr std::uint32_t kConstantBufferBytes = 64 * 1024;
constexpr std::uint32_t kIdRegisters = 2;  // R0 and R1 hold the local and group ids.

// Divergence analysis: which values may differ between the lanes of a wave. A phi that joins the
// arms of a branch is always taken to differ; one in a loop's header, only if an incoming value
// does.
std::vector<bool> find_varying(const program::WaveCode& code) {
  std::vector<bool> varying(code.values.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (program::BlockId id = 0; id < code.blocks.size(); ++id) {
      for (const program::Phi& phi : code.blocks[id].phis) {
        const bool heads_loop =
            std::ranges::any_of(phi.incoming, [&](auto& in) { return in.from >= id; });
        if (varying[phi.result] || (heads_loop && std::ranges::none_of(phi.incoming, [&](auto& in) {
                                      return varying[in.value];
                                    }))) {
          continue;
        }
        varying[phi.result] = true;
        changed |= heads_loop;
      }
      for (const program::Instruction& each : code.blocks[id].instructions) {
        if (each.op != Op::local_id && each.op != Op::atomic &&
            std::ranges::none_of(each.operands, [&](auto value) { return varying[value]; })) {
          continue;
        }
        for (unsigned i = 0; i < each.result_count; ++i) varying[each.result + i] = true;
      }
    }
  }
  return varying;
}

// For each address that is an object's start plus a constant, that constant.
std::vector<std::optional<std::int64_t>> find_offsets(const program::Kernel& kernel) {
  const program::WaveCode& code = kernel.code;
  std::vector<std::optional<std::int64_t>> offsets(code.values.size());
  for (const program::Block& block : code.blocks) {
    for (const program::Instruction& each : block.instructions) {
      const auto is_pointer = [&](const program::Parameter& parameter) {
        return parameter.offset == each.immediate &&
               parameter.kind == program::ParameterKind::constant;
      };
      if (each.op == Op::object_address ||
          (each.op == Op::argument && std::ranges::any_of(kernel.parameters, is_pointer))) {
        offsets[each.result] = 0;
      }
      if (each.op != Op::add) continue;
      for (const unsigned i : {0, 1}) {
        const program::Value& step = code.values[each.operands[1 - i]];
        if (const auto base = offsets[each.operands[i]]; base && step.is_constant) {
          offsets[each.result] = static_cast<std::int64_t>(*base + step.bits);
        }
      }
    }
  }
  return offsets;
}

bool is_global(const Access& access) {
  return access.space == Space::global || access.space == Space::generic;
}

class MemoryPlanner {
 public:
  MemoryPlanner(const program::Kernel& kernel, const program::Target& target)
      : kernel_(kernel), target_(target), uses_(kernel.objects.size()) {
    plan_.routes.resize(kernel.code.accesses.size());
    plan_.objects.resize(kernel.objects.size());
  }

  MemoryPlan run(std::uint32_t register_budget) {
    for_each_access(
        [&](const program::Instruction&, const Access& access) { record_uses(access); });
    place_private_objects(register_budget);
    lay_out_scratch();
    const std::vector<bool> varying = find_varying(kernel_.code);
    const auto offsets = find_offsets(kernel_);
    for_each_access([&](const program::Instruction& each, const Access& access) {
      const program::ValueId address = each.operands[0];
      plan_.routes[each.immediate] = route(access, address, varying[address], offsets[address]);
    });
    for (std::uint32_t id = 0; id < kernel_.objects.size(); ++id) {
      if (kernel_.objects[id].kind != ObjectKind::private_) describe(id);
    }
    return std::move(plan_);
  }

 private:
  // How one memory object is accessed.
  struct ObjectUses {
    // Some access is not of whole, aligned dwords.
    bool narrow = false;
    // Some access is not aligned to 16 bytes, the size of a GPR.
    bool unaligned = false;
    bool written = false;
    // The paths that its accesses take. AMD's guide has three for __constant data: `direct`, as an
    // ALU operand; `same_index` in all lanes, through L1; and a varying index, like global memory.
    bool direct = false;
    bool same_index = false;
    bool cached = false;
    bool uncached = false;
    bool complete = false;
    // Its index in MemoryPlan::arrays, if it is in registers.
    std::uint32_t array = kNone;
  };

  template <class Function>
  void for_each_access(Function visit) const {
    for (const program::Block& block : kernel_.code.blocks) {
      for (const program::Instruction& each : block.instructions) {
        if (is_access(each.op)) visit(each, kernel_.code.accesses[each.immediate]);
      }
    }
  }

  bool has(std::string_view extension) const {
    return std::ranges::count(target_.extensions, extension) != 0;
  }

  void record_uses(const Access& access) {
    const bool narrow_store = is_narrow_store(access);
    if (access.kind == AccessKind::atomic &&
        !has(access.element_bytes == 8 ? "cl_khr_int64_base_atomics"
                                       : "cl_khr_global_int32_base_atomics")) {
      throw program::BuildError(
          fmt::format("this card has no {}-bit atomics", access.element_bytes * 8), access.site);
    }
    if (target_.vliw.has_complete_path && complete_because_.empty() && is_global(access) &&
        (narrow_store || access.kind == AccessKind::atomic)) {
      complete_because_ =
          fmt::format("the {} at {}", narrow_store ? "store of fewer than 32 bits" : "atomic",
                      kernel_.code.sites.name_of(access.site));
    }
    if (access.object == kNone) {
      unknown_private_ |= access.space == Space::private_ || access.space == Space::generic;
      unknown_global_written_ |= is_global(access) && access.kind != AccessKind::load;
      return;
    }
    ObjectUses& uses = uses_[access.object];
    uses.written |= access.kind != AccessKind::load;
    uses.narrow |= access.element_bytes < 4 || access.alignment < 4;
    uses.unaligned |= access.alignment < 16;
  }

  void place_private_objects(std::uint32_t register_budget) {
    std::array<std::uint32_t, kChannels> next{};
    next.fill(kIdRegisters);
    for (std::uint32_t id = 0; id < kernel_.objects.size(); ++id) {
      const program::MemoryObject& object = kernel_.objects[id];
      if (object.kind != ObjectKind::private_) continue;
      ObjectUses& uses = uses_[id];
      // The address register picks a GPR, never a channel. So an array of scalars takes one channel
      // of many GPRs, and only an array of 16-byte elements takes all four.
      const unsigned channel = std::ranges::min_element(next) - next.begin();
      const IndexedArray array =
          uses.unaligned
              ? IndexedArray{next[channel], static_cast<std::uint32_t>((object.size + 3) / 4),
                             static_cast<std::uint8_t>(1 << channel)}
              : IndexedArray{std::ranges::max(next),
                             static_cast<std::uint32_t>((object.size + 15) / 16), kAnyChannel};
      const std::uint32_t end = array.first + array.count;
      std::string obstacle;
      if (object.size > target_.vliw.max_indexed_array_bytes) {
        obstacle = fmt::format("too large for registers ({} bytes, where up to {} stay there)",
                               object.size, target_.vliw.max_indexed_array_bytes);
      } else if (uses.narrow) {
        obstacle = "accessed in parts of a dword, which register indexing cannot do";
      } else if (unknown_private_) {
        obstacle = "reached through a pointer that could point to other arrays too";
      } else if (end > kIdRegisters + register_budget / 2) {
        obstacle = fmt::format(
            "too large for registers (it needs {}, and arrays may take half of the {} that a "
            "work-item has at this group size)",
            array.count, register_budget);
      }
      program::Place& place = plan_.objects[id];
      if (!obstacle.empty()) {
        place = {.home = Home::scratch,
                 .reason = fmt::format(
                     "indexed at run time and {}, so in scratch, which is video memory; a smaller "
                     "array, or constant indices, would keep it in registers",
                     obstacle)};
        continue;
      }
      for (unsigned c = 0; c < kChannels; ++c) {
        if ((array.channels >> c & 1) != 0) next[c] = end;
      }
      uses.array = plan_.arrays.size();
      plan_.arrays.push_back(array);
      place = {
          .home = Home::indexed_registers,
          .detail = fmt::format("R{}..R{}.{}", array.first, end - 1,
                                uses.unaligned ? kChannelNames.substr(channel, 1) : kChannelNames),
          .reason =
              "indexed at run time but small, so in registers that the address register picks for "
              "each lane",
          .start = {array.first * kChannels + (uses.unaligned ? channel : 0),
                    static_cast<std::uint8_t>(uses.unaligned ? kChannels : 1)}};
    }
  }

  // Scratch is laid out as the wave code's private memory is, unless arrays in registers would
  // leave gaps in it.
  void lay_out_scratch() {
    for (std::uint32_t id = 0; id < kernel_.objects.size(); ++id) {
      const program::MemoryObject& object = kernel_.objects[id];
      program::Place& place = plan_.objects[id];
      if (place.home != Home::scratch) continue;
      place.start.offset = plan_.arrays.empty() ? object.offset : plan_.scratch_bytes;
      place.detail = fmt::format("scratch+{}", place.start.offset);
      plan_.scratch_bytes = std::max<std::uint32_t>(
          plan_.scratch_bytes, (place.start.offset + object.size + 15) / 16 * 16);
    }
  }

  // The caches never see writes. AMD's later compilers take buffers not to overlap, and so cache
  // any that the kernel does not write, unless the CompletePath has made it treat them all as one.
  bool is_read_only_buffer(const Access& access) const {
    if (access.object == kNone || kernel_.objects[access.object].kind != ObjectKind::parameter)
      return false;
    const program::Parameter& parameter = kernel_.parameters[kernel_.objects[access.object].index];
    const bool is_unwritten =
        !uses_[access.object].written && !unknown_global_written_ && complete_because_.empty();
    return !access.is_volatile &&
           ((parameter.is_const && parameter.is_restrict) || (is_unwritten && is_global(access)));
  }

  AccessRoute route(const Access& access, program::ValueId address, bool varies,
                    std::optional<std::int64_t> offset) {
    ObjectUses ignored;
    ObjectUses& uses = access.object == kNone ? ignored : uses_[access.object];
    const program::VliwRules& rules = target_.vliw;
    if (access.space == Space::private_) {
      AccessRoute in_scratch{AccessRoute::Kind::scratch, MemoryPath::uncached};
      if (access.object == kNone) return in_scratch;
      const program::MemoryObject& object = kernel_.objects[access.object];
      in_scratch.base = object.offset - plan_.objects[access.object].start.offset;
      if (uses.array == kNone) return in_scratch;
      AccessRoute route{.kind = AccessRoute::Kind::registers, .index = uses.array};
      route.base = object.offset;
      if (const program::Value& value = kernel_.code.values[address];
          value.is_constant && value.bits - object.offset < object.size) {
        route.offset = value.bits - object.offset;
      }
      return route;
    }
    if (access.space == Space::gds) return {AccessRoute::Kind::gds};
    if (access.space == Space::local) {
      return {target_.local_in_video_memory ? AccessRoute::Kind::memory : AccessRoute::Kind::lds,
              MemoryPath::uncached};
    }
    const bool is_load = access.kind == AccessKind::load;
    const bool is_constant = access.space == Space::constant;
    if (is_constant && offset && *offset >= 0 && *offset < kConstantBufferBytes - 256 &&
        access.element_bytes >= 4 && *offset % 4 == 0 && access.object != kNone) {
      uses.direct = true;
      return {AccessRoute::Kind::constant_cache, MemoryPath::constant_cache, true,
              buffer_of(access.object), *offset};
    }
    AccessRoute route{.is_read_only = is_load && (is_constant || access.space == Space::image ||
                                                  is_read_only_buffer(access))};
    if (access.space == Space::image && access.object != kNone)
      route.index = kernel_.objects[access.object].index;
    if (is_load && (access.space == Space::image || (is_constant && !varies))) {
      uses.same_index = true;
    } else if (is_load && (rules.caches_all_reads ||
                           (rules.caches_read_only_buffers && is_read_only_buffer(access)))) {
      uses.cached = true;
    } else if (!complete_because_.empty() && is_global(access) && !route.is_read_only) {
      uses.complete = true;
      route.path = MemoryPath::complete;
    } else {
      uses.uncached = true;
      route.path = MemoryPath::uncached;
    }
    return route;
  }

  // The constant buffer that an object is bound to. Buffer 0 holds the arguments.
  std::uint32_t buffer_of(std::uint32_t object) {
    if (kernel_.objects[object].kind == ObjectKind::argument_block) return 0;
    std::vector<std::uint32_t>& buffers = plan_.constant_buffers;
    const auto found = std::ranges::find(buffers, object);
    if (found != buffers.end()) return found - buffers.begin() + 1;
    buffers.push_back(object);
    return buffers.size();
  }

  void describe(std::uint32_t id) {
    const program::MemoryObject& object = kernel_.objects[id];
    const ObjectUses& uses = uses_[id];
    program::Place& place = plan_.objects[id];
    place.home = Home::vram;
    if (object.space == Space::gds) {
      place = {.home = Home::gds,
               .detail = object.kind == ObjectKind::gds ? fmt::format("GDS+{}", object.offset) : "",
               .start = {object.kind == ObjectKind::gds ? object.offset : kNone}};
      return;
    }
    if (object.space == Space::local) {
      place.reason =
          "this card's LDS lets a work-item write only its own part, so __local is kept in video "
          "memory and costs as much as __global";
      if (target_.local_in_video_memory) return;
      place = {
          .home = Home::lds,
          .detail = object.kind == ObjectKind::local ? fmt::format("LDS+{}", object.offset) : "",
          .start = {object.kind == ObjectKind::local ? object.offset : kNone}};
      return;
    }
    const auto add = [&](bool applies, const std::string& text) {
      if (applies) place.reason += (place.reason.empty() ? "" : "; ") + text;
    };
    if (object.space == Space::image) {
      add(true, "the texture unit reads it through L1 and L2; writes go straight to memory");
      return;
    }
    if (uses.direct && !uses.same_index && !uses.cached && !uses.uncached)
      place.home = Home::constant_cache;
    if (uses.direct) place.detail = fmt::format("KC{}", buffer_of(id));
    add(uses.direct,
        "addresses known at compile time are ALU operands, straight from the constant cache");
    add(uses.same_index, "a run-time index that is the same in all lanes is fetched through L1");
    add(uses.cached, "reads go through L1 and L2");
    add(uses.complete,
        fmt::format(
            "accesses take the CompletePath, about 5 times slower than the FastPath, because of {}",
            complete_because_));
    if (object.space == Space::constant) {
      add(uses.uncached,
          "an index that differs between lanes is read like global memory, uncached");
    } else if (target_.vliw.has_complete_path) {
      add(uses.uncached,
          "accesses take the FastPath, uncached; only a buffer that the kernel never writes is "
          "read through L1 and L2");
    } else {
      add(uses.uncached, "accesses go straight to video memory, past the caches");
    }
  }

  const program::Kernel& kernel_;
  const program::Target& target_;
  std::vector<ObjectUses> uses_;
  // The first global atomic or narrow store, in words. One of these moves all the kernel's writable
  // buffers from the FastPath to the CompletePath. Empty if there is none.
  std::string complete_because_;
  // Some access may be to private memory, and its object is not known.
  bool unknown_private_ = false;
  bool unknown_global_written_ = false;  // The same for a write to global memory.
  MemoryPlan plan_;
};

}  // namespace

bool is_narrow_store(const Access& access) {
  return access.kind == AccessKind::store && access.space != Space::image &&
         (access.element_bytes * access.count % 4 != 0 || access.alignment < 4);
}

MemoryPlan plan_memory(const program::Kernel& kernel, const program::Target& target,
                       std::uint32_t register_budget) {
  return MemoryPlanner(kernel, target).run(register_budget);
}

}  // namespace clscope::frontend::vliw
