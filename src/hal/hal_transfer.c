/* Copies and fills as compute shaders, for a GPU that has no engine for them, and the sum of an
 * occlusion query.
 *
 * One invocation moves one unit.
 */
#include "hal/hal_private.h"

#define WORKGROUP_SIZE 64
#define BLOCK_SIZE 16
#define MAX_DISPATCH_BYTES (UINT64_C(1) << 30)

typedef enum transfer_kind {
   COPY_BYTES,
   COPY_BLOCKS,
   COPY_WORDS_IF,
   FILL_WORDS,
   FILL_BLOCKS,
   INCREMENT_WORD,
   TRANSFER_KIND_COUNT,
} transfer_kind;

typedef struct transfer_shape {
   uint8_t unit; /* in bytes; any but a single byte is aligned to a word */
   bool fills, conditional, increments;
} transfer_shape;

static const transfer_shape shapes[TRANSFER_KIND_COUNT] = {
   [COPY_BYTES] = {1},
   [COPY_BLOCKS] = {BLOCK_SIZE},
   [COPY_WORDS_IF] = {4, .conditional = true},
   [FILL_WORDS] = {4, .fills = true},
   [FILL_BLOCKS] = {BLOCK_SIZE, .fills = true},
   [INCREMENT_WORD] = {4, .increments = true},
};

/* The shaders' push constants. */
typedef struct transfer {
   uint64_t destination, source, condition;
   uint32_t units, value;
} transfer;

#define load_argument(b, member) hal_meta_argument(b, transfer, member)

static nir_value
load(nir_builder *b, nir_value address, unsigned bytes)
{
   return hal_meta_load(b, address, bytes == 1 ? 8 : 32, DIV_ROUND_UP(bytes, 4));
}

static void
build_unit(nir_builder *b, const transfer_shape *shape, nir_value index)
{
   nir_value offset = nir_u2u(b, nir_imul_imm(b, index, shape->unit), 64);
   nir_value data = shape->fills
                       ? load_argument(b, value)
                       : load(b, nir_iadd(b, load_argument(b, source), offset), shape->unit);
   if (shape->increments)
      data = nir_iadd_imm(b, data, 1);

   nir_value words[BLOCK_SIZE / 4];
   unsigned count = DIV_ROUND_UP(shape->unit, 4);
   for (unsigned i = 0; i < count; i++)
      words[i] = shape->fills ? data : nir_nth(data, i);
   hal_meta_store(b, nir_iadd(b, load_argument(b, destination), offset), words, count);
}

static void
build_shader(nir_builder *b, const void *data)
{
   const transfer_shape *shape = &shapes[((const hal_meta_key *)data)->variant];
   memcpy(b->shader->info.workgroup_size, (uint32_t[3]){WORKGROUP_SIZE, 1, 1}, sizeof(uint32_t[3]));

   nir_value first = nir_imul_imm(b, nir_workgroup_id(b, 0), WORKGROUP_SIZE);
   nir_value index = nir_iadd_no_wrap(b, first, nir_local_id(b, 0));
   nir_value wanted = nir_ult(b, index, load_argument(b, units));
   if (shape->conditional)
      wanted = nir_iand(b, wanted, nir_ine_imm(b, load(b, load_argument(b, condition), 4), 0));

   nir_begin_if(b, wanted);
   build_unit(b, shape, index);
   nir_end_if(b, NULL, 0, NULL);
}

/* Moves the whole units in `size` bytes, steps `at` past them, and returns the bytes left over. */
static uint64_t
advance(hal_cmd *cmd, transfer_kind kind, transfer *at, uint64_t size)
{
   const uint32_t unit = shapes[kind].unit;
   const hal_meta_key key = {.build = build_shader, .variant = kind};
   while (size >= unit) {
      at->units = (uint32_t)(MIN2(size, MAX_DISPATCH_BYTES) / unit);
      shader_root root = {0};
      memcpy(root.push_constants, at, sizeof(*at));
      hal_meta_dispatch(cmd, &key, &root,
                        &(hal_grid){.size = {DIV_ROUND_UP(at->units, WORKGROUP_SIZE), 1, 1}});

      uint64_t bytes = (uint64_t)at->units * unit;
      at->destination += bytes;
      at->source += bytes;
      size -= bytes;
   }
   return size;
}

