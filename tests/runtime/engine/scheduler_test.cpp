// The order and the times of commands, and how they fail.
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "rig.h"

namespace clscope::runtime::test {
namespace {

using Catch::Contains;

TEST_CASE("a launch waits for its upload, the round trip and the command before it") {
  const EngineLock lock;
  Rig rig;
  const Ref<Executable> program = rig.build(kIncrement);
  const Ref<Memory> data = rig.buffer(std::vector<int>(1 << 18));
  const std::uint64_t round_trip_ns = rig.device.card.dispatch.round_trip_ns;

  const Ref<Event> first = rig.enqueue(rig.launch(program, data, items(64)));
  const Ref<Event> second = rig.enqueue(rig.launch(program, data, items(64)));
  CHECK(!first->finished());
  rig.scheduler.finish(*rig.queue);
  // 1 MiB takes at least 65.5 us over the card's PCIe 3.0 x16, which carries under 16 GB/s.
  CHECK(first->ready_ns >= first->queued_ns + round_trip_ns + 65'536);
  CHECK(second->queued_ns == first->queued_ns);
  CHECK(second->ready_ns == first->end_ns);

  // The host's clock has moved to the end of what it waited for, and the buffer is now resident.
  const Ref<Event> third = rig.run(rig.launch(program, data, items(64)));
  CHECK(third->queued_ns == second->end_ns);
  CHECK(third->ready_ns == third->queued_ns + round_trip_ns);
}

TEST_CASE("an out-of-order queue keeps only to wait lists and barriers") {
  const EngineLock lock;
  Rig rig;
  rig.queue->is_out_of_order = true;
  const Ref<Executable> program = rig.build(kIncrement);
  const Ref<Memory> data = rig.buffer({0});
  const Ref<Event> user = make_user_event();

  const Ref<Event> held = rig.enqueue(rig.launch(program, data, items(1)), {user});
  CHECK(rig.read(data) == std::vector{0});
  rig.enqueue({.kind = CommandKind::barrier});
  const Ref<Event> behind = rig.enqueue(rig.launch(program, data, items(1)));
  rig.scheduler.poll(behind);
  CHECK(behind->status == Status::queued);

  rig.scheduler.finish_user_event(user, Status::complete);
  rig.scheduler.finish(*rig.queue);
  CHECK(rig.read(data) == std::vector{2});
  CHECK(behind->start_ns >= held->end_ns);
}

TEST_CASE("markers on an out-of-order queue add dependences in proportion to their number") {
  constexpr std::size_t kCount = 3000;
  const EngineLock lock;
  Rig rig;
  rig.queue->is_out_of_order = true;
  const Ref<Executable> program = rig.build(kIncrement);
  const Ref<Memory> data = rig.buffer({0});
  const Ref<Event> user = make_user_event();
  std::vector<std::pair<Ref<Event>, Ref<Event>>> pairs(kCount);
  std::size_t dependences = 0;
  for (auto& [launch, marker] : pairs) {
    launch = rig.enqueue(rig.launch(program, data, items(1)), {user});
    marker = rig.enqueue({.kind = CommandKind::marker});
    dependences += marker->unmet_dependences;
  }
  CHECK(dependences == 2 * kCount - 1);
  rig.scheduler.finish_user_event(user, Status::complete);
  rig.scheduler.wait(pairs.back().second);
  CHECK(rig.read(data) == std::vector<int>{kCount});
  CHECK(std::ranges::all_of(
      pairs, [](const auto& each) { return each.second->start_ns == each.first->end_ns; }));
}

TEST_CASE("a failure passes along wait lists, and not along the order of a queue") {
  const EngineLock lock;
  Rig rig;
  const Ref<Executable> program = rig.build(kIncrement);
  const Ref<Memory> data = rig.buffer({0});
  const Ref<Event> user = make_user_event();
  const Ref<Event> direct = rig.enqueue(rig.launch(program, data, items(1)), {user});
  const Ref<Event> indirect = rig.enqueue(rig.launch(program, data, items(1)), {direct});
  const Ref<Event> following = rig.enqueue(rig.launch(program, data, items(1)));
  rig.scheduler.finish_user_event(user, Status::failed);
  CHECK(rig.read(data) == std::vector{1});
  CHECK(direct->status == Status::dependency_failed);
  CHECK(indirect->status == Status::dependency_failed);
  CHECK(following->status == Status::complete);
}

TEST_CASE("the time limit fails a launch that never ends, and the engine goes on") {
  const EngineLock lock;
  Settings settings = settings_for({"hd7970"}, GENERATE(Mode::timed, Mode::fast));
  settings.time_limit_s = 0.2;
  Rig rig(settings);
  const Ref<Executable> endless =
      rig.build("kernel void k(volatile global int* p) { while (p[0] == 0) p[1] += 1; }");
  const Ref<Memory> data = rig.buffer({0, 0});
  CHECK(rig.run(rig.launch(endless, data, items(1)))->status == Status::failed);
  CHECK_THAT(rig.output.logged, Contains("the time limit is 0.2 s"));
  CHECK(rig.read(data).front() == 0);
}

TEST_CASE("the time limit stops the launch that is running, and not an older one that waits") {
  const EngineLock lock;
  Settings settings = settings_for({"hd5870"});
  settings.time_limit_s = 0.2;
  Rig rig(settings);
  const Ref<Executable> increment = rig.build(kIncrement);
  const Ref<Executable> endless =
      rig.build("kernel void k(volatile global int* p) { while (p[0] == 0) p[1] += 1; }");
  const Ref<Memory> data = rig.buffer({0});
  const auto flags =
      std::make_shared<Memory>(Memory{.storage = rig.engine.allocate_host_memory(8), .size = 8});
  rig.run(rig.launch(increment, data, items(1)));
  // The older launch is ready only long after the newer one has taken the card.
  const Ref<Event> late = make_user_event();
  rig.scheduler.finish_user_event(late, Status::complete);
  late->end_ns += 1'000'000;
  const Ref<Event> older = rig.enqueue(rig.launch(increment, data, items(1)), {late});
  const Ref<Event> newer = rig.scheduler.enqueue(rig.engine.make_queue(rig.device),
                                                 rig.launch(endless, flags, items(1)));
  rig.scheduler.wait(std::vector{older, newer});
  CHECK(newer->status == Status::failed);
  CHECK(older->status == Status::complete);
  CHECK(rig.read(data) == std::vector{2});
}

TEST_CASE("a command with a callback runs without being waited for") {
  std::promise<Status> seen;
  const EngineLock lock;
  Rig rig;
  const Ref<Event> event =
      rig.enqueue(rig.launch(rig.build(kIncrement), rig.buffer({0}), items(1)));
  rig.scheduler.add_callback(event, {Status::complete, [&](Status status) {
                                       const EngineLock callbacks_may_lock;
                                       seen.set_value(status);
                                     }});
  rig.scheduler.flush(*rig.queue);
  const Unlocked unlocked;
  CHECK(seen.get_future().get() == Status::complete);
}

TEST_CASE("a launch that another thread is running at a fork fails in the child alone") {
  const EngineLock lock;
  Rig rig(settings_for({"hd7970"}, GENERATE(Mode::timed, Mode::fast)));
  const bool waits_first = GENERATE(true, false);
  const Ref<Executable> increment = rig.build(kIncrement);
  const Ref<Executable> handshake =
      rig.build("kernel void k(volatile global int* p) { p[0] = 1; while (p[1] == 0) {} }");
  // In video memory, which the host cannot write meanwhile, the wait would be a deadlock.
  const auto flags =
      std::make_shared<Memory>(Memory{.storage = rig.engine.allocate_host_memory(8), .size = 8});
  auto* const flag = reinterpret_cast<volatile int*>(flags->data());
  const Ref<Event> event = rig.enqueue(rig.launch(handshake, flags, items(1)));
  rig.scheduler.run_in_background();
  {
    const Unlocked unlocked;
    while (flag[0] == 0) std::this_thread::yield();
  }

  const pid_t child = fork();
  if (child == 0) {
    rig.engine.after_fork();
    if (waits_first) rig.scheduler.wait(event);
    const Ref<Memory> data = rig.buffer({6});
    rig.enqueue(rig.launch(increment, data, items(1)));
    const bool is_right = event->status == Status::failed && rig.read(data) == std::vector{7} &&
                          rig.output.logged.find("forked") != std::string::npos;
    _exit(is_right ? 0 : 1);
  }
  flag[1] = 1;
  rig.scheduler.wait(event);
  CHECK(event->status == Status::complete);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace clscope::runtime::test
