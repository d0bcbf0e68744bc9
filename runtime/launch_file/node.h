// A TOML value of a launch file. It knows its file and line, for messages, and evaluates
// expressions where a number is expected.
#pragma once

#include <toml++/toml.h>

#include <initializer_list>
#include <span>
#include <vector>

#include "runtime/launch_file/expression.h"

namespace clscope::launch_file {

// Throws LaunchError, which names the path and the line.
toml::table parse_toml(std::string_view text, const std::string& path);

struct Origin {
  std::string path;
  Defines defines;
};

class Node {
 public:
  Node(const toml::node* node, std::string key, std::size_t line, const Origin& origin);

  explicit operator bool() const { return node_ != nullptr; }
  bool is_table() const { return node_ != nullptr && node_->is_table(); }
  bool is_list() const { return node_ != nullptr && node_->is_array(); }
  bool is_text() const { return node_ != nullptr && node_->is_string(); }
  const std::string& key() const { return key_; }
  std::string place() const;  // "file.toml:12"
  [[noreturn]] void fail(const std::string& reason) const;

  // Keys match in any letter case. The result is false when there is none.
  Node operator[](std::string_view key) const;
  void allow_only(const std::vector<std::string>& keys) const;
  std::vector<Node> members() const;  // In the file's order.
  std::vector<Node> items() const;    // A value that is not a list counts as a list of one.

  // Each rejects a missing value, or one of another kind.
  std::string text() const;
  std::string path() const;      // Resolved against the launch file's folder.
  std::string spelling() const;  // A number, a boolean or text, written as a macro's value.
  bool is_true() const;
  Number number() const;
  Number number_or(Number otherwise) const { return *this ? number() : otherwise; }
  std::vector<Number> numbers() const;
  std::size_t whole(std::size_t least) const;
  std::vector<std::size_t> sizes(std::size_t least) const;  // One to three whole numbers.

  // The entry of `table` whose `name` is this text, in any letter case.
  template <class Table>
  const auto& choice(const Table& table) const {
    std::vector<std::string> names;
    names.reserve(table.size());
    for (const auto& entry : table) names.emplace_back(entry.name);
    return table[choose(names)];
  }

 private:
  std::size_t choose(const std::vector<std::string>& names) const;
  [[noreturn]] void expect(const char* what) const;

  const toml::node* node_;
  std::string key_;
  std::size_t line_;
  const Origin* origin_;
};

}  // namespace clscope::launch_file
