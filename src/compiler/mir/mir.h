/* MIR: the machine IR that all back ends share, in SSA until registers are assigned.
 *
 * Blocks are in layout order: each comes after its predecessors, back edges aside, and a loop is
 * the blocks from its header to its last back edge. A block has logical edges, the path of one
 * lane, and linear edges, the path of the wave. Each register file lives on one of the two graphs.
 * A block that only the wave visits has no logical edges and touches no logical file.
 *
 * A block holds its phis, then any instructions marked MIR_INSTR_ENTRY, then its body, then any
 * marked MIR_INSTR_EXIT. Only entry and exit instructions change the lane mask for good, and they
 * use no logical file, so the allocator puts per-lane code between them. A block with several
 * linear successors ends in an exit instruction that defines nothing, its branch; any other has no
 * branch.
 *
 * No logical edge is critical. A linear edge may be: if the allocator needs code on one, it adds a
 * block marked MIR_BLOCK_ON_EDGE after all the others.
 *
 * Registers outside the files (a lane mask, a condition code) appear as MIR_OPERAND_REG. The
 * allocator ignores them, and the code that a back end makes of its copies and spills keeps them.
 */
#pragma once

#include "util/job.h"
#include "util/text.h"

#define MIR_MAX_FILES 4
#define MIR_MAX_FILE_REGS 256
#define MIR_MAX_REGS 1024
#define MIR_MAX_TEMP_SIZE 64

typedef struct mir_temp {
   uint32_t id; /* from 1 */
} mir_temp;

typedef struct mir_block_id {
   uint32_t index;
} mir_block_id;

typedef enum mir_graph {
   MIR_LOGICAL,
   MIR_LINEAR,
   MIR_GRAPH_COUNT,
} mir_graph;

typedef enum mir_operand_kind {
   MIR_OPERAND_UNDEF,
   MIR_OPERAND_TEMP,
   MIR_OPERAND_CONST, /* 32 bits, sign-extended if the operand is wider */
   MIR_OPERAND_REG,
} mir_operand_kind;

typedef enum mir_operand_flags {
   MIR_OPERAND_FIXED = 1 << 0, /* the temp must be at `reg` here */
   /* On the first definition and one source: they share their registers. */
   MIR_OPERAND_TIED = 1 << 1,
   MIR_OPERAND_EARLY = 1 << 2, /* a definition that overlaps no source */
   /* Set by liveness: a source's last use, or a definition that nothing reads. If an instruction
    * reads a temp twice, only one of the sources has it.
    */
   MIR_OPERAND_KILL = 1 << 3,
} mir_operand_flags;

typedef struct mir_operand {
   uint32_t value; /* a temp's id, or a constant */
   /* The first unit that the operand names, in a numbering that all files share. The allocator
    * fills it in, `offset` included.
    */
   uint32_t reg : 10;
   uint32_t size : 7;   /* in units of its file */
   uint32_t offset : 6; /* a source may name part of a temp */
   uint32_t file : 2;
   uint32_t kind : 2;  /* mir_operand_kind */
   uint32_t flags : 5; /* mir_operand_flags */
} mir_operand;

static_assert(sizeof(mir_operand) == 8, "operands are passed by value");

/* The sources of phis, copies and collects may be constants or undefined, and a logical file's may
 * come from a linear file.
 */
typedef enum mir_op {
   MIR_OP_PHI,     /* one source for each predecessor, on the graph of the definition's file */
   MIR_OP_INPUT,   /* first in the shader: fixed definitions of what the hardware supplies */
   MIR_OP_COPY,    /* definition i gets source i, all at once */
   MIR_OP_COLLECT, /* one definition, made of the sources end to end */
   MIR_OP_SPLIT,   /* one source, cut into the definitions */
   MIR_OP_SPILL,   /* stores its source from slot imm[0] of its file on; a slot is one unit */
   MIR_OP_FILL,    /* loads it again */
   MIR_OP_FIRST_TARGET,
} mir_op;

typedef enum mir_instr_flags {
   MIR_INSTR_ENTRY = 1 << 0,
   MIR_INSTR_EXIT = 1 << 1,
   /* It does nothing but write its definitions, so liveness drops it if they are all unread. A
    * register outside the files counts as read only within the block.
    */
   MIR_INSTR_PURE = 1 << 2,
   /* What it writes to a linear file depends on the lane mask; see mir_look_through. */
   MIR_INSTR_READS_MASK = 1 << 3,
   /* Set by liveness: a later instruction reads a register outside the files that it writes. */
   MIR_INSTR_FEEDS_REG = 1 << 14,
   MIR_INSTR_HOISTED = 1 << 15, /* set by the scheduler */
} mir_instr_flags;

typedef struct mir_instr {
   uint16_t op;    /* mir_op, or the target's opcode */
   uint16_t flags; /* mir_instr_flags */
   uint16_t num_defs, num_srcs;
   uint32_t imm[2];        /* the target's: modifiers, offsets, cache bits */
   uint32_t mask_epoch;    /* two instructions of one epoch run under the same lane mask */
   uint32_t position;      /* of the NIR instruction that it came from */
   mir_operand operands[]; /* definitions, then sources */
} mir_instr;

