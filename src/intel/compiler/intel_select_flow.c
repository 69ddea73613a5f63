/* Structured control flow, on the hardware's own branches. They switch lanes off, and jump when
 * none is left.
 *
 *    if      (f) if         or, if a break leaves it:   (~f) goto else
 *    else        else                                        goto end;  join
 *    end_if      endif                                       join
 *
 *    break   (f) goto end      end_block   join              end_loop   while
 *
 * On tgl two threads share an instruction pointer, so a block may run with no lane on, and what it
 * does without a mask still happens. Therefore the linear graph goes through every block in turn,
 * and only a loop's phis can be in the uniform file.
 */
#include "intel/compiler/intel_select_ops.h"

#define MAX_EDGES UINT16_MAX /* a phi's sources are counted in 16 bits */

/* A logical edge that waits for its merge, with a source for each word of each live phi. */
typedef struct arrival {
   mir_block_id from;
   mir_operand *args;
} arrival;

/* An open `if`, `block` or `loop`. */
typedef struct frame {
   uint32_t merge; /* the position of the marker that its phis follow */
   uint32_t outer_scope;
   uint32_t end_label;
   uint32_t stop_label; /* the next place where lanes may wait */
   bool escapes;
   mir_operand *early_args[2]; /* for the phis, from each arm of an `if` that is empty */
   mir_block_id first;         /* the block that an `if` branches from, or a loop's header */
   UTIL_VEC(arrival) arrivals;
} frame;

struct intel_flow {
   UTIL_VEC(frame) frames;
   uint32_t *frame_of; /* by the position of an open block */
   const bool *escapes;
   unsigned loop_depth;
   bool reachable;
};

static const nir_instr *
marker_at(const intel_selector *s, uint32_t position)
{
   return intel_nir(s, (nir_value){position});
}

static frame *
innermost(intel_selector *s)
{
   return &util_vec_last(&s->flow->frames);
}

static intel_block_flow *
current_flow(intel_selector *s)
{
   return &s->program->flow.data[s->program->block.index];
}

bool
intel_is_in_control_flow(const intel_selector *s)
{
   return s->flow->frames.count;
}

static uint32_t
new_label(intel_selector *s)
{
   util_vec_push(&s->job->arena, &s->program->labels, (mir_block_id){0});
   return s->program->labels.count - 1;
}

static void
add_block(intel_selector *s)
{
   intel_program *p = s->program;
   p->block = mir_add_block(p->mir, s->flow->loop_depth);
   util_vec_push(
      &s->job->arena, &p->flow,
      (intel_block_flow){.depth = s->flow->frames.count, .first_temp = p->mir->temps.count});
   memset(s->flags, 0, sizeof(s->flags));
   s->block_start = s->current.id;
}

static void
start_block(intel_selector *s)
{
   mir_block_id previous = s->program->block;
   add_block(s);
   mir_add_edge(s->program->mir, MIR_LINEAR, previous, s->program->block);
}

static void
arrive_from(intel_selector *s, mir_block_id from)
{
   mir_add_edge(s->program->mir, MIR_LOGICAL, from, s->program->block);
   s->flow->reachable = true;
}

static void
start_block_after(intel_selector *s, mir_block_id logical)
{
   start_block(s);
   arrive_from(s, logical);
}

void
intel_flow_begin(intel_selector *s)
{
   s->flow = util_znew(&s->job->scratch, struct intel_flow, 1);
   s->flow->frame_of = util_new(&s->job->scratch, uint32_t, s->nir->code.instrs.count);
   s->flow->escapes = nir_find_escapes(s->nir, false);
   s->flow->reachable = true;
   new_label(s);
   add_block(s);
}

void
intel_flow_end(intel_selector *s)
{
   if (s->flow->reachable)
      return;

   /* The code that ends the thread needs a logical path, though no lane will take it. */
   start_block_after(s, (mir_block_id){0});
}

