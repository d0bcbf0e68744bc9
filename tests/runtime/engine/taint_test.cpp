// What a launch that fails does to the reads behind it.
#include "rig.h"

namespace clscope::runtime::test {
namespace {

// Its queue holds a launch that stores 5 in `spoilt`, and then deadlocks.
struct FailingRig : Rig {
  explicit FailingRig(Mode mode) : Rig(settings_for({"hd7970"}, mode)) {}

  Status status_of_read(const Ref<Memory>& memory) {
    return run(read_command(memory, seen.data()))->status;
  }
  Command copy(const Ref<Memory>& from, const Ref<Memory>& to) const {
    return copy_command(Box::in_buffer(from, 0, from->size), Box::in_buffer(to, 0, to->size),
                        engine.pinned());
  }

  std::vector<int> seen{-1, -1};
  Ref<Memory> spoilt = buffer({0, 0});
  Ref<Memory> other = buffer({7, 8});
  Ref<Event> failing = enqueue(
      launch(build("kernel void k(volatile global int* p) { p[1] = 5; while (p[0] == 0) {} }"),
             spoilt, items(1)));
};

TEST_CASE("a failed launch fails the reads of its results until the host has been told") {
  const EngineLock lock;
  FailingRig rig(GENERATE(Mode::timed, Mode::fast));

  SECTION("a read directly behind it") {
    CHECK(rig.status_of_read(rig.spoilt) == Status::dependency_failed);
    CHECK(rig.seen == std::vector{-1, -1});
  }
  SECTION("a read after a finish, which has no error to return") {
    CHECK(rig.scheduler.finish(*rig.queue));
    CHECK(rig.status_of_read(rig.spoilt) == Status::dependency_failed);
  }
  SECTION("reads that are not waited for, whose error the finish returns") {
    const Ref<Event> first = rig.enqueue(rig.read_command(rig.spoilt, rig.seen.data()));
    const Ref<Event> map = rig.enqueue(map_command(Box::in_buffer(rig.spoilt, 0, 8), true, false));
    CHECK(!rig.scheduler.finish(*rig.queue));
    CHECK((first->failed() && map->failed()));
    CHECK(rig.scheduler.finish(*rig.queue));
  }
  SECTION("a read of what was copied and computed from them") {
    rig.enqueue(rig.copy(rig.spoilt, rig.other));
    const Ref<Event> later = rig.enqueue(rig.launch(rig.build(kIncrement), rig.other, items(2)));
    CHECK(rig.status_of_read(rig.other) == Status::dependency_failed);
    CHECK(later->status == Status::complete);
  }
  SECTION("a wait for the launch itself") { rig.scheduler.wait(rig.failing); }

  CHECK(rig.failing->status == Status::failed);
  CHECK(rig.status_of_read(rig.spoilt) == Status::complete);
  CHECK(rig.seen == std::vector{0, 5});
}

TEST_CASE("a failed launch leaves other memory readable, and its own once that is replaced") {
  const EngineLock lock;
  FailingRig rig(Mode::timed);
  CHECK(rig.read(rig.other) == std::vector{7, 8});
  rig.enqueue(rig.copy(rig.other, rig.spoilt));
  CHECK(rig.read(rig.spoilt) == std::vector{7, 8});
}

}  // namespace
}  // namespace clscope::runtime::test
