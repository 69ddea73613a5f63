/* From NIR's markers to blocks, logical edges and phis. agx_flow.h has the scheme. */
#include "asahi/compiler/agx_flow.h"
#include "asahi/compiler/agx_select_ops.h"

#define MAX_LEVELS (UINT16_MAX - 2)

typedef struct edge {
   mir_block_id from;
   const mir_operand *args;
} edge;

struct agx_flow_frame {
   uint32_t merge;          /* the marker that its phis follow */
   uint32_t level;          /* inside it */
   uint32_t outermost_left; /* the lowest level that it, or a break inside it, ends */
   uint32_t outer_region;
   mir_block_id block; /* an if's branch, or a loop's header */
   UTIL_VEC(edge) edges;
};

static agx_flow_block *
current_block(const agx_selector *s)
{
   return &s->flow->blocks.data[s->block.index];
}

static void
begin_block(agx_selector *s)
{
   s->block = mir_add_block(s->mir, MIN2(s->flow->loop_depth, UINT16_MAX));
   util_vec_push(&s->job->arena, &s->flow->blocks, (agx_flow_block){.region = s->flow->region});
}

static void
begin_successor(agx_selector *s, mir_block_id pred)
{
   begin_block(s);
   mir_add_edge(s->mir, MIR_LOGICAL, pred, s->block);
   s->flow->is_reachable = true;
}

static void
begin_region(agx_selector *s)
{
   s->flow->region = s->flow->region_ends.count;
   util_vec_push(&s->job->arena, &s->flow->region_ends, 0);
}

static void
end_region(const agx_selector *s)
{
   s->flow->region_ends.data[s->flow->region] = s->mir->blocks.count;
}

void
agx_flow_begin(agx_selector *s)
{
   s->flow = util_znew(&s->job->arena, agx_flow, 1);
   s->flow->is_reachable = true;
   begin_region(s);
   begin_block(s);
}

bool
agx_flow_is_reachable(const agx_selector *s)
{
   return s->flow->is_reachable;
}

static agx_flow_frame *
push_frame(agx_selector *s, bool is_level)
{
   agx_flow *flow = s->flow;
   agx_flow_frame frame = {
      .merge = nir_construct_merge(s->nir->code.instrs.data, s->current.id),
      .level = flow->level += is_level,
      .outer_region = flow->region,
      .block = s->block,
   };
   frame.outermost_left = frame.level;
   if (flow->level > MAX_LEVELS) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "g13 nests control flow at most %u deep",
                    MAX_LEVELS);
   }
   /* A marker has no value, so its place tells breaks which frame is theirs. */
   s->values[s->current.id].value = flow->frames.count;
   util_vec_push(&s->job->scratch, &flow->frames, frame);
   if (is_level)
      begin_region(s);
   return &util_vec_last(&flow->frames);
}

static void
note_break(const agx_flow *flow, uint32_t level)
{
   agx_flow_frame *frame = &util_vec_last(&flow->frames);
   frame->outermost_left = MIN2(frame->outermost_left, level);
}

static agx_flow_frame
pop_frame(agx_flow *flow)
{
   agx_flow_frame frame = util_vec_pop(&flow->frames);
   if (flow->frames.count)
      note_break(flow, frame.outermost_left);
   return frame;
}

static void
add_edge(agx_selector *s, agx_flow_frame *frame, const nir_instr *marker)
{
   if (!s->flow->is_reachable)
      return;

   unsigned first = marker->op == NIR_OP_BREAK, count = marker->num_srcs - first;
   mir_operand *args = util_znew(&s->job->scratch, mir_operand, count);
   for (unsigned i = 0; i < count; i++) {
      if (s->uses[frame->merge + 1 + i])
         args[i] = agx_value(s, nir_srcs(s->nir, marker)[first + i]);
   }
   util_vec_push(&s->job->scratch, &frame->edges, (edge){s->block, args});
}

/* The sources are left for set_phi_sources. */
static void
add_phis(agx_selector *s, uint32_t merge, uint32_t num_edges)
{
   if (num_edges > UINT16_MAX) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "g13 joins at most %u paths at one place",
                    UINT16_MAX);
   }
   for (uint32_t i = 0, count = nir_count_phis(&s->nir->code, merge); i < count; i++) {
      nir_value value = {merge + 1 + i};
      if (!s->uses[value.id])
         continue;
      mir_instr *phi = mir_new_instr(s->mir, MIR_OP_PHI, 1, num_edges);
      s->values[value.id] = phi->operands[0] = agx_temp(s, agx_units(agx_nir(s, value)->bit_size));
      phi->position = value.id;
      mir_append(s->mir, s->block, phi);
   }
}

static void
set_phi_sources(const agx_selector *s, const agx_flow_frame *frame, mir_block_id block)
{
   for (uint32_t e = 0; e < frame->edges.count; e++)
      mir_add_edge(s->mir, MIR_LOGICAL, frame->edges.data[e].from, block);

   const mir_instr_vec *instrs = &mir_get_block(s->mir, block)->instrs;
   for (uint32_t i = 0; i < instrs->count && instrs->data[i]->op == MIR_OP_PHI; i++) {
      mir_instr *phi = instrs->data[i];
      phi->num_srcs = (uint16_t)frame->edges.count;
      for (uint32_t e = 0; e < frame->edges.count; e++)
         mir_srcs(phi)[e] = frame->edges.data[e].args[phi->position - frame->merge - 1];
   }
}

