// What the texture unit computes: addressing and filtering, as section 8 of the OpenCL 1.2
// specification defines them.
#include "program/argument_block.h"
#include "sim/exec/interpreter/simd/texels.h"
#include "sim/exec/memory/slow_path.h"

namespace clscope::sim::CLSCOPE_ISA {
namespace {

namespace bits = program::sampler;
using Offsets = Vector<u64, kChunk>;

struct Points {
  Integers axis[3];
};

// Of the texels nearest to the points. `outside` is set in the lanes whose point is no texel.
CLSCOPE_INLINE Offsets offsets_of(const ImageView& image, const Points& points, Integers& outside) {
  Offsets offsets = 0;
  outside = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const Integers nearest =
        least(greatest(points.axis[axis], Integers(0)), Integers(image.size[axis] - 1));
    // A layer that does not exist stands for the nearest that does.
    if (axis < image.dimensions) outside |= nearest != points.axis[axis];
    if (image.size[axis] > 1) offsets += convert<u64>(Words(nearest)) * image.pitch[axis];
  }
  return offsets;
}

// Calls `move` with each part of each lane's texel, as its place in the image and in `words`.
template <class Move>
CLSCOPE_INLINE void each_word(const ImageView& image, Offsets offsets, Mask lanes, Texels& words,
                              Move move) {
  u64 at[kChunk];
  write(at, offsets);
  const auto of_size = [&](auto piece, unsigned count) {
    for (unsigned lane = 0; lane < kChunk; ++lane) {
      if ((lanes >> lane & 1) == 0) continue;
      for (unsigned word = 0; word < count; ++word)
        move(piece, image.texels + at[lane] + 4 * word,
             reinterpret_cast<u32*>(&words.word[word]) + lane);
    }
  };
  switch (image.pitch[0]) {
    case 1: return of_size(u8(), 1);
    case 2: return of_size(u16(), 1);
    case 4: return of_size(u32(), 1);
    case 8: return of_size(u32(), 2);
    default: return of_size(u32(), 4);
  }
}

Texels fetch(const ImageView& image, const Points& points, Offsets& offsets, Integers& outside) {
  offsets = offsets_of(image, points, outside);
  Texels stored{};
  each_word(image, offsets, kAllLanes, stored, [](auto piece, const std::byte* texel, u32* word) {
    *word = read<decltype(piece)>(texel);
  });
  Texels texels = decode(image.layout, stored);
  for (unsigned channel = 0; channel < 4; ++channel)
    texels.word[channel] = outside < 0 ? Words(image.layout.border[channel]) : texels.word[channel];
  return texels;
}

void put(const ImageView& image, Offsets offsets, Mask lanes, const Texels& texels) {
  Texels stored = encode(image.layout, texels);
  each_word(image, offsets, lanes, stored, [](auto piece, std::byte* texel, const u32* word) {
    write<decltype(piece)>(texel, *word);
  });
}

// Any coordinate this large is outside every image. A NaN gives the lowest.
CLSCOPE_INLINE Integers whole(Floats value) {
  constexpr float kFar = 1 << 30;
  return convert<i32>(least(greatest(value, Floats(-kFar)), Floats(kFar)));
}

// The two texels along one axis that a sample mixes, and the share of the second.
struct Span {
  Integers texels[2];
  Floats weight;
};

CLSCOPE_INLINE Span span_of(Floats at, i32 size, u32 sampler, bool is_linear) {
  const u32 mode = sampler & bits::kAddressMask;
  if (mode == bits::kRepeat) at -= __builtin_elementwise_floor(at);
  if (mode == bits::kMirroredRepeat)
    at = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_roundeven(at / 2));
  if ((sampler & bits::kNormalized) != 0) at *= static_cast<float>(size);
  if (is_linear) at -= 0.5F;
  const Floats below = __builtin_elementwise_floor(at);
  Span span{{whole(below), whole(below) + 1}, at - below};
  for (Integers& texel : span.texels) {
    if (mode == bits::kRepeat) texel += ((texel < 0) & size) - ((texel >= size) & size);
    if (mode != bits::kClamp) texel = least(greatest(texel, Integers(0)), Integers(size - 1));
  }
  return span;
}

