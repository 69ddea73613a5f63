/* From a draw to fragments. Expectations are worked out from Vulkan's rules. */
#include <stdatomic.h>

#include "expect.h"
#include "scene.h"

#define DRAW(s, topology, ...)                                                                     \
   EXPECT_EQ(scene_draw(s, topology, (scene_vertex[]){__VA_ARGS__},                                \
                        ARRAY_SIZE(((scene_vertex[]){__VA_ARGS__}))),                              \
             SIM_DRAW_OK)

static uint32_t
next_random(uint32_t *state, uint32_t limit)
{
   *state = *state * 1664525 + 1013904223;
   return (*state >> 8) % limit;
}

static void
expect_every_sample_once(const scene *s)
{
   for (unsigned i = 0; i < SCENE_SIZE * SCENE_SIZE; i++) {
      for (unsigned sample = 0; sample < s->draw.raster.samples; sample++) {
         uint32_t hits = s->pixels[i / SCENE_SIZE][i % SCENE_SIZE].hits[sample];
         if (hits != 1)
            FAIL("(%u, %u) sample %u: %u hits", i % SCENE_SIZE, i / SCENE_SIZE, sample, hits);
      }
   }
}

TEST(fill, top_and_left_edges_own_their_samples)
{
   scene *s = scene_create();
   DRAW(s, SIM_TRIANGLES, {0.5f, 0.5f}, {3.5f, 0.5f}, {0.5f, 3.5f});
   EXPECT_STRING(scene_picture(s, 4, 4), "111.|11..|1...|....|");
   EXPECT_EQ(s->pixels[1][2].helpers, 1);
   DRAW(s, SIM_TRIANGLES, {3.5f, 0.5f}, {0.5f, 3.5f}, {3.5f, 3.5f});
   EXPECT_STRING(scene_picture(s, 4, 4), "....|..1.|.11.|....|");
}

/* Corners lie on the grid of sample positions, so that many samples are exactly on an edge. */
TEST(fill, a_mesh_covers_each_sample_once)
{
   enum {
      CELLS = 11,
      CELL = 8
   };
   uint32_t random = 1;
   for (unsigned round = 0; round < 8; round++) {
      scene_vertex grid[CELLS + 1][CELLS + 1];
      uint32_t steps = round < 4 ? 2 : 16;
      for (int y = 0; y <= CELLS; y++) {
         for (int x = 0; x <= CELLS; x++) {
            grid[y][x] = (scene_vertex){(float)((x - 1) * CELL), (float)((y - 1) * CELL)};
            grid[y][x].x += (float)next_random(&random, 3 * steps) / (float)steps;
            grid[y][x].y += (float)next_random(&random, 3 * steps) / (float)steps;
            grid[y][x].w = (float)(1 << next_random(&random, 3));
         }
      }

      uint16_t indices[CELLS * CELLS][6];
      for (unsigned cell = 0; cell < CELLS * CELLS; cell++) {
         uint16_t a = cell / CELLS * (CELLS + 1) + cell % CELLS, b = a + 1;
         uint16_t c = a + CELLS + 1, d = c + 1;
         uint16_t splits[2][6] = {{a, b, c, b, c, d}, {a, d, b, a, c, d}};
         memcpy(indices[cell], splits[next_random(&random, 2)], sizeof(indices[cell]));
      }

      scene *s = scene_create();
      sim_standard_samples(&s->draw.raster, 1u << round % 4);
      s->draw.max_quads = 1 + 2 * round;
      s->draw.assembly.index_size = 2;
      s->draw.assembly.indices = (const uint8_t *)indices;
      s->draw.assembly.index_limit = 6 * CELLS * CELLS;
      EXPECT_EQ(scene_draw(s, SIM_TRIANGLES, grid[0], 6 * CELLS * CELLS), SIM_DRAW_OK);
      expect_every_sample_once(s);
      EXPECT(s->counts.shaded_vertices < s->counts.vertices / 2);
   }
}

TEST(fill, a_fan_far_beyond_the_guard_band_has_no_cracks)
{
   scene *s = scene_create();
   DRAW(s, SIM_TRIANGLE_FAN, {30.5f, 41.5f}, {1e7f, 3e6f}, {-2e6f, 1e9f}, {-1e6f, -77},
        {5e5f, -3e8f}, {1e7f, 3e6f});
   expect_every_sample_once(s);
}

