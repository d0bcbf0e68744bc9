// What the driver asks of the compiler helper, and the answer. The helper, clscope-compile, reads
// one encoded BuildRequest from standard input and writes one encoded BuildResult to standard
// output.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "program/program.h"
#include "program/vliw_rules.h"
#include "support/decode_error.h"

namespace clscope::program {

// All that compilation depends on in a card. Cards with equal targets share compiled programs.
struct Target {
  std::string llvm_cpu;  // Such as gfx1010. Unused when `is_vliw`.
  bool is_vliw = false;
  std::uint32_t wave_size = 64;
  bool cu_mode = false;                 // RDNA: a group stays on one CU of its WGP.
  std::uint32_t opencl_version = 120;   // The device's, as __OPENCL_VERSION__ has it.
  std::vector<std::string> extensions;  // Each becomes a macro; fp64 and fp16 go by these too.
  bool has_images = true;
  bool has_fast_fma = false;
  bool has_byte_stores = true;
  bool local_in_video_memory = false;
  bool has_direct_to_lds = false;
  std::uint32_t gds_bytes = 0;
  std::uint32_t max_group_size = 256;  // What a kernel without reqd_work_group_size plans for.
  std::uint32_t max_required_group_size = 1024;
  std::uint32_t max_local_bytes = 65536;  // Per group.
  std::uint32_t lds_banks = 32;
  std::uint32_t max_vector_registers = 256;  // That one wave may name.
  VliwRules vliw;
};

// The limit on all the sources of one build together.
inline constexpr std::size_t kMostSourceBytes = std::size_t{64} << 20;

// The largest program-scope variable that a card of OpenCL 2.0 promises to take.
inline constexpr std::size_t kMostGlobalVariableBytes = std::size_t{16} << 20;

// One source of a program, as clBuildProgram or clCompileProgram was given it.
struct SourceUnit {
  std::string name;  // What logs call it: a path, or empty for a program's own string.
  std::string text;
  std::string options;
  // Headers by the name that #include gives them. They are found before any file on disk.
  std::vector<SourceFile> headers;
  // Files that an earlier build found on disk, by the path it opened. They stand in for the disk.
  std::vector<SourceFile> included_files;
  bool is_sealed = false;  // Those are all the files that it found, so the disk is not searched.
};

enum class BuildGoal : std::uint8_t {
  object,   // Check that each unit compiles. The result has no kernels.
  library,  // Also check that the units link with each other.
  executable,
};

// A change that the compiler makes as the kernel's author might, so that its gain can be measured.
// The results may differ, so only trials of advice run such code.
struct Rewrite {
  std::string kernel;  // Only this one is compiled. If it is empty, nothing is rewritten.
  CostlyKind replaces = CostlyKind::function;
  std::vector<Frame> lines;  // Those on which it is replaced.
  // Of the launch, for divisors: the bytes of each argument that is a value, and its sizes.
  std::vector<std::string> arguments;
  std::array<std::uint64_t, 3> global_size{};
  std::array<std::uint32_t, 3> group_size{};
};

struct BuildRequest {
  Target target;
  BuildGoal goal = BuildGoal::executable;
  std::vector<SourceUnit> units;
  std::string link_options;
  bool for_checks = false;  // Optimise lightly, so that faults stay where the source has them.
  // These two add to that.
  bool checks_values = false;
  bool for_debugger = false;
  Rewrite rewrite;
};

enum class BuildStatus : std::uint8_t { built, bad_options, failed };

struct BuildResult {
  BuildStatus status = BuildStatus::failed;
  std::string log;
  // For each unit, the files found on disk. A cached result holds only while they are unchanged,
  // and while nothing has appeared at the paths that were searched in vain.
  std::vector<std::vector<SourceFile>> included_files;
  std::vector<std::string> missing_paths;
  // What -save-temps asks for: the start of the files' paths, and each file by its extension.
  std::string temporaries_prefix;
  std::vector<SourceFile> temporaries;
  Program program;
};

// The card cannot run the program. The stack is empty when no one line is the cause.
class BuildError : public std::runtime_error {
 public:
  explicit BuildError(const std::string& message, Stack stack = {})
      : std::runtime_error(message), stack_(std::move(stack)) {}
  // For code that does not have the kernel's table. Its caller turns the site into a stack.
  BuildError(const std::string& message, SiteId site) : std::runtime_error(message), site_(site) {}

  const Stack& stack() const { return stack_; }
  SiteId site() const { return site_; }

 private:
  Stack stack_;
  SiteId site_ = SiteId::none;
};

using support::DecodeError;

// This encoding follows the structs' layout, so only the build of clscope that wrote it may read
// it.
std::string encode(const BuildRequest& request);
std::string encode(const BuildResult& result);
BuildRequest decode_request(std::string_view bytes);
BuildResult decode_result(std::string_view bytes);

}  // namespace clscope::program
