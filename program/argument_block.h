// The layout of a kernel's argument block after its parameters, and of the other values that
// compiled code and the executor must agree on.
#pragma once

#include <cstdint>

namespace clscope::program {

// Offsets from Kernel::hidden_arguments_offset. They are those of AMD's code object v5 and of the
// HSA dispatch packet, because LLVM's passes read some of them.
namespace hidden {
inline constexpr std::uint32_t kFullGroups = 0;      // 3 x 32 bits
inline constexpr std::uint32_t kGroupSize = 12;      // 3 x 16 bits
inline constexpr std::uint32_t kLastGroupSize = 18;  // 3 x 16 bits; 0 when groups are even
inline constexpr std::uint32_t kGlobalOffset = 40;   // 3 x 64 bits
inline constexpr std::uint32_t kDimensions = 64;     // 16 bits
inline constexpr std::uint32_t kPrintfBuffer = 72;   // 64 bits
inline constexpr std::uint32_t kDeviceQueue = 104;   // 64 bits
inline constexpr std::uint32_t kApertures = 192;  // Private, then local. GCN 2 to 4 read them here.
inline constexpr std::uint32_t kDispatchPacket = 256;
inline constexpr std::uint32_t kPacketGroupSize = kDispatchPacket + 4;  // 3 x 16 bits
inline constexpr std::uint32_t kPacketGridSize = kDispatchPacket + 12;  // 3 x 32 bits
inline constexpr std::uint32_t kBytes = kDispatchPacket + 64;
}  // namespace hidden

// What an image parameter points to. The first 32 bytes stand for the texture unit's descriptor.
struct ImageDescriptor {
  std::uint32_t parameter = 0;
  std::uint32_t unused[7]{};
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t depth = 0;
  std::uint32_t layers = 0;
  std::uint32_t channel_type = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t padding[2]{};
};

// A sampler is the sum of OpenCL C's CLK_ constants.
namespace sampler {
inline constexpr std::uint32_t kNormalized = 1;
inline constexpr std::uint32_t kAddressMask = 0xe;
inline constexpr std::uint32_t kAddressNone = 0;
inline constexpr std::uint32_t kClampToEdge = 2;
inline constexpr std::uint32_t kClamp = 4;
inline constexpr std::uint32_t kRepeat = 6;
inline constexpr std::uint32_t kMirroredRepeat = 8;
inline constexpr std::uint32_t kNearest = 0x10;
inline constexpr std::uint32_t kLinear = 0x20;
}  // namespace sampler

// The printf buffer starts with the offset of its next free byte and its size, 32 bits each.
inline constexpr std::uint32_t kPrintfHeaderBytes = 8;

// A pipe is this header, and then its packets. The counts never wrap.
struct PipeHeader {
  std::uint64_t packets_read = 0;
  std::uint64_t packets_written = 0;
  std::uint64_t capacity = 0;
  std::uint64_t padding[13]{};
};

// The high half of a generic pointer into local or private memory. No host address has these.
inline constexpr std::uint32_t kLocalAperture = 0xffff0001;
inline constexpr std::uint32_t kPrivateAperture = 0xffff0002;

}  // namespace clscope::program