TEST(fill, a_rectangle_takes_any_three_corners)
{
   scene *s = scene_create();
   DRAW(s, SIM_RECTANGLES, {4, 3, .value = 34}, {1, 3, .value = 31}, {1, 1, .value = 11});
   EXPECT_STRING(scene_picture(s, 5, 4), ".....|.111.|.111.|.....|");
   EXPECT_NEAR(s->pixels[1][3].smooth, 18.5, 1e-4);
}

TEST(fill, the_chosen_viewport_moves_and_scissors)
{
   scene *s = scene_create();
   s->draw.raster.viewport_count = 2;
   s->draw.raster.viewports[1] = (sim_viewport){{2, -1, 0.5f}, {1, 3, 0.25f}, 0, 1, {0, 1, 4, 9}};
   DRAW(s, SIM_TRIANGLES, {0, 0, 1, .viewport = 1}, {50, 0, 1}, {0, 50, 1});
   EXPECT_STRING(scene_picture(s, 5, 4), ".....|.111.|.111.|.....|");
   EXPECT_NEAR(s->pixels[1][1].depth, 0.75, 0);
}

TEST(face, winding_decides_facing_and_culling)
{
   scene *s = scene_create();
   DRAW(s, SIM_TRIANGLES, {0, 0}, {0, 9}, {9, 0});
   EXPECT(s->pixels[1][1].front_facing);
   s->draw.raster.front_is_clockwise = true;
   DRAW(s, SIM_TRIANGLES, {0, 0}, {0, 9}, {9, 0});
   EXPECT(s->pixels[1][1].invocations && !s->pixels[1][1].front_facing);
   s->draw.raster.back.cull = true;
   DRAW(s, SIM_TRIANGLES, {0, 0}, {0, 9}, {9, 0});
   EXPECT_EQ(scene_total_hits(s), 0);
}

TEST(face, polygon_modes_draw_edges_or_corners)
{
   scene *s = scene_create();
   s->draw.raster.back.mode = SIM_OUTLINE;
   DRAW(s, SIM_TRIANGLES, {0.5f, 0.5f}, {4.5f, 0.5f}, {0.5f, 4.5f});
   EXPECT_STRING(scene_picture(s, 5, 5), "11111|1..1.|1.1..|11...|1....|");
   s->draw.raster.back.mode = SIM_CORNERS;
   DRAW(s, SIM_TRIANGLES, {0.5f, 0.5f}, {2.5f, 0.5f, .value = 7}, {0.5f, 2.5f});
   EXPECT_STRING(scene_picture(s, 3, 3), "1.1|...|1..|");
   EXPECT_NEAR(s->pixels[0][2].smooth, 7, 0);
}

TEST(face, depth_bias_follows_slope_format_and_clamp)
{
   static const struct {
      sim_depth_bias bias;
      double added;
   } cases[] = {
      {{.slope = 2}, 2.0 / 64},
      {{.slope = 2, .clamp = 0.01f}, 0.01},
      {{.constant = -512, .bits = 16}, -1.0 / 128},
      {{.constant = 65536}, 1.0 / 256}, /* the deepest vertex is 1.5 * 2^-1 */
   };
   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      scene *s = scene_create();
      s->draw.raster.back.bias = cases[i].bias;
      DRAW(s, SIM_TRIANGLES, {0, 0, 0.25f}, {32, 0, 0.75f}, {0, 32, 0.25f});
      EXPECT_NEAR(s->pixels[0][0].depth, 0.25 + 0.5 / 64 + cases[i].added, 1e-7);
   }
}

TEST(interpolate, clipping_changes_no_value)
{
   for (unsigned clipped = 0; clipped < 2; clipped++) {
      scene *s = scene_create();
      s->draw.raster.clip_far = clipped;
      DRAW(s, SIM_TRIANGLES, {0, 0, 0, 1, 10}, {64, 0, 2, 4, 20}, {0, 64, 0, 2, 50});
      double b = 16.5 / 64, c = 8.5 / 64, a = 1 - b - c;
      double smooth = (a * 10 + b * 20 / 4 + c * 50 / 2) / (a + b / 4 + c / 2);
      EXPECT_NEAR(s->pixels[8][16].linear, a * 10 + b * 20 + c * 50, 1e-4);
      EXPECT_NEAR(s->pixels[8][16].smooth, smooth, 1e-4);
      EXPECT_NEAR(s->pixels[8][16].from_plane, smooth, 1e-4);
      EXPECT_NEAR(s->pixels[8][16].depth, 2 * b, 1e-6);
      EXPECT_EQ(s->pixels[1][31].hits[0], 1);
      EXPECT_EQ(s->pixels[1][32].hits[0], !clipped);
      EXPECT_NEAR(s->pixels[1][40].depth, clipped ? 0 : 1, 0);
   }
}

