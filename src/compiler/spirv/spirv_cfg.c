/* Control flow and calls, on an explicit stack with a frame for each open construct.
 *
 * Blocks are translated in the order in which branches name them. A branch to the innermost frame's
 * `fall` label ends the current arm; one to a label that an open loop or switch has linked is a
 * break; any other goes on with that block in place.
 *
 *    loop        block { loop { block { header, body } continue construct } }
 *    switch      block { if (match or fell through) { case } ... }
 *    function    block { body }, if it has several exits
 *
 * A phi is registers that each edge stores to and that its block loads at once. Nothing else reads
 * them, so an edge's stores may come before the branch that chooses it.
 *
 * The functions that return an instruction return the next one to translate, or NULL at the end of
 * an arm.
 */
#include "compiler/spirv/spirv_cases.h"
#include "compiler/spirv/spirv_checks.h"

typedef enum frame_kind {
   FRAME_FUNCTION,
   FRAME_PLAIN, /* a selection with only one arm left, which needs no `if` */
   FRAME_IF,
   FRAME_LOOP,
   FRAME_SWITCH,
} frame_kind;

/* Somewhere that breaks go to. */
typedef struct exit_point {
   nir_block block;
   uint32_t label;
   uint32_t region;   /* the last that dominates all its edges so far, or 0 */
   uint32_t old_link; /* the label's, from an outer construct */
} exit_point;

typedef struct frame {
   frame_kind kind;
   uint32_t fall;
   exit_point end; /* without a label, the end of the construct ends the enclosing arm too */
   uint32_t header_region;
   union {
      struct {
         uint32_t else_label; /* 0 once that arm has begun */
         bool has_else;
      } selection;
      struct {
         exit_point next; /* its label is 0 once the continue construct has begun */
         uint32_t header;
      } loop;
      struct {
         const spv_case *next, *end;
         nir_value selector;
         nir_value condition; /* of the open case; NIR_NONE if it has no `if` */
         bool covers_all;
      } cases;
      struct {
         const uint32_t *call; /* NULL for the entry point */
         spv_id *function;
         uint32_t caller_frame, caller_label;
         nir_position caller_position;
         bool has_block;
         spv_join join;
         const spv_id *result; /* of a function without a block */
      } function;
   };
} frame;

typedef struct flow {
   spv_translator *t;
   nir_builder *b;
   UTIL_VEC(frame) frames;
   UTIL_VEC(spv_join) joins;
   uint32_t function_frame;
   uint32_t label; /* of the block being translated */
} flow;

static void
begin_region(spv_translator *t)
{
   util_vec_push(t->arena, &t->regions, (spv_region){.open = true, .parent = t->region});
   t->region = t->regions.count - 1;
}

/* The last region that dominates both this one and the current one. */
static uint32_t
common_region(spv_translator *t, uint32_t region)
{
   for (; !t->regions.data[region].open; region = t->regions.data[region].parent)
      spv_charge(t, 1);
   return region;
}

static void
continue_after_region(spv_translator *t, uint32_t region)
{
   spv_region *regions = t->regions.data;
   uint32_t common = common_region(t, region);
   for (uint32_t i = t->region; i != common; i = regions[i].parent)
      regions[i].open = false;
   for (uint32_t i = region; i != common; i = regions[i].parent)
      regions[i].open = true;
   t->region = region;
   begin_region(t);
}

static void
note_edge(flow *f, exit_point *to)
{
   if (!f->b->unreachable)
      to->region = to->region ? common_region(f->t, to->region) : f->t->region;
}

static void
break_if(flow *f, exit_point *to, nir_value condition)
{
   note_edge(f, to);
   nir_break_if(f->b, to->block, condition, NULL, 0);
   begin_region(f->t);
}

static const uint32_t *
leave(flow *f, exit_point *to)
{
   break_if(f, to, nir_imm_bool(f->b, true));
   return NULL;
}

static frame *
top_frame(flow *f)
{
   return &util_vec_last(&f->frames);
}

