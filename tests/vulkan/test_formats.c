/* Every format that the driver advertises, in every use that it advertises, against lavapipe.
 *
 * JUDGE_ICD names lavapipe's manifest. FORMAT_STEP=N tries only every Nth case of each use.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "vulkan/format_use.h"

static const format_info formats[] = {
#include "vulkan/format_table.h"
};

typedef enum use_flags {
   IN_BUFFER = 1 << 0,
   WRITES = 1 << 1,
   ONLY_COLOR = 1 << 2,
   ONLY_OPTIMAL = 1 << 3,
   MIXES = 1 << 4, /* does arithmetic on texels */
} use_flags;

typedef struct use {
   format_use_fn *run;
   VkFormatFeatureFlags features; /* any one of them */
   uint32_t flags;
} use;

#define FEATURE(name) VK_FORMAT_FEATURE_##name##_BIT
#define ATTACHMENT (FEATURE(COLOR_ATTACHMENT) | FEATURE(DEPTH_STENCIL_ATTACHMENT))

/* What lavapipe may do in place of another use, since the result is the same. */
static const use fetch = {use_fetch, FEATURE(SAMPLED_IMAGE)};
static const use vertex = {use_vertex_buffer, FEATURE(VERTEX_BUFFER), IN_BUFFER};
static const use attachment = {use_attachment, ATTACHMENT, WRITES};
static const use host_blend = {use_blend_by_host, ATTACHMENT, WRITES};

static const format_info *
find_format(VkFormat format)
{
   const format_info *info = formats;
   while (info->format != format)
      info++;
   return info;
}

static bool
has_use(scene *s, const use *u, VkFormat format, VkImageTiling tiling)
{
   VkFormatProperties p;
   vkGetPhysicalDeviceFormatProperties(s->c->physical, format, &p);
   return u->features & (u->flags & IN_BUFFER               ? p.bufferFeatures
                         : tiling == VK_IMAGE_TILING_LINEAR ? p.linearTilingFeatures
                                                            : p.optimalTilingFeatures);
}

static bool
is_integer(const format_info *f)
{
   return format_is(f, "INT");
}

static unsigned
channel_bits(const format_info *f, unsigned channel)
{
   return channel ? f->bits[channel] : MAX2(f->bits[0], MAX2(f->depth_bits, f->stencil_bits));
}

static uint32_t
next_random(uint32_t *seed)
{
   *seed = *seed * 1664525 + 1013904223;
   return *seed ^ *seed >> 15;
}

/* Floats get exponents just below their bias, so that they lie between -1 and 1. */
static uint32_t
tame(const format_info *f, uint32_t word)
{
   if (f->compressed || !format_is(f, "FLOAT"))
      return word;
   if (f->format == VK_FORMAT_B10G11R11_UFLOAT_PACK32)
      return (word & 0x0fc3f87f) | 0x60180300;
   if (f->format == VK_FORMAT_E5B9G9R9_UFLOAT_PACK32)
      return (word & 0x1fffffff) | 0x60000000;
   if (channel_bits(f, 0) == 16)
      return (word & 0x87ff87ff) | 0x30003000;
   return (word & (f->depth_bits ? 0x00ffffff : 0x80ffffff)) | 0x3e000000;
}

static uint32_t
random_number(const format_info *f, unsigned channel, uint32_t random, bool wide)
{
   const unsigned bits = channel_bits(f, channel) ? channel_bits(f, channel) : 8;
   if (format_is(f, "SINT"))
      return (uint32_t)util_sign_extend(random, bits);
   if (is_integer(f))
      return random & (uint32_t)util_mask(bits);
   const float fraction = ((float)(random % 61) + 0.3f) / 61;
   return util_float_bits(wide ? fraction * 2.5f - 1.25f : fraction);
}

