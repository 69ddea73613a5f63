/* The state of the primitive processing pipeline (PPP): its updates, and what it means to a draw.
 *
 * Ignored: the W clamp, triangle merging, conservative depth, and the hints that a fragment shader
 * reads the primitive's number.
 */
#include <inttypes.h>
#include <math.h>

#include "asahi/sim/draw.h"

#define CONTROL_SCISSOR (1u << 16)
#define CONTROL_BIAS (1u << 17)
#define CONTROL_STENCIL (1u << 18)
#define CONTROL_TWO_SIDED (1u << 19)
#define CONTROL_NO_SHADER (1u << 21)
#define CONTROL_TRANSLUCENT (1u << 29)
#define CONTROL_PUNCH_THROUGH (1u << 30)
#define FACE_KEEPS_DEPTH (1u << 21)

#define SELECT_VARYINGS (1u << 16)
#define SELECT_POINT_SIZE (1u << 18)
#define SELECT_VIEWPORT (1u << 19)
#define SELECT_LAYER (1u << 20)
#define SELECT_DEPTH (1u << 21)

#define CULL_CLIPS_DEPTH (1u << 10)
#define CULL_WHOLE_PIXELS (1u << 15)
#define CULL_COUNTER_CLOCKWISE (1u << 16)
#define CULL_EVERYTHING (1u << 17)

#define REGION_TILE 32
#define MAX_POINT_SIZE 512

static const struct part {
   const char *name;
   uint8_t words;
   uint32_t free_bits, fixed; /* of the first word */
} parts[PPP_PART_COUNT] = {
   [PPP_CONTROL] = {"the fragment control", 1, 0x040fc000, 0x200},
   [PPP_CONTROL_2] = {"the second fragment control", 1, 0x64200000, 0x200},
   [PPP_FRONT] = {"the front face", 1, 0x072cffff},
   [PPP_FRONT_2] = {"the front face's second word", 1, 0x70c00000, 0x07200000},
   [PPP_FRONT_STENCIL] = {"the front stencil", 1, 0x0fffffff},
   [PPP_BACK] = {"the back face", 1, 0x072cffff},
   [PPP_BACK_2] = {"the back face's second word", 1, 0x70c00000, 0x07200000},
   [PPP_BACK_STENCIL] = {"the back stencil", 1, 0x0fffffff},
   [PPP_BIAS_AND_SCISSOR] = {"the bias and scissor indices", 1, UINT32_MAX},
   [PPP_REGIONS] = {"the region clip"},
   [PPP_VIEWPORTS] = {"the viewport control", 1},
   [PPP_W_CLAMP] = {"the W clamp", 1, UINT32_MAX},
   [PPP_OUTPUT_SELECT] = {"the output select", 1, 0x003d00ff},
   [PPP_COUNTS_32] = {"the varying counts", 1, 0xffffff},
   [PPP_COUNTS_16] = {"the counts of 16-bit varyings", 1},
   [PPP_CULL] = {"the cull word", 1, 0x38d83},
   [PPP_CULL_2] = {"the second cull word", 1, 0x1000, 0x20},
   [PPP_SHADER] = {"the fragment shader's counts", 4, 0x7ffffe},
   [PPP_OCCLUSION] = {"the occlusion query", 1, 0xfffe0000},
   [PPP_OCCLUSION_2] = {"the second occlusion word", 1},
   [PPP_OUTPUT_UNKNOWN] = {"the unexplained output word", 1},
   [PPP_OUTPUT_SIZE] = {"the output size", 1, 0xff},
   [PPP_VARYINGS_2] = {"the unexplained varying words", 2},
};

static void
take(agxsim_reader *r, uint64_t *address, void *to, size_t size)
{
   agxsim_read_memory(r, "PPP state", *address, to, size);
   *address += size;
}

