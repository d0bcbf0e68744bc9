// Holds the table of GCN and RDNA opcodes against LLVM's own description of the instruction set.
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

#include <catch2/catch.hpp>
#include <map>
#include <regex>
#include <set>

#include "arch/families/family_rules.h"
#include "arch/isa/opcode_table.h"
#include "support/braces.h"

// The back end works with pseudo-opcodes, and this gives the real one that it prints for one family
// of encodings, or no valid opcode. LLVM does not install the header that declares it.
namespace llvm::AMDGPU {
int getMCOpcode(std::uint16_t opcode, unsigned encoding_family);
}

namespace clscope::arch::isa {
namespace {

// What the chips have, but nothing in an OpenCL kernel compiles to.
const std::regex kNotForKernels(
    // Graphics: exports, interpolation, typed buffers, geometry and the pixel order.
    "EXP.*|V_INTERP_.*|L?DS_(DIRECT|PARAM)_LOAD|TBUFFER_.*|DS_.*_GS_REG|V_SCREEN_PARTITION.*|"
    "S_ENDPGM_ORDERED_PS_DONE|S_SETKILL|S_GET_WAVEID_IN_WORKGROUP|S_ALLOC_VGPR|"
    // What OpenCL's images lack: gathers, atomics, comparisons, biases, offsets and multisampling.
    "IMAGE_(GATHER4|ATOMIC|MSAA|GET_LOD).*|IMAGE_.*_PCK.*|IMAGE_SAMPLE.*_(B|C|CD|CL|O|G16)(_.*)?|"
    // Ray tracing and matrices.
    "(IMAGE|DS)_BVH.*|V_S?WMMAC?_.*|GLOBAL_LOAD_TR_.*|"
    // Trap handlers, debuggers and profilers.
    "S_(RFE|CBRANCH_CDBG|TTRACEDATA|ATC_PROBE).*|S_(INC|DEC)PERFLEVEL|S_SETHALT|S_ENDPGM_SAVED|"
    // What LLVM only assembles, or selects only for an intrinsic that wave code lacks.
    "S_(BUFFER_)?(ATOMIC|STORE)_.*|S_SCRATCH_.*|S_DCACHE_DISCARD.*|S_(GL1|ICACHE)_INV|DS_.*_SRC2_.*"
    "|"
    "S_CBRANCH_(._FORK|JOIN)|S_SUBVECTOR_LOOP_.*|S_SETVSKIP|S_VERSION|S_CODE_END|"
    "S_BARRIER_(INIT|JOIN|LEAVE)|S_GET_BARRIER_STATE");

class Llvm {
 public:
  Llvm() {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmParser();
    std::string error;
    target_ = llvm::TargetRegistry::lookupTarget(triple_, error);
    REQUIRE(target_ != nullptr);
    instructions.reset(target_->createMCInstrInfo());
    registers_.reset(target_->createMCRegInfo(triple_));
    syntax_.reset(target_->createMCAsmInfo(*registers_, triple_, options_));
    printer_.reset(target_->createMCInstPrinter(triple_, 0, *syntax_, *instructions, *registers_));
  }

  std::string mnemonic_of(unsigned opcode) const {
    return std::string(mnemonic_of_llvm_opcode(instructions->getName(opcode)));
  }

  // How listings spell an opcode that the back end can select, on any chip. There are none for one
  // that it expands into others before it prints.
  std::set<std::string> spellings_of(unsigned opcode) const {
    std::set<std::string> spellings;
    const auto add = [&](unsigned real) {
      llvm::MCInst instruction;
      instruction.setOpcode(real);
      const llvm::StringRef text = printer_->getMnemonic(instruction).first;
      if (!text.empty()) spellings.insert(text.substr(0, text.find_first_of(" \t")).str());
    };
    // Only image instructions and dual-issue pairs are selected in their final encoding.
    const llvm::StringRef name = instructions->getName(opcode);
    if (name.starts_with("IMAGE_") || name.starts_with("V_DUAL_")) {
      if (!name.contains("gfx1250")) add(opcode);
    } else if (instructions->get(opcode).isPseudo()) {
      constexpr unsigned kMostEncodingFamilies = 32;
      for (unsigned family = 0; family < kMostEncodingFamilies; ++family) {
        const unsigned real = llvm::AMDGPU::getMCOpcode(opcode, family);
        if (real < instructions->getNumOpcodes()) add(real);
      }
    }
    return spellings;
  }