static void
emit_if(agx_selector *s, agx_condition c)
{
   mir_instr *branch =
      agx_emit(s, c.is_float ? AGX_OP_IF_FCMP : AGX_OP_IF_ICMP, 0, 2, (mir_operand[]){c.a, c.b});
   branch->imm[0] = c.modifiers | AGX_NEST(1);
   branch->imm[1] = c.cond;
}

static void
begin_if(agx_selector *s, const nir_instr *marker)
{
   emit_if(s, agx_condition_of(s, marker->src[0]));
   current_block(s)->exit = AGX_EXIT_IF;
   push_frame(s, true);
   current_block(s)->arm = s->flow->region;
   begin_successor(s, s->block);
}

static void
begin_else(agx_selector *s, const nir_instr *marker)
{
   agx_flow_frame *frame = &util_vec_last(&s->flow->frames);
   add_edge(s, frame, marker);
   end_region(s);
   begin_region(s);
   begin_block(s);
   begin_successor(s, frame->block);
}

/* The lanes that are waiting already move one level down. At the top there are none. */
static void
begin_breakable(agx_selector *s)
{
   if (s->flow->level)
      emit_if(s, (agx_condition){.a = agx_small(0), .b = agx_small(0), .is_float = true});
   push_frame(s, true);
   current_block(s)->region = s->flow->region;
}

static void
end_level(agx_selector *s, const nir_instr *marker)
{
   agx_flow *flow = s->flow;
   agx_flow_frame frame = pop_frame(flow);
   add_edge(s, &frame, marker);
   end_region(s);
   flow->region = frame.outer_region;
   flow->level--;

   begin_block(s);
   current_block(s)->ends_level = true;
   flow->is_reachable = frame.edges.count;
   if (flow->is_reachable)
      add_phis(s, frame.merge, frame.edges.count);
   set_phi_sources(s, &frame, s->block);

   if (flow->is_reachable && frame.outermost_left < frame.level && s->nir->has_op[NIR_OP_BARRIER]) {
      current_block(s)->exit = AGX_EXIT_MAYBE_EMPTY;
      current_block(s)->position = s->current.id;
      begin_successor(s, s->block);
   }
}

static void
select_break(agx_selector *s, const nir_instr *marker)
{
   nir_value condition = nir_srcs(s->nir, marker)[0];
   bool is_conditional = !agx_is_const(s, condition);
   if (!s->flow->is_reachable || (!is_conditional && !agx_const(s, condition)))
      return;

   mir_block_id branch = s->block;
   if (is_conditional) {
      emit_if(s, agx_condition_of(s, condition));
      current_block(s)->exit = AGX_EXIT_BREAK_IF;
      begin_successor(s, branch);
   }

   agx_flow_frame *target = &s->flow->frames.data[s->values[marker->imm].value];
   add_edge(s, target, marker);
   note_break(s->flow, target->level);
   current_block(s)->exit = AGX_EXIT_BREAK;
   current_block(s)->levels = s->flow->level - target->level + 1;
   s->flow->is_reachable = false;
   if (is_conditional)
      begin_successor(s, branch);
}

static void
begin_loop(agx_selector *s, const nir_instr *marker)
{
   agx_flow_frame *frame = push_frame(s, false);
   add_edge(s, frame, marker);
   s->flow->loop_depth++;
   begin_block(s);
   frame->block = s->block;
   add_phis(s, frame->merge, 2);
}

static void
end_loop(agx_selector *s, const nir_instr *marker)
{
   agx_flow_frame frame = pop_frame(s->flow);
   add_edge(s, &frame, marker);
   if (s->flow->is_reachable) {
      current_block(s)->exit = AGX_EXIT_REPEAT;
      current_block(s)->header = frame.block.index;
      mir_get_block(s->mir, frame.block)->flags |= MIR_BLOCK_LOOP_HEADER;
   }
   set_phi_sources(s, &frame, frame.block);
   s->flow->loop_depth--;
   s->flow->is_reachable = false;
}

uint32_t
agx_select_marker(agx_selector *s, const nir_instr *marker)
{
   uint32_t position = s->current.id;
   if (s->flow->is_reachable)
      current_block(s)->position = position;
   if (nir_begins_construct(marker) && !(s->uses[position] && s->flow->is_reachable))
      return nir_construct_end(s->nir->code.instrs.data, position);

   switch (marker->op) {
   case NIR_OP_IF: begin_if(s, marker); break;
   case NIR_OP_ELSE: begin_else(s, marker); break;
   case NIR_OP_BLOCK: begin_breakable(s); break;
   case NIR_OP_BREAK: select_break(s, marker); break;
   case NIR_OP_LOOP: begin_loop(s, marker); break;
   case NIR_OP_END_LOOP: end_loop(s, marker); break;
   default: end_level(s, marker); break;
   }
   return position;
}
