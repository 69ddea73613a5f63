/* A stand-in for a vendor: it draws listed vertices, and records what reaches each pixel. */
#pragma once

#include "sim/gfx/draw.h"

/* Not a whole number of tiles. */
#define SCENE_SIZE 72

/* x and y are in pixels and z is a depth: the scene multiplies them by w, where 0 stands for 1. */
typedef struct scene_vertex {
   float x, y, z, w;
   float value;
   float distance;
   uint32_t layer, viewport;
} scene_vertex;

/* All but the counts are those of the last fragment. */
typedef struct scene_pixel {
   uint32_t hits[SIM_MAX_SAMPLES];
   uint32_t invocations, helpers;
   uint32_t order; /* a hash of the flat values, in the order that they came */
   float smooth, linear, centroid, from_plane, flat, depth, i, j;
   uint32_t id, layer;
   bool front_facing;
} scene_pixel;

typedef struct scene {
   sim_pass pass;
   sim_draw draw;
   const scene_vertex *vertices;
   float instance_step; /* in x */
   bool fail_vertices, fail_fragments;
   sim_draw_counts counts;
   scene_pixel pixels[SCENE_SIZE][SCENE_SIZE];
} scene;

/* One sample, filled polygons, no culling, and a viewport that keeps x, y and z. */
scene *scene_create(void);
sim_draw_status scene_draw(scene *s, sim_topology topology, const scene_vertex *vertices,
                           uint32_t count);
uint32_t scene_total_hits(const scene *s);
/* The top left corner, with a digit for the hits on sample 0 and "|" after each row. */
const char *scene_picture(const scene *s, unsigned width, unsigned height);
