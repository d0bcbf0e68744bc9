#include "report/card_keys.h"

#include <stdexcept>

#include "arch/keys.h"
#include "results/json/writer.h"

namespace clscope::report {
namespace {

arch::Device blank_device;

std::string_view key_name(const void* member) {
  for (const arch::Key& key : arch::keys()) {
    const auto address = [](const auto* field) -> const void* { return field; };
    if (std::visit(address, key.field(blank_device)) == member) return key.name;
  }
  throw std::logic_error("a report reads a member of the device that is not a key");
}

}  // namespace

const arch::Device& kKey = blank_device;

results::Scalar CardKeys::value_of(const void* member) {
  if (!device_.sheet) return {};
  const std::string_view name = key_name(member);
  read_an_estimate_ |= std::ranges::count(device_.sheet->estimates, name) > 0;
  return device_.sheet->keys.value_of(name);
}

std::string CardKeys::text_of(const void* member) { return results::plain_text(value_of(member)); }

}  // namespace clscope::report
