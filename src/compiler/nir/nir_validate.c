/* Checks a shader against the rules in nir.h and nir_opcodes.py, in one walk.
 *
 * Each run of code between markers is a region, and regions form a tree. A value may be used in the
 * region that makes it and below. A merge hangs under the region before its construct, which gives
 * lexical scopes; or, while the shader has registers, under its immediate dominator.
 */
#include "compiler/nir/nir_validate.h"

#include <stdio.h>

#include "compiler/nir/nir_syntax.h"

typedef struct region {
   uint32_t parent, depth;
   uint32_t skip; /* a further ancestor, chosen so that any one is reached in logarithmic time */
} region;

typedef struct construct {
   uint32_t start, marker; /* the opening marker and the latest one */
   uint32_t outer_region;
   uint32_t dominator; /* of the edges into the merge so far */
   uint32_t num_edges, num_args;
} construct;

typedef struct validator {
   const nir_shader *shader;
   const nir_instr *instrs;
   const char *pass;
   uint32_t count, position;
   const nir_instr *instr;

   UTIL_VEC(region) regions;
   UTIL_VEC(construct) open;
   uint32_t *region_of; /* for a block, its place in `open` instead */
   uint32_t current;
   uint32_t merge, num_phis; /* the latest marker that phis follow */
   bool reachable;
} validator;

static _Noreturn PRINTFLIKE(2, 3) void fail(const validator *v, const char *format, ...)
{
   char rule[256];
   va_list args;
   va_start(args, format);
   (void)vsnprintf(rule, sizeof(rule), format, args);
   va_end(args);
   util_job_fail(v->shader->job, UTIL_ERROR_INTERNAL,
                 "invalid NIR after %s: instruction %u (%s.%u): %s", v->pass, v->position,
                 v->instr->op < NIR_OP_COUNT ? nir_op_infos[v->instr->op].name : "?",
                 v->instr->bit_size, rule);
}

#define REQUIRE(v, condition, ...) ((condition) ? (void)0 : fail(v, __VA_ARGS__))

static void
enter_region(validator *v, uint32_t parent)
{
   const region *regions = v->regions.data, *up = &regions[parent], *far = &regions[up->skip];
   bool equal_strides = up->depth - far->depth == far->depth - regions[far->skip].depth;
   region next = {parent, up->depth + 1, equal_strides ? far->skip : parent};
   util_vec_push(&v->shader->job->scratch, &v->regions, next);
   v->current = v->regions.count - 1;
}

static uint32_t
ancestor_at(const region *regions, uint32_t id, uint32_t depth)
{
   while (regions[id].depth > depth)
      id = regions[regions[id].skip].depth >= depth ? regions[id].skip : regions[id].parent;
   return id;
}

static uint32_t
common_ancestor(const region *regions, uint32_t x, uint32_t y)
{
   x = ancestor_at(regions, x, regions[y].depth);
   y = ancestor_at(regions, y, regions[x].depth);
   while (x != y) {
      bool skip = regions[x].skip != regions[y].skip;
      x = skip ? regions[x].skip : regions[x].parent;
      y = skip ? regions[y].skip : regions[y].parent;
   }
   return x;
}

/* Checks that a source can be read here, and returns its size. */
static unsigned
use(const validator *v, unsigned src)
{
   REQUIRE(v, src < v->instr->num_srcs, "source %u is missing", src);
   uint32_t id = nir_srcs(v->shader, v->instr)[src].id;
   REQUIRE(v, id != 0, "source %u is missing", src);
   REQUIRE(v, id < v->count, "source %u is no instruction", src);

   const nir_instr *def = &v->instrs[id];
   if (def->op == NIR_OP_CONST || def->op == NIR_OP_UNDEF)
      return def->bit_size;
   REQUIRE(v, id < v->position, "source %u is made later, by instruction %u", src, id);
   const char *name = nir_op_infos[def->op].name;
   REQUIRE(v, nir_op_infos[def->op].size, "source %u is instruction %u (%s), which has no result",
           src, id, name);

   uint32_t home = v->region_of[id];
   REQUIRE(v, ancestor_at(v->regions.data, v->current, v->regions.data[home].depth) == home,
           "source %u, instruction %u (%s), %s", src, id, name,
           v->shader->has_regs ? "does not dominate it" : "is out of scope");
   return def->bit_size;
}

