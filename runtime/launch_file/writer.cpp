#include "runtime/launch_file/writer.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <span>
#include <sstream>

#include "runtime/launch_file/vocabulary.h"

// The text is laid out here, and not by toml++, which sorts keys and writes no comments.
namespace clscope::launch_file {
namespace {

std::string in_quotes(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

template <class Words, class Value>
std::string word_for(const Words& words, Value value) {
  return in_quotes(std::ranges::find(words, value, &Words::value_type::value)->name);
}

std::string list_of(const std::vector<std::size_t>& sizes) {
  return fmt::format("[{}]", fmt::join(sizes, ", "));
}

std::string source_keys(const SavedSource& source) {
  std::string text =
      fmt::format("source = {}\noptions = {}\n", in_quotes(source.file), in_quotes(source.options));
  if (!source.name.empty()) text += fmt::format("name = {}\n", in_quotes(source.name));
  return text;
}

std::string table_of(const std::string& name, const SavedSource::Files& files) {
  std::string text = fmt::format("\n[{}]\n", name);
  for (const auto& [known_as, file] : files)
    text += fmt::format("{} = {}\n", in_quotes(known_as), in_quotes(file));
  return text;
}

// `included` is written even if it is empty, because it keeps the compiler from searching the disk.
std::string header_tables(const SavedSource& source, const std::string& prefix) {
  if (source.headers.empty() && source.included.empty()) return "";
  return (source.headers.empty() ? "" : table_of(prefix + "headers", source.headers)) +
         table_of(prefix + "included", source.included);
}

std::string program_keys(const SavedProgram& program) {
  std::string text = source_keys(program.sources.front());
  if (!program.link_options.empty())
    text += fmt::format("link_options = {}\n", in_quotes(program.link_options));
  return text + fmt::format("program_address = {:#x}\n", program.address);
}

std::string program_tables(const SavedProgram& program) {
  std::string text = header_tables(program.sources.front(), "");
  for (const SavedSource& source : std::span(program.sources).subspan(1))
    text += "\n[[link]]\n" + source_keys(source) + header_tables(source, "link.");
  return text;
}

std::string value_of(const Argument& argument) {
  switch (argument.kind) {
    case Argument::Kind::numbers: return to_text(argument.numbers.at(0), {'i', 8});
    case Argument::Kind::buffer:
      if (argument.is_whole_buffer()) return in_quotes(argument.buffer);
      return fmt::format("{{ buffer = {}, offset = {}{} }}", in_quotes(argument.buffer),
                         argument.offset,
                         argument.size == 0 ? "" : fmt::format(", size = {}", argument.size));
    case Argument::Kind::local: return fmt::format("{{ local = {} }}", argument.size);
    case Argument::Kind::bytes: {
      const std::span bytes(reinterpret_cast<const std::uint8_t*>(argument.bytes.data()),
                            argument.bytes.size());
      return fmt::format("{{ bytes = \"{:02x}\" }}", fmt::join(bytes, ""));
    }
    case Argument::Kind::sampler:
      return fmt::format("{{ sampler = {{ normalized = {}, addressing = {}, filter = {} }} }}",
                         argument.sampler.normalized,
                         word_for(kAddressingModes, argument.sampler.addressing),
                         word_for(kFilterModes, argument.sampler.filter));
    case Argument::Kind::null: return "{ null = true }";
  }
  return {};
}

std::string launch_keys(const LaunchSpec& spec) {
  std::string text = fmt::format("kernel = {}\nglobal = {}\ngroup = {}\noffset = {}\nargs = [\n",
                                 in_quotes(spec.kernel), list_of(spec.global), list_of(spec.group),
                                 list_of(spec.offset));
  for (const Argument& argument : spec.arguments)
    text += fmt::format("  {},  # {}\n", value_of(argument), argument.name);
  return text + "]\n";
}

std::string image_keys(const runtime::ImageLayout& image) {
  std::vector<std::size_t> size = {image.extent[0]};
  if (image.has_rows()) size.push_back(image.extent[1]);
  if (image.has_slices()) size.push_back(image.extent[2]);
  return fmt::format("kind = {}\nsize = {}\norder = {}\nchannel = {}\n",
                     word_for(kImageKinds, image.type), list_of(size),
                     word_for(kChannelOrders, image.format.channel_order),
                     word_for(kChannelTypes, image.format.channel_type));
}

std::string buffer_keys(const ElementType& type) {
  return fmt::format("type = {}\n{}", in_quotes(type.name()),
                     type.kind == 'f' ? "tolerance = 1e-3\n" : "");
}

std::string table_of(const SavedBuffer& buffer) {
  std::string text =
      fmt::format("\n[{}.{}]\n{}address = {:#x}\nfile = {}\nformat = \"raw\"\n",
                  buffer.image ? "images" : "buffers", in_quotes(buffer.name),
                  buffer.image ? image_keys(*buffer.image) : buffer_keys(buffer.type),
                  buffer.address, in_quotes(buffer.data_file));
  if (buffer.is_read_only)
    text += fmt::format("access = {}\n", word_for(kAccesses, Access::read_only));
  if (buffer.svm != Svm::none) {
    text += fmt::format("svm = {}\nhost_address = {:#x}\n", word_for(kSvmKinds, buffer.svm),
                        buffer.host_address);
  } else if (buffer.in_host_memory) {
    text += fmt::format("memory = {}\n", word_for(kIsHostMemory, true));
  }
  if (!buffer.expected_file.empty())
    text += fmt::format("expect = {{ file = {}, format = \"raw\" }}\n",
                        in_quotes(buffer.expected_file));
  return text;
}

}  // namespace

std::string to_toml(const SavedLaunch& launch) {
  std::string text =
      fmt::format("format = {}\ndevice = {}\n{}{}", kLaunchFormat, in_quotes(launch.device),
                  program_keys(launch.program), launch_keys(launch.spec));
  text += program_tables(launch.program);
  for (const SavedBuffer& buffer : launch.buffers) text += table_of(buffer);
  return text;
}

}  // namespace clscope::launch_file