static frame *
function_frame(flow *f)
{
   return &f->frames.data[f->function_frame];
}

static frame *
push_frame(flow *f, frame_kind kind, uint32_t merge, uint32_t fall)
{
   if (f->frames.count == SPV_MAX_NESTING)
      spv_refuse(f->t, "control flow and calls are nested more than %u deep", SPV_MAX_NESTING);
   util_vec_reserve(f->t->arena, &f->frames, 1);
   frame *top = &f->frames.data[f->frames.count++];
   top->kind = kind;
   top->fall = fall;
   top->end = (exit_point){.label = merge};
   top->header_region = f->t->region;
   return top;
}

static spv_id *
find_label(flow *f, uint32_t id)
{
   return spv_find_label(f->t, function_frame(f)->function.function, id);
}

static const uint32_t *
first_instruction(flow *f, const spv_id *label)
{
   const uint32_t *w = f->t->words + label->word;
   return w + spv_length(w);
}

static bool
is_debug_info(const spv_translator *t, const uint32_t *w)
{
   SpvOp op = spv_opcode(w);
   return op == SpvOpLine || op == SpvOpNoLine ||
          (op == SpvOpExtInst && spv_peek(t, w[3])->kind == SPV_ID_IGNORED_SET);
}

static void
open_exit(flow *f, exit_point *point)
{
   f->t->shader->has_regs = true;
   point->block = nir_begin_block(f->b);
   if (point->label) {
      spv_id *label = find_label(f, point->label);
      point->old_link = label->link;
      label->link = f->frames.count;
   }
}

static void
close_exit(flow *f, exit_point *point)
{
   note_edge(f, point);
   nir_end_block(f->b, NULL, 0, NULL);
   if (point->label)
      spv_peek(f->t, point->label)->link = point->old_link;
   if (point->region)
      continue_after_region(f->t, point->region);
}

static exit_point *
find_exit(flow *f, uint32_t id)
{
   const spv_id *label = find_label(f, id);
   if (!label->link)
      return NULL;
   frame *owner = &f->frames.data[label->link - 1];
   return owner->end.label == id ? &owner->end : &owner->loop.next;
}

/* Phis mostly list their edges in the order that we reach them, so start at the last one found. */
static uint32_t
phi_source(flow *f, const uint32_t *phi, spv_id *label, uint32_t from)
{
   uint32_t count = (spv_length(phi) - 3) / 2;
   uint32_t edge = label->label.last_edge;
   for (uint32_t tries = 0; tries < count; tries++, edge++) {
      edge = edge < count ? edge : 0;
      if (phi[4 + 2 * edge] == from) {
         spv_charge(f->t, 1 + tries / 16);
         label->label.last_edge = edge;
         return phi[3 + 2 * edge];
      }
   }
   spv_fail(f->t, "OpPhi has no value for the edge from block %u", from);
}

/* A call's first region is its own, so it serves as the call's name. */
static uint32_t
current_call(flow *f)
{
   return function_frame(f)->header_region;
}

static void
store_phi(flow *f, const uint32_t *phi, spv_id *label, uint32_t from)
{
   spv_translator *t = f->t;
   spv_id *entry = spv_peek(t, phi[2]);
   if (entry->word != (uint32_t)(phi - t->words)) {
      entry = spv_define(t, phi[2], SPV_ID_NONE);
      util_vec_push(t->arena, &f->joins, (spv_join){0});
      entry->link = f->joins.count;
   }
   uint32_t source = phi_source(f, phi, label, from);
   spv_join_store(t, &f->joins.data[entry->link - 1], current_call(f), phi[1], source);
}

static void
store_phis(flow *f, uint32_t from, uint32_t to)
{
   spv_translator *t = f->t;
   const uint32_t *branch = t->at;
   spv_id *label = find_label(f, to);
   for (const uint32_t *w = first_instruction(f, label);; w += spv_length(w)) {
      SpvOp op = spv_opcode(w);
      if (op == SpvOpPhi) {
         t->at = w;
         store_phi(f, w, label, from);
      } else if (is_debug_info(t, w)) {
         spv_charge(t, 1);
      } else {
         break;
      }
   }
   t->at = branch;
}

