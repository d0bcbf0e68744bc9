// Holds a TeraScale listing to the manuals' limits on bundles and clauses.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "checker.h"

namespace clscope::tests {
namespace {

using program::Clause;
using program::MachineInstruction;
using Names = std::set<std::string>;

const Names kTranscendental = {"EXP_IEEE",  "LOG_IEEE", "RECIP_IEEE", "RECIPSQRT_IEEE",
                               "SQRT_IEEE", "SIN",      "COS"};
const Names kMultiplies = {"MULLO_INT", "MULHI_INT", "MULHI_UINT"};
const Names kConversions = {"INT_TO_FLT", "UINT_TO_FLT", "FLT_TO_UINT", "RECIP_UINT"};
const Names kFromEvergreen = {"MUL_UINT24", "MULADD_UINT24",  "BFE_UINT",       "BFE_INT",
                              "BFI_INT",    "BCNT_INT",       "BFREV_INT",      "FFBH_UINT",
                              "FFBL_INT",   "BIT_ALIGN_INT",  "FLT16_TO_FLT32", "FLT32_TO_FLT16",
                              "FMA",        "BYTE_ALIGN_INT", "UBYTE0_FLT",     "UBYTE1_FLT",
                              "UBYTE2_FLT", "UBYTE3_FLT"};
const Names kFromCayman = {"MUL_INT24", "MULADD_INT24"};
const Names kFourSlots64 = {"MUL_64",   "FMA_64",       "MULADD_64",
                            "RECIP_64", "RECIPSQRT_64", "FREXP_64"};

bool is_register(const std::string& name) {
  return name.size() > 3 && (name[0] == 'R' || name[0] == 'T');
}

// The register that each channel's read port reads in each of the three cycles.
using Ports = std::map<std::pair<int, char>, std::string>;

bool has_bank_swizzles(std::span<const program::VliwSlot> slots, const Ports& taken) {
  if (slots.empty()) return true;
  const PrintedOperation operation(slots[0].text);
  const bool in_t = slots[0].slot >= 4;
  const auto constants = std::ranges::count_if(operation.sources, [](const std::string& source) {
    return is_number(source) || source.find("KC") != std::string::npos;
  });
  const std::vector<std::string> orders =
      in_t ? std::vector<std::string>{"210", "122", "212", "221"}
           : std::vector<std::string>{"012", "021", "120", "102", "201", "210"};
  return std::ranges::any_of(orders, [&](const std::string& order) {
    Ports ports = taken;
    for (std::size_t i = 0; i < operation.sources.size(); ++i) {
      const std::string name = without_modifiers(operation.sources[i]);
      if (!is_register(name)) continue;
      const int cycle = order.at(i) - '0';
      if ((in_t && cycle < constants) ||
          ports.try_emplace({cycle, name.back()}, name).first->second != name)
        return false;
    }
    return (!in_t || constants <= 2) && has_bank_swizzles(slots.subspan(1), ports);
  });
}

class RuleChecker {
 public:
  RuleChecker(const program::Kernel& kernel, Generation generation)
      : kernel_(kernel), generation_(generation) {}

  std::vector<std::string> run() {
    for (const program::MachineBlock& block : kernel_.machine.blocks) {
      for (const MachineInstruction& each : block.instructions) {
        at_ = &each;
        require(&each != block.instructions.data() || each.opens_clause != Clause::none,
                "a clause crosses into a block");
        if (each.opens_clause != Clause::none) open_clause(each.opens_clause);
        each.slots.empty() ? check_other() : check_bundle();
      }
    }
    return broken_;
  }

 private:
  void require(bool holds, std::string_view rule) {
    if (!holds)
      broken_.push_back(
          fmt::format("{}, at {}: {}: {}", kernel_.name, at_->position, rule, at_->text));
  }

  void open_clause(Clause kind) {
    require(!in_clause_.contains("OQA") && !in_clause_.contains("OQB"),
            "an LDS result is left in its queue");
    clause_ = kind;
    size_ = 0;
    queued_ = 0;
    in_clause_.clear();
    forwarded_.clear();
    windows_.clear();
  }

  void check_name(const std::string& name) {
    if (name.starts_with('R') && name[1] != '[') {
      require(std::stoul(name.substr(1)) < kernel_.resources.vector_registers,
              "a register is beyond the kernel's count");
    }
    if (name.starts_with('T'))
      require(clause_ == Clause::alu && name[1] < '4' && name[2] == '.',
              "there is no such clause temporary");
  }

  void check_other() {
    require(clause_ != Clause::alu, "an ALU clause holds something other than a bundle");
    require(++size_ <= (clause_ == Clause::fetch ? 16 : 1), "the clause is too long");
    if (at_->text.find("<-") == std::string::npos) return;
    const PrintedOperation operation(at_->text);
    for (const std::string& name : operation.sources) {
      require(name.starts_with('R'), "a fetch or a store takes only registers");
      require(!in_clause_.contains(name), "a fetch uses the result of its own clause");
      check_name(name);
    }
    Names registers;
    for (const std::string& name : operation.results) {
      if (name == "____") continue;
      check_name(name);
      in_clause_.insert(name);
      registers.insert(name.substr(0, name.size() - 2));
    }
    require(registers.size() <= 1, "a fetch writes several registers");
  }