static void
use_sized(const validator *v, unsigned src, unsigned size)
{
   unsigned actual = use(v, src);
   REQUIRE(v, actual == size, "source %u has %u bits, not %u", src, actual, size);
}

/* Sets of sizes are the sizes ORed together. */
enum {
   FLOATS = 16 | 32,
   INTEGERS = 8 | 16 | 32 | 64,
   SCALARS = 1 | INTEGERS,
};

typedef struct alu_sizes {
   unsigned source, result;
} alu_sizes;

static alu_sizes
sizes_of(unsigned op)
{
   switch (op) {
   case NIR_OP_F2I:
   case NIR_OP_F2U: return (alu_sizes){FLOATS, INTEGERS};
   case NIR_OP_I2F:
   case NIR_OP_U2F: return (alu_sizes){INTEGERS, FLOATS};
   case NIR_OP_B2I: return (alu_sizes){1, INTEGERS};
   case NIR_OP_B2F: return (alu_sizes){1, FLOATS};
   case NIR_OP_SELECT: return (alu_sizes){1, SCALARS};
   case NIR_OP_IAND:
   case NIR_OP_IOR:
   case NIR_OP_IXOR:
   case NIR_OP_INOT:
   case NIR_OP_IEQ:
   case NIR_OP_INE: return (alu_sizes){SCALARS, SCALARS};
   case NIR_OP_UBFE:
   case NIR_OP_IBFE:
   case NIR_OP_UDOT_4X8:
   case NIR_OP_SDOT_4X8:
   case NIR_OP_SUDOT_4X8:
   case NIR_OP_UDOT_2X16:
   case NIR_OP_SDOT_2X16: return (alu_sizes){32, 32};
   default: break;
   }
   unsigned sizes = nir_op_has(op, NIR_PROP_FLOAT) ? FLOATS : INTEGERS;
   return (alu_sizes){sizes, nir_op_infos[op].size == 1 ? 1 : sizes};
}

static void
check_alu(const validator *v)
{
   const nir_instr *instr = v->instr;
   alu_sizes sizes = sizes_of(instr->op);
   unsigned first = use(v, 0);
   REQUIRE(v, first & sizes.source, "it cannot read %u bits", first);
   REQUIRE(v, instr->bit_size & sizes.result, "it cannot give %u bits", instr->bit_size);

   bool counts = instr->op == NIR_OP_ISHL || instr->op == NIR_OP_ISHR || instr->op == NIR_OP_USHR ||
                 instr->op == NIR_OP_FLDEXP;
   unsigned others = counts ? 32 : instr->op == NIR_OP_SELECT ? instr->bit_size : first;
   for (unsigned i = 1; i < instr->num_srcs; i++)
      use_sized(v, i, others);
}

/* Returns how many sources say where the access goes. */
static unsigned
check_address(const validator *v)
{
   switch (v->instr->op) {
   case NIR_OP_LOAD_BUFFER:
   case NIR_OP_STORE_BUFFER:
   case NIR_OP_ATOMIC_BUFFER:
      use_sized(v, 0, NIR_HANDLE_BITS);
      use_sized(v, 1, 32);
      return 2;
   case NIR_OP_LOAD_GLOBAL:
   case NIR_OP_STORE_GLOBAL:
   case NIR_OP_ATOMIC_GLOBAL: use_sized(v, 0, 64); return 1;
   default: use_sized(v, 0, 32); return 1;
   }
}