void
hal_copy_with_shader(hal_cmd *cmd, uint64_t destination, uint64_t source, uint64_t size)
{
   transfer at = {.destination = destination, .source = source};
   hal_meta_begin_transfer(cmd);
   if ((destination ^ source) % 4 == 0 && size >= BLOCK_SIZE) {
      uint64_t head = util_align(destination, 4) - destination;
      advance(cmd, COPY_BYTES, &at, head);
      size = advance(cmd, COPY_BLOCKS, &at, size - head);
   }
   advance(cmd, COPY_BYTES, &at, size);
   hal_meta_end_transfer(cmd);
}

void
hal_fill_with_shader(hal_cmd *cmd, uint64_t destination, uint64_t size, uint32_t value)
{
   transfer at = {.destination = destination, .value = value};
   uint64_t tail = advance(cmd, FILL_BLOCKS, &at, size);
   advance(cmd, FILL_WORDS, &at, tail);
   hal_meta_end_transfer(cmd);
}

void
hal_copy_if_with_shader(hal_cmd *cmd, uint64_t condition, uint64_t destination, uint64_t source,
                        uint32_t size)
{
   transfer at = {.destination = destination, .source = source, .condition = condition};
   hal_meta_begin_transfer(cmd);
   advance(cmd, COPY_WORDS_IF, &at, size);
   hal_meta_end_transfer(cmd);
}

void
hal_increment_with_shader(hal_cmd *cmd, uint64_t word_address)
{
   transfer at = {.destination = word_address, .source = word_address};
   advance(cmd, INCREMENT_WORD, &at, sizeof(uint32_t));
}

/* Two 64-bit words. */
#define COUNTER_PAIR_WORDS 4

/* The variant is the number of pairs. */
static void
build_occlusion_sum(nir_builder *b, const void *data)
{
   const hal_meta_key *key = data;
   memcpy(b->shader->info.workgroup_size, (uint32_t[3]){1, 1, 1}, sizeof(uint32_t[3]));

   nir_value query = load_argument(b, destination), zero = nir_imm_int(b, 0, 32);
   nir_value before = hal_meta_load(b, query, 32, 2);
   nir_value sum = nir_pack(b, before, nir_nth(before, 1));
   for (uint32_t i = 0; i < key->variant; i++) {
      nir_value address = nir_iadd_imm(
         b, query, HAL_OCCLUSION_COUNTERS_OFFSET + i * sizeof(uint32_t[COUNTER_PAIR_WORDS]));
      nir_value pair = hal_meta_load(b, address, 32, COUNTER_PAIR_WORDS);
      nir_value start = nir_pack(b, pair, nir_nth(pair, 1));
      nir_value end = nir_pack(b, nir_nth(pair, 2), nir_nth(pair, 3));
      sum = nir_iadd(b, sum, nir_isub(b, end, start));
      hal_meta_store(b, address, (nir_value[]){zero, zero, zero, zero}, COUNTER_PAIR_WORDS);
   }
   nir_value low = nir_u2u(b, sum, 32);
   hal_meta_store(b, query, (nir_value[]){low, nir_unpack_high(b, sum)}, 2);
}

void
hal_sum_occlusion(hal_cmd *cmd, uint64_t query)
{
   const hal_meta_key key = {.build = build_occlusion_sum,
                             .variant = cmd->device->gpu.occlusion_counters};
   shader_root root = {0};
   memcpy(root.push_constants, &(transfer){.destination = query}, sizeof(transfer));
   hal_meta_begin_transfer(cmd);
   hal_meta_dispatch(cmd, &key, &root, &(hal_grid){.size = {1, 1, 1}});
   hal_meta_end_transfer(cmd);
}
