// The journal through which the driver, inside a user's program, passes its records to the clscope
// command. Each entry is appended at once, so nothing is lost if the program dies. A line is the
// entry's index in JournalEntry, a space, and the entry as JSON.
#pragma once

#include <functional>

#include "results/document.h"

namespace clscope::results {

std::string journal_line(const JournalEntry& entry);

// Gives the advice first, which is written last. Ignores a last line that was cut short. Throws
// support::FileError.
void read_journal(const std::string& path, const std::function<void(JournalEntry)>& on_entry);

}  // namespace clscope::results
