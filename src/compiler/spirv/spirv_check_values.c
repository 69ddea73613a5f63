/* Says where undefined values come from, and where they must not arrive.
 *
 * util/shader_checks.h has what a shadow holds. An undefined value itself is zero.
 */
#include "compiler/spirv/spirv_checks.h"

#define MAX_FILLED_ONE_BY_ONE 512

static bool
is_on(const spv_translator *t)
{
   return t->checks->flags & CHECK_UNINITIALIZED;
}

static nir_value
undefined_with_shadow(nir_builder *b, unsigned bit_size, uint32_t shadow)
{
   nir_value zero = nir_imm_int(b, 0, bit_size);
   return nir_set_shadow(b, zero, nir_imm_int(b, shadow, 32), NIR_SHADOW_ANY_TIME);
}

nir_value
spv_undefined(spv_translator *t, unsigned bit_size)
{
   if (!is_on(t))
      return nir_undef(t->b, bit_size);
   nir_value made = t->checks->undefined[util_log2(bit_size)];
   return nir_is_none(made) ? undefined_with_shadow(t->b, bit_size, CHECK_NO_ORIGIN) : made;
}

static void
fill_array(spv_translator *t, nir_var array)
{
   nir_builder *b = t->b;
   nir_var_info info = t->shader->vars.data[array.id];
   nir_value value = spv_undefined(t, info.bit_size);
   if (info.length <= MAX_FILLED_ONE_BY_ONE) {
      for (uint32_t i = 0; i < info.length; i++)
         nir_store_var(b, array, nir_imm_int(b, i, 32), value);
      return;
   }

   nir_value first = nir_imm_int(b, 0, 32), index;
   nir_block done = nir_begin_block(b);
   nir_begin_loop(b, &first, 1, &index);
   nir_break_if(b, done, nir_uge(b, index, nir_imm_int(b, info.length, 32)), NULL, 0);
   nir_store_var(b, array, index, value);
   nir_value next = nir_iadd_imm(b, index, 1);
   nir_end_loop(b, &next, 1);
   nir_end_block(b, NULL, 0, NULL);
}

void
spv_fill_undefined(spv_translator *t, const spv_pointer *p)
{
   const uint8_t *sizes = spv_scalar_sizes(t, p->type);
   unsigned filled = 0;
   for (uint32_t i = 0; i < p->type->num_scalars; i++) {
      if (p->space == SPV_SPACE_REGS) {
         nir_value value = spv_undefined(t, sizes[i]);
         nir_store_reg(t->b, (nir_reg){p->variable->first_reg.id + i}, value);
      } else if (!(filled & spv_stored_bits(sizes[i]))) {
         fill_array(t, *spv_array_for(p->variable, sizes[i]));
         filled |= spv_stored_bits(sizes[i]);
      }
   }
}

static uint32_t
fit_in_shadow(uint32_t site, uint32_t otherwise)
{
   return site >> CHECK_ORIGIN_BITS ? otherwise : site;
}

/* A vertex that is sent off the screen need not have varyings, but it needs a position. */
static void
fill_output(spv_translator *t, const spv_checked_global *output)
{
   const spv_variable *variable = output->pointer->variable;
   uint32_t shadow = CHECK_NO_ORIGIN | fit_in_shadow(output->output_site, 0) << CHECK_ORIGIN_BITS;
   for (uint32_t i = 0; i < variable->type->num_scalars; i++) {
      const spv_io_slot *slot = &variable->slots[i];
      if (t->stage->stage == SHADER_STAGE_FRAGMENT || slot->builtin == SpvBuiltInPosition) {
         nir_value value = undefined_with_shadow(t->b, slot->bit_size, shadow);
         nir_store_reg(t->b, (nir_reg){variable->first_reg.id + i}, value);
      }
   }
}

void
spv_fill_globals(spv_translator *t)
{
   for (uint32_t i = 0; i < t->checks->globals.count; i++) {
      const spv_checked_global *global = &t->checks->globals.data[i];
      if (global->pointer->variable->slots)
         fill_output(t, global);
      else
         spv_fill_undefined(t, global->pointer);
   }
}

nir_value
spv_require_defined(spv_translator *t, nir_value value, check_event event, const char *name)
{
   nir_builder *b = t->b;
   if (!is_on(t) || nir_def(b, value)->op <= NIR_OP_UNDEF)
      return value;
   nir_value shadow = nir_get_shadow(b, value);
   uint32_t site = spv_add_site(t, (check_site){(uint8_t)event, .name = name});
   nir_probe(b, site, nir_ine_imm(b, shadow, 0), (nir_value[4]){[2] = shadow});
   return nir_set_shadow(b, value, nir_imm_int(b, 0, 32), NIR_SHADOW_NEVER);
}