TEST(interpolate, the_centroid_stays_inside)
{
   scene *s = scene_create();
   sim_standard_samples(&s->draw.raster, 4);
   DRAW(s, SIM_TRIANGLES, {0.75f, -9, .value = 0.75f}, {0.75f, 9, .value = 0.75f},
        {9, 0, .value = 9});
   EXPECT_EQ(s->pixels[0][0].hits[0], 0);
   EXPECT_EQ(s->pixels[0][0].hits[1], 1);
   EXPECT_NEAR(s->pixels[0][0].smooth, 0.5, 1e-5);
   EXPECT_NEAR(s->pixels[0][0].centroid, 0.875, 1e-5);
   EXPECT_NEAR(s->pixels[0][1].centroid, 1.5, 1e-5);
}

TEST(samples, each_unmasked_one_can_have_its_own_invocation)
{
   scene *s = scene_create();
   sim_standard_samples(&s->draw.raster, 4);
   s->draw.raster.sample_mask = 0xd;
   for (unsigned per_sample = 0; per_sample < 2; per_sample++) {
      s->draw.raster.per_sample = per_sample;
      DRAW(s, SIM_RECTANGLES, {0, 0}, {1, 0}, {0, 1});
      EXPECT_EQ(scene_total_hits(s), 3);
      EXPECT_EQ(s->pixels[0][0].hits[1], 0);
      EXPECT_EQ(s->pixels[0][0].invocations, per_sample ? 3 : 1);
   }
}

TEST(clip, the_near_plane_has_two_conventions)
{
   scene *s = scene_create();
   DRAW(s, SIM_LINES, {0, 0.5f, -2}, {6, 0.5f, 1});
   EXPECT_STRING(scene_picture(s, 7, 1), "....11.|");
   s->draw.raster.depth_minus_one = true;
   DRAW(s, SIM_LINES, {0, 0.5f, -2}, {6, 0.5f, 1});
   EXPECT_STRING(scene_picture(s, 7, 1), "..1111.|");
}

TEST(clip, a_vertex_behind_the_eye_opens_the_triangle_away_from_it)
{
   scene *s = scene_create();
   s->draw.raster.clip_near = s->draw.raster.clip_far = false;
   DRAW(s, SIM_TRIANGLES, {0, 2}, {2, 2}, {0, 0, .w = -1});
   EXPECT_STRING(scene_picture(s, 5, 5), ".....|.....|11...|111..|1111.|");
}

TEST(clip, distances_cut_or_cull)
{
   scene *s = scene_create();
   s->draw.raster.clip_mask = 1;
   DRAW(s, SIM_TRIANGLES, {0, 0, .distance = 1}, {8, 0, .distance = -3}, {0, 8, .distance = 1});
   EXPECT_STRING(scene_picture(s, 4, 1), "11..|");
   s->draw.raster.clip_mask = 0;
   s->draw.raster.cull_mask = 1;
   DRAW(s, SIM_TRIANGLES, {0, 0, .distance = 1}, {8, 0, .distance = -3}, {0, 8, .distance = 1});
   EXPECT_STRING(scene_picture(s, 4, 1), "1111|");
   DRAW(s, SIM_TRIANGLES, {0, 0, .distance = -1}, {8, 0, .distance = -3}, {0, 8, .distance = -1});
   EXPECT_EQ(scene_total_hits(s), 0);
}

TEST(clip, wild_positions_stay_within_the_pass)
{
   static const float wild[] = {0, 5, -5, 70, 1e-40f, 3e38f, -3e38f, 1e20f, INFINITY, NAN};
   uint32_t random = 2;
   scene_vertex vertices[90];
   for (sim_topology topology = SIM_POINTS; topology <= SIM_RECTANGLES; topology++) {
      for (unsigned i = 0; i < ARRAY_SIZE(vertices); i++) {
         float picks[5];
         for (unsigned k = 0; k < ARRAY_SIZE(picks); k++)
            picks[k] = wild[next_random(&random, k == 3 ? 5 : ARRAY_SIZE(wild))];
         vertices[i] = (scene_vertex){picks[0], picks[1], picks[2], picks[3], picks[4]};
      }
      scene *s = scene_create();
      s->pass.width = s->pass.height = 7;
      s->draw.raster.clip_near = s->draw.raster.clip_far = false;
      s->draw.raster.vertex_point_size = true;
      s->draw.raster.max_point_size = s->draw.raster.line_width = INFINITY;
      EXPECT_EQ(scene_draw(s, topology, vertices, ARRAY_SIZE(vertices)), SIM_DRAW_OK);
      for (unsigned i = 0; i < SCENE_SIZE; i++)
         EXPECT_EQ(s->pixels[i][7].invocations + s->pixels[7][i].invocations, 0);
   }
}

