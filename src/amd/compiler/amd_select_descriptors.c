/* Descriptors, and the address of the constant data.
 *
 * NIR loads a descriptor in each scope that uses it. One that would be loaded more than once is
 * loaded at the shader's start instead, as far as a budget of SGPRs allows.
 */
#include "amd/compiler/amd_select_ops.h"
#include "amd/compiler/amd_stage.h"

#define MAX_CANDIDATES 32
#define MAX_KEPT_SGPRS 24
/* A load in a loop counts as this many. */
#define LOOP_WEIGHT 8

typedef struct descriptor {
   uint32_t set, offset, words;
   uint32_t weight;
   mir_operand loaded;
} descriptor;

struct amd_descriptors {
   descriptor candidates[MAX_CANDIDATES];
   unsigned count;
   mir_operand constant_data;
};

/* Returns false unless the descriptor is at a known place in a set. */
static bool
locate(const amd_selector *s, const nir_instr *load, descriptor *place)
{
   const nir_instr *address = amd_nir(s, load->src[0]);
   uint32_t result = 0;
   if (address->op == NIR_OP_RESULT) {
      result = address->imm;
      address = amd_nir(s, address->src[0]);
   }
   if (address->op != NIR_OP_LOAD_ROOT || !amd_is_const_equal(s, address->src[0], 0) ||
       !amd_is_const_equal(s, load->src[1], 0))
      return false;

   uint32_t from_first = address->imm - (uint32_t)offsetof(shader_root, set_addresses);
   *place = (descriptor){.set = from_first / 8 + result, .offset = load->imm, .words = load->aux};
   return from_first % 8 == 0 && place->set < SHADER_MAX_SETS;
}

static descriptor *
find(amd_descriptors *all, descriptor place)
{
   for (unsigned i = 0; i < all->count; i++) {
      descriptor *known = &all->candidates[i];
      if (known->set == place.set && known->offset == place.offset && known->words == place.words)
         return known;
   }
   return NULL;
}

static void
weigh_loads(amd_selector *s, amd_descriptors *all)
{
   unsigned loop_depth = 0;
   for (uint32_t position = 1; position < s->nir->code.instrs.count; position++) {
      const nir_instr *instr = &s->nir->code.instrs.data[position];
      loop_depth += (instr->op == NIR_OP_LOOP) - (instr->op == NIR_OP_END_LOOP);
      descriptor place;
      if (instr->op != NIR_OP_LOAD_DESCRIPTOR || !s->uses[position] || !locate(s, instr, &place))
         continue;

      descriptor *known = find(all, place);
      if (!known && all->count < MAX_CANDIDATES) {
         known = &all->candidates[all->count++];
         *known = place;
      }
      if (known)
         known->weight += loop_depth ? LOOP_WEIGHT : 1;
   }
}

/* An element of an array may lie beyond a set of variable size, if no lane asks for it. */
static bool
can_load_early(const amd_selector *s, const descriptor *d)
{
   const shader_set_layout *set = &s->program->input->layout->sets[d->set];
   if (s->abi->root[SHADER_ROOT_WORD(set_addresses) + 2 * d->set].kind != MIR_OPERAND_TEMP)
      return false;
   for (uint32_t i = 0; i < set->num_bindings; i++) {
      const shader_binding *binding = &set->bindings[i];
      if (!binding->dynamic && binding->count == 1 && d->offset - binding->offset < binding->stride)
         return true;
   }
   return false;
}

static descriptor *
heaviest(amd_descriptors *all)
{
   descriptor *best = NULL;
   for (unsigned i = 0; i < all->count; i++) {
      if (all->candidates[i].weight > (best ? best->weight : 1))
         best = &all->candidates[i];
   }
   return best;
}

void
amd_load_descriptors_early(amd_selector *s)
{
   amd_descriptors *all = s->descriptors = util_new(&s->job->scratch, amd_descriptors, 1);
   const bool *has_op = s->nir->has_op;
   all->count = 0;
   if (has_op[NIR_OP_LOAD_CONSTANT]) {
      all->constant_data = amd_new_sgpr(s, 2);
      amd_emit(s, AMD_OP_P_CONSTANT_ADDRESS, 1, 0, &all->constant_data)->flags |= MIR_INSTR_PURE;
   }
   if (has_op[NIR_OP_LOAD_DESCRIPTOR] && (has_op[NIR_OP_IF] || has_op[NIR_OP_BLOCK]))
      weigh_loads(s, all);

   unsigned sgprs = 0;
   for (descriptor *d = heaviest(all); d; d = heaviest(all)) {
      d->weight = 0;
      if (sgprs + d->words > MAX_KEPT_SGPRS || !can_load_early(s, d))
         continue;
      mir_operand low = s->abi->root[SHADER_ROOT_WORD(set_addresses) + 2 * d->set];
      d->loaded = amd_load_scalar(s, mir_part(low, 0, 2), amd_imm(0), d->offset, d->words);
      sgprs += d->words;
   }
}

mir_operand
amd_get_descriptor(amd_selector *s, const nir_instr *load)
{
   descriptor place;
   const descriptor *known = locate(s, load, &place) ? find(s->descriptors, place) : NULL;
   if (known && known->loaded.kind == MIR_OPERAND_TEMP)
      return known->loaded;

   mir_operand base = amd_get_sgpr(s, load->src[0]);
   return amd_load_scalar(s, base, amd_get_scalar(s, load->src[1]), load->imm, load->aux);
}

mir_operand
amd_get_constant_data(const amd_selector *s)
{
   return s->descriptors->constant_data;
}
