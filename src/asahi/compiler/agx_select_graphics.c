/* Selects the inputs and outputs of vertex and fragment shaders, and lays out their varyings and
 * the tile buffer.
 */
#include "asahi/compiler/agx_nir.h"
#include "asahi/compiler/agx_select.h"

#define COEFFICIENT_W 0
#define COEFFICIENT_Z 1
#define MAX_SAMPLE_BYTES 64

/* What wait_pix waits for: that earlier fragments of the pixel are done with it. */
#define WAIT_FOR_TESTS 0x1
#define WAIT_FOR_TILE 0xc

typedef struct stage {
   mir_operand vertex_id, instance_id;
   mir_instr *last_varying;
   nir_value colors[SHADER_MAX_COLOR_TARGETS][4], depth;
   uint32_t iterated_until; /* earlier iterations were selected with a neighbour */
} stage;

static _Noreturn void
refuse(const agx_selector *s, const char *what)
{
   util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "%s is not supported on g13", what);
}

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

/* Gives the slots other than the position consecutive places, and returns the first free one. */
static uint8_t
place_slots(const uint8_t *sizes, unsigned next, uint8_t *places)
{
   for (unsigned slot = 0; slot < SHADER_SLOT_COUNT; slot++) {
      bool is_placed = sizes[slot] && slot != SHADER_SLOT_POSITION;
      places[slot] = is_placed ? (uint8_t)next : AGX_NO_VARYING;
      next += is_placed ? sizes[slot] : 0;
   }
   return (uint8_t)next;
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
begin_vertex(agx_selector *s, stage *st)
{
   agx_shader_info *info = &s->program->info;
   uint8_t sizes[SHADER_SLOT_COUNT];
   measure_slots(s, NIR_OP_STORE_OUTPUT, sizes);
   info->vs.num_outputs = place_slots(sizes, 4, info->vs.slot_outputs);
   info->vs.slot_outputs[SHADER_SLOT_POSITION] = 0;

   st->vertex_id = fixed_input(s, AGX_REG_VERTEX_ID);
   st->instance_id = fixed_input(s, AGX_REG_INSTANCE_ID);
   agx_emit(s, MIR_OP_INPUT, 2, 0, (mir_operand[]){st->vertex_id, st->instance_id});
   st->vertex_id.flags = st->instance_id.flags = 0;
}

static void
begin_fragment(agx_selector *s)
{
   const shader_graphics_state *state = s->program->input->graphics;
   if (state->samples > 1 && (state->sample_shading || s->nir->info.sample_shading))
      refuse(s, "sample shading");
   if (state->alpha_to_coverage || state->dual_source_blend || state->blend_reads_alpha)
      refuse(s, "blending or alpha to coverage");

   agx_shader_info *info = &s->program->info;
   uint8_t sizes[SHADER_SLOT_COUNT];
   measure_slots(s, NIR_OP_AGX_ITERATE, sizes);
   info->fs.num_coefficients = place_slots(sizes, COEFFICIENT_Z + 1, info->fs.slot_coefficients);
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
      begin_fragment(s);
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
      mir_const(is_position ? (component == 2 ? COEFFICIENT_Z : COEFFICIENT_W)
                            : info->fs.slot_coefficients[slot] + component,
                1);
   info->fs.slot_shading[slot] = (uint8_t)shading;

   /* A flat varying is the constant term of its plane. */
   if (shading == AGX_SHADING_FLAT) {
      mir_operand plane = AGX_ALU(s, AGX_OP_LDCF, 0, 0, agx_temp(s, 6), coefficient);
      AGX_ALU(s, MIR_OP_COPY, 0, 0, agx_result(s), mir_part(plane, 4, 2));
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
              mir_const(COEFFICIENT_W, 1), sample);
   } else {
      AGX_ALU(s, AGX_OP_ITER, AGX_WIDE, parameter, vector, coefficient, sample);
   }
   agx_split(s, vector, s->current, count);
   st->iterated_until = s->current.id + count;
}

static void
select_output(agx_selector *s, stage *st, const nir_instr *instr)
{
   unsigned slot = instr->imm / 4, component = instr->imm % 4;
   if (s->program->stage == SHADER_STAGE_VERTEX) {
      mir_operand place = mir_const(s->program->info.vs.slot_outputs[slot] + component, 1);
      st->last_varying =
         agx_emit(s, AGX_OP_ST_VAR, 0, 2, (mir_operand[]){agx_reg(s, instr->src[0]), place});
   } else if (slot == SHADER_SLOT_FRAG_DEPTH) {
      st->depth = instr->src[0];
   } else {
      st->colors[slot][component] = instr->src[0];
   }
}

static void
select_kill(agx_selector *s, const nir_instr *instr)
{
   mir_operand mask = agx_value(s, instr->src[0]);
   if (mask.kind == MIR_OPERAND_CONST)
      mask.value &= AGX_ALL_SAMPLES;
   else
      mask = agx_to_reg(s, mask);
   agx_emit(s, AGX_OP_SAMPLE_MASK, 0, 2, (mir_operand[]){mask, mir_const(0, 1)});
}

bool
agx_select_graphics(agx_selector *s, const nir_instr *instr)
{
   stage *st = s->stage;
   switch (instr->op) {
   case NIR_OP_VERTEX_INDEX: s->values[s->current.id] = st->vertex_id; break;
   case NIR_OP_INSTANCE_ID: s->values[s->current.id] = st->instance_id; break;
   case NIR_OP_STORE_OUTPUT: select_output(s, st, instr); break;
   case NIR_OP_AGX_KILL_SAMPLES: select_kill(s, instr); break;
   case NIR_OP_AGX_ITERATE:
      if (s->current.id >= st->iterated_until)
         select_iteration(s, st, instr);
      break;
   default: return false;
   }
   return true;
}

