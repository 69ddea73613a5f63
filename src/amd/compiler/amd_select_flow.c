/* Structured control flow as EXEC masks and branches.
 *
 * Uniform constructs are plain branches. In a divergent one, lanes are switched off and wait at its
 * next merge. Whenever EXEC may have become empty, the wave goes to the merge of the innermost
 * divergent construct, its "stop", so no code ever runs without lanes.
 *
 *    if       s_and_saveexec m, c       block    s_mov m, exec
 *    else     s_andn2 exec, m, exec     break    s_and_saveexec t, c;  copies for the phis
 *    end_if   s_mov exec, m                      s_andn2 exec, t, exec
 *                                       end      s_mov exec, m
 *
 * If lanes can escape a construct for an outer block, its starting mask would bring back too many.
 * It collects the lanes that arrive instead. amd_optimize_masks shortens an `else` or a break that
 * turns out to hold no code.
 */
#include "amd/compiler/amd_flow.h"

/* The most edges into one merge: a phi's sources are counted in 16 bits. */
#define MAX_EDGES UINT16_MAX

static void
start_block(amd_selector *s)
{
   s->block = mir_add_block(s->mir, s->flow->loop_depth);
   s->scc = NIR_NONE;
   s->flow->reachable = true;
}

static void
start_block_after(amd_selector *s, mir_block_id logical, mir_block_id linear)
{
   start_block(s);
   mir_add_edge(s->mir, MIR_LOGICAL, logical, s->block);
   mir_add_edge(s->mir, MIR_LINEAR, linear, s->block);
}

void
amd_start_next_block(amd_selector *s)
{
   start_block_after(s, s->block, s->block);
}

void
amd_flow_begin(amd_selector *s)
{
   s->flow = util_znew(&s->job->scratch, amd_flow, 1);
   s->flow->frame_of = util_new(&s->job->scratch, uint32_t, s->nir->code.instrs.count);
   s->flow->has_full_waves = s->program->stage == SHADER_STAGE_COMPUTE &&
                             nir_count_invocations(s->nir) % s->program->wave_size == 0;
   s->flow->escapes = nir_find_escapes(s->nir, true);
   amd_open_scope(s);
   start_block(s);
}

bool
amd_flow_is_reachable(const amd_selector *s)
{
   return s->flow->reachable;
}

/* Emits an entry or exit instruction that has a definition and one or two sources. */
static mir_operand
change_exec(amd_selector *s, unsigned place, unsigned op, mir_operand def, mir_operand x,
            mir_operand y)
{
   amd_emit(s, op, 1, amd_op_infos[op].num_srcs, (mir_operand[]){def, x, y})->flags |= place;
   return def;
}

static void
set_exec(amd_selector *s, unsigned place, mir_operand mask)
{
   change_exec(s, place, AMD_MASK_OP(s, MOV), amd_exec(s), mask, amd_none());
}

static void
add_to_exec(amd_selector *s, mir_operand mask)
{
   change_exec(s, MIR_INSTR_ENTRY, AMD_MASK_OP(s, OR), amd_exec(s), amd_exec(s), mask);
}

static mir_operand
save_and_change_exec(amd_selector *s, unsigned place, unsigned op, mir_operand mask)
{
   return change_exec(s, place, op, amd_new_sgpr(s, s->mask_size), mask, amd_none());
}

static mir_instr *
branch(amd_selector *s, unsigned op)
{
   mir_instr *instr = amd_emit(s, op, 0, 0, NULL);
   instr->flags |= MIR_INSTR_EXIT;
   return instr;
}

/* The next block is for when a uniform condition holds. */
static void
branch_unless(amd_selector *s, nir_value condition)
{
   branch(s, amd_test(s, condition) ? AMD_OP_S_CBRANCH_SCC1 : AMD_OP_S_CBRANCH_SCC0);
}

static void
add_linear_edge(amd_selector *s, amd_frame *frame)
{
   if (frame->linear_edges.count == MAX_EDGES || frame->arrivals.count >= MAX_EDGES)
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "more than %u branches meet", MAX_EDGES);
   util_vec_push(&s->job->scratch, &frame->linear_edges, s->block);
}

