#include "sim/timing/event_queue.h"

#include <catch2/catch.hpp>
#include <deque>

namespace clscope::sim::timing {
namespace {

// Events that are known by letters.
class Agenda {
 public:
  using Taken = std::vector<std::pair<char, std::uint64_t>>;  // Each with its clock.

  void push(char letter, Tick time) { queue.push(events_.emplace_back(Named{{}, letter}), time); }
  Taken take_all(Tick until = UINT64_MAX) {
    Taken taken;
    while (Event* event = queue.pop(until))
      taken.emplace_back(static_cast<Named*>(event)->letter, queue.now() / kClock);
    return taken;
  }

  EventQueue queue;

 private:
  struct Named : Event {
    char letter;
  };
  std::deque<Named> events_;
};

TEST_CASE("Events come in the order of their clocks, and within a clock as they were added") {
  Agenda agenda;
  agenda.push('a', 70 * kClock);
  agenda.push('b', 5 * kClock + 200);
  agenda.push('c', 5 * kClock + 1);  // An earlier tick than b's, but the same clock.
  agenda.push('d', 4 * kClock + 255);
  CHECK(agenda.take_all() == Agenda::Taken{{'d', 4}, {'b', 5}, {'c', 5}, {'a', 70}});
}

TEST_CASE("The clock goes no further than it is allowed, and an event in the past happens now") {
  Agenda agenda;
  agenda.push('a', 10 * kClock);
  agenda.push('b', 20 * kClock);
  CHECK(agenda.take_all(20 * kClock - 1) == Agenda::Taken{{'a', 10}});
  CHECK(agenda.queue.now() == 10 * kClock);
  agenda.push('c', 3 * kClock);
  CHECK(agenda.take_all(20 * kClock) == Agenda::Taken{{'c', 10}, {'b', 20}});
}

TEST_CASE("Events beyond the wheel keep their order") {
  // The wheel has 8192 clocks. Clocks 8, 8200 and 16392 all fall on its bucket 8.
  Agenda agenda;
  agenda.push('a', 16392 * kClock);
  agenda.push('b', 8200 * kClock);
  agenda.push('c', 8200 * kClock);
  agenda.push('d', 8 * kClock);
  agenda.push('e', 100 * kClock);
  agenda.push('f', 1000000 * kClock);
  CHECK(agenda.take_all(100 * kClock) == Agenda::Taken{{'d', 8}, {'e', 100}});
  // Clock 8200 is now on the wheel, and b and c were added first.
  agenda.push('g', 8200 * kClock);
  CHECK(agenda.take_all() ==
        Agenda::Taken{{'b', 8200}, {'c', 8200}, {'g', 8200}, {'a', 16392}, {'f', 1000000}});
}

TEST_CASE("A restart forgets near and far events, and can turn the clock back") {
  Agenda agenda;
  agenda.push('a', 500 * kClock);
  agenda.push('b', 600 * kClock);
  agenda.push('c', 90000 * kClock);
  CHECK(agenda.take_all(500 * kClock).size() == 1);
  agenda.queue.restart(7 * kClock);
  agenda.push('d', 0);
  agenda.push('e', 600 * kClock);
  CHECK(agenda.take_all() == Agenda::Taken{{'d', 7}, {'e', 600}});
}

}  // namespace
}  // namespace clscope::sim::timing
