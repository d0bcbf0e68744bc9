#include "cli/serve/launch_tree.h"

#include <fmt/format.h>

#include <sstream>

#include "results/json/writer.h"
#include "runtime/launch_file/launch_file.h"
#include "runtime/launch_file/node.h"
#include "support/text.h"

namespace clscope::cli::serve {
namespace {

using results::JsonWriter;
using results::UnknownJson;
using Members = results::Named<UnknownJson>;

// A JSON string is a TOML string too.
UnknownJson text_leaf(const std::string& text) {
  return {JsonWriter::text(JsonWriter::text(text))};
}

UnknownJson tree_of(const toml::node& node);

Members members_of(const toml::table& table) {
  std::vector<std::pair<std::string, const toml::node*>> in_order;
  for (const auto& [key, value] : table) in_order.emplace_back(key.str(), &value);
  std::ranges::sort(in_order, [](const auto& left, const auto& right) {
    return left.second->source().begin < right.second->source().begin;
  });
  Members members;
  for (const auto& [key, value] : in_order) members.emplace_back(key, tree_of(*value));
  return members;
}

UnknownJson tree_of(const toml::node& node) {
  if (const toml::table* table = node.as_table()) return {JsonWriter::text(members_of(*table))};
  if (const toml::array* list = node.as_array()) {
    std::vector<UnknownJson> items;
    for (const toml::node& item : *list) items.push_back(tree_of(item));
    return {JsonWriter::text(items)};
  }
  if (const auto* text = node.as_string()) return text_leaf(text->get());
  // toml++ would write 0.1 with 17 digits.
  if (const auto* number = node.as_floating_point()) {
    std::string digits = fmt::format("{}", number->get());
    if (digits.find_first_not_of("-0123456789") == std::string::npos) digits += ".0";
    return {JsonWriter::text(digits)};
  }
  std::ostringstream spelt;
  spelt << toml::toml_formatter(node);
  return {JsonWriter::text(spelt.str())};
}

}  // namespace

std::string launch_tree(std::string_view toml, const std::string& path, const SourceReader& read) {
  const toml::table document = launch_file::parse_toml(toml, path);
  const launch_file::Origin origin{path};
  const launch_file::Node top(&document, "the file", 1, origin);
  const launch_file::Node source = top["source"];
  if (!source && !top["code"]) top.fail("it has no 'source' or 'code' for the playground to edit");
  if (source && top["code"]) source.fail("give either 'source' or 'code'");
  Members members = members_of(document);
  for (auto& [key, value] : members) {
    key = support::lower_case(key);
    if (key != "source") continue;
    key = "code";
    value = text_leaf(read(source.text()));
  }
  if (source && !top["name"]) members.emplace_back("name", text_leaf(source.text()));
  return JsonWriter::text(members);
}

}  // namespace clscope::cli::serve
