// A wave's image reads and writes.
#include <fmt/core.h>

#include <bit>

#include "program/argument_block.h"
#include "sim/exec/access_log.h"
#include "sim/exec/careful_access.h"
#include "sim/exec/launch_state.h"

namespace clscope::sim {
namespace {

class ImageAccess {
 public:
  ImageAccess(const MemoryStep& step, Wave& wave)
      : step_(step), wave_(wave), launch_(*wave.launch) {}

  void run(Mask active) {
    if (wave_.log != nullptr) {
      record_ =
          &wave_.log->add(step_, program::Space::image, region_of(std::countr_zero(active)), 0);
      addresses_ = wave_.log->list_addresses(*record_);
    }
    Mask outside = 0;
    for (; active != 0; active &= active - 1) {
      const unsigned lane = std::countr_zero(active);
      if (!access(lane)) outside |= Mask{1} << lane;
    }
    if (outside != 0) report(outside);
  }

 private:
  bool writes() const { return step_.access.kind == program::AccessKind::store; }
  std::uint32_t& word(Slot slot, unsigned lane) const {
    return reinterpret_cast<std::uint32_t*>(wave_.registers + slot)[lane];
  }
  std::uint32_t operand(unsigned index, unsigned lane) const {
    return word(step_.operands[index], lane);
  }
  std::array<std::uint32_t, 3> coordinates(unsigned lane) const {
    return {operand(1, lane), operand(2, lane), operand(3, lane)};
  }

  const Image* image_of(unsigned lane) const {
    const std::uint32_t parameter = operand(0, lane);
    return parameter < launch_.images.size() && launch_.images[parameter]
               ? &*launch_.images[parameter]
               : nullptr;
  }

  const Region& region_of(unsigned lane) const {
    for (const Region& region : launch_.regions) {
      if (region.object == program::kNone) break;
      const program::MemoryObject& object = launch_.kernel.objects[region.object];
      if (object.space == program::Space::image && object.index == operand(0, lane)) return region;
    }
    return launch_.region_holding(0);
  }

  bool access(unsigned lane) {
    const Image* image = image_of(lane);
    auto point = std::bit_cast<Image::Point>(coordinates(lane));
    Texel texel{};
    bool is_inside = image != nullptr;
    if (is_inside && step_.is_sampled) {
      texel = image->sample(std::bit_cast<std::array<float, 3>>(point), operand(4, lane), point);
    } else if (is_inside) {
      point = image->with_layer_clamped(point);
      is_inside = image->holds(point);
      if (is_inside && !writes()) texel = image->read(point);
    }
    if (!writes()) {
      for (unsigned channel = 0; channel < 4; ++channel)
        word(step_.results[channel], lane) = texel[channel];
    } else if (is_inside) {
      for (unsigned channel = 0; channel < 4; ++channel)
        texel[channel] = operand(4 + channel, lane);
      image->format().write(image->memory().host + image->offset_of(point), texel);
      wave_.wrote_global = true;
    }
    if (is_inside && record_ != nullptr) {
      record_->lanes |= Mask{1} << lane;
      record_->bytes = image->format().bytes();
      record_->is_filtered =
          step_.is_sampled && (operand(4, lane) & program::sampler::kLinear) != 0;
      addresses_[lane] = image->memory().device_address + image->offset_of(point);
    }
    return is_inside;
  }

  void report(Mask lanes) const {
    const unsigned lane = std::countr_zero(lanes);
    const WorkItem item = launch_.work_item(wave_, lane);
    const ErrorLog::Place place{ErrorKind::out_of_bounds, step_.access.line,
                                launch_.name_of(region_of(lane)), writes() ? 1U : 0U};
    launch_.errors.add(place, item, std::popcount(lanes), [&] {
      const auto [x, y, z] = std::bit_cast<Image::Point>(coordinates(lane));
      const auto [width, height, depth] =
          image_of(lane) != nullptr ? image_of(lane)->size() : Image::Point{};
      return fmt::format(
          "out-of-bounds {} at ({}, {}, {}) of image '{}', which is {} x {} x {}, by work-item {}",
          writes() ? "write" : "read", x, y, z, place.variable, width, height, depth,
          to_text(item));
    });
  }

  const MemoryStep& step_;
  Wave& wave_;
  LaunchState& launch_;
  AccessRecord* record_ = nullptr;
  std::uint64_t* addresses_ = nullptr;
};

}  // namespace

void access_image(const MemoryStep& step, Wave& wave, Mask active) {
  ImageAccess(step, wave).run(active);
}

}  // namespace clscope::sim