static void
load_phi(flow *f, const uint32_t *w)
{
   const spv_id *entry = spv_peek(f->t, w[2]);
   if (entry->word != (uint32_t)(w - f->t->words) ||
       f->joins.data[entry->link - 1].call != current_call(f))
      spv_fail(f->t, "OpPhi is not at the start of a block that a branch leads to");
   spv_join_load(f->t, &f->joins.data[entry->link - 1], w[1], w[2]);
}

static void
begin_loop(flow *f, uint32_t header, const uint32_t *merge)
{
   find_label(f, merge[1]);
   find_label(f, merge[2]);
   if (merge[1] == merge[2] || merge[1] == header)
      spv_fail(f->t, "block %u cannot be the merge block of its loop", merge[1]);

   frame *loop = push_frame(f, FRAME_LOOP, merge[1], merge[2]);
   loop->loop.header = header;
   loop->loop.next = (exit_point){.label = merge[2]};
   open_exit(f, &loop->end);
   nir_begin_loop(f->b, NULL, 0, NULL);
   if (merge[3] & SpvLoopControlUnrollMask)
      nir_set_loop_hint(f->b, NIR_LOOP_UNROLL);
   else if (merge[3] & SpvLoopControlDontUnrollMask)
      nir_set_loop_hint(f->b, NIR_LOOP_DONT_UNROLL);
   open_exit(f, &loop->loop.next);
}

static const uint32_t *
begin_block(flow *f, uint32_t id)
{
   spv_translator *t = f->t;
   spv_id *label = find_label(f, id);
   if (label->region >= current_call(f) && spv_dominates(t, label))
      spv_fail(t, "the branch to block %u makes a cycle that is not a structured loop", id);
   label->region = t->region;
   f->label = id;
   if (unlikely(t->debug))
      spv_note_block(t, id);
   if (label->label.loop_merge)
      begin_loop(f, id, t->words + label->label.loop_merge);
   return first_instruction(f, label);
}

/* The edge's phis are stored already. */
static const uint32_t *
go_to(flow *f, uint32_t id)
{
   exit_point *point = find_exit(f, id);
   if (f->b->unreachable || id == top_frame(f)->fall)
      return NULL;
   return point ? leave(f, point) : begin_block(f, id);
}

static const uint32_t *
branch(flow *f, uint32_t id)
{
   if (f->b->unreachable)
      return NULL;
   store_phis(f, f->label, id);
   return go_to(f, id);
}

static const uint32_t *
pop_frame(flow *f)
{
   uint32_t merge = util_vec_pop(&f->frames).end.label;
   return merge ? go_to(f, merge) : NULL;
}

/* Takes one side of a conditional branch without an `if`, when all it does is to leave. */
static bool
try_conditional_exit(flow *f, uint32_t id, nir_value condition, bool when, uint32_t fall)
{
   if (id == fall)
      return false;

   uint32_t from = f->label;
   exit_point *point = find_exit(f, id);
   const uint32_t *w = first_instruction(f, find_label(f, id));
   for (; !point && is_debug_info(f->t, w); w += spv_length(w))
      spv_charge(f->t, 1);
   if (!point && spv_opcode(w) == SpvOpBranch && w[1] != fall) {
      from = id;
      id = w[1];
      point = find_exit(f, id);
   }

   if (point) {
      store_phis(f, from, id);
   } else if (spv_opcode(w) == SpvOpReturn && function_frame(f)->function.has_block) {
      point = &function_frame(f)->end;
   } else if (spv_opcode(w) == SpvOpKill || spv_opcode(w) == SpvOpTerminateInvocation) {
      spv_require_stage(f->t, SHADER_STAGE_FRAGMENT, spv_op_name(spv_opcode(w)));
   } else {
      return false;
   }

   condition = when ? condition : nir_inot(f->b, condition);
   if (point)
      break_if(f, point, condition);
   else
      nir_terminate(f->b, condition);
   return true;
}