static void
check_store(const validator *v)
{
   unsigned data = check_address(v), size = use(v, data);
   REQUIRE(v, size & INTEGERS, "it cannot store %u bits", size);
   REQUIRE(v, v->instr->num_srcs - data <= NIR_MAX_RESULTS, "it stores too many scalars");
   for (unsigned i = data + 1; i < v->instr->num_srcs; i++)
      use_sized(v, i, size);
}

static void
check_atomic(const validator *v)
{
   unsigned data = check_address(v);
   REQUIRE(v, v->instr->aux <= NIR_ATOMIC_COMPARE_EXCHANGE, "no such atomic operation");
   use_sized(v, data, v->instr->bit_size);
   if (v->instr->aux == NIR_ATOMIC_COMPARE_EXCHANGE)
      use_sized(v, data + 1, v->instr->bit_size);
   else
      REQUIRE(v, nir_is_none(nir_srcs(v->shader, v->instr)[data + 1]), "it compares nothing");
}

static void
check_reg(const validator *v, unsigned size)
{
   REQUIRE(v, v->shader->has_regs, "the shader does not have `has_regs`");
   REQUIRE(v, v->instr->imm < v->shader->reg_sizes.count, "no such register");
   REQUIRE(v, size == v->shader->reg_sizes.data[v->instr->imm], "the register has another size");
}

static void
check_var(const validator *v, unsigned size)
{
   REQUIRE(v, v->instr->imm < v->shader->vars.count, "no such array");
   const nir_var_info *var = &v->shader->vars.data[v->instr->imm];
   REQUIRE(v, size == var->bit_size, "the array's elements have another size");
   REQUIRE(v, v->instr->op == NIR_OP_LOAD_VAR || !var->constants, "the array is constant");
   use_sized(v, 0, 32);
}

static void
check_reduction(const validator *v)
{
   uint32_t op = v->instr->imm;
   REQUIRE(v,
           op < NIR_OP_COUNT && nir_op_has(op, NIR_PROP_COMMUTES) &&
              nir_op_infos[op].num_srcs == 2 && (use(v, 0) & sizes_of(op).source),
           "its opcode cannot combine such lanes");
   REQUIRE(v, !v->instr->aux || util_is_power_of_two(v->instr->aux),
           "the cluster size is no power of two");
}

/* Images and the opcodes of back ends may leave sources out. */
static void
check_other(const validator *v)
{
   const nir_instr *instr = v->instr;
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (!nir_is_none(nir_srcs(v->shader, instr)[i]))
         use(v, i);
   }
   if (nir_syntax_imm_is(instr->op, "image")) {
      REQUIRE(v, instr->num_srcs == NIR_IMAGE_SRC_COUNT, "it has %u sources", instr->num_srcs);
      use_sized(v, NIR_IMAGE_SRC_IMAGE, NIR_HANDLE_BITS);
   }
}