void
agxsim_update_ppp(agxsim_pass *pass, uint64_t address, unsigned word_count)
{
   const uint32_t count_bits = 0xf000;
   agxsim_reader *r = &pass->reader;
   agxsim_ppp *ppp = &pass->ppp;
   uint64_t start = address;
   uint32_t header;
   take(r, &address, &header, sizeof(header));
   unsigned viewport_count = sim_bits(header, 12, 4) + 1;
   header &= ~count_bits;

   for (uint64_t left = header; left;) {
      unsigned n = util_take_bit(&left);
      if (n >= PPP_PART_COUNT || !parts[n].name)
         agxsim_refuse(r, "the PPP header has the unknown bit %u", n);
      take(r, &address, ppp->words[n], parts[n].words * sizeof(uint32_t));
      agxsim_expect_bits(r, parts[n].name, ppp->words[n][0], parts[n].free_bits, parts[n].fixed);
      if (n == PPP_REGIONS)
         take(r, &address, ppp->regions, viewport_count * sizeof(ppp->regions[0]));
      if (n == PPP_VIEWPORTS) {
         take(r, &address, ppp->viewports, viewport_count * sizeof(ppp->viewports[0]));
         ppp->viewport_count = viewport_count;
      }
   }
   agxsim_expect_bits(r, parts[PPP_VARYINGS_2].name, ppp->words[PPP_VARYINGS_2][1], 0, 0);
   agxsim_expect_bits(r, "the fragment shader's last word", ppp->words[PPP_SHADER][3], 0, 0);
   if (address - start != (uint64_t)word_count * 4 || start % 4) {
      agxsim_refuse(r, "PPP state of %" PRIu64 " bytes is misaligned, or not the %u words declared",
                    address - start, word_count);
   }
   ppp->present |= header;
   if (header & 1 << PPP_SHADER)
      pass->fragment = NULL;
}

static uint32_t
state(agxsim_pass *pass, unsigned part)
{
   if (!(pass->ppp.present >> part & 1))
      agxsim_refuse(&pass->reader, "a draw comes before %s is set", parts[part].name);
   return pass->ppp.words[part][0];
}

static agxsim_outputs
find_outputs(agxsim_pass *pass)
{
   uint32_t select = state(pass, PPP_OUTPUT_SELECT), counts = state(pass, PPP_COUNTS_32);
   agxsim_outputs o = {
      .varying_count = sim_bits(counts, 0, 8) + sim_bits(counts, 8, 8) + sim_bits(counts, 16, 8),
      .distance_count = (unsigned)__builtin_popcount(select & 0xff),
      .has_layer = select & SELECT_LAYER,
      .has_viewport = select & SELECT_VIEWPORT,
   };
   o.count = 4 + o.varying_count;
   o.point_size = select & SELECT_POINT_SIZE ? o.count++ : 0;
   o.layer_and_viewport = o.has_layer || o.has_viewport ? o.count++ : 0;
   o.distances = o.count;
   o.count += o.distance_count;
   if (o.count != state(pass, PPP_OUTPUT_SIZE) || pass->vdm[VDM_OUTPUTS] != o.count * 0x101 ||
       (select & 0xff) != util_mask(o.distance_count)) {
      agxsim_refuse(&pass->reader, "the state selects %u vertex outputs, but declares %u and 0x%x",
                    o.count, state(pass, PPP_OUTPUT_SIZE), pass->vdm[VDM_OUTPUTS]);
   }
   return o;
}

static sim_viewport
find_viewport(agxsim_pass *pass, unsigned index)
{
   agxsim_reader *r = &pass->reader;
   const uint32_t *region = pass->ppp.regions[index];
   agxsim_expect_bits(r, parts[PPP_REGIONS].name, region[0] | (uint64_t)region[1] << 32,
                      0x01ff01ff01ff01ff, 1u << 31);
   struct {
      uint16_t x1, x0, y1, y0;
      float min_depth, max_depth;
   } scissor;
   uint64_t number = (state(pass, PPP_BIAS_AND_SCISSOR) & 0xffff) + index;
   agxsim_read_memory(r, "a scissor", pass->command->scissors + number * sizeof(scissor), &scissor,
                      sizeof(scissor));

   sim_viewport viewport = {
      .min_depth = scissor.min_depth,
      .max_depth = scissor.max_depth,
      .scissor = {(int32_t)MAX2(scissor.x0, sim_bits(region[0], 16, 9) * REGION_TILE),
                  (int32_t)MAX2(scissor.y0, sim_bits(region[1], 16, 9) * REGION_TILE),
                  (int32_t)MIN2(scissor.x1, (sim_bits(region[0], 0, 9) + 1) * REGION_TILE),
                  (int32_t)MIN2(scissor.y1, (sim_bits(region[1], 0, 9) + 1) * REGION_TILE)},
   };
   for (unsigned axis = 0; axis < 3; axis++) {
      viewport.offset[axis] = pass->ppp.viewports[index][axis][0];
      viewport.scale[axis] = pass->ppp.viewports[index][axis][1];
   }
   return viewport;
}

