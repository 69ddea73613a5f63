/* The instructions on the tile buffer, which is local memory: loads and stores of a pixel, and the
 * store of the whole tile to an image.
 *
 * No program can tell how the hardware arranges a tile. Here it is rows of pixels, each with its
 * samples together. Of a load or a store, dst is the data, src[0] the samples, src[1] the pixel if
 * it is given, and `immediate` the offset within a sample.
 */
#include "asahi/sim/wave.h"

static agxsim_tile_layout
require_tile(agxsim_wave *wave, unsigned end)
{
   agxsim_tile_layout tile = wave->group->launch->tile;
   if (end > tile.sample_bytes || wave->role != AGXSIM_MAIN) {
      agxsim_fault(wave, "accesses byte %u of a sample, but the tile's have %u", end - 1,
                   tile.sample_bytes);
   }
   return tile;
}

/* Fills in where each lane's first sample is, and which of its samples the access names. */
static ALWAYS_INLINE agxsim_tile_layout
find_pixels(agxsim_wave *wave, const agxsim_instr *instr, uint32_t *restrict offsets,
            uint32_t *restrict samples)
{
   bool is_one = agxsim_format_is_packed(instr->format) || (instr->op && instr->src[1].halves);
   unsigned elements = is_one ? 1 : util_log2(instr->mask) + 1;
   agxsim_tile_layout tile =
      require_tile(wave, (unsigned)instr->immediate + elements * instr->element_size);
   const agxsim_pixels *pixels = &wave->group->pixels;
   const uint16_t *x = pixels->x, *y = pixels->y;
   if (instr->src[1].halves) {
      x = wave->registers[instr->src[1].value];
      y = wave->registers[instr->src[1].value + 1];
      FOR_ACTIVE_LANES (lane, wave) {
         if (x[lane] >= tile.width || y[lane] >= tile.height)
            agxsim_fault(wave, "accesses pixel (%u,%u), outside the tile", x[lane], y[lane]);
      }
   }

   uint32_t pixel_bytes = (uint32_t)tile.samples * tile.sample_bytes,
            all = (1u << tile.samples) - 1;
   agxsim_read(wave, instr->src[0], samples);
   FOR_LANES (lane) {
      uint32_t pixel = (y[lane] & (tile.height - 1u)) * tile.width + (x[lane] & (tile.width - 1u));
      offsets[lane] = pixel * pixel_bytes + (uint32_t)instr->immediate;
      samples[lane] &= wave->active[lane] & all;
   }
   return tile;
}

static ALWAYS_INLINE void
gather(const uint8_t *memory, const agxsim_row offsets, size_t size, agxsim_row row)
{
   FOR_LANES (lane) {
      row[lane] = 0;
      memcpy(&row[lane], memory + offsets[lane], size);
   }
}

static void
read_elements(const uint8_t *memory, const agxsim_row offsets, agxsim_format format,
              unsigned channel, agxsim_row row)
{
   unsigned size = agxsim_format_size(format);
   memory += agxsim_format_is_packed(format) ? 0 : channel * size;
   if (size == 1)
      gather(memory, offsets, 1, row);
   else if (size == 2)
      gather(memory, offsets, 2, row);
   else
      gather(memory, offsets, 4, row);
}

static void
run_load(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row offsets, samples, row;
   agxsim_tile_layout tile = find_pixels(wave, instr, offsets, samples);
   agxsim_check_tile_access(wave, false);
   for (unsigned lane = 0; tile.samples > 1 && lane < LANES; lane++) {
      if (samples[lane] & (samples[lane] - 1))
         agxsim_fault(wave, "loads several samples, 0x%x, at once", samples[lane]);
      offsets[lane] += samples[lane] ? util_log2(samples[lane]) * tile.sample_bytes : 0;
   }

   agxsim_operand data = instr->dst;
   for (uint64_t mask = instr->mask; mask; data.value += data.halves) {
      unsigned channel = util_take_bit(&mask);
      read_elements((uint8_t *)wave->group->local, offsets, instr->format, channel, row);
      agxsim_unpack_row(instr->format, channel, data.halves, row);
      agxsim_write(wave, data, row);
   }
}

