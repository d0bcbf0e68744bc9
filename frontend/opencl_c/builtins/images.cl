// Images. Each read or write is one operation of the texture unit, which converts by the format.
#include "library.h"

// Mirrors program::ImageDescriptor.
typedef struct {
  int8 resource;
  int width, height, depth, layers, channel_type, channel_order;
} __attribute__((packed, aligned(16))) Descriptor;

#define DESCRIPTOR(image) __builtin_astype(image, constant Descriptor*)
#define RESOURCE DESCRIPTOR(image)->resource
#define SAMPLER (int4)((int)(size_t)__builtin_astype(sampler, constant void*), 0, 0, 0)

INLINE constant void* __translate_sampler_initializer(int bits) {
  return (constant void*)(size_t)bits;
}

#define TYPES_1(type) type
#define TYPES_2(type) type, type
#define TYPES_3(type) type, type, type
#define SPREAD_1(c) c
#define SPREAD_2(c) c.x, c.y
#define SPREAD_3(c) c.x, c.y, c.z

#define OPERATIONS(shape, n) \
  float4 sample_##shape(int, TYPES_##n(float), int8, int4, bool, int, int) __asm("llvm.amdgcn.image.sample.lz." #shape ".v4f32.f32.v8i32.v4i32"); \
  float4 load_##shape(int, TYPES_##n(int), int8, int, int) __asm("llvm.amdgcn.image.load." #shape ".v4f32.i32.v8i32"); \
  void store_##shape(float4, int, TYPES_##n(int), int8, int, int) __asm("llvm.amdgcn.image.store." #shape ".v4f32.i32.v8i32");
OPERATIONS(1d, 1)
OPERATIONS(1darray, 2)
OPERATIONS(2d, 2)
OPERATIONS(2darray, 3)
OPERATIONS(3d, 3)

// Calls X(suffix, texel type, conversion from the texture unit's four words, conversion to them,
// ...).
#define EACH_TEXEL(X, ...) \
  X(f, float4, as_float4, as_float4, __VA_ARGS__) \
  X(i, int4, as_int4, as_float4, __VA_ARGS__) \
  X(ui, uint4, as_uint4, as_float4, __VA_ARGS__) \
  X(h, half4, convert_half4, convert_float4, __VA_ARGS__)
#define FIRST_CHANNEL(texel) (texel).x
#define DEPTH(X, ...) X(f, float, FIRST_CHANNEL, (float4), __VA_ARGS__)

#define SAMPLED(suffix, texel, from, to, type, shape, n, size) \
  BUILTIN texel read_image##suffix(read_only type image, sampler_t sampler, float##size at) { \
    return from(sample_##shape(15, SPREAD_##n(at), RESOURCE, SAMPLER, false, 0, 0)); \
  } \
  BUILTIN texel read_image##suffix(read_only type image, sampler_t sampler, int##size at) { \
    return read_image##suffix(image, sampler, convert_float##size(at)); \
  }
#define READ(suffix, texel, from, to, type, shape, n, size) \
  BUILTIN texel read_image##suffix(type image, int##size at) { \
    return from(load_##shape(15, SPREAD_##n(at), RESOURCE, 0, 0)); \
  }
#define WRITE(suffix, texel, from, to, type, shape, n, size) \
  BUILTIN void write_image##suffix(type image, int##size at, texel value) { \
    store_##shape(to(value), 15, SPREAD_##n(at), RESOURCE, 0, 0); \
  }

#define QUERY(type, name, result, value) \
  BUILTIN result name(read_only type image) { return value; } \
  BUILTIN result name(write_only type image) { return value; } \
  BUILTIN result name(read_write type image) { return value; }
#define FIELD(name) DESCRIPTOR(image)->name

#define IMAGE(TEXELS, type, shape, n, size) \
  TEXELS(READ, read_only type, shape, n, size) \
  TEXELS(READ, read_write type, shape, n, size) \
  TEXELS(WRITE, write_only type, shape, n, size) \
  TEXELS(WRITE, read_write type, shape, n, size) \
  QUERY(type, get_image_width, int, FIELD(width)) \
  QUERY(type, get_image_channel_data_type, int, FIELD(channel_type)) \
  QUERY(type, get_image_channel_order, int, FIELD(channel_order))
#define SAMPLED_IMAGE(TEXELS, ...) IMAGE(TEXELS, __VA_ARGS__) TEXELS(SAMPLED, __VA_ARGS__)

IMAGE(EACH_TEXEL, image1d_buffer_t, 1d, 1, )
SAMPLED_IMAGE(EACH_TEXEL, image1d_t, 1d, 1, )
SAMPLED_IMAGE(EACH_TEXEL, image1d_array_t, 1darray, 2, 2)
SAMPLED_IMAGE(EACH_TEXEL, image2d_t, 2d, 2, 2)
SAMPLED_IMAGE(EACH_TEXEL, image2d_array_t, 2darray, 3, 4)
SAMPLED_IMAGE(EACH_TEXEL, image3d_t, 3d, 3, 4)
SAMPLED_IMAGE(DEPTH, image2d_depth_t, 2d, 2, 2)
SAMPLED_IMAGE(DEPTH, image2d_array_depth_t, 2darray, 3, 4)

#define FLAT(type) \
  QUERY(type, get_image_height, int, FIELD(height)) \
  QUERY(type, get_image_dim, int2, ((int2)(FIELD(width), FIELD(height))))
FLAT(image2d_t)
FLAT(image2d_array_t)
FLAT(image2d_depth_t)
FLAT(image2d_array_depth_t)
QUERY(image1d_array_t, get_image_array_size, size_t, FIELD(layers))
QUERY(image2d_array_t, get_image_array_size, size_t, FIELD(layers))
QUERY(image2d_array_depth_t, get_image_array_size, size_t, FIELD(layers))
QUERY(image3d_t, get_image_height, int, FIELD(height))
QUERY(image3d_t, get_image_depth, int, FIELD(depth))
QUERY(image3d_t, get_image_dim, int4, ((int4)(FIELD(width), FIELD(height), FIELD(depth), 0)))
