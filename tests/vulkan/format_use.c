#include "vulkan/format_use.h"

#include "util/text.h"

/* In shaders, "@" stands for the letter that starts the names of integer types. */
#define NUMBERS "layout(binding = 2) buffer B { @vec4 numbers[]; };"
#define TEXEL_I "ivec2(i % 16, i / 16)"
#define PIXEL_I "int i = int(gl_FragCoord.y) * 16 + int(gl_FragCoord.x);"
#define UNNAMED_FORMATS "#extension GL_EXT_shader_image_load_formatted : enable\n"

static const char *
typed(const experiment *e, const char *source)
{
   const char *letter = format_is(e->plane, "UINT") ? "u" : format_is(e->plane, "SINT") ? "i" : "";
   util_text text = util_text_create(&test_job()->arena);
   for (; *source; source++)
      util_text_printf(&text, "%s", *source == '@' ? letter : (char[]){*source, 0});
   return util_text_string(&text);
}

static size_t
stored_size(const experiment *e)
{
   return (size_t)e->plane->bytes * (e->plane->compressed ? TEXELS / 16 : TEXELS);
}

static const picture *
blank(scene *s, const experiment *e)
{
   return PICTURE(s, e->format, .extent = {SIDE, SIDE}, .tiling = e->tiling);
}

static const picture *
filled(scene *s, const experiment *e)
{
   const picture *p = blank(s, e);
   picture_write(s, p, e->aspect, 0, &e->stored, stored_size(e));
   return p;
}

static const void *
contents(scene *s, const experiment *e, const picture *p)
{
   return picture_read(s, p, e->aspect, 0, stored_size(e));
}

static VkBufferView
texel_view(scene *s, const experiment *e, client_buffer buffer)
{
   VkBufferView view;
   CLIENT_CREATE(s->c, BufferView, &view, STRUCTURE(BUFFER_VIEW_CREATE_INFO), NULL, 0,
                 buffer.buffer, e->format, 0, stored_size(e));
   return view;
}

/* Its usage is no more than the format has, as a view of it requires. */
static client_buffer
stored_buffer(scene *s, const experiment *e, VkBufferUsageFlags usage)
{
   const client_buffer buffer = client_buffer_for(s->c, stored_size(e), usage);
   memcpy(buffer.bytes, &e->stored, stored_size(e));
   return buffer;
}

static const void *
compute(scene *s, const experiment *e, scene_resources resources, const char *declarations,
        const char *body)
{
   const client_buffer numbers = scene_buffer(s, &e->numbers, sizeof(e->numbers));
   resources.buffer = numbers.buffer;
   scene_bind(s, resources);
   scene_dispatch(s, TEXELS, typed(e, declarations), typed(e, body));
   scene_run(s);
   return numbers.bytes;
}

static const void *
sample(scene *s, const experiment *e, VkFilter filter, const char *body)
{
   const VkImageViewCreateInfo view = {.viewType = VK_IMAGE_VIEW_TYPE_2D,
                                       .subresourceRange = {e->aspect}};
   VkSampler sampler =
      scene_sampler(s, (VkSamplerCreateInfo){.magFilter = filter, .minFilter = filter});
   return compute(s, e, (scene_resources){picture_view(s, filled(s, e), view), .sampler = sampler},
                  NUMBERS "layout(binding = 0) uniform @sampler2D t;", body);
}

const void *
use_fetch(scene *s, const experiment *e)
{
   return sample(s, e, VK_FILTER_NEAREST, "numbers[i] = texelFetch(t, " TEXEL_I ", 0);");
}

const void *
use_filter(scene *s, const experiment *e)
{
   return sample(s, e, VK_FILTER_LINEAR,
                 "numbers[i] = textureLod(t, (" TEXEL_I " + vec2(1, 0.75)) / 16, 0);");
}

const void *
use_image_load(scene *s, const experiment *e)
{
   return compute(s, e, (scene_resources){.image = filled(s, e)->view},
                  UNNAMED_FORMATS NUMBERS "layout(binding = 1) uniform readonly @image2D t;",
                  "numbers[i] = imageLoad(t, " TEXEL_I ");");
}

