/* Reads and writes single texels. */
#include "sim/gfx/blocks.h"
#include "sim/gfx/filter.h"
#include "sim/gfx/quad.h"

static uint32_t
operand(const uint32_t *lanes, unsigned lane)
{
   return lanes ? lanes[lane] : 0;
}

static unsigned
texel_in_block(uint32_t x, uint32_t y)
{
   return y % SIM_BLOCK_SIZE * SIM_BLOCK_SIZE + x % SIM_BLOCK_SIZE;
}

static void
decode_blocks(const sim_format *format, uint8_t *const *blocks, const uint32_t *x,
              const uint32_t *y, unsigned quads, sim_texels *components)
{
   bool has_alpha = format->encoding <= SIM_BC3 || format->encoding == SIM_BC7;
   for (unsigned lane = 0; lane < 4 * quads; lane++) {
      uint32_t values[4] = {[3] = util_float_bits(has_alpha ? 0 : 1)};
      if (blocks[lane]) {
         unsigned texel = texel_in_block(operand(x, lane), operand(y, lane));
         sim_block_decode(format, blocks[lane], texel, values);
      }
      for (unsigned i = 0; i < 4; i++)
         components->channels[i][lane] = values[i];
   }
}

static void
decode(const sim_format *format, uint8_t *const *elements, const uint32_t *x, const uint32_t *y,
       unsigned quads, sim_texels *components)
{
   if (sim_format_is_compressed(format)) {
      decode_blocks(format, elements, x, y, quads, components);
   } else {
      sim_texels packed;
      sim_texels_read(elements, format->size, quads, &packed);
      sim_texels_unpack(format, &packed, quads, components);
   }
}

/* From texels to elements. */
static unsigned
block_shift(const sim_surface *surface)
{
   return sim_format_is_compressed(&surface->format) ? util_log2(SIM_BLOCK_SIZE) : 0;
}

void
sim_find_columns(const sim_surface *surface, const sim_level *level, const uint32_t *x,
                 unsigned quads, sim_lane_parts *restrict columns)
{
   unsigned shift = block_shift(surface);
   for (unsigned lane = 0; lane < 4 * quads; lane++)
      columns->lanes[lane] = sim_level_column(level, x[lane] >> shift, surface->format.size);
}

void
sim_find_rows(const sim_surface *surface, const sim_level *level, const uint32_t *y,
              const uint32_t *z, unsigned quads, sim_lane_parts *restrict rows)
{
   unsigned shift = block_shift(surface);
   for (unsigned lane = 0; lane < 4 * quads; lane++)
      rows->lanes[lane] = sim_level_row(level, y[lane] >> shift, z[lane], 0);
}

bool
sim_read_words(const sim_surface *surface, sim_tap tap, uint64_t lanes, unsigned quads,
               uint32_t *words)
{
   const uint8_t *data = surface->data;
   uint64_t limit = sim_surface_limit(surface);
   for (unsigned lane = 0; lane < 4 * quads; lane++) {
      uint64_t at = sim_address_join(tap.rows->lanes[lane], tap.columns->lanes[lane]);
      if (!(lanes >> lane & 1))
         words[lane] = 0;
      else if (likely(at < limit))
         memcpy(&words[lane], data + at, sizeof(*words));
      else
         return false;
   }
   return true;
}

bool
sim_read_tap(const sim_surface *surface, sim_tap tap, uint64_t lanes, unsigned quads,
             sim_texels *components)
{
   if (surface->format.size == sizeof(uint32_t)) {
      sim_texels packed;
      if (!sim_read_words(surface, tap, lanes, quads, packed.channels[0]))
         return false;
      sim_texels_unpack(&surface->format, &packed, quads, components);
      return true;
   }

   uint8_t *data = surface->data, *elements[SIM_MAX_LANES];
   uint64_t limit = sim_surface_limit(surface);
   for (unsigned lane = 0; lane < 4 * quads; lane++) {
      uint64_t at = sim_address_join(tap.rows->lanes[lane], tap.columns->lanes[lane]);
      bool active = lanes >> lane & 1;
      if (unlikely(active && at >= limit))
         return false;
      elements[lane] = active ? data + at : NULL;
   }
   decode(&surface->format, elements, tap.x, tap.y, quads, components);
   return true;
}

