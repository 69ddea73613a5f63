/* SSA form for the lane masks that selection itself invents.
 *
 * Each mask keeps its versions in block order, so the one that leaves any block can be looked up.
 * Each frame lists the masks that changed inside it, and only those get phis at its merges. A loop
 * gets its phi when the mask is first written there, which is also when it is first read.
 */
#include "amd/compiler/amd_flow.h"

static void
push_version(amd_selector *s, amd_mask_var *var, mir_operand mask)
{
   util_vec_push(&s->job->scratch, &var->versions, (amd_mask_version){s->block, mask});
}

static mir_operand
version_leaving(const amd_mask_var *var, mir_block_id block)
{
   uint32_t low = 0, high = var->versions.count;
   while (high - low > 1) {
      uint32_t middle = low + (high - low) / 2;
      if (var->versions.data[middle].block.index <= block.index)
         low = middle;
      else
         high = middle;
   }
   return var->versions.data[low].mask;
}

void
amd_mask_var_init(amd_selector *s, amd_mask_var *var, mir_operand initial)
{
   *var = (amd_mask_var){
      .owner = s->flow->frames.count - 1,
      .last_write = amd_innermost(s)->start - 1,
      .starts_empty = initial.kind == MIR_OPERAND_CONST,
   };

   /* In a register of its own, zero needs no copy on the edges that skip code. */
   mir_operand mask = initial;
   if (var->starts_empty) {
      mask = amd_new_sgpr(s, s->mask_size);
      amd_emit(s, MIR_OP_COPY, 1, 1, (mir_operand[]){mask, initial});
   }
   push_version(s, var, mask);
}

static uint32_t
enclosing_loop(const amd_selector *s, uint32_t frame)
{
   return frame ? s->flow->frames.data[frame - 1].loop : AMD_NO_FRAME;
}

static void
add_loop_phis(amd_selector *s, amd_mask_var *var)
{
   amd_frame *frames = s->flow->frames.data;
   uint32_t count = 0;
   for (uint32_t loop = amd_innermost(s)->loop;
        loop != AMD_NO_FRAME && frames[loop].start > var->last_write;
        loop = enclosing_loop(s, loop))
      count++;

   mir_operand before = amd_mask_var_read(var);
   util_vec_reserve(&s->job->scratch, &var->versions, count);
   var->versions.count += count;

   mir_instr *inner = NULL;
   uint32_t loop = amd_innermost(s)->loop;
   for (uint32_t i = 1; i <= count; i++, loop = enclosing_loop(s, loop)) {
      mir_instr *phi = mir_new_instr(s->mir, MIR_OP_PHI, 1, 2);
      mir_operand mask = phi->operands[0] = amd_new_sgpr(s, s->mask_size);
      s->mir->temps.data[mask.value].def = phi;
      mir_srcs(phi)[0] = before;
      if (inner)
         mir_srcs(inner)[0] = mask;
      inner = phi;

      var->versions.data[var->versions.count - i] = (amd_mask_version){frames[loop].first, mask};
      util_vec_push(&s->job->scratch, &frames[loop].changes,
                    (amd_mask_change){var, var->last_write, phi});
   }
}

/* Loops list their changes as they get their phis. */
static void
list_change(amd_selector *s, uint32_t index, amd_mask_var *var, uint32_t earlier_write)
{
   amd_frame *frame = &s->flow->frames.data[index];
   if (earlier_write < frame->start && frame->loop != index)
      util_vec_push(&s->job->scratch, &frame->changes, (amd_mask_change){var, earlier_write});
}

void
amd_mask_var_add(amd_selector *s, amd_mask_var *var, mir_operand lanes)
{
   add_loop_phis(s, var);
   list_change(s, s->flow->frames.count - 1, var, var->last_write);
   var->last_write = s->current.id;

   mir_operand mask = amd_mask_var_read(var);
   if (var->starts_empty && amd_same_operand(mask, var->versions.data[0].mask))
      push_version(s, var, amd_to_sgpr(s, lanes));
   else
      push_version(s, var, amd_salu(s, AMD_MASK_OP(s, OR), mask, lanes));
}

static mir_operand
merge_versions(amd_selector *s, const amd_mask_var *var, const mir_block_vec *preds)
{
   mir_operand first = version_leaving(var, preds->data[0]);
   uint32_t agreeing = 1;
   while (agreeing < preds->count &&
          amd_same_operand(version_leaving(var, preds->data[agreeing]), first))
      agreeing++;
   if (agreeing == preds->count)
      return first;

   mir_instr *phi = mir_new_instr(s->mir, MIR_OP_PHI, 1, preds->count);
   phi->operands[0] = amd_new_sgpr(s, s->mask_size);
   for (uint32_t i = 0; i < preds->count; i++)
      mir_srcs(phi)[i] = version_leaving(var, preds->data[i]);
   mir_append(s->mir, s->block, phi);
   return phi->operands[0];
}

void
amd_merge_masks(amd_selector *s)
{
   const amd_frame *frame = amd_innermost(s);
   const mir_block_vec *preds = &mir_get_block(s->mir, s->block)->preds[MIR_LINEAR];
   for (uint32_t i = 0; i < frame->changes.count; i++) {
      amd_mask_var *var = frame->changes.data[i].var;
      push_version(s, var, merge_versions(s, var, preds));
   }
}

void
amd_rewind_masks(amd_selector *s, mir_block_id block)
{
   const amd_frame *frame = amd_innermost(s);
   for (uint32_t i = 0; i < frame->changes.count; i++) {
      amd_mask_var *var = frame->changes.data[i].var;
      push_version(s, var, version_leaving(var, block));
   }
}

void
amd_close_loop_masks(amd_selector *s)
{
   const amd_frame *loop = amd_innermost(s);
   uint32_t count = loop->changes.count;
   if (!count)
      return;

   mir_instr_vec *header = &mir_get_block(s->mir, loop->first)->instrs;
   util_vec_reserve(&s->job->arena, header, count);
   memmove(header->data + count, header->data, header->count * sizeof(mir_instr *));
   header->count += count;
   for (uint32_t i = 0; i < count; i++) {
      const amd_mask_change *change = &loop->changes.data[i];
      mir_srcs(change->loop_phi)[1] = amd_mask_var_read(change->var);
      header->data[i] = change->loop_phi;
   }
}

void
amd_pass_masks_outwards(amd_selector *s)
{
   uint32_t index = s->flow->frames.count - 1;
   const amd_frame *frame = amd_innermost(s);
   for (uint32_t i = 0; i < frame->changes.count; i++) {
      const amd_mask_change *change = &frame->changes.data[i];
      if (change->var->owner < index)
         list_change(s, index - 1, change->var, change->earlier_write);
   }
}