static void
check_sources(const validator *v)
{
   const nir_instr *instr = v->instr;
   switch (instr->op) {
   case NIR_OP_LOAD_REG: check_reg(v, instr->bit_size); break;
   case NIR_OP_STORE_REG: check_reg(v, use(v, 0)); break;
   case NIR_OP_LOAD_VAR: check_var(v, instr->bit_size); break;
   case NIR_OP_STORE_VAR: check_var(v, use(v, 1)); break;
   case NIR_OP_RESOURCE:
      REQUIRE(v, instr->imm < v->shader->resources.count, "no such resource");
      use_sized(v, 0, 32);
      break;
   case NIR_OP_LOAD_DESCRIPTOR:
      use_sized(v, 0, 64);
      use_sized(v, 1, 32);
      break;
   case NIR_OP_ROOT_DESCRIPTOR: use_sized(v, 0, 32); break;
   case NIR_OP_BUFFER_SIZE: use_sized(v, 0, NIR_HANDLE_BITS); break;
   case NIR_OP_LOAD_BUFFER:
   case NIR_OP_LOAD_GLOBAL:
   case NIR_OP_LOAD_SHARED:
   case NIR_OP_LOAD_SCRATCH:
   case NIR_OP_LOAD_CONSTANT:
   case NIR_OP_LOAD_ROOT:
      REQUIRE(v, instr->bit_size & INTEGERS, "it cannot load %u bits", instr->bit_size);
      check_address(v);
      break;
   case NIR_OP_STORE_BUFFER:
   case NIR_OP_STORE_GLOBAL:
   case NIR_OP_STORE_SHARED:
   case NIR_OP_STORE_SCRATCH: check_store(v); break;
   case NIR_OP_ATOMIC_BUFFER:
   case NIR_OP_ATOMIC_GLOBAL:
   case NIR_OP_ATOMIC_SHARED: check_atomic(v); break;
   case NIR_OP_STORE_OUTPUT: REQUIRE(v, use(v, 0) & FLOATS, "outputs have 16 or 32 bits"); break;
   case NIR_OP_LOAD_INTERPOLATED:
   case NIR_OP_COUNT_LANES_BELOW: use_sized(v, 0, 64); break;
   case NIR_OP_DEMOTE:
   case NIR_OP_TERMINATE:
   case NIR_OP_BALLOT:
   case NIR_OP_VOTE_ANY:
   case NIR_OP_VOTE_ALL: use_sized(v, 0, 1); break;
   case NIR_OP_READ_LANE:
   case NIR_OP_SHUFFLE: use_sized(v, 1, 32); break;
   case NIR_OP_REDUCE:
   case NIR_OP_INCLUSIVE_SCAN:
   case NIR_OP_EXCLUSIVE_SCAN: check_reduction(v); break;
   default: (nir_op_has(instr->op, NIR_PROP_ALU) ? check_alu : check_other)(v); break;
   }
}

static unsigned
expected_size(const validator *v)
{
   unsigned size = nir_op_infos[v->instr->op].size;
   switch (size) {
   case NIR_SIZE_LIKE_FIRST: return use(v, 0);
   case NIR_SIZE_LIKE_LAST: return use(v, v->instr->num_srcs - 1u);
   case NIR_SIZE_DOUBLE: return use(v, 0) * 2;
   case NIR_SIZE_HALF: return use(v, 0) / 2;
   case NIR_SIZE_GIVEN: return v->instr->bit_size;
   default: return size;
   }
}

static void
check_results(const validator *v)
{
   const nir_instr *instr = v->instr;
   unsigned size = expected_size(v);
   REQUIRE(v, instr->bit_size == size, "its result should have %u bits", size);
   if (!nir_op_infos[instr->op].size) {
      REQUIRE(v, instr->num_results == 0, "it has no results");
      return;
   }

   REQUIRE(v, util_is_power_of_two(size) && (size & (SCALARS | NIR_HANDLE_BITS)), "no such size");
   unsigned most = nir_op_has(instr->op, NIR_PROP_ALU) ? 1 : NIR_MAX_RESULTS;
   REQUIRE(v, instr->num_results >= 1 && instr->num_results <= most, "it has %u results",
           instr->num_results);
   for (unsigned i = 1; i < instr->num_results; i++) {
      REQUIRE(v,
              v->position + i < v->count && instr[i].op == NIR_OP_RESULT && instr[i].imm == i &&
                 instr[i].src[0].id == v->position && instr[i].bit_size == size,
              "result %u does not follow it", i);
   }
}

static void
check_source_list(const validator *v)
{
   const nir_instr *instr = v->instr;
   unsigned expected = nir_op_infos[instr->op].num_srcs;
   REQUIRE(v, expected == NIR_VARIADIC || instr->num_srcs == expected, "it has %u sources, not %u",
           instr->num_srcs, expected);
   if (instr->num_srcs > 3) {
      REQUIRE(v, (uint64_t)instr->src[0].id + instr->num_srcs <= v->shader->code.operands.count,
              "its sources lie outside the operand array");
   } else if (instr->op == NIR_OP_CONST) {
      REQUIRE(v, nir_const_bits(instr) <= util_mask(instr->bit_size), "it is not zero-extended");
   } else {
      for (unsigned i = instr->num_srcs; i < 3; i++)
         REQUIRE(v, nir_is_none(instr->src[i]), "unused source %u is not NIR_NONE", i);
   }
}

