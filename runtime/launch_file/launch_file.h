// A launch file: a source, its buffers and images, and the kernels to run on them, with no host
// program. docs/launch-files.md describes the format.
#pragma once

#include <filesystem>
#include <map>

#include "program/build.h"
#include "runtime/images/layout.h"
#include "runtime/launch_file/data.h"
#include "runtime/launch_file/expression.h"
#include "sim/exec/launch/launch.h"

namespace clscope::launch_file {

inline constexpr int kLaunchFormat = 1;
inline constexpr std::size_t kMostLaunchFileBytes = std::size_t{16} << 20;

enum class Access : std::uint8_t { read_write, read_only, write_only };  // By kernels.

// The kinds of shared virtual memory (SVM). `atomics` is fine grain with SVM atomics.
enum class Svm : std::uint8_t { none, coarse, fine, atomics };

struct Image {
  runtime::ImageType type;
  runtime::ImageFormat format;
};

// A table under [buffers] or [images]. Here and below, `place` is "file.toml:12", for messages.
struct Buffer {
  std::string name;
  std::string place;
  std::optional<ElementType> type;
  // In elements, with the slowest axis first, as in NumPy. Empty when its data gives the size.
  std::vector<std::size_t> shape;
  std::optional<Image> image;
  Access access = Access::read_write;
  bool in_host_memory = false;
  std::uint64_t address = 0;  // The device address that it asks for, or 0.
  Svm svm = Svm::none;
  std::uint64_t host_address = 0;  // Where the pointers in the file's data take it to be, or 0.
  DataSource data;
  DataSource expected;
  double tolerance = 0;
  std::string save;  // The file that its results go to, if any.
};

// `kind` says which of the later fields count.
struct Argument {
  enum class Kind : std::uint8_t { numbers, buffer, local, bytes, sampler, null };
  Kind kind = Kind::numbers;
  std::string name;  // The parameter's name, or empty when arguments are given in order.
  std::string place;
  std::vector<Number> numbers;
  sim::SamplerBinding sampler;
  std::string buffer;
  std::size_t offset = 0;
  std::size_t size = 0;  // In bytes: a part of a buffer (0: to its end), or local memory.
  std::string bytes;

  bool is_whole_buffer() const { return offset == 0 && size == 0; }
};

// One launch, which may be repeated.
struct LaunchSpec {
  std::string kernel;  // May be empty if the source has one.
  std::string place;
  std::vector<std::size_t> global;
  std::vector<std::size_t> group;
  std::vector<std::size_t> offset;
  std::size_t repeat = 1;
  std::vector<Argument> arguments;
};

struct LaunchFile {
  // The source with those that are linked to it. It has no target.
  program::BuildRequest build_request() const;

  program::SourceUnit source;  // Its options include the macros.
  std::vector<program::SourceUnit> linked;
  std::string link_options;
  // The files that hold texts which the compiler knows by other names, by those names.
  std::map<std::string, std::string> files_by_name;
  std::string binary;  // A program binary, in place of the source.
  std::uint64_t program_address = 0;
  std::string device;
  Defines defines;
  std::vector<Buffer> buffers;
  std::vector<LaunchSpec> launches;
  std::vector<std::string> input_files;  // The launch file itself, then all that it reads.
};

bool is_launch_file(const std::string& path);
// `changes` override the file. One is "define.NAME=VALUE" or "group=16x16". Each throws LaunchError
// or FileError.
LaunchFile read_launch_file(const std::string& path, const std::vector<std::string>& changes);
LaunchFile parse_launch_file(std::string_view text, const std::string& path,
                             const std::vector<std::string>& changes);

std::vector<std::size_t> parse_sizes(const std::string& text);  // "16x16"
// Quotes `word`, if need be, so that it is one word of OpenCL's build options.
std::string option_word(std::string_view word);
// The build option that searches this folder for headers.
std::string include_option(const std::filesystem::path& folder);

}  // namespace clscope::launch_file
