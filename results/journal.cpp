#include "results/journal.h"

#include <fmt/core.h>

#include <fstream>

#include "results/json/reader.h"
#include "results/json/writer.h"

namespace clscope::results {

std::string journal_line(const JournalEntry& entry) {
  return fmt::format("{} {}\n", entry.index(), to_json(entry));
}

void read_journal(const std::string& path, const std::function<void(JournalEntry)>& on_entry) {
  const std::size_t advice = JournalEntry(Advice()).index();
  for (const bool wants_advice : {true, false}) {
    std::ifstream journal(path);
    std::size_t kind = 0;
    for (std::string line; journal >> kind && std::getline(journal, line) && !journal.eof();) {
      if ((kind == advice) == wants_advice) on_entry(parse_journal_entry(kind, line, path));
    }
  }
}

}  // namespace clscope::results
