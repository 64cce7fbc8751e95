// SVE and SME: scalable vectors, tuples, predicate counters, bfloat and streaming modes.
#include <arm_sme.h>

void axpy(float *y, const float *x, float a, long count) {
  for (long i = 0; i < count; i += svcntw()) {
    svbool_t active = svwhilelt_b32_s64(i, count);
    svfloat32_t sum = svmla_n_f32_m(active, svld1_f32(active, y + i), svld1_f32(active, x + i), a);
    svst1_f32(active, y + i, sum);
  }
}

svbfloat16x2_t pair(svbfloat16_t first) { return svcreate2_bf16(first, svdup_n_bf16(1.5)); }

svfloat32x2_t load_two(const float *from) __arm_streaming {
  return svld1_f32_x2(svptrue_c32(), from);
}

__arm_new("za") __arm_locally_streaming void outer(float *c, const float *a, const float *b) {
  svbool_t all = svptrue_b32();
  svmopa_za32_f32_m(0, all, all, svld1_f32(all, a), svld1_f32(all, b));
  for (unsigned row = 0; row < svcntw(); row++) svst1_hor_za32(0, row, all, c + row * 64);
}

void vectorized(int *restrict out, const short *in, long count) {
  for (long i = 0; i < count; i++) out[i] += in[2 * i] * 3;
}
