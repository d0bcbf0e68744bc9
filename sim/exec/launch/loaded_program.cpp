#include "sim/exec/launch/loaded_program.h"

#include <pthread.h>

#include <cstring>
#include <mutex>

#include "sim/exec/launch/loaded_state.h"

namespace clscope::sim {
namespace {

constexpr std::size_t kMostDecodedKernels = 256;

// Guards the decoded kernels of all programs. fork() takes it, so that no child finds it held.
std::mutex decoding;
[[maybe_unused]] const int kForkHandlers =
    pthread_atfork([] { decoding.lock(); }, [] { decoding.unlock(); }, [] { decoding.unlock(); });

// Where each variable starts, and then the end of the last.
std::vector<std::uint64_t> lay_out(const program::Program& program) {
  std::vector<std::uint64_t> offsets;
  std::uint64_t end = 0;
  for (const program::ProgramData& data : program.data) {
    const std::uint64_t alignment = std::max(data.alignment, 4U);
    offsets.push_back((end + alignment - 1) / alignment * alignment);
    end = offsets.back() + data.bytes.size() + 1;
  }
  offsets.push_back(end);
  return offsets;
}

}  // namespace

LoadedProgram::LoadedProgram(std::shared_ptr<const program::Program> program,
                             std::uint64_t device_address)
    : program_(std::move(program)), state_(std::make_unique<State>()) {
  const std::vector<std::uint64_t> offsets = lay_out(*program_);
  std::uint64_t alignment = 1;
  for (const program::ProgramData& data : program_->data)
    alignment = std::max<std::uint64_t>(alignment, data.alignment);
  state_->memory = AlignedBytes(offsets.back() + alignment);
  const std::uint64_t start = (state_->memory.address() + alignment - 1) / alignment * alignment;
  for (std::size_t index = 0; index < program_->data.size(); ++index) {
    const program::ProgramData& data = program_->data[index];
    auto* bytes = reinterpret_cast<std::byte*>(start + offsets[index]);
    std::memcpy(bytes, data.bytes.data(), data.bytes.size());
    for (const program::Relocation& relocation : data.relocations) {
      const std::uint64_t pointer = start + offsets[relocation.target] + relocation.addend;
      std::memcpy(bytes + relocation.offset, &pointer, sizeof pointer);
    }
    state_->data.push_back({start + offsets[index], data.bytes.size(),
                            data.is_constant ? 0 : data.bytes.size(), device_address - start});
  }
}

LoadedProgram::~LoadedProgram() = default;

std::uint64_t LoadedProgram::data_bytes(const program::Program& program) {
  return lay_out(program).back();
}

std::shared_ptr<const DecodedKernel> LoadedProgram::State::decoded(const program::Kernel& kernel,
                                                                   const LaunchShape& shape) {
  const std::scoped_lock lock(decoding);
  if (const auto known = decoded_.find({&kernel, shape}); known != decoded_.end())
    return known->second;
  if (decoded_.size() >= kMostDecodedKernels) decoded_.clear();
  return decoded_[{&kernel, shape}] = decode(Lowering(kernel, shape, true));
}

std::shared_ptr<HotKernel> LoadedProgram::State::hot(const program::Kernel& kernel,
                                                     const DecodedKernel& interpreted,
                                                     const HostFacts& facts) {
  if (!host_compiler) return nullptr;
  const std::scoped_lock lock(decoding);
  const std::tuple key(&kernel, interpreted.shape, facts);
  if (const auto known = hot_.find(key); known != hot_.end()) return known->second;
  if (hot_.size() >= kMostDecodedKernels) hot_.clear();
  return hot_[key] = std::make_shared<HotKernel>(kernel, interpreted, facts, *host_compiler);
}

void use_host_compiler([[maybe_unused]] LoadedProgram& program,
                       [[maybe_unused]] HostCompiler compiler) {
#ifdef __x86_64__
  program.state().host_compiler = std::move(compiler);
#endif
}

}  // namespace clscope::sim
