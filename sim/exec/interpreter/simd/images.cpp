// What the texture unit computes: addressing and filtering, as section 8 of the OpenCL 1.2
// specification defines them.
#include "program/argument_block.h"
#include "sim/exec/interpreter/simd/quads.h"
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
#pragma unroll
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (axis >= image.dimensions && image.size[axis] == 1) continue;
    const Integers nearest =
        least(greatest(points.axis[axis], Integers(0)), Integers(image.size[axis] - 1));
    // A layer that does not exist stands for the nearest that does.
    if (axis < image.dimensions) outside |= nearest != points.axis[axis];
    // The host multiplies 32 bits by 32 in one instruction.
    const Offsets steps = convert<u64>(Words(nearest));
    offsets += steps * static_cast<u32>(image.pitch[axis]);
    if (image.pitch[axis] >> 32 != 0) [[unlikely]]
      offsets += steps * (image.pitch[axis] >> 32) << 32;
  }
  return offsets;
}

// Calls `move` with each part of each lane's texel, as its place in the image and in `words`.
template <class Move>
CLSCOPE_INLINE void each_word(const ImageView& image, const u64* offsets, Mask lanes, Texels& words,
                              Move move) {
  std::byte* const texels = image.texels;
  const auto of_size = [&](auto piece, unsigned count) __attribute__((always_inline)) {
    for (unsigned lane = 0; lane < kChunk; ++lane) {
      if ((lanes >> lane & 1) == 0) continue;
      for (unsigned word = 0; word < count; ++word)
        move(piece, texels + offsets[lane] + 4 * word,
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

[[gnu::noinline]] Texels read_any_texels(const ImageView& image, const u64* offsets) {
  Texels stored{};
  each_word(image, offsets, kAllLanes, stored, [](auto piece, const std::byte* texel, u32* word) {
    *word = read<decltype(piece)>(texel);
  });
  return decode(image.layout, stored);
}

// Four floats to a texel, and one, are so common that they have a way of their own.
CLSCOPE_INLINE Texels read_texels(const ImageView& image, const u64* offsets) {
  const TexelLayout& layout = image.layout;
  Texels texels;
  if (is_plain(layout)) {
    Row low[4];
    Row high[4];
    read_quads(low, [&](unsigned lane) { return image.texels + offsets[lane]; });
    read_quads(high, [&](unsigned lane) { return image.texels + offsets[8 + lane]; });
#pragma unroll
    for (unsigned word = 0; word < 4; ++word) {
      texels.word[word].lo = low[word];
      texels.word[word].hi = high[word];
    }
  } else if (is_plain_red(layout)) {
    texels = {{0, layout.border[1], layout.border[2], layout.border[3]}};
#pragma unroll
    for (unsigned lane = 0; lane < kChunk; ++lane)
      texels.word[0][lane] = read<u32>(image.texels + offsets[lane]);
  } else {
    texels = read_any_texels(image, offsets);
  }
  return texels;
}

// Writes the chunk's `offsets` too.
CLSCOPE_INLINE Texels fetch(const ImageView& image, const Points& points, u64* offsets,
                            Integers& outside) {
  write(offsets, offsets_of(image, points, outside));
  Texels texels = read_texels(image, offsets);
  if (!any(outside)) return texels;
#pragma unroll
  for (unsigned channel = 0; channel < 4; ++channel)
    texels.word[channel] = outside < 0 ? Words(image.layout.border[channel]) : texels.word[channel];
  return texels;
}

void put(const ImageView& image, const u64* offsets, Mask lanes, const Texels& texels) {
  if (is_plain(image.layout) && lanes == (1U << kChunk) - 1) {
    const auto& [red, green, blue, alpha] = texels.word;
    Row low[] = {red.lo, green.lo, blue.lo, alpha.lo};
    Row high[] = {red.hi, green.hi, blue.hi, alpha.hi};
    write_quads(low, [&](unsigned lane) { return image.texels + offsets[lane]; });
    write_quads(high, [&](unsigned lane) { return image.texels + offsets[8 + lane]; });
    return;
  }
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

// Gives the texel that each point falls in, or with `is_linear` the first that it mixes.
CLSCOPE_INLINE Points first_texels(const ImageView& image, const Points& at, u32 sampler,
                                   bool is_linear, Span (&spans)[3]) {
  Points points{{0, 0, 0}};
  if (image.size[2] > 1)
    points.axis[2] = whole(__builtin_elementwise_roundeven(Floats(at.axis[2])));
#pragma unroll
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (axis >= image.dimensions) break;
    spans[axis] = span_of(Floats(at.axis[axis]), image.size[axis], sampler, is_linear);
    points.axis[axis] = spans[axis].texels[0];
  }
  return points;
}

// `offsets` is set to those of the first texels read.
[[gnu::noinline]] Texels filter(const ImageView& image, const Points& at, u32 sampler,
                                u64* offsets) {
  Span spans[3];
  Points points = first_texels(image, at, sampler, true, spans);
  Integers outside;
  Texels sum{};
  for (unsigned corner = 1U << image.dimensions; corner-- > 0;) {
    Floats weight = 1;
    for (unsigned axis = 0; axis < image.dimensions; ++axis) {
      const unsigned side = corner >> axis & 1;
      points.axis[axis] = spans[axis].texels[side];
      weight *= side != 0 ? spans[axis].weight : 1 - spans[axis].weight;
    }
    const Texels texels = fetch(image, points, offsets, outside);
#pragma unroll
    for (unsigned channel = 0; channel < 4; ++channel)
      sum.word[channel] = Words(Floats(sum.word[channel]) + weight * Floats(texels.word[channel]));
  }
  return sum;
}

// `outside` is set where a read without a sampler misses the image.
CLSCOPE_INLINE Texels read_chunk(const ImageView& image, Points points, bool is_sampled,
                                 u32 sampler, u64* offsets, Integers& outside) {
  if (is_sampled && (sampler & bits::kLinear) != 0 && image.layout.encoding <= Encoding::real)
    return filter(image, points, sampler, offsets);
  Span spans[3];
  if (is_sampled) points = first_texels(image, points, sampler, false, spans);
  Integers missed;
  const Texels texels = fetch(image, points, offsets, missed);
  if (!is_sampled) outside = missed;
  return texels;
}

// For lanes that share one image and one sampler. Unless they are the first to be served, the other
// lanes' results are kept. Returns those that fell outside.
Mask access(const MemoryStep& step, Wave& wave, Mask lanes, bool is_first, u32 parameter,
            u32 sampler) {
  const bool writes = step.access.kind == program::AccessKind::store;
  const ImageView* image = parameter < wave.image_count && wave.images[parameter].texels != nullptr
                               ? &wave.images[parameter]
                               : nullptr;
  u64 offsets[kLanes];
  if (wave.log != nullptr) __builtin_memset(offsets, 0, sizeof offsets);
  Mask faults = 0;
  for (unsigned first = 0; first < kLanes; first += kChunk) {
    if (static_cast<u16>(lanes >> first) == 0) continue;
    const auto operand = [&](unsigned index) {
      return read<Words>(wave.registers + step.operands[index] + 4 * first);
    };
    const Points points{{Integers(operand(1)), Integers(operand(2)), Integers(operand(3))}};
    Integers outside = image != nullptr ? 0 : -1;
    Texels texels{};
    if (image != nullptr && writes) {
      write(offsets + first, offsets_of(*image, points, outside));
      const Mask inside = static_cast<u16>(lanes >> first & ~to_mask(outside));
      if (wave.undo != nullptr) [[unlikely]]
        save_texels(wave, *image, inside, offsets + first);
      put(*image, offsets + first, inside, {{operand(4), operand(5), operand(6), operand(7)}});
    } else if (image != nullptr) {
      texels = read_chunk(*image, points, step.is_sampled, sampler, offsets + first, outside);
    }
    faults |= to_mask(outside) << first & lanes;
    if (writes) continue;
#pragma unroll
    for (unsigned channel = 0; channel < 4; ++channel) {
      std::byte* result = wave.registers + step.results[channel] + 4 * first;
      const Words value = texels.word[channel] & ~Words(outside);
      write(result, is_first ? value : blend(lanes, first, value, read<Words>(result)));
    }
  }
  wave.wrote_global |= writes;
  if (wave.log == nullptr && faults == 0) return 0;
  leave_vector_code();
  if (wave.log != nullptr && faults != lanes)
    log_texels(step, wave, lanes & ~faults, parameter, offsets, (sampler & bits::kLinear) != 0);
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
    if (const Mask outside = access(memory, *wave, lanes, left == active, parameter, sampler))
      report_outside_image(memory, *wave, outside, parameter);
    left &= ~lanes;
  }
  CLSCOPE_NEXT;
}

void write_texel(const TexelLayout& layout, const u32* channels, std::byte* to) {
  const ImageView image{to, layout, {}, {static_cast<u64>(layout.channel_bytes * layout.channels)}};
  const u64 offset = 0;
  put(image, &offset, 1, {{channels[0], channels[1], channels[2], channels[3]}});
  leave_vector_code();
}

}  // namespace clscope::sim::CLSCOPE_ISA
