// Clang calls a token watcher with each token that the preprocessor hands to the parser. It is the
// one place where a client can act in the middle of a declaration.
#pragma once

#include <functional>

namespace clang {
class CompilerInstance;
class Token;
}  // namespace clang

namespace clscope::frontend {

using TokenWatcher = std::function<void(const clang::Token&)>;

}  // namespace clscope::frontend