static void
make_inputs(experiment *e, const use *u)
{
   uint32_t seed = e->format;
   const bool wide = e->aspect == COLOR && !(u->flags & MIXES);
   for (unsigned i = 0; i < TEXELS * 4; i++) {
      e->stored.words[i / 4][i % 4] = tame(e->plane, next_random(&seed));
      e->numbers.words[i / 4][i % 4] = random_number(e->plane, i % 4, next_random(&seed), wide);
   }
   /* The lowest set bit of a BC7 block is its mode. */
   for (size_t i = 0; format_is(e->plane, "BC7") && i < TEXELS / 16; i++)
      e->stored.bytes[i * 16] = (uint8_t)((e->stored.bytes[i * 16] | 1) << i % 8);
}

/* The distance between neighbouring values of a channel, near `magnitude`. */
static float
step_size(const format_info *f, unsigned channel, float magnitude)
{
   const unsigned bits = channel_bits(f, channel);
   if (!bits || format_is(f, "SCALED"))
      return 0;
   if (format_is(f, "BC6"))
      return magnitude / 256;
   if (format_is(f, "FLOAT"))
      return ldexpf(MAX2(magnitude, 1), bits == 32   ? -21
                                        : bits == 16 ? -10
                                        : bits == 9  ? -8
                                                     : 5 - (int)bits);
   if (format_is(f, "SRGB") && channel < 3)
      return 0.0095f;
   return 1 / (float)util_mask(bits - format_is(f, "SNORM"));
}

/* A write may round either way, unless there are so few values that this would excuse anything.
 * lavapipe filters narrow formats in 8 bits, and S3TC leaves its interpolation open.
 */
static float
tolerance(const format_info *f, const use *u, unsigned channel, float magnitude)
{
   const float step = step_size(f, channel, magnitude);
   if (f->compressed)
      return step * 3;
   if (u->flags & MIXES)
      return channel_bits(f, channel) <= 8 && !(u->flags & WRITES)
                ? MAX2(MIN2(step * 2, 0.02f), 0.008f)
                : step * 2.1f;
   if (u->flags & WRITES)
      return channel_bits(f, channel) <= 2 ? 0 : step * 1.1f;
   return MIN2(step * 0.3f, 0.004f) + 1e-6f;
}

static float
largest_magnitude(const texel_data *data, unsigned texel, bool of_all)
{
   float largest = 0;
   for (unsigned i = of_all ? 0 : texel * 4; i < (of_all ? TEXELS : texel + 1) * 4; i++)
      largest = fmaxf(largest, fabsf(data->floats[i / 4][i % 4]));
   return largest;
}

static bool
numbers_agree(const experiment *e, const use *u, const texel_data *got, const texel_data *want)
{
   const format_info *f = e->plane;
   for (unsigned i = 0; i < TEXELS; i++) {
      const float magnitude = largest_magnitude(want, i, f->compressed && (u->flags & MIXES));
      for (unsigned c = 0; c < (e->aspect == COLOR ? 4 : 1); c++) {
         if (got->words[i][c] == want->words[i][c] ||
             (!is_integer(f) &&
              fabsf(got->floats[i][c] - want->floats[i][c]) <= tolerance(f, u, c, magnitude)))
            continue;
         printf("%s, aspect %u, tiling %d: texel %u, channel %u is 0x%x (%g), not 0x%x (%g)\n",
                find_format(e->format)->name, e->aspect, e->tiling, i, c, got->words[i][c],
                got->floats[i][c], want->words[i][c], want->floats[i][c]);
         return false;
      }
   }
   return true;
}

static size_t
result_size(const experiment *e, const use *u)
{
   return u->flags & WRITES
             ? (size_t)e->plane->bytes * (e->plane->compressed ? TEXELS / 16 : TEXELS)
             : sizeof(texel_data);
}

static void
observe(scene *s, const use *u, const experiment *e, texel_data *out)
{
   const size_t objects = s->c->objects.count;
   memcpy(out, u->run(s, e), result_size(e, u));
   scene_release(s, objects);
}

typedef struct trial {
   scene *ours, *judge;
   unsigned step, cases, tried, failed;
} trial;

