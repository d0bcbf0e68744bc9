#include "sim/isa/terascale/memory_unit.h"

#include <algorithm>
#include <utility>

#include "sim/exec/launch/loaded_state.h"

namespace clscope::sim::terascale {
namespace {

using program::AtomicOp;
using program::kNone;
using program::Space;

constexpr std::pair<std::string_view, AtomicOp> kAtomics[] = {
    {"XCHG", AtomicOp::exchange}, {"CMPXCHG", AtomicOp::compare_exchange},
    {"ADD", AtomicOp::add},       {"SUB", AtomicOp::sub},
    {"AND", AtomicOp::bit_and},   {"OR", AtomicOp::bit_or},
    {"XOR", AtomicOp::bit_xor},   {"MIN_INT", AtomicOp::smin},
    {"MAX_INT", AtomicOp::smax},  {"MIN_UINT", AtomicOp::umin},
    {"MAX_UINT", AtomicOp::umax}};

[[noreturn]] void fail_as_unknown(std::string_view opcode) {
  throw StepError("the opcode " + std::string(opcode) + " has no meaning");
}

// The host address in a region that has these low 32 bits, or 0.
std::uint64_t within(std::uint64_t start, std::uint64_t size, std::uint32_t low) {
  const std::uint32_t offset = low - start;
  return offset < size ? start + offset : 0;
}

// The card's addresses have 32 bits: here, the low half of the host's. The resource that an
// instruction names tells the rest, or else the launch's buffers do.
std::uint64_t host_address(const LaunchState& launch, std::uint32_t object, std::uint32_t low) {
  if (object != kNone)
    return within(launch.regions[object].start, launch.regions[object].size, low);
  for (const std::vector<Region>* regions :
       {&launch.regions, &std::as_const(launch.launch.program->state().data)}) {
    for (const Region& region : *regions) {
      const std::uint64_t address = within(region.start, region.size, low);
      if (launch.region_holding(address).size != 0) return address;
    }
  }
  return 0;
}

}  // namespace

MemoryAddress MemoryUnit::address_of(const Operation& operation, std::uint32_t address,
                                     unsigned lane) const {
  if (operation.opcode.ends_with("SCRATCH")) return {Space::private_, address, first_item_ + lane};
  const program::Access& access =
      memory_.launch().kernel.code.accesses[operation.memory->parts.at(0).access];
  // R700 keeps a group's local memory in a buffer of its own.
  if (access.space == Space::local) return {Space::local, address};
  return {Space::global, host_address(memory_.launch(), access.object, address)};
}

// `in` is the address, and then the values.
std::uint32_t MemoryUnit::atomic(std::string_view name, const MemoryAddress& at, const Words& in) {
  if (name.ends_with("_RET") || name.ends_with("_RTN")) name.remove_suffix(4);
  const auto* row = std::ranges::find(kAtomics, name, [](const auto& each) { return each.first; });
  if (row == std::end(kAtomics)) fail_as_unknown(name);
  if (in.size() != (row->second == AtomicOp::compare_exchange ? 3 : 2))
    throw StepError("it has the wrong number of operands");
  return memory_.atomic(at, 4, row->second, in[1], in.back());
}

// A fetch takes the address of a byte. A reload has only the offset.
MemoryUnit::Words MemoryUnit::fetch(const Operation& operation, const Words& in,
                                    unsigned lane) const {
  Words out;
  for (std::uint32_t address = operation.offset + (in.empty() ? 0 : in[0]);
       out.size() < operation.results.size(); address += 4)
    out.push_back(memory_.load(address_of(operation, address, lane), operation.element_bytes));
  return out;
}

// A store takes the address of a dword, and a spill only the offset. One of part of a dword takes a
// value and a mask.
void MemoryUnit::store(const Operation& operation, const Words& in, unsigned lane) {
  if (in.size() == 1) return memory_.store(address_of(operation, operation.offset, lane), 4, in[0]);
  if (operation.element_bytes < 4) {
    for (unsigned byte = 0; byte < 4; ++byte) {
      if ((in.at(2) >> 8 * byte & 0xff) != 0)
        memory_.store(address_of(operation, 4 * in[0] + byte, lane), 1, in[1] >> 8 * byte);
    }
    return;
  }
  for (std::uint32_t index = 1; index < in.size(); ++index)
    memory_.store(address_of(operation, 4 * (in[0] + index - 1), lane), 4, in[index]);
}

MemoryUnit::Words MemoryUnit::use_shared(const Operation& operation, Space space, const Words& in) {
  const std::string_view name = operation.opcode.substr(std::string_view("LDS_").size());
  const unsigned bytes = name.find("SHORT") != std::string_view::npos  ? 2
                         : name.find("BYTE") != std::string_view::npos ? 1
                                                                       : operation.element_bytes;
  Words out;
  if (name.find("READ") != std::string_view::npos) {
    for (const std::uint32_t address : in) out.push_back(memory_.load({space, address}, bytes));
  } else if (name.find("WRITE") != std::string_view::npos) {
    for (std::uint32_t index = 1; index < in.size(); ++index)
      memory_.store({space, in[0] + 4 * (index - 1)}, bytes, in[index]);
  } else {
    out.push_back(atomic(name, {space, in.at(0)}, in));
  }
  return out;
}

// The coordinates that an instruction leaves out are 0.
MemoryUnit::Words MemoryUnit::use_image(const Operation& operation, const Words& in) {
  const bool stores = operation.opcode == "RAT_STORE_TYPED";
  if (!operation.resource || (operation.opcode == "SAMPLE" && !operation.sampler))
    throw StepError("its image or its sampler is chosen at run time");
  Texel texel{};
  std::array<std::uint32_t, 3> at{};
  const auto end_of_coordinates = stores ? in.end() - texel.size() : in.end();
  std::copy(in.begin(), end_of_coordinates, at.begin());
  std::copy(end_of_coordinates, in.end(), texel.begin());
  if (stores) {
    memory_.image_store(*operation.resource, at, texel);
  } else if (operation.sampler) {
    texel = memory_.image_sample(*operation.resource, at, registers_.read(*operation.sampler)[0]);
  } else {
    texel = memory_.image_load(*operation.resource, at);
  }
  return {texel.begin(), texel.end()};
}

MemoryUnit::Words MemoryUnit::run_lane(const Operation& operation, const Words& in, unsigned lane) {
  constexpr std::string_view kAtomic = "RAT_ATOMIC_";
  const std::string_view opcode = operation.opcode;
  if (opcode == "VFETCH_RETURN") return {returned_[lane]};
  if (opcode.starts_with("VFETCH") || opcode == "READ_SCRATCH") return fetch(operation, in, lane);
  if (opcode.starts_with("LDS_")) return use_shared(operation, Space::local, in);
  if (opcode.starts_with("GDS_")) return use_shared(operation, Space::gds, in);
  if (opcode == "LD" || opcode == "SAMPLE" || opcode == "RAT_STORE_TYPED")
    return use_image(operation, in);
  if (opcode.starts_with(kAtomic)) {
    returned_[lane] =
        atomic(opcode.substr(kAtomic.size()), address_of(operation, 4 * in.at(0), lane), in);
  } else if (opcode.starts_with("RAT_STORE_") || opcode == "RAT_MSKOR" ||
             opcode == "WRITE_SCRATCH") {
    store(operation, in, lane);
  } else {
    fail_as_unknown(opcode);
  }
  return {};
}

std::vector<Lanes> MemoryUnit::run(const Operation& operation, std::span<const Lanes> sources,
                                   Mask lanes) {
  std::vector<Lanes> results(operation.results.size());
  for_each_lane(lanes, [&](unsigned lane) {
    Words in;
    for (const Lanes& source : sources) in.push_back(source[lane]);
    const Words out = run_lane(operation, in, lane);
    for (std::size_t index = 0; index < std::min(out.size(), results.size()); ++index)
      results[index][lane] = out[index];
  });
  return results;
}

}  // namespace clscope::sim::terascale
