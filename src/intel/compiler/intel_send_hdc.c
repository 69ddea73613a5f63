/* tgl's memory messages, which go to the two data cache ports and the constant cache. */
#include "compiler/nir/nir.h"
#include "intel/compiler/intel_send.h"

enum {
   BTI_BINDLESS = 252,
   BTI_STATELESS = 253,
   BTI_SHARED = 254,
};

enum {
   DC0_BLOCK_READ = 0,
   DC0_DWORD_READ = 3,
   DC0_BYTE_READ = 4,
   DC0_FENCE = 7,
   DC0_BLOCK_WRITE = 8,
   DC0_DWORD_WRITE = 11,
   DC0_BYTE_WRITE = 12,
};

enum {
   DC1_UNTYPED_READ = 1,
   DC1_UNTYPED_ATOMIC = 2,
   DC1_TYPED_READ = 5,
   DC1_TYPED_ATOMIC = 6,
   DC1_UNTYPED_WRITE = 9,
   DC1_TYPED_WRITE = 13,
   DC1_A64_BYTE_READ = 16,
   DC1_A64_UNTYPED_READ = 17,
   DC1_A64_ATOMIC = 18,
   DC1_A64_UNTYPED_WRITE = 25,
   DC1_A64_BYTE_WRITE = 26,
};

#define CONTROL_SHIFT 8
#define RETURNS_DATA 0x20 /* in an atomic's or a fence's control */

static uint32_t
descriptor(unsigned type, unsigned control, unsigned bti)
{
   return type << 14 | control << CONTROL_SHIFT | bti;
}

static void
describe(intel_message *m, intel_sfid sfid, unsigned type, unsigned control)
{
   m->how.function = sfid;
   m->how.desc |= descriptor(type, control, 0);
}

static void
describe_atomic(const intel_program *p, const intel_memory_send *send, intel_message *m)
{
   static const uint8_t operations[] = {
      [NIR_ATOMIC_AND] = 1,   [NIR_ATOMIC_OR] = 2,
      [NIR_ATOMIC_XOR] = 3,   [NIR_ATOMIC_EXCHANGE] = 4,
      [NIR_ATOMIC_ADD] = 7,   [NIR_ATOMIC_IMAX] = 10,
      [NIR_ATOMIC_IMIN] = 11, [NIR_ATOMIC_UMAX] = 12,
      [NIR_ATOMIC_UMIN] = 13, [NIR_ATOMIC_COMPARE_EXCHANGE] = 14,
   };
   unsigned control = operations[send->atomic] | (send->num_results ? RETURNS_DATA : 0);
   if (send->space == INTEL_SPACE_IMAGE) {
      describe(m, INTEL_SFID_DC1, DC1_TYPED_ATOMIC, control);
   } else if (send->space == INTEL_SPACE_GLOBAL) {
      describe(m, INTEL_SFID_DC1, DC1_A64_ATOMIC, control);
      m->eight_lanes = true;
   } else {
      describe(m, INTEL_SFID_DC1, DC1_UNTYPED_ATOMIC, control | (p->bank_width == 8) << 4);
   }
}

static void
describe_transfer(const intel_program *p, const intel_memory_send *send, intel_message *m)
{
   bool reads = send->op == INTEL_MEMORY_LOAD, sixteen = p->bank_width == 16;
   unsigned unused_channels = 0xf << (reads ? send->num_results : send->num_data) & 0xf;
   unsigned untyped = unused_channels | (sixteen ? 1 : 2) << 4;
   unsigned element = util_log2(send->bytes) << 2;

   if (send->space == INTEL_SPACE_IMAGE)
      describe(m, INTEL_SFID_DC1, reads ? DC1_TYPED_READ : DC1_TYPED_WRITE,
               unused_channels | 1 << 4);
   else if (send->space == INTEL_SPACE_GLOBAL && send->bytes < 4)
      describe(m, INTEL_SFID_DC1, reads ? DC1_A64_BYTE_READ : DC1_A64_BYTE_WRITE,
               element | sixteen << 4);
   else if (send->space == INTEL_SPACE_GLOBAL)
      describe(m, INTEL_SFID_DC1, reads ? DC1_A64_UNTYPED_READ : DC1_A64_UNTYPED_WRITE, untyped);
   else if (send->bytes < 4)
      describe(m, INTEL_SFID_DC0, reads ? DC0_BYTE_READ : DC0_BYTE_WRITE, element | sixteen);
   else if (send->space == INTEL_SPACE_SCRATCH)
      describe(m, INTEL_SFID_DC0, reads ? DC0_DWORD_READ : DC0_DWORD_WRITE, 2 | sixteen);
   else
      describe(m, INTEL_SFID_DC1, reads ? DC1_UNTYPED_READ : DC1_UNTYPED_WRITE, untyped);
}

