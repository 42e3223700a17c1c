/* The vectors that both NEON files use. */
#include <arm_neon.h>

#define BLOCK_COLUMNS 8
#define LANES 4
typedef float32x4_t Floats;
#define splat vdupq_n_f32
#define load vld1q_f32
#define load_sums(from) vcvtq_f32_s32(vld1q_s32(from))
#define store vst1q_f32
#define add vaddq_f32
#define multiply vmulq_f32
#define multiply_add(a, b, c) vfmaq_f32(c, a, b)
#define divide vdivq_f32
#define clamp(x, least, most) vminnmq_f32(vmaxnmq_f32(x, least), most)
#define if_greater(a, b, then, otherwise) vbslq_f32(vcgtq_f32(a, b), then, otherwise)

INLINE Floats load_levels(const int8_t *from) {
    const int8x8_t levels = vreinterpret_s8_s32(vdup_n_s32(four_bytes((const uint8_t *)from)));
    return vcvtq_f32_s32(vmovl_s16(vget_low_s16(vmovl_s8(levels))));
}

INLINE void store_bytes(uint8_t *to, Floats x) {
    const uint16x4_t halves = vmovn_u32(vcvtq_u32_f32(x));
    const uint32_t bytes = vget_lane_u32(vreinterpret_u32_u8(vmovn_u16(vcombine_u16(halves, halves))), 0);
    memcpy(to, &bytes, 4);
}

/* Sixteen activations, less their 128: NEON multiplies signed bytes only by signed ones. */
INLINE int8x16_t load_signed(const uint8_t *from) {
    return vreinterpretq_s8_u8(veorq_u8(vld1q_u8(from), vdupq_n_u8(128)));
}
