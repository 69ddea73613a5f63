/* The messages of graphics stages: URB writes, render target writes, and the pixel interpolator. */
#include "intel/compiler/intel_send.h"

enum {
   URB_WRITE = 7,
   URB_OFFSET_SHIFT = 4,

   TARGET_WRITE = 12 << 14,
   TARGET_SIXTEEN_LANES = 0 << 8,
   TARGET_DUAL_SOURCE = 2 << 8,
   TARGET_EIGHT_LANES = 4 << 8,
   TARGET_LAST = 1 << 12,
   /* In the extended descriptor. */
   TARGET_INDEX_SHIFT = 12,
   TARGET_HAS_FIRST_ALPHA = 1 << 15,
   TARGET_NULL = 1 << 20,

   INTERPOLATE_AT_OFFSETS = 3 << 12,
   INTERPOLATE_LINEAR = 1 << 14,
   INTERPOLATE_SIXTEEN_LANES = 1 << 16,
};

void
intel_lower_urb_write(intel_program *p, const intel_urb_send *send)
{
   intel_message m = {
      .how = {.function = INTEL_SFID_URB,
              .desc = URB_WRITE | send->slot << URB_OFFSET_SHIFT | INTEL_DESC_HEADER,
              .eot = send->last},
      .payloads = {{INTEL_PACK_HEADER, 1, {send->handles}}},
      .has_effects = true,
   };
   intel_add_parts(&m.payloads[1], send->data, send->num_slots * 4);
   intel_emit_message(p, &m, NULL);
}

/* Packs eight lanes' low bits into the start of one register. It is safe to write other lanes'
 * dwords only because no lane is waiting elsewhere at the end of a shader.
 */
static void
add_packed(intel_program *p, intel_payload *payload, intel_arg x, intel_type type)
{
   if (!intel_is_given(x))
      return;
   assert(p->width == 8);
   intel_arg packed = intel_new_value(p, true, INTEL_TYPE_UD);
   intel_arg source = intel_retype(intel_in_register(p, x), type);
   intel_emit(p, &(intel_instr){.op = INTEL_OP_MOV}, intel_region(packed.temp, 0, type, 1), &source,
              1);
   intel_add_parts(payload, &packed, 1);
}

void
intel_lower_target_write(intel_program *p, const intel_target_send *send)
{
   bool has_alpha = intel_is_given(send->first_alpha);
   uint32_t shape = send->dual_source ? TARGET_DUAL_SOURCE
                    : p->width == 8   ? TARGET_EIGHT_LANES
                                      : TARGET_SIXTEEN_LANES;
   intel_message m = {
      .how = {.op = INTEL_OP_SENDC,
              .predicate = send->live_only ? INTEL_PRED_NORMAL : INTEL_PRED_NONE,
              .flag = INTEL_LIVE_FLAG,
              .function = INTEL_SFID_RENDER_CACHE,
              .desc = TARGET_WRITE | shape | (send->last ? TARGET_LAST : 0) | send->target,
              .ex_desc = send->target << TARGET_INDEX_SHIFT |
                         (has_alpha ? TARGET_HAS_FIRST_ALPHA : 0) |
                         (send->null_target ? TARGET_NULL : 0),
              .eot = send->last},
      .has_effects = true,
   };
   intel_payload *payload = &m.payloads[0];
   intel_add_parts(payload, &send->first_alpha, has_alpha);
   add_packed(p, payload, send->sample_mask, INTEL_TYPE_UW);
   intel_add_parts(payload, send->color, 4);
   intel_add_parts(payload, send->second_color, send->dual_source ? 4 : 0);
   intel_add_parts(payload, &send->depth, intel_is_given(send->depth));
   add_packed(p, payload, send->stencil, INTEL_TYPE_UB);
   intel_emit_message(p, &m, NULL);
}

/* The result is laid out like the thread's own coordinates: by groups of eight lanes. */
void
intel_lower_interpolator(intel_program *p, const intel_arg offsets[2], bool perspective,
                         intel_arg results[2])
{
   unsigned length = p->width / 4;
   mir_operand coordinates = intel_new_grfs(p, length);
   intel_instr how = {
      .function = INTEL_SFID_INTERPOLATOR,
      .desc = INTERPOLATE_AT_OFFSETS | (perspective ? 0 : INTERPOLATE_LINEAR) |
              (p->width == 16 ? INTERPOLATE_SIXTEEN_LANES : 0) | INTEL_DESC_LENGTHS(length, length),
   };
   intel_arg payload = intel_region(intel_collect(p, offsets, 2), 0, INTEL_TYPE_UD, 1);
   intel_emit_send(p, how, intel_whole(coordinates), payload, (intel_arg){0}, (intel_surface){0},
                   false);
   for (unsigned i = 0; i < 2; i++) {
      results[i] = intel_gather_groups(
         p, intel_region(coordinates, i * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1), 2 * INTEL_GRF_BYTES);
   }
}
