/* The screen: opening a GPU, and what it can do. */
#include <stdlib.h>

#include "gallium/drivers/tepui/tgal_private.h"
#include "hal/hal_request.h"
#include "util/debug.h"

#define MAX_VERTEX_STRIDE 2048
#define SUBPIXEL_BITS 8

static bool
supports_format(pipe_screen *base, util_format format, uint32_t samples, uint32_t bind)
{
   const hal_gpu *gpu = &((tgal_screen *)base)->device->gpu;
   const uint32_t needed =
      (bind & PIPE_BIND_VERTEX ? HAL_FORMAT_VERTEX : 0) |
      (bind & (PIPE_BIND_SAMPLED | PIPE_BIND_FILTERED) ? HAL_FORMAT_SAMPLED : 0) |
      (bind & PIPE_BIND_COLOR_TARGET ? HAL_FORMAT_COLOR_TARGET : 0) |
      (bind & PIPE_BIND_DEPTH_STENCIL ? HAL_FORMAT_DEPTH_STENCIL_TARGET : 0);
   return util_is_power_of_two(samples) && (gpu->sample_counts & samples) &&
          (hal_format_uses(gpu, format) & needed) == needed &&
          !((bind & PIPE_BIND_FILTERED) && util_format_is_integer(format));
}

static void
destroy_screen(pipe_screen *base)
{
   tgal_screen *screen = (tgal_screen *)base;
   tgal_destroy_batches(screen);
   util_disk_cache_close(base->disk_cache);
   hal_timeline_destroy(screen->device, screen->timeline);
   hal_device_close(screen->device);
   util_job_pool_finish(&screen->jobs);
   pthread_mutex_destroy(&screen->lock);
   free(screen);
}

static pipe_screen
describe_screen(const hal_gpu *gpu)
{
   return (pipe_screen){
      .name = gpu->name,
      .caps =
         {
            .max_texture_size = HAL_MAX_IMAGE_SIZE,
            .max_vertex_stride = MAX_VERTEX_STRIDE,
            .subpixel_bits = SUBPIXEL_BITS,
            .max_point_size =
               gpu->features & HAL_FEATURE_LARGE_POINTS ? COMPILER_OPENGL_MAX_POINT_SIZE : 1,
            .max_line_width = gpu->features & HAL_FEATURE_WIDE_LINES ? (int)HAL_MAX_LINE_WIDTH : 1,
         },
      .destroy = destroy_screen,
      .supports_format = supports_format,
      .context_create = tgal_context_create,
      .resource_create = tgal_resource_create,
      .program_create = tgal_program_create,
      .resource_destroy = tgal_resource_destroy,
      .program_destroy = tgal_program_destroy,
      .fence_wait = tgal_fence_wait,
      .fence_destroy = tgal_fence_destroy,
   };
}

static void
warn(void *data, const char *message)
{
   util_debug_log(message);
}

static void
apply_options(tgal_screen *screen)
{
   util_driver_options *options = &screen->options;
   *options = util_driver_options_load((util_drirc_query){.warn = warn});

   if (options->subgroup_size &&
       !hal_has_subgroup_size(&screen->device->gpu, options->subgroup_size)) {
      util_debug_log("tepui_subgroup_size is ignored, since this GPU has no such size");
      options->subgroup_size = 0;
   }

   util_hash build;
   screen->base.wants_positions = screen->device->checks;
   if (options->disk_cache_mb && util_caches_enabled() && !screen->device->checks &&
       util_hash_build_id(&build))
      screen->base.disk_cache =
         util_disk_cache_open(NULL, &build, (uint64_t)options->disk_cache_mb << 20);
}

static pipe_screen *
open_screen(const hal_gpu *gpu, util_error *error)
{
   tgal_screen *screen = calloc(1, sizeof(*screen));
   if (!screen) {
      tgal_out_of_memory(error);
      return NULL;
   }
   screen->device = hal_device_open(gpu, error);
   if (!screen->device) {
      free(screen);
      return NULL;
   }

   screen->base = describe_screen(&screen->device->gpu);
   screen->compiler_flags =
      COMPILER_ROBUST_BUFFERS | (util_debug_asks_for("validate") ? COMPILER_VALIDATE : 0);
   apply_options(screen);
   pthread_mutex_init(&screen->lock, NULL);
   util_job_pool_init(&screen->jobs);
   tgal_init_layout(screen);
   if (hal_timeline_create(screen->device, 0, &screen->timeline, error))
      return &screen->base;
   destroy_screen(&screen->base);
   return NULL;
}

bool
tgal_is_wanted(void)
{
   hal_gpu gpus[HAL_MAX_GPUS];
   util_error error = {UTIL_OK};
   return hal_find_gpus(gpus, &error) || error.kind != UTIL_OK;
}

pipe_screen *
tgal_screen_create(util_error *error)
{
   hal_gpu gpus[HAL_MAX_GPUS];
   error->kind = UTIL_OK;
   unsigned count = hal_find_gpus(gpus, error);
   if (!count && error->kind == UTIL_OK)
      util_error_set(error, UTIL_ERROR_UNSUPPORTED, "there is no GPU");
   return count ? open_screen(&gpus[0], error) : NULL;
}
