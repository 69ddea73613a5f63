/* The hardware layer's own shaders: how they are found, given their images, and run.
 *
 * Each is compiled when a device first needs it, and stays until the device closes.
 */
#include <stdlib.h>

#include "hal/hal_private.h"

struct hal_meta_program {
   hal_meta_program *next;
   hal_meta_key key;
   hal_shader shaders[2]; /* a compute shader; or a vertex one, and perhaps a fragment one */
};

#define KEY_BYTES (offsetof(hal_meta_key, state) + sizeof(shader_graphics_state))

enum {
   BINDING_SOURCE,
   BINDING_SAMPLER,
   BINDING_DESTINATION,
   BINDING_COUNT,
};

#define BINDING_BYTES 128
static_assert(BINDING_BYTES >= HAL_MAX_DESCRIPTOR_WORDS * sizeof(uint32_t), "any descriptor fits");

#define BINDING(name, type) [name] = {name, 1, (name)*BINDING_BYTES, BINDING_BYTES, type}
static const shader_binding bindings[BINDING_COUNT] = {
   BINDING(BINDING_SOURCE, SHADER_DESCRIPTOR_SAMPLED_IMAGE),
   BINDING(BINDING_SAMPLER, SHADER_DESCRIPTOR_SAMPLER),
   BINDING(BINDING_DESTINATION, SHADER_DESCRIPTOR_STORAGE_IMAGE),
};
static const shader_layout layout = {.sets = {{bindings, BINDING_COUNT}}};

/* One triangle that holds the whole viewport. */
static void
build_vertex_shader(nir_builder *b, const void *data)
{
   const uint32_t position = SHADER_SLOT_POSITION * 4;
   nir_value near = nir_imm_float(b, -1, 32), far = nir_imm_float(b, 3, 32);
   nir_value vertex = nir_vertex_index(b);
   for (unsigned axis = 0; axis < 2; axis++) {
      nir_value is_far = nir_ieq_imm(b, vertex, axis + 1);
      nir_store_output(b, nir_select(b, is_far, far, near), position + axis);
   }
   nir_store_output(b, nir_imm_float(b, 0, 32), position + 2);
   nir_store_output(b, nir_imm_float(b, 1, 32), position + 3);
}

static compiler_request
make_request(const hal_meta_key *key)
{
   compiler_request request = {.num_stages = 1, .layout = &layout};
   compiler_stage own = {.stage = SHADER_STAGE_COMPUTE, .build = key->build, .build_data = key};
   if (!key->state.samples) {
      request.stages[0] = own;
      return request;
   }
   request.graphics = &key->state;
   request.stages[0] = (compiler_stage){.stage = SHADER_STAGE_VERTEX, .build = build_vertex_shader};
   own.stage = SHADER_STAGE_FRAGMENT;
   if (key->build)
      request.stages[request.num_stages++] = own;
   return request;
}

static bool
compile(hal_device *device, hal_meta_program *program, util_error *error)
{
   util_job *job = util_job_create();
   if (!job)
      return hal_out_of_memory(error);

   const compiler_request request = make_request(&program->key);
   compiler_binary binaries[ARRAY_SIZE(program->shaders)];
   bool made = compiler_compile(job, device->gpu.target, &request, binaries);
   if (!made)
      *error = job->error;
   for (uint32_t i = 0; made && i < request.num_stages; i++)
      made = hal_shader_create(device, &binaries[i], &program->shaders[i], error);
   util_job_destroy(job);
   return made;
}

static void
destroy_program(hal_device *device, hal_meta_program *program)
{
   for (size_t i = 0; i < ARRAY_SIZE(program->shaders); i++)
      hal_shader_destroy(device, &program->shaders[i]);
   free(program);
}

static hal_meta_program *
create_program(hal_device *device, const hal_meta_key *key, util_error *error)
{
   hal_meta_program *program = calloc(1, sizeof(*program));
   if (!program) {
      hal_out_of_memory(error);
      return NULL;
   }
   program->key = *key;
   if (compile(device, program, error))
      return program;
   destroy_program(device, program);
   return NULL;
}

static size_t
bucket_of(const hal_meta_key *key)
{
   const uint32_t mixed = key->variant * 31 + key->source * 17 + key->destination * 7 + key->bytes +
                          key->state.color_formats[0] * 13 + key->state.dropped_samples;
   return (mixed + (uintptr_t)key->build / 16) % HAL_META_BUCKETS;
}

