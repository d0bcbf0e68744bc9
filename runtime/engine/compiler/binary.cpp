#include "runtime/engine/compiler/binary.h"

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <cstring>

namespace clscope::runtime {
namespace {

using program::DecodeError;

// A binary is the magic, the version, the build's goal, the fields in the order of visit(), and the
// CRC-32 of all that. Numbers have 32 bits, and a string or a list starts with its length.
// Version 2 added SourceUnit::is_sealed.
constexpr std::string_view kMagic = "\177clscope";
constexpr std::uint32_t kVersion = 2;

std::uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

struct Writer {
  void number(std::uint32_t value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void flag(bool value) { number(value ? 1 : 0); }
  void text(const std::string& value) {
    number(value.size());
    bytes += value;
  }
  template <class Item, class Each>
  void list(const std::vector<Item>& items, const Each& each) {
    number(items.size());
    for (const Item& item : items) each(item);
  }

  std::string bytes;
};

struct Reader {
  std::string_view take(std::size_t size) {
    if (size > rest.size()) throw DecodeError("it ends too early");
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }
  std::uint32_t number() {
    std::uint32_t value = 0;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  void flag(bool& value) { value = number() != 0; }
  void text(std::string& value) { value = take(number()); }
  template <class Item, class Each>
  void list(std::vector<Item>& items, const Each& each) {
    for (std::uint32_t left = number(); left > 0; --left) each(items.emplace_back());
  }

  std::string_view rest;
};

template <class Stream, class Request>
void visit(Stream& stream, Request& request, std::uint32_t version) {
  const auto file = [&](auto& each) {
    stream.text(each.name);
    stream.text(each.text);
  };
  stream.text(request.link_options);
  stream.list(request.units, [&](auto& unit) {
    file(unit);
    stream.text(unit.options);
    stream.list(unit.headers, file);
    stream.list(unit.included_files, file);
    if (version >= 2) stream.flag(unit.is_sealed);
  });
}

}  // namespace

std::string write_binary(const program::BuildRequest& request) {
  Writer writer{std::string(kMagic)};
  writer.number(kVersion);
  writer.number(static_cast<std::uint32_t>(request.goal));
  visit(writer, request, kVersion);
  writer.number(checksum(writer.bytes));
  return std::move(writer.bytes);
}

program::BuildRequest read_binary(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw DecodeError("it was not made by clscope");
  Reader reader{bytes.substr(kMagic.size())};
  const std::uint32_t version = reader.number();
  if (version == 0 || version > kVersion) {
    throw DecodeError(
        fmt::format("it has format {}, and this release reads 1 to {}", version, kVersion));
  }
  program::BuildRequest request;
  const std::uint32_t goal = reader.number();
  request.goal = static_cast<program::BuildGoal>(goal);
  visit(reader, request, version);
  const std::uint32_t expected = checksum(bytes.substr(0, bytes.size() - reader.rest.size()));
  if (reader.number() != expected || request.units.empty() ||
      goal > static_cast<std::uint32_t>(program::BuildGoal::executable)) {
    throw DecodeError("it is damaged");
  }
  return request;
}

}  // namespace clscope::runtime