void
intel_lower_hdc(intel_program *p, const intel_memory_send *send, intel_arg *results)
{
   intel_message m = {
      .how = {.predicate = send->predicate, .flag = send->flag},
      .num_results = send->num_results,
      .has_effects = send->op != INTEL_MEMORY_LOAD || send->coherent,
   };
   intel_payload *addresses = &m.payloads[0];

   switch (send->space) {
   case INTEL_SPACE_IMAGE:
      m.eight_lanes = true;
      m.upper_desc = 1 << 4 << CONTROL_SHIFT;
      FALLTHROUGH;
   case INTEL_SPACE_BUFFER:
      m.how.desc = BTI_BINDLESS;
      m.surface = send->surface;
      break;
   case INTEL_SPACE_SHARED: m.how.desc = BTI_SHARED; break;
   case INTEL_SPACE_GLOBAL:
      m.how.desc = BTI_STATELESS;
      addresses->packing = INTEL_PACK_ADDRESS;
      break;
   case INTEL_SPACE_SCRATCH:
      m.how.desc = BTI_STATELESS | INTEL_DESC_HEADER;
      m.payloads[0] = (intel_payload){INTEL_PACK_HEADER, 1, {send->surface.base}};
      addresses = &m.payloads[1];
      break;
   }
   intel_add_parts(addresses, send->address, send->num_addresses);
   intel_add_parts(&m.payloads[1], send->data, send->num_data);

   if (send->op == INTEL_MEMORY_ATOMIC)
      describe_atomic(p, send, &m);
   else
      describe_transfer(p, send, &m);
   intel_emit_message(p, &m, results);
}

static unsigned
block_control(unsigned dwords)
{
   return dwords == 4 ? 0 : util_log2(dwords) - 1;
}

/* Only dword 2 of the header matters, and filling all eight takes one instruction. */
void
intel_lower_hdc_block(intel_program *p, const intel_block_send *send, intel_arg *results)
{
   intel_arg start = send->address[0];
   if (intel_is_constant(start)) {
      start = intel_ud((start.reg.value + send->offset) / 16);
   } else {
      if (send->offset)
         start = intel_alu2(p, INTEL_OP_ADD, INTEL_TYPE_UD, start, intel_ud(send->offset));
      start = intel_alu2(p, INTEL_OP_SHR, INTEL_TYPE_UD, start, intel_ud(4));
   }
   mir_operand header = intel_new_header(p, start, 8);

   unsigned length = DIV_ROUND_UP(send->num_results, 8);
   mir_operand block = intel_new_grfs(p, length);
   intel_instr how = {
      .exec_size = 8,
      .no_mask = true,
      .function = INTEL_SFID_CONSTANT_CACHE,
      .desc = descriptor(DC0_BLOCK_READ, block_control(send->num_results), BTI_BINDLESS) |
              INTEL_DESC_HEADER | INTEL_DESC_LENGTHS(1, length),
   };
   intel_emit_send(p, how, intel_whole(block), intel_whole(header), (intel_arg){0}, send->surface,
                   false);
   intel_split(p, block, results);
}

static void
fence(intel_program *p, unsigned bti)
{
   intel_instr how = {
      .exec_size = 1,
      .no_mask = true,
      .function = INTEL_SFID_DC0,
      .desc =
         descriptor(DC0_FENCE, RETURNS_DATA, bti) | INTEL_DESC_HEADER | INTEL_DESC_LENGTHS(1, 1),
   };
   intel_emit_send(p, how, intel_whole(intel_new_grfs(p, 1)), intel_payload_grf(0), (intel_arg){0},
                   (intel_surface){0}, true);
}

void
intel_lower_hdc_fence(intel_program *p, unsigned fences)
{
   if (fences & (INTEL_FENCE_BUFFERS | INTEL_FENCE_IMAGES))
      fence(p, 0);
   if (fences & INTEL_FENCE_SHARED)
      fence(p, BTI_SHARED);
}

static void
write_header(intel_program *p, unsigned word, unsigned count, intel_reg source)
{
   intel_instr move = {.op = INTEL_OP_MOV,
                       .exec_size = (uint8_t)count,
                       .no_mask = true,
                       .dst = intel_grf(p->temp_grf * INTEL_GRF_BYTES + 4 * word, INTEL_TYPE_UD, 1),
                       .src = {source}};
   util_vec_push(&p->job->arena, &p->code, move);
}

/* r0 names the thread's scratch space. */
void
intel_prepare_hdc_spills(intel_program *p)
{
   write_header(p, 0, 8, intel_grf(0, INTEL_TYPE_UD, 1));
}

/* A block write keeps to the enabled channels. A read does not, so it lands in a temporary. */
void
intel_generate_hdc_spill(intel_program *p, intel_instr send, bool is_fill, uint32_t offset)
{
   unsigned header = p->temp_grf * INTEL_GRF_BYTES;
   write_header(p, 2, 1, intel_imm(offset / 16, INTEL_TYPE_UD));

   send.function = INTEL_SFID_DC0;
   send.src[0] = intel_grf(header, INTEL_TYPE_UD, 0);
   send.desc |= descriptor(is_fill ? DC0_BLOCK_READ : DC0_BLOCK_WRITE,
                           block_control(send.exec_size), BTI_STATELESS) |
                INTEL_DESC_HEADER | INTEL_DESC_LENGTHS(1, 0);
   util_vec_push(&p->job->arena, &p->code, send);
   if (!is_fill)
      return;

   intel_reg block = intel_grf(header + INTEL_GRF_BYTES, INTEL_TYPE_UD, 1);
   util_vec_last(&p->code).dst = block;
   util_vec_push(&p->job->arena, &p->code,
                 (intel_instr){.op = INTEL_OP_MOV,
                               .exec_size = send.exec_size,
                               .group = send.group,
                               .predicate = send.predicate,
                               .flag = send.flag,
                               .invert = send.invert,
                               .dst = send.dst,
                               .src = {block}});
}
