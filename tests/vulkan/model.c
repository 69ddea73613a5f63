#include "vulkan/model.h"

#include <math.h>

void
model_clear(model_image *image, model_box box, unsigned channels, const float value[4])
{
   for (int32_t y = box.top; y < box.bottom; y++) {
      for (int32_t x = box.left; x < box.right; x++) {
         for (unsigned i = 0; i < MODEL_SAMPLES * 4; i++) {
            if (channels >> i % 4 & 1)
               image->texels[y][x][i / 4][i % 4] = value[i % 4];
         }
      }
   }
}

static bool
compare(VkCompareOp op, float reference, float stored)
{
   return op & (reference < stored    ? VK_COMPARE_OP_LESS
                : reference == stored ? VK_COMPARE_OP_EQUAL
                                      : VK_COMPARE_OP_GREATER);
}

static void
update_stencil(const VkStencilOpState *face, VkStencilOp op, float *stored)
{
   const uint32_t old = (uint32_t)*stored;
   const uint32_t results[] = {
      [VK_STENCIL_OP_KEEP] = old,
      [VK_STENCIL_OP_ZERO] = 0,
      [VK_STENCIL_OP_REPLACE] = face->reference,
      [VK_STENCIL_OP_INCREMENT_AND_CLAMP] = MIN2(old + 1, UINT8_MAX),
      [VK_STENCIL_OP_DECREMENT_AND_CLAMP] = MAX2(old, 1) - 1,
      [VK_STENCIL_OP_INVERT] = ~old,
      [VK_STENCIL_OP_INCREMENT_AND_WRAP] = old + 1,
      [VK_STENCIL_OP_DECREMENT_AND_WRAP] = old - 1,
   };
   *stored = (uint8_t)((results[op] & face->writeMask) | (old & ~face->writeMask));
}

static bool
passes_tests(const model_draw *draw, VkImageAspectFlags aspects, float stored[4])
{
   const VkPipelineDepthStencilStateCreateInfo *tests = &draw->state->tests;
   const VkStencilOpState *face = draw->front_facing ? &tests->front : &tests->back;
   const bool tests_depth = tests->depthTestEnable && (aspects & DEPTH);
   const bool depth_passes = !tests_depth || compare(tests->depthCompareOp, draw->depth, stored[0]);
   if (tests->stencilTestEnable && (aspects & STENCIL)) {
      const bool passes = compare(face->compareOp, (float)(face->reference & face->compareMask),
                                  (float)((uint32_t)stored[1] & face->compareMask));
      const VkStencilOp later = depth_passes ? face->passOp : face->depthFailOp;
      update_stencil(face, passes ? later : face->failOp, &stored[1]);
      if (!passes)
         return false;
   }
   if (tests_depth && depth_passes && tests->depthWriteEnable)
      stored[0] = draw->depth;
   return depth_passes;
}

/* From SRC_COLOR on, the factors come in pairs: a value, then one minus it. */
static float
blend_factor(VkBlendFactor factor, unsigned channel, const float source[4], const float target[4],
             const float constant[4])
{
   if (factor <= VK_BLEND_FACTOR_ONE)
      return (float)factor;
   if (factor == VK_BLEND_FACTOR_SRC_ALPHA_SATURATE)
      return channel == 3 ? 1 : fminf(source[3], 1 - target[3]);
   const float values[] = {source[channel], target[channel],   source[3],
                           target[3],       constant[channel], constant[3]};
   const float value = values[factor / 2 - 1];
   return factor % 2 ? 1 - value : value;
}

static float
blend(const VkPipelineColorBlendAttachmentState *state, unsigned channel, const float source[4],
      const float target[4], const float constant[4])
{
   const bool alpha = channel == 3;
   const VkBlendFactor factors[] = {alpha ? state->srcAlphaBlendFactor : state->srcColorBlendFactor,
                                    alpha ? state->dstAlphaBlendFactor
                                          : state->dstColorBlendFactor};
   const float s = source[channel] * blend_factor(factors[0], channel, source, target, constant);
   const float t = target[channel] * blend_factor(factors[1], channel, source, target, constant);
   const float results[] = {
      [VK_BLEND_OP_ADD] = s + t,
      [VK_BLEND_OP_SUBTRACT] = s - t,
      [VK_BLEND_OP_REVERSE_SUBTRACT] = t - s,
      [VK_BLEND_OP_MIN] = fminf(source[channel], target[channel]),
      [VK_BLEND_OP_MAX] = fmaxf(source[channel], target[channel]),
   };
   return fminf(fmaxf(results[alpha ? state->alphaBlendOp : state->colorBlendOp], 0), 1);
}

static void
write_color(const model_draw *draw, unsigned index, unsigned channels, float stored[4])
{
   const VkPipelineColorBlendAttachmentState *state = &draw->state->blends[index];
   float source[4], target[4];
   for (unsigned i = 0; i < 4; i++) {
      source[i] = draw->color[(i + index) % 4];
      target[i] = i < channels ? stored[i] : (float)(i == 3);
   }
   for (unsigned i = 0; i < 4; i++) {
      if (state->colorWriteMask >> i & 1) {
         stored[i] = state->blendEnable
                        ? blend(state, i, source, target, draw->state->blend.blendConstants)
                        : source[i];
      }
   }
}

static uint32_t
shade_pixel(model *m, const model_draw *draw, int32_t x, int32_t y)
{
   const VkImageAspectFlags aspects = m->tests.picture ? m->tests.picture->aspects : 0;
   uint32_t passed = 0;
   for (uint32_t sample = 0; sample < m->samples; sample++) {
      if (!(*draw->state->multisample.pSampleMask >> sample & 1) ||
          !passes_tests(draw, aspects, m->tests.texels[y][x][sample]))
         continue;
      passed++;
      for (unsigned i = 0; i < MODEL_COLORS; i++)
         write_color(draw, i, m->colors[i].channels, m->colors[i].texels[y][x][sample]);
   }
   return passed;
}

uint32_t
model_rasterize(model *m, const model_draw *draw)
{
   uint32_t passed = 0;
   for (int32_t y = draw->box.top; y < draw->box.bottom; y++) {
      for (int32_t x = draw->box.left; x < draw->box.right; x++)
         passed += draw->checkered && (x + y) % 2 ? 0 : shade_pixel(m, draw, x, y);
   }
   return passed;
}
