/* Decodes MUBUF, MTBUF, GLOBAL and SCRATCH, which mostly share their opcodes. */
#include "amd/sim/vmem.h"

#define BUFFER_GL0_INV 0x71
#define BUFFER_GL1_INV 0x72
#define BUFFER_D16 0x80
#define NO_ADDRESS 0x7f /* as a scratch instruction's SGPR */

enum {
   SEGMENT_SCRATCH = 1,
   SEGMENT_GLOBAL = 2
};

typedef struct vmem_op {
   const char *names[4]; /* in the order of vmem_space's bits */
   uint8_t spaces;
   memory_operation operation;
   bool adds_lane;
} vmem_op;

#define EVERY_SPACE (SPACE_BUFFER | SPACE_GLOBAL | SPACE_SCRATCH)

/* clang-format off */
#define NAMES(name) {"buffer_" name, "tbuffer_" name, "global_" name, "scratch_" name}
#define LOAD(name, size, ...) \
   {NAMES("load_" name), EVERY_SPACE, {MEMORY_LOAD, size, __VA_ARGS__}}
#define STORE(name, size, half) {NAMES("store_" name), EVERY_SPACE, {MEMORY_STORE, size, half}}
#define FORMATTED(name, direction, components, half) \
   {NAMES(name), SPACE_BUFFER | SPACE_TYPED_BUFFER, {direction, components, half, .formatted = true}}
#define ALL_FORMATTED(opcode, name, direction, half) \
   [opcode] = FORMATTED(name "_x", direction, 1, half), \
   [(opcode) + 1] = FORMATTED(name "_xy", direction, 2, half), \
   [(opcode) + 2] = FORMATTED(name "_xyz", direction, 3, half), \
   [(opcode) + 3] = FORMATTED(name "_xyzw", direction, 4, half)
#define ATOMIC(name, size, which) \
   {NAMES("atomic_" name), SPACE_BUFFER | SPACE_GLOBAL, {MEMORY_ATOMIC, size, .atomic = (which)}}
#define ATOMICS(opcode, name, which) \
   [opcode] = ATOMIC(name, 4, which), [(opcode) + 0x20] = ATOMIC(name "_x2", 8, which)
/* clang-format on */

