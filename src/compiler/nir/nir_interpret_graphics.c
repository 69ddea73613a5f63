/* The interpreter's inputs, outputs, helper lanes and derivatives. There is one sample to a pixel,
 * and interpolation is done in double precision, from the corners of the triangle.
 */
#include "compiler/nir/nir_interpret_state.h"
#include "util/half.h"

#define POSITION_Z (SHADER_SLOT_POSITION * 4 + 2)
#define POSITION_W (SHADER_SLOT_POSITION * 4 + 3)

static double
to_real(uint64_t bits, unsigned size)
{
   return size == 16 ? util_half_to_float((uint16_t)bits) : util_bits_float((uint32_t)bits);
}

static uint64_t
from_real(double value, unsigned size)
{
   return size == 16 ? util_half_round_even(value) : util_float_bits((float)value);
}

static double
vertex_value(const nir_triangle *triangle, unsigned corner, uint32_t location, unsigned size)
{
   return to_real(triangle->vertices[corner][location], size);
}

/* Each corner's share of the point that lies `offset` from the pixel's centre. */
static void
find_weights(const nir_invocation *pixel, const double offset[2], double weights[3])
{
   double x = pixel->position[0] + 0.5 + offset[0], y = pixel->position[1] + 0.5 + offset[1];
   double total = 0;
   for (unsigned i = 0; i < 3; i++) {
      const double *a = pixel->triangle->corners[(i + 1) % 3];
      const double *b = pixel->triangle->corners[(i + 2) % 3];
      weights[i] = (a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x);
      total += weights[i];
   }
   for (unsigned i = 0; i < 3; i++)
      weights[i] /= total;
}

static uint64_t
interpolate(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   /* A barycentric value is the position of the instruction that made it. */
   uint64_t maker = nir_interpret_source(in, instr, 0)[lane];
   if (maker >= in->shader->code.instrs.count)
      return NIR_UNDEFINED_BITS;
   const nir_instr *where = &in->shader->code.instrs.data[maker];
   double offset[2] = {0}, weights[3], sum = 0, total = 0;
   for (unsigned i = 0; i < 2 && where->op == NIR_OP_BARYCENTRIC_AT_OFFSET; i++)
      offset[i] = to_real(nir_interpret_source(in, where, i)[lane], 32);

   const nir_invocation *pixel = &in->invocations[lane];
   find_weights(pixel, offset, weights);
   for (unsigned i = 0; i < 3; i++) {
      if (!(where->imm & NIR_INTERPOLATE_NO_PERSPECTIVE))
         weights[i] /= vertex_value(pixel->triangle, i, POSITION_W, 32);
      sum += weights[i] * vertex_value(pixel->triangle, i, instr->imm, instr->bit_size);
      total += weights[i];
   }
   return from_real(sum / total, instr->bit_size);
}

static uint64_t
frag_coord(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   const nir_invocation *pixel = &in->invocations[lane];
   if (instr->imm < 2)
      return from_real(pixel->position[instr->imm] + 0.5, 32);

   double weights[3], sum = 0;
   find_weights(pixel, (double[2]){0}, weights);
   for (unsigned i = 0; i < 3; i++) {
      double value = instr->imm == 2 ? vertex_value(pixel->triangle, i, POSITION_Z, 32) : 1;
      sum += weights[i] * value / vertex_value(pixel->triangle, i, POSITION_W, 32);
   }
   return from_real(sum, 32);
}

uint64_t
nir_interpret_derivative(const nir_interpreter *in, nir_value value, uint64_t lane, unsigned axis,
                         bool fine)
{
   uint64_t step = 1u << axis, first = fine ? lane & ~step : lane - lane % 4;
   unsigned size = nir_instr_of(in->shader, value)->bit_size;
   if (((in->subgroup->active >> (lane - lane % 4)) & 0xf) != 0xf)
      return NIR_UNDEFINED_BITS & util_mask(size);
   const uint64_t *row = nir_interpret_row(in, value);
   return from_real(to_real(row[first + step], size) - to_real(row[first], size), size);
}

static uint64_t
derivative(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   bool is_down = instr->op == NIR_OP_DDY_COARSE || instr->op == NIR_OP_DDY_FINE;
   bool fine = instr->op == NIR_OP_DDX_FINE || instr->op == NIR_OP_DDY_FINE;
   return nir_interpret_derivative(in, instr->src[0], lane, is_down, fine);
}

static uint64_t
input(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   const nir_invocation *self = &in->invocations[lane];
   switch (instr->op) {
   case NIR_OP_VERTEX_INDEX: return self->vertex_index;
   case NIR_OP_INSTANCE_ID: return self->instance_id;
   case NIR_OP_FIRST_VERTEX: return in->dispatch->first_vertex;
   case NIR_OP_BASE_INSTANCE: return in->dispatch->base_instance;
   case NIR_OP_FRONT_FACING: return self->triangle->front_facing;
   case NIR_OP_IS_HELPER: return (in->subgroup->helpers >> lane) & 1;
   case NIR_OP_LOAD_INPUT:
      return (self->triangle ? self->triangle->vertices[0] : self->attributes)[instr->imm];
   default: return in->subgroup->position;
   }
}

static void
discard(const nir_interpreter *in, const nir_instr *instr)
{
   nir_subgroup *subgroup = in->subgroup;
   uint64_t lanes = 0;
   NIR_FOR_EACH_LANE (lane, subgroup->active)
      lanes |= nir_interpret_source(in, instr, 0)[lane] << lane;
   subgroup->helpers |= lanes;
   if (instr->op == NIR_OP_TERMINATE)
      subgroup->active &= ~lanes;
}

static void
store_output(const nir_interpreter *in, const nir_instr *instr)
{
   NIR_FOR_EACH_LANE (lane, in->subgroup->active)
      in->invocations[lane].outputs[instr->imm] =
         (uint32_t)nir_interpret_source(in, instr, 0)[lane];
}

bool
nir_interpret_graphics(const nir_interpreter *in, const nir_instr *instr)
{
   if (in->shader->info.stage == SHADER_STAGE_COMPUTE)
      return false;

   uint64_t (*compute)(const nir_interpreter *, const nir_instr *, uint64_t);
   switch (instr->op) {
   case NIR_OP_VERTEX_INDEX:
   case NIR_OP_INSTANCE_ID:
   case NIR_OP_FIRST_VERTEX:
   case NIR_OP_BASE_INSTANCE:
   case NIR_OP_FRONT_FACING:
   case NIR_OP_IS_HELPER:
   case NIR_OP_LOAD_INPUT:
   case NIR_OP_BARYCENTRIC:
   case NIR_OP_BARYCENTRIC_AT_OFFSET: compute = input; break;
   case NIR_OP_LOAD_INTERPOLATED: compute = interpolate; break;
   case NIR_OP_FRAG_COORD: compute = frag_coord; break;
   case NIR_OP_DDX_COARSE:
   case NIR_OP_DDY_COARSE:
   case NIR_OP_DDX_FINE:
   case NIR_OP_DDY_FINE: compute = derivative; break;
   case NIR_OP_DEMOTE:
   case NIR_OP_TERMINATE: discard(in, instr); return true;
   case NIR_OP_STORE_OUTPUT: store_output(in, instr); return true;
   default: return false;
   }

   NIR_FOR_EACH_LANE (lane, in->subgroup->active)
      nir_interpret_result(in, 0)[lane] = compute(in, instr, lane) & util_mask(instr->bit_size);
   return true;
}
