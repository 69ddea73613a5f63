/* Vulkan's fragment operations on the host, for rectangles whose edges lie between pixels. */
#pragma once

#include "vulkan/scene.h"

#define MODEL_COLORS 3
#define MODEL_SIZE 40
#define MODEL_SAMPLES 4

/* A depth and stencil image has the depth in channel 0 and the stencil in channel 1. */
typedef struct model_image {
   const picture *picture; /* or NULL */
   unsigned channels;      /* of a colour; any other reads as 0, or 1 for alpha */
   float texels[MODEL_SIZE][MODEL_SIZE][MODEL_SAMPLES][4];
} model_image;

typedef struct model {
   model_image colors[MODEL_COLORS], tests;
   uint32_t samples;
} model;

typedef struct model_box {
   int32_t left, top, right, bottom;
} model_box;

typedef struct model_draw {
   const recipe *state;
   model_box box;
   bool front_facing;
   bool checkered; /* pixels with an odd x + y are discarded */
   float depth;
   float color[4]; /* target i has it turned by i channels */
} model_draw;

/* `channels` has a bit for each to write. */
void model_clear(model_image *image, model_box box, unsigned channels, const float value[4]);
/* Returns how many samples pass. */
uint32_t model_rasterize(model *m, const model_draw *draw);