/* An absolute bias is added as it is; the other kind counts units in the depth's last place. */
static sim_depth_bias
find_bias(agxsim_pass *pass)
{
   const unsigned unit_bits = 24;
   float words[3] = {0};
   uint64_t number = state(pass, PPP_BIAS_AND_SCISSOR) >> 16;
   if (state(pass, PPP_CONTROL) & CONTROL_BIAS) {
      agxsim_read_memory(&pass->reader, "a depth bias",
                         pass->command->depth_biases + number * sizeof(words), words,
                         sizeof(words));
   }
   if (pass->command->flags & ASAHI_RENDER_ABSOLUTE_BIAS)
      return (sim_depth_bias){ldexpf(words[0], (int)unit_bits), words[1], words[2], unit_bits};
   return (sim_depth_bias){words[0], words[1], words[2]};
}

static void
check_object_type(agxsim_pass *pass, sim_topology topology)
{
   enum {
      TRIANGLE = 0,
      LINE = 1,
      POINT = 4
   };
   unsigned expected = topology == SIM_POINTS ? POINT : topology < SIM_TRIANGLES ? LINE : TRIANGLE;
   if (state(pass, PPP_FRONT_2) >> 28 != expected || state(pass, PPP_BACK_2) >> 28 != expected)
      agxsim_refuse(&pass->reader, "the faces' object type is not the draw's, %u", expected);
}

static void
decode_raster(agxsim_pass *pass, const agxsim_outputs *outputs, sim_raster_state *raster)
{
   const asahi_render *command = pass->command;
   uint32_t cull = state(pass, PPP_CULL), front = state(pass, PPP_FRONT);
   unsigned modes[2] = {sim_bits(front, 18, 2), sim_bits(state(pass, PPP_BACK), 18, 2)};
   if (MAX2(modes[0], modes[1]) > SIM_CORNERS || !(state(pass, PPP_CONTROL) & CONTROL_SCISSOR))
      agxsim_refuse(&pass->reader, "the polygon mode is unknown, or the scissor is off");
   if (sim_bits(cull, 10, 1) == sim_bits(cull, 11, 1))
      agxsim_refuse(&pass->reader, "depth is neither clipped nor clamped, or both");

   sim_depth_bias bias = find_bias(pass);
   *raster = (sim_raster_state){
      .discard = cull & CULL_EVERYTHING,
      .clip_near = cull & CULL_CLIPS_DEPTH,
      .clip_far = cull & CULL_CLIPS_DEPTH,
      .clip_mask = (uint8_t)util_mask(outputs->distance_count),
      .viewport_count = pass->ppp.viewport_count,
      .front_is_clockwise = !(cull & CULL_COUNTER_CLOCKWISE),
      .front = {cull & 1, (sim_polygon_mode)modes[0], bias},
      .back = {cull & 2, (sim_polygon_mode)modes[1], bias},
      .point_line_bias = bias,
      .line_width = (float)(sim_bits(front, 8, 8) + 1) / 16,
      .rectangular_lines = command->samples > 1 && !(cull & CULL_WHOLE_PIXELS),
      .vertex_point_size = outputs->point_size,
      .point_size = 1,
      .max_point_size = MAX_POINT_SIZE,
      .samples = command->samples,
      .sample_mask = (uint8_t)util_mask(command->samples),
      .centre_coverage = cull & CULL_WHOLE_PIXELS,
   };
   for (unsigned i = 0; i < 2u * command->samples; i++)
      raster->sample_positions[i / 2][i % 2] = command->sample_positions >> 4 * i & 15;
   for (unsigned i = 0; i < raster->viewport_count; i++)
      raster->viewports[i] = find_viewport(pass, i);
}

