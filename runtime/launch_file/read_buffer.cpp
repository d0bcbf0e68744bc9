#include <fmt/core.h>

#include <cmath>

#include "runtime/launch_file/parts.h"
#include "runtime/launch_file/vocabulary.h"
#include "support/text.h"

namespace clscope::launch_file {
namespace {

using Kind = DataSource::Kind;

constexpr Number kMostBytes = 0x1p36L;

std::vector<std::string> with_data_keys(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"fill", "range", "random", "values", "file", "format", "array", "column",
                           "skip_rows", "decimal", "separator"});
  return keys;
}

DataSource read_data(const Node& table) {
  DataSource source{.place = table.place()};
  const auto pick = [&](const char* key, Kind kind) {
    const Node value = table[key];
    if (!value) return value;
    if (source.kind != Kind::none)
      value.fail("only one of fill, range, random, values and file can give the data");
    source.kind = kind;
    source.place = value.place();
    return value;
  };
  if (const Node fill = pick("fill", Kind::fill)) source.values = fill.numbers();
  if (const Node values = pick("values", Kind::values)) source.values = values.numbers();
  if (const Node range = pick("range", Kind::range)) {
    range.allow_only({"start", "step"});
    source.values = {range["start"].number_or(0), range["step"].number_or(1)};
  }
  if (const Node random = pick("random", Kind::random)) {
    random.allow_only({"seed", "min", "max"});
    source.values = {random["min"].number_or(NAN), random["max"].number_or(NAN)};
    if (random["seed"]) source.seed = random["seed"].whole(0);
  }
  if (const Node file = pick("file", Kind::file)) source.path = file.path();
  if (table["format"]) source.format = table["format"].choice(kFileFormats).value;
  if (table["array"]) source.array = table["array"].text();
  if (table["column"]) source.csv.column = table["column"].spelling();
  if (table["skip_rows"]) source.csv.skip_rows = table["skip_rows"].whole(0);
  if (table["decimal"]) source.csv.decimal = table["decimal"].choice(kDecimalMarks).value;
  if (table["separator"]) source.csv.separator = table["separator"].choice(kSeparators).value;
  return source;
}

// Tells a file's name from an expression, in which a point is followed by a digit.
bool names_a_file(const std::string& text) {
  const std::string extension = std::filesystem::path(text).extension();
  return extension.size() > 2 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0;
}

// The value of `expect` is a number, a list, a file's name, or a table with the keys that give a
// buffer's data.
DataSource read_expected(const Node& expect) {
  if (expect.is_table()) {
    expect.allow_only(with_data_keys({}));
    DataSource source = read_data(expect);
    if (source.kind == Kind::none)
      expect.fail("'expect' needs one of fill, range, random, values and file");
    return source;
  }
  if (expect.is_text() && names_a_file(expect.text())) {
    return {.kind = Kind::file, .place = expect.place(), .path = expect.path()};
  }
  return {.kind = expect.is_list() ? Kind::values : Kind::fill,
          .place = expect.place(),
          .values = expect.numbers()};
}

Buffer read_memory(const Node& table, std::vector<std::string> own_keys) {
  own_keys.insert(own_keys.end(), {"access", "memory", "address", "expect", "tolerance", "save"});
  table.allow_only(with_data_keys(std::move(own_keys)));
  Buffer buffer{.name = table.key(), .place = table.place(), .data = read_data(table)};
  if (table["access"]) buffer.access = table["access"].choice(kAccesses).value;
  if (table["memory"]) buffer.in_host_memory = table["memory"].choice(kIsHostMemory).value;
  if (table["address"]) buffer.address = table["address"].whole(0);
  if (table["expect"]) buffer.expected = read_expected(table["expect"]);
  buffer.tolerance = table["tolerance"].number_or(0);
  if (table["save"]) buffer.save = table["save"].path();
  return buffer;
}

void check_size(const Buffer& buffer, const Node& table) {
  const ElementType type = buffer.type.value_or(ElementType());
  Number bytes = type.bytes * type.stored_components();
  for (const std::size_t side : buffer.shape) bytes *= side;
  if (bytes > kMostBytes)
    table.fail(
        fmt::format("'{}' has {} bytes, over the limit of 64 GiB", buffer.name, to_text(bytes)));
}

}  // namespace

ElementType read_type(const Node& place, const std::string& name) {
  const std::optional<ElementType> type = ElementType::named(support::lower_case(name));
  if (!type)
    place.fail("'" + name +
               "' is not one of OpenCL C's scalar or vector types, such as uint or float4");
  return *type;
}

Buffer read_buffer(const Node& table) {
  Buffer buffer = read_memory(table, {"type", "count", "svm", "host_address"});
  if (table["type"]) buffer.type = read_type(table["type"], table["type"].text());
  if (table["count"]) buffer.shape = table["count"].sizes(1);
  if (const Node svm = table["svm"]) {
    buffer.svm = svm.choice(kSvmKinds).value;
    if (table["memory"])
      table["memory"].fail("'svm' decides where the buffer lives; leave out 'memory'");
  }
  if (const Node address = table["host_address"]) {
    if (buffer.svm == Svm::none) address.fail("only a buffer with 'svm' has a 'host_address'");
    buffer.host_address = address.whole(1);
  }
  check_size(buffer, table);
  return buffer;
}

Buffer read_image(const Node& table) {
  Buffer image = read_memory(table, {"kind", "size", "order", "channel"});
  const std::vector<std::size_t> size = table["size"].sizes(1);
  const ImageKindWord& kind =
      table["kind"] ? table["kind"].choice(kImageKinds) : kImageKinds.at(size.size() - 1);
  if (size.size() != kind.sizes)
    table["size"].fail(fmt::format("an image of kind {} has {} sizes", kind.name, kind.sizes));
  image.shape.assign(size.rbegin(), size.rend());

  const ChannelTypeWord& channel =
      table["channel"] ? table["channel"].choice(kChannelTypes) : kChannelTypes[0];
  const runtime::ImageFormat format{
      table["order"] ? table["order"].choice(kChannelOrders).value : CL_RGBA, channel.value};
  if (!runtime::is_supported(format))
    table.fail("the cards have no image format of this order and channel");
  image.image = {kind.value, format};
  image.type = ElementType::named(channel.element);
  image.type->components = runtime::pixel_bytes(format) / image.type->bytes;
  check_size(image, table);
  return image;
}

}  // namespace clscope::launch_file
