/* dg2's memory messages, which go to the load/store cache. */
#include "compiler/nir/nir.h"
#include "intel/compiler/intel_send.h"

enum {
   OP_LOAD = 0,
   OP_STORE = 4,
   OP_FENCE = 31,
};

/* The other fields of a descriptor. */
enum {
   ADDRESS_32 = 2 << 7,
   ADDRESS_64 = 3 << 7,
   DATA_32 = 2 << 9,
   DATA_8_IN_32 = 4 << 9,
   DATA_16_IN_32 = 5 << 9,
   VECTOR_SHIFT = 12,
   TRANSPOSED = 1 << 15,
   BYPASSES_L1 = 2 << 17,
   BINDLESS_SURFACE = 1 << 29,
   SCRATCH_SURFACE = 2 << 29,

   SCOPE_WORKGROUP = 0 << 9,
   SCOPE_TILE = 2 << 9,
   FLUSH_EVICT = 1 << 12,
   FLUSH_NOTHING = 6 << 12, /* with 0, dg2 narrows a wide scope */
};

static const struct {
   uint8_t sfid;
   uint32_t addressing;
} spaces[] = {
   [INTEL_SPACE_BUFFER] = {INTEL_SFID_UGM, ADDRESS_32 | BINDLESS_SURFACE},
   [INTEL_SPACE_SHARED] = {INTEL_SFID_SLM, ADDRESS_32},
   [INTEL_SPACE_GLOBAL] = {INTEL_SFID_UGM, ADDRESS_64},
   [INTEL_SPACE_SCRATCH] = {INTEL_SFID_UGM, ADDRESS_32 | SCRATCH_SURFACE},
};

static uint32_t
describe_operation(const intel_memory_send *send)
{
   static const uint8_t atomics[] = {
      [NIR_ATOMIC_EXCHANGE] = 11,
      [NIR_ATOMIC_ADD] = 12,
      [NIR_ATOMIC_IMIN] = 14,
      [NIR_ATOMIC_IMAX] = 15,
      [NIR_ATOMIC_UMIN] = 16,
      [NIR_ATOMIC_UMAX] = 17,
      [NIR_ATOMIC_COMPARE_EXCHANGE] = 18,
      [NIR_ATOMIC_AND] = 24,
      [NIR_ATOMIC_OR] = 25,
      [NIR_ATOMIC_XOR] = 26,
   };
   bool reads = send->op == INTEL_MEMORY_LOAD;
   unsigned count = reads ? send->num_results : send->num_data;
   if (send->op == INTEL_MEMORY_ATOMIC)
      return atomics[send->atomic] | DATA_32;
   if (send->bytes < 4)
      return (reads ? OP_LOAD : OP_STORE) | (send->bytes == 1 ? DATA_8_IN_32 : DATA_16_IN_32);
   return (reads ? OP_LOAD : OP_STORE) | DATA_32 | (count - 1) << VECTOR_SHIFT;
}

void
intel_lower_lsc(intel_program *p, const intel_memory_send *send, intel_arg *results)
{
   intel_message m = {
      .how = {.predicate = send->predicate,
              .flag = send->flag,
              .function = spaces[send->space].sfid,
              .desc = spaces[send->space].addressing | describe_operation(send)},
      .surface = send->surface,
      .num_results = send->num_results,
      .has_effects = send->op != INTEL_MEMORY_LOAD || send->coherent,
   };
   if ((send->coherent || send->op == INTEL_MEMORY_ATOMIC) && send->space != INTEL_SPACE_SHARED) {
      m.how.desc |= BYPASSES_L1;
      p->needs_final_fence |= m.how.function == INTEL_SFID_UGM && !send->num_results;
   }
   if (send->space == INTEL_SPACE_GLOBAL)
      m.payloads[0].packing = INTEL_PACK_ADDRESS;
   intel_add_parts(&m.payloads[0], send->address, send->num_addresses);
   intel_add_parts(&m.payloads[1], send->data, send->num_data);
   intel_emit_message(p, &m, results);
}

static mir_operand
block_address(intel_program *p, const intel_block_send *send)
{
   intel_arg low = send->address[0];
   mir_operand address;
   if (intel_is_constant(low)) {
      address = intel_new_header(p, intel_ud(low.reg.value + send->offset), 1);
   } else {
      address = intel_new_grfs(p, 1);
      intel_instr how = {.op = INTEL_OP_ADD, .exec_size = 1, .no_mask = true};
      intel_emit(p, &how, intel_whole(address), (intel_arg[]){low, intel_ud(send->offset)}, 2);
   }
   if (send->space == INTEL_SPACE_GLOBAL)
      address = intel_set_header(p, address, 1, INTEL_OP_MOV, send->address[1], (intel_arg){0});
   return address;
}