static sim_stencil_face
decode_stencil(uint32_t face, uint32_t stencil)
{
   return (sim_stencil_face){
      .compare = (sim_compare)sim_bits(stencil, 25, 3),
      .fail = (sim_stencil_op)sim_bits(stencil, 22, 3),
      .depth_fail = (sim_stencil_op)sim_bits(stencil, 19, 3),
      .pass = (sim_stencil_op)sim_bits(stencil, 16, 3),
      .reference = (uint8_t)face,
      .compare_mask = (uint8_t)(stencil >> 8),
      .write_mask = (uint8_t)stencil,
   };
}

static void
decode_tests(agxsim_pass *pass, agxsim_draw *draw)
{
   enum {
      COUNTING = 2,
      ANY = 3
   };
   agxsim_reader *r = &pass->reader;
   uint32_t control = state(pass, PPP_CONTROL);
   uint32_t front = state(pass, PPP_FRONT), back = state(pass, PPP_BACK);
   if ((front ^ back) >> 21)
      agxsim_refuse(r, "faces with different depth tests are not simulated");
   draw->tests = (sim_depth_stencil){
      .depth_compare = (sim_compare)sim_bits(front, 24, 3),
      .depth_write = !(front & FACE_KEEPS_DEPTH),
      .stencil_test = control & CONTROL_STENCIL,
      .front = decode_stencil(front, state(pass, PPP_FRONT_STENCIL)),
   };
   draw->tests.back = control & CONTROL_TWO_SIDED
                         ? decode_stencil(back, state(pass, PPP_BACK_STENCIL))
                         : draw->tests.front;

   unsigned visibility = sim_bits(control, 14, 2);
   if (!visibility)
      return;
   uint64_t address =
      pass->command->occlusion_counts + (state(pass, PPP_OCCLUSION) >> 17) * sizeof(uint64_t);
   const char *why = "is not aligned, or has an unknown mode";
   const sim_mapping *mapping = sim_vm_find(r->submission->vm, address, SIM_READ | SIM_WRITE, &why);
   if (!mapping || address % sizeof(uint64_t) || visibility < COUNTING)
      agxsim_refuse(r, "the occlusion count at 0x%" PRIx64 " %s", address, why);
   draw->visible_samples = (uint64_t *)(mapping->data + (address - mapping->address));
   draw->counts_exactly = visibility != ANY;
}

/* Three places name the provoking vertex: the two data masters' state, and each flat binding. */
static unsigned
find_provoking(agxsim_pass *pass, sim_assembly *assembly)
{
   static const sim_provoking choices[] = {SIM_PROVOKING_HUB, SIM_PROVOKING_FIRST,
                                           SIM_PROVOKING_LAST};
   unsigned vertex = pass->vdm[VDM_CONTROL] & 3;
   if (sim_bits(state(pass, PPP_CULL), 7, 2) != vertex + 1 ||
       (vertex == 1 && assembly->topology != SIM_TRIANGLE_FAN))
      agxsim_refuse(&pass->reader, "the provoking vertex is unknown, or the state disagrees on it");
   assembly->provoking = choices[vertex];
   return vertex;
}

/* Slot 0 is W, then comes Z if it is selected, then the varyings, in groups by their shading. */
static agxsim_coefficient
find_slot(agxsim_pass *pass, unsigned slot, agxsim_shading shading)
{
   uint32_t counts = state(pass, PPP_COUNTS_32);
   unsigned varying = slot - (state(pass, PPP_OUTPUT_SELECT) & SELECT_DEPTH ? 2 : 1), first = 0;
   for (unsigned group = 0; group < shading; group++)
      first += sim_bits(counts, 8 * group, 8);
   bool is_in_group = varying - first < sim_bits(counts, 8 * shading, 8);
   return (agxsim_coefficient){is_in_group                          ? SOURCE_VARYING
                               : !slot && shading == SHADING_LINEAR ? SOURCE_INVERSE_W
                                                                    : SOURCE_NONE,
                               shading, (uint8_t)varying};
}

