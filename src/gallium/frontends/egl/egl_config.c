/* Configs. All have eight bits for each colour, and they are listed in the order that
 * eglChooseConfig must give when no alpha is asked for.
 */
#include "gallium/frontends/egl/egl_private.h"

#define COLOR_BITS 8
#define X11_TRUE_COLOR 4

typedef enum criterion {
   AT_LEAST,
   EXACT,
   MASK,
   IGNORED,
} criterion;

static const struct {
   EGLint name;
   criterion criterion;
   EGLint unless_given;
} criteria[] = {
   {EGL_BUFFER_SIZE, AT_LEAST},
   {EGL_RED_SIZE, AT_LEAST},
   {EGL_GREEN_SIZE, AT_LEAST},
   {EGL_BLUE_SIZE, AT_LEAST},
   {EGL_LUMINANCE_SIZE, AT_LEAST},
   {EGL_ALPHA_SIZE, AT_LEAST},
   {EGL_ALPHA_MASK_SIZE, AT_LEAST},
   {EGL_DEPTH_SIZE, AT_LEAST},
   {EGL_STENCIL_SIZE, AT_LEAST},
   {EGL_SAMPLE_BUFFERS, AT_LEAST},
   {EGL_SAMPLES, AT_LEAST},
   {EGL_BIND_TO_TEXTURE_RGB, EXACT, EGL_DONT_CARE},
   {EGL_BIND_TO_TEXTURE_RGBA, EXACT, EGL_DONT_CARE},
   {EGL_COLOR_BUFFER_TYPE, EXACT, EGL_RGB_BUFFER},
   {EGL_CONFIG_CAVEAT, EXACT, EGL_DONT_CARE},
   {EGL_CONFIG_ID, EXACT, EGL_DONT_CARE},
   {EGL_LEVEL, EXACT},
   {EGL_MATCH_NATIVE_PIXMAP, EXACT, EGL_NONE},
   {EGL_MAX_SWAP_INTERVAL, EXACT, EGL_DONT_CARE},
   {EGL_MIN_SWAP_INTERVAL, EXACT, EGL_DONT_CARE},
   {EGL_NATIVE_RENDERABLE, EXACT, EGL_DONT_CARE},
   {EGL_NATIVE_VISUAL_TYPE, EXACT, EGL_DONT_CARE},
   {EGL_TRANSPARENT_TYPE, EXACT, EGL_NONE},
   {EGL_CONFORMANT, MASK},
   {EGL_RENDERABLE_TYPE, MASK, EGL_OPENGL_ES_BIT},
   {EGL_SURFACE_TYPE, MASK, EGL_WINDOW_BIT},
   {EGL_MAX_PBUFFER_WIDTH, IGNORED},
   {EGL_MAX_PBUFFER_HEIGHT, IGNORED},
   {EGL_MAX_PBUFFER_PIXELS, IGNORED},
   {EGL_NATIVE_VISUAL_ID, IGNORED},
   {EGL_TRANSPARENT_RED_VALUE, IGNORED},
   {EGL_TRANSPARENT_GREEN_VALUE, IGNORED},
   {EGL_TRANSPARENT_BLUE_VALUE, IGNORED},
};

void
egl_list_configs(egl_display *display)
{
   static const egl_config tests[] = {
      {0},
      {.depth_bits = 16, .depth_stencil_format = UTIL_FORMAT_D16},
      {.depth_bits = 24, .depth_stencil_format = UTIL_FORMAT_D32},
      {.depth_bits = 24, .stencil_bits = 8, .depth_stencil_format = UTIL_FORMAT_D32_S8},
   };
   static_assert(2 * 2 * ARRAY_SIZE(tests) == EGL_MAX_CONFIGS, "alphas, samples and tests");
   pipe_screen *screen = display->screen;
   display->num_configs = 0;
   for (size_t i = 0; i < EGL_MAX_CONFIGS; i++) {
      egl_config config = tests[i % ARRAY_SIZE(tests)];
      config.samples = i / ARRAY_SIZE(tests) % 2 ? 4 : 1;
      config.alpha_bits = i >= EGL_MAX_CONFIGS / 2 ? COLOR_BITS : 0;
      config.id = (EGLint)display->num_configs + 1;
      if (screen->supports_format(screen, UTIL_FORMAT(8_8_8_8, UNORM), config.samples,
                                  PIPE_BIND_COLOR_TARGET) &&
          (!config.depth_bits || screen->supports_format(screen, config.depth_stencil_format,
                                                         config.samples, PIPE_BIND_DEPTH_STENCIL)))
         display->configs[display->num_configs++] = config;
   }
}

const egl_config *
egl_find_config(const egl_display *display, EGLConfig handle)
{
   for (uint32_t i = 0; display && i < display->num_configs; i++) {
      if (handle == &display->configs[i])
         return handle;
   }
   if (display)
      egl_fail(EGL_BAD_CONFIG);
   return NULL;
}

