#include "util/hash.h"

#include <endian.h>
#include <link.h>

static const uint64_t initial_state[8] = {
   0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
   0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

/* The order in which each round reads the block's words: a digit each, from the left. */
static const uint64_t word_orders[10] = {
   0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
   0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
   0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
};

static ALWAYS_INLINE uint64_t
rotate_right(uint64_t value, unsigned bits)
{
   return value >> bits | value << (64 - bits);
}

/* Mixes a column of the 4x4 matrix or, if `slant` is 1, a diagonal. */
static ALWAYS_INLINE void
mix(uint64_t v[16], unsigned column, unsigned slant, uint64_t x, uint64_t y)
{
   uint64_t *a = &v[column], *b = &v[4 + (column + slant) % 4];
   uint64_t *c = &v[8 + (column + 2 * slant) % 4], *d = &v[12 + (column + 3 * slant) % 4];
   *a += *b + x;
   *d = rotate_right(*d ^ *a, 32);
   *c += *d;
   *b = rotate_right(*b ^ *c, 24);
   *a += *b + y;
   *d = rotate_right(*d ^ *a, 16);
   *c += *d;
   *b = rotate_right(*b ^ *c, 63);
}

static void
compress(util_hasher *hasher, const uint8_t *block, size_t size, bool last)
{
   uint64_t words[16], v[16];
   memcpy(words, block, sizeof(words));
   memcpy(v, hasher->state, sizeof(hasher->state));
   memcpy(v + 8, initial_state, sizeof(initial_state));
   hasher->length += size;
   v[12] ^= hasher->length;
   if (last)
      v[14] = ~v[14];

#pragma GCC unroll 12
   for (unsigned round = 0; round < 12; round++) {
#pragma GCC unroll 8
      for (unsigned step = 0; step < 8; step++) {
         uint8_t pair = (uint8_t)(word_orders[round % 10] >> (56 - 8 * step));
         mix(v, step % 4, step / 4, le64toh(words[pair >> 4]), le64toh(words[pair & 15]));
      }
   }
   for (unsigned i = 0; i < 8; i++)
      hasher->state[i] ^= v[i] ^ v[i + 8];
}

void
util_hasher_init(util_hasher *hasher)
{
   memcpy(hasher->state, initial_state, sizeof(initial_state));
   hasher->state[0] ^= 0x01010000 | sizeof(util_hash); /* sequential mode, no key */
   hasher->length = 0;
   hasher->pending = 0;
}

void
util_hasher_add(util_hasher *hasher, const void *data, size_t size)
{
   const size_t block_size = sizeof(hasher->block);
   const uint8_t *bytes = data;
   /* A full block waits for more input, since the last one is compressed differently. */
   while (size) {
      if (hasher->pending == block_size) {
         compress(hasher, hasher->block, block_size, false);
         hasher->pending = 0;
      }
      size_t taken = MIN2(size, block_size - hasher->pending);
      memcpy(hasher->block + hasher->pending, bytes, taken);
      hasher->pending += taken;
      bytes += taken;
      size -= taken;
   }
}

util_hash
util_hasher_finish(util_hasher *hasher)
{
   memset(hasher->block + hasher->pending, 0, sizeof(hasher->block) - hasher->pending);
   compress(hasher, hasher->block, hasher->pending, true);

   util_hash hash;
   for (unsigned i = 0; i < sizeof(hash.bytes); i++)
      hash.bytes[i] = (uint8_t)(hasher->state[i / 8] >> (i % 8 * 8));
   return hash;
}

util_hash
util_hash_data(const void *data, size_t size)
{
   util_hasher hasher;
   util_hasher_init(&hasher);
   util_hasher_add(&hasher, data, size);
   return util_hasher_finish(&hasher);
}

void
util_hash_format(const util_hash *hash, char text[UTIL_HASH_TEXT_SIZE])
{
   for (size_t i = 0; i < sizeof(hash->bytes); i++) {
      text[2 * i] = "0123456789abcdef"[hash->bytes[i] >> 4];
      text[2 * i + 1] = "0123456789abcdef"[hash->bytes[i] & 15];
   }
   text[UTIL_HASH_TEXT_SIZE - 1] = '\0';
}

static bool
holds_this_code(const struct dl_phdr_info *object)
{
   uintptr_t address = (uintptr_t)initial_state - object->dlpi_addr;
   for (unsigned i = 0; i < object->dlpi_phnum; i++) {
      const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
      if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
         return true;
   }
   return false;
}

static bool
hash_build_id_note(const uint8_t *notes, size_t size, size_t alignment, util_hash *hash)
{
   ElfW(Nhdr) note;
   for (size_t at = 0; at + sizeof(note) <= size;) {
      memcpy(&note, notes + at, sizeof(note));
      size_t content = util_align(at + sizeof(note) + note.n_namesz, alignment);
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof("GNU") &&
          memcmp(notes + at + sizeof(note), "GNU", sizeof("GNU")) == 0) {
         *hash = util_hash_data(notes + content, note.n_descsz);
         return true;
      }
      at = util_align(content + note.n_descsz, alignment);
   }
   return false;
}

static int
visit_object(struct dl_phdr_info *object, size_t size, void *hash)
{
   if (!holds_this_code(object))
      return 0;
   for (unsigned i = 0; i < object->dlpi_phnum; i++) {
      const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
      const uint8_t *notes = (const uint8_t *)(object->dlpi_addr + segment->p_vaddr);
      if (segment->p_type == PT_NOTE &&
          hash_build_id_note(notes, segment->p_memsz, MAX2(segment->p_align, 4), hash))
         return 1;
   }
   return 0;
}

bool
util_hash_build_id(util_hash *hash)
{
   return dl_iterate_phdr(visit_object, hash) != 0;
}