void
sim_apply_swizzle(const sim_texture *texture, const sim_texels *components, unsigned quads,
                  sim_texels *result)
{
   for (unsigned i = 0; i < 4; i++) {
      sim_swizzle from = texture->swizzle[i];
      if (from <= SIM_SWIZZLE_W) {
         memcpy(result->channels[i], components->channels[from], quads * sizeof(quad_word));
         continue;
      }
      uint32_t constant = from == SIM_SWIZZLE_ONE ? sim_format_one(&texture->surface.format) : 0;
      for (unsigned q = 0; q < quads; q++)
         quad_store(result->channels[i], q, (quad_float)quad_splat_int((int32_t)constant));
   }
}

/* Locates lanes from the lowest on, for as long as they share its row. */
static bool
locate_run(const sim_texture *texture, const sim_texel_request *request, uint64_t *lanes,
           uint8_t **restrict elements)
{
   const sim_surface *surface = &texture->surface;
   unsigned first = (unsigned)__builtin_ctzll(*lanes), shift = block_shift(surface);
   uint32_t y = operand(request->y, first), z = operand(request->z, first);
   uint32_t mip = operand(request->level, first), sample = operand(request->sample, first);
   uint32_t used_sample = surface->samples > 1 ? sample : 0;

   const sim_level *level =
      &surface->levels[texture->first_level + (mip < texture->level_count ? mip : 0)];
   uint32_t depth = texture->dimension == SIM_3D ? level->depth : texture->layer_count;
   uint32_t width = 0;
   sim_address_part row = {0};
   if (mip < texture->level_count && used_sample < MAX2(surface->samples, 1) && y < level->height &&
       z < depth) {
      row = sim_level_row(level, y >> shift, texture->first_layer + z, used_sample);
      width = level->width;
   }

   uint64_t limit = sim_surface_limit(surface), rest = *lanes;
   for (; rest; rest &= rest - 1) {
      unsigned lane = (unsigned)__builtin_ctzll(rest);
      if (operand(request->y, lane) != y || operand(request->z, lane) != z ||
          operand(request->level, lane) != mip || operand(request->sample, lane) != sample)
         break;
      uint32_t x = operand(request->x, lane);
      if (x >= width)
         continue;
      uint64_t at =
         sim_address_join(row, sim_level_column(level, x >> shift, surface->format.size));
      if (unlikely(at >= limit))
         return false;
      elements[lane] = surface->data + at;
   }
   *lanes = rest;
   return true;
}

bool
sim_texture_locate(const sim_texture *texture, const sim_texel_request *request,
                   uint8_t *elements[SIM_MAX_LANES])
{
   memset(elements, 0, SIM_MAX_LANES * sizeof(*elements));
   for (uint64_t lanes = request->lanes; lanes;) {
      if (!locate_run(texture, request, &lanes, elements))
         return false;
   }
   return true;
}

bool
sim_texture_fetch(const sim_texture *texture, const sim_texel_request *request, sim_texels *result)
{
   unsigned quads = quad_count_for(request->lanes);
   uint8_t *elements[SIM_MAX_LANES];
   if (!sim_texture_locate(texture, request, elements))
      return false;

   sim_texels components;
   decode(&texture->surface.format, elements, request->x, request->y, quads, &components);
   sim_apply_swizzle(texture, &components, quads, result);
   return true;
}

bool
sim_texture_store(const sim_texture *texture, const sim_texel_request *request,
                  const uint32_t *const channels[4])
{
   const sim_format *format = &texture->surface.format;
   unsigned quads = quad_count_for(request->lanes);
   uint8_t *elements[SIM_MAX_LANES];
   if (!sim_texture_locate(texture, request, elements))
      return false;

   const uint32_t *components[4] = {0};
   for (int i = 3; i >= 0; i--) {
      if (texture->swizzle[i] <= SIM_SWIZZLE_W)
         components[texture->swizzle[i]] = channels[i];
   }
   sim_texels packed;
   sim_texels_pack(format, components, quads, &packed);
   sim_texels_write(elements, format->size, quads, &packed);
   return true;
}