static void
open_scope(intel_selector *s)
{
   s->program->scope = s->program->scope_is_open.count;
   util_vec_push(&s->job->arena, &s->program->scope_is_open, true);
}

static void
close_scope(intel_selector *s)
{
   s->program->scope_is_open.data[s->program->scope] = false;
   s->program->scope = innermost(s)->outer_scope;
}

static uint32_t
stop_label(intel_selector *s)
{
   return s->flow->frames.count ? innermost(s)->stop_label : 0;
}

static frame *
push_frame(intel_selector *s, uint32_t merge)
{
   frame top = {.merge = merge,
                .outer_scope = s->program->scope,
                .stop_label = stop_label(s),
                .escapes = s->flow->escapes[s->current.id],
                .first = s->program->block};
   util_vec_push(&s->job->scratch, &s->flow->frames, top);
   open_scope(s);
   return innermost(s);
}

static frame
pop_frame(intel_selector *s)
{
   close_scope(s);
   return util_vec_pop(&s->flow->frames);
}

static unsigned
live_words(const intel_selector *s, nir_value phi)
{
   return s->uses[phi.id] ? intel_num_words(intel_nir(s, phi)) : 0;
}

static unsigned
phi_file(const intel_selector *s, nir_value phi)
{
   bool is_scalar = !intel_is_divergent(s, phi) && !s->program->avoids_uniforms;
   return is_scalar ? INTEL_FILE_UNIFORM : INTEL_FILE_LANE;
}

static mir_operand *
get_arguments(intel_selector *s, uint32_t merge, const nir_value *values, bool in_lanes)
{
   uint32_t count = nir_count_phis(&s->nir->code, merge), next = 0;
   mir_operand *args = util_new(&s->job->scratch, mir_operand, 2 * count);
   for (uint32_t i = 0; i < count; i++) {
      nir_value phi = {merge + 1 + i};
      unsigned file = phi_file(s, phi);
      for (unsigned word = 0; word < live_words(s, phi); word++) {
         if (intel_nir(s, values[i])->op == NIR_OP_UNDEF) {
            args[next++] = mir_undef(1);
            continue;
         }
         intel_arg x = intel_get_word(s, values[i], word);
         if (file == INTEL_FILE_UNIFORM)
            x = intel_first_lane(s, x);
         if (in_lanes && file == INTEL_FILE_LANE && intel_is_scalar(x))
            x = intel_spread(s->program, x);
         args[next++] = intel_copy_source(s->program, x, file);
      }
   }
   return args;
}

static void
add_arrival(intel_selector *s, frame *target, mir_operand *args)
{
   if (target->arrivals.count == MAX_EDGES)
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "more than %u branches meet", MAX_EDGES);
   util_vec_push(&s->job->scratch, &target->arrivals, (arrival){s->program->block, args});
}

static void
fall_into(intel_selector *s, frame *target, const nir_instr *marker)
{
   mir_operand *early = target->early_args[marker->op != NIR_OP_ELSE];
   if (s->flow->reachable)
      add_arrival(s, target,
                  early ? early : get_arguments(s, target->merge, nir_srcs(s->nir, marker), false));
}

/* Starts the current block with phis. Sources beyond the arrivals are left for later. */
static void
add_phis(intel_selector *s, uint32_t merge, const arrival *arrivals, uint32_t num_arrivals,
         uint32_t num_srcs)
{
   intel_program *p = s->program;
   for (uint32_t i = 0; i < num_arrivals; i++)
      arrive_from(s, arrivals[i].from);

   uint32_t count = nir_count_phis(&s->nir->code, merge), next = 0;
   for (nir_value phi = {merge + 1}; phi.id <= merge + count; phi.id++) {
      for (unsigned word = 0; word < live_words(s, phi); word++, next++) {
         mir_instr *instr = mir_new_instr(p->mir, MIR_OP_PHI, 1, num_srcs);
         mir_defs(instr)[0] = mir_new_temp(p->mir, phi_file(s, phi), 1);
         for (uint32_t i = 0; i < num_arrivals; i++)
            mir_srcs(instr)[i] = arrivals[i].args[next];
         mir_append(p->mir, p->block, instr);
         intel_define_word(s, phi, word, intel_unit(mir_defs(instr)[0], 0, INTEL_TYPE_UD));
      }
   }
}

