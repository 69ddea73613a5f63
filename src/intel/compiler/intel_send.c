/* From a message's parts to payload registers, and from its result to values. */
#include "intel/compiler/intel_send.h"

#define MAX_PAYLOAD_GRFS (MIR_MAX_TEMP_SIZE * 4 / INTEL_GRF_BYTES) /* in the uniform file */

void
intel_add_parts(intel_payload *payload, const intel_arg *parts, unsigned count)
{
   assert(payload->count + count <= INTEL_MAX_PARAMETERS);
   for (unsigned i = 0; i < count; i++)
      payload->parts[payload->count++] = parts[i];
}

void
intel_emit_send(intel_program *p, intel_instr how, intel_arg dst, intel_arg first, intel_arg second,
                intel_surface surface, bool has_effects)
{
   how.op = how.op ? how.op : INTEL_OP_SEND;
   how.ex_desc_in_a0 = intel_is_given(surface.base);
   how.ex_desc += surface.offset;
   intel_arg srcs[3] = {first, second, surface.base};
   mir_instr *instr = intel_emit(p, &how, dst, srcs, how.ex_desc_in_a0 ? 3 : 2);
   if (!has_effects)
      instr->flags |= MIR_INSTR_PURE;
}

mir_operand
intel_new_header(intel_program *p, intel_arg fill, unsigned count)
{
   mir_operand header = intel_new_grfs(p, 1);
   intel_instr how = {.op = INTEL_OP_MOV, .exec_size = (uint8_t)count, .no_mask = true};
   intel_emit(p, &how, intel_region(header, 0, INTEL_TYPE_UD, 1), &fill, 1);
   return header;
}

mir_operand
intel_set_header(intel_program *p, mir_operand header, unsigned word, intel_op op, intel_arg x,
                 intel_arg y)
{
   intel_instr how = {.op = op, .exec_size = 1, .no_mask = true};
   return intel_emit_update(p, &how, intel_region(header, word * 4, INTEL_TYPE_UD, 1),
                            (intel_arg[]){x, y}, intel_op_infos[op].num_srcs);
}

mir_operand
intel_copy_r0(intel_program *p)
{
   return intel_new_header(p, intel_fixed(intel_grf(0, INTEL_TYPE_UD, 1)), 8);
}

/* Fills a temp by several moves, of which the first defines it. */
typedef struct filler {
   mir_operand temp;
   bool started;
} filler;

static void
fill(intel_program *p, filler *f, const intel_instr *how, intel_reg place, intel_arg source)
{
   intel_arg dst = {f->temp, place};
   if (f->started)
      f->temp = intel_emit_update(p, how, dst, &source, 1);
   else
      intel_emit(p, how, dst, &source, 1);
   f->started = true;
}

/* What the eight lanes from `group` on read of a value. */
static intel_arg
lanes_from(intel_arg x, unsigned group)
{
   unsigned skipped = intel_is_in_lanes(x) ? group % 16 : group;
   if (!intel_is_constant(x))
      x.reg.value += skipped * x.reg.vstride * intel_type_size(x.reg.type);
   return x;
}

static void
fill_lanes(intel_program *p, filler *f, unsigned group, intel_arg source)
{
   intel_instr how = {.op = INTEL_OP_MOV, .exec_size = 8, .group = (uint8_t)group};
   fill(p, f, &how, intel_grf(group % 16 * 4, INTEL_TYPE_UD, 1), source);
}

intel_arg
intel_gather_groups(intel_program *p, intel_arg first, unsigned spacing)
{
   filler f = {mir_new_temp(p->mir, INTEL_FILE_LANE, 1)};
   for (unsigned group = 0; group < p->width; group += 8, first.reg.value += spacing)
      fill_lanes(p, &f, group, first);
   return intel_unit(f.temp, 0, INTEL_TYPE_UD);
}

static unsigned
payload_length(const intel_payload *payload, unsigned lanes)
{
   bool by_lanes = payload->packing == INTEL_PACK_DWORDS || payload->packing == INTEL_PACK_ADDRESS;
   return by_lanes ? payload->count * lanes / 8 : payload->count;
}

/* A payload in the uniform file, for the lanes of `send`: eight, or with no size all. */
static intel_arg
pack_apart(intel_program *p, const intel_payload *payload, const intel_instr *send)
{
   bool is_address = payload->packing == INTEL_PACK_ADDRESS;
   intel_type type = payload->packing == INTEL_PACK_WORDS ? INTEL_TYPE_UW : INTEL_TYPE_UD;
   unsigned lanes = send->exec_size ? send->exec_size : p->width;
   uint8_t step = type == INTEL_TYPE_UW ? (uint8_t)lanes : 8;
   assert(is_address || lanes == step);

   filler f = {intel_new_grfs(p, payload_length(payload, lanes))};
   for (unsigned lane = 0; lane < lanes; lane += step) {
      intel_instr how = {
         .op = INTEL_OP_MOV, .exec_size = step, .group = (uint8_t)(send->group + lane)};
      for (unsigned i = 0; i < payload->count; i++) {
         intel_reg where = is_address ? intel_grf(lane * 8 + i * 4, type, 2)
                                      : intel_grf(i * INTEL_GRF_BYTES, type, 1);
         intel_arg part = lanes_from(payload->parts[i], how.group);
         fill(p, &f, &how, where, type == INTEL_TYPE_UW ? intel_retype(part, type) : part);
      }
   }
   return intel_region(f.temp, 0, INTEL_TYPE_UD, 1);
}

