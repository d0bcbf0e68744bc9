// The remedies for what sim/analysis finds wrong with accesses.
#include <set>

#include "sim/advice/reliefs.h"
#include "sim/advice/suspects.h"

namespace clscope::sim::advice {
namespace {

using program::AccessKind;
using program::MemoryPath;
using timing::TimedOp;

// Gives a relief to the entries' ops. Those of one variable share theirs.
Remedy relieving(const Inquiry& inquiry, const Inquiry::Entries& entries,
                 std::function<OwnedRelief()> make) {
  std::multimap<std::string, std::size_t> ops;
  for (const Inquiry::Entry& entry : entries) {
    for (const std::size_t op : inquiry.ops_of(entry)) ops.emplace(entry.culprit.variable, op);
  }
  return [ops, make = std::move(make)](Setup& setup) {
    std::map<std::string, timing::Relief*> reliefs;
    for (const auto& [variable, op] : ops) {
      timing::Relief*& relief = reliefs[variable];
      if (relief == nullptr) relief = setup.keep(make());
      setup.code.ops[op].relief = relief;
    }
  };
}

// Moves the entries whose first op passes the test out of the list.
Inquiry::Entries take_if(const Inquiry& inquiry, Inquiry::Entries& entries, const auto& test) {
  Inquiry::Entries taken;
  Inquiry::Entries left;
  for (Inquiry::Entry& entry : entries) {
    const std::vector<std::size_t> ops = inquiry.ops_of(entry);
    const bool passes = !ops.empty() && test(inquiry.profile.code.ops[ops.front()]);
    (passes ? taken : left).push_back(std::move(entry));
  }
  entries = std::move(left);
  return taken;
}

void suspect_coalescing(Inquiry& inquiry) {
  const arch::Device& device = inquiry.profile.device;
  const program::Kernel& kernel = inquiry.profile.launch.kernel();
  Inquiry::Entries entries = inquiry.found("poor-coalescing");
  // TeraScale has no scalar loads.
  const Inquiry::Entries tables = take_if(inquiry, entries, [&](const TimedOp& op) {
    const std::uint32_t object = inquiry.profile.memory_tally_of(op).object;
    return !device.rules().instruction_set.is_vliw && object < kernel.objects.size() &&
           kernel.objects[object].space == program::Space::constant;
  });
  if (Suspect* added = inquiry.add(tables, relieving(inquiry, tables, with_uniform_address))) {
    added->finding.cure =
        "Give all work-items of a wave the same index into this table, so that one scalar load "
        "serves them.";
  }
  inquiry.add(entries, relieving(inquiry, entries, [&device] { return coalesced(device); }));
}

void suspect_atomics(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  Inquiry::Entries entries = inquiry.found("contended-atomics");
  const Inquiry::Entries in_lds = take_if(inquiry, entries, [&](const TimedOp& op) {
    return profile.memory_tally_of(op).busy[timing::Component::lds] != 0;
  });
  inquiry.add(in_lds, relieving(inquiry, in_lds, without_bank_conflicts));
  if (entries.empty() || !profile.device.lds.holds_local) return;
  std::map<std::size_t, double> reuse_by_op;
  const auto& objects = inquiry.group_use().objects;
  for (const Inquiry::Entry& entry : entries) {
    for (const std::size_t op : inquiry.ops_of(entry)) {
      const auto use = objects.find(profile.memory_tally_of(profile.code.ops[op]).object);
      if (use != objects.end() && use->second.distinct > 0)
        reuse_by_op[op] = use->second.distinct_in_waves / use->second.distinct;
    }
  }
  inquiry.add(entries, [reuse_by_op](Setup& setup) {
    for (const auto& [op, reuse] : reuse_by_op)
      setup.code.ops[op].relief = setup.keep(combined_in_lds(reuse));
  });
}

bool is_copy(const program::MachineInstruction& each) {
  return each.opcode == "V_MOV_B32" && std::ranges::count(each.reads, program::RegisterFile::vector,
                                                          &program::RegisterRange::file) == 1;
}

// Where registers run out, the allocator also copies values from one to another, to make room.
void remove_spills(Setup& setup) {
  std::set<program::BlockId> blocks;
  bool has_other_access = true;  // Than a spill, since the last wait.
  for (std::size_t index = 0; index < setup.code.ops.size(); ++index) {
    const TimedOp op = setup.code.ops[index];
    if (op.memory != nullptr && op.memory->source == program::AddressSource::spill) {
      blocks.insert(op.block);
      setup.remove(index);
    } else if (op.kind == TimedOp::Kind::wait) {
      if (!blocks.contains(op.block)) continue;
      // Its counts included the spills.
      setup.code.ops[index].wait = {.vector_loads = 0, .lds_and_scalar = 0};
      if (!std::exchange(has_other_access, false)) setup.remove(index);
    } else if (op.memory != nullptr) {
      has_other_access = true;
    }
  }
  for (std::size_t i = 0; i < setup.code.instructions.size(); ++i) {
    const timing::TimedInstruction& each = setup.code.instructions[i];
    if (is_copy(*each.machine) && blocks.contains(setup.code.ops[each.op].block)) setup.scale(i, 0);
  }
}

// What was in scratch is in registers, which cost nothing more.
void suspect_scratch(Inquiry& inquiry) {
  inquiry.add(inquiry.found("spills"), remove_spills);
  const Inquiry::Entries entries = inquiry.found("scratch");
  std::set<std::string> arrays;
  for (const Inquiry::Entry& entry : entries) arrays.insert(entry.culprit.variable);
  std::vector<std::size_t> ops;
  for (const TimedOp& op : inquiry.profile.code.ops) {
    if (op.memory == nullptr || op.memory->source != program::AddressSource::accesses) continue;
    const timing::MemoryTally& tally = inquiry.profile.memory_tally_of(op);
    if (tally.is_scratch && arrays.contains(inquiry.profile.launch.name_of(tally.object)))
      ops.push_back(inquiry.profile.launch.index_of(op));
  }
  inquiry.add(entries, [ops](Setup& setup) {
    for (const std::size_t op : ops) setup.code.ops[op].kind = TimedOp::Kind::alu;
  });
}

void suspect_host_memory(Inquiry& inquiry) {
  const Inquiry::Entries entries = inquiry.found("host-memory");
  inquiry.add(entries, [entries](Setup& setup) {
    for (const program::MemoryObject& object : setup.kernel().objects) {
      const auto names_it = [&](const auto& each) { return each.culprit.variable == object.name; };
      if (object.kind != program::ObjectKind::parameter || std::ranges::none_of(entries, names_it))
        continue;
      if (BufferBinding* memory = memory_of(setup.launch.arguments[object.index]))
        memory->in_host_memory = false;
    }
  });
}

// A kernel that stores whole dwords reads whole dwords too, and does that code less often.
void suspect_complete_path(Inquiry& inquiry) {
  const arch::Device& device = inquiry.profile.device;
  inquiry.add(inquiry.found("complete-path"), [&device](Setup& setup) {
    std::map<program::BlockId, double>
        with_narrow_stores;  // With the share of a dword that they fill.
    for (const TimedOp& op : setup.code.ops) {
      if (op.kind == TimedOp::Kind::vector_memory && op.memory->kind == AccessKind::store &&
          op.bytes < 4)
        with_narrow_stores[op.block] = op.bytes / 4.0;
    }
    for (std::size_t i = 0; i < setup.code.instructions.size(); ++i) {
      const auto narrow =
          with_narrow_stores.find(setup.code.ops[setup.code.instructions[i].op].block);
      if (narrow != with_narrow_stores.end()) setup.scale(i, narrow->second);
    }
    for (std::size_t index = 0; index < setup.code.ops.size(); ++index) {
      TimedOp& op = setup.code.ops[index];
      if (op.kind != TimedOp::Kind::vector_memory || op.memory->kind == AccessKind::atomic)
        continue;
      if (op.memory->path == MemoryPath::complete) setup.set_path(index, MemoryPath::uncached);
      if (op.bytes != 0 && op.bytes < 4 && with_narrow_stores.contains(op.block))
        op.relief = setup.keep(widened(device, 4 / op.bytes));
    }
  });
}

}  // namespace

void suspect_memory(Inquiry& inquiry) {
  const arch::Device& device = inquiry.profile.device;
  const Inquiry::Entries banks = inquiry.found("bank-conflicts");
  inquiry.add(banks, relieving(inquiry, banks, without_bank_conflicts));
  const Inquiry::Entries channels = inquiry.found("channel-conflicts");
  inquiry.add(channels,
              relieving(inquiry, channels, [&device] { return with_padded_rows(device); }));
  suspect_coalescing(inquiry);
  suspect_atomics(inquiry);
  suspect_scratch(inquiry);
  suspect_host_memory(inquiry);
  suspect_complete_path(inquiry);
}

}  // namespace clscope::sim::advice
