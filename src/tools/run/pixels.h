/* A copy of a script's framebuffer: rows from the top, without gaps, in the script's format. */
#pragma once

#include "tools/run/script.h"

/* Fails through the job at the first pixel that is wrong. */
void pixels_probe(util_job *job, const script *s, const uint8_t *pixels,
                  const script_command *probe);

/* Returns where `pixels` differ from those of the device `other`, in the job's arena; or NULL. */
const char *pixels_compare(util_job *job, const script *s, const uint8_t *pixels,
                           const uint8_t *theirs, const char *other);

/* Writes red, green and blue, clamped to eight bits. */
bool pixels_save_png(const script *s, const uint8_t *pixels, const char *path, util_error *error);