static nir_value
add_origin(spv_translator *t, const spv_pointer *p)
{
   uint32_t site = spv_add_site(t, (check_site){.name = spv_trail_of(t, p)->name});
   return nir_imm_int(t->b, fit_in_shadow(site, CHECK_NO_ORIGIN), 32);
}

void
spv_mark_read(spv_translator *t, const spv_pointer *p, nir_value *values)
{
   nir_builder *b = t->b;
   nir_value origin = NIR_NONE;
   for (uint32_t i = 0; is_on(t) && i < p->type->num_scalars; i++) {
      if (nir_is_const(b, values[i]))
         continue;
      if (nir_is_none(origin))
         origin = add_origin(t, p);

      /* The builder takes a global variable that has had no store for undefined. */
      if (nir_def(b, values[i])->op == NIR_OP_UNDEF)
         values[i] = spv_undefined(t, nir_bit_size(b, values[i]));
      nir_value shadow = nir_get_shadow(b, values[i]);
      nir_value known =
         p->variable->slots ? nir_iand_imm(b, shadow, util_mask(CHECK_ORIGIN_BITS)) : shadow;
      shadow = nir_select(b, nir_ieq_imm(b, known, CHECK_NO_ORIGIN), origin, known);
      values[i] = nir_set_shadow(b, values[i], shadow, NIR_SHADOW_IF_IT_WAS);
   }
}

const nir_value *
spv_mark_written(spv_translator *t, const spv_pointer *p, const nir_value *values)
{
   nir_builder *b = t->b;
   if (!is_on(t))
      return values;

   const char *name = spv_trail_of(t, p)->name;
   spv_charge(t, t->checks->globals.count / 8);
   for (uint32_t i = 0; i < t->checks->globals.count; i++) {
      spv_checked_global *global = &t->checks->globals.data[i];
      if (global->pointer->variable == p->variable && !global->output_site)
         global->output_site = spv_add_site(t, (check_site){.name = name});
   }

   uint32_t site = spv_add_site(t, (check_site){.flags = CHECK_WRITES, .name = name});
   nir_value *marked = spv_new_scalars(t, p->type);
   for (uint32_t i = 0; i < p->type->num_scalars; i++) {
      nir_value shadow = nir_get_shadow(b, values[i]);
      nir_value placed = nir_ior_imm(b, shadow, fit_in_shadow(site, 0) << CHECK_ORIGIN_BITS);
      shadow = nir_select(b, nir_ieq_imm(b, shadow, 0), shadow, placed);
      marked[i] = nir_set_shadow(b, values[i], shadow, NIR_SHADOW_IF_IT_WAS);
   }
   return marked;
}

nir_value
spv_mark_loaded(spv_translator *t, const spv_pointer *p, nir_value value, nir_value result,
                unsigned index, unsigned count)
{
   nir_builder *b = t->b;
   if (!is_on(t) || p->space != SPV_SPACE_SHARED)
      return value;
   nir_value shadow = result;
   if (count > 1) {
      nir_value position = nir_imm_int(b, index, 32);
      nir_value all_or_none = nir_ibfe(b, result, position, nir_imm_int(b, 1, 32));
      shadow = nir_iand(b, all_or_none, add_origin(t, p));
   }
   return nir_set_shadow(b, value, shadow, NIR_SHADOW_ANY_TIME);
}

/* Linking drops the outputs that nothing reads, and their probes with them. */
void
spv_check_outputs(spv_translator *t)
{
   nir_builder *b = t->b;
   if (!is_on(t))
      return;
   uint32_t site = spv_add_site(t, (check_site){CHECK_EVENT_BAD_OUTPUT});
   for (uint32_t i = 0; i < t->outputs.count; i++) {
      const spv_variable *variable = t->outputs.data[i];
      for (uint32_t k = 0; k < variable->type->num_scalars; k++) {
         nir_reg reg = {variable->first_reg.id + k};
         if (!variable->slots[k].written)
            continue;
         nir_value value = nir_load_reg(b, reg);
         nir_store_reg(b, reg, nir_probe_if_used(b, value, nir_get_shadow(b, value), site));
      }
   }
}
