// Turns the offsets, origins, sizes and pitches of an API call into one of the engine's boxes.
// Each function rejects what the specification does not allow. A pitch of 0 means tightly packed.
#pragma once

#include "runtime/engine/memory/box.h"

namespace clscope::runtime::opencl {

Box buffer_range(const Ref<Memory>& buffer, std::size_t offset, std::size_t size);
Box buffer_box(const Ref<Memory>& buffer, const std::size_t* origin, const std::size_t* size,
               std::size_t row_pitch, std::size_t slice_pitch);
Box host_range(const void* host, std::size_t size);
Box host_box(const void* host, const std::size_t* origin, const std::size_t* size,
             std::size_t row_pitch, std::size_t slice_pitch);
Box image_box(const Ref<Memory>& image, const std::size_t* origin, const std::size_t* size);
// The host's side of a transfer to or from `image`. `size` is in bytes, rows and slices.
Box host_pixels(const void* host, const ImageLayout& image, const Size3& size,
                std::size_t row_pitch, std::size_t slice_pitch);

}  // namespace clscope::runtime::opencl
