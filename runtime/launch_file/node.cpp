#include "runtime/launch_file/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "support/served_folder.h"
#include "support/spelling.h"
#include "support/text.h"

namespace clscope::launch_file {

toml::table parse_toml(std::string_view text, const std::string& path) {
  constexpr std::size_t kDeepestKey = 256;
  // toml++ limits how deeply values nest but not dotted keys, so a long key could overflow its
  // stack.
  std::size_t dots = 0;
  for (const char each : text) {
    dots = each == '\n' || each == ',' ? 0 : dots + (each == '.' ? 1 : 0);
    if (dots > kDeepestKey)
      throw LaunchError(fmt::format("{}: a key has over {} parts", path, kDeepestKey));
  }
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    throw LaunchError(
        fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

Node::Node(const toml::node* node, std::string key, std::size_t line, const Origin& origin)
    : node_(node),
      key_(std::move(key)),
      line_(node != nullptr ? node->source().begin.line : line),
      origin_(&origin) {}

std::string Node::place() const {
  return fmt::format("{}:{}", origin_->path, std::max<std::size_t>(line_, 1));
}

void Node::fail(const std::string& reason) const { throw LaunchError(place() + ": " + reason); }

void Node::expect(const char* what) const {
  fail(fmt::format("'{}' {} {}", key_, node_ == nullptr ? "is missing; it is" : "must be", what));
}

Node Node::operator[](std::string_view key) const {
  const toml::node* found = nullptr;
  if (is_table()) {
    for (const auto& [name, value] : *node_->as_table()) {
      if (support::lower_case(name.str()) != key) continue;
      if (found != nullptr) fail(fmt::format("'{}' is given twice", key));
      found = &value;
    }
  }
  return {found, std::string(key), line_, *origin_};
}

void Node::allow_only(const std::vector<std::string>& keys) const {
  for (const Node& member : members()) {
    if (std::ranges::count(keys, support::lower_case(member.key_)) > 0) continue;
    member.fail(fmt::format("'{}' is not a key here.{} The keys are: {}", member.key_,
                            support::suggestion(member.key_, keys), fmt::join(keys, ", ")));
  }
}

std::vector<Node> Node::members() const {
  if (node_ == nullptr) return {};
  if (!is_table()) expect("a table");
  std::vector<Node> all;
  for (const auto& [name, value] : *node_->as_table())
    all.emplace_back(&value, std::string(name.str()), line_, *origin_);
  std::ranges::sort(all, {}, [](const Node& each) {
    return std::pair(each.line_, each.node_->source().begin.column);
  });
  return all;
}

std::vector<Node> Node::items() const {
  if (node_ == nullptr) return {};
  if (!is_list()) return {*this};
  std::vector<Node> all;
  for (const toml::node& item : *node_->as_array()) all.emplace_back(&item, key_, line_, *origin_);
  return all;
}

std::string Node::text() const {
  if (!is_text()) expect("text in quotes");
  return node_->as_string()->get();
}

std::string Node::path() const {
  const std::filesystem::path path = std::filesystem::path(origin_->path).parent_path() / text();
  if (!support::is_served(path)) fail("'" + text() + "' is outside the folder that is served");
  return path;
}

std::string Node::spelling() const {
  if (is_text()) return text();
  if (node_ != nullptr && node_->is_floating_point())
    return fmt::format("{:#}", node_->as_floating_point()->get());
  return to_text(number(), {'i', 8});
}

bool Node::is_true() const { return number_or(0) != 0; }

Number Node::number() const {
  if (node_ != nullptr && node_->is_integer()) return node_->as_integer()->get();
  if (node_ != nullptr && node_->is_floating_point()) return node_->as_floating_point()->get();
  if (node_ != nullptr && node_->is_boolean()) return node_->as_boolean()->get() ? 1 : 0;
  if (!is_text()) expect("a number, or an expression in quotes");
  try {
    return evaluate(text(), origin_->defines);
  } catch (const LaunchError& error) {
    fail(error.what());
  }
}

std::vector<Number> Node::numbers() const {
  std::vector<Number> all;
  for (const Node& item : items()) {
    const std::vector<Number> more = item.is_list() ? item.numbers() : std::vector{item.number()};
    all.insert(all.end(), more.begin(), more.end());
  }
  if (all.empty()) expect("a number or a list of numbers");
  return all;
}

std::size_t Node::whole(std::size_t least) const {
  constexpr Number kMost = 0x1p48L;
  const Number value = number();
  if (!(value >= least && value <= kMost) || value != std::floor(value)) {
    fail(fmt::format("'{}' is {}, but must be a whole number from {} to 2^48", key_, to_text(value),
                     least));
  }
  return static_cast<std::size_t>(value);
}

std::vector<std::size_t> Node::sizes(std::size_t least) const {
  std::vector<std::size_t> all;
  for (const Node& item : items()) all.push_back(item.whole(least));
  if (all.empty() || all.size() > 3) expect("a list of one to three sizes");
  return all;
}

std::size_t Node::choose(const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, support::lower_case(text()), support::lower_case);
  if (found == names.end())
    fail(fmt::format("'{}' is '{}', but must be one of: {}", key_, text(), fmt::join(names, ", ")));
  return found - names.begin();
}

}  // namespace clscope::launch_file