const void *
use_uniform_texels(scene *s, const experiment *e)
{
   VkBufferView view =
      texel_view(s, e, stored_buffer(s, e, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT));
   return compute(s, e, (scene_resources){.uniform_texels = view},
                  NUMBERS "layout(binding = 4) uniform @samplerBuffer t;",
                  "numbers[i] = texelFetch(t, int(i));");
}

const void *
use_texel_load(scene *s, const experiment *e)
{
   VkBufferView view =
      texel_view(s, e, stored_buffer(s, e, VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT));
   return compute(s, e, (scene_resources){.storage_texels = view},
                  UNNAMED_FORMATS NUMBERS "layout(binding = 5) uniform readonly @imageBuffer t;",
                  "numbers[i] = imageLoad(t, int(i));");
}

static const void *
change_image(scene *s, const experiment *e, const char *declarations, const char *body)
{
   const picture *p = filled(s, e);
   compute(s, e, (scene_resources){.image = p->view}, declarations, body);
   return contents(s, e, p);
}

static const void *
change_texels(scene *s, const experiment *e, const char *declarations, const char *body)
{
   const client_buffer buffer = stored_buffer(s, e, VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT);
   compute(s, e, (scene_resources){.storage_texels = texel_view(s, e, buffer)}, declarations, body);
   return buffer.bytes;
}

const void *
use_image_store(scene *s, const experiment *e)
{
   return change_image(s, e, NUMBERS "layout(binding = 1) uniform writeonly @image2D t;",
                       "imageStore(t, " TEXEL_I ", numbers[i]);");
}

const void *
use_texel_store(scene *s, const experiment *e)
{
   return change_texels(s, e, NUMBERS "layout(binding = 5) uniform writeonly @imageBuffer t;",
                        "imageStore(t, int(i), numbers[i]);");
}

#define ATOMICS(at) "imageAtomicXor(t, " at ", imageAtomicMax(t, " at ", numbers[i].x) / 2);"

const void *
use_image_atomic(scene *s, const experiment *e)
{
   return change_image(s, e,
                       format_is(e->plane, "UINT")
                          ? NUMBERS "layout(binding = 1, r32ui) uniform uimage2D t;"
                          : NUMBERS "layout(binding = 1, r32i) uniform iimage2D t;",
                       ATOMICS(TEXEL_I));
}

const void *
use_texel_atomic(scene *s, const experiment *e)
{
   return change_texels(s, e,
                        format_is(e->plane, "UINT")
                           ? NUMBERS "layout(binding = 5, r32ui) uniform uimageBuffer t;"
                           : NUMBERS "layout(binding = 5, r32i) uniform iimageBuffer t;",
                        ATOMICS("int(i)"));
}

static const picture *
wide_picture(scene *s, const experiment *e)
{
   const VkFormat format = format_is(e->plane, "UINT")   ? VK_FORMAT_R32G32B32A32_UINT
                           : format_is(e->plane, "SINT") ? VK_FORMAT_R32G32B32A32_SINT
                                                         : VK_FORMAT_R32G32B32A32_SFLOAT;
   return PICTURE(s, format, .extent = {SIDE, SIDE});
}

