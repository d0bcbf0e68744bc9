// What the executor asks `clscope-compile --host-code` to compile, and the answer.
//
// The executor cuts a kernel's blocks into fragments. Each becomes a function that takes the place
// of the fragment's steps: it has a handler's signature, uses the interpreter's register file, and
// ends by jumping to the next step. It works through the wave in chunks of 8 to 32 lanes, with a
// chunk's values in the host's registers. It makes no access that it has not checked. Where a check
// fails, it hands that chunk and those after it to the interpreter, which alone reports errors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "program/host_isa.h"
#include "program/wave_code.h"

namespace clscope::program {

inline constexpr const char* kHostCodeOption = "--host-code";
// The bitcode of the operations that take more than an instruction, in the helper's folder.
inline constexpr const char* kHostMathsFile = "host_maths.bc";

// Host code may touch this much beyond either end of local memory, for lanes that are not active.
inline constexpr unsigned kLocalMarginBytes = 1024;

// How a value is known to differ between lanes. In each aligned run of `span` lanes, it grows by
// `stride` from lane to lane, and by `group_stride` more from one packed group to the next.
struct LaneForm {
  std::uint32_t span = 1;  // A power of two. 1 says nothing.
  std::int64_t stride = 0;
  std::int64_t group_stride = 0;
  std::uint32_t zero_bits = 0;  // How many of its lowest bits are 0, whatever the span.
};

struct HostValue {
  Value value;
  bool varies = false;
  std::uint32_t slot = 0;  // Its byte offset in the register file.
  LaneForm form;
};

// A load or store has the operands base, inner and index, and then its data. A lane's address is
//   base + extend(index + inner) * scale + constant
struct HostAccess {
  Access access;
  std::uint32_t region = 0;
  bool is_signed = true;
  std::int64_t scale = 1;
  std::uint64_t constant = 0;
  // Of the region, if it is a variable, and so the same in every launch. Otherwise the size is 0.
  std::uint64_t known_start = 0;
  std::uint64_t known_size = 0;
};

// A phi takes its value.
struct HostMove {
  ValueId phi = kNone;
  ValueId value = kNone;
  bool if_true = true;     // The edge of the branch that it is on.
  bool is_masked = false;  // Only the lanes on that edge may change.
  bool goes_back = false;  // To the start of a loop.
};

struct HostFragment {
  bool may_lack_lanes = true;  // Otherwise it is rare for any of a wave's lanes to be inactive.
  std::vector<Instruction> instructions;
  std::vector<ValueId> results;  // The values that later steps read.
  std::vector<HostMove> moves;
  ValueId condition = kNone;  // Of the branch, if the fragment ends with one.
  std::vector<std::uint32_t>
      masks;  // The slots of the masks that it writes, as the fallback wants.
};

// The offsets and sizes, in bytes, that host code needs of the executor's structs.
struct HostLayout {
  std::uint32_t step_bytes = 0;
  std::uint32_t step_fallback = 0;
  std::uint32_t wave_regions = 0;
  std::uint32_t wave_local_memory = 0;
  std::uint32_t wave_private_memory = 0;
  std::uint32_t wave_local_ids = 0;
  std::uint32_t wave_group_id = 0;
  std::uint32_t wave_wrote_global = 0;
  std::uint32_t region_bytes = 0;
  std::uint32_t region_start = 0;
  std::uint32_t region_size = 0;
  std::uint32_t region_writable_size = 0;
  std::uint32_t region_to_device = 0;
};

struct HostPlan {
  HostIsa isa = HostIsa::portable;
  std::uint32_t processor = 0;     // Its model, for which the code is tuned.
  std::uint32_t lanes = 0;         // The most that a wave uses.
  std::uint32_t packed_items = 0;  // In each group, if a wave holds several.
  std::uint32_t condition_slot = 0;
  std::uint32_t handover_slot = 0;  // See the executor's Fallback.
  HostLayout layout;
  std::vector<HostValue> values;
  std::vector<HostAccess> accesses;
  std::vector<HostFragment> fragments;
};

// Code and its constants, which run at any address that starts a page.
struct HostCode {
  std::string bytes;
  std::vector<std::uint32_t> entries;  // By fragment.
};

// Only the build of clscope that wrote these bytes may read them. Decoding throws DecodeError.
std::string encode(const HostPlan& plan);
std::string encode(const HostCode& code);
HostPlan decode_host_plan(std::string_view bytes);
HostCode decode_host_code(std::string_view bytes);

}  // namespace clscope::program
