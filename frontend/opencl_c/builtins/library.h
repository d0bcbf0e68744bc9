// What the files of clscope's own built-in library share. They define the built-ins that libclc
// lacks, and replace those that it gets wrong or builds differently from AMD's compiler. They are
// compiled to bitcode when clscope is built, and linked into each program by opencl_c/linking.cpp.
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define INLINE __attribute__((always_inline))
#define BUILTIN __attribute__((overloadable, always_inline))

// Applies DEFINE(suffix, ...) to the scalar and to each vector size.
#define EACH_SIZE(DEFINE, ...) DEFINE(, __VA_ARGS__) EACH_VECTOR(DEFINE, __VA_ARGS__)
#define EACH_VECTOR(DEFINE, ...) \
  DEFINE(2, __VA_ARGS__)         \
  DEFINE(3, __VA_ARGS__) DEFINE(4, __VA_ARGS__) DEFINE(8, __VA_ARGS__) DEFINE(16, __VA_ARGS__)

// These define the n-element form of a function of one or of three arguments, from its scalar form.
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

// A pointer to one of the hidden arguments, at an offset that program/argument_block.h lists.
#define HIDDEN(type, offset) \
  ((constant type*)((constant char*)__builtin_amdgcn_implicitarg_ptr() + (offset)))

// passes/card_functions.cpp defines these for the card that a program is built for.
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
