// Records name each other by their position in the document's lists. A file from outside is checked
// once, so that the reports can trust those positions.
#pragma once

#include "results/document.h"

namespace clscope::results {

// Describes the first position that is outside its list. Empty if there is none.
std::string broken_reference(const Document& document);

}  // namespace clscope::results
