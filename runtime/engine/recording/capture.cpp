#include "runtime/engine/recording/capture.h"

#include <fmt/format.h>

#include <algorithm>

#include "arch/catalogue.h"
#include "report/json.h"
#include "runtime/engine/compiler/binary.h"
#include "runtime/launch_file/vocabulary.h"
#include "runtime/opencl/memory/region.h"
#include "runtime/opencl/platform/platform.h"
#include "support/files.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

// JSON's strings are TOML's too.
std::string toml_text(std::string_view text) { return report::to_text(report::json::string(text)); }

std::string word_for(std::span<const Named> names, cl_uint value) {
  return toml_text(std::ranges::find(names, value, &Named::value)->name);
}

// Results of floats get a tolerance, since another card may round them otherwise.
std::string buffer_keys(const Memory& buffer, const program::Parameter& parameter) {
  for (const auto& [type, bytes] :
       {std::pair("float", 4U), {"double", 8U}, {"int", 4U}, {"uint", 4U}}) {
    if (!parameter.base_type.starts_with(type) || buffer.size % bytes != 0) continue;
    const bool is_real = !std::string_view(type).ends_with("int");
    return fmt::format("type = \"{}\"\n{}", type, is_real ? "tolerance = 1e-3\n" : "");
  }
  return "type = \"uchar\"\n";
}

std::string image_keys(const ImageLayout& image) {
  std::vector<std::size_t> size = {image.extent[0]};
  if (image.has_rows()) size.push_back(image.extent[1]);
  if (image.has_slices()) size.push_back(image.extent[2]);
  return fmt::format("kind = {}\nsize = [{}]\norder = {}\nchannel = {}\n",
                     word_for(kImageKinds, image.type), fmt::join(size, ", "),
                     word_for(kChannelOrders, image.format.image_channel_order),
                     word_for(kChannelTypeNames, image.format.image_channel_data_type));
}

void save(const fs::path& path, const Memory& memory) {
  support::OutputFile file(path);
  const auto* bytes = reinterpret_cast<const char*>(memory.data());
  if (const std::optional<ImageLayout>& image = memory.image) {
    for (std::size_t z = 0; z < image->extent[2]; ++z) {
      for (std::size_t y = 0; y < image->extent[1]; ++y) {
        file.write({bytes + z * image->slice_pitch + y * image->row_pitch,
                    image->extent[0] * image->pixel_bytes});
      }
    }
  } else {
    file.write({bytes, memory.size});
  }
  file.commit();
}

std::string save_program(const program::BuildRequest& request, const fs::path& folder) {
  const program::SourceUnit& unit = request.units.front();
  support::write_file(folder / "source.cl", unit.text);
  if (request.units.size() == 1 && unit.headers.empty() && unit.included_files.empty()) {
    return fmt::format("source = \"source.cl\"\noptions = {}\n", toml_text(unit.options));
  }
  support::write_file(folder / "program.bin", write_binary(request));
  return "binary = \"program.bin\"  # It holds source.cl with its headers and the sources linked "
         "to it.\n";
}

std::string save_device(const arch::Device& card, const fs::path& folder) {
  const bool is_changed = std::ranges::any_of(card.provenance, [](const auto& entry) {
    return entry.second.kind == arch::Provenance::Kind::user;
  });
  if (is_changed) support::write_file(folder / "device.toml", arch::resolved_toml(card));
  return fmt::format("device = {}\n", toml_text(is_changed ? "device.toml" : card.product));
}

// An earlier capture is never overwritten.
fs::path new_folder(const std::string& name) {
  const fs::path parent = platform().settings.capture;
  fs::create_directories(parent);
  fs::path folder = parent / name;
  for (unsigned copy = 2; !fs::create_directory(folder); ++copy)
    folder = parent / fmt::format("{}.{}", name, copy);
  return folder;
}

}  // namespace

