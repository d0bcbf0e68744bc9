// A compiled program: what the compiler helper gives and the simulator runs.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "program/debug_info.h"
#include "program/machine_code.h"
#include "program/notification.h"
#include "program/variable.h"
#include "program/wave_code.h"

namespace clscope::program {

// A pipe, and a counter32_t, are bound as buffers; a queue_t, as 8 bytes that are not all zero.
enum class ParameterKind : std::uint8_t {
  value,
  global,
  constant,
  local,
  image,
  sampler,
  pipe,
  queue,
  counter
};
enum class ImageAccess : std::uint8_t { none, read_only, write_only, read_write };

struct Parameter {
  std::string name;
  std::string type_name;  // As clGetKernelArgInfo gives it: "float4*", "image2d_t".
  std::string base_type;  // The same with typedefs resolved.
  ParameterKind kind = ParameterKind::value;
  ImageAccess image_access = ImageAccess::none;
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
  std::uint32_t size = 0;    // Bytes in the argument block: what clSetKernelArg takes for a value.
  std::uint32_t offset = 0;  // In the argument block.
  std::uint32_t alignment = 1;              // Of what a __local pointer points to.
  std::uint32_t descriptor_offset = kNone;  // Of an image's descriptor, in the argument block.
  std::uint32_t line = 0;
};

enum class ObjectKind : std::uint8_t {
  parameter,       // What parameter `index` points to: a buffer, an image or __local memory.
  program_data,    // Program::data[index].
  local,           // A __local variable, at `offset` of the group's local memory.
  private_,        // A private variable that stayed in memory, at `offset` of the work-item's.
  argument_block,  // Structs passed by value and indexed at run time.
  printf_buffer,
  gds,  // A __gds variable, at `offset` of the GDS.
  device_queue,
};

// Something that accesses are checked against and traffic is charged to.
struct MemoryObject {
  ObjectKind kind = ObjectKind::parameter;
  Space space = Space::global;
  std::string name;
  std::uint32_t index = 0;
  std::uint32_t offset = 0;
  std::uint64_t size = 0;  // 0 where only the launch knows it.
};

// A pointer inside program data to other program data.
struct Relocation {
  std::uint64_t offset = 0;
  std::uint32_t target = 0;
  std::int64_t addend = 0;
};

// A program-scope variable or string.
struct ProgramData {
  std::string name;
  bool is_constant = true;
  std::uint32_t alignment = 1;
  std::string bytes;
  std::vector<Relocation> relocations;
  std::string symbol;  // Its name in the machine code.
};

struct PrintfValue {
  std::uint8_t element_bytes = 4;
  std::uint8_t count = 1;
  bool is_float = false;
};

// One call of printf. Its record in the buffer is its index plus 1, then its values, each padded
// to 4 bytes.
struct PrintfCall {
  std::string format;
  std::vector<PrintfValue> values;
  bool takes_format = false;  // The format is chosen at run time: the first value is its address.
};

// The variable that a `report` instruction blames.
struct Culprit {
  std::string name;
  SiteId read = SiteId::none;  // Where a buffer was read, if it is one that nothing had written.
};

// Something that the compiler did not do, and that the kernel's author can act on.
enum class RemarkKind : std::uint8_t { unroll_refused, other };

struct Remark {
  RemarkKind kind = RemarkKind::other;
  SiteId site = SiteId::none;
  std::string text;         // A sentence with the reason.
  std::uint32_t count = 0;  // The unroll count that was asked for; 0 for a full unroll.
};

// An operation that takes many instructions, and has a cheaper relative.
enum class CostlyKind : std::uint8_t { function, float_division, integer_division, wide_integer };

struct CostlyOperation {
  CostlyKind kind = CostlyKind::function;
  SiteId site = SiteId::none;
  std::string name;  // As the source has it: "sin", "%".
};

struct Kernel {
  std::string name;
  SiteId site = SiteId::none;  // Of its declaration, in code.sites.
  std::vector<Parameter> parameters;
  std::string attributes;                              // For CL_KERNEL_ATTRIBUTES.
  std::array<std::uint32_t, 3> required_group_size{};  // Zeros when the kernel names none.
  std::uint32_t max_group_size = 256;                  // What the compiler planned for.
  bool needs_uniform_groups = true;
  bool flushes_subnormals = false;  // Of single precision, as operands and as results.

  // The argument block holds the parameters, then the hidden arguments, then image descriptors.
  std::uint32_t hidden_arguments_offset = 0;
  std::uint32_t argument_block_bytes = 0;
  // What the wave code addresses. The card's own totals are in `resources`.
  std::uint32_t local_bytes = 0;
  std::uint32_t private_bytes = 0;
  // Its results may depend on the order of its groups: it uses a global atomic's result, a float
  // atomic, an exchange or volatile global memory.
  bool depends_on_group_order = false;
  // A loop polls global memory, so its groups may wait for each other.
  bool may_wait_for_other_groups = false;
  bool syncs_all_groups = false;  // It calls global_barrier, so all its groups must be resident.
  bool enqueues_kernels = false;
  // A block that another kernel enqueues. The host cannot name it, and it stands after those it
  // can.
  bool is_block = false;
  std::uint32_t gds_bytes = 0;  // Without counters.

  // It is instrumented for --check: local and private memory each have a twin, whose set bits mark
  // the uninitialised ones.
  bool has_shadow_memory = false;

  std::vector<Culprit> culprits;
  std::vector<Notification> notifications;
  std::vector<MemoryObject> objects;
  WaveCode code;
  MachineCode machine;
  Resources resources;
  std::vector<Variable> variables;
  std::vector<SpillSlot> spills;
  std::vector<Remark> remarks;
  std::vector<CostlyOperation> costly_operations;
  DebugInfo debug;  // Only if it was compiled for the debugger.
};

// Where the kernel is declared.
inline SourcePosition declaration_of(const Kernel& kernel) {
  return kernel.code.sites.position_of(kernel.site);
}

struct SourceFile {
  std::string name;
  std::string text;
};

struct Program {
  std::uint32_t wave_size = 64;
  std::vector<Kernel> kernels;
  std::vector<ProgramData> data;
  std::vector<PrintfCall> printf_calls;
  // The texts that Frame::header names: included files, and the units if there are several.
  std::vector<SourceFile> headers;
  std::vector<Macro> macros;  // Only if it was compiled for the debugger.
};

}  // namespace clscope::program
