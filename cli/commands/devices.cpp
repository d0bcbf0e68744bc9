// clscope devices and clscope keys.
#include <fmt/format.h>

#include "arch/catalogue.h"
#include "arch/keys.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "sim/analysis/device_record.h"

namespace clscope::cli {
namespace {

// Several words are one query if that finds anything, as in: clscope devices HD 5870
std::vector<arch::Device> search(const Arguments& arguments) {
  const std::string query = fmt::format("{}", fmt::join(arguments.words, " "));
  std::vector<arch::Device> found = arch::search_devices(query);
  if (!arguments.settings.changes.empty()) {
    for (arch::Device& card : found)
      card = arch::load_device(card.product, arguments.settings.changes);
  }
  return found;
}

}  // namespace

int devices(const Arguments& arguments) {
  check_outputs(arguments);
  std::vector<arch::Device> cards;
  if (!arguments.has("device")) cards = search(arguments);
  const bool are_named = cards.empty();
  if (are_named) {
    std::vector<std::string> names = arguments.all("device");
    names.insert(names.end(), arguments.words.begin(), arguments.words.end());
    for (const std::string& name : names)
      cards.push_back(arch::load_device(name, arguments.settings.changes));
  }
  if (arguments.has("toml")) {
    if (cards.size() != 1)
      throw UsageError(fmt::format("--toml prints one card, and {} match", cards.size()));
    print(arch::resolved_toml(cards.front()));
    return 0;
  }
  const bool sheets = are_named || cards.size() == 1;
  results::DeviceList list;
  for (const arch::Device& card : cards)
    list.devices.push_back(sim::analysis::device_record(card, sheets));
  publish(std::move(list), arguments);
  return 0;
}

int keys(const Arguments& /*arguments*/) {
  print(arch::key_reference());
  return 0;
}

}  // namespace clscope::cli