const void *
use_vertex_buffer(scene *s, const experiment *e)
{
   const picture *p = wide_picture(s, e);
   BEGIN(s, {{p}});
   recipe *r = recipe_create(
      s,
      typed(
         e,
         "layout(location = 0) in @vec4 a; layout(location = 0) flat out @vec4 v;"
         "void main() { int i = gl_VertexIndex; v = a; gl_PointSize = 1; gl_Position = at(" TEXEL_I
         " + 0.5); }"),
      typed(e, "layout(location = 0) flat in @vec4 v; layout(location = 0) out @vec4 c; void "
               "main() { c = v; }"));
   r->assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
   r->input.vertexBindingDescriptionCount = r->input.vertexAttributeDescriptionCount = 1;
   r->input.pVertexBindingDescriptions = &(VkVertexInputBindingDescription){0, e->plane->bytes};
   r->input.pVertexAttributeDescriptions = &(VkVertexInputAttributeDescription){0, 0, e->format};
   recipe_bind(s, r);
   const client_buffer vertices = stored_buffer(s, e, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
   vkCmdBindVertexBuffers(s->cmd, 0, 1, &vertices.buffer, &(VkDeviceSize){0});
   vkCmdDraw(s->cmd, TEXELS, 1, 0, 0);
   scene_end(s);
   return picture_read(s, p, COLOR, 0, sizeof(texel_data));
}

static void
blit(scene *s, const experiment *e, const picture *to, const picture *from, bool mirrors)
{
   const VkImageSubresourceLayers all = {e->aspect, 0, 0, 1};
   const VkImageBlit region = {
      all, {{0}, {SIDE, SIDE, 1}}, all, {{mirrors ? SIDE : 0}, {mirrors ? 0 : SIDE, SIDE, 1}}};
   vkCmdBlitImage(s->cmd, from->image, GENERAL, to->image, GENERAL, 1, &region, VK_FILTER_NEAREST);
   scene_sync(s);
}

/* Depth and stencil go only to their own format. Mirroring twice leaves them where they were. */
static const picture *
blit_twice(scene *s, const experiment *e)
{
   const picture *middle = blank(s, e), *last = blank(s, e);
   blit(s, e, middle, filled(s, e), true);
   blit(s, e, last, middle, true);
   return last;
}

const void *
use_blit_source(scene *s, const experiment *e)
{
   const picture *p = wide_picture(s, e);
   blit(s, e, p, filled(s, e), false);
   return picture_read(s, p, COLOR, 0, sizeof(texel_data));
}

const void *
use_blit_destination(scene *s, const experiment *e)
{
   if (e->aspect != COLOR)
      return contents(s, e, blit_twice(s, e));
   const picture *from = wide_picture(s, e), *to = blank(s, e);
   picture_write(s, from, COLOR, 0, &e->numbers, sizeof(e->numbers));
   blit(s, e, to, from, false);
   return contents(s, e, to);
}

const void *
use_copy(scene *s, const experiment *e)
{
   const picture *from = filled(s, e), *to = blank(s, e);
   const VkImageSubresourceLayers all = {e->aspect, 0, 0, 1};
   vkCmdCopyImage(s->cmd, from->image, GENERAL, to->image, GENERAL, 1,
                  &(VkImageCopy){all, {0}, all, {0}, {SIDE, SIDE, 1}});
   return contents(s, e, to);
}

static VkClearValue
clear_value(const experiment *e)
{
   VkClearValue value = {.depthStencil = {e->aspect == DEPTH ? e->numbers.floats[0][0] : 0,
                                          e->numbers.words[0][0] & 0xff}};
   if (e->aspect == COLOR)
      memcpy(&value, &e->numbers, sizeof(value));
   return value;
}

const void *
use_clear(scene *s, const experiment *e)
{
   const picture *p = filled(s, e);
   const VkClearValue value = clear_value(e);
   const VkImageSubresourceRange all = {e->aspect, 0, 1, 0, 1};
   if (e->aspect == COLOR)
      vkCmdClearColorImage(s->cmd, p->image, GENERAL, &value.color, 1, &all);
   else
      vkCmdClearDepthStencilImage(s->cmd, p->image, GENERAL, &value.depthStencil, 1, &all);
   return contents(s, e, p);
}

static void
begin(scene *s, const experiment *e, scene_attachment attachment, VkRect2D area)
{
   if (e->aspect == COLOR)
      BEGIN(s, {attachment}, .area = area);
   else
      BEGIN(s, .depth_stencil = attachment, .area = area);
}

/* The whole is cleared to one value, and then a part to another. */
const void *
use_load_clear(scene *s, const experiment *e)
{
   const picture *p = filled(s, e);
   experiment other = *e;
   for (uint32_t round = 0; round < 2; round++) {
      memcpy(other.numbers.words[0], e->numbers.words[round], sizeof(other.numbers.words[0]));
      const VkClearValue value = clear_value(&other);
      begin(s, e, (scene_attachment){p, .clear = &value},
            (VkRect2D){.extent = {SIDE, SIDE >> round}});
      scene_end(s);
   }
   return contents(s, e, p);
}

static void
draw(scene *s, const experiment *e, scene_attachment attachment, bool blends)
{
   const char *source = e->aspect == COLOR
                           ? "readonly " NUMBERS
                             "layout(location = 0) out @vec4 c; void main() {" PIXEL_I
                             "c = numbers[i]; }"
                        : e->aspect == DEPTH ? "readonly " NUMBERS "void main() {" PIXEL_I
                                               "gl_FragDepth = numbers[i].x; color = vec4(0); }"
                                             : "readonly " NUMBERS "void main() {" PIXEL_I
                                               "if (numbers[i].x > 99) discard; color = vec4(0); }";
   scene_bind(s,
              (scene_resources){.buffer = scene_buffer(s, &e->numbers, sizeof(e->numbers)).buffer});
   begin(s, e, attachment, (VkRect2D){0});
   recipe *r = recipe_create(s, NULL, typed(e, source));
   r->blends[0] = (VkPipelineColorBlendAttachmentState){blends,
                                                        VK_BLEND_FACTOR_SRC_ALPHA,
                                                        VK_BLEND_FACTOR_DST_ALPHA,
                                                        VK_BLEND_OP_ADD,
                                                        VK_BLEND_FACTOR_ZERO,
                                                        VK_BLEND_FACTOR_SRC_ALPHA,
                                                        VK_BLEND_OP_ADD,
                                                        0xf};
   r->tests.depthTestEnable = r->tests.depthWriteEnable = e->aspect == DEPTH;
   r->tests.depthCompareOp = VK_COMPARE_OP_LESS;
   r->tests.stencilTestEnable = e->aspect == STENCIL;
   r->tests.front = r->tests.back = (VkStencilOpState){.passOp = VK_STENCIL_OP_REPLACE,
                                                       .compareOp = VK_COMPARE_OP_ALWAYS,
                                                       .writeMask = 0xff,
                                                       .reference = 0xa7};
   recipe_bind(s, r);
   scene_fill(s, 'w');
   scene_end(s);
}

const void *
use_attachment(scene *s, const experiment *e)
{
   const picture *p = blank(s, e);
   draw(s, e, (scene_attachment){p}, false);
   return contents(s, e, p);
}

const void *
use_blend(scene *s, const experiment *e)
{
   const picture *p = filled(s, e);
   draw(s, e, (scene_attachment){p, .keep = true}, true);
   return contents(s, e, p);
}

/* All samples of a pixel are alike, so any resolve gives what a plain attachment would hold. */
const void *
use_multisampled(scene *s, const experiment *e)
{
   const picture *samples = PICTURE(s, e->format, .extent = {SIDE, SIDE}, .samples = 4);
   const picture *p = blank(s, e);
   const VkImageSubresourceLayers all = {COLOR, 0, 0, 1};
   draw(s, e, (scene_attachment){samples, e->aspect == COLOR ? NULL : p}, false);
   if (e->aspect == COLOR)
      vkCmdResolveImage(s->cmd, samples->image, GENERAL, p->image, GENERAL, 1,
                        &(VkImageResolve){all, {0}, all, {0}, {SIDE, SIDE, 1}});
   return contents(s, e, p);
}

const void *
use_blend_by_host(scene *s, const experiment *e)
{
   const texel_data *targets = use_fetch(s, e);
   experiment blended = *e;
   for (unsigned i = 0; i < TEXELS; i++) {
      const float *source = e->numbers.floats[i], *target = targets->floats[i];
      for (unsigned c = 0; c < 3; c++)
         blended.numbers.floats[i][c] = source[c] * source[3] + target[c] * target[3];
      blended.numbers.floats[i][3] = target[3] * source[3];
   }
   return use_attachment(s, &blended);
}
