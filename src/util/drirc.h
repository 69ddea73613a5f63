/* Per-application options, from the `drirc` files that Mesa's drivers also read. */
#pragma once

#include "util/macros.h"

/* Who is asking. A name may be NULL. */
typedef struct util_drirc_client {
   const char *driver;
   const char *executable;
   const char *application, *engine;
   uint32_t application_version, engine_version;
} util_drirc_client;

/* A number from 0 to `max`. "false" and "true" are 0 and 1. */
typedef struct util_drirc_option {
   const char *name;
   uint32_t max;
   uint32_t *value; /* holds the default on entry */
} util_drirc_option;

typedef struct util_drirc_query {
   util_drirc_client client;
   const util_drirc_option *options;
   size_t num_options;
   /* Told of each broken file or value, which is then ignored. */
   void (*warn)(void *data, const char *message);
   void *data;
} util_drirc_query;

/* A missing file is not an error. A broken one sets nothing. */
void util_drirc_read_file(const util_drirc_query *query, const char *path);

/* Reads, each overriding the last: the .conf files in /usr/share/drirc.d and /etc/drirc (or only
 * those in DRIRC_CONFIGDIR), ~/.drirc, and environment variables with the options' names in upper
 * case.
 */
void util_drirc_load(const util_drirc_query *query);
