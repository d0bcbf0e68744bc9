// The one reader of JSON. A field that a file lacks keeps its default, and one that this release
// does not know is kept, so that the writer gives it back.
//
// Each function throws support::FileError, which names `origin` and the line or the field.
#pragma once

#include "results/document.h"

namespace clscope::results {

// Every index in the document that it gives is valid.
Document parse_document(std::string_view text, const std::string& origin);
Document read_document(const std::string& path);

// `kind` is the entry's index in the variant.
JournalEntry parse_journal_entry(std::size_t kind, std::string_view text,
                                 const std::string& origin);
SweepPoint parse_sweep_point(std::string_view text, const std::string& origin);

}  // namespace clscope::results