/* NULL, with the stream failed, if it cannot be made. */
static const hal_meta_program *
find_program(hal_cmd *cmd, const hal_meta_key *key)
{
   if (cmd->error.kind != UTIL_OK)
      return NULL;

   hal_device *device = cmd->device;
   pthread_mutex_lock(&device->meta_lock);
   hal_meta_program **link = &device->meta_programs[bucket_of(key)];
   while (*link && memcmp(&(*link)->key, key, KEY_BYTES) != 0)
      link = &(*link)->next;
   if (!*link)
      *link = create_program(device, key, &cmd->error);
   const hal_meta_program *program = *link;
   pthread_mutex_unlock(&device->meta_lock);
   return program;
}

void
hal_meta_finish(hal_device *device)
{
   for (size_t i = 0; i < HAL_META_BUCKETS; i++) {
      while (device->meta_programs[i]) {
         hal_meta_program *program = device->meta_programs[i];
         device->meta_programs[i] = program->next;
         destroy_program(device, program);
      }
   }
}

void
hal_meta_bind(hal_cmd *cmd, const hal_meta_resources *resources, shader_root *root)
{
   const hal_gpu *gpu = &cmd->device->gpu;
   uint8_t *set = hal_cmd_allocate_descriptors(cmd, (size_t)BINDING_COUNT * BINDING_BYTES,
                                               &root->set_addresses[0]);
   if (!set)
      return;
   if (resources->source)
      hal_write_image_descriptor(gpu, SHADER_DESCRIPTOR_SAMPLED_IMAGE, resources->source,
                                 set + bindings[BINDING_SOURCE].offset);
   if (resources->sampler)
      hal_write_sampler_descriptor(cmd->device, resources->sampler,
                                   set + bindings[BINDING_SAMPLER].offset, &cmd->error);
   if (resources->destination)
      hal_write_image_descriptor(gpu, SHADER_DESCRIPTOR_STORAGE_IMAGE, resources->destination,
                                 set + bindings[BINDING_DESTINATION].offset);
}

static_assert((int)HAL_DIMENSION_1D == NIR_IMAGE_1D && (int)HAL_DIMENSION_2D == NIR_IMAGE_2D &&
                 (int)HAL_DIMENSION_3D == NIR_IMAGE_3D,
              "dimensions need no conversion");

nir_image_info
hal_meta_image_info(const hal_view *view)
{
   return view->dimension | (view->arrayed ? NIR_IMAGE_ARRAYED : 0) |
          (view->surface.shape.samples > 1 ? NIR_IMAGE_MULTISAMPLED : 0) |
          (util_format_is_integer(view->format) ? NIR_IMAGE_INTEGER : 0);
}

static nir_value
resource(nir_builder *b, uint32_t binding)
{
   const nir_resource_info info = {.binding = binding, .count = 1, .type = bindings[binding].type};
   nir_value index = nir_imm_int(b, 0, 32);
   nir_instr instr = {.op = NIR_OP_RESOURCE,
                      .bit_size = NIR_HANDLE_BITS,
                      .num_srcs = 1,
                      .num_results = 1,
                      .imm = nir_add_resource(b->shader, info)};
   return nir_emit(b, &instr, &index);
}

static void
set_coordinates(nir_value *srcs, nir_image_info image, const nir_value position[3])
{
   nir_value *coordinate = &srcs[NIR_IMAGE_SRC_COORD];
   *coordinate++ = position[0];
   if ((image & NIR_IMAGE_DIM_MASK) != NIR_IMAGE_1D)
      *coordinate++ = position[1];
   *coordinate = position[2];
}

nir_value
hal_meta_read(nir_builder *b, nir_op op, nir_image_info image, const nir_value position[3],
              nir_value level_or_sample)
{
   nir_value srcs[NIR_IMAGE_SRC_COUNT] = {[NIR_IMAGE_SRC_LOD] = level_or_sample};
   srcs[NIR_IMAGE_SRC_IMAGE] = resource(b, BINDING_SOURCE);
   if (op != NIR_OP_IMAGE_FETCH)
      srcs[NIR_IMAGE_SRC_SAMPLER] = resource(b, BINDING_SAMPLER);
   set_coordinates(srcs, image, position);
   nir_instr read = {.op = (uint16_t)op,
                     .bit_size = 32,
                     .num_srcs = NIR_IMAGE_SRC_COUNT,
                     .num_results = 4,
                     .imm = image};
   return nir_emit(b, &read, srcs);
}