static void
set_exit(intel_selector *s, intel_op op, uint32_t jip, uint32_t uip)
{
   intel_block_flow *flow = current_flow(s);
   flow->exit = op;
   flow->position = s->current.id;
   flow->exit_jip = jip;
   flow->exit_uip = uip;
}

static void
predicate_exit(intel_selector *s, intel_predication condition)
{
   intel_block_flow *flow = current_flow(s);
   flow->predicated = true;
   flow->flag = condition.flag;
   flow->invert = condition.invert;
}

static void
set_entry(intel_selector *s, uint32_t label, intel_op op, uint32_t jip)
{
   s->program->labels.data[label] = s->program->block;
   current_flow(s)->entry = op;
   current_flow(s)->entry_jip = jip;
}

/* An arm that only gives the phis their values need not be branched to, if those are put in lanes
 * before the `if`. Returns NULL for any other arm.
 */
static mir_operand *
empty_arm(intel_selector *s, uint32_t start, uint32_t merge)
{
   uint32_t end = marker_at(s, start)->imm;
   for (uint32_t i = start + 1; i < end; i++) {
      if (marker_at(s, i)->op > NIR_OP_UNDEF && s->uses[i])
         return NULL;
   }
   if (marker_at(s, end)->flags & NIR_FLAG_UNREACHABLE)
      return NULL;
   return get_arguments(s, merge, nir_srcs(s->nir, marker_at(s, end)), true);
}

static void
begin_if(intel_selector *s, const nir_instr *instr)
{
   uint32_t merge = marker_at(s, instr->imm)->imm;
   mir_operand *second = empty_arm(s, instr->imm, merge);
   mir_operand *first = second ? NULL : empty_arm(s, s->current.id, merge);
   intel_predication condition = intel_get_branch_flag(s, instr->src[0]);
   frame *top = push_frame(s, merge);
   top->early_args[0] = first;
   top->early_args[1] = second;
   top->escapes |= s->flow->escapes[instr->imm];
   top->stop_label = new_label(s);
   top->end_label = new_label(s);

   condition.invert ^= top->escapes;
   if (top->escapes)
      set_exit(s, INTEL_OP_GOTO, top->stop_label, top->stop_label);
   else
      set_exit(s, INTEL_OP_IF, top->stop_label, top->end_label);
   predicate_exit(s, condition);
   start_block_after(s, top->first);
}

static void
begin_else(intel_selector *s, const nir_instr *instr)
{
   frame *top = innermost(s);
   fall_into(s, top, instr);
   if (!top->escapes)
      set_exit(s, INTEL_OP_ELSE, top->end_label, top->end_label);
   else if (s->flow->reachable)
      set_exit(s, INTEL_OP_GOTO, top->stop_label, top->end_label);

   close_scope(s);
   open_scope(s);
   start_block_after(s, top->first);
   set_entry(s, top->stop_label, top->escapes ? INTEL_OP_JOIN : INTEL_OP_NONE, top->end_label);
   current_flow(s)->is_else = true;
   top->stop_label = top->end_label;
}

static void
end_frame(intel_selector *s, const nir_instr *marker)
{
   fall_into(s, innermost(s), marker);
   frame top = pop_frame(s);
   start_block(s);
   bool is_endif = marker->op == NIR_OP_END_IF && !top.escapes;
   set_entry(s, top.end_label, is_endif ? INTEL_OP_ENDIF : INTEL_OP_JOIN,
             top.escapes ? stop_label(s) : 0);

   s->flow->reachable = false;
   if (top.arrivals.count)
      add_phis(s, top.merge, top.arrivals.data, top.arrivals.count, top.arrivals.count);
}

