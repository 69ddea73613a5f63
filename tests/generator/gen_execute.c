/* Runs a case's machine code through the hardware interface. The process ends after this, which
 * frees the device and all that was made from it.
 */
#include "generator/gen_trial.h"
#include "hal/hal_meta.h"

#define BUFFER_ALIGNMENT 64
#define ATTRIBUTE_ALIGNMENT 4
#define INSTANCE_BUFFER 2 /* the other attributes take turns in the buffers before it */

typedef struct execution {
   util_job *job;
   hal_device *device;
   hal_cmd cmd;
   uint8_t *set;
   shader_root root;
} execution;

static void
require(util_job *job, bool succeeded, const util_error *cause)
{
   util_error copy = *cause;
   if (!succeeded)
      util_job_fail(job, copy.kind, "%s", copy.message);
}

static hal_bo *
create_buffer(util_job *job, hal_device *device, uint32_t size, uint32_t flags)
{
   util_error error = {0};
   hal_bo *bo =
      hal_bo_create(device, size, HAL_MEMORY_MAPPABLE | HAL_MEMORY_HOST_CACHED | flags, &error);
   require(job, bo && hal_bo_map(device, bo, &error), &error);
   return bo;
}

static void
submit_and_wait(util_job *job, hal_device *device, hal_cmd *cmd)
{
   util_error error = {0};
   hal_point done = {.value = 1};
   hal_submission submission = {.cmds = &cmd, .num_cmds = 1, .signals = &done, .num_signals = 1};
   require(job, hal_cmd_end(cmd), &cmd->error);
   require(job, hal_timeline_create(device, 0, &done.timeline, &error), &error);
   require(job, hal_submit(device, &submission, &error), &error);
   if (hal_wait(device, &done, 1, HAL_WAIT_ALL, UINT64_MAX, &error) != HAL_WAIT_DONE ||
       hal_device_check_lost(device))
      util_job_fail(job, UTIL_ERROR_SYSTEM, "the device is lost");
}

static void *
upload(execution *e, size_t size, uint64_t *address)
{
   void *memory = hal_cmd_allocate(&e->cmd, size, BUFFER_ALIGNMENT, address);
   require(e->job, memory, &e->cmd.error);
   return memory;
}

static hal_surface
create_surface(execution *e, const hal_image_shape *shape)
{
   util_error error = {0};
   hal_image image;
   require(e->job, hal_image_init(&e->device->gpu, shape, &image, &error), &error);
   hal_bo *bo = create_buffer(e->job, e->device, (uint32_t)image.size + image.alignment, 0);
   hal_image_bind(&image, util_align(bo->address, image.alignment));
   return image.planes[0];
}

static void
fill_level(execution *e, const hal_surface *surface, const nir_dispatch_image *image,
           uint32_t level)
{
   const hal_image_shape *shape = &surface->shape;
   const uint32_t size[3] = {hal_level_size(shape, 0, level), hal_level_size(shape, 1, level),
                             hal_level_layers(shape, level)};
   size_t bytes = util_format_bytes(shape->format), first = nir_dispatch_level_start(image, level);
   hal_buffer_place from = {.row_pitch = size[0] * bytes, .layer_pitch = size[0] * bytes * size[1]};
   uint8_t *memory = upload(e, from.layer_pitch * size[2], &from.address);
   for (size_t i = 0; i < gen_volume(size); i++)
      gen_encode(shape->format, &image->texels[(first + i) * 4], memory + i * bytes);
   hal_cmd_copy_to_image(&e->cmd, &(hal_image_place){surface, level}, &from, size);
}

static void
write_sampler(execution *e, util_format format, const nir_dispatch_image *image,
              uint8_t *descriptor)
{
   static const hal_wrap wraps[] = {[NIR_WRAP_REPEAT] = HAL_WRAP_REPEAT,
                                    [NIR_WRAP_MIRROR] = HAL_WRAP_MIRROR,
                                    [NIR_WRAP_EDGE] = HAL_WRAP_EDGE,
                                    [NIR_WRAP_BORDER] = HAL_WRAP_BORDER};
   hal_sampler sampler = {
      .linear_magnify = image->linear,
      .linear_minify = image->linear,
      .linear_mip = image->linear_mip,
      .wrap = {wraps[image->wrap], wraps[image->wrap], wraps[image->wrap]},
      .integer_border = util_format_is_integer(format),
      .compares = !util_format_is_color(format),
      .compare = HAL_COMPARE_LESS,
      .max_lod = HAL_MAX_IMAGE_LEVELS,
   };
   util_error error = {0};
   require(e->job, hal_write_sampler_descriptor(e->device, &sampler, descriptor, &error), &error);
}

