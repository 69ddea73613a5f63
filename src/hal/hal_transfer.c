/* Copies and fills as compute shaders, for a GPU that has no engine for them.
 *
 * One invocation moves one unit. Each shader is compiled when a device first needs it.
 */
#include "compiler/nir/nir_builder.h"
#include "hal/hal_backend.h"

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

static_assert(TRANSFER_KIND_COUNT == HAL_TRANSFER_SHADERS, "the device keeps one of each");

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

#define load_argument(b, member)                                                                   \
   nir_load_root(b, offsetof(transfer, member), sizeof((transfer){0}.member) * 8)

static nir_value
load(nir_builder *b, nir_value address, unsigned bytes)
{
   nir_instr instr = {.op = NIR_OP_LOAD_GLOBAL,
                      .bit_size = bytes == 1 ? 8 : 32,
                      .num_srcs = 1,
                      .num_results = (uint8_t)DIV_ROUND_UP(bytes, 4),
                      .aux = bytes == 1 ? 0 : 2};
   return nir_emit(b, &instr, &address);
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

   nir_value srcs[1 + BLOCK_SIZE / 4] = {nir_iadd(b, load_argument(b, destination), offset)};
   unsigned count = DIV_ROUND_UP(shape->unit, 4);
   for (unsigned i = 0; i < count; i++)
      srcs[1 + i] = shape->fills ? data : nir_nth(data, i);
   nir_instr store = {.op = NIR_OP_STORE_GLOBAL,
                      .num_srcs = (uint16_t)(1 + count),
                      .aux = shape->unit == 1 ? 0 : 2};
   nir_emit(b, &store, srcs);
}

static void
build_shader(nir_builder *b, const void *data)
{
   const transfer_shape *shape = data;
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

static bool
create_shader(hal_device *device, const transfer_shape *shape, hal_shader *shader,
              util_error *error)
{
   util_job *job = util_job_create();
   if (!job)
      return hal_out_of_memory(error);

   const compiler_request request = {
      .stages = {{.stage = SHADER_STAGE_COMPUTE, .build = build_shader, .build_data = shape}},
      .num_stages = 1,
   };
   compiler_binary binary;
   bool compiled = compiler_compile(job, device->gpu.target, &request, &binary);
   if (!compiled)
      *error = job->error;
   bool created = compiled && hal_shader_create(device, &binary, shader, error);
   util_job_destroy(job);
   return created;
}

/* NULL, with the stream failed, if it cannot be made. */
static const hal_shader *
find_shader(hal_cmd *cmd, transfer_kind kind)
{
   hal_device *device = cmd->device;
   hal_shader *shader = &device->transfer_shaders[kind];
   pthread_mutex_lock(&device->transfer_lock);
   bool ready = shader->code.map || create_shader(device, &shapes[kind], shader, &cmd->error);
   pthread_mutex_unlock(&device->transfer_lock);
   return ready ? shader : NULL;
}

/* Moves the whole units in `size` bytes, steps `at` past them, and returns the bytes left over. */
static uint64_t
advance(hal_cmd *cmd, transfer_kind kind, transfer *at, uint64_t size)
{
   const uint32_t unit = shapes[kind].unit;
   const hal_shader *shader = size >= unit ? find_shader(cmd, kind) : NULL;
   while (shader && size >= unit) {
      at->units = (uint32_t)(MIN2(size, MAX_DISPATCH_BYTES) / unit);
      shader_root root = {0};
      memcpy(root.push_constants, at, sizeof(*at));
      hal_cmd_dispatch(cmd, shader, &root,
                       &(hal_grid){.size = {DIV_ROUND_UP(at->units, WORKGROUP_SIZE), 1, 1}});

      uint64_t bytes = (uint64_t)at->units * unit;
      at->destination += bytes;
      at->source += bytes;
      size -= bytes;
   }
   return size;
}

/* Callers take a transfer to have no cache of its own, so their barriers leave these out. */
static void
begin_transfer(hal_cmd *cmd)
{
   hal_cmd_barrier(cmd, HAL_BARRIER_TO_SHADERS);
}

static void
end_transfer(hal_cmd *cmd)
{
   hal_cmd_barrier(cmd, HAL_BARRIER_WAIT_SHADERS | HAL_BARRIER_TO_HOST);
}

void
hal_copy_with_shader(hal_cmd *cmd, uint64_t destination, uint64_t source, uint64_t size)
{
   transfer at = {.destination = destination, .source = source};
   begin_transfer(cmd);
   if ((destination ^ source) % 4 == 0 && size >= BLOCK_SIZE) {
      uint64_t head = util_align(destination, 4) - destination;
      advance(cmd, COPY_BYTES, &at, head);
      size = advance(cmd, COPY_BLOCKS, &at, size - head);
   }
   advance(cmd, COPY_BYTES, &at, size);
   end_transfer(cmd);
}

void
hal_fill_with_shader(hal_cmd *cmd, uint64_t destination, uint64_t size, uint32_t value)
{
   transfer at = {.destination = destination, .value = value};
   uint64_t tail = advance(cmd, FILL_BLOCKS, &at, size);
   advance(cmd, FILL_WORDS, &at, tail);
   end_transfer(cmd);
}

void
hal_copy_if_with_shader(hal_cmd *cmd, uint64_t condition, uint64_t destination, uint64_t source,
                        uint32_t size)
{
   transfer at = {.destination = destination, .source = source, .condition = condition};
   begin_transfer(cmd);
   advance(cmd, COPY_WORDS_IF, &at, size);
   end_transfer(cmd);
}

void
hal_increment_with_shader(hal_cmd *cmd, uint64_t word_address)
{
   transfer at = {.destination = word_address, .source = word_address};
   begin_transfer(cmd);
   advance(cmd, INCREMENT_WORD, &at, sizeof(uint32_t));
   end_transfer(cmd);
}
