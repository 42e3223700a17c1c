/* What the compiled layers share, and all that depends on the compiler. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define IS_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define IS_ARM 1
#endif

#if defined(__GNUC__) || defined(__clang__)
#define INLINE static inline __attribute__((always_inline))
#define TARGET(instructions) __attribute__((target(instructions)))
#define UNROLLED _Pragma("GCC unroll 8")
/* GCC vectorises a short loop only if it has not unrolled it first. */
#define ROLLED _Pragma("GCC unroll 1")
#define PREFETCH __builtin_prefetch
#else
/* MSVC takes any instruction in any function. */
#define INLINE static __forceinline
#define TARGET(instructions)
#define UNROLLED
#define ROLLED
#define PREFETCH(address) ((void)(address))
#endif

INLINE int smaller(int a, int b) { return a < b ? a : b; }
