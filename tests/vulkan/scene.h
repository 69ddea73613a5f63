/* Images and draws for tests, over the client. Every image stays in the general layout, and one
 * command buffer is always being recorded.
 */
#pragma once

#include "vulkan/client.h"

#define RGBA8 VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_STENCIL VK_FORMAT_D32_SFLOAT_S8_UINT
#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT
#define STENCIL VK_IMAGE_ASPECT_STENCIL_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL

#define SCENE_MAX_COLORS 8

typedef struct picture {
   VkImageCreateInfo info;
   VkImage image;
   VkImageView view; /* of all of it */
   VkImageAspectFlags aspects;
   uint8_t *memory; /* or NULL */
} picture;

enum {
   BINDING_TEXTURE, /* with its sampler */
   BINDING_IMAGE,
   BINDING_BUFFER,
   BINDING_INPUT,
   BINDING_UNIFORM_TEXELS,
   BINDING_STORAGE_TEXELS,
   BINDING_COUNT,
};

/* What is being drawn into, for the pipelines that are made next. */
typedef struct scene_targets {
   VkFormat colors[SCENE_MAX_COLORS], depth, stencil;
   uint32_t num_colors, view_mask;
   VkSampleCountFlagBits samples;
   VkExtent2D size;
   VkRenderPass pass;
   uint32_t subpass;
} scene_targets;

typedef struct scene {
   client *c;
   VkCommandBuffer cmd;
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
   scene_targets targets;
   VkSampler nearest;
   VkImageView spare_texture; /* lavapipe reads a set's samplers even if no shader does */
   bool is_lavapipe;
   uint32_t vendor;
   VkPhysicalDeviceLimits limits;
   UTIL_VEC(const uint8_t *) guards; /* memory just after each image, which must not change */
} scene;

scene *scene_open(uint32_t client_flags);
void scene_close(scene *s);
/* A barrier between all that came before and all that follows. */
void scene_sync(scene *s);
/* Runs what has been recorded, and starts again. */
void scene_run(scene *s);
/* Runs it, then destroys all but the client's first `keep` objects, and all descriptor sets. */
void scene_release(scene *s, size_t keep);

client_buffer scene_buffer(scene *s, const void *data, size_t size);
#define SCENE_ARRAY(s, type, ...)                                                                  \
   scene_buffer(s, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

/* ---- Images ---- */

/* Fields left out mean one level, layer and sample, and every use that the format has. The number
 * of sizes given decides the type.
 */
picture *picture_create(scene *s, VkImageCreateInfo info);
#define PICTURE(s, ...) picture_create(s, (VkImageCreateInfo){.format = __VA_ARGS__})

/* A view type of 0 is 1D. Fields left out mean the image's format and aspects, and all the rest of
 * its levels and layers.
 */
VkImageView picture_view(scene *s, const picture *p, VkImageViewCreateInfo info);

VkExtent3D picture_level_size(const picture *p, uint32_t level);
/* In all layers. */
size_t picture_level_texels(const picture *p, uint32_t level);

/* These move all layers of a level, tightly packed. A read runs the scene. */
void picture_write(scene *s, const picture *p, VkImageAspectFlags aspect, uint32_t level,
                   const void *data, size_t size);
const void *picture_read(scene *s, const picture *p, VkImageAspectFlags aspect, uint32_t level,
                         size_t size);

/* Pictures as text: rows with a space between, then the next layer's. In colour a pixel is one of
 * ".rgybmcw", whose position's bits are red, green and blue; in depth a digit, for eighths; in
 * stencil a hexadecimal digit. Any other pixel is "?".
 */
void picture_paint(scene *s, const picture *p, const char *text);
const char *picture_text(scene *s, const picture *p, VkImageAspectFlags aspect);
#define EXPECT_PICTURE(s, p, aspect, text) EXPECT_STRING(picture_text(s, p, aspect), text)

VkClearColorValue scene_color(char name);

/* ---- Shaders' resources ---- */

typedef struct scene_resources {
   VkImageView texture, image, input;
   VkSampler sampler; /* null for a nearest one */
   VkBuffer buffer;
   VkBufferView uniform_texels, storage_texels;
} scene_resources;

void scene_bind(scene *s, scene_resources resources);
VkSampler scene_sampler(scene *s, VkSamplerCreateInfo info);

/* Runs `count` invocations of a compute shader, in which `uint i` counts them. */
void scene_dispatch(scene *s, uint32_t count, const char *declarations, const char *body);

/* ---- Drawing ---- */

typedef struct scene_attachment {
   const picture *picture, *resolve;
   VkImageView view; /* null for the picture's own */
   bool keep;        /* if not set, it is cleared: to black, a depth of 1 and a stencil of 0 */
   const VkClearValue *clear;
} scene_attachment;

typedef struct scene_rendering {
   scene_attachment colors[SCENE_MAX_COLORS], depth_stencil;
   VkRect2D area; /* empty for all of the first attachment */
   uint32_t view_mask;
   VkRenderingFlags flags;
} scene_rendering;

/* A dynamic rendering. The viewport and the scissor are set to the first attachment's size. */
void scene_begin(scene *s, scene_rendering rendering);
#define BEGIN(s, ...) scene_begin(s, (scene_rendering){__VA_ARGS__})
void scene_end(scene *s);
void scene_set_viewport(scene *s);

/* A graphics pipeline to adjust and then bind. It starts with strips, no tests and no blending. */
typedef struct recipe {
   VkPipelineShaderStageCreateInfo stages[2];
   VkPipelineVertexInputStateCreateInfo input;
   VkPipelineInputAssemblyStateCreateInfo assembly;
   VkPipelineRasterizationStateCreateInfo raster;
   VkPipelineMultisampleStateCreateInfo multisample;
   VkPipelineDepthStencilStateCreateInfo tests;
   VkPipelineColorBlendAttachmentState blends[SCENE_MAX_COLORS];
   VkPipelineColorBlendStateCreateInfo blend;
   VkDynamicState dynamic[9];
   uint32_t num_dynamic;
} recipe;

/* Both shaders see the push constants as `p.rect`, `p.color`, `p.size` and `p.depth`. The vertex
 * shader has `at(pixel)`, which gives a position, and `corner()`, the rectangle's corner for this
 * vertex. The fragment shader has `out vec4 color`, unless it declares outputs itself. NULL gives
 * shaders that fill the rectangle.
 */
recipe *recipe_create(scene *s, const char *vertex, const char *fragment);
VkPipeline recipe_build(scene *s, const recipe *r);
void recipe_bind(scene *s, const recipe *r);
void scene_use(scene *s, const char *vertex, const char *fragment);

typedef struct scene_constants {
   float rect[4]; /* left, top, right and bottom, in pixels */
   VkClearColorValue color;
   float size[2], depth;
} scene_constants;

void scene_push(scene *s, scene_constants constants);
/* The depth is in eighths. */
void scene_rect(scene *s, float left, float top, float right, float bottom, char color,
                float depth);
void scene_fill(scene *s, char color);
