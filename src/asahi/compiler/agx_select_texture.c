/* Selects texture reads and image writes. */
#include "asahi/compiler/agx_nir.h"
#include "asahi/compiler/agx_select_memory.h"

/* The sources that are present from `first` up to `end`, as one vector; or the constant zero. */
static mir_operand
collect_run(agx_selector *s, const nir_value *src, unsigned first, unsigned end)
{
   mir_operand parts[AGX_TEXTURE_SRC_COUNT];
   unsigned count = 0;
   for (unsigned i = first; i < end; i++) {
      if (!nir_is_none(src[i]))
         parts[count++] = agx_value(s, src[i]);
   }
   return count ? agx_collect(s, parts, count) : mir_const(0, 1);
}

static uint32_t
cache_modifiers(const nir_instr *instr)
{
   return instr->flags & (NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE) ? AGX_COHERENT : 0;
}

static void
select_read(agx_selector *s, const nir_instr *instr, const nir_value *src)
{
   /* A gather writes all four channels whatever the mask says. */
   unsigned mask = instr->imm & AGX_GATHER(7) ? 0xf : agx_channels_read(s, instr);
   mir_operand operands[7];
   operands[1] = agx_value(s, src[AGX_TEXTURE_HEAP]);
   operands[2] = agx_reg(s, src[AGX_TEXTURE_OFFSET]);
   operands[3] = collect_run(s, src, AGX_TEXTURE_SAMPLER, AGX_TEXTURE_COORD);
   operands[4] = collect_run(s, src, AGX_TEXTURE_COORD, AGX_TEXTURE_LEVEL);
   operands[5] = collect_run(s, src, AGX_TEXTURE_LEVEL, AGX_TEXTURE_EXTRA);
   operands[6] = instr->imm & (AGX_COMPARES | AGX_OFFSETS)
                    ? collect_run(s, src, AGX_TEXTURE_EXTRA, AGX_TEXTURE_SRC_COUNT)
                    : mir_undef(1);
   operands[0] = agx_temp(s, 2 * (unsigned)__builtin_popcount(mask));
   assert(agx_is_uniform(operands[1]) && operands[1].reg < AGX_REG_U0 + AGX_HEAP_UNIFORMS);

   bool fetches = instr->aux;
   agx_emit_alu(s, fetches ? AGX_OP_TEXTURE_LOAD : AGX_OP_TEXTURE_SAMPLE,
                AGX_MASK(mask) | AGX_WIDE | cache_modifiers(instr), instr->imm, 6, operands);
   agx_split_channels(s, operands[0], mask);
   s->program->info.fetches_texels |= fetches;
   s->program->info.samples |= !fetches;
}

static void
select_write(agx_selector *s, const nir_instr *instr, const nir_value *src)
{
   mir_operand operands[5];
   operands[0] = collect_run(s, src, AGX_TEXTURE_LEVEL, AGX_TEXTURE_EXTRA);
   operands[1] = collect_run(s, src, AGX_TEXTURE_COORD, AGX_TEXTURE_LEVEL);
   operands[2] = mir_const(0, 1);
   operands[3] = agx_value(s, src[AGX_TEXTURE_HEAP]);
   operands[4] = agx_reg(s, src[AGX_TEXTURE_OFFSET]);
   mir_instr *write = agx_emit(s, AGX_OP_IMAGE_WRITE, 0, ARRAY_SIZE(operands), operands);
   write->imm[0] = AGX_WIDE | cache_modifiers(instr);
   write->imm[1] = instr->imm;
   if (s->nir->has_op[NIR_OP_AGX_IMAGE_LOAD])
      agx_fence_image_write(s);
}

bool
agx_select_texture(agx_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_AGX_SAMPLE:
   case NIR_OP_AGX_IMAGE_READ:
   case NIR_OP_AGX_IMAGE_LOAD: select_read(s, instr, nir_srcs(s->nir, instr)); return true;
   case NIR_OP_AGX_IMAGE_STORE: select_write(s, instr, nir_srcs(s->nir, instr)); return true;
   default: return false;
   }
}