static const uint32_t *
branch_conditional(flow *f, const uint32_t *w, uint32_t merge)
{
   nir_builder *b = f->b;
   nir_value condition = spv_condition(f->t, w[1]);
   if (unlikely(f->t->checks))
      condition = spv_require_defined(f->t, condition, CHECK_EVENT_BAD_BRANCH, NULL);
   uint32_t fall = merge ? merge : top_frame(f)->fall;
   uint32_t then_label = w[2], else_label = w[3];

   bool is_constant = nir_is_const(b, condition);
   if (is_constant
          ? !nir_const_value(b, condition)
          : then_label != else_label && try_conditional_exit(f, w[2], condition, true, fall))
      then_label = else_label;
   else if (is_constant || then_label == else_label ||
            try_conditional_exit(f, w[3], condition, false, fall))
      else_label = then_label;
   if (then_label == else_label) {
      if (merge)
         push_frame(f, FRAME_PLAIN, merge, merge);
      return branch(f, then_label);
   }

   store_phis(f, f->label, then_label);
   store_phis(f, f->label, else_label);
   if (then_label == fall) {
      condition = nir_inot(b, condition);
      then_label = else_label;
      else_label = fall;
   }
   frame *selection = push_frame(f, FRAME_IF, merge, fall);
   selection->selection.has_else = else_label != fall;
   selection->selection.else_label = else_label != fall ? else_label : 0;
   f->t->shader->has_regs = true;
   nir_begin_if(b, condition);
   begin_region(f->t);
   return go_to(f, then_label);
}

static const uint32_t *
end_if_arm(flow *f, frame *top)
{
   note_edge(f, &top->end);
   uint32_t else_label = top->selection.else_label;
   if (else_label) {
      top->selection.else_label = 0;
      nir_begin_else(f->b, NULL, 0);
      continue_after_region(f->t, top->header_region);
      return go_to(f, else_label);
   }

   nir_end_if(f->b, NULL, 0, NULL);
   bool joins_arms = top->selection.has_else && top->end.region;
   continue_after_region(f->t, joins_arms ? top->end.region : top->header_region);
   return pop_frame(f);
}

static const uint32_t *
end_loop_arm(flow *f, frame *top)
{
   uint32_t continue_target = top->loop.next.label;
   if (continue_target) {
      close_exit(f, &top->loop.next);
      top->loop.next.label = 0;
      top->fall = top->loop.header;
      return go_to(f, continue_target);
   }

   nir_end_loop(f->b, NULL, 0);
   close_exit(f, &top->end);
   return pop_frame(f);
}

static nir_value
match_cases(flow *f, const frame *top, const spv_case *first, const spv_case *end, nir_value any)
{
   for (const spv_case *c = first; c < end; c++) {
      nir_value match = nir_ieq_imm(f->b, top->cases.selector, c->literal);
      any = nir_is_none(any) ? match : nir_ior(f->b, any, match);
   }
   return any;
}

/* Lanes of earlier cases have left, but for those that fall through, for which `fell` holds. */
static const uint32_t *
begin_case(flow *f, frame *top, nir_value fell)
{
   const spv_case *first = top->cases.next, *next = first, *end = top->cases.end;
   if (first == end || f->b->unreachable) {
      close_exit(f, &top->end);
      return pop_frame(f);
   }
   while (next < end && next->label == first->label)
      next++;
   top->cases.next = next;
   top->fall = next < end ? next->label : top->end.label;

   top->cases.condition = NIR_NONE;
   if (next < end || !top->cases.covers_all) {
      top->cases.condition = first->is_default
                                ? nir_inot(f->b, match_cases(f, top, next, end, NIR_NONE))
                                : match_cases(f, top, first, next, fell);
      nir_begin_if(f->b, top->cases.condition);
   }
   begin_region(f->t);
   return go_to(f, first->label);
}