static EGLint
get_attribute(const egl_display *display, const egl_config *config, EGLint name)
{
   bool has_windows = display->x11_visual || display->windows.platform == WSI_WAYLAND;
   EGLint max_size = (EGLint)display->screen->caps.max_texture_size;
   switch (name) {
   case EGL_BUFFER_SIZE: return 3 * COLOR_BITS + config->alpha_bits;
   case EGL_RED_SIZE:
   case EGL_GREEN_SIZE:
   case EGL_BLUE_SIZE: return COLOR_BITS;
   case EGL_ALPHA_SIZE: return config->alpha_bits;
   case EGL_DEPTH_SIZE: return config->depth_bits;
   case EGL_STENCIL_SIZE: return config->stencil_bits;
   case EGL_SAMPLE_BUFFERS: return config->samples > 1;
   case EGL_SAMPLES: return config->samples > 1 ? config->samples : 0;
   case EGL_COLOR_BUFFER_TYPE: return EGL_RGB_BUFFER;
   case EGL_CONFIG_ID: return config->id;
   case EGL_CONFIG_CAVEAT:
   case EGL_MATCH_NATIVE_PIXMAP:
   case EGL_TRANSPARENT_TYPE: return EGL_NONE;
   case EGL_MAX_SWAP_INTERVAL: return 1;
   case EGL_NATIVE_VISUAL_ID: return (EGLint)display->x11_visual;
   case EGL_NATIVE_VISUAL_TYPE: return display->x11_visual ? X11_TRUE_COLOR : EGL_NONE;
   case EGL_CONFORMANT:
   case EGL_RENDERABLE_TYPE: return EGL_OPENGL_ES2_BIT;
   case EGL_SURFACE_TYPE:
      return EGL_PBUFFER_BIT | EGL_SWAP_BEHAVIOR_PRESERVED_BIT | (has_windows ? EGL_WINDOW_BIT : 0);
   case EGL_MAX_PBUFFER_WIDTH:
   case EGL_MAX_PBUFFER_HEIGHT: return max_size;
   case EGL_MAX_PBUFFER_PIXELS: return max_size * max_size;
   default: return 0;
   }
}

/* Returns ARRAY_SIZE(criteria) for a name that is no attribute. */
static size_t
find_criterion(EGLint name)
{
   size_t i = 0;
   while (i < ARRAY_SIZE(criteria) && criteria[i].name != name)
      i++;
   return i;
}

EGLBoolean
egl_GetConfigAttrib(EGLDisplay handle, EGLConfig config_handle, EGLint name, EGLint *value)
{
   const egl_display *display = egl_find_display(handle);
   const egl_config *config = egl_find_config(display, config_handle);
   if (!config)
      return EGL_FALSE;
   if (find_criterion(name) == ARRAY_SIZE(criteria) || name == EGL_MATCH_NATIVE_PIXMAP)
      return egl_fail(EGL_BAD_ATTRIBUTE);
   if (!value)
      return egl_fail(EGL_BAD_PARAMETER);
   *value = get_attribute(display, config, name);
   return EGL_TRUE;
}

static bool
matches(const egl_display *display, const egl_config *config, const EGLint *wanted)
{
   EGLint id = wanted[find_criterion(EGL_CONFIG_ID)];
   if (id != EGL_DONT_CARE)
      return config->id == id;

   for (size_t i = 0; i < ARRAY_SIZE(criteria); i++) {
      EGLint value = get_attribute(display, config, criteria[i].name);
      bool holds[] = {[AT_LEAST] = value >= wanted[i],
                      [EXACT] = value == wanted[i],
                      [MASK] = (value & wanted[i]) == wanted[i],
                      [IGNORED] = true};
      if (wanted[i] != EGL_DONT_CARE && !holds[criteria[i].criterion])
         return false;
   }
   return true;
}

/* With no `wanted`, it lists them all. */
static EGLBoolean
list_matches(egl_display *display, const EGLint *wanted, EGLConfig *configs, EGLint size,
             EGLint *count)
{
   if (!count)
      return egl_fail(EGL_BAD_PARAMETER);
   *count = 0;
   for (uint32_t i = 0; i < display->num_configs && (!configs || *count < size); i++) {
      if (wanted && !matches(display, &display->configs[i], wanted))
         continue;
      if (configs)
         configs[*count] = &display->configs[i];
      ++*count;
   }
   return EGL_TRUE;
}

EGLBoolean
egl_GetConfigs(EGLDisplay handle, EGLConfig *configs, EGLint size, EGLint *count)
{
   egl_display *display = egl_find_display(handle);
   return display && list_matches(display, NULL, configs, size, count);
}

EGLBoolean
egl_ChooseConfig(EGLDisplay handle, const EGLint *attributes, EGLConfig *configs, EGLint size,
                 EGLint *count)
{
   egl_display *display = egl_find_display(handle);
   if (!display)
      return EGL_FALSE;
   EGLint wanted[ARRAY_SIZE(criteria)];
   for (size_t i = 0; i < ARRAY_SIZE(criteria); i++)
      wanted[i] = criteria[i].unless_given;
   for (; attributes && attributes[0] != EGL_NONE; attributes += 2) {
      size_t i = find_criterion(attributes[0]);
      if (i == ARRAY_SIZE(criteria))
         return egl_fail(EGL_BAD_ATTRIBUTE);
      wanted[i] = attributes[1];
   }
   return list_matches(display, wanted, configs, size, count);
}