  // Gives the assembler each spelling with no operands. It complains of those, if the chip has the
  // instruction at all, and otherwise of the instruction.
  std::set<std::string> missing_on(std::string_view chip, const std::set<std::string>& spellings) {
    std::string text;
    for (const std::string& spelling : spellings) text += spelling + "\n";
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
    std::set<std::string> missing;
    sources.setDiagHandler(
        [](const llvm::SMDiagnostic& diagnostic, void* found) {
          const llvm::StringRef message = diagnostic.getMessage();
          if (message.contains("not supported") || message.starts_with("invalid instruction"))
            static_cast<std::set<std::string>*>(found)->insert(diagnostic.getLineContents().str());
        },
        &missing);
    const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
        target_->createMCSubtargetInfo(triple_, chip, ""));
    llvm::MCContext context(triple_, syntax_.get(), registers_.get(), subtarget.get(), &sources);
    const std::unique_ptr<llvm::MCObjectFileInfo> sections(
        target_->createMCObjectFileInfo(context, false));
    context.setObjectFileInfo(sections.get());
    const std::unique_ptr<llvm::MCStreamer> streamer(target_->createNullStreamer(context));
    const std::unique_ptr<llvm::MCAsmParser> parser(
        llvm::createMCAsmParser(sources, context, *streamer, *syntax_));
    const std::unique_ptr<llvm::MCTargetAsmParser> target_parser(
        target_->createMCAsmParser(*subtarget, *parser, *instructions, options_));
    parser->setTargetParser(*target_parser);
    parser->Run(false);
    return missing;
  }

  std::unique_ptr<llvm::MCInstrInfo> instructions;

 private:
  llvm::Triple triple_{"amdgcn-amd-amdhsa"};
  llvm::MCTargetOptions options_;
  const llvm::Target* target_ = nullptr;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> syntax_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
};

TEST_CASE("The table has every opcode that LLVM can emit for a kernel, on any chip that we allow") {
  Llvm llvm;
  // The opcodes that the table lacks, by their spellings. Each must be one that no such chip has.
  std::map<std::string, std::string> lacking;
  for (unsigned opcode = 0; opcode < llvm.instructions->getNumOpcodes(); ++opcode) {
    const std::string mnemonic = llvm.mnemonic_of(opcode);
    if (find_opcode(mnemonic) != nullptr) continue;
    const std::set<std::string> spellings = llvm.spellings_of(opcode);
    if (spellings.empty() || std::regex_match(mnemonic, kNotForKernels)) continue;
    for (const std::string& spelling : spellings) lacking[spelling] = mnemonic;
  }
  REQUIRE(lacking.contains("v_accvgpr_read_b32"));  // Only CDNA has it.

  std::set<std::string> spellings = {"v_add_f32"};
  for (const auto& [spelling, mnemonic] : lacking) spellings.insert(spelling);
  std::set<std::string> to_add;
  for (const Core core : kCores) {
    for (const std::string_view chip : rules_of(core).instruction_set.llvm_processors) {
      const std::set<std::string> missing = llvm.missing_on(chip, spellings);
      REQUIRE(!missing.contains("v_add_f32"));
      for (const auto& [spelling, mnemonic] : lacking) {
        if (!missing.contains(spelling)) to_add.insert(mnemonic);
      }
    }
  }
  CAPTURE(to_add);
  CHECK(to_add.empty());
}

TEST_CASE("LLVM knows each opcode of the table, and agrees on which read and write memory") {
  const Llvm llvm;
  std::set<std::string> unknown;
  for (const Row& row : gcn_opcodes()) {
    for (const std::string& mnemonic : clscope::support::expand_braces(row.mnemonics))
      unknown.insert(mnemonic);
  }
  std::set<std::string> disputed;
  for (unsigned number = 0; number < llvm.instructions->getNumOpcodes(); ++number) {
    const std::string mnemonic = llvm.mnemonic_of(number);
    if (unknown.erase(mnemonic) == 0) continue;
    const Opcode opcode = opcode_of(mnemonic);
    const llvm::MCInstrDesc& description = llvm.instructions->get(number);
    const bool uses_memory = description.mayLoad() || description.mayStore();
    if (!uses_memory) continue;  // Shuffles and size queries pass through a memory unit even so.
    if ((opcode.has(kLoads) && !description.mayLoad()) ||
        (opcode.has(kStores) && !description.mayStore()))
      disputed.insert(mnemonic);
  }
  CAPTURE(unknown, disputed);
  CHECK(unknown.empty());
  CHECK(disputed.empty());
}

}  // namespace
}  // namespace clscope::arch::isa