static uint32_t
follow_link(const validator *v, uint32_t from, unsigned op)
{
   uint32_t to = v->instrs[from].imm;
   REQUIRE(v, to < v->count && v->instrs[to].op == op, "a link does not lead to `%s`",
           nir_op_infos[op].name);
   return to;
}

/* Where a phi has become a nop, its arguments no longer matter. */
static void
add_edge(validator *v, construct *target, uint32_t merge, unsigned first)
{
   unsigned count = v->instr->num_srcs - first;
   REQUIRE(v, !target->num_edges || count == target->num_args,
           "it has %u arguments, but another edge has %u", count, target->num_args);
   for (unsigned k = 0; k < count; k++) {
      REQUIRE(v, merge + 1 + k < v->count, "argument %u has no phi", k);
      const nir_instr *phi = &v->instrs[merge + 1 + k];
      if (phi->op == NIR_OP_NOP)
         continue;
      REQUIRE(v, phi->op == NIR_OP_PHI, "argument %u has no phi", k);
      REQUIRE(v, phi->bit_size != NIR_HANDLE_BITS, "argument %u is a handle", k);
      use_sized(v, first + k, phi->bit_size);
   }

   target->dominator = target->num_edges++
                          ? common_ancestor(v->regions.data, target->dominator, v->current)
                          : v->current;
   target->num_args = count;
}

/* Ends the innermost construct's arm or body, which `opener` began, with an edge to `merge`. */
static construct *
end_arm(validator *v, unsigned opener, uint32_t merge)
{
   REQUIRE(v, v->open.count && v->instrs[util_vec_last(&v->open).marker].op == opener,
           "no `%s` is open", nir_op_infos[opener].name);
   construct *open = &util_vec_last(&v->open);
   REQUIRE(v, v->instrs[open->marker].imm == v->position, "`%s` does not link to it",
           nir_op_infos[opener].name);
   REQUIRE(v, v->reachable == !(v->instr->flags & NIR_FLAG_UNREACHABLE),
           "it is %sreachable, but flagged otherwise", v->reachable ? "" : "un");
   if (v->reachable)
      add_edge(v, open, merge, 0);
   else
      REQUIRE(v, v->instr->num_srcs == 0, "it is unreachable, but has arguments");
   return open;
}

static construct *
open_construct(validator *v)
{
   construct opened = {.start = v->position, .marker = v->position, .outer_region = v->current};
   v->region_of[v->position] = v->open.count;
   util_vec_push(&v->shader->job->scratch, &v->open, opened);
   enter_region(v, v->current);
   return &util_vec_last(&v->open);
}

static void
close_construct(validator *v, const construct *open)
{
   REQUIRE(v, v->instr->imm == open->start, "it does not link back to its start");
   v->reachable = open->num_edges && v->instr->op != NIR_OP_END_LOOP;
   v->merge = v->position;
   v->num_phis = v->reachable ? open->num_args : 0;
   enter_region(v, v->shader->has_regs && v->reachable ? open->dominator : open->outer_region);
   v->open.count--;
}

static void
check_break(validator *v)
{
   uint32_t block = follow_link(v, v->position, NIR_OP_BLOCK), place = v->region_of[block];
   REQUIRE(v, place < v->open.count && v->open.data[place].start == block,
           "its block does not enclose it");
   use_sized(v, 0, 1);
   add_edge(v, &v->open.data[place], follow_link(v, block, NIR_OP_END_BLOCK), 1);

   const nir_instr *condition = &v->instrs[nir_srcs(v->shader, v->instr)[0].id];
   v->reachable = condition->op != NIR_OP_CONST || !nir_const_bits(condition);
   enter_region(v, v->current);
}

