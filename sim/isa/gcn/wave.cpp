// A GCN or RDNA wave: how the hardware starts it, and the instructions that control it. Memory
// answers at once, so waits do nothing.
#include <algorithm>

#include "arch/isa/opcodes.h"
#include "program/argument_block.h"
#include "sim/exec/launch/loaded_state.h"
#include "sim/isa/gcn/alu.h"
#include "sim/isa/gcn/decoder.h"
#include "sim/isa/gcn/memory_unit.h"
#include "sim/isa/machine_group.h"

namespace clscope::sim {
namespace gcn {
namespace {

namespace isa = arch::isa;
namespace special = program::scalar_register;
using program::kNone;
using program::Storage;

class GcnWave final : public MachineWave {
 public:
  GcnWave(GroupMemory& memory, std::shared_ptr<Decoder> decoder, std::uint32_t first_work_item)
      : memory_(memory),
        decoder_(std::move(decoder)),
        registers_{decoder_->chip().wave_size},
        memory_unit_(memory, registers_, first_work_item),
        first_work_item_(first_work_item),
        next_(&decoder_->from(0)) {
    const program::WaveStart& start = memory.launch().kernel.machine.start;
    flushes_subnormals_ = start.flushes_subnormals;
    set_scalars(start);
    set_local_ids(start);
  }

  std::uint32_t position() const override { return next_->position; }
  std::uint64_t exec() const override { return registers_.exec(); }

  Status step() override {
    const program::MachineInstruction& instruction = *next_;
    std::uint32_t following = instruction.position + 1;
    Status status = Status::running;
    for (const Decoded& decoded : decoder_->decode(instruction)) {
      const std::string& name = decoded.assembly.mnemonic;
      if (decoded.meaning && index_modes_.empty()) {
        alu_.run(*decoded.meaning, registers_, flushes_subnormals_);
      } else if (decoded.meaning || name.find("_movrel") == 1) {
        run_indexed(decoded.assembly);
      } else if (decoded.memory) {
        memory_unit_.run(*decoded.memory, decoded.assembly);
      } else if (name == "s_endpgm") {
        return Status::finished;
      } else if (name == "s_barrier" || name == "s_barrier_wait") {
        status = Status::at_barrier;
      } else if (instruction.jump != kNone) {
        if (is_taken(name)) following = instruction.jump;
      } else if (!change_mode(decoded.assembly) && !only_takes_time(instruction)) {
        throw StepError("the stepper lacks this instruction: " + instruction.text);
      }
    }
    next_ = &decoder_->from(following);
    return status;
  }

  std::uint32_t read(const program::Location& at, unsigned lane) const override {
    switch (at.storage) {
      case Storage::vector: return registers_.vector.at(at.index)[lane];
      case Storage::vector_lane: return registers_.vector.at(at.index).at(at.lane);
      case Storage::scalar: return registers_.scalar.at(at.index);
      case Storage::lane_mask: return registers_.mask(at.index) >> lane & 1;
      case Storage::scratch: return memory_.load(in_scratch(at, lane), 4);
      default: return at.index;
    }
  }

  void write(const program::Location& at, unsigned lane, std::uint32_t bits) override {
    if (at.storage == Storage::vector) registers_.vector.at(at.index)[lane] = bits;
    if (at.storage == Storage::vector_lane) registers_.vector.at(at.index).at(at.lane) = bits;
    if (at.storage == Storage::scalar) registers_.scalar.at(at.index) = bits;
    if (at.storage == Storage::scratch) memory_.store(in_scratch(at, lane), 4, bits);
    if (at.storage != Storage::lane_mask) return;
    const std::uint64_t bit = std::uint64_t{1} << lane;
    registers_.set_mask(at.index, (registers_.mask(at.index) & ~bit) | (bits != 0 ? bit : 0));
  }

 private:
  MemoryAddress in_scratch(const program::Location& at, unsigned lane) const {
    return {program::Space::private_, at.index, first_work_item_ + lane};
  }

  void set_pair(std::uint32_t first, std::uint64_t bits) {
    if (first == kNone) return;
    registers_.scalar.at(first) = bits;
    registers_.scalar.at(first + 1) = bits >> 32;
  }

  void set_scalars(const program::WaveStart& start) {
    set_pair(start.arguments, memory_.arguments());
    set_pair(start.dispatch_packet, memory_.arguments() +
                                        memory_.launch().kernel.hidden_arguments_offset +
                                        program::hidden::kDispatchPacket);
    if (start.scratch_descriptor != kNone)
      registers_.scalar.at(start.scratch_descriptor + 3) = kScratchDescriptor;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const program::StartField& field = start.group_id.at(axis);
      if (field.number != kNone)
        registers_.scalar.at(field.number) |= memory_.group().at(axis) << field.first_bit;
    }
  }

  void set_local_ids(const program::WaveStart& start) {
    const std::array<std::uint32_t, 3> size = memory_.group_size();
    std::uint64_t active = 0;
    for (unsigned lane = 0; lane < registers_.lanes; ++lane) {
      std::uint32_t rest = first_work_item_ + lane;
      if (rest >= size[0] * size[1] * size[2]) break;
      active |= std::uint64_t{1} << lane;
      for (unsigned axis = 0; axis < 3; rest /= size.at(axis), ++axis) {
        const program::StartField& field = start.local_id.at(axis);
        if (field.number != kNone)
          registers_.vector.at(field.number)[lane] |= rest % size.at(axis) << field.first_bit;
      }
    }
    registers_.set_mask(special::kExec, active);
  }

