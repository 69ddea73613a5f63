/* Selects the inputs and outputs of vertex and fragment shaders, and lays out their varyings and
 * the tile buffer.
 */
#include "asahi/compiler/agx_nir.h"
#include "asahi/compiler/agx_select_memory.h"

#define POSITION_WORDS 4

/* What wait_pix waits for: that earlier fragments of the pixel are done with it. */
#define WAIT_FOR_TESTS 0x1
#define WAIT_FOR_TILE 0xc

typedef struct stage {
   mir_operand vertex_id, instance_id;
   mir_instr *last_varying;
   uint8_t point_size_output, layer_output, first_distance_output;

   nir_value colors[SHADER_MAX_COLOR_TARGETS][4], depth;
   uint8_t slot_coefficients[SHADER_SLOT_COUNT];
   uint32_t iterated_until; /* earlier iterations were selected with a neighbour */
   agx_tile_layout tile;
   unsigned waits;         /* so far; tests and tile accesses are never under a condition */
   unsigned whole_targets; /* that have had all channels stored */
} stage;

/* For each slot, the components up to the last that this opcode names. */
static void
measure_slots(const agx_selector *s, nir_op op, uint8_t sizes[SHADER_SLOT_COUNT])
{
   memset(sizes, 0, SHADER_SLOT_COUNT);
   for (uint32_t i = 1; i < s->nir->code.instrs.count; i++) {
      const nir_instr *instr = &s->nir->code.instrs.data[i];
      if (instr->op == op && s->uses[i])
         sizes[instr->imm / 4] = MAX2(sizes[instr->imm / 4], instr->imm % 4 + 1);
   }
}

static bool
is_distance(unsigned slot)
{
   return slot == SHADER_SLOT_CLIP_CULL0 || slot == SHADER_SLOT_CLIP_CULL1;
}

/* A clip distance that the fragment shader reads is written twice: it is also a varying. */
static unsigned
place_varyings(const agx_selector *s, const uint8_t *sizes)
{
   const nir_shader_info *linked = &s->nir->info;
   const uint64_t special = linked->flat_slots | linked->linear_slots;
   const uint64_t groups[AGX_SHADING_COUNT] = {
      [AGX_SHADING_PERSPECTIVE] =
         (util_mask(SHADER_MAX_VARYINGS) | linked->perspective_slots) & ~special,
      [AGX_SHADING_FLAT] = linked->flat_slots,
      [AGX_SHADING_LINEAR] = linked->linear_slots & ~linked->flat_slots,
   };
   agx_shader_info *info = &s->program->info;
   memset(info->vs.slot_outputs, AGX_NO_VARYING, sizeof(info->vs.slot_outputs));
   unsigned next = POSITION_WORDS;
   for (unsigned shading = 0; shading < AGX_SHADING_COUNT; shading++) {
      for (uint64_t slots = groups[shading]; slots;) {
         unsigned slot = util_take_bit(&slots);
         if (sizes[slot] && (slot < SHADER_MAX_VARYINGS || is_distance(slot))) {
            info->vs.slot_outputs[slot] = (uint8_t)next;
            info->vs.num_varyings[shading] += sizes[slot];
            next += sizes[slot];
         }
      }
   }
   return next;
}

static mir_operand
fixed_input(agx_selector *s, unsigned reg)
{
   mir_operand input = agx_temp(s, 2);
   input.reg = reg;
   input.flags = MIR_OPERAND_FIXED;
   return input;
}

static void
write_output(agx_selector *s, stage *st, mir_operand value, unsigned place)
{
   st->last_varying = agx_emit(s, AGX_OP_ST_VAR, 0, 2, (mir_operand[]){value, mir_const(place, 1)});
}

static void
begin_vertex(agx_selector *s, stage *st)
{
   agx_shader_info *info = &s->program->info;
   uint8_t sizes[SHADER_SLOT_COUNT];
   measure_slots(s, NIR_OP_STORE_OUTPUT, sizes);
   info->vs.writes_point_size =
      sizes[SHADER_SLOT_POINT_SIZE] || s->program->input->graphics->points;
   info->vs.writes_layer = sizes[SHADER_SLOT_LAYER];
   info->vs.num_clip_distances = s->nir->info.num_clip_distances;
   st->point_size_output = (uint8_t)place_varyings(s, sizes);
   st->layer_output = st->point_size_output + info->vs.writes_point_size;
   st->first_distance_output = st->layer_output + info->vs.writes_layer;
   info->vs.num_outputs = st->first_distance_output + info->vs.num_clip_distances;

   st->vertex_id = fixed_input(s, AGX_REG_VERTEX_ID);
   st->instance_id = fixed_input(s, AGX_REG_INSTANCE_ID);
   agx_emit(s, MIR_OP_INPUT, 2, 0, (mir_operand[]){st->vertex_id, st->instance_id});
   st->vertex_id.flags = st->instance_id.flags = 0;
   if (info->vs.writes_point_size && !sizes[SHADER_SLOT_POINT_SIZE])
      write_output(s, st, agx_to_reg(s, mir_const(util_float_bits(1), 2)), st->point_size_output);
}