TEST(point, is_a_square_with_coordinates)
{
   scene *s = scene_create();
   s->draw.raster.vertex_point_size = true;
   s->draw.raster.max_point_size = 4;
   DRAW(s, SIM_POINTS, {3, 2, .w = 2, .value = 9});
   EXPECT_STRING(scene_picture(s, 6, 5), ".1111.|.1111.|.1111.|.1111.|......|");
   EXPECT_NEAR(s->pixels[3][1].i, 0.125, 1e-6);
   EXPECT_NEAR(s->pixels[3][1].j, 0.875, 1e-6);
   EXPECT_NEAR(s->pixels[3][1].smooth, 9, 0);
}

TEST(line, draws_the_diamonds_that_it_leaves)
{
   scene *s = scene_create();
   DRAW(s, SIM_LINES, {0.5f, 0.5f}, {5.5f, 2.5f, .value = 10});
   EXPECT_STRING(scene_picture(s, 6, 3), "11....|..11..|....1.|");
   EXPECT_NEAR(s->pixels[1][3].smooth, 6, 1e-5);
   DRAW(s, SIM_LINES, {5.5f, 2.5f}, {0.5f, 0.5f});
   EXPECT_STRING(scene_picture(s, 6, 3), ".1....|..11..|....11|");
   DRAW(s, SIM_LINES, {0.8f, 0.5f}, {3.9f, 0.5f}, {0.8f, 1.9f}, {3.9f, 1.9f});
   EXPECT_STRING(scene_picture(s, 5, 2), "111..|.111.|");
   DRAW(s, SIM_LINE_LOOP, {0.5f, 0.5f}, {2.5f, 0.5f}, {2.5f, 2.5f}, {0.5f, 2.5f});
   EXPECT_STRING(scene_picture(s, 4, 4), "111.|1.1.|111.|....|");
   s->draw.raster.last_pixel = true;
   DRAW(s, SIM_LINES, {0.5f, 0.5f}, {2.5f, 0.5f});
   EXPECT_STRING(scene_picture(s, 4, 1), "111.|");
}

TEST(line, widens_along_the_minor_axis_or_at_right_angles)
{
   scene *s = scene_create();
   s->draw.raster.line_width = 3;
   DRAW(s, SIM_LINES, {1.5f, 1.5f}, {4.5f, 4.5f});
   EXPECT_STRING(scene_picture(s, 5, 5), ".1...|.11..|.111.|..11.|...1.|");
   s->draw.raster.rectangular_lines = true;
   DRAW(s, SIM_LINES, {1.25f, 1.25f}, {3.25f, 3.25f, .value = 8});
   EXPECT_STRING(scene_picture(s, 5, 5), "..1..|.111.|1111.|.11..|.....|");
   EXPECT_NEAR(s->pixels[1][3].smooth, 5, 1e-5);
}

TEST(assemble, strips_and_fans_keep_winding_and_provoking_vertex)
{
   static const float strip[][2] = {{0, 1}, {2, 3}, {0, 1}}, fan[][2] = {{1, 2}, {2, 3}, {0, 0}};
   for (sim_provoking mode = SIM_PROVOKING_FIRST; mode <= SIM_PROVOKING_HUB; mode++) {
      scene *s = scene_create();
      s->draw.assembly.provoking = mode;
      s->draw.raster.back.cull = true;
      DRAW(s, SIM_TRIANGLE_STRIP, {0, 0}, {0, 8, .value = 1}, {8, 0, .value = 2},
           {8, 8, .value = 3});
      EXPECT_EQ(scene_total_hits(s), 64);
      EXPECT_NEAR(s->pixels[0][0].flat, strip[mode][0], 0);
      EXPECT_NEAR(s->pixels[7][7].flat, strip[mode][1], 0);
      DRAW(s, SIM_TRIANGLE_FAN, {0, 0}, {0, 8, .value = 1}, {8, 8, .value = 2}, {8, 0, .value = 3});
      EXPECT_EQ(scene_total_hits(s), 64);
      EXPECT_NEAR(s->pixels[7][0].flat, fan[mode][0], 0);
      EXPECT_NEAR(s->pixels[0][7].flat, fan[mode][1], 0);
   }
}