/* The first of a use and its stand-ins that lavapipe has. */
static const use *
judges_use(const trial *t, const use *const *uses, VkFormat format)
{
   while (*uses && !has_use(t->judge, *uses, format, VK_IMAGE_TILING_OPTIMAL))
      uses++;
   return *uses;
}

/* Stored texels that differ may still be near enough, once lavapipe has read them. */
static bool
texels_agree(const trial *t, experiment *e, const use *u, texel_data *got, texel_data *want)
{
   const use *reader = judges_use(t, (const use *[]){&fetch, &vertex, NULL}, e->format);
   if (memcmp(got, want, result_size(e, u)) == 0)
      return true;
   if (!reader || u->run == use_copy) {
      printf("%s, aspect %u, tiling %d: the bytes differ\n", e->plane->name, e->aspect, e->tiling);
      return false;
   }
   for (texel_data *data = got; data; data = data == got ? want : NULL) {
      e->stored = *data;
      observe(t->judge, reader, e, data);
   }
   return numbers_agree(e, u, got, want);
}

/* lavapipe filters no depth, and has ten-bit signed integers only as scaled ones. */
static experiment
for_lavapipe(const experiment *e, const use *u)
{
   experiment judged = *e;
   judged.format = e->plane->format;
   judged.tiling = VK_IMAGE_TILING_OPTIMAL;
   if (e->aspect == DEPTH && u->run == use_filter) {
      judged.format = e->plane->depth_bits == 16 ? VK_FORMAT_R16_UNORM : VK_FORMAT_R32_SFLOAT;
      judged.aspect = COLOR;
   } else if (format_is(e->plane, "10_SINT")) {
      judged.format += VK_FORMAT_A2B10G10R10_SSCALED_PACK32 - VK_FORMAT_A2B10G10R10_SINT_PACK32;
   }
   judged.plane = find_format(judged.format);
   return judged;
}

static bool
agrees_with_judge(const trial *t, const use *u, const use *const *for_judge, const experiment *e,
                  texel_data *got)
{
   texel_data want = e->stored;
   experiment judged = for_lavapipe(e, u);
   if (u->run != use_copy) {
      const use *same = judges_use(t, for_judge, judged.format);
      if (!same) {
         printf("%s: lavapipe cannot judge this\n", e->plane->name);
         return false;
      }
      observe(t->judge, same, &judged, &want);
   }
   if (u->flags & WRITES)
      return texels_agree(t, &judged, u, got, &want);
   for (unsigned i = 0; is_integer(e->plane) && !is_integer(judged.plane) && i < TEXELS * 4; i++)
      want.words[i / 4][i % 4] = (uint32_t)(int32_t)want.floats[i / 4][i % 4];
   return numbers_agree(e, u, got, &want);
}

static void
try_case(trial *t, const use *u, const use *const *for_judge, experiment *e)
{
   texel_data got;
   make_inputs(e, u);
   observe(t->ours, u, e, &got);
   t->tried++;
   t->failed += !agrees_with_judge(t, u, for_judge, e, &got);
}

static const format_info *
plane_of(const format_info *f, VkImageAspectFlags aspect)
{
   if (aspect == STENCIL)
      return f->stencil_bits ? find_format(VK_FORMAT_S8_UINT) : NULL;
   if (aspect == COLOR)
      return f->depth_bits || f->stencil_bits ? NULL : f;
   return f->depth_bits == 16   ? find_format(VK_FORMAT_D16_UNORM)
          : f->depth_bits == 24 ? find_format(VK_FORMAT_X8_D24_UNORM_PACK32)
          : f->depth_bits       ? find_format(VK_FORMAT_D32_SFLOAT)
                                : NULL;
}

static bool
applies(const use *u, const experiment *e)
{
   return e->plane && (e->aspect == COLOR || !(u->flags & ONLY_COLOR)) &&
          (e->tiling == VK_IMAGE_TILING_OPTIMAL || !(u->flags & (IN_BUFFER | ONLY_OPTIMAL))) &&
          !(e->plane->compressed && u->run == use_clear) &&
          !(e->aspect == STENCIL && (u->flags & MIXES));
}

