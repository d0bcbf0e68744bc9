// split-library OURS LIBCLC FOLDER runs when clscope itself is built. It links the bitcode of
// builtins/ with libclc's, ours winning where both define a function, and writes the result as the
// files that library_part.h describes.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include <array>
#include <memory>
#include <stdexcept>

#include "library_part.h"

namespace {

using namespace clscope::frontend;

std::unique_ptr<llvm::Module> open(const char* path, llvm::LLVMContext& context) {
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> library = llvm::getLazyIRFileModule(path, error, context);
  if (library == nullptr)
    throw std::runtime_error(std::string(path) + ": " + error.getMessage().str());
  return library;
}

void write_part(unsigned number, const std::array<const char*, 2>& sources,
                const std::string& folder) {
  llvm::LLVMContext context;
  std::array libraries = {open(sources[0], context), open(sources[1], context)};
  llvm::Module part("builtins", context);
  for (const auto& library : libraries) {
    for (const llvm::Function& function : *library) {
      if (function.isDeclaration() || function.hasLocalLinkage() ||
          library_part_of(function.getName()) != number)
        continue;
      part.getOrInsertFunction(function.getName(), function.getFunctionType());
    }
  }
  for (auto& library : libraries) {
    // One of our functions may wrap libclc's of the same name, which it calls as libclc.NAME.
    for (const llvm::Function& wanted : part) {
      llvm::StringRef name = wanted.getName();
      if (name.consume_front("libclc.")) library->getFunction(name)->setName(wanted.getName());
    }
    if (llvm::Linker::linkModules(part, std::move(library), llvm::Linker::LinkOnlyNeeded))
      throw std::runtime_error("the libraries do not link");
  }
  std::error_code error;
  llvm::raw_fd_ostream file(library_file(folder, number), error);
  if (error) throw std::runtime_error(library_file(folder, number) + ": " + error.message());
  llvm::WriteBitcodeToFile(part, file);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 4) throw std::runtime_error("usage: split-library OURS LIBCLC FOLDER");
    for (unsigned part = 0; part < kLibraryParts; ++part)
      write_part(part, {arguments[1], arguments[2]}, arguments[3]);
    return 0;
  } catch (const std::exception& error) {
    llvm::errs() << "split-library: " << error.what() << '\n';
    return 1;
  }
}