static ALWAYS_INLINE void
scatter(uint8_t *memory, const agxsim_row offsets, const agxsim_row samples, unsigned sample,
        size_t size, const agxsim_row row)
{
   FOR_LANES (lane) {
      if (samples[lane] >> sample & 1)
         memcpy(memory + offsets[lane], &row[lane], size);
   }
}

/* Honeykrisp's copies store four channels whatever a sample holds, so the rest must be dropped. */
VECTORISED static void
run_store(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row offsets, samples, rows[4];
   agxsim_tile_layout tile = find_pixels(wave, instr, offsets, samples);
   if (!instr->src[1].halves) {
      const agxsim_pixels *pixels = &wave->group->pixels;
      uint32_t untested = 0;
      FOR_LANES (lane) {
         samples[lane] &= pixels->live[lane];
         untested |= samples[lane] & pixels->untested[lane];
      }
      if (untested)
         agxsim_fault(wave, "stores a sample whose depth and stencil tests have not run");
   }
   agxsim_check_tile_access(wave, true);

   unsigned mask = agxsim_pack_rows(wave, instr, rows), size = instr->element_size;
   mask &= (unsigned)util_mask(MIN2((tile.sample_bytes - (unsigned)instr->immediate) / size, 4));
   if (size == 1 && mask == 0xf) {
      FOR_LANES (lane) {
         rows[0][lane] = (rows[0][lane] & 0xff) | (rows[1][lane] & 0xff) << 8 |
                         (rows[2][lane] & 0xff) << 16 | rows[3][lane] << 24;
      }
      size = 4;
      mask = 1;
   }
   for (unsigned sample = 0; sample < tile.samples; sample++) {
      for (uint64_t left = mask; left;) {
         size_t channel = util_take_bit(&left);
         uint8_t *memory =
            (uint8_t *)wave->group->local + (size_t)sample * tile.sample_bytes + channel * size;
         if (size == 1)
            scatter(memory, offsets, samples, sample, 1, rows[channel]);
         else if (size == 2)
            scatter(memory, offsets, samples, sample, 2, rows[channel]);
         else
            scatter(memory, offsets, samples, sample, 4, rows[channel]);
      }
   }
}

/* A block store's place in its image, and the tile's first element. */
typedef struct block {
   const agxsim_image *image;
   agxsim_tile_layout tile;
   agxsim_format format;
   const uint8_t *memory;
   uint32_t x, y, layer, width, height;
} block;

/* The common case, in which the bytes only change places. */
VECTORISED static bool
store_bytes(const block *b)
{
   const sim_surface *surface = &b->image->texture.surface;
   const sim_level *level = &surface->levels[b->image->texture.first_level];
   const uint8_t *sources = b->image->sources;
   const unsigned red = 8 * sources[0], green = 8 * sources[1], blue = 8 * sources[2],
                  alpha = 8 * sources[3];
   const uint64_t limit = sim_surface_limit(surface);
   uint8_t *const data = surface->data;
   sim_address_part columns[LANES];
   FOR_LANES (x)
      columns[x] = sim_level_column(level, b->x + x, 4);

   const block own = *b;
   for (uint32_t y = 0; y < own.height; y++) {
      const uint8_t *from = own.memory + (size_t)y * own.tile.width * own.tile.sample_bytes;
      agxsim_row pixels = {0};
      for (size_t x = 0; x < own.width; x++)
         memcpy(&pixels[x], from + x * own.tile.sample_bytes, 4);
      FOR_LANES (x) {
         pixels[x] = (pixels[x] >> red & 0xff) | (pixels[x] >> green & 0xff) << 8 |
                     (pixels[x] >> blue & 0xff) << 16 | pixels[x] >> alpha << 24;
      }
      const sim_address_part row = sim_level_row(level, own.y + y, own.layer, 0);
      for (uint32_t x = 0; x < own.width; x++) {
         uint64_t at = sim_address_join(row, columns[x]);
         if (at >= limit)
            return false;
         memcpy(data + at, &pixels[x], 4);
      }
   }
   return true;
}