static void
begin_fragment(agx_selector *s, stage *st)
{
   const shader_graphics_state *state = s->program->input->graphics;
   agx_shader_info *info = &s->program->info;
   st->tile = agx_lay_out_tile(state->color_formats, state->samples);
   measure_slots(s, NIR_OP_AGX_ITERATE, info->fs.slot_sizes);
   info->fs.slot_sizes[SHADER_SLOT_POSITION] = 0;
   for (unsigned slot = 0, next = AGX_FIRST_COEFFICIENT; slot < SHADER_SLOT_COUNT; slot++) {
      st->slot_coefficients[slot] = (uint8_t)next;
      next += info->fs.slot_sizes[slot];
   }
}

void
agx_select_begin(agx_selector *s)
{
   if (s->program->stage == SHADER_STAGE_COMPUTE)
      return;
   s->stage = util_znew(&s->job->arena, stage, 1);
   if (s->program->stage == SHADER_STAGE_VERTEX)
      begin_vertex(s, s->stage);
   else
      begin_fragment(s, s->stage);
}

/* How many live iterations from the current one on read consecutive components in the same way. */
static unsigned
count_neighbours(const agx_selector *s, const nir_instr *first)
{
   unsigned count = 1;
   for (; first->imm % 4 + count < 4 && s->current.id + count < s->nir->code.instrs.count;
        count++) {
      const nir_instr *next = first + count;
      if (next->op != first->op || next->imm != first->imm + count || next->aux != first->aux ||
          !nir_same(next->src[0], first->src[0]) || !s->uses[s->current.id + count])
         break;
   }
   return count;
}

static void
select_iteration(agx_selector *s, stage *st, const nir_instr *instr)
{
   agx_shader_info *info = &s->program->info;
   unsigned slot = instr->imm / 4, component = instr->imm % 4;
   agx_location at = instr->aux & 3;
   agx_shading shading = instr->aux >> 2 & 3;
   bool is_position = slot == SHADER_SLOT_POSITION;
   mir_operand coefficient =
      mir_const(is_position ? (component == 2 ? AGX_COEFFICIENT_Z : AGX_COEFFICIENT_INVERSE_W)
                            : st->slot_coefficients[slot] + component,
                1);
   info->fs.slot_shading[slot] = (uint8_t)shading;
   info->fs.iterates = true;
   info->fs.reads_z |= is_position && component == 2;

   /* A flat varying is the constant term of its plane, except in one kind of fan. */
   if (shading == AGX_SHADING_FLAT || (instr->aux & AGX_ITERATION_SLOPE)) {
      mir_operand plane = AGX_ALU(s, AGX_OP_LDCF, 0, 0, agx_temp(s, 6), coefficient);
      unsigned term = shading != AGX_SHADING_FLAT                       ? (unsigned)at
                      : s->program->input->graphics->fan_first_provokes ? 1
                                                                        : 2;
      AGX_ALU(s, MIR_OP_COPY, 0, 0, agx_result(s), mir_part(plane, 2 * term, 2));
      return;
   }

   mir_operand sample = agx_value(s, instr->src[0]);
   if (sample.kind != MIR_OPERAND_CONST || sample.value > AGX_MAX_SMALL_CONST) {
      sample = agx_to_reg(s, sample);
      at = AGX_AT_SAMPLE_IN_REGISTER;
   }
   unsigned count = is_position ? 1 : count_neighbours(s, instr);
   uint32_t parameter = AGX_COUNT(count % 4) | AGX_LOCATION(at);
   mir_operand vector = agx_temp(s, 2 * count);
   if (instr->aux & AGX_ITERATION_PROJECTED) {
      AGX_ALU(s, AGX_OP_ITERPROJ, AGX_WIDE, parameter, vector, coefficient,
              mir_const(AGX_COEFFICIENT_INVERSE_W, 1), sample);
   } else {
      AGX_ALU(s, AGX_OP_ITER, AGX_WIDE, parameter, vector, coefficient, sample);
   }
   agx_split(s, vector, s->current, count);
   st->iterated_until = s->current.id + count;
}

