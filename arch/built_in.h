// The files of configs/, which the build puts into the binary, and the index of their products.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace clscope::arch {

struct BuiltInFile {
  std::string_view path;  // "chips/terascale2/cypress.toml"
  std::string_view text;
};

struct Product {
  std::string_view name;
  const BuiltInFile* file = nullptr;  // Of its chip.
};

std::span<const BuiltInFile> built_in_files();
const BuiltInFile* find_built_in(std::string_view path);
const std::vector<Product>& products();

// The product that `name` spells. Throws DeviceError with the candidates or the nearest names.
const Product& find_product(std::string_view name);

}  // namespace clscope::arch
