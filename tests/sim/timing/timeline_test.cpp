#include <catch2/catch.hpp>

#include "card.h"

namespace clscope::tests {
namespace {

using sim::Transfer;
using sim::TransferKind;

constexpr const char* kSpin = R"(
kernel void k(global float* out) {
  float x = get_local_id(0);
  for (int i = 0; i < 20000; ++i) x = mad(x, x, 1.0f);
  out[get_local_id(0)] = x;
})";
constexpr std::uint64_t kBytes = 64 << 20;

// When the last job ends.
double drain(sim::Machine& machine) {
  std::uint64_t end = 0;
  while (const auto job = machine.advance()) {
    CHECK(job->end_ns >= end);
    end = job->end_ns;
  }
  return end;
}

// How long two equal launches on two queues take, as a multiple of one.
double of_two(const std::string& name, const std::vector<std::string>& settings,
              std::uint64_t items) {
  Card card(name, settings);
  const sim::Launch launch = card.compile(kSpin).launch(items, 256, {card.words(256)});
  card.machine.submit(launch, {}, 0, 0);
  card.machine.submit(launch, {}, 0, 1);
  return drain(card.machine) / Card(name, settings).time(launch).time_ns;
}

TEST_CASE("Small kernels of two queues overlap where the card allows it") {
  CHECK(of_two("hd7970", {}, 1024) == Approx(1).epsilon(0.01));
  CHECK(of_two("rx5700xt", {}, 1024) == Approx(1).epsilon(0.01));
  CHECK(of_two("hd5870", {}, 1024) == Approx(2).epsilon(0.01));
  CHECK(of_two("hd6970", {}, 1024) == Approx(2).epsilon(0.01));
  CHECK(of_two("hd6970", {"dispatch.concurrent_kernels=true"}, 1024) == Approx(1).epsilon(0.01));
}

TEST_CASE("Kernels that each fill the card share it") {
  CHECK(of_two("hd7970", {"compute_units=2"}, 5120) == Approx(2).epsilon(0.01));
}

TEST_CASE("A hardware queue starts the oldest of the launches that are ready") {
  Card card("hd7970");
  const sim::Launch launch = card.compile(kSpin).launch(64, 64, {card.words(64)});
  // Each takes far longer than 300 ns, and far less than a second.
  for (const std::uint64_t ready_ns : {1'000'000'000, 300, 100, 200})
    card.machine.submit(launch, {}, ready_ns);
  std::vector<sim::JobId> order;
  while (const auto job = card.machine.advance()) order.push_back(job->id);
  CHECK(order == std::vector<sim::JobId>{3, 2, 4, 1});
}

TEST_CASE("A transfer takes its bytes over the link's rate, and longer from pageable memory") {
  const auto time = [](const char* name, bool pinned) {
    Card card(name);
    card.machine.submit(Transfer{TransferKind::to_device, kBytes, pinned}, 0);
    return drain(card.machine) - card.device.link.dma_start_ns;
  };
  CHECK(time("hd7970", true) == Approx(kBytes / (15.75 * 0.75)).margin(1));
  CHECK(time("hd5870", true) == Approx(kBytes / (8 * 0.75)).margin(1));
  CHECK(time("hd7970", false) == Approx(time("hd7970", true) + (16 << 20) / 12.0).margin(2));
}

TEST_CASE("Two DMA engines carry both directions at once, but share one direction") {
  const auto time = [](const char* engines, TransferKind second) {
    Card card("hd7970", {engines});
    card.machine.submit(Transfer{TransferKind::to_device, kBytes, true}, 0, 0);
    card.machine.submit(Transfer{second, kBytes, true}, 0, 1);
    return drain(card.machine) / (kBytes / (15.75 * 0.75));
  };
  CHECK(time("link.dma_engines=2", TransferKind::to_host) == Approx(1).epsilon(0.01));
  CHECK(time("link.dma_engines=2", TransferKind::to_device) == Approx(2).epsilon(0.01));
  CHECK(time("link.dma_engines=1", TransferKind::to_host) == Approx(2).epsilon(0.01));
}

TEST_CASE("A transfer overlaps a kernel, and each ends in its turn") {
  Card card("hd5870");
  const sim::Launch launch = card.compile(kSpin).launch(256, 256, {card.words(256)});
  const sim::JobId kernel = card.machine.submit(launch, {}, 1000);
  const sim::JobId copy = card.machine.submit(Transfer{TransferKind::to_host, 60000, true}, 2000);
  CHECK(!card.machine.advance(5000));
  const sim::FinishedJob first = card.machine.advance().value();
  CHECK(std::tuple(first.id, first.start_ns, first.end_ns) == std::tuple(copy, 2000, 22000));
  const sim::FinishedJob second = card.machine.advance().value();
  CHECK(second.id == kernel);
  CHECK(second.start_ns == 1000);
  CHECK(second.timing.cycles == Card("hd5870").time(launch).cycles);
  CHECK(card.machine.idle());
}

TEST_CASE("The chips of a dual board share their link, whichever is simulated first") {
  Card card("hd6990", {"link.dma_start_ns=0"});
  sim::Machine partner(card.device, &card.machine);
  const Transfer upload{TransferKind::to_device, 6000000, true};  // One millisecond.
  card.machine.submit(upload, 1500000);
  CHECK(drain(card.machine) == 2500000);
  partner.submit(upload, 0);
  CHECK(drain(partner) == 1000000);
  partner.submit(upload, 1000000);
  CHECK(drain(partner) == 3000000);
}

TEST_CASE("A launch that is stopped ends, and leaves the machine usable") {
  Card card("hd7970");
  const sim::Launch launch = card.compile(kSpin).launch(256, 256, {card.words(256)});
  sim::Launch endless = card.compile("kernel void k(global volatile int* p) { while (*p == 0) {} }")
                            .launch(1 << 20, 256, {card.words(1)});
  std::atomic<bool> stop = false;
  endless.stop = &stop;
  card.machine.submit(endless, {}, 0);
  CHECK(!card.machine.advance(20000));
  stop = true;
  CHECK(!card.machine.advance().value().execution.completed);
  CHECK(card.time(launch).cycles == Approx(Card("hd7970").time(launch).cycles).epsilon(0.001));
}

}  // namespace
}  // namespace clscope::tests