  bool is_taken(std::string_view branch) const {
    if (!branch.starts_with("s_cbranch_")) return true;
    if (branch.ends_with("scc0") || branch.ends_with("scc1"))
      return (registers_.scalar[special::kScc] != 0) == branch.ends_with('1');
    const bool tests_vcc = branch.starts_with("s_cbranch_vcc");
    return (registers_.mask(tests_vcc ? special::kVcc : special::kExec) != 0) ==
           branch.ends_with("nz");
  }

  // M0 is added to the numbers of some operands: those that a "movrel" opcode names, or from
  // s_set_gpr_idx_on to s_set_gpr_idx_off those that the first names. An index outside the
  // registers reads the first of them and writes nothing.
  void run_indexed(isa::Assembly assembly) {
    std::string modes = index_modes_;
    std::uint32_t index = registers_.scalar[special::kM0] & 0xff;
    if (assembly.mnemonic.find("_movrel") == 1) {
      const std::size_t type = assembly.mnemonic.rfind('_');
      const std::string_view which = std::string_view(assembly.mnemonic).substr(8, type - 8);
      modes =
          std::string(which.starts_with('s') ? "SRC0" : "") + (which.ends_with('d') ? "DST" : "");
      assembly.mnemonic.erase(5, type - 5);
      index = registers_.scalar[special::kM0];
    }
    const bool is_scalar = assembly.mnemonic.starts_with('s');
    const auto file = is_scalar ? isa::Operand::Kind::scalar : isa::Operand::Kind::vector;
    const std::uint32_t limit = is_scalar ? special::kVcc : Registers::kVectors;
    const bool applies = !is_scalar || index_modes_.empty();
    constexpr std::array kOperands = {"DST", "SRC0", "SRC1", "SRC2"};
    for (std::size_t at = 0; applies && at < std::min(assembly.operands.size(), kOperands.size());
         ++at) {
      isa::Operand& operand = assembly.operands[at];
      if (operand.kind != file || modes.find(kOperands.at(at)) == std::string::npos) continue;
      operand.first += index;
      if (operand.first <= limit - operand.count) continue;
      if (at == 0) return;
      operand.first = 0;
    }
    const std::optional<isa::Meaning> meaning = isa::meaning_of({&assembly, 1}, decoder_->chip());
    if (!meaning) throw StepError("the stepper cannot index " + assembly.mnemonic);
    alu_.run(*meaning, registers_, flushes_subnormals_);
  }

  // Of the MODE register, only the two bits that allow single-precision subnormals matter.
  bool change_mode(const isa::Assembly& assembly) {
    const std::string& name = assembly.mnemonic;
    const std::vector<isa::Operand>& operands = assembly.operands;
    if (name == "s_getpc_b64") {
      set_pair(operands.at(0).first, 0);
    } else if (name == "s_set_gpr_idx_on" || name == "s_set_gpr_idx_idx") {
      std::uint32_t& m0 = registers_.scalar[special::kM0];
      m0 = (m0 & ~0xffU) | (registers_.value_of(operands.at(0), 0) & 0xff);
      if (operands.size() > 1) index_modes_ = operands[1].text;
    } else if (name == "s_set_gpr_idx_off") {
      index_modes_.clear();
    } else if (name == "s_denorm_mode") {
      flushes_subnormals_ = (operands.at(0).integer & 3) == 0;
    } else if (name.starts_with("s_setreg_") && operands.at(0).text == "hwreg(HW_REG_MODE, 4, 2)") {
      flushes_subnormals_ = (registers_.value_of(operands.at(1), 0) & 3) == 0;
    } else {
      return false;
    }
    return true;
  }

  static bool only_takes_time(const program::MachineInstruction& instruction) {
    const isa::Opcode* opcode = isa::find_opcode(instruction.opcode);
    if (opcode == nullptr || instruction.opcode == "S_TRAP") return false;
    return opcode->unit == isa::Unit::wait || opcode->unit == isa::Unit::none ||
           instruction.opcode.starts_with("S_SLEEP") ||
           instruction.opcode.starts_with("S_PREFETCH");
  }

  GroupMemory& memory_;
  std::shared_ptr<Decoder> decoder_;
  Registers registers_;
  Alu alu_;
  MemoryUnit memory_unit_;
  std::uint32_t first_work_item_;
  const program::MachineInstruction* next_;
  bool flushes_subnormals_ = false;
  std::string index_modes_;  // Such as "gpr_idx(SRC0,DST)"; empty while indexing is off.
};

}  // namespace
}  // namespace gcn

MachineWaves start_gcn_waves(GroupMemory& memory) {
  const LaunchState& launch = memory.launch();
  const unsigned lanes = launch.kernel.machine.wave_size;
  if (lanes != launch.program.wave_size)
    throw StepError("the machine code is for waves of " + std::to_string(lanes) +
                    ", since no real chip has this card's");
  std::vector<std::uint64_t> data_addresses;
  for (const Region& data : launch.launch.program->state().data)
    data_addresses.push_back(data.start);
  const auto decoder =
      std::make_shared<gcn::Decoder>(launch.program, launch.kernel, std::move(data_addresses));
  const std::array<std::uint32_t, 3> size = memory.group_size();
  MachineWaves waves;
  for (std::uint32_t first = 0; first < size[0] * size[1] * size[2]; first += lanes)
    waves.push_back(std::make_unique<gcn::GcnWave>(memory, decoder, first));
  return waves;
}

}  // namespace clscope::sim