static void
begin_block(intel_selector *s, const nir_instr *instr)
{
   s->flow->frame_of[s->current.id] = s->flow->frames.count;
   frame *top = push_frame(s, instr->imm);
   top->stop_label = top->end_label = new_label(s);
}

static void
select_break(intel_selector *s, const nir_instr *instr)
{
   const nir_value *srcs = nir_srcs(s->nir, instr);
   frame *target = &s->flow->frames.data[s->flow->frame_of[instr->imm]];
   mir_operand *args = get_arguments(s, target->merge, srcs + 1, false);
   mir_block_id before = s->program->block;

   uint32_t bits;
   bool is_conditional = !intel_get_constant(s, srcs[0], &bits) || !bits;
   if (is_conditional) {
      intel_predication condition = intel_get_branch_flag(s, srcs[0]);
      start_block_after(s, before);
      predicate_exit(s, condition);
      current_flow(s)->is_break_edge = true;
   }
   set_exit(s, INTEL_OP_GOTO, stop_label(s), target->end_label);
   add_arrival(s, target, args);

   s->flow->reachable = false;
   if (is_conditional)
      start_block_after(s, before);
}

static bool
repeats(const nir_instr *end_loop)
{
   return !(end_loop->flags & NIR_FLAG_UNREACHABLE);
}

static void
begin_loop(intel_selector *s, const nir_instr *instr)
{
   /* intel_flow_end may give the first block another successor, which would make this edge
    * critical. */
   if (!s->program->block.index)
      start_block_after(s, s->program->block);

   uint32_t position = s->current.id;
   arrival entry = {.args = get_arguments(s, position, nir_srcs(s->nir, instr), false)};
   entry.from = s->program->block;
   bool is_loop = repeats(marker_at(s, instr->imm));

   frame *top = push_frame(s, position);
   s->flow->loop_depth += is_loop;
   start_block(s);
   if (is_loop)
      mir_get_block(s->program->mir, s->program->block)->flags |= MIR_BLOCK_LOOP_HEADER;
   top->first = s->program->block;
   top->end_label = new_label(s);
   set_entry(s, top->end_label, INTEL_OP_NONE, 0);
   add_phis(s, position, &entry, 1, 1 + is_loop);
}

/* The linear graph leaves the loop just before its last block, so that the edge back is not
 * critical.
 */
static void
end_loop(intel_selector *s, const nir_instr *instr)
{
   intel_program *p = s->program;
   const frame *top = innermost(s);
   if (!repeats(instr)) {
      pop_frame(s);
      return;
   }

   mir_operand *args = get_arguments(s, top->merge, nir_srcs(s->nir, instr), false);
   const mir_instr_vec *header = &mir_get_block(p->mir, top->first)->instrs;
   for (uint32_t i = 0; i < header->count && header->data[i]->op == MIR_OP_PHI; i++)
      mir_srcs(header->data[i])[1] = args[i];

   mir_block_id body = p->block;
   mir_instr *exit = mir_new_instr(p->mir, INTEL_PSEUDO_LOOP_EXIT, 0, 0);
   exit->flags = MIR_INSTR_EXIT;
   mir_append(p->mir, body, exit);

   start_block_after(s, body);
   set_exit(s, INTEL_OP_WHILE, top->end_label, 0);
   mir_add_edge(p->mir, MIR_LOGICAL, p->block, top->first);
   mir_add_edge(p->mir, MIR_LINEAR, p->block, top->first);

   s->flow->loop_depth--;
   pop_frame(s);
   p->block = body;
   start_block(s);
   s->flow->reachable = false;
}

uint32_t
intel_select_marker(intel_selector *s, const nir_instr *instr)
{
   bool is_dead = !s->uses[s->current.id];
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
