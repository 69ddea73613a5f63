/* Reductions and scans. The lanes' values are laid side by side in the uniform file, with the
 * identity for lanes that are off, and combined there without a mask. Halves are widened first.
 */
#include "compiler/nir/nir_subgroups.h"
#include "intel/compiler/intel_select_ops.h"

typedef struct reduction {
   intel_program *p;
   intel_instr how;
   intel_type type;
   intel_arg identity;
   mir_operand values;
} reduction;

static void
choose_instruction(reduction *r, nir_op op)
{
   r->type = nir_op_has(op, NIR_PROP_FLOAT)           ? INTEL_TYPE_F
             : op == NIR_OP_IMIN || op == NIR_OP_IMAX ? INTEL_TYPE_D
                                                      : INTEL_TYPE_UD;
   r->how = (intel_instr){.op = INTEL_OP_SEL, .no_mask = true};
   switch (op) {
   case NIR_OP_IADD:
   case NIR_OP_FADD: r->how.op = INTEL_OP_ADD; break;
   case NIR_OP_FMUL: r->how.op = INTEL_OP_MUL; break;
   case NIR_OP_IAND: r->how.op = INTEL_OP_AND; break;
   case NIR_OP_IOR: r->how.op = INTEL_OP_OR; break;
   case NIR_OP_IXOR: r->how.op = INTEL_OP_XOR; break;
   case NIR_OP_IMIN:
   case NIR_OP_UMIN:
   case NIR_OP_FMIN: r->how.condition = INTEL_COND_LT; break;
   default: r->how.condition = INTEL_COND_GE; break;
   }
   r->identity = intel_ud((uint32_t)nir_reduction_identity(op, 32));
}

static intel_arg
elements(const reduction *r, unsigned first, unsigned stride)
{
   return intel_region(r->values, 4 * first, r->type, stride);
}

static intel_arg
as_bits(intel_arg x)
{
   return intel_retype(x, INTEL_TYPE_UD);
}

static void
gather(reduction *r, intel_arg x)
{
   r->values = intel_new_grfs(r->p, r->p->width / 8);
   intel_emit(r->p, &(intel_instr){.op = INTEL_OP_MOV, .no_mask = true}, as_bits(elements(r, 0, 1)),
              &r->identity, 1);
   r->values = intel_emit_update(r->p, &(intel_instr){.op = INTEL_OP_MOV},
                                 as_bits(elements(r, 0, 1)), &x, 1);
}

/* Combines `from` into `count` elements. */
static void
combine(reduction *r, unsigned first, unsigned stride, unsigned count, intel_arg from)
{
   unsigned byte = 4 * first % INTEL_GRF_BYTES;
   if (r->p->gen == INTEL_DG2 && r->type == INTEL_TYPE_F && !intel_is_scalar(from) &&
       from.reg.value % INTEL_GRF_BYTES != byte) {
      intel_instr move = {.op = INTEL_OP_MOV, .exec_size = (uint8_t)count, .no_mask = true};
      intel_arg bits = as_bits(from);
      from =
         intel_region(intel_new_grfs(r->p, DIV_ROUND_UP(count * stride, 8)), byte, r->type, stride);
      intel_emit(r->p, &move, as_bits(from), &bits, 1);
   }
   r->how.exec_size = (uint8_t)count;
   intel_arg own = elements(r, first, count > 1 ? stride : 0);
   r->values =
      intel_emit_update(r->p, &r->how, elements(r, first, stride), (intel_arg[]){own, from}, 2);
}

static intel_arg
reduce_all(reduction *r)
{
   for (unsigned half = r->p->width / 2; half > 1; half /= 2)
      combine(r, 0, 1, half, elements(r, half, 1));

   r->how.exec_size = 0;
   return intel_alu(r->p, r->how, r->type, (intel_arg[]){elements(r, 0, 0), elements(r, 1, 0)}, 2);
}

/* At each step, the last element of a run goes into all those of the run after it. */
static void
scan(reduction *r, unsigned cluster)
{
   unsigned width = r->p->width, bank = r->p->bank_width;
   for (unsigned run = 1; run < cluster; run *= 2) {
      for (unsigned base = 0; run < 4 && base < width; base += bank) {
         for (unsigned i = 0; i < run; i++)
            combine(r, base + run + i, 2 * run, bank / (2 * run),
                    elements(r, base + run - 1, 2 * run));
      }
      for (unsigned base = 0; run >= 4 && base < width; base += 2 * run)
         combine(r, base + run, 1, run, elements(r, base + run - 1, 0));
   }
}

static intel_arg
previous_lane(intel_selector *s, reduction *r)
{
   unsigned last = r->p->width - 1;
   r->values = intel_emit_update(r->p, &(intel_instr){.op = INTEL_OP_MOV},
                                 as_bits(elements(r, last, 0)), &r->identity, 1);
   intel_arg lane =
      intel_alu2(r->p, INTEL_OP_ADD, INTEL_TYPE_UD, intel_lane_ids(s), intel_ud(last));
   lane = intel_alu2(r->p, INTEL_OP_AND, INTEL_TYPE_UD, lane, intel_ud(last));
   return intel_index_dwords(s, elements(r, 0, 1), lane);
}

static intel_arg
compute(intel_selector *s, reduction *r, const nir_instr *instr)
{
   unsigned width = r->p->width;
   unsigned cluster = instr->op == NIR_OP_REDUCE && instr->aux ? MIN2(instr->aux, width) : width;
   if (instr->op == NIR_OP_REDUCE && cluster == width)
      return reduce_all(r);

   scan(r, cluster);
   if (instr->op == NIR_OP_INCLUSIVE_SCAN)
      return intel_alu1(r->p, INTEL_OP_MOV, INTEL_TYPE_UD, as_bits(elements(r, 0, 1)));
   if (instr->op == NIR_OP_EXCLUSIVE_SCAN)
      return previous_lane(s, r);

   intel_arg last =
      intel_alu2(r->p, INTEL_OP_OR, INTEL_TYPE_UD, intel_lane_ids(s), intel_ud(cluster - 1));
   return intel_index_dwords(s, elements(r, 0, 1), last);
}

void
intel_select_reduction(intel_selector *s, const nir_instr *instr)
{
   reduction r = {.p = s->program};
   choose_instruction(&r, instr->imm);

   bool is_half = instr->bit_size == 16;
   intel_arg x = is_half
                    ? intel_alu1(r.p, INTEL_OP_MOV, INTEL_TYPE_F, intel_get_float(s, instr->src[0]))
                    : intel_get(s, instr->src[0], INTEL_TYPE_UD);
   gather(&r, as_bits(x));
   x = compute(s, &r, instr);
   if (is_half)
      x = intel_alu1(r.p, INTEL_OP_MOV, INTEL_TYPE_HF, intel_retype(x, INTEL_TYPE_F));
   intel_define(s, s->current, x);
}