std::string Capture::describe_argument(const Event& event, std::size_t index, Pending& pending) {
  const KernelLaunch& work = *event.command.launch;
  const sim::Argument& argument = work.launch.arguments[index];
  const program::Parameter& parameter = work.kernel().parameters[index];
  if (const auto* value = std::get_if<sim::ValueBytes>(&argument)) {
    const std::span bytes(reinterpret_cast<const std::uint8_t*>(value->data()), value->size());
    if (parameter.base_type == "int" || parameter.base_type == "uint") {
      std::uint32_t number = 0;
      std::memcpy(&number, bytes.data(), sizeof number);
      return parameter.base_type == "uint" ? std::to_string(number)
                                           : std::to_string(static_cast<std::int32_t>(number));
    }
    return fmt::format("{{ bytes = \"{:02x}\" }}", fmt::join(bytes, ""));
  }
  if (const auto* local = std::get_if<sim::LocalBytes>(&argument))
    return fmt::format("{{ local = {} }}", local->size);
  if (const auto* sampler = std::get_if<sim::SamplerBinding>(&argument)) {
    return fmt::format("{{ sampler = {{ normalized = {}, addressing = {}, filter = {} }} }}",
                       sampler->normalized, word_for(kAddressingModes, sampler->addressing),
                       word_for(kFilterModes, sampler->filter));
  }
  const sim::BufferBinding& binding = *memory_of(argument);
  if (binding.host == nullptr) return "{ null = true }";
  const auto& held = event.command.held;
  const bool is_image = std::holds_alternative<sim::ImageBinding>(argument);
  const auto used = std::ranges::find_if(held, [&](const Ref<Memory>& each) {
    return each->data() == binding.host && each->size == binding.size &&
           each->image.has_value() == is_image;
  });
  if (used == held.end())
    throw std::runtime_error("a pointer to the host's own memory cannot be captured");
  const Ref<Memory>& whole = (*used)->parent && !is_image ? (*used)->parent : *used;
  auto block = std::ranges::find(pending.blocks, whole, &Block::memory);
  if (block == pending.blocks.end()) {
    block = pending.blocks.insert(
        block, {parameter.name, whole,
                is_image ? image_keys(*whole->image) : buffer_keys(*whole, parameter)});
    save(pending.folder / (block->name + ".bin"), *whole);
  }
  block->is_written |= std::ranges::any_of(event.command.uses, [&](const Use& use) {
    return use.storage == whole->storage && use.writes;
  });
  const std::size_t offset = binding.host + binding.pointer_offset - whole->data();
  if (offset == 0 && binding.size == whole->size) return toml_text(block->name);
  return fmt::format("{{ buffer = {}, offset = {}, size = {} }}", toml_text(block->name), offset,
                     binding.size - binding.pointer_offset);
}

void Capture::before_launch(const Event& event) {
  const Settings& settings = platform().settings;
  if (settings.capture.empty()) return;
  const KernelLaunch& work = *event.command.launch;
  if (work.kernel().is_block) return;
  const std::string& name = work.kernel().name;
  const std::uint64_t turn = ++launches_[name];
  const auto is_chosen = [&](const CaptureChoice& choice) {
    return choice.kernel == name && choice.launch == turn;
  };
  if (settings.capture_only.empty() ? turn > 1
                                    : std::ranges::none_of(settings.capture_only, is_chosen))
    return;

  const bool has_pipes = std::ranges::any_of(
      event.command.held, [](const auto& each) { return each->pipe.has_value(); });
  if (has_pipes || work.children || !work.launch.other_memory.empty()) {
    throw std::runtime_error(
        "a launch file cannot hold the pipes, device queues or shared virtual memory of '" + name +
        "'");
  }
  Pending pending{new_folder(fmt::format("{}-{}", name, turn))};
  const auto sizes = [&](const auto& all) {
    return fmt::format("[{}]", fmt::join(all.begin(), all.begin() + work.launch.dimensions, ", "));
  };
  pending.launch = fmt::format(
      "format = 1\n{}{}program_address = {:#x}\nkernel = {}\nglobal = {}\ngroup = {}\noffset = "
      "{}\nargs = [\n",
      save_device(event.device->card, pending.folder),
      save_program(work.executable->request, pending.folder), work.executable->range.address(),
      toml_text(name), sizes(work.launch.global_size), sizes(work.launch.group_size),
      sizes(work.launch.global_offset));
  for (std::size_t index = 0; index < work.launch.arguments.size(); ++index) {
    pending.launch += fmt::format("  {},  # {}\n", describe_argument(event, index, pending),
                                  work.kernel().parameters[index].name);
  }
  pending.launch += "]\n";
  write_launch_file(pending, false);
  pending_[event.number] = std::move(pending);
}

void Capture::after_launch(const Event& event, bool completed) {
  const auto entry = pending_.extract(event.number);
  if (entry && completed && platform().settings.mode != Mode::estimate)
    write_launch_file(entry.mapped(), true);
}

void Capture::write_launch_file(const Pending& pending, bool with_results) {
  std::string text = pending.launch;
  for (const Block& block : pending.blocks) {
    const Memory& memory = *block.memory;
    text += fmt::format("\n[{}.{}]\n{}address = {:#x}\nfile = {}\n",
                        memory.image ? "images" : "buffers", toml_text(block.name), block.keys,
                        memory.storage->device_address(), toml_text(block.name + ".bin"));
    if ((memory.flags & CL_MEM_READ_ONLY) != 0) text += "access = \"read_only\"\n";
    if (memory.storage->in_host_memory) text += "memory = \"host\"\n";
    if (!with_results || !block.is_written) continue;
    save(pending.folder / (block.name + ".result.bin"), memory);
    text += fmt::format("expect = {}\n", toml_text(block.name + ".result.bin"));
  }
  support::write_file(pending.folder / "launch.toml", text);
}

}  // namespace clscope::runtime
