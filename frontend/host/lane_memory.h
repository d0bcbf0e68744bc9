// Moves a chunk's values to and from addresses that have been checked.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "frontend/host/values.h"

namespace clscope::frontend::host {

// Lane l is at start + l * stride, or if there are indices at start + indices[l] * stride.
struct LaneAddresses {
  llvm::Value* start = nullptr;
  std::int64_t stride = 0;
  llvm::Value* indices = nullptr;  // Of 31 bits.
};

using Elements = llvm::SmallVector<llvm::Value*, 4>;

// Loads for inactive lanes too, so their addresses must be readable.
Elements load_lanes(Values& values, const LaneAddresses& from, unsigned element_bytes,
                    unsigned count);

// With `may_rewrite`, it may read an inactive lane's bytes and write them back.
void store_lanes(Values& values, const LaneAddresses& to, unsigned element_bytes,
                 const Elements& elements, bool may_rewrite);

}  // namespace clscope::frontend::host