// `offsets` is set to those of the first texels read.
Texels sample(const ImageView& image, const Points& at, u32 sampler, Offsets& offsets) {
  const bool is_linear = (sampler & bits::kLinear) != 0 && image.layout.encoding <= Encoding::real;
  Span spans[3];
  Points points{{0, 0, whole(__builtin_elementwise_roundeven(Floats(at.axis[2])))}};
  for (unsigned axis = 0; axis < image.dimensions; ++axis) {
    spans[axis] = span_of(Floats(at.axis[axis]), image.size[axis], sampler, is_linear);
    points.axis[axis] = spans[axis].texels[0];
  }
  Integers outside;
  if (!is_linear) return fetch(image, points, offsets, outside);

  Texels sum{};
  for (unsigned corner = 1U << image.dimensions; corner-- > 0;) {
    Floats weight = 1;
    for (unsigned axis = 0; axis < image.dimensions; ++axis) {
      const unsigned side = corner >> axis & 1;
      points.axis[axis] = spans[axis].texels[side];
      weight *= side != 0 ? spans[axis].weight : 1 - spans[axis].weight;
    }
    const Texels texels = fetch(image, points, offsets, outside);
    for (unsigned channel = 0; channel < 4; ++channel)
      sum.word[channel] = Words(Floats(sum.word[channel]) + weight * Floats(texels.word[channel]));
  }
  return sum;
}

// For lanes that share one image and one sampler. Returns those that fell outside.
Mask access(const MemoryStep& step, Wave& wave, Mask lanes, u32 parameter, u32 sampler) {
  const bool writes = step.access.kind == program::AccessKind::store;
  const ImageView* image = parameter < wave.image_count && wave.images[parameter].texels != nullptr
                               ? &wave.images[parameter]
                               : nullptr;
  u64 all_offsets[kLanes] = {};
  Mask faults = 0;
  for (unsigned first = 0; first < kLanes; first += kChunk) {
    if (static_cast<u16>(lanes >> first) == 0) continue;
    const auto operand = [&](unsigned index) {
      return read<Words>(wave.registers + step.operands[index] + 4 * first);
    };
    const Points points{{Integers(operand(1)), Integers(operand(2)), Integers(operand(3))}};
    Offsets offsets = 0;
    Integers outside = image != nullptr ? 0 : -1;
    Texels texels{};
    if (image != nullptr && writes) {
      offsets = offsets_of(*image, points, outside);
      const Mask inside = static_cast<u16>(lanes >> first & ~to_mask(outside));
      if (wave.undo != nullptr) [[unlikely]] {
        write(all_offsets + first, offsets);
        save_texels(wave, *image, inside, all_offsets + first);
      }
      put(*image, offsets, inside, {{operand(4), operand(5), operand(6), operand(7)}});
    } else if (image != nullptr) {
      texels = step.is_sampled ? sample(*image, points, sampler, offsets)
                               : fetch(*image, points, offsets, outside);
    }
    for (unsigned channel = 0; channel < 4 && !writes; ++channel) {
      std::byte* result = wave.registers + step.results[channel] + 4 * first;
      write(result,
            blend(lanes, first, texels.word[channel] & ~Words(outside), read<Words>(result)));
    }
    write(all_offsets + first, offsets);
    faults |= to_mask(outside) << first & lanes;
  }
  leave_vector_code();
  wave.wrote_global |= writes;
  if (wave.log != nullptr && faults != lanes)
    log_texels(step, wave, lanes & ~faults, parameter, all_offsets, (sampler & bits::kLinear) != 0);
  return faults;
}

}  // namespace

void access_image(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  const MemoryStep& memory = *step->memory;
  for (Mask left = active; left != 0;) {
    Mask lanes = left;
    const auto shared = [&](unsigned operand) {
      const std::byte* values = registers + memory.operands[operand];
      const auto value = read<u32>(values + 4 * __builtin_ctzll(left));
      for (unsigned first = 0; first < kLanes; first += kChunk)
        lanes &= ~(to_mask(read<Words>(values + 4 * first) != value) << first);
      return value;
    };
    const u32 parameter = shared(0);
    const u32 sampler = memory.is_sampled ? shared(4) : 0;
    if (const Mask outside = access(memory, *wave, lanes, parameter, sampler))
      report_outside_image(memory, *wave, outside, parameter);
    left &= ~lanes;
  }
  CLSCOPE_NEXT;
}

void write_texel(const TexelLayout& layout, const u32* channels, std::byte* to) {
  const ImageView image{to, layout, {}, {static_cast<u64>(layout.channel_bytes * layout.channels)}};
  put(image, 0, 1, {{channels[0], channels[1], channels[2], channels[3]}});
  leave_vector_code();
}

}  // namespace clscope::sim::CLSCOPE_ISA