static const uint32_t *
end_case(flow *f, frame *top)
{
   nir_value fell = f->b->unreachable ? NIR_NONE : top->cases.condition;
   if (!nir_is_none(top->cases.condition)) {
      nir_end_if(f->b, NULL, 0, NULL);
      continue_after_region(f->t, top->header_region);
   }
   return begin_case(f, top, fell);
}

static const uint32_t *
begin_switch(flow *f, const uint32_t *w, uint32_t merge)
{
   spv_translator *t = f->t;
   const spv_id *selector = spv_value(t, w[1]);
   if (!merge || selector->type->kind != SPV_TYPE_INT)
      spv_fail(t, "OpSwitch needs an integer selector, and an OpSelectionMerge before it");

   nir_value value = selector->scalars[0];
   if (unlikely(t->checks))
      value = spv_require_defined(t, value, CHECK_EVENT_BAD_BRANCH, NULL);

   uint32_t count;
   spv_case *cases =
      spv_list_cases(t, function_frame(f)->function.function, w, value, merge, &count);
   for (uint32_t i = 0; i < count; i++) {
      if (i == 0 || cases[i].label != cases[i - 1].label)
         store_phis(f, f->label, cases[i].label);
   }

   frame *top = push_frame(f, FRAME_SWITCH, merge, merge);
   top->cases.selector = value;
   top->cases.covers_all = true;
   open_exit(f, &top->end);

   uint32_t kept = 0;
   nir_value is_empty = NIR_NONE;
   for (uint32_t i = 0; i < count; i++) {
      if (cases[i].label != merge)
         cases[kept++] = cases[i];
      else if (cases[i].is_default)
         top->cases.covers_all = false;
      else
         is_empty = match_cases(f, top, &cases[i], &cases[i + 1], is_empty);
   }
   if (!nir_is_none(is_empty))
      break_if(f, &top->end, is_empty);
   top->cases.next = cases;
   top->cases.end = cases + kept;
   return begin_case(f, top, NIR_NONE);
}

/* Returns the function's first label. */
static const uint32_t *
bind_parameters(spv_translator *t, const uint32_t *w, const uint32_t *call)
{
   unsigned next = 4, end = call ? spv_length(call) : 4;
   for (w += spv_length(w); spv_opcode(w) != SpvOpLabel; w += spv_length(w)) {
      spv_charge(t, 2);
      if (spv_opcode(w) == SpvOpFunctionEnd)
         spv_fail(t, "the function has no body");
      if (spv_opcode(w) != SpvOpFunctionParameter)
         continue;
      if (next == end)
         spv_fail(t, "the function has more parameters than it is given");

      const uint32_t *user = t->at;
      const spv_id *argument = spv_operand(t, call[next++]);
      t->at = w;
      spv_set_copy(t, w[2], argument);
      t->at = user;
   }
   if (next != end)
      spv_fail(t, "the function has fewer parameters than it is given");
   return w;
}

static const uint32_t *
begin_function(flow *f, uint32_t id, const uint32_t *call)
{
   spv_translator *t = f->t;
   spv_id *function = spv_peek(t, id);
   if (function->kind != SPV_ID_FUNCTION)
      spv_fail(t, "%s function, id %u, is not defined", call ? "the" : "the entry point's", id);
   if (function->function->active)
      spv_fail(t, "function %u is recursive, which Vulkan forbids", id);
   function->function->active = true;

   begin_region(t);
   const uint32_t *label = bind_parameters(t, t->words + function->word, call);
   frame *top = push_frame(f, FRAME_FUNCTION, 0, 0);
   top->function.call = call;
   top->function.function = function;
   top->function.caller_frame = f->function_frame;
   top->function.caller_label = f->label;
   top->function.caller_position = f->b->position;
   top->function.has_block = function->function->num_exits > 1 || (!call && t->has_kill);
   top->function.join = (spv_join){0};
   top->function.result = NULL;
   f->function_frame = f->frames.count - 1;
   if (top->function.has_block)
      open_exit(f, &top->end);
   return begin_block(f, label[1]);
}