TEST(assemble, restart_base_vertex_limit_and_instances)
{
   static const uint8_t indices[] = {1, 2, 0xff, 3};
   static const scene_vertex vertices[] = {{9, 9}, {5, 0.5f}, {0, 0.5f}, {1, 0.5f}, {3, 0.5f}};
   scene *s = scene_create();
   s->instance_step = 6;
   s->draw.assembly = (sim_assembly){
      .instance_count = 2,
      .index_size = 1,
      .indices = indices,
      .index_limit = ARRAY_SIZE(indices),
      .restart = true,
      .restart_index = 0xff,
      .base_vertex = 1,
   };
   EXPECT_EQ(scene_draw(s, SIM_LINE_STRIP, vertices, 5), SIM_DRAW_OK);
   EXPECT_STRING(scene_picture(s, 12, 1), "1..11.1..11.|");
   EXPECT_EQ(s->pixels[0][9].id, 1);
   EXPECT_EQ(s->counts.primitives, 4);
}

/* There are enough points to fill the pass's memory more than once. */
TEST(pass, primitives_keep_their_order)
{
   enum {
      POINTS = 30000
   };
   scene_vertex *points = util_znew(&test_job()->arena, scene_vertex, POINTS);
   uint32_t(*order)[SCENE_SIZE] = util_zalloc(&test_job()->arena, SCENE_SIZE * sizeof(*order));
   uint32_t random = 3;
   for (unsigned i = 0; i < POINTS; i++) {
      uint32_t x = next_random(&random, SCENE_SIZE), y = next_random(&random, SCENE_SIZE);
      points[i] = (scene_vertex){(float)x + 0.5f, (float)y + 0.5f, .value = (float)i};
      order[y][x] = order[y][x] * 31 + util_float_bits((float)i) % 65521;
   }

   scene *s = scene_create();
   EXPECT_EQ(scene_draw(s, SIM_POINTS, points, POINTS), SIM_DRAW_OK);
   for (unsigned y = 0; y < SCENE_SIZE; y++) {
      for (unsigned x = 0; x < SCENE_SIZE; x++)
         EXPECT_EQ(s->pixels[y][x].order, order[y][x]);
   }
}

typedef struct tile_tally {
   atomic_uint begun, ended, resumed, partial, used_in_layer[2];
} tile_tally;

static bool
begin_tile(void *context, unsigned worker, const sim_tile *tile)
{
   tile_tally *tally = context;
   tally->begun++;
   tally->resumed += tile->resumed;
   tally->used_in_layer[tile->layer] += !tile->empty;
   return true;
}

static bool
end_tile(void *context, unsigned worker, const sim_tile *tile)
{
   tile_tally *tally = context;
   tally->ended++;
   tally->partial += tile->partial;
   return true;
}

TEST(pass, a_tiler_visits_every_tile_in_each_partial_render)
{
   enum {
      TILES = 3 * 5 * 2
   };
   tile_tally tally = {0};
   scene *s = scene_create();
   s->pass.tile_height = 16;
   s->pass.layers = 2;
   s->pass.max_primitives = 2;
   s->pass.context = &tally;
   s->pass.begin_tile = begin_tile;
   s->pass.end_tile = end_tile;
   DRAW(s, SIM_POINTS, {0.5f, 0.5f}, {0.5f, 20.5f}, {40.5f, 0.5f, .layer = 7});
   EXPECT_EQ(tally.begun, 2 * TILES);
   EXPECT_EQ(tally.ended, 2 * TILES);
   EXPECT_EQ(tally.resumed, TILES);
   EXPECT_EQ(tally.partial, TILES);
   EXPECT_EQ(tally.used_in_layer[0], 2);
   EXPECT_EQ(tally.used_in_layer[1], 1);
   EXPECT_EQ(s->pixels[0][40].layer, 1);
}

TEST(pass, a_fault_in_a_callback_ends_it)
{
   scene *s = scene_create();
   s->fail_fragments = true;
   EXPECT_EQ(scene_draw(s, SIM_POINTS, &(scene_vertex){1, 1}, 1), SIM_DRAW_TILE_FAULT);
   s->fail_vertices = true;
   EXPECT_EQ(scene_draw(s, SIM_POINTS, &(scene_vertex){1, 1}, 1), SIM_DRAW_VERTEX_FAULT);
   EXPECT_EQ(scene_total_hits(s), 0);
}
