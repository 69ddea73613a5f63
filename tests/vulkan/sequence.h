/* A random sequence of commands, which is recorded and applied to a model as it is chosen. */
#pragma once

#include "util/random.h"
#include "vulkan/model.h"

#define PIPELINES 6
#define PASSES 3
#define STEPS 30 /* in a pass */
#define VIEWPORT_SIZE 32

typedef struct pipeline {
   recipe state;
   VkPipeline handle;
   VkSampleMask sample_mask;
   VkBool32 constants[2]; /* whether it is checkered, and textured */
   bool fetches, writes_depth;
   uint32_t table; /* which of a vertex's two places it fetches */
} pipeline;

typedef struct vertex {
   float places[2][2];
} vertex;

/* What a command buffer has bound. */
typedef struct bound {
   const pipeline *pipeline; /* NULL until the rest has been set too */
   recipe state;             /* with the dynamic values */
   uint32_t set_states;      /* a bit for each VkDynamicState that holds a value */
   VkViewport viewport;
   model_box scissor;
   uint32_t first_rect, first_color, texture;
   bool wide_indices;
} bound;

typedef struct sequence {
   scene *s;
   util_random random;
   model model;

   /* The same for every seed. */
   const recipe *recipes[2]; /* the second fetches vertices, and writes depth */
   VkPipeline readers[2][2]; /* by whether there are samples, and whether it is for stencil */
   const picture *textures[2];
   client_buffer vertices, colors, indices[2];

   pipeline pipelines[PIPELINES];
   bound bound;
   model_box area;
   VkQueryPool pool;
   uint32_t counts[PASSES * STEPS], num_queries;
   bool is_counting;
} sequence;

static inline uint32_t
below(sequence *q, uint32_t limit)
{
   return util_random_below(&q->random, limit);
}

static inline bool
one_in(sequence *q, uint32_t odds)
{
   return below(q, odds) == 0;
}

static inline void
bits_to_color(uint32_t bits, float color[4])
{
   for (unsigned i = 0; i < 4; i++)
      color[i] = (float)(bits >> i & 1);
}

/* Never a half, which 16 bits may round either way. */
static inline float
random_depth(sequence *q)
{
   const uint32_t eighths = 1 + below(q, 6);
   return (float)(eighths + (eighths >= 4)) / 8;
}

static inline model_box
random_box(sequence *q, model_box within)
{
   const uint32_t width = (uint32_t)(within.right - within.left);
   const uint32_t height = (uint32_t)(within.bottom - within.top);
   if (one_in(q, 2))
      return within;
   within.left += (int32_t)below(q, width / 2);
   within.top += (int32_t)below(q, height / 2);
   within.right -= (int32_t)below(q, width / 2);
   within.bottom -= (int32_t)below(q, height / 2);
   return within;
}

static inline VkRect2D
to_rect(model_box box)
{
   return (VkRect2D){{box.left, box.top},
                     {(uint32_t)(box.right - box.left), (uint32_t)(box.bottom - box.top)}};
}

static inline model_box
intersect(model_box a, model_box b)
{
   return (model_box){MAX2(a.left, b.left), MAX2(a.top, b.top), MIN2(a.right, b.right),
                      MIN2(a.bottom, b.bottom)};
}

/* Makes the shaders, textures and buffers. */
void sequence_init(sequence *q);

void sequence_create_pipeline(sequence *q, pipeline *p);
void sequence_set_dynamic_state(sequence *q, VkDynamicState state);
void sequence_change_dynamic_state(sequence *q);
void sequence_bind_pipeline(sequence *q);
void sequence_bind_vertices(sequence *q);
void sequence_bind_indices(sequence *q);
void sequence_bind_texture(sequence *q);
void sequence_bind_all(sequence *q);
void sequence_draw(sequence *q);
