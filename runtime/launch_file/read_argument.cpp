#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "runtime/launch_file/parts.h"
#include "runtime/launch_file/vocabulary.h"

namespace clscope::launch_file {
namespace {

using Kind = Argument::Kind;

bool has_buffer(const std::vector<Buffer>& buffers, const std::string& name) {
  return std::ranges::count(buffers, name, &Buffer::name) > 0;
}

void pad_to(std::string& bytes, std::size_t alignment) {
  bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
}

// Lays out fields such as { int = 3 }, { float4 = [...] } and { struct = [...] } as OpenCL C does.
// A field with more numbers than its type has components is an array. Gives the struct's alignment.
std::size_t lay_out(const Node& fields, std::string& bytes) {
  std::size_t widest = 1;
  for (const Node& field : fields.items()) {
    if (!field.is_table() || field.members().size() != 1)
      field.fail("a field is a table of one type and its value, such as { int = 3 }");
    const Node value = field.members().front();
    std::string part;
    std::size_t alignment = 0;
    if (field["struct"]) {
      alignment = lay_out(value, part);
    } else {
      const ElementType type = read_type(value, value.key());
      const std::vector<Number> numbers = value.numbers();
      if (numbers.size() % type.components != 0)
        value.fail("the numbers do not fill a " + type.name());
      alignment = type.bytes * type.stored_components();
      part.resize(numbers.size() / type.components * alignment);
      try {
        for (std::size_t index = 0; index < numbers.size(); ++index) {
          type.store(
              &part[index / type.components * alignment + index % type.components * type.bytes],
              numbers[index]);
        }
      } catch (const LaunchError& error) {
        value.fail(error.what());
      }
    }
    pad_to(bytes, alignment);
    bytes += part;
    widest = std::max(widest, alignment);
  }
  pad_to(bytes, widest);
  return widest;
}

void read_table(const Node& value, const std::vector<Buffer>& buffers, Argument& argument) {
  if (const Node buffer = value["buffer"]) {
    value.allow_only({"buffer", "offset", "size"});
    argument.kind = Kind::buffer;
    argument.buffer = buffer.text();
    if (!has_buffer(buffers, argument.buffer))
      buffer.fail("there is no buffer '" + argument.buffer + "'");
    if (value["offset"]) argument.offset = value["offset"].whole(0);
    if (value["size"]) argument.size = value["size"].whole(1);
    return;
  }
  value.allow_only({"buffer", "local", "struct", "bytes", "sampler", "null"});
  if (value.members().size() != 1)
    value.fail("an argument's table has one of buffer, local, struct, bytes, sampler and null");
  argument.kind = Kind::bytes;
  if (value["local"]) {
    argument.kind = Kind::local;
    argument.size = value["local"].whole(1);
  } else if (value["struct"]) {
    lay_out(value["struct"], argument.bytes);
  } else if (value["bytes"]) {
    try {
      argument.bytes = boost::algorithm::unhex(value["bytes"].text());
    } catch (const boost::algorithm::hex_decode_error&) {
      value.fail("'bytes' must be pairs of hexadecimal digits");
    }
  } else if (const Node sampler = value["sampler"]) {
    sampler.allow_only({"normalized", "addressing", "filter"});
    argument.kind = Kind::sampler;
    argument.sampler = {
        sampler["normalized"].is_true(),
        sampler["addressing"] ? sampler["addressing"].choice(kAddressingModes).value
                              : CL_ADDRESS_CLAMP_TO_EDGE,
        sampler["filter"] ? sampler["filter"].choice(kFilterModes).value : CL_FILTER_NEAREST};
  } else {
    argument.kind = Kind::null;
  }
}

}  // namespace

Argument read_argument(const Node& value, const std::vector<Buffer>& buffers) {
  Argument argument{.place = value.place()};
  if (value.is_table()) {
    read_table(value, buffers, argument);
  } else if (value.is_text() && has_buffer(buffers, value.text())) {
    argument.kind = Kind::buffer;
    argument.buffer = value.text();
  } else {
    argument.numbers = value.numbers();
  }
  return argument;
}

}  // namespace clscope::launch_file