static const uint32_t *
leave_function(flow *f, frame *function)
{
   if (function == top_frame(f))
      return NULL;
   if (!function->function.has_block)
      spv_fail(f->t, "the function's only exit is inside a construct");
   return leave(f, &function->end);
}

static const uint32_t *
return_value(flow *f, uint32_t id)
{
   frame *function = function_frame(f);
   const uint32_t *call = function->function.call;
   if (!call)
      spv_fail(f->t, "an entry point cannot return a value");
   if (function->function.has_block)
      spv_join_store(f->t, &function->function.join, current_call(f), call[1], id);
   else
      function->function.result = spv_operand(f->t, id);
   return leave_function(f, function);
}

/* The lanes are gone, so they may take any way on. Falling out of an arm is the cheapest, but is
 * right only if nothing that follows counts on the other arm having run.
 */
static const uint32_t *
terminate(flow *f, const uint32_t *w)
{
   spv_require_stage(f->t, SHADER_STAGE_FRAGMENT, spv_op_name(spv_opcode(w)));
   nir_terminate(f->b, nir_imm_bool(f->b, true));
   const frame *top = top_frame(f);
   if (top->kind == FRAME_IF && !top->selection.has_else)
      return NULL;
   return leave_function(f, &f->frames.data[0]);
}

static const uint32_t *
end_function(flow *f, frame *top)
{
   spv_translator *t = f->t;
   if (top->function.has_block)
      close_exit(f, &top->end);
   top->function.function->function->active = false;
   f->function_frame = top->function.caller_frame;
   f->label = top->function.caller_label;
   f->b->position = top->function.caller_position;
   f->frames.count--;

   const uint32_t *call = top->function.call;
   if (!call || f->b->unreachable)
      return NULL;
   t->at = call;
   if (top->function.result)
      spv_set_copy(t, call[2], top->function.result);
   else if (top->function.join.call)
      spv_join_load(t, &top->function.join, call[1], call[2]);
   else if (spv_type_of(t, call[1])->kind != SPV_TYPE_VOID)
      spv_translate_undef(t, call);
   return call + spv_length(call);
}

static const uint32_t *
end_arm(flow *f)
{
   frame *top = top_frame(f);
   switch (top->kind) {
   case FRAME_FUNCTION: return end_function(f, top);
   case FRAME_IF: return end_if_arm(f, top);
   case FRAME_LOOP: return end_loop_arm(f, top);
   case FRAME_SWITCH: return end_case(f, top);
   default: return pop_frame(f);
   }
}

static const uint32_t *
translate_block(flow *f, const uint32_t *w)
{
   spv_translator *t = f->t;
   for (uint32_t merge = 0;; w += spv_length(w)) {
      const uint32_t *start = w;
      w = spv_translate_straight(t, w);
      spv_charge(t, (uint32_t)(w - start) + spv_length(w));

      switch (spv_opcode(w)) {
      case SpvOpPhi: load_phi(f, w); break;
      case SpvOpLoopMerge: break;
      case SpvOpSelectionMerge:
         find_label(f, w[1]);
         merge = w[1];
         break;
      case SpvOpBranch: return branch(f, w[1]);
      case SpvOpBranchConditional: return branch_conditional(f, w, merge);
      case SpvOpSwitch: return begin_switch(f, w, merge);
      case SpvOpFunctionCall: return begin_function(f, w[3], w);
      case SpvOpReturn:
      case SpvOpUnreachable: return leave_function(f, function_frame(f));
      case SpvOpReturnValue: return return_value(f, w[1]);
      case SpvOpKill:
      case SpvOpTerminateInvocation: return terminate(f, w);
      default: spv_fail(t, "block %u has no terminator", f->label);
      }
   }
}

void
spv_translate_entry_function(spv_translator *t, uint32_t id)
{
   flow f = {.t = t, .b = t->b};
   const uint32_t *w = begin_function(&f, id, NULL);
   while (f.frames.count)
      w = w ? translate_block(&f, w) : end_arm(&f);
}