static scene *
open_judge(void)
{
   const char *judge = getenv("JUDGE_ICD"), *current = getenv("VK_ICD_FILENAMES");
   if (!judge || !current)
      FAIL("JUDGE_ICD and VK_ICD_FILENAMES must name the two drivers' manifests");
   const char *ours = util_memdup(&test_job()->arena, current, strlen(current) + 1);
   setenv("VK_ICD_FILENAMES", judge, true);
   scene *s = scene_open(CLIENT_UNVALIDATED);
   setenv("VK_ICD_FILENAMES", ours, true);
   return s;
}

/* `for_judge` ends with NULL. */
static void
try_all(const use *u, const use *const *for_judge)
{
   const char *step = getenv("FORMAT_STEP");
   trial t = {scene_open(CLIENT_UNVALIDATED), open_judge(),
              step ? (unsigned)MAX2(strtol(step, NULL, 10), 1) : 1};
   for (const format_info *f = formats; f < formats + ARRAY_SIZE(formats); f++) {
      for (unsigned i = 0; i < 6; i++) {
         experiment e = {f->format, plane_of(f, 1u << i / 2), 1u << i / 2, i % 2};
         if (applies(u, &e) && has_use(t.ours, u, e.format, e.tiling) && t.cases++ % t.step == 0)
            try_case(&t, u, for_judge, &e);
      }
   }
   scene_close(t.ours);
   scene_close(t.judge);
   printf("%u of %u cases tried, %u wrong\n", t.tried, t.cases, t.failed);
   EXPECT(t.tried && !t.failed);
}

#define TEST_USE(name, features, flags, ...)                                                       \
   TEST(formats, name)                                                                             \
   {                                                                                               \
      const use own = {use_##name, features, flags};                                               \
      try_all(&own, (const use *[]){__VA_ARGS__, NULL});                                           \
   }

/* clang-format off */
TEST_USE(copy, FEATURE(TRANSFER_DST), WRITES, &own)
TEST_USE(fetch, FEATURE(SAMPLED_IMAGE), 0, &own, &vertex)
TEST_USE(filter, FEATURE(SAMPLED_IMAGE_FILTER_LINEAR), MIXES, &own)
TEST_USE(blit_source, FEATURE(BLIT_SRC), ONLY_COLOR, &fetch, &vertex)
TEST_USE(image_load, FEATURE(STORAGE_IMAGE), 0, &fetch, &vertex)
TEST_USE(vertex_buffer, FEATURE(VERTEX_BUFFER), IN_BUFFER, &own, &fetch)
TEST_USE(uniform_texels, FEATURE(UNIFORM_TEXEL_BUFFER), IN_BUFFER, &own, &fetch, &vertex)
TEST_USE(texel_load, FEATURE(STORAGE_TEXEL_BUFFER), IN_BUFFER, &fetch, &vertex)
TEST_USE(clear, FEATURE(TRANSFER_DST), WRITES, &own)
TEST_USE(load_clear, ATTACHMENT, WRITES, &own)
TEST_USE(attachment, ATTACHMENT, WRITES, &own)
TEST_USE(multisampled, ATTACHMENT, WRITES | ONLY_OPTIMAL, &attachment)
TEST_USE(blend, FEATURE(COLOR_ATTACHMENT_BLEND), WRITES | MIXES, &own, &host_blend)
TEST_USE(blit_destination, FEATURE(BLIT_DST), WRITES, &own, &attachment)
TEST_USE(image_store, FEATURE(STORAGE_IMAGE), WRITES, &own, &attachment)
TEST_USE(texel_store, FEATURE(STORAGE_TEXEL_BUFFER), WRITES | IN_BUFFER, &own, &attachment)
TEST_USE(image_atomic, FEATURE(STORAGE_IMAGE_ATOMIC), WRITES, &own)
TEST_USE(texel_atomic, FEATURE(STORAGE_TEXEL_BUFFER_ATOMIC), WRITES | IN_BUFFER, &own)
/* clang-format on */