static intel_arg
pack(intel_program *p, const intel_payload *payload, const intel_instr *how)
{
   if (!payload->count)
      return (intel_arg){0};
   if (payload->packing == INTEL_PACK_HEADER)
      return payload->parts[0];
   if (payload->packing != INTEL_PACK_DWORDS || how->exec_size)
      return pack_apart(p, payload, how);
   return intel_region(intel_collect(p, payload->parts, payload->count), 0, INTEL_TYPE_UD, 1);
}

static void
send_packed(intel_program *p, const intel_message *m, intel_instr how, intel_arg dst)
{
   unsigned lanes = how.exec_size ? how.exec_size : p->bank_width;
   intel_arg first = pack(p, &m->payloads[0], &how);
   if (m->payloads[0].count > 1 && m->payloads[1].count > 1)
      p->collect = NULL;
   intel_arg second = pack(p, &m->payloads[1], &how);
   /* The two payloads may not share a register. */
   if (second.temp.kind == MIR_OPERAND_TEMP && second.temp.value == first.temp.value) {
      assert(m->payloads[0].count == 1 || m->payloads[1].count == 1);
      intel_arg *single = m->payloads[1].count == 1 ? &second : &first;
      *single = intel_alu1(p, INTEL_OP_MOV, INTEL_TYPE_UD, *single);
   }

   if (how.eot)
      p->last_payload = intel_is_in_lanes(second) ? second.temp : first.temp;
   how.desc |=
      INTEL_DESC_LENGTHS(payload_length(&m->payloads[0], lanes), m->num_results * lanes / 8);
   how.ex_desc |= INTEL_EX_DESC_LENGTH(payload_length(&m->payloads[1], lanes));
   intel_emit_send(p, how, dst, first, second, m->surface, m->has_effects);
}

/* Gradients can need more registers than a temp has. The sampler sees the two payloads joined, so
 * the first parameters may follow the header.
 */
static intel_message
shift_to_header(intel_program *p, const intel_message *m, unsigned group)
{
   assert(m->payloads[0].packing == INTEL_PACK_HEADER);
   unsigned moved = m->payloads[1].count - MAX_PAYLOAD_GRFS;
   filler f = {intel_new_grfs(p, 1 + moved)};
   intel_instr how = {.op = INTEL_OP_MOV, .exec_size = 8, .no_mask = true};
   intel_arg header = m->payloads[0].parts[0];
   header.reg = intel_grf(header.reg.value, INTEL_TYPE_UD, 1);
   fill(p, &f, &how, intel_grf(0, INTEL_TYPE_UD, 1), header);

   how = (intel_instr){.op = INTEL_OP_MOV, .exec_size = 8, .group = (uint8_t)group};
   for (unsigned i = 0; i < moved; i++) {
      fill(p, &f, &how, intel_grf((1 + i) * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1),
           lanes_from(m->payloads[1].parts[i], group));
   }

   intel_message shifted = *m;
   shifted.payloads[0] = (intel_payload){INTEL_PACK_HEADER, 1 + moved, {intel_whole(f.temp)}};
   shifted.payloads[1].count = 0;
   intel_add_parts(&shifted.payloads[1], m->payloads[1].parts + moved, MAX_PAYLOAD_GRFS);
   return shifted;
}

static void
send_by_eights(intel_program *p, const intel_message *m, intel_arg *results)
{
   filler values[4];
   for (unsigned i = 0; i < m->num_results; i++)
      values[i] = (filler){mir_new_temp(p->mir, INTEL_FILE_LANE, 1)};

   for (unsigned group = 0; group < p->width; group += 8) {
      intel_instr how = m->how;
      how.exec_size = 8;
      how.group = (uint8_t)group;
      how.desc += group % 16 ? m->upper_desc : 0;
      intel_arg dst = m->num_results ? intel_whole(intel_new_grfs(p, m->num_results))
                                     : intel_fixed(intel_null(INTEL_TYPE_UD));
      if (m->payloads[1].count > MAX_PAYLOAD_GRFS) {
         intel_message shifted = shift_to_header(p, m, group);
         send_packed(p, &shifted, how, dst);
      } else {
         send_packed(p, m, how, dst);
      }
      for (unsigned i = 0; i < m->num_results; i++)
         fill_lanes(p, &values[i], group,
                    intel_region(dst.temp, i * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1));
   }
   for (unsigned i = 0; i < m->num_results; i++)
      results[i] = intel_unit(values[i].temp, 0, INTEL_TYPE_UD);
}

void
intel_emit_message(intel_program *p, const intel_message *m, intel_arg *results)
{
   if (m->eight_lanes && p->width > 8) {
      send_by_eights(p, m, results);
   } else if (m->num_results) {
      mir_operand vector = mir_new_temp(p->mir, INTEL_FILE_LANE, m->num_results);
      send_packed(p, m, m->how, intel_region(vector, 0, INTEL_TYPE_UD, 1));
      intel_split(p, vector, results);
   } else {
      send_packed(p, m, m->how, intel_fixed(intel_null(INTEL_TYPE_UD)));
   }
}
