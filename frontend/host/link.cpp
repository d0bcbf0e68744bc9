#include "frontend/host/link.h"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Endian.h>

#include <map>

namespace clscope::frontend::host {

program::HostCode link(llvm::StringRef object, const std::vector<std::string>& entries) {
  namespace elf = llvm::object;
  const auto file = value_of(elf::ObjectFile::createELFObjectFile({object, "host code"}));
  // A sanitised caller reads the bytes before a function.
  program::HostCode code{std::string(16, '\0')};
  std::map<std::uint64_t, std::uint64_t> starts;  // By section.
  for (const elf::ELFSectionRef section : file->sections()) {
    if ((section.getFlags() & llvm::ELF::SHF_ALLOC) == 0) continue;
    code.bytes.resize(llvm::alignTo(code.bytes.size(), section.getAlignment()));
    starts[section.getIndex()] = code.bytes.size();
    code.bytes += value_of(section.getContents());
  }
  const auto place_of = [&](const elf::SymbolRef& symbol) {
    const elf::section_iterator section = value_of(symbol.getSection());
    if (section == file->section_end())
      throw std::runtime_error("host code would call " + value_of(symbol.getName()).str());
    return starts.at(section->getIndex()) + value_of(symbol.getValue());
  };

  for (const elf::SectionRef& section : file->sections()) {
    for (const elf::ELFRelocationRef relocation : section.relocations()) {
      const std::uint64_t target = place_of(*relocation.getSymbol());
      if (relocation.getType() != llvm::ELF::R_X86_64_PC32)
        throw std::runtime_error("host code would depend on its address");
      const std::uint64_t place =
          starts.at(value_of(section.getRelocatedSection())->getIndex()) + relocation.getOffset();
      llvm::support::endian::write32le(&code.bytes.at(place),
                                       target + value_of(relocation.getAddend()) - place);
    }
  }

  llvm::StringMap<elf::SymbolRef> symbols;
  for (const elf::SymbolRef& symbol : file->symbols()) symbols[value_of(symbol.getName())] = symbol;
  for (const std::string& name : entries) code.entries.push_back(place_of(symbols.at(name)));
  return code;
}

}  // namespace clscope::frontend::host
