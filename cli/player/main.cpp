// clscope-launch FILE save|discard [CHANGE...]: the host program of launch files. The clscope
// command runs it as it would run any other.
#include <cstdio>

#include "cli/arguments.h"
#include "cli/player/player.h"
#include "runtime/opencl/driver.h"

int main(int count, char** words) {
  using namespace clscope;
  try {
    if (count < 3) throw std::runtime_error("this is a part of 'clscope run'");
    const bool is_valid = runtime::settings_from_environment().mode != runtime::Mode::estimate;
    const launch_file::LaunchFile file =
        launch_file::read_launch_file(words[1], {words + 3, words + count});
    const bool has_passed =
        cli::play(file, {is_valid, is_valid && words[2] == std::string_view("save")});
    runtime::opencl::finish_recording();
    return has_passed ? 0 : cli::kCheckFailed;
  } catch (const std::bad_alloc&) {
    std::fputs("clscope: the host has run out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clscope: %s\n", error.what());
  }
  return cli::kMistake;
}
