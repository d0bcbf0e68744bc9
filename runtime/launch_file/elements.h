// OpenCL's scalar and vector types, as launch files name them.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace clscope::launch_file {

// Wide enough for every 64-bit integer and every double.
using Number = long double;

// A mistake in a launch file or its data. The message starts with the file and line.
class LaunchError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ElementType {
  char kind = 'f';  // NumPy's letter: i (signed), u (unsigned) or f (floating point).
  std::size_t bytes = 4;
  std::size_t components = 1;  // A vector of 3 is stored as 4.

  static std::optional<ElementType> named(std::string_view name);
  std::string name() const;
  std::size_t stored_components() const { return components == 3 ? 4 : components; }
  Number lowest() const;
  Number highest() const;

  // These take one component. store() throws LaunchError if an integer type cannot hold the value.
  Number load(const char* from) const;
  void store(char* to, Number value) const;
};

// The shortest text that reads back as the same value of `type`.
std::string to_text(Number value, const ElementType& type = {'f', 8});

}  // namespace clscope::launch_file