static const vmem_op vmem_ops[256] = {
   ALL_FORMATTED(0x00, "load_format", MEMORY_LOAD, WHOLE_REGISTER),
   ALL_FORMATTED(0x04, "store_format", MEMORY_STORE, WHOLE_REGISTER),
   ALL_FORMATTED(0x80, "load_format_d16", MEMORY_LOAD, LOW_HALF),
   ALL_FORMATTED(0x84, "store_format_d16", MEMORY_STORE, LOW_HALF),
   [0x26] = FORMATTED("load_format_d16_hi_x", MEMORY_LOAD, 1, HIGH_HALF),
   [0x27] = FORMATTED("store_format_d16_hi_x", MEMORY_STORE, 1, HIGH_HALF),

   [0x08] = LOAD("ubyte", 1, WHOLE_REGISTER),
   [0x09] = LOAD("sbyte", 1, .sign_extend = true),
   [0x0a] = LOAD("ushort", 2, WHOLE_REGISTER),
   [0x0b] = LOAD("sshort", 2, .sign_extend = true),
   [0x0c] = LOAD("dword", 4, WHOLE_REGISTER),
   [0x0d] = LOAD("dwordx2", 8, WHOLE_REGISTER),
   [0x0e] = LOAD("dwordx4", 16, WHOLE_REGISTER),
   [0x0f] = LOAD("dwordx3", 12, WHOLE_REGISTER),
   [0x20] = LOAD("ubyte_d16", 1, LOW_HALF),
   [0x21] = LOAD("ubyte_d16_hi", 1, HIGH_HALF),
   [0x22] = LOAD("sbyte_d16", 1, LOW_HALF, .sign_extend = true),
   [0x23] = LOAD("sbyte_d16_hi", 1, HIGH_HALF, .sign_extend = true),
   [0x24] = LOAD("short_d16", 2, LOW_HALF),
   [0x25] = LOAD("short_d16_hi", 2, HIGH_HALF),
   [0x16] = {NAMES("load_dword_addtid"), SPACE_GLOBAL, {MEMORY_LOAD, 4}, true},

   [0x18] = STORE("byte", 1, WHOLE_REGISTER),
   [0x19] = STORE("byte_d16_hi", 1, HIGH_HALF),
   [0x1a] = STORE("short", 2, WHOLE_REGISTER),
   [0x1b] = STORE("short_d16_hi", 2, HIGH_HALF),
   [0x1c] = STORE("dword", 4, WHOLE_REGISTER),
   [0x1d] = STORE("dwordx2", 8, WHOLE_REGISTER),
   [0x1e] = STORE("dwordx4", 16, WHOLE_REGISTER),
   [0x1f] = STORE("dwordx3", 12, WHOLE_REGISTER),
   [0x17] = {NAMES("store_dword_addtid"), SPACE_GLOBAL, {MEMORY_STORE, 4}, true},

   ATOMICS(0x30, "swap", ATOMIC_SWAP),
   ATOMICS(0x31, "cmpswap", ATOMIC_COMPARE_SWAP),
   ATOMICS(0x32, "add", ATOMIC_ADD),
   ATOMICS(0x33, "sub", ATOMIC_SUB),
   [0x34] = ATOMIC("csub", 4, ATOMIC_CLAMPED_SUB),
   ATOMICS(0x35, "smin", ATOMIC_SMIN),
   ATOMICS(0x36, "umin", ATOMIC_UMIN),
   ATOMICS(0x37, "smax", ATOMIC_SMAX),
   ATOMICS(0x38, "umax", ATOMIC_UMAX),
   ATOMICS(0x39, "and", ATOMIC_AND),
   ATOMICS(0x3a, "or", ATOMIC_OR),
   ATOMICS(0x3b, "xor", ATOMIC_XOR),
   ATOMICS(0x3c, "inc", ATOMIC_INCREMENT),
   ATOMICS(0x3d, "dec", ATOMIC_DECREMENT),
   ATOMICS(0x3e, "fcmpswap", ATOMIC_FCOMPARE_SWAP),
   ATOMICS(0x3f, "fmin", ATOMIC_FMIN),
   ATOMICS(0x40, "fmax", ATOMIC_FMAX),
};

typedef struct vmem_fields {
   vmem_space space;
   unsigned opcode, data, dst;
   bool glc, dlc;
} vmem_fields;

static void
decode_data(amdsim_wave *wave, amdsim_instr *instr, vmem_fields fields)
{
   const vmem_op *op = &vmem_ops[fields.opcode];
   if (!(op->spaces & fields.space))
      amdsim_unknown_opcode(wave, instr->name, fields.opcode);

   const memory_operation *operation = &op->operation;
   instr->name = op->names[util_log2(fields.space)];
   instr->execute = amdsim_execute_vmem;
   instr->memory = *operation;
   instr->vmem.space = (uint8_t)fields.space;
   instr->vmem.adds_lane = op->adds_lane;
   instr->vmem.coherent = fields.glc;

   unsigned bytes = operation->size * (!operation->formatted ? 1 : operation->half ? 2 : 4);
   unsigned dwords = DIV_ROUND_UP(bytes, 4);
   if (operation->direction == MEMORY_LOAD || (operation->direction == MEMORY_ATOMIC && fields.glc))
      instr->dst = amdsim_vgprs(fields.dst, dwords);
   if (operation->direction == MEMORY_LOAD)
      return;

   if (fields.dlc)
      amdsim_fault(wave, "sets DLC, which only loads may");
   instr->src[VMEM_DATA] =
      amdsim_vgprs(fields.data, amdsim_atomic_takes_two(operation->atomic) ? 2 * dwords : dwords);
}