typedef enum mir_block_flags {
   MIR_BLOCK_LOOP_HEADER = 1 << 0, /* its first predecessor is outside the loop */
   MIR_BLOCK_ON_EDGE = 1 << 1,
} mir_block_flags;

typedef UTIL_VEC(mir_instr *) mir_instr_vec;
typedef UTIL_VEC(mir_block_id) mir_block_vec;

typedef struct mir_block {
   mir_instr_vec instrs;
   mir_block_vec preds[MIR_GRAPH_COUNT], succs[MIR_GRAPH_COUNT];
   uint16_t flags; /* mir_block_flags */
   uint16_t loop_depth;
} mir_block;

typedef struct mir_file {
   const char *prefix; /* for printing */
   mir_graph graph;
   uint16_t first_reg, num_regs;
   /* A temp of n units is aligned to n rounded up to a power of two, or to this if it is less. */
   uint8_t max_alignment;
} mir_file;

typedef struct mir_target {
   mir_file files[MIR_MAX_FILES];
   unsigned num_files;
   const char *(*op_name)(unsigned op);
} mir_target;

typedef struct mir_temp_info {
   mir_instr *def;
   uint8_t file, size;
} mir_temp_info;

typedef struct mir_shader {
   util_job *job;
   const mir_target *target;
   UTIL_VEC(mir_block) blocks;
   UTIL_VEC(mir_temp_info) temps;
   /* A temp that is best kept at this unit of its file, though it need not be. */
   struct {
      mir_temp temp;
      unsigned unit;
   } hint;

   /* Results of allocation, for each file. */
   struct {
      uint32_t high_water; /* the units used */
      uint32_t spill_slots, spills, fills;
   } files[MIR_MAX_FILES];
   uint32_t splits;
   bool assigned; /* operands have their registers, and the shader is out of SSA */
} mir_shader;

static inline mir_operand *
mir_defs(mir_instr *instr)
{
   return instr->operands;
}

static inline mir_operand *
mir_srcs(mir_instr *instr)
{
   return instr->operands + instr->num_defs;
}

static inline mir_block *
mir_get_block(const mir_shader *shader, mir_block_id id)
{
   return &shader->blocks.data[id.index];
}

static inline mir_operand
mir_const(uint32_t value, unsigned size)
{
   return (mir_operand){.value = value, .size = size, .kind = MIR_OPERAND_CONST};
}

static inline mir_operand
mir_undef(unsigned size)
{
   return (mir_operand){.size = size, .kind = MIR_OPERAND_UNDEF};
}

static inline mir_operand
mir_reg(unsigned reg, unsigned size)
{
   return (mir_operand){.reg = reg, .size = size, .kind = MIR_OPERAND_REG};
}

static inline mir_operand
mir_part(mir_operand temp, unsigned offset, unsigned size)
{
   temp.offset += offset;
   temp.size = size;
   return temp;
}

static inline unsigned
mir_alignment(const mir_file *file, unsigned size)
{
   unsigned alignment = size == 1 ? 1 : 2u << util_log2(size - 1);
   return MIN2(alignment, file->max_alignment);
}

mir_shader *mir_shader_create(util_job *job, const mir_target *target);
mir_block_id mir_add_block(mir_shader *shader, unsigned loop_depth);
void mir_add_edge(mir_shader *shader, mir_graph graph, mir_block_id from, mir_block_id to);

/* Returns an operand that names the whole of a new temp. */
static inline mir_operand
mir_new_temp(mir_shader *shader, unsigned file, unsigned size)
{
   uint32_t id = shader->temps.count;
   util_vec_push(&shader->job->arena, &shader->temps,
                 (mir_temp_info){.file = (uint8_t)file, .size = (uint8_t)size});
   return (mir_operand){.value = id, .size = size, .file = file, .kind = MIR_OPERAND_TEMP};
}

/* The operands are left for the caller to fill. */
static inline mir_instr *
mir_new_instr(mir_shader *shader, unsigned op, unsigned num_defs, unsigned num_srcs)
{
   size_t size = sizeof(mir_instr) + (num_defs + num_srcs) * sizeof(mir_operand);
   mir_instr *instr = util_alloc(&shader->job->arena, size);
   *instr = (mir_instr){
      .op = (uint16_t)op, .num_defs = (uint16_t)num_defs, .num_srcs = (uint16_t)num_srcs};
   return instr;
}

/* Its definitions must have been filled. */
static inline void
mir_append(mir_shader *shader, mir_block_id block, mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_defs; i++) {
      if (instr->operands[i].kind == MIR_OPERAND_TEMP)
         shader->temps.data[instr->operands[i].value].def = instr;
   }
   util_vec_push(&shader->job->arena, &mir_get_block(shader, block)->instrs, instr);
}

/* The instruction that defines a source, for combining it with a user in `mask_epoch`. NULL if
 * there is none, or if it read a lane mask that may since have changed.
 */
static inline mir_instr *
mir_look_through(const mir_shader *shader, mir_operand src, uint32_t mask_epoch)
{
   mir_instr *def = src.kind == MIR_OPERAND_TEMP ? shader->temps.data[src.value].def : NULL;
   if (def && (def->flags & MIR_INSTR_READS_MASK) && def->mask_epoch != mask_epoch)
      return NULL;
   return def;
}