/* A shader that kills samples, or whose stores must happen even if the tests fail, has to start the
 * tests itself: once, after the last kill and before it writes the tile.
 */
static void
start_tests(agx_selector *s, const stage *st)
{
   const bool *has = s->nir->has_op;
   agx_shader_info *info = &s->program->info;
   bool writes_memory =
      has[NIR_OP_AGX_STORE] || has[NIR_OP_AGX_ATOMIC] || has[NIR_OP_AGX_IMAGE_STORE];
   info->fs.writes_depth = !nir_is_none(st->depth);
   info->fs.tests_in_shader = info->fs.writes_depth || has[NIR_OP_AGX_KILL_SAMPLES] ||
                              (writes_memory && !s->nir->info.early_fragment_tests);
   if (!info->fs.tests_in_shader)
      return;

   mir_operand all = mir_const(AGX_ALL_SAMPLES, 1);
   mir_operand operands[] = {all, info->fs.writes_depth ? agx_reg(s, st->depth) : all};
   agx_emit(s, AGX_OP_WAIT_PIX, 0, 0, NULL)->imm[1] = WAIT_FOR_TESTS;
   agx_emit(s, info->fs.writes_depth ? AGX_OP_ZS_EMIT : AGX_OP_SAMPLE_MASK, 0, 2, operands);
}

static agx_format
tile_format(const agx_selector *s, util_format format)
{
   unsigned bits = util_format_channel_bits(format, 0);
   util_format_number number = util_format_get_number(format);
   if (bits == 32 || (util_format_is_integer(format) && bits % 8 == 0))
      return (agx_format)util_log2(bits / 8);
   if (number == UTIL_NUMBER_UNORM && (bits == 8 || bits == 10 || bits == 16))
      return bits == 8 ? AGX_FORMAT_UNORM8 : bits == 10 ? AGX_FORMAT_RGB10A2 : AGX_FORMAT_UNORM16;
   if (number == UTIL_NUMBER_SNORM && bits % 8 == 0)
      return bits == 8 ? AGX_FORMAT_SNORM8 : AGX_FORMAT_SNORM16;
   if (number == UTIL_NUMBER_FLOAT)
      return bits == 11 ? AGX_FORMAT_RG11B10F_TO_ZERO : AGX_FORMAT_F16;
   if (number == UTIL_NUMBER_SRGB && util_format_channels(format) == 4)
      return AGX_FORMAT_SRGBA8;
   refuse(s, "a colour target's format");
}

static void
write_target(agx_selector *s, const nir_value channels[4], unsigned target)
{
   const shader_graphics_state *state = s->program->input->graphics;
   util_format format = state->color_formats[target];
   agx_format stored = tile_format(s, format);
   unsigned all = (1u << util_format_channels(format)) - 1;

   /* A packed format is written whole. */
   bool is_packed = stored >= AGX_FORMAT_RGB10A2;
   if (is_packed && (state->color_write_masks[target] & all) != all)
      refuse(s, "a partial write mask on a packed or sRGB colour target");

   mir_operand parts[4];
   unsigned count = 0, mask = 0;
   for (unsigned i = 0; all >> i; i++) {
      if (is_packed || !nir_is_none(channels[i])) {
         parts[count++] = nir_is_none(channels[i]) ? mir_undef(2) : agx_value(s, channels[i]);
         mask |= 1u << i;
      }
   }
   mir_operand data = agx_collect(s, parts, count);
   mir_instr *store =
      agx_emit(s, AGX_OP_ST_TILE, 0, 2, (mir_operand[]){data, mir_const(AGX_ALL_SAMPLES, 1)});
   store->imm[0] = AGX_FORMAT(stored) | AGX_MASK(mask) | (data.size > count ? AGX_WIDE : 0);
   store->imm[1] = s->program->info.fs.tile_offsets[target];
}

static void
write_tile(agx_selector *s, const stage *st)
{
   agx_shader_info *info = &s->program->info;
   bool has_waited = false;
   unsigned end = 0;
   for (unsigned target = 0; target < SHADER_MAX_COLOR_TARGETS; target++) {
      util_format format = s->program->input->graphics->color_formats[target];
      unsigned offset = (unsigned)util_align(end, util_format_bytes(format) > 2 ? 4 : 2);
      info->fs.tile_offsets[target] = (uint8_t)offset;
      end = format ? offset + util_format_bytes(format) : end;

      const nir_value *channels = st->colors[target];
      if (!(channels[0].id | channels[1].id | channels[2].id | channels[3].id))
         continue;
      if (end > MAX_SAMPLE_BYTES)
         refuse(s, "more than 64 bytes of colour for a sample");
      if (!has_waited)
         agx_emit(s, AGX_OP_WAIT_PIX, 0, 0, NULL)->imm[1] = WAIT_FOR_TILE;
      has_waited = true;
      write_target(s, channels, target);
   }
   info->fs.sample_bytes = (uint8_t)MIN2(end, MAX_SAMPLE_BYTES);
}

void
agx_select_end(agx_selector *s)
{
   const stage *st = s->stage;
   if (s->program->stage == SHADER_STAGE_FRAGMENT) {
      start_tests(s, st);
      write_tile(s, st);
   } else if (s->program->stage == SHADER_STAGE_VERTEX) {
      if (st->last_varying)
         st->last_varying->imm[0] |= AGX_LAST;
      else
         agx_emit(s, AGX_OP_NO_VAR, 0, 0, NULL);
   }
}