void
hal_meta_write(nir_builder *b, nir_image_info image, const nir_value position[3],
               const nir_value texel[4])
{
   nir_value srcs[NIR_IMAGE_SRC_COUNT] = {[NIR_IMAGE_SRC_IMAGE] = resource(b, BINDING_DESTINATION)};
   set_coordinates(srcs, image, position);
   memcpy(&srcs[NIR_IMAGE_SRC_DATA], texel, 4 * sizeof(*texel));
   nir_instr write = {.op = NIR_OP_IMAGE_STORE, .num_srcs = NIR_IMAGE_SRC_COUNT, .imm = image};
   nir_emit(b, &write, srcs);
}

static uint8_t
alignment_log2(unsigned bit_size)
{
   return (uint8_t)util_log2(MIN2(bit_size / 8, sizeof(uint32_t)));
}

nir_value
hal_meta_load(nir_builder *b, nir_value address, unsigned bit_size, unsigned count)
{
   nir_instr load = {.op = NIR_OP_LOAD_GLOBAL,
                     .bit_size = (uint8_t)bit_size,
                     .num_srcs = 1,
                     .num_results = (uint8_t)count,
                     .aux = alignment_log2(bit_size)};
   return nir_emit(b, &load, &address);
}

void
hal_meta_store(nir_builder *b, nir_value address, const nir_value *data, unsigned count)
{
   nir_value srcs[1 + NIR_MAX_RESULTS] = {address};
   memcpy(&srcs[1], data, count * sizeof(*data));
   nir_instr store = {.op = NIR_OP_STORE_GLOBAL,
                      .num_srcs = (uint16_t)(1 + count),
                      .aux = alignment_log2(nir_bit_size(b, data[0]))};
   nir_emit(b, &store, srcs);
}

void
hal_meta_dispatch(hal_cmd *cmd, const hal_meta_key *key, shader_root *root, const hal_grid *grid)
{
   const hal_meta_program *program = find_program(cmd, key);
   if (program)
      hal_cmd_dispatch(cmd, &program->shaders[0], root, grid);
}

const hal_shader *
hal_meta_fragment_shader(hal_cmd *cmd, const hal_meta_key *key)
{
   const hal_meta_program *program = find_program(cmd, key);
   return program ? &program->shaders[1] : NULL;
}

void
hal_meta_draw(hal_cmd *cmd, const hal_meta_key *key, shader_root *root, hal_rect rect,
              const hal_depth_stencil *tests, float depth)
{
   const hal_meta_program *program = find_program(cmd, key);
   if (!program || !rect.width || !rect.height)
      return;

   /* A depth that comes from the viewport's offset is exact. One from the shader must pass it. */
   const bool shader_has_depth = depth < 0;
   hal_draw_state state = {
      .program = {&program->shaders[0], key->build ? &program->shaders[1] : NULL,
                  &program->key.state},
      .raster = {.topology = HAL_TOPOLOGY_TRIANGLES, .line_width = 1},
      .depth_stencil = *tests,
      .viewport = {(float)rect.x, (float)rect.y, (float)rect.width, (float)rect.height,
                   shader_has_depth ? 0 : depth, shader_has_depth ? 1 : depth},
      .scissor = rect,
   };
   hal_cmd_draw_layer(cmd, &state, root, &(hal_draw){.count = 3, .instances = 1, .max_draws = 1});
}

hal_depth_stencil
hal_meta_overwrite(bool depth, uint8_t stencil_bits, uint8_t stencil)
{
   const hal_stencil_face face = {.pass = HAL_STENCIL_REPLACE,
                                  .compare = HAL_COMPARE_ALWAYS,
                                  .write_mask = stencil_bits,
                                  .reference = stencil};
   return (hal_depth_stencil){.depth_test = depth,
                              .depth_write = depth,
                              .depth_compare = HAL_COMPARE_ALWAYS,
                              .stencil_test = stencil_bits != 0,
                              .front = face,
                              .back = face};
}

unsigned
hal_meta_begin_pass(hal_cmd *cmd, const hal_view *view, hal_rect area, const hal_clear_value *clear)
{
   const util_format format = view->surface.shape.format;
   const unsigned index = format & UTIL_FORMAT_DEPTH     ? HAL_ATTACHMENT_DEPTH
                          : format & UTIL_FORMAT_STENCIL ? HAL_ATTACHMENT_STENCIL
                                                         : 0;
   hal_pass pass = {.area = area, .layers = 1, .samples = view->surface.shape.samples};
   pass.attachments[index] = (hal_attachment){
      .view = *view,
      .load = clear ? HAL_LOAD_CLEAR : HAL_LOAD_UNDEFINED,
   };
   if (clear)
      pass.attachments[index].clear = *clear;
   hal_cmd_begin_pass(cmd, &pass);
   return index;
}