/* Plain elements mean what the image's type says, as they would in a register. */
static void
read_component(const block *b, const agxsim_row offsets, unsigned component, agxsim_row row)
{
   sim_number number = b->image->texture.surface.format.number;
   unsigned channel = b->image->sources[component];
   read_elements(b->memory, offsets, b->format, channel, row);
   agxsim_unpack_row(b->format, channel, 2, row);
   if (b->format == FORMAT_16)
      agxsim_widen_row(number, row);
   for (unsigned lane = 0; b->format == FORMAT_8 && number == SIM_SINT && lane < LANES; lane++)
      row[lane] = (uint32_t)util_sign_extend(row[lane], 8);
}

static bool
store_row(const block *b, uint32_t y, uint32_t sample)
{
   agxsim_row xs, ys, layers, samples, offsets, rows[4] = {0};
   FOR_LANES (lane) {
      xs[lane] = b->x + lane;
      ys[lane] = b->y + y;
      layers[lane] = b->layer;
      samples[lane] = sample;
      offsets[lane] = ((y * b->tile.width + lane % b->tile.width) * b->tile.samples + sample) *
                      b->tile.sample_bytes;
   }
   const sim_texture *texture = &b->image->texture;
   for (unsigned i = 0; i < 4 && texture->surface.format.bits[i]; i++)
      read_component(b, offsets, i, rows[i]);
   sim_texel_request request = {util_mask(b->width), xs, ys, layers, .sample = samples};
   return sim_texture_store(texture, &request,
                            (const uint32_t *[]){rows[0], rows[1], rows[2], rows[3]});
}

static bool
store_block(const block *b)
{
   const sim_format *format = &b->image->texture.surface.format;
   bool same_bytes = b->format == FORMAT_UNORM8
                        ? format->number == SIM_UNORM
                        : b->format == FORMAT_8 && sim_format_is_integer(format);
   if (same_bytes && format->bits[3] == 8 && b->tile.samples == 1)
      return store_bytes(b);
   bool is_within = true;
   for (uint32_t i = 0; is_within && i < b->height * b->tile.samples; i++)
      is_within = store_row(b, i / b->tile.samples, i % b->tile.samples);
   return is_within;
}

/* dst is the offset within a sample. src[2] is the tile's place and layer, or only the layer. */
static void
find_place(agxsim_wave *wave, const agxsim_instr *instr, unsigned lane, block *b)
{
   agxsim_operand place = instr->src[2];
   agxsim_row row;
   b->x = wave->group->pixels.x[0];
   b->y = wave->group->pixels.y[0];
   uint32_t *parts[] = {&b->x, &b->y, &b->layer};
   for (unsigned i = instr->invert ? 0 : 2; place.halves && i < 3; i++) {
      agxsim_read(wave, place, row);
      *parts[i] = row[lane];
      place.value += place.halves;
   }
   b->x -= b->x % b->tile.width;
   b->y -= b->y % b->tile.height;

   const sim_texture *texture = &b->image->texture;
   const sim_level *level = &texture->surface.levels[texture->first_level];
   bool has_layer = b->layer < (texture->dimension == SIM_3D ? level->depth : texture->layer_count);
   b->width = b->x < level->width ? MIN2(level->width - b->x, b->tile.width) : 0;
   b->height = b->y < level->height && has_layer ? MIN2(level->height - b->y, b->tile.height) : 0;
}

/* An sRGB tile is stored as it is, through a writer that is not sRGB. */
static void
run_block_store(agxsim_wave *wave, const agxsim_instr *instr)
{
   unsigned lane = (unsigned)__builtin_ctz(wave->exec);
   agxsim_row offset;
   agxsim_read(wave, instr->dst, offset);
   block b = {.image = agxsim_image_of(wave, instr, lane, true),
              .format = instr->format == FORMAT_SRGBA8 ? FORMAT_UNORM8 : instr->format};
   const sim_surface *surface = &b.image->texture.surface;
   unsigned elements = 1;
   for (unsigned i = 0; i < 4 && surface->format.bits[i] && !agxsim_format_is_packed(b.format); i++)
      elements = MAX2(elements, b.image->sources[i] + 1u);
   b.tile =
      require_tile(wave, MIN2(offset[lane], UINT16_MAX) + elements * agxsim_format_size(b.format));
   b.memory = (uint8_t *)wave->group->local + offset[lane];
   if (surface->samples != b.tile.samples || surface->format.number == SIM_SRGB)
      agxsim_fault(wave, "resolves or converts to sRGB, which is not simulated");

   find_place(wave, instr, lane, &b);
   if (!store_block(&b))
      agxsim_fault(wave, "reaches a texel beyond the memory that is mapped for its image");
}

