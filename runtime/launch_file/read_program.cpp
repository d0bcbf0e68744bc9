#include <fmt/core.h>

#include "runtime/launch_file/parts.h"
#include "support/files.h"

namespace clscope::launch_file {
namespace {

// The compiler's name for the folder of the headers that clCompileProgram is given.
constexpr const char* kHeaderFolder = "/<headers>/";

std::string read_input(const Node& name, LaunchFile& file, decltype(support::read_file)& read) {
  file.input_files.push_back(name.path());
  try {
    return read(name.path(), program::kMostSourceBytes);
  } catch (const support::FileError& error) {
    name.fail(error.what());
  }
}

std::vector<program::SourceFile> read_headers(const Node& table, const std::string& folder,
                                              LaunchFile& file) {
  std::vector<program::SourceFile> headers;
  for (const Node& header : table.members()) {
    headers.push_back({header.key(), read_input(header, file, support::read_text)});
    file.files_by_name.emplace(folder + header.key(), header.path());
  }
  return headers;
}

program::SourceUnit read_source(const Node& table, const Origin& origin, LaunchFile& file) {
  const Node source = table["source"];
  program::SourceUnit unit;
  unit.name = source ? source.path() : origin.path + " (code)";
  unit.text = source ? read_input(source, file, support::read_text) : table["code"].text();
  for (const Node& option : table["options"].items()) unit.options += option.text() + " ";
  for (const auto& [name, value] : origin.defines)
    unit.options += "-D " + option_word(fmt::format("{}={}", name, value)) + " ";
  unit.headers = read_headers(table["headers"], kHeaderFolder, file);
  unit.included_files = read_headers(table["included"], "", file);
  unit.is_sealed = static_cast<bool>(table["included"]);
  const bool searches = !unit.is_sealed && unit.text.find("include") != std::string::npos;
  const std::filesystem::path folder = std::filesystem::path(unit.name).parent_path();
  if (searches) unit.options += include_option(folder);
  if (const Node name = table["name"]) {
    // Code that stands for a source in another folder finds the headers beside that source.
    const std::filesystem::path beside = std::filesystem::path(name.text()).parent_path();
    if (searches && !source && !beside.empty())
      unit.options += " " + include_option(folder / beside);
    file.files_by_name.emplace(name.text(), unit.name);
    unit.name = name.text();
  }
  return unit;
}

}  // namespace

void read_program(const Node& top, const Origin& origin, LaunchFile& file) {
  const Node binary = top["binary"];
  if (static_cast<int>(bool(top["source"])) + bool(top["code"]) + bool(binary) != 1) {
    top.fail(
        "a launch file needs one of source = \"FILE.cl\", code = '''...''' and binary = \"FILE\"");
  }
  if (top["program_address"]) file.program_address = top["program_address"].whole(0);
  if (binary) {
    for (const char* key : {"name", "headers", "included", "link", "link_options"}) {
      if (top[key]) top[key].fail(fmt::format("'{}' goes with a source, not with a binary", key));
    }
    file.source.name = binary.path();
    file.binary = read_input(binary, file, support::read_file);
    return;
  }
  file.source = read_source(top, origin, file);
  for (const Node& table : top["link"].items()) {
    table.allow_only({kKeysOfSource.begin(), kKeysOfSource.end()});
    if (bool(table["source"]) == bool(table["code"]))
      table.fail("a [[link]] table needs one of 'source' and 'code'");
    file.linked.push_back(read_source(table, origin, file));
  }
  for (const Node& option : top["link_options"].items()) file.link_options += option.text() + " ";
}

}  // namespace clscope::launch_file
