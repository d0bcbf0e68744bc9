// Compiling and running kernels through the engine alone.
#include "rig.h"

namespace clscope::runtime::test {
namespace {

using Catch::Contains;

TEST_CASE("a kernel is compiled, run and read back in either mode") {
  const EngineLock lock;
  Rig rig(settings_for({"hd7970"}, GENERATE(Mode::timed, Mode::fast)));
  const Ref<Memory> data = rig.buffer({10, 20, 30, 40});
  const Ref<Event> event = rig.run(rig.launch(rig.build(kIncrement), data, items(3)));
  CHECK(event->status == Status::complete);
  CHECK(event->end_ns > event->start_ns);
  CHECK(rig.read(data) == std::vector{11, 21, 31, 40});
  CHECK(rig.output.logged.empty());
}

TEST_CASE("a source that does not compile gives a log and no executable") {
  const EngineLock lock;
  Rig rig;
  const Build build = rig.engine.build(rig.device, {.units = {{.text = "\nint x = missing;"}}});
  CHECK(build.status == program::BuildStatus::failed);
  CHECK(build.executable == nullptr);
  CHECK_THAT(build.log, Contains(":2:") && Contains("missing"));
}

TEST_CASE("an unknown card is an error of the constructor") {
  const EngineLock lock;
  CHECK_THROWS_WITH(Rig(settings_for({"no-such-card"})), Contains("no-such-card"));
}

TEST_CASE("a launch that is not valid is rejected with the reason") {
  const EngineLock lock;
  Rig rig;
  const Ref<Executable> program = rig.build(kIncrement);
  const Ref<Memory> data = rig.buffer({0});
  const auto error_for = [&](const NdRange& range) {
    return error_of([&] { rig.launch(program, data, range); });
  };
  CHECK(error_for(items(0)).failure() == Failure::invalid_global_size);
  CHECK(error_for({.offset = {SIZE_MAX}}).failure() == Failure::invalid_global_offset);
  CHECK(error_for({.global = {100}, .group = Size3{64}}).failure() == Failure::invalid_group_size);
  CHECK(error_for({.global = {2048}, .group = Size3{2048}}).failure() ==
        Failure::invalid_group_side);
  CHECK_THAT(error_for({.global = {512}, .group = Size3{512}}).what(),
             Contains("Radeon HD 7970's largest work-group of 256"));

  const KernelArguments unset(program->program().kernels.front());
  const EngineError error = error_of(
      [&] { rig.engine.launch_command(rig.device, {.executable = program, .arguments = unset}); });
  CHECK(error.failure() == Failure::invalid_arguments);
  CHECK_THAT(error.what(), Contains("argument 0") && Contains("has not been set"));
}

TEST_CASE("printf and kernel errors go to the host interface, and do not fail the command") {
  const EngineLock lock;
  Rig rig;
  const Ref<Executable> program =
      rig.build("kernel void k(global int* p) { printf(\"%d!\\n\", p[0]); p[1] = 0; }");
  const Ref<Event> event = rig.enqueue(rig.launch(program, rig.buffer({42}), items(1)));
  CHECK(rig.output.printed.empty());
  rig.scheduler.wait(event);
  CHECK(event->status == Status::complete);
  CHECK(rig.output.printed == "42!\n");
  CHECK_THAT(rig.output.logged, Contains("out-of-bounds"));
}

TEST_CASE("a kernel's children run under its event") {
  const EngineLock lock;
  Rig rig(settings_for({"rx5700xt"}));
  constexpr const char* kSource = R"(
    kernel void parent(global int* p) {
      p[0] = 1;
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1),
                     ^{ p[1] = p[0] + 1; });
    })";
  const Ref<Executable> program =
      rig.engine.build(rig.device, {.units = {{.text = kSource, .options = "-cl-std=CL2.0"}}})
          .executable;
  REQUIRE(program != nullptr);
  const Ref<Memory> data = rig.buffer({0, 0});
  Command command = rig.launch(program, data, items(1));
  command.launch->has_default_queue = true;
  const Ref<Event> event = rig.run(std::move(command));
  CHECK(event->status == Status::complete);
  CHECK(event->start_ns < event->parent_end_ns);
  CHECK(event->parent_end_ns < event->end_ns);
  CHECK(rig.read(data) == std::vector{1, 2});
}

TEST_CASE("two engines in one process each keep to their own settings, clock and memory") {
  const EngineLock lock;
  Settings checking = settings_for({"hd5870"}, Mode::fast);
  checking.check = true;
  Rig checked(checking);
  Rig timed(settings_for({"rx5700xt"}));
  CHECK(checked.device.product() == "Radeon HD 5870");
  CHECK(timed.device.product() == "Radeon RX 5700 XT");

  const Ref<Memory> first = checked.buffer({0});
  const Ref<Memory> second = timed.buffer({0});
  CHECK(first->storage->device_address() == second->storage->device_address());

  constexpr const char* kRace =
      "kernel void k(global int* p) { *p = get_global_id(0); if (!get_global_id(0)) printf(\"x\"); "
      "}";
  const Ref<Event> racing = checked.enqueue(checked.launch(checked.build(kRace), first, items(2)));
  const Ref<Event> plain = timed.run(timed.launch(timed.build(kRace), second, items(2)));
  CHECK(!racing->finished());
  CHECK(checked.output.printed.empty());
  CHECK(timed.output.printed == "x");
  checked.scheduler.wait(racing);
  CHECK(checked.output.printed == "x");
  CHECK_THAT(checked.output.logged, Contains("race"));
  CHECK(timed.output.logged.empty());

  // Only the timed engine charges the driver's round trip, and each numbers its own events.
  CHECK(racing->start_ns == racing->queued_ns);
  CHECK(plain->start_ns >= plain->queued_ns + timed.device.card.dispatch.round_trip_ns);
  CHECK(racing->number == 1);
  CHECK(plain->number == 1);
}

TEST_CASE("the same commands take the same simulated time on a second engine") {
  const EngineLock lock;
  const auto end_ns = [] {
    Rig rig;
    const Ref<Memory> data = rig.buffer(std::vector<int>(1 << 14));
    return rig.run(rig.launch(rig.build(kIncrement), data, items(1 << 14)))->end_ns;
  };
  const std::uint64_t first = end_ns();
  CHECK(end_ns() == first);
}

}  // namespace
}  // namespace clscope::runtime::test