static void
bind_texture(execution *e, const gen_texture *texture, const nir_dispatch_image *image,
             uint8_t *descriptor)
{
   static const hal_dimension dimensions[] = {[SpvDim1D] = HAL_DIMENSION_1D,
                                              [SpvDim2D] = HAL_DIMENSION_2D,
                                              [SpvDim3D] = HAL_DIMENSION_3D,
                                              [SpvDimCube] = HAL_DIMENSION_CUBE};
   hal_dimension dimension = dimensions[texture->dimension];
   hal_image_shape shape = {
      .size = {image->size[0], image->size[1], image->size[2]},
      .levels = image->levels,
      .layers = image->layers,
      .samples = 1,
      .format = texture->format,
      .dimension = dimension == HAL_DIMENSION_CUBE ? HAL_DIMENSION_2D : dimension,
   };
   hal_surface surface = create_surface(e, &shape);
   for (uint32_t level = 0; level < image->levels; level++)
      fill_level(e, &surface, image, level);

   const hal_gpu *gpu = &e->device->gpu;
   hal_view view = hal_view_of(&surface);
   view.dimension = dimension;
   view.arrayed = texture->arrayed;
   hal_write_image_descriptor(gpu, SHADER_DESCRIPTOR_SAMPLED_IMAGE, &view, descriptor);
   write_sampler(e, texture->format, image,
                 descriptor + gpu->target->descriptor_sizes[SHADER_DESCRIPTOR_SAMPLED_IMAGE]);
}

shader_graphics_state
gen_graphics_state(const gen_pipeline *p)
{
   shader_graphics_state state = {.samples = 1};
   uint32_t strides[INSTANCE_BUFFER + 1] = {0};
   for (unsigned i = 0; i < GEN_MAX_ATTRIBUTES; i++) {
      const gen_attribute *attribute = &p->attributes[i];
      uint8_t buffer = attribute->per_instance ? INSTANCE_BUFFER : i % INSTANCE_BUFFER;
      state.attributes[i] = (shader_vertex_attribute){.offset = strides[buffer],
                                                      .format = attribute->format,
                                                      .buffer = buffer,
                                                      .per_instance = attribute->per_instance};
      strides[buffer] +=
         (uint32_t)util_align(util_format_bytes(attribute->format), ATTRIBUTE_ALIGNMENT);
   }
   for (unsigned i = 0; i < GEN_MAX_ATTRIBUTES; i++)
      state.attributes[i].stride = strides[state.attributes[i].buffer];
   for (unsigned i = 0; i < GEN_MAX_TARGETS; i++) {
      state.color_formats[i] = p->attachments[i];
      state.color_write_masks[i] = p->attachments[i] ? 0xf : 0;
   }
   return state;
}

static void
bind_vertices(execution *e, const gen_pipeline *p, hal_draw_state *state)
{
   uint8_t *buffers[INSTANCE_BUFFER + 1] = {NULL};
   for (unsigned i = 0; i < GEN_MAX_ATTRIBUTES; i++) {
      const shader_vertex_attribute *place = &state->program.state->attributes[i];
      if (!place->format)
         continue;
      hal_buffer_range *range = &state->vertex_buffers[place->buffer];
      range->size = (uint64_t)place->stride * gen_count_rows(p);
      if (!buffers[place->buffer])
         buffers[place->buffer] = upload(e, range->size, &range->address);
      for (size_t row = 0; row < gen_count_rows(p); row++) {
         gen_encode(place->format, gen_attribute_row(&p->attributes[i], row),
                    buffers[place->buffer] + row * place->stride + place->offset);
      }
   }
}

static void
record_draw(execution *e, const gen_pipeline *p, const hal_shader *shaders)
{
   shader_graphics_state graphics = gen_graphics_state(p);
   hal_draw_state state = {
      .program = {&shaders[0], &shaders[1],
                  util_memdup(&e->job->arena, &graphics, sizeof(graphics))},
      .raster = {.topology = HAL_TOPOLOGY_TRIANGLES, .line_width = 1},
      .depth_stencil = {.depth_test = true, .depth_write = true, .depth_compare = HAL_COMPARE_LESS},
      .viewport = {(float)p->origin[0], (float)p->origin[1], GEN_AREA_WIDTH, GEN_AREA_HEIGHT, 0, 1},
      .scissor = {0, 0, GEN_FRAME_WIDTH, GEN_FRAME_HEIGHT},
   };
   bind_vertices(e, p, &state);

   hal_draw draw = {.count = p->num_vertices,
                    .instances = p->instances,
                    .first_vertex = p->first_vertex,
                    .first_instance = p->first_instance};
   if (p->indices) {
      draw.index_size = sizeof(*p->indices);
      draw.indices.size = p->num_vertices * sizeof(*p->indices);
      memcpy(upload(e, draw.indices.size, &draw.indices.address), p->indices, draw.indices.size);
   }
   hal_cmd_draw(&e->cmd, &state, &e->root, &draw);
}

static gen_buffer
read_back(execution *e, const hal_surface *surface)
{
   uint32_t pitch = GEN_FRAME_WIDTH * util_format_bytes(surface->shape.format);
   uint32_t size = pitch * GEN_FRAME_HEIGHT;
   hal_bo *bo = create_buffer(e->job, e->device, size, 0);
   hal_cmd_copy_from_image(&e->cmd, &(hal_buffer_place){bo->address, pitch, size},
                           &(hal_image_place){surface}, surface->shape.size);
   return (gen_buffer){bo->map, size};
}

