#include "frontend/assembly/assembler.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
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
#include <llvm/Support/VirtualFileSystem.h>

#include "arch/isa/opcodes.h"

// The back end works with pseudo-opcodes, and this gives the real one for one family of encodings,
// or no valid opcode. LLVM does not install the header that declares it.
namespace llvm::AMDGPU {
int getMCOpcode(std::uint16_t opcode, unsigned encoding_family);
}

namespace clscope::frontend {
namespace {

class InstructionCollector : public llvm::MCStreamer {
 public:
  explicit InstructionCollector(llvm::MCContext& context) : MCStreamer(context) {}

  void emitInstruction(const llvm::MCInst& instruction,
                       const llvm::MCSubtargetInfo& /*subtarget*/) override {
    instructions.push_back(instruction);
  }
  void emitBytes(llvm::StringRef /*bytes*/) override { has_data = true; }
  void emitValueImpl(const llvm::MCExpr* /*value*/, unsigned /*size*/,
                     llvm::SMLoc /*place*/) override {
    has_data = true;
  }
  void emitFill(const llvm::MCExpr& /*bytes*/, std::uint64_t /*value*/,
                llvm::SMLoc /*place*/) override {
    has_data = true;
  }
  void emitFill(const llvm::MCExpr& /*count*/, std::int64_t /*size*/, std::int64_t /*value*/,
                llvm::SMLoc /*place*/) override {
    has_data = true;
  }
  bool emitSymbolAttribute(llvm::MCSymbol* /*symbol*/, llvm::MCSymbolAttr /*attribute*/) override {
    return true;
  }
  void emitCommonSymbol(llvm::MCSymbol* /*symbol*/, std::uint64_t /*size*/,
                        llvm::Align /*alignment*/) override {
    has_data = true;
  }

  std::vector<llvm::MCInst> instructions;
  bool has_data = false;
};

// The table of opcodes has the names of the pseudo-opcodes, and the assembler gives real ones.
llvm::DenseMap<unsigned, std::string_view> table_names_of(const llvm::MCInstrInfo& opcodes) {
  constexpr unsigned kMostEncodingFamilies = 32;
  llvm::DenseMap<unsigned, std::string_view> names;
  for (unsigned pseudo = 0; pseudo < opcodes.getNumOpcodes(); ++pseudo) {
    if (!opcodes.get(pseudo).isPseudo()) continue;
    const std::string_view name = arch::isa::mnemonic_of_llvm_opcode(opcodes.getName(pseudo));
    if (arch::isa::find_opcode(name) == nullptr) continue;
    for (unsigned family = 0; family < kMostEncodingFamilies; ++family) {
      const unsigned real = llvm::AMDGPU::getMCOpcode(pseudo, family);
      if (real < opcodes.getNumOpcodes()) names.try_emplace(real, name);
    }
  }
  return names;
}

}  // namespace

struct Assembler::Parts {
  llvm::Triple triple{kTriple};
  llvm::MCTargetOptions options;
  const llvm::Target* target = nullptr;
  std::unique_ptr<llvm::MCInstrInfo> opcodes;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstPrinter> printer;

  AssembledInstruction describe(const llvm::MCInst& instruction,
                                const llvm::MCCodeEmitter& encoder) const {
    static const llvm::DenseMap<unsigned, std::string_view> kTableNames = table_names_of(*opcodes);
    std::string text;
    llvm::raw_string_ostream stream(text);
    printer->printInst(&instruction, 0, "", *subtarget, stream);
    llvm::SmallVector<char> bytes;
    llvm::SmallVector<llvm::MCFixup> fixups;
    encoder.encodeInstruction(instruction, bytes, fixups, *subtarget);
    std::string_view opcode = kTableNames.lookup(instruction.getOpcode());
    if (opcode.empty())
      opcode = arch::isa::mnemonic_of_llvm_opcode(opcodes->getName(instruction.getOpcode()));
    return {llvm::StringRef(text).trim().str(), std::string(opcode),
            static_cast<std::uint32_t>(bytes.size())};
  }
};

Assembler::Assembler(const Subtarget& subtarget) : parts_(std::make_unique<Parts>()) {
  LLVMInitializeAMDGPUAsmParser();
  Parts& parts = *parts_;
  std::string error;
  parts.target = llvm::TargetRegistry::lookupTarget(parts.triple, error);
  if (parts.target == nullptr) throw program::BuildError(error);
  parts.opcodes.reset(parts.target->createMCInstrInfo());
  parts.registers.reset(parts.target->createMCRegInfo(parts.triple));
  parts.syntax.reset(parts.target->createMCAsmInfo(*parts.registers, parts.triple, parts.options));
  parts.subtarget.reset(parts.target->createMCSubtargetInfo(parts.triple, subtarget.cpu,
                                                            llvm::join(subtarget.features, ",")));
  parts.printer.reset(parts.target->createMCInstPrinter(parts.triple, 0, *parts.syntax,
                                                        *parts.opcodes, *parts.registers));
}

Assembler::~Assembler() = default;

std::vector<AssembledInstruction> Assembler::assemble(const std::string& text) const {
  const Parts& parts = *parts_;
  std::string error;
  const auto keep_first_error = [&error](const llvm::SMDiagnostic& diagnostic) {
    if (!error.empty() || diagnostic.getKind() != llvm::SourceMgr::DK_Error) return;
    error = ("'" + diagnostic.getLineContents().trim() + "': " + diagnostic.getMessage()).str();
  };
  // With no files, so that .include and .incbin find none.
  llvm::SourceMgr sources(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>());
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text + "\n"), {});
  sources.setDiagHandler(
      [](const llvm::SMDiagnostic& diagnostic, void* keep) {
        (*static_cast<decltype(keep_first_error)*>(keep))(diagnostic);
      },
      const_cast<void*>(static_cast<const void*>(&keep_first_error)));
  llvm::MCContext context(parts.triple, parts.syntax.get(), parts.registers.get(),
                          parts.subtarget.get(), &sources);
  context.setDiagnosticHandler(
      [&](const llvm::SMDiagnostic& diagnostic, auto&&...) { keep_first_error(diagnostic); });
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(
      parts.target->createMCObjectFileInfo(context, false));
  context.setObjectFileInfo(sections.get());
  InstructionCollector collector(context);
  // The parser of AMD's directives needs this. The collector owns it.
  parts.target->createNullTargetStreamer(collector);
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, collector, *parts.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> target_parser(
      parts.target->createMCAsmParser(*parts.subtarget, *parser, *parts.opcodes, parts.options));
  parser->setTargetParser(*target_parser);
  if (parser->Run(false, true) && error.empty()) error = "it does not assemble";
  if (!error.empty()) throw AssemblyError(error);
  if (collector.has_data)
    throw AssemblyError("the simulator cannot run instructions that are given as data");

  const std::unique_ptr<llvm::MCCodeEmitter> encoder(
      parts.target->createMCCodeEmitter(*parts.opcodes, context));
  std::vector<AssembledInstruction> instructions;
  instructions.reserve(collector.instructions.size());
  for (const llvm::MCInst& each : collector.instructions)
    instructions.push_back(parts.describe(each, *encoder));
  return instructions;
}

}  // namespace clscope::frontend