static void
select_vertex_output(agx_selector *s, stage *st, const nir_instr *instr)
{
   const agx_shader_info *info = &s->program->info;
   unsigned slot = instr->imm / 4, component = instr->imm % 4;
   unsigned distance = instr->imm - SHADER_SLOT_CLIP_CULL0 * 4;
   mir_operand value = agx_reg(s, instr->src[0]);
   if (info->vs.slot_outputs[slot] != AGX_NO_VARYING)
      write_output(s, st, value, info->vs.slot_outputs[slot] + component);
   if (slot == SHADER_SLOT_POSITION)
      write_output(s, st, value, component);
   else if (slot == SHADER_SLOT_POINT_SIZE)
      write_output(s, st, value, st->point_size_output);
   else if (slot == SHADER_SLOT_LAYER)
      write_output(s, st, value, st->layer_output);
   else if (distance < info->vs.num_clip_distances)
      write_output(s, st, value, st->first_distance_output + distance);
}

static void
select_output(agx_selector *s, stage *st, const nir_instr *instr)
{
   if (s->program->stage == SHADER_STAGE_VERTEX)
      select_vertex_output(s, st, instr);
   else if (instr->imm / 4 == SHADER_SLOT_FRAG_DEPTH)
      st->depth = instr->src[0];
   else if (instr->imm / 4 < SHADER_MAX_COLOR_TARGETS)
      st->colors[instr->imm / 4][instr->imm % 4] = instr->src[0];
}

static mir_operand
sample_mask(agx_selector *s, nir_value value)
{
   mir_operand mask = agx_value(s, value);
   return mask.kind == MIR_OPERAND_CONST ? mir_const(mask.value & AGX_ALL_SAMPLES, 1)
                                         : agx_to_reg(s, mask);
}

static void
wait_for_pixel(agx_selector *s, stage *st, unsigned what)
{
   if (what & ~st->waits)
      agx_emit(s, AGX_OP_WAIT_PIX, 0, 0, NULL)->imm[1] = what;
   st->waits |= what;
}

static void
start_tests(agx_selector *s, stage *st, mir_operand samples, nir_value depth)
{
   agx_shader_info *info = &s->program->info;
   info->fs.tests_in_shader = true;
   info->fs.writes_depth = !nir_is_none(depth);
   mir_operand operands[] = {samples, info->fs.writes_depth ? agx_reg(s, depth)
                                                            : mir_const(AGX_ALL_SAMPLES, 1)};
   wait_for_pixel(s, st, WAIT_FOR_TESTS);
   agx_emit(s, info->fs.writes_depth ? AGX_OP_ZS_EMIT : AGX_OP_SAMPLE_MASK, 0, 2, operands);
}

static mir_instr *
access_tile(agx_selector *s, stage *st, agx_op op, unsigned target, const mir_operand operands[2])
{
   wait_for_pixel(s, st, WAIT_FOR_TILE);
   bool loads = op == AGX_OP_LD_TILE;
   mir_instr *access = agx_emit(s, op, loads, 2 - loads, operands);
   access->imm[1] = st->tile.offsets[target];
   return access;
}

static void
select_tile_load(agx_selector *s, stage *st, const nir_instr *instr)
{
   agx_format stored = agx_tile_format(s->program->input->graphics->color_formats[instr->imm]);
   mir_operand samples = sample_mask(s, instr->src[0]);
   mir_operand data = agx_temp(s, agx_units(instr->bit_size) * instr->num_results);
   access_tile(s, st, AGX_OP_LD_TILE, instr->imm, (mir_operand[]){data, samples})->imm[0] =
      AGX_FORMAT(stored == AGX_FORMAT_F16 ? AGX_FORMAT_I16 : stored) |
      AGX_MASK(util_mask(instr->num_results)) | (instr->bit_size == 32 ? AGX_WIDE : 0);
   agx_split(s, data, s->current, instr->num_results);
   s->program->info.fs.is_translucent = true;
}

