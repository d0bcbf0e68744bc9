// What the files of clscope's own built-in library share. They define the built-ins that libclc
// lacks, and replace those that it builds differently from AMD's compiler.
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define BUILTIN __attribute__((overloadable, always_inline))

// Applies DEFINE(suffix, ...) to the scalar and to each vector size.
#define EACH_SIZE(DEFINE, ...) DEFINE(, __VA_ARGS__) EACH_VECTOR(DEFINE, __VA_ARGS__)
#define EACH_VECTOR(DEFINE, ...) \
  DEFINE(2, __VA_ARGS__)         \
  DEFINE(3, __VA_ARGS__) DEFINE(4, __VA_ARGS__) DEFINE(8, __VA_ARGS__) DEFINE(16, __VA_ARGS__)

#define ONE_BY_ELEMENT(n, name, A)                                        \
  BUILTIN A##n name(A##n a) {                                             \
    A##n result;                                                          \
    _Pragma("unroll") for (int i = 0; i < n; ++i) result[i] = name(a[i]); \
    return result;                                                        \
  }
#define THREE_BY_ELEMENT(n, name, A, B, C)                                            \
  BUILTIN A##n name(A##n a, B##n b, C##n c) {                                         \
    A##n result;                                                                      \
    _Pragma("unroll") for (int i = 0; i < n; ++i) result[i] = name(a[i], b[i], c[i]); \
    return result;                                                                    \
  }

// The offsets are those of program/argument_block.h.
#define HIDDEN(type, offset) \
  ((constant type*)((constant char*)__builtin_amdgcn_implicitarg_ptr() + (offset)))

// The compiler helper defines these for each card, in card_functions.cpp.
#ifdef __cplusplus
extern "C" {
#endif
uint __clscope_wave_size(void);
uint __clscope_generation(void);
uint __clscope_max_group_size(void);
uint __clscope_has_direct_to_lds(void);
local uint* __clscope_word_for_each_item(void);
local ulong* __clscope_long_for_each_wave(void);
local uint* __clscope_groups_arrived(void);  // In the GDS.
#ifdef __cplusplus
}
#endif
