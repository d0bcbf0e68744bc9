#include "sim/advice/launch_snapshot.h"

#include <boost/container_hash/hash.hpp>

#include "sim/exec/launch/copied_memory.h"
#include "sim/exec/launch/loaded_state.h"

namespace clscope::sim::advice {

LaunchSnapshot::LaunchSnapshot(const Launch& launch)
    : launch_(launch), is_whole_(launch.other_memory.empty()) {
  launch_.other_memory.clear();
  launch_.stop = nullptr;
  launch_.undo = nullptr;
  for (Argument& argument : launch_.arguments) {
    if (BufferBinding* memory = memory_of(argument)) memory->written = nullptr;
  }
  move_to_copied_memory(launch_, [&](std::span<const std::byte> bytes, std::size_t skew) {
    return buffers_.emplace_back(bytes, skew).bytes().data();
  });

  const std::vector<program::ProgramData>& data = launch.program->program().data;
  const LoadedProgram::State& loaded = launch.program->state();
  for (std::size_t index = 0; index < data.size(); ++index) {
    const Region& now = loaded.data[index];
    data_address_ = loaded.memory.address() + now.to_device;
    if (!data[index].is_constant)
      variables_[data[index].symbol].assign(reinterpret_cast<const char*>(now.start), now.size);
  }
}

std::uint64_t LaunchSnapshot::bytes_for(const Launch& launch) {
  std::map<const std::byte*, std::uint64_t> sizes;
  for (const Argument& argument : launch.arguments) {
    if (const BufferBinding* memory = memory_of(argument)) sizes[memory->host] = memory->size;
  }
  std::uint64_t bytes = 0;
  for (const auto& [host, size] : sizes) bytes += size;
  return bytes;
}

Launch LaunchSnapshot::fresh_launch(const program::Program* rebuilt) {
  for (support::MappedCopy& buffer : buffers_) buffer.restore();
  Launch launch = launch_;
  if (rebuilt == nullptr && variables_.empty()) return launch;
  const program::Program& source = rebuilt != nullptr ? *rebuilt : launch_.program->program();
  auto program = std::make_shared<program::Program>(
      program::Program{source.wave_size,
                       {rebuilt != nullptr ? source.kernels.at(0) : kernel()},
                       source.data,
                       source.printf_calls});
  for (program::ProgramData& data : program->data) {
    const auto saved = variables_.find(data.symbol);
    if (saved != variables_.end()) data.bytes = saved->second;
  }
  launch.program = std::make_shared<LoadedProgram>(std::move(program), data_address_);
  launch.kernel = 0;
  return launch;
}

std::size_t LaunchSnapshot::hash() const {
  std::size_t hash = 0;
  for (const support::MappedCopy& copy : buffers_) {
    const std::span<const std::byte> buffer = copy.bytes();
    const std::string_view bytes(reinterpret_cast<const char*>(buffer.data()), buffer.size());
    boost::hash_combine(hash, std::hash<std::string_view>()(bytes));
  }
  return hash;
}

}  // namespace clscope::sim::advice