static void
decode_buffer(amdsim_wave *wave, amdsim_instr *instr, vmem_space space, unsigned opcode)
{
   const uint32_t *words = instr->words;
   unsigned data = sim_bits(words[1], 8, 8);
   bool glc = sim_bits(words[0], 14, 1), dlc = sim_bits(words[0], 15, 1);
   decode_data(wave, instr, (vmem_fields){space, opcode, data, data, glc, dlc});
   if (sim_bits(words[1], 23, 1) || (space == SPACE_BUFFER && sim_bits(words[0], 16, 1)))
      amdsim_fault(wave, "sets TFE or LDS, which are not simulated");

   vmem_controls *controls = &instr->vmem;
   controls->has_offset = sim_bits(words[0], 12, 1);
   controls->has_index = sim_bits(words[0], 13, 1);
   instr->immediate = (int32_t)sim_bits(words[0], 0, 12);
   instr->src[VMEM_ADDRESS] =
      amdsim_vgprs(sim_bits(words[1], 0, 8), controls->has_offset + controls->has_index);
   instr->src[VMEM_BASE] = amdsim_decode_sgprs(wave, sim_bits(words[1], 16, 5) * 4, 4);
   instr->src[VMEM_OFFSET] = amdsim_decode_scalar_offset(wave, instr, sim_bits(words[1], 24, 8));
}

static void
invalidate_cache(amdsim_wave *wave, const amdsim_instr *instr)
{
}

void
amdsim_decode_mubuf(amdsim_wave *wave, amdsim_instr *instr)
{
   unsigned opcode = sim_bits(instr->words[0], 18, 8);
   if (opcode == BUFFER_GL0_INV || opcode == BUFFER_GL1_INV) {
      instr->name = opcode == BUFFER_GL0_INV ? "buffer_gl0_inv" : "buffer_gl1_inv";
      instr->execute = invalidate_cache;
   } else {
      decode_buffer(wave, instr, SPACE_BUFFER, opcode);
   }
}

void
amdsim_decode_mtbuf(amdsim_wave *wave, amdsim_instr *instr)
{
   unsigned opcode =
      sim_bits(instr->words[0], 16, 3) + sim_bits(instr->words[1], 21, 1) * BUFFER_D16;
   decode_buffer(wave, instr, SPACE_TYPED_BUFFER, opcode);
   instr->vmem.format = (uint8_t)sim_bits(instr->words[0], 19, 7);
}

void
amdsim_decode_flat(amdsim_wave *wave, amdsim_instr *instr)
{
   const uint32_t *words = instr->words;
   unsigned segment = sim_bits(words[0], 14, 2);
   if (segment != SEGMENT_SCRATCH && segment != SEGMENT_GLOBAL)
      amdsim_fault(wave, "uses generic addresses, which are not simulated");
   if (sim_bits(words[0], 13, 1))
      amdsim_fault(wave, "sets LDS, which is not simulated");

   vmem_fields fields = {
      .space = segment == SEGMENT_GLOBAL ? SPACE_GLOBAL : SPACE_SCRATCH,
      .opcode = sim_bits(words[0], 18, 7),
      .data = sim_bits(words[1], 8, 8),
      .dst = sim_bits(words[1], 24, 8),
      .glc = sim_bits(words[0], 16, 1),
      .dlc = sim_bits(words[0], 12, 1),
   };
   decode_data(wave, instr, fields);
   instr->immediate = (int32_t)util_sign_extend(words[0], 12);

   unsigned vgpr = sim_bits(words[1], 0, 8), sgpr = sim_bits(words[1], 16, 7);
   if (fields.space == SPACE_GLOBAL) {
      instr->src[VMEM_BASE] = amdsim_decode_sgprs(wave, sgpr, 2);
      if (!instr->vmem.adds_lane)
         instr->src[VMEM_ADDRESS] = amdsim_vgprs(vgpr, sgpr == REG_NULL ? 2 : 1);
   } else if (sgpr == REG_NULL) {
      instr->src[VMEM_ADDRESS] = amdsim_vgprs(vgpr, 1);
   } else if (sgpr != NO_ADDRESS) {
      instr->src[VMEM_BASE] = amdsim_decode_sgprs(wave, sgpr, 1);
   }
}
