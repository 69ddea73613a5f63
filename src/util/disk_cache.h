/* A folder of compressed entries that threads and processes share. An entry appears whole or not
 * at all. One that is damaged, or was written by another build, is a miss. No call fails: a cache
 * that cannot be used holds nothing.
 */
#pragma once

#include "util/arena.h"
#include "util/hash.h"

typedef struct util_disk_cache util_disk_cache;

/* False if TEPUI_CACHE=0, which turns off every cache of compiled code. */
bool util_caches_enabled(void);

/* Touches no file. A NULL `folder` is TEPUI_CACHE_DIR, or else `tepui` in the user's cache folder.
 * Returns NULL if there is no such place.
 */
util_disk_cache *util_disk_cache_open(const char *folder, const util_hash *build,
                                      uint64_t max_bytes);
void util_disk_cache_close(util_disk_cache *cache);

/* Returns the entry in the arena, or NULL. */
void *util_disk_cache_get(const util_disk_cache *cache, const util_hash *key, util_arena *arena,
                          size_t *size);

/* Past the size limit, the entries that were used longest ago are removed. */
void util_disk_cache_put(const util_disk_cache *cache, const util_hash *key, const void *data,
                         size_t size);