static void
load_block(intel_program *p, const intel_block_send *send, intel_arg dst, bool has_effects)
{
   unsigned count = send->num_results, length = DIV_ROUND_UP(count, 8);
   unsigned vector = count <= 4 ? count - 1 : util_log2(count) + 1;
   mir_operand address = block_address(p, send);
   intel_instr how = {
      .exec_size = 1,
      .no_mask = true,
      .function = spaces[send->space].sfid,
      .desc = spaces[send->space].addressing | OP_LOAD | DATA_32 | TRANSPOSED |
              vector << VECTOR_SHIFT | INTEL_DESC_LENGTHS(1, length),
   };
   intel_emit_send(p, how, dst, intel_whole(address), (intel_arg){0}, send->surface, has_effects);
}

void
intel_lower_lsc_block(intel_program *p, const intel_block_send *send, intel_arg *results)
{
   mir_operand block = intel_new_grfs(p, DIV_ROUND_UP(send->num_results, 8));
   load_block(p, send, intel_whole(block), false);
   intel_split(p, block, results);
}

void
intel_fetch_lsc_block(intel_program *p, const intel_block_send *send, unsigned grf)
{
   load_block(p, send, intel_payload_grf(grf), true);
}

static void
fence(intel_program *p, intel_sfid sfid, uint32_t fields)
{
   intel_instr how = {.exec_size = 1,
                      .no_mask = true,
                      .function = sfid,
                      .desc = OP_FENCE | ADDRESS_32 | fields | INTEL_DESC_LENGTHS(1, 1)};
   intel_emit_send(p, how, intel_whole(intel_new_grfs(p, 1)), intel_payload_grf(0), (intel_arg){0},
                   (intel_surface){0}, true);
}

void
intel_lower_lsc_fence(intel_program *p, unsigned fences)
{
   if (fences & INTEL_FENCE_BUFFERS) {
      fence(p, INTEL_SFID_UGM,
            (fences & INTEL_FENCE_DEVICE_SCOPE ? SCOPE_TILE : SCOPE_WORKGROUP) |
               (fences & INTEL_FENCE_KEEPS_CACHE ? FLUSH_NOTHING : FLUSH_EVICT));
   }
   if (fences & INTEL_FENCE_IMAGES)
      fence(p, INTEL_SFID_TGM, SCOPE_TILE | FLUSH_EVICT);
   if (fences & INTEL_FENCE_SHARED) {
      /* Erratum 14014063774: this fence can overtake the thread's earlier messages. */
      intel_instr how = {
         .op = INTEL_OP_SYNC, .exec_size = 1, .no_mask = true, .function = INTEL_SYNC_ALLWR};
      intel_emit(p, &how, (intel_arg){0}, NULL, 0)->flags &= ~MIR_INSTR_PURE;
      fence(p, INTEL_SFID_SLM, SCOPE_WORKGROUP);
   }
}

static void
generate(intel_program *p, intel_op op, unsigned exec_size, intel_reg dst, intel_reg x, intel_reg y)
{
   intel_instr instr = {
      .op = op, .exec_size = (uint8_t)exec_size, .no_mask = true, .dst = dst, .src = {x, y}};
   util_vec_push(&p->job->arena, &p->code, instr);
}

/* Bytes of the register that all spills share. */
enum {
   SPILL_LANE_OFFSETS = 0, /* a byte for each lane: a block store would ignore the mask */
   SPILL_SURFACE = 16,
};

void
intel_prepare_lsc_spills(intel_program *p)
{
   unsigned shared = p->temp_grf * INTEL_GRF_BYTES;
   for (unsigned lane = 0; lane < p->bank_width; lane += 4)
      generate(p, INTEL_OP_MOV, 1, intel_grf(shared + SPILL_LANE_OFFSETS + lane, INTEL_TYPE_UD, 1),
               intel_imm(0x0c080400 + lane * 0x04040404, INTEL_TYPE_UD), (intel_reg){0});
   generate(p, INTEL_OP_AND, 1, intel_grf(shared + SPILL_SURFACE, INTEL_TYPE_UD, 1),
            intel_grf(INTEL_SCRATCH_WORD * 4, INTEL_TYPE_UD, 0),
            intel_imm(INTEL_SCRATCH_MASK, INTEL_TYPE_UD));
}

void
intel_generate_lsc_spill(intel_program *p, intel_instr send, bool is_fill, uint32_t offset)
{
   unsigned shared = p->temp_grf * INTEL_GRF_BYTES;
   intel_reg lanes = intel_grf(shared + SPILL_LANE_OFFSETS, INTEL_TYPE_UB, 1);
   intel_reg addresses = intel_grf(shared + INTEL_GRF_BYTES, INTEL_TYPE_UD, 1);
   generate(p, INTEL_OP_ADD, send.exec_size, addresses, lanes, intel_imm(offset, INTEL_TYPE_UD));

   send.src[2] = intel_grf(shared + SPILL_SURFACE, INTEL_TYPE_UD, 0);
   send.function = INTEL_SFID_UGM;
   send.ex_desc_in_a0 = true;
   send.src[0] = addresses;
   send.desc |= spaces[INTEL_SPACE_SCRATCH].addressing | (is_fill ? OP_LOAD : OP_STORE) | DATA_32 |
                INTEL_DESC_LENGTHS(send.exec_size / 8, 0);
   util_vec_push(&p->job->arena, &p->code, send);
}
