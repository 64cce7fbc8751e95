// One level of set-associative cache: least recently used, write-back, write-allocate.
// It is C because a large matmul makes hundreds of millions of accesses.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum Access { LOAD, STORE, PREFETCH };
enum { DIRTY = 1, UNUSED = 2, FLAG_BITS = 2 };
enum { PAGE_BITS = 14, REGION_BITS = 32, REGIONS = 16, STACK = REGIONS - 1 };

// replay.py mirrors this.
struct Counts {
  uint64_t accesses[3], fetched[REGIONS], prefetched[REGIONS], written[REGIONS];
  uint64_t unused, products;
  double arithmetic, transfers;
};

static struct Counts counts;
// Each set lists its lines, newest first, above their flags. An empty way is zero.
static uint64_t *entries;
static uint64_t sets, ways, line_bits, scatters, arena, arena_bytes, stack;

// `set_count` is a power of two. Each array has one region of the arena.
int cache_open(uint64_t set_count, uint64_t way_count, uint64_t bits, uint64_t scatter,
               uint64_t start, uint64_t size) {
  sets = set_count, ways = way_count, line_bits = bits, scatters = scatter;
  arena = start, arena_bytes = size;
  stack = (uint64_t)__builtin_frame_address(0) >> bits << bits;
  memset(&counts, 0, sizeof counts);
  free(entries);
  entries = calloc(sets * ways, sizeof *entries);
  return entries != NULL;
}

// Addresses are made relative, so that results do not depend on where the system maps things.
static uint64_t place(uint64_t address) {
  if (address - arena < arena_bytes) return address - arena;
  uint64_t middle = 1u << (REGION_BITS - 1);
  return (uint64_t)STACK << REGION_BITS | (uint32_t)(address - stack + middle);
}

// SplitMix64's output function stands for the system's choice of a physical page.
static uint64_t frame(uint64_t page) {
  page = (page ^ page >> 30) * 0xbf58476d1ce4e5b9;
  page = (page ^ page >> 27) * 0x94d049bb133111eb;
  return page ^ page >> 31;
}

static uint64_t *set_of(uint64_t line) {
  uint64_t shift = PAGE_BITS - line_bits;
  if (scatters) line ^= frame(line >> shift) << shift;
  return entries + (line & (sets - 1)) * ways;
}

static uint64_t region(uint64_t line) { return line >> (REGION_BITS - line_bits); }

static void evict(uint64_t entry) {
  if (entry & DIRTY) counts.written[region((entry >> FLAG_BITS) - 1)]++;
  if (entry & UNUSED) counts.unused++;
}

static void touch(uint64_t line, enum Access access) {
  uint64_t *set = set_of(line), tag = line + 1, entry = set[0];
  for (uint64_t way = 1; entry >> FLAG_BITS != tag && way < ways; way++) {
    uint64_t newer = entry;
    entry = set[way];
    set[way] = newer;
  }
  if (entry >> FLAG_BITS != tag) {
    evict(entry);
    (access == PREFETCH ? counts.prefetched : counts.fetched)[region(line)]++;
    entry = tag << FLAG_BITS | UNUSED;
  }
  if (access != PREFETCH) entry &= ~(uint64_t)UNUSED;
  set[0] = access == STORE ? entry | DIRTY : entry;
}

void cache_access(uint64_t address, uint64_t bytes, uint64_t access) {
  counts.accesses[access]++;
  if (!bytes) return;
  uint64_t first = place(address), last = first + bytes - 1;
  for (uint64_t line = first >> line_bits; line <= last >> line_bits; line++)
    touch(line, access);
}

// A vector is no longer than a line, so its outermost active lanes decide what it touches.
void cache_access_lanes(uint64_t address, uint64_t mask, uint64_t lane_bytes, uint64_t access) {
  uint64_t first = mask ? __builtin_ctzll(mask) : 0, end = mask ? 64 - __builtin_clzll(mask) : 0;
  cache_access(address + first * lane_bytes, (end - first) * lane_bytes, access);
}

void cache_work(uint64_t products, double arithmetic, double transfers) {
  counts.products += products;
  counts.arithmetic += arithmetic;
  counts.transfers += transfers;
}

// What is still dirty has to be written some time, so it counts.
struct Counts *cache_flush(void) {
  for (uint64_t i = 0; i < sets * ways; i++) {
    evict(entries[i]);
    entries[i] = 0;
  }
  return &counts;
}
