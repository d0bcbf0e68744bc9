// Commands that the host does not wait for: when they run, and what bounds their backlog.
#include <pthread.h>

#include <thread>

#include "rig.h"

namespace clscope::runtime::test {
namespace {

using Catch::Contains;

// Looks as a host does that makes no call. False if it gives up.
template <class Condition>
bool comes_true(const Condition& condition) {
  for (int turn = 0; turn < 6000 && !condition(); ++turn) {
    const Unlocked unlocked;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return condition();
}

// While it lives, each new thread asks for a stack that no process can have.
class NoNewThreads {
 public:
  NoNewThreads() {
    pthread_getattr_default_np(&before_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, std::size_t{1} << 60);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  ~NoNewThreads() {
    pthread_setattr_default_np(&before_);
    pthread_attr_destroy(&before_);
  }
  NoNewThreads(const NoNewThreads&) = delete;
  NoNewThreads& operator=(const NoNewThreads&) = delete;

 private:
  pthread_attr_t before_{};
};

TEST_CASE("flushed commands run once the host is idle") {
  int seen = 0;
  const EngineLock lock;
  Rig rig(settings_for({"hd7970"}, GENERATE(Mode::timed, Mode::fast)));
  const Ref<Memory> data = rig.buffer({41});
  const Ref<Event> user = make_user_event();
  rig.enqueue(rig.launch(rig.build(kIncrement), data, items(1)), {user});
  const Ref<Event> read = rig.enqueue(rig.read_command(data, &seen));
  rig.scheduler.flush(*rig.queue);

  SECTION("also if they had to wait for the host at first") {
    const Unlocked unlocked;
    std::this_thread::sleep_for(2 * BackgroundThread::kIdleDelay);
  }
  SECTION("at the first attempt") {}
  rig.scheduler.finish_user_event(user, Status::complete);
  CHECK(comes_true([&] {
    rig.scheduler.flush(*rig.queue);
    return read->finished();
  }));
  CHECK(seen == 42);
}

TEST_CASE("a wait flushes the commands behind the one that it waits for") {
  const EngineLock lock;
  Rig rig;
  const Ref<Executable> program = rig.build(kIncrement);
  const Ref<Memory> data = rig.buffer({0});
  const Ref<Event> first = rig.enqueue(rig.launch(program, data, items(1)));
  const Ref<Event> second = rig.enqueue(rig.launch(program, data, items(1)));
  rig.scheduler.wait(first);
  CHECK(comes_true([&] { return second->status == Status::complete; }));
}

TEST_CASE("commands keep only so much released memory alive") {
  constexpr std::size_t kBytes = std::size_t{16} << 20;
  const EngineLock lock;
  Rig rig(settings_for({"hd7970"}, GENERATE(Mode::timed, Mode::fast)));
  const Ref<Executable> program = rig.build(kIncrement);
  std::uint64_t most_bytes = 0;
  for (int turn = 0; turn < 40; ++turn) {
    const auto memory = std::make_shared<Memory>(
        Memory{.storage = rig.engine.allocate_video_memory(kBytes, std::array{&rig.device}),
               .size = kBytes});
    most_bytes = std::max<std::uint64_t>(most_bytes, rig.device.allocated_bytes);
    rig.enqueue(rig.launch(program, memory, items(64)));
    rig.scheduler.note_released(*memory->storage);
  }
  CHECK(most_bytes == Backlog::kMostReleasedBytes + kBytes);
}

TEST_CASE("a poll returns while a launch is still running") {
  const EngineLock lock;
  Rig rig;
  const Ref<Executable> waits = rig.build("kernel void k(volatile global int* p) { while (!*p); }");
  const auto flag =
      std::make_shared<Memory>(Memory{.storage = rig.engine.allocate_host_memory(4), .size = 4});
  const Ref<Event> event = rig.enqueue(rig.launch(waits, flag, items(1)));
  rig.scheduler.poll(event);
  CHECK(event->status == Status::submitted);
  *reinterpret_cast<volatile int*>(flag->data()) = 1;
  CHECK(comes_true([&] { return event->status == Status::complete; }));
}

TEST_CASE("a thread that holds the lock learns so, and does not wait for ever") {
  CHECK(lock_comes_free(std::chrono::seconds(60)));
  const EngineLock lock;
  CHECK(!lock_comes_free({}));
}

TEST_CASE("with no thread to be had, a launch fails and callbacks still come") {
  std::vector<Status> seen;
  const EngineLock lock;
  Rig rig;
  const Ref<Executable> program = rig.build(kIncrement);
  const Ref<Memory> data = rig.buffer({0});
  {
    const NoNewThreads no_threads;
    const Ref<Event> user = make_user_event();
    const Ref<Event> launch = rig.enqueue(rig.launch(program, data, items(1)));
    const Ref<Event> held = rig.enqueue({.kind = CommandKind::marker}, {user});
    rig.scheduler.add_callback(held, {Status::complete, [&](Status now) { seen.push_back(now); }});
    rig.scheduler.add_callback(launch, {Status::complete, [&](Status now) {
                                          const EngineLock callbacks_may_lock;
                                          seen.push_back(now);
                                          rig.scheduler.finish_user_event(user, Status::complete);
                                        }});
    CHECK(seen == std::vector{Status::failed, Status::complete});
    CHECK_THAT(rig.output.logged, Contains("cannot start a thread"));

    Command talks_to_host = rig.launch(program, data, items(1));
    talks_to_host.is_host_visible = true;
    CHECK(error_of([&] { rig.enqueue(std::move(talks_to_host)); }).failure() ==
          Failure::out_of_resources);
  }
  CHECK(rig.run(rig.launch(program, data, items(1)))->status == Status::complete);
}

}  // namespace
}  // namespace clscope::runtime::test