static void
skip_if_no_lanes(amd_selector *s)
{
   const amd_frame *frame = amd_innermost(s);
   bool leaves_loop = frame->loop != AMD_NO_FRAME && frame->loop > frame->stop;
   branch(s, AMD_OP_S_CBRANCH_EXECZ)->imm[1] = leaves_loop ? 0 : AMD_BRANCH_OPTIONAL;
   add_linear_edge(s, &s->flow->frames.data[frame->stop]);
}

/* All active lanes have left for merges further out. */
static void
go_to_stop(amd_selector *s)
{
   uint32_t stop = s->flow->frames.count ? amd_innermost(s)->stop : AMD_NO_FRAME;
   if (stop == AMD_NO_FRAME) { /* they are in loops that never end */
      branch(s, AMD_OP_S_ENDPGM);
   } else {
      if (!s->flow->frames.data[stop].ignores_exec)
         set_exec(s, MIR_INSTR_EXIT, mir_const(0, s->mask_size));
      add_linear_edge(s, &s->flow->frames.data[stop]);
   }
   s->flow->reachable = false;
}

static amd_frame *
push_frame(amd_selector *s, uint32_t end, bool divergent)
{
   amd_flow *flow = s->flow;
   amd_frame frame = {
      .start = s->current.id,
      .end = end,
      .num_phis = nir_count_phis(&s->nir->code, end),
      .stop = flow->frames.count ? amd_innermost(s)->stop : AMD_NO_FRAME,
      .loop = flow->frames.count ? amd_innermost(s)->loop : AMD_NO_FRAME,
      .divergent = divergent,
      .escapes = flow->escapes[s->current.id],
      .first = s->block,
   };
   if (divergent)
      frame.stop = flow->frames.count;
   util_vec_push(&s->job->scratch, &flow->frames, frame);
   amd_open_scope(s);
   return amd_innermost(s);
}

static void
pop_frame(amd_selector *s)
{
   amd_pass_masks_outwards(s);
   amd_close_scope(s);
   s->flow->frames.count--;
}

static void
add_logical_edge(amd_selector *s, amd_frame *frame, mir_operand *args)
{
   util_vec_push(&s->job->scratch, &frame->arrivals, (amd_arrival){s->block, s->current.id, args});
}

static void
fall_into(amd_selector *s, amd_frame *frame, const nir_instr *marker)
{
   if (!s->flow->reachable)
      return;
   mir_operand *args = amd_pass_arguments(s, frame, nir_srcs(s->nir, marker), &(amd_edge_lanes){0});
   add_logical_edge(s, frame, args);
   add_linear_edge(s, frame);
}

/* Starts the block that the frame's linear edges lead to, if there are any. */
static bool
join_linear_edges(amd_selector *s, amd_frame *frame)
{
   s->flow->reachable = false;
   if (!frame->linear_edges.count)
      return false;

   start_block(s);
   for (uint32_t i = 0; i < frame->linear_edges.count; i++)
      mir_add_edge(s->mir, MIR_LINEAR, frame->linear_edges.data[i], s->block);
   frame->linear_edges.count = 0;
   s->mask_epoch++;
   amd_merge_masks(s);
   return true;
}

static void
restore_lanes(amd_selector *s, const amd_frame *frame)
{
   if (frame->arrived) {
      add_to_exec(s, amd_mask_var_read(frame->arrived));
   } else if (frame->mask.kind != MIR_OPERAND_UNDEF && frame->ignores_exec) {
      set_exec(s, MIR_INSTR_ENTRY, frame->mask);
      s->flow->restored = frame->mask;
      s->flow->restored_epoch = s->mask_epoch;
   } else if (frame->mask.kind != MIR_OPERAND_UNDEF) {
      add_to_exec(s, frame->mask);
   }
}

bool
amd_all_lanes_are_active(const amd_selector *s)
{
   const amd_flow *flow = s->flow;
   return flow->has_full_waves &&
          (!flow->frames.count || util_vec_last(&flow->frames).stop == AMD_NO_FRAME);
}

/* Something that holds the value of EXEC already, or else an undefined operand. */
static mir_operand
find_saved_exec(const amd_selector *s)
{
   if (amd_all_lanes_are_active(s))
      return mir_const(UINT32_MAX, s->mask_size);
   return s->flow->restored_epoch == s->mask_epoch ? s->flow->restored : amd_none();
}