static void
bind_coefficients(agxsim_pass *pass, agxsim_draw *draw, uint32_t binding, unsigned provoking)
{
   enum {
      LINEAR = 3,
      PERSPECTIVE = 7
   };
   enum {
      VARYING,
      DEPTH,
      POINT,
      PRIMITIVE
   };
   static const uint8_t flat_models[] = {0, 6, 2};
   agxsim_reader *r = &pass->reader;
   agxsim_expect_bits(r, "the coefficient binding", binding, 0xffff7f, 0);
   unsigned count = sim_bits(binding, 0, 2) + 1, model = sim_bits(binding, 2, 3);
   unsigned source = sim_bits(binding, 5, 2), slot = sim_bits(binding, 8, 8), first = binding >> 16;
   if (model != LINEAR && model != PERSPECTIVE && model != flat_models[provoking])
      agxsim_refuse(r, "shade model %u is unknown, or not that of the provoking vertex", model);
   if (first + count > draw->coefficient_count)
      agxsim_refuse(r, "a binding goes beyond %u coefficient registers", draw->coefficient_count);
   if (source == DEPTH && (slot != 1 || !(state(pass, PPP_OUTPUT_SELECT) & SELECT_DEPTH)))
      agxsim_refuse(r, "a binding reads Z, which is not selected into its slot");

   agxsim_shading shading = model == LINEAR        ? SHADING_LINEAR
                            : model == PERSPECTIVE ? SHADING_PERSPECTIVE
                                                   : SHADING_FLAT;
   for (unsigned i = 0; i < count; i++) {
      agxsim_source special = source == POINT && i < 2 ? SOURCE_POINT_S + i
                              : i                      ? SOURCE_NONE
                              : source == DEPTH        ? SOURCE_DEPTH
                                                       : SOURCE_PRIMITIVE_ID;
      draw->coefficients[first + i] = source == VARYING ? find_slot(pass, slot + i, shading)
                                                        : (agxsim_coefficient){special, shading};
   }
}

static void
read_bindings(agxsim_pass *pass, agxsim_draw *draw, unsigned provoking)
{
   agxsim_reader *r = &pass->reader;
   uint32_t select = state(pass, PPP_OUTPUT_SELECT), word;
   unsigned count = state(pass, PPP_SHADER) >> 16;
   if (count && !(select & SELECT_VARYINGS))
      agxsim_refuse(r, "the fragment shader has varyings, but the state does not select them");
   if (!count)
      return;

   uint64_t address = r->submission->usc_base + pass->ppp.words[PPP_SHADER][2];
   take(r, &address, &word, sizeof(word));
   agxsim_expect_bits(r, "the header of the coefficient bindings", word, 0xff00,
                      (select & SELECT_DEPTH ? 2 : 1) + draw->outputs.varying_count);
   draw->coefficient_count = word >> 8;
   for (unsigned i = 0; i < count; i++) {
      take(r, &address, &word, sizeof(word));
      bind_coefficients(pass, draw, word, provoking);
   }
}

static void
find_fragment_shader(agxsim_pass *pass, agxsim_draw *draw, unsigned provoking)
{
   uint32_t control = state(pass, PPP_CONTROL_2);
   if (!pass->fragment) {
      pass->fragment = agxsim_pass_allocate(pass, sizeof(*pass->fragment));
      agxsim_load_program(pass, pass->fragment, AGXSIM_FRAGMENT, state(pass, PPP_SHADER),
                          pass->ppp.words[PPP_SHADER][1]);
   }
   draw->fragment = pass->fragment;
   draw->is_translucent = control & CONTROL_TRANSLUCENT;
   draw->is_punch_through = control & CONTROL_PUNCH_THROUGH;
   draw->is_first_of_fan = provoking == 1;
   if (draw->fragment->tests_early == draw->is_punch_through)
      agxsim_refuse(&pass->reader, "the pass type and the USC words disagree on early tests");
   read_bindings(pass, draw, provoking);
}

void
agxsim_decode_ppp(agxsim_pass *pass, sim_draw *out, agxsim_draw *draw)
{
   for (unsigned part = 0; part < PPP_PART_COUNT; part++) {
      if (parts[part].name && part != PPP_SHADER && part != PPP_OCCLUSION)
         state(pass, part);
   }
   draw->outputs = find_outputs(pass);
   out->varying_count = draw->outputs.varying_count;
   unsigned provoking = find_provoking(pass, &out->assembly);
   check_object_type(pass, out->assembly.topology);
   decode_raster(pass, &draw->outputs, &out->raster);
   decode_tests(pass, draw);
   if (!out->raster.discard && !(state(pass, PPP_CONTROL_2) & CONTROL_NO_SHADER))
      find_fragment_shader(pass, draw, provoking);
}