static void
write_target(agx_selector *s, stage *st, unsigned target, mir_operand samples,
             const nir_value channels[4])
{
   util_format format = s->program->input->graphics->color_formats[target];
   agx_format stored = agx_tile_format(format);
   mir_operand parts[4];
   unsigned count = 0, mask = 0;
   for (unsigned i = 0; i < util_format_channels(format); i++) {
      if (agx_format_is_packed(stored) || !nir_is_none(channels[i])) {
         parts[count++] = nir_is_none(channels[i]) ? mir_undef(2) : agx_value(s, channels[i]);
         mask |= 1u << i;
      }
   }
   if (!count)
      return;
   mir_operand data = agx_collect(s, parts, count);
   access_tile(s, st, AGX_OP_ST_TILE, target, (mir_operand[]){data, samples})->imm[0] =
      AGX_FORMAT(stored) | AGX_MASK(mask) | (data.size > count ? AGX_WIDE : 0);
   st->whole_targets |= (count == util_format_channels(format)) << target;
   s->program->info.fs.writes_tile = true;
}

bool
agx_select_graphics(agx_selector *s, const nir_instr *instr)
{
   stage *st = s->stage;
   const nir_value *src = nir_srcs(s->nir, instr);
   switch (instr->op) {
   case NIR_OP_VERTEX_INDEX: s->values[s->current.id] = st->vertex_id; break;
   case NIR_OP_INSTANCE_ID: s->values[s->current.id] = st->instance_id; break;
   case NIR_OP_STORE_OUTPUT: select_output(s, st, instr); break;
   case NIR_OP_AGX_KILL_SAMPLES:
      agx_emit(s, AGX_OP_SAMPLE_MASK, 0, 2,
               (mir_operand[]){sample_mask(s, src[0]), mir_const(0, 1)});
      break;
   case NIR_OP_AGX_TEST_SAMPLES: start_tests(s, st, sample_mask(s, src[0]), src[1]); break;
   case NIR_OP_AGX_WAIT_PIXEL: wait_for_pixel(s, st, WAIT_FOR_TILE); break;
   case NIR_OP_AGX_LOAD_TILE: select_tile_load(s, st, instr); break;
   case NIR_OP_AGX_STORE_TILE:
      write_target(s, st, instr->imm, sample_mask(s, src[0]), src + 1);
      break;
   case NIR_OP_AGX_ITERATE:
      if (s->current.id >= st->iterated_until)
         select_iteration(s, st, instr);
      break;
   default: return false;
   }
   return true;
}

static bool
needs_quads(const nir_shader *shader)
{
   for (unsigned op = 0; op < NIR_OP_COUNT; op++) {
      if (shader->has_op[op] && nir_op_has(op, NIR_PROP_CONVERGENT) &&
          !nir_op_has(op, NIR_PROP_EFFECT))
         return true;
   }
   return agx_writes_memory(shader);
}

/* A shader that kills samples, or whose stores must happen even if the tests fail, has to start the
 * tests itself: once, after the last kill and before it writes the tile.
 */
static void
end_fragment(agx_selector *s, stage *st)
{
   const mir_operand all = mir_const(AGX_ALL_SAMPLES, 1);
   agx_shader_info *info = &s->program->info;
   info->fs.writes_memory = agx_writes_memory(s->nir);
   info->fs.needs_quads = needs_quads(s->nir);
   if (s->nir->has_op[NIR_OP_AGX_WAIT_PIXEL])
      agx_fence_pixel(s); /* agx_lower_samples has seen to the tests, and stored spilled targets */
   else if (!info->fs.tests_in_shader && (info->fs.writes_memory || !nir_is_none(st->depth) ||
                                          s->nir->has_op[NIR_OP_AGX_KILL_SAMPLES]))
      start_tests(s, st, all, st->depth);

   info->fs.is_translucent |= s->nir->info.early_fragment_tests && info->fs.tests_in_shader;
   for (unsigned target = 0; target < SHADER_MAX_COLOR_TARGETS; target++) {
      const nir_value *channels = st->colors[target];
      if (channels[0].id | channels[1].id | channels[2].id | channels[3].id)
         write_target(s, st, target, all, channels);
      info->fs.is_translucent |=
         s->program->input->graphics->color_formats[target] && !(st->whole_targets >> target & 1);
   }
}

void
agx_select_end(agx_selector *s)
{
   stage *st = s->stage;
   if (s->program->stage == SHADER_STAGE_FRAGMENT) {
      end_fragment(s, st);
   } else if (s->program->stage == SHADER_STAGE_VERTEX) {
      if (st->last_varying)
         st->last_varying->imm[0] |= AGX_LAST;
      else
         agx_emit(s, AGX_OP_NO_VAR, 0, 0, NULL);
   }
}