static void
end_frame(amd_selector *s, const nir_instr *marker)
{
   amd_frame *frame = amd_innermost(s);
   fall_into(s, frame, marker);
   bool wave_arrives = join_linear_edges(s, frame);
   bool lanes_arrive = frame->arrivals.count;
   bool may_be_empty = frame->divergent && frame->escapes;
   if (lanes_arrive) {
      amd_join_logical_edges(s, frame);
      restore_lanes(s, frame);
   }
   pop_frame(s);

   if (wave_arrives && !lanes_arrive) {
      go_to_stop(s);
   } else if (wave_arrives && may_be_empty) {
      skip_if_no_lanes(s);
      amd_start_next_block(s);
   }
}

static void
begin_if(amd_selector *s, const nir_instr *instr)
{
   const nir_instr *middle = amd_marker_at(s, instr->imm);
   nir_value condition = instr->src[0];
   mir_operand saved = find_saved_exec(s);
   bool had_all_lanes = amd_all_lanes_are_active(s);
   amd_frame *frame = push_frame(s, middle->imm, instr->flags & NIR_FLAG_DIVERGENT);
   if (!frame->divergent) {
      branch_unless(s, condition);
      amd_start_next_block(s);
      return;
   }

   amd_create_booleans(s, frame, condition);
   mir_operand mask = amd_get_mask(s, condition), exec = amd_exec(s);
   frame->ignores_exec = amd_is_unreachable(middle);
   if (frame->escapes || frame->ignores_exec)
      frame->mask = amd_salu(s, AMD_MASK_OP(s, ANDN2), exec, mask);
   else
      frame->mask = saved;

   if (frame->mask.kind == MIR_OPERAND_UNDEF)
      frame->mask = save_and_change_exec(s, MIR_INSTR_EXIT, AMD_MASK_OP(s, AND_SAVEEXEC), mask);
   else if (had_all_lanes || amd_lacks_inactive_lanes(s, mask))
      set_exec(s, MIR_INSTR_EXIT, mask);
   else
      change_exec(s, MIR_INSTR_EXIT, AMD_MASK_OP(s, AND), exec, exec, mask);
   skip_if_no_lanes(s);
   amd_start_next_block(s);
}

static void
begin_else(amd_selector *s, const nir_instr *instr)
{
   amd_frame *frame = amd_innermost(s);
   fall_into(s, frame, instr);
   amd_close_scope(s);
   amd_open_scope(s);

   if (!frame->divergent) {
      start_block_after(s, frame->first, frame->first);
      s->mask_epoch++;
      amd_rewind_masks(s, frame->first);
      return;
   }

   join_linear_edges(s, frame);
   frame->escapes |= s->flow->escapes[s->current.id];
   bool restores = !frame->escapes && !frame->ignores_exec;
   if (frame->ignores_exec) {
      set_exec(s, MIR_INSTR_EXIT, frame->mask);
      frame->mask = amd_none();
   } else if (restores) {
      change_exec(s, MIR_INSTR_EXIT, AMD_MASK_OP(s, ANDN2), amd_exec(s), frame->mask, amd_exec(s));
   } else {
      unsigned op = AMD_MASK_OP(s, ANDN2_SAVEEXEC);
      frame->mask = save_and_change_exec(s, MIR_INSTR_EXIT, op, frame->mask);
   }
   frame->ignores_exec = restores || amd_is_unreachable(amd_marker_at(s, frame->end));
   skip_if_no_lanes(s);
   start_block_after(s, frame->first, s->block);
}

static void
begin_block(amd_selector *s, const nir_instr *instr)
{
   s->flow->frame_of[s->current.id] = s->flow->frames.count;
   mir_operand saved = find_saved_exec(s);
   amd_frame *frame = push_frame(s, instr->imm, instr->flags & NIR_FLAG_DIVERGENT);
   if (!frame->divergent)
      return;

   amd_create_booleans(s, frame, NIR_NONE);
   if (frame->escapes) {
      frame->arrived = util_new(&s->job->scratch, amd_mask_var, 1);
      amd_mask_var_init(s, frame->arrived, mir_const(0, s->mask_size));
   } else {
      frame->mask = saved.kind == MIR_OPERAND_UNDEF ? amd_to_sgpr(s, amd_exec(s)) : saved;
      frame->ignores_exec = true;
   }
}

