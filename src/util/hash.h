/* BLAKE2b (RFC 7693) with a 256-bit result: strong enough that caches compare keys alone. */
#pragma once

#include "util/macros.h"

typedef struct util_hash {
   uint8_t bytes[32];
} util_hash;

typedef struct util_hasher {
   uint64_t state[8];
   uint64_t length; /* of what has been compressed */
   size_t pending;
   uint8_t block[128];
} util_hasher;

void util_hasher_init(util_hasher *hasher);
void util_hasher_add(util_hasher *hasher, const void *data, size_t size);
util_hash util_hasher_finish(util_hasher *hasher);

static inline void
util_hasher_add_number(util_hasher *hasher, uint64_t number)
{
   util_hasher_add(hasher, &number, sizeof(number));
}

/* With its terminator, so that what follows cannot be mistaken for part of it. */
static inline void
util_hasher_add_string(util_hasher *hasher, const char *string)
{
   util_hasher_add(hasher, string, strlen(string) + 1);
}

util_hash util_hash_data(const void *data, size_t size);

/* Hashes the linker's build id of the program or library that holds this code. False if it has
 * none.
 */
bool util_hash_build_id(util_hash *hash);

static inline bool
util_hash_equal(const util_hash *a, const util_hash *b)
{
   return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

#define UTIL_HASH_TEXT_SIZE (2 * sizeof(util_hash) + 1)

void util_hash_format(const util_hash *hash, char text[UTIL_HASH_TEXT_SIZE]);
