// Ordinary C that makes clang use much of the IR: unions, bit fields, varargs, atomics,
// computed gotos, inline assembly, aliases, thread-local data and vectors.
#include <stdarg.h>

typedef float quad __attribute__((vector_size(16)));
enum colour { RED = -1, GREEN = 1u << 30 };
struct node {
  struct node *next;
  unsigned low : 3, high : 9;
  union { long double wide; char text[12]; } payload;
  enum colour colour;
};
struct big { long cells[9]; };

static const char *const names[] = {"zero", "caf\xc3\xa9", "\xff\n\""};
struct node ring[2] = {{&ring[1], 1, 2, {1.5L}, RED}, {&ring[0], 3, 4, {.text = "two"}}};
_Thread_local int calls;
_Atomic long total;
volatile int *port;
__attribute__((section(".tables"), used)) static short table[300] = {[7] = 9};
extern int renamed(int) __asm__("other.name");
extern struct big grow(struct big) __attribute__((weak));

const char *name(unsigned index) { return names[index % 3]; }
const char *label(unsigned) __attribute__((alias("name")));

double mean(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  for (int i = 0; i < count; i++) sum += va_arg(list, double);
  va_end(list);
  return count ? sum / count : __builtin_nan("0x123");
}

int interpret(const unsigned char *code) {
  static void *const steps[] = {&&increment, &&twice, &&stop};
  int value = calls++;
  goto *steps[*code++];
increment: value += renamed(value); goto *steps[*code++];
twice: value *= *port; goto *steps[*code++];
stop: return value;
}

long exchange(long expected) {
  __c11_atomic_compare_exchange_weak(&total, &expected, 7, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
  __c11_atomic_thread_fence(__ATOMIC_SEQ_CST);
  return total++ + total;
}

void scale(float *restrict out, const float *restrict in, int count, float factor) {
  in = __builtin_assume_aligned(in, 32);
#pragma clang loop vectorize(enable) interleave_count(2)
  for (int i = 0; i < count; i++) out[i] = in[i] > 0 ? in[i] * factor + 0.1f : -in[i];
}

quad reverse(quad lanes) { return __builtin_shufflevector(lanes, lanes * 2, 3, 6, 1, 4); }

int classify(struct node *node, int size, int (*visit)(char *, struct big)) {
  char scratch[size];
  __asm__ goto("" : : "r"(size), "m"(*node) : "memory" : failed);
  switch (node->high) {
  case 1: case 5: return visit(scratch, grow((struct big){{size}}));
  case 9: return (__int128)size * node->low >> 3;
  default: return node->payload.wide > 2;
  }
failed:
  __builtin_unreachable();
}