/* All active lanes go together, and no others wait on the way. */
static void
jump(amd_selector *s, amd_frame *target, nir_value condition, mir_operand *args)
{
   mir_block_id before = s->block;
   if (!nir_is_none(condition)) {
      branch_unless(s, condition);
      amd_start_next_block(s);
   }
   add_logical_edge(s, target, args);
   add_linear_edge(s, target);
   s->flow->reachable = false;
   if (!nir_is_none(condition))
      start_block_after(s, before, before);
}

static void
leave_with_some_lanes(amd_selector *s, amd_frame *target, mir_operand lanes, mir_operand *args)
{
   mir_block_id before = s->block;
   amd_start_next_block(s);
   mir_operand all = save_and_change_exec(s, MIR_INSTR_ENTRY, AMD_MASK_OP(s, AND_SAVEEXEC), lanes);
   add_logical_edge(s, target, args);
   change_exec(s, MIR_INSTR_EXIT, AMD_MASK_OP(s, ANDN2), amd_exec(s), all, amd_exec(s));
   skip_if_no_lanes(s);
   start_block_after(s, before, s->block);
}

static void
select_break(amd_selector *s, const nir_instr *instr)
{
   const nir_value *srcs = nir_srcs(s->nir, instr);
   uint32_t index = s->flow->frame_of[instr->imm];
   amd_frame *target = &s->flow->frames.data[index];
   amd_edge_lanes lanes = {amd_is_const_equal(s, srcs[0], 1) ? NIR_NONE : srcs[0]};
   mir_operand *args = amd_pass_arguments(s, target, srcs + 1, &lanes);

   if (!(instr->flags & NIR_FLAG_DIVERGENT) ||
       (amd_innermost(s)->stop == index && !amd_is_divergent(s, srcs[0]))) {
      jump(s, target, lanes.condition, args);
      return;
   }

   if (target->arrived)
      amd_mask_var_add(s, target->arrived, amd_get_edge_lanes(s, &lanes));
   if (nir_is_none(lanes.condition)) {
      add_logical_edge(s, target, args);
      go_to_stop(s);
   } else {
      bool is_made = lanes.mask.kind != MIR_OPERAND_UNDEF;
      leave_with_some_lanes(s, target, is_made ? lanes.mask : amd_get(s, srcs[0]), args);
   }
}

static void
begin_loop(amd_selector *s, const nir_instr *instr)
{
   bool repeats = !amd_is_unreachable(amd_marker_at(s, instr->imm));
   const bool *in_vgprs = amd_enter_loop(s, instr);
   amd_frame *frame = push_frame(s, instr->imm, false);
   if (!repeats)
      return;

   s->flow->loop_depth++;
   s->mask_epoch++;
   amd_start_next_block(s);
   mir_get_block(s->mir, s->block)->flags |= MIR_BLOCK_LOOP_HEADER;
   frame->first = s->block;
   frame->loop = s->flow->frames.count - 1;
   amd_add_loop_phis(s, instr, in_vgprs);
}

static void
end_loop(amd_selector *s, const nir_instr *instr)
{
   const amd_frame *frame = amd_innermost(s);
   if (!amd_is_unreachable(instr)) {
      amd_close_loop_phis(s, instr);
      amd_close_loop_masks(s);
      mir_add_edge(s->mir, MIR_LOGICAL, s->block, frame->first);
      mir_add_edge(s->mir, MIR_LINEAR, s->block, frame->first);
      s->flow->loop_depth--;
   }
   pop_frame(s);
   s->flow->reachable = false;
}

uint32_t
amd_select_marker(amd_selector *s, const nir_instr *instr)
{
   bool is_dead = !amd_is_live(s, s->current);
   if (is_dead && nir_begins_construct(instr))
      return nir_construct_end(s->nir->code.instrs.data, s->current.id);

   switch (instr->op) {
   case NIR_OP_IF: begin_if(s, instr); break;
   case NIR_OP_BLOCK: begin_block(s, instr); break;
   case NIR_OP_LOOP: begin_loop(s, instr); break;
   case NIR_OP_ELSE: begin_else(s, instr); break;
   case NIR_OP_BREAK:
      if (!is_dead)
         select_break(s, instr);
      break;
   case NIR_OP_END_LOOP: end_loop(s, instr); break;
   default: end_frame(s, instr); break;
   }
   return s->current.id;
}