/* The canvas is cleared and bound here, and the others by the pass. */
static hal_surface
attach(execution *e, hal_pass *pass, unsigned index, util_format format)
{
   hal_image_shape shape = {.size = {GEN_FRAME_WIDTH, GEN_FRAME_HEIGHT, 1},
                            .levels = 1,
                            .layers = 1,
                            .samples = 1,
                            .format = format,
                            .dimension = HAL_DIMENSION_2D};
   hal_surface surface = create_surface(e, &shape);
   uint32_t clear = gen_clear_word(format);
   hal_attachment attachment = {.view = hal_attachment_view(&surface, 0, 0, 1),
                                .load = HAL_LOAD_CLEAR,
                                .clear.u = {clear, clear, clear, clear}};
   if (index != GEN_ATTACHMENT_CANVAS) {
      pass->attachments[index == GEN_ATTACHMENT_DEPTH ? HAL_ATTACHMENT_DEPTH : index] = attachment;
      return surface;
   }

   hal_cmd_clear_image(&e->cmd, &surface, 0, 0, 1, &attachment.clear);
   attachment.view.arrayed = false;
   hal_write_image_descriptor(&e->device->gpu, SHADER_DESCRIPTOR_STORAGE_IMAGE, &attachment.view,
                              e->set + GEN_CANVAS_OFFSET);
   return surface;
}

static void
record_pass(execution *e, const gen_pipeline *p, const hal_shader *shaders, gen_buffer *attachments)
{
   for (size_t i = 0; i < (size_t)p->num_textures * GEN_TEXTURE_DESCRIPTORS; i++)
      bind_texture(e, &p->textures[i / GEN_TEXTURE_DESCRIPTORS], &p->images[i],
                   e->set + GEN_TEXTURE_OFFSET(i));
   hal_pass pass = {.area = {0, 0, GEN_FRAME_WIDTH, GEN_FRAME_HEIGHT}, .layers = 1, .samples = 1};
   hal_surface surfaces[GEN_ATTACHMENT_COUNT];
   for (unsigned i = 0; i < GEN_ATTACHMENT_COUNT; i++) {
      if (p->attachments[i])
         surfaces[i] = attach(e, &pass, i, p->attachments[i]);
   }

   hal_cmd_barrier(&e->cmd, HAL_BARRIER_WAIT_SHADERS | HAL_BARRIER_TO_SHADERS);
   hal_cmd_begin_pass(&e->cmd, &pass);
   record_draw(e, p, shaders);
   hal_cmd_end_pass(&e->cmd);
   hal_cmd_barrier(&e->cmd, HAL_BARRIER_WAIT_SHADERS | HAL_BARRIER_TO_SHADERS);

   for (unsigned i = 0; i < GEN_ATTACHMENT_COUNT; i++) {
      if (p->attachments[i])
         attachments[i] = read_back(e, &surfaces[i]);
   }
}

static void
bind_buffers(execution *e, const gen_case *c, gen_buffer *results)
{
   uint32_t size = GEN_CANVAS_OFFSET + GEN_TEXTURE_STRIDE;
   hal_bo *set = create_buffer(e->job, e->device, size, HAL_MEMORY_DESCRIPTORS);
   e->set = set->map;
   e->root.set_addresses[0] = set->address;
   memcpy(e->root.push_constants, c->push_constants, sizeof(c->push_constants));
   for (uint32_t i = 0; i < GEN_BUFFER_COUNT; i++) {
      gen_buffer initial = c->buffers[i];
      hal_bo *bo = create_buffer(e->job, e->device, initial.size, 0);
      results[i] = (gen_buffer){memcpy(bo->map, initial.words, initial.size), initial.size};
      hal_write_buffer_descriptor(&e->device->gpu, SHADER_DESCRIPTOR_STORAGE_BUFFER, bo->address,
                                  initial.size, e->set + (size_t)i * GEN_DESCRIPTOR_STRIDE);
      gen_push_address(e->root.push_constants, i, bo->address);
   }
}

void
gen_execute(util_job *job, const hal_gpu *gpu, const gen_case *c, const compiler_binary *binaries,
            gen_buffer results[GEN_RESULT_COUNT])
{
   util_error error = {0};
   execution e = {.job = job, .device = hal_device_open(gpu, &error)};
   require(job, e.device, &error);
   hal_shader shaders[2];
   for (unsigned i = 0; i < gen_count_stages(c); i++)
      require(job, hal_shader_create(e.device, &binaries[i], &shaders[i], &error), &error);

   memset(results, 0, GEN_RESULT_COUNT * sizeof(*results));
   bind_buffers(&e, c, results);
   hal_cmd_init(&e.cmd, e.device);
   if (c->program->pipeline) {
      record_pass(&e, c->program->pipeline, shaders, &results[GEN_BUFFER_COUNT]);
   } else {
      hal_grid grid = {0};
      memcpy(grid.size, c->program->num_workgroups, sizeof(grid.size));
      hal_cmd_dispatch(&e.cmd, &shaders[0], &e.root, &grid);
   }
   submit_and_wait(job, e.device, &e.cmd);
}