static void
decode_block_store(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, "image_write_block", run_block_store, 10);
   agxsim_take_image(d, 48, 78, 55);
   agxsim_expect(d, 15, 1, 1);
   agxsim_expect(d, 31, 1, 1);
   agxsim_expect(d, 43, 4, 9);
   agxsim_expect(d, 67, 1, 1);
   instr->format = (uint8_t)agxsim_take_split(d, 8, 1, 64, 3);
   if (!agxsim_format_size(instr->format) || instr->format == FORMAT_HALF)
      agxsim_fault(d->wave, "has format %u, which is not simulated", instr->format);
   instr->dst = agxsim_register(d, agxsim_take_split(d, 9, 6, 56, 2), 2, 1);

   unsigned place = agxsim_take_split(d, 16, 6, 58, 2), dimension = instr->texture.dimension;
   instr->invert = agxsim_take(d, 23, 1);
   agxsim_require_stage(d, 1u << (instr->invert ? AGXSIM_COMPUTE : AGXSIM_END_OF_TILE));
   if (instr->invert && dimension == DIM_2D_ARRAY)
      instr->src[2] = agxsim_register(d, place, 2, 3);
   else if (instr->invert)
      agxsim_fault(d->wave, "has coordinates for dimension %u, which is not simulated", dimension);
   else if (dimension == DIM_2D_ARRAY || dimension == DIM_2D_MS_ARRAY)
      instr->src[2] = agxsim_register(d, place + (dimension == DIM_2D_MS_ARRAY), 1, 1);
}

static void
decode_access(agxsim_decoder *d, bool stores)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, stores ? "st_tile" : "ld_tile", stores ? run_store : run_load, 8);
   agxsim_take(d, 6, 1);
   instr->op = stores;
   agxsim_set_data(d, agxsim_take_split(d, 9, 6, 60, 2), agxsim_take(d, 8, 1) + 1,
                   agxsim_take(d, 24, 4), agxsim_take(d, 36, 4));
   instr->immediate = (int32_t)agxsim_take_split(d, 28, 7, 40, 2);
   if (instr->immediate % instr->element_size)
      agxsim_fault(d->wave, "has an offset that is not aligned to its elements");
   if (!stores && instr->format == FORMAT_HALF)
      agxsim_fault(d->wave, "loads halves with conversion, which Honeykrisp avoids");

   unsigned samples = agxsim_take_split(d, 42, 6, 56, 2);
   instr->src[0] = agxsim_take(d, 22, 1) ? agxsim_register(d, samples, 1, 1)
                                         : (agxsim_operand){.value = (int32_t)samples, .halves = 1};
   bool has_pixel = agxsim_take(d, 55, 1);
   agxsim_expect(d, 35, 1, has_pixel || !stores);
   agxsim_require_stage(d, has_pixel ? 1u << AGXSIM_COMPUTE
                                     : 1u << AGXSIM_FRAGMENT | 1u << AGXSIM_BACKGROUND);
   if (has_pixel)
      instr->src[1] = agxsim_register(d, agxsim_take_split(d, 16, 6, 58, 2), 1, 2);
   instr->unit = AGXSIM_GRAPHICS;
}

bool
agxsim_decode_tile(agxsim_decoder *d)
{
   switch (d->bytes[0]) {
   case 0x09: decode_access(d, true); return true;
   case 0x49: decode_access(d, false); return true;
   case 0xb1: decode_block_store(d); return true;
   default: return false;
   }
}
