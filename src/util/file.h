/* Whole files in and out. An error gives the cause alone: the caller knows how to name the file. */
#pragma once

#include "util/arena.h"
#include "util/error.h"

/* No input comes near this, and it stops a device or an endless pipe from using up memory. */
#define UTIL_FILE_MAX_SIZE ((size_t)256 << 20)

/* Returns the contents, followed by a NUL that `size` leaves out; or NULL. */
char *util_file_read(util_arena *arena, const char *path, size_t *size, util_error *error);

/* Afterwards `path` holds all of `data`, or what it held before. A link is followed and an existing
 * file keeps its permissions. What cannot be replaced, such as a pipe, is written directly.
 */
bool util_file_write(const char *path, const void *data, size_t size, util_error *error);

/* Returns `text` without its UTF-8 byte order mark; or NULL if it is UTF-16 or holds a NUL. */
const char *util_file_as_text(const char *text, size_t *size, util_error *error);

/* Turns each CR that no LF follows into an LF, so that counting LFs counts lines. */
void util_file_mend_line_ends(char *text, size_t size);

/* For messages about characters that look like ASCII in an editor, or like nothing. */
#define UTIL_FILE_NOT_ASCII "a character outside ASCII, such as a no-break space or a long dash"