static void
check_marker(validator *v)
{
   construct *open;
   switch (v->instr->op) {
   case NIR_OP_IF:
      use_sized(v, 0, 1);
      open_construct(v);
      break;
   case NIR_OP_BLOCK: open_construct(v); break;
   case NIR_OP_LOOP:
      add_edge(v, open_construct(v), v->position, 0);
      v->merge = v->position;
      v->num_phis = v->instr->num_srcs;
      break;
   case NIR_OP_ELSE:
      open = end_arm(v, NIR_OP_IF, follow_link(v, v->position, NIR_OP_END_IF));
      open->marker = v->position;
      v->reachable = true;
      enter_region(v, open->outer_region);
      break;
   case NIR_OP_END_IF: close_construct(v, end_arm(v, NIR_OP_ELSE, v->position)); break;
   case NIR_OP_END_BLOCK: close_construct(v, end_arm(v, NIR_OP_BLOCK, v->position)); break;
   case NIR_OP_END_LOOP:
      close_construct(v, end_arm(v, NIR_OP_LOOP, follow_link(v, v->position, NIR_OP_LOOP)));
      break;
   default: check_break(v); break;
   }
}

static bool
may_be_unreachable(unsigned op)
{
   return op == NIR_OP_CONST || op == NIR_OP_UNDEF || op == NIR_OP_ELSE || op == NIR_OP_END_IF ||
          op == NIR_OP_END_BLOCK || op == NIR_OP_END_LOOP;
}

static void
check_instr(validator *v)
{
   const nir_instr *instr = v->instr;
   REQUIRE(v, instr->op < NIR_OP_COUNT, "no such opcode");
   if (instr->op == NIR_OP_NOP)
      return;

   REQUIRE(v, v->position > 0, "the first instruction must be a nop");
   REQUIRE(v, v->reachable || may_be_unreachable(instr->op), "no lane can reach it");
   REQUIRE(v, v->shader->has_op[instr->op] || !nir_op_has(instr->op, NIR_PROP_EFFECT),
           "`has_op` does not list it");
   check_source_list(v);
   v->region_of[v->position] = v->current;

   if (instr->op == NIR_OP_RESULT) {
      REQUIRE(v,
              instr->imm < v->position && instr->src[0].id == v->position - instr->imm &&
                 instr->imm < v->instrs[instr->src[0].id].num_results,
              "it does not follow its instruction");
      return;
   }
   if (instr->op == NIR_OP_PHI) {
      REQUIRE(v, instr->imm < v->num_phis && nir_phi_marker(instr, v->position) == v->merge,
              "it does not match an argument of the marker before it");
   }
   check_results(v);
   if (nir_op_has(instr->op, NIR_PROP_CONTROL))
      check_marker(v);
   else
      check_sources(v);
}

void
nir_validate(const nir_shader *shader, const char *after_pass)
{
   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   validator v = {.shader = shader,
                  .instrs = shader->code.instrs.data,
                  .count = shader->code.instrs.count,
                  .pass = after_pass,
                  .reachable = true};
   if (v.count == 0)
      util_job_fail(shader->job, UTIL_ERROR_INTERNAL, "invalid NIR after %s: no code", after_pass);
   v.region_of = util_znew(scratch, uint32_t, v.count);
   util_vec_push(scratch, &v.regions, (region){0});

   for (uint32_t i = 0; i < v.count; i++) {
      v.position = i;
      v.instr = &v.instrs[i];
      check_instr(&v);
   }
   REQUIRE(&v, v.open.count == 0, "the construct at %u never ends", util_vec_last(&v.open).start);
   REQUIRE(&v, !shader->keeps_positions || shader->code.positions.count == v.count,
           "there are %u source positions", shader->code.positions.count);
   util_arena_restore(scratch, mark);
}
