#include "tools/run/results.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/run/pixels.h"
#include "util/text.h"

/* GPUs round differently. A word is taken for a float if it is a likely one. */
#define RELATIVE_TOLERANCE 1e-3
#define ABSOLUTE_TOLERANCE 1e-5
#define LEAST_LIKELY_FLOAT 1e-20
#define GREATEST_LIKELY_FLOAT 1e20
#define QUIET_NAN 0x7fc00000u
#define SIGN_BIT 0x80000000u

bool
run_has_probes(const script *s)
{
   for (uint32_t i = 0; i < s->commands.count; i++) {
      script_op op = s->commands.data[i].op;
      if (op == SCRIPT_PROBE_BUFFER || op == SCRIPT_PROBE_PIXELS)
         return true;
   }
   return false;
}

static bool
looks_like_float(uint32_t word)
{
   double size = fabs(value_as_double(sizeof(word), word));
   return !(word & ~SIGN_BIT) || (size >= LEAST_LIKELY_FLOAT && size <= GREATEST_LIKELY_FLOAT);
}

static bool
words_agree(uint32_t a, uint32_t b)
{
   if (a == b || ((a & ~SIGN_BIT) == QUIET_NAN && (b & ~SIGN_BIT) == QUIET_NAN))
      return true;
   double x = value_as_double(sizeof(a), a), y = value_as_double(sizeof(b), b);
   return looks_like_float(a) && looks_like_float(b) &&
          fabs(x - y) <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * fmax(fabs(x), fabs(y));
}

static void
print_word(util_text *text, uint32_t word)
{
   if (word && looks_like_float(word))
      util_text_printf(text, "%g (0x%x)", value_as_double(sizeof(word), word), word);
   else
      util_text_printf(text, "%u (0x%x)", word, word);
}

/* A flag for each word. */
static const bool *
find_probed(const run_session *s, uint32_t buffer)
{
   uint32_t size = s->script->buffers.data[buffer].size;
   bool *is_probed = util_znew(&s->job->arena, bool, DIV_ROUND_UP(size, 4));
   for (uint32_t i = 0; i < s->script->commands.count; i++) {
      const script_command *probe = &s->script->commands.data[i];
      const script_values *values = &probe->values;
      if (probe->op != SCRIPT_PROBE_BUFFER || probe->buffer != buffer)
         continue;
      for (uint32_t k = 0; k < values->components.count; k++) {
         uint64_t offset = values->offset + value_offset(values->type, values->layout, k);
         is_probed[offset / 4] = is_probed[(offset + values->type.bytes - 1) / 4] = true;
      }
   }
   return is_probed;
}

static const char *
compare_buffer(const run_session *s, uint32_t index, const uint8_t *theirs, const char *device)
{
   const script_buffer *buffer = &s->script->buffers.data[index];
   const bool *is_probed = find_probed(s, index);
   util_text text = util_text_create(&s->job->arena);
   uint32_t differing = 0;
   for (uint32_t at = 0; at < buffer->size; at += 4) {
      uint32_t ours = 0, other = 0;
      memcpy(&ours, s->buffers[index].bytes + at, MIN2(buffer->size - at, 4));
      memcpy(&other, theirs + at, MIN2(buffer->size - at, 4));
      if (is_probed[at / 4] || words_agree(ours, other) || differing++)
         continue;
      util_text_printf(&text, "ssbo %u:%u at byte %u holds ", buffer->set, buffer->binding, at);
      print_word(&text, ours);
      util_text_printf(&text, ", but on %s ", device);
      print_word(&text, other);
   }
   if (differing > 1)
      util_text_printf(&text, "; %u words differ", differing);
   return text.chars.data;
}

static size_t
pixel_bytes(const run_session *s)
{
   const script *c = s->script;
   return s->framebuffer.has_pixels ? (size_t)c->width * c->height * c->color_format->bytes : 0;
}

static void
keep(run_results *results, const run_session *s, const char *device, size_t size)
{
   uint8_t *next = malloc(size + 1);
   if (!next)
      util_job_fail(s->job, UTIL_ERROR_MEMORY, "out of memory");
   *results = (run_results){device, next, size};
   for (uint32_t i = 0; i < s->script->buffers.count; i++) {
      if (!s->script->buffers.data[i].uniform)
         next = mempcpy(next, s->buffers[i].bytes, s->script->buffers.data[i].size);
   }
   if (pixel_bytes(s))
      memcpy(next, s->framebuffer.pixels.bytes, pixel_bytes(s));
}

const char *
run_results_compare(run_results *first, const run_session *s, const char *device)
{
   const script_buffer *buffers = s->script->buffers.data;
   size_t size = pixel_bytes(s);
   for (uint32_t i = 0; i < s->script->buffers.count; i++)
      size += buffers[i].uniform ? 0 : buffers[i].size;
   if (!first->device) {
      keep(first, s, device, size);
      return NULL;
   }
   if (size != first->size)
      util_job_fail(s->job, UTIL_ERROR_INVALID, "the script changed while it ran");

   const uint8_t *theirs = first->bytes;
   for (uint32_t i = 0; i < s->script->buffers.count; i++) {
      const char *difference =
         buffers[i].uniform ? NULL : compare_buffer(s, i, theirs, first->device);
      if (difference)
         return difference;
      theirs += buffers[i].uniform ? 0 : buffers[i].size;
   }
   if (!pixel_bytes(s))
      return NULL;
   return pixels_compare(s->job, s->script, s->framebuffer.pixels.bytes, theirs, first->device);
}

void
run_results_clear(run_results *results)
{
   free(results->bytes);
   *results = (run_results){0};
}