  void check_slot(const program::VliwSlot& slot, const PrintedOperation& operation) {
    const std::string& opcode = operation.opcode;
    const bool in_t = slot.slot >= 4;
    const bool is_cayman = generation_ == Generation::cayman;
    const auto copies = std::ranges::count_if(at_->slots, [&](const auto& other) {
      return PrintedOperation(other.text).opcode == opcode;
    });
    require(slot.slot < (is_cayman ? 4 : 5), "there is no such slot");
    if (is_cayman) {
      if (kTranscendental.contains(opcode))
        require(copies >= 3 && at_->slots[2].text.starts_with(opcode), "it takes x, y and z");
      if (kMultiplies.contains(opcode)) require(copies == 4, "it takes all four slots");
      require(opcode != "RECIP_UINT", "the chip lacks it");
    } else if (kTranscendental.contains(opcode) || kMultiplies.contains(opcode) ||
               kConversions.contains(opcode)) {
      require(in_t, "it runs only in slot t");
    }
    if (opcode == "FLT_TO_INT")
      require(in_t == (generation_ == Generation::r700), "it is in the wrong slot");
    if (kFromEvergreen.contains(opcode) || opcode.starts_with("LDS_"))
      require(!in_t && generation_ != Generation::r700, "the slot lacks it");
    if (kFromCayman.contains(opcode)) require(is_cayman, "the chip lacks it");
    if (opcode.ends_with("_64") || opcode.find("FLT64") != std::string::npos) {
      const auto partner = std::ranges::find(at_->slots, slot.slot ^ 1, &program::VliwSlot::slot);
      require(partner != at_->slots.end() && partner->text.starts_with(opcode),
              "fp64 takes xy or zw");
      require(copies == 4 || !kFourSlots64.contains(opcode), "it takes all four slots");
    }
    if (is_register(operation.results.at(0)))
      require(in_t || operation.results[0].back() == "xyzw"[slot.slot],
              "a slot writes another channel");
  }

  void check_source(const std::string& name, Names& literals, Names& halves) {
    check_name(name);
    if (is_number(name)) {
      if (!Names{"0", "1", "-1", "1.0", "0.5"}.contains(name)) literals.insert(name);
    } else if (name.starts_with("KC")) {
      halves.insert(name.substr(0, name.size() - 1) +
                    (name.back() == 'x' || name.back() == 'y' ? "xy" : "zw"));
      const std::size_t bracket = name.find('[');
      windows_.insert(name.substr(0, bracket) + "/" +
                      std::to_string(std::stoul(name.substr(bracket + 1)) / 32));
    } else if (name.starts_with('P')) {
      require(forwarded_.contains(name), "the previous bundle of this clause has no such result");
    } else if (!name.starts_with('R')) {
      require(in_clause_.contains(name), "it was not written in this clause");
    }
  }

  void check_bundle() {
    require(clause_ == Clause::alu, "a bundle is outside an ALU clause");
    Names literals;
    Names halves;
    Names forwarded;
    Names written;
    for (const program::VliwSlot& slot : at_->slots) {
      const PrintedOperation operation(slot.text);
      check_slot(slot, operation);
      require(
          forwarded.insert(slot.slot < 4 ? fmt::format("PV.{}", "xyzw"[slot.slot]) : "PS").second,
          "a slot is filled twice");
      if (slot.text.find("[AR.x") != std::string::npos)
        require(in_clause_.contains("AR.x"), "the address register is not loaded");
      for (const std::string& source : operation.sources) {
        check_source(without_modifiers(source), literals, halves);
        if (source.starts_with("OQ")) --queued_;
      }
      for (const std::string& name : operation.results) {
        check_name(name);
        if (name.starts_with("OQ")) ++queued_;
        require(!is_register(name) || !written.contains(name), "two slots write one register");
        written.insert(name);
      }
    }
    in_clause_.merge(written);
    if (queued_ == 0)
      std::erase_if(in_clause_, [](const std::string& name) { return name.starts_with("OQ"); });
    forwarded_ = forwarded;
    size_ += at_->slots.size() + (literals.size() + 1) / 2;
    require(literals.size() <= 4, "it has more than four literals");
    require(halves.size() <= 2, "it needs more than two constant ports");
    require(has_bank_swizzles(at_->slots, {}), "no operand orders fit the register ports");
    require(size_ <= 128, "the clause is too long");
    require(windows_.size() <= (generation_ == Generation::r700 ? 2 : 4),
            "the clause needs too many constant windows");
  }

  const program::Kernel& kernel_;
  Generation generation_;
  const MachineInstruction* at_ = nullptr;
  Clause clause_ = Clause::none;
  unsigned size_ = 0;
  int queued_ = 0;
  Names in_clause_;
  Names forwarded_;
  Names windows_;
  std::vector<std::string> broken_;
};

}  // namespace

std::vector<std::string> broken_rules(const program::Kernel& kernel, Generation generation) {
  return RuleChecker(kernel, generation).run();
}

}  // namespace clscope::tests
