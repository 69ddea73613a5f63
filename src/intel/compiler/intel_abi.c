/* A thread's start and end: the compute payload, and barriers. */
#include "intel/compiler/intel_abi.h"

/* A memo keeps its value in a register, so it serves only for so many NIR instructions. */
#define MEMO_REACH 48

static unsigned
count_threads(const intel_selector *s)
{
   return DIV_ROUND_UP(nir_count_invocations(s->nir), s->program->width);
}

intel_memo *
intel_find_memo(intel_selector *s, uint32_t a, uint32_t b, intel_memo_kind kind)
{
   intel_program *p = s->program;
   intel_memo *memo =
      &s->abi->memos[(a * 0x9e3779b1u + b * 0x85ebca6bu + kind * 0xc2b2ae35u) >> 26];
   if (memo->key[0] != a || memo->key[1] != b || memo->key[2] != kind || !memo->position ||
       s->current.id - memo->position > MEMO_REACH || !p->scope_is_open.data[memo->scope] ||
       p->avoids_uniforms)
      *memo = (intel_memo){.key = {a, b, kind}, .scope = p->scope};
   memo->position = s->current.id;
   return memo;
}

/* These are made once, at the top; liveness drops what goes unused. */
static void
prepare_messages(intel_selector *s)
{
   intel_program *p = s->program;
   intel_abi *abi = s->abi;
   for (unsigned set = 0; set < SHADER_MAX_SETS; set++) {
      intel_arg address = intel_pushed_word(s, SHADER_ROOT_WORD(set_addresses) + 2 * set);
      abi->set_surfaces[set] = intel_pushed_word(s, INTEL_WORD_SET_SURFACE + set);
      if (intel_is_given(address) && !intel_is_given(abi->set_surfaces[set])) {
         abi->set_surfaces[set] =
            intel_alu2(p, INTEL_OP_SHL, INTEL_TYPE_UD, address, intel_ud(INTEL_SURFACE_SHIFT));
      }
   }
   if (s->nir->has_op[NIR_OP_LOAD_SCRATCH] || s->nir->has_op[NIR_OP_STORE_SCRATCH])
      abi->scratch_base = intel_scratch_base(p);
   if (p->stage == SHADER_STAGE_COMPUTE && s->nir->has_op[NIR_OP_BARRIER])
      abi->barrier_header = intel_barrier_header(p);
}

void
intel_select_begin(intel_selector *s)
{
   intel_program *p = s->program;
   s->abi = util_znew(&s->job->scratch, intel_abi, 1);
   intel_choose_pushed_words(s);
   if (p->stage == SHADER_STAGE_VERTEX) {
      intel_begin_vertex(s);
   } else if (p->stage == SHADER_STAGE_FRAGMENT) {
      intel_begin_fragment(s);
   } else {
      s->abi->first_input_grf = intel_place_pushed_words(s, 1);
      p->payload_grfs = s->abi->first_input_grf + (p->gen == INTEL_TGL);
   }
   prepare_messages(s);
}

static intel_arg
subgroup_id(intel_selector *s)
{
   intel_program *p = s->program;
   if (p->stage != SHADER_STAGE_COMPUTE || count_threads(s) == 1)
      return intel_ud(0);
   if (p->gen == INTEL_TGL)
      return intel_payload_word(s->abi->first_input_grf, 0, INTEL_TYPE_UD);
   return intel_payload_word(0, 2, INTEL_TYPE_UB);
}

static intel_arg
local_index(intel_selector *s)
{
   intel_program *p = s->program;
   intel_arg thread = subgroup_id(s), lanes = intel_lane_ids(s);
   if (intel_is_constant(thread))
      return intel_alu1(p, INTEL_OP_MOV, INTEL_TYPE_UD, lanes);
   intel_arg first =
      intel_alu2(p, INTEL_OP_SHL, INTEL_TYPE_UD, thread, intel_ud(util_log2(p->width)));
   return intel_alu2(p, INTEL_OP_ADD, INTEL_TYPE_UD, first, lanes);
}

/* Erratum 1407528679: tgl may run a block with no active channel, and its unmasked sends too. */
static intel_instr
when_any_lane_is_active(intel_selector *s)
{
   intel_program *p = s->program;
   if (p->gen != INTEL_TGL || !intel_is_in_control_flow(s))
      return (intel_instr){0};

   uint8_t flag = (uint8_t)intel_take_flag(s);
   intel_type type = p->width == 32 ? INTEL_TYPE_UD : INTEL_TYPE_UW;
   intel_arg zero = intel_constant(0, type), word = intel_payload_word(0, 0, INTEL_TYPE_UD);
   intel_emit(p, &(intel_instr){.op = INTEL_OP_MOV}, intel_fixed(intel_flag_reg(flag, type)), &zero,
              1);
   intel_instr compare = {.op = INTEL_OP_CMP, .condition = INTEL_COND_EQ, .flag = flag};
   intel_emit(p, &compare, intel_fixed(intel_null(INTEL_TYPE_UD)), (intel_arg[]){word, word}, 2);
   return (intel_instr){.predicate = (uint8_t)(INTEL_PRED_ANY2H + 2 * (util_log2(p->width) - 1)),
                        .flag = flag};
}

/* One thread's messages to one memory stay in order, so a subgroup needs no fence for itself. */
static void
select_barrier(intel_selector *s, uint32_t flags)
{
   intel_program *p = s->program;
   const bool *has = s->nir->has_op;
   bool has_peers = p->stage == SHADER_STAGE_COMPUTE && count_threads(s) > 1;
   bool for_device = flags & NIR_BARRIER_SCOPE_DEVICE;
   bool for_peers = has_peers && (for_device || (flags & NIR_BARRIER_SCOPE_WORKGROUP));

   unsigned fences = 0;
   if ((flags & NIR_BARRIER_SHARED_MEMORY) && for_peers)
      fences |= INTEL_FENCE_SHARED;
   if ((flags & NIR_BARRIER_DEVICE_MEMORY) && (for_device || for_peers)) {
      fences |= INTEL_FENCE_BUFFERS | (for_device ? INTEL_FENCE_DEVICE_SCOPE : 0);
      if (has[NIR_OP_IMAGE_LOAD] || has[NIR_OP_IMAGE_STORE] || has[NIR_OP_IMAGE_ATOMIC])
         fences |= INTEL_FENCE_IMAGES;
   }
   if (fences)
      intel_lower_fence(p, fences);

   if ((flags & NIR_BARRIER_WORKGROUP) && has_peers) {
      intel_instr when = when_any_lane_is_active(s);
      intel_lower_barrier(p, s->abi->barrier_header, &when);
      p->info.cs.uses_barrier = true;
   }
}

bool
intel_select_intrinsic(intel_selector *s, const nir_instr *instr)
{
   static const uint8_t workgroup_id_words[3] = {1, 6, 7};
   shader_stage stage = s->program->stage;
   intel_arg value;
   switch (instr->op) {
   case NIR_OP_BARRIER: select_barrier(s, instr->imm); return true;
   case NIR_OP_STORE_OUTPUT:
      if (stage != SHADER_STAGE_FRAGMENT || intel_nir(s, instr->src[0])->op != NIR_OP_UNDEF)
         s->abi->outputs[instr->imm / 4][instr->imm % 4] =
            intel_get(s, instr->src[0], INTEL_TYPE_UD);
      return true;
   case NIR_OP_WORKGROUP_ID:
      value = intel_payload_word(0, workgroup_id_words[instr->imm], INTEL_TYPE_UD);
      break;
   case NIR_OP_SUBGROUP_ID: value = subgroup_id(s); break;
   case NIR_OP_NUM_SUBGROUPS:
      value = intel_ud(stage == SHADER_STAGE_COMPUTE ? count_threads(s) : 1);
      break;
   case NIR_OP_LOCAL_INDEX: value = local_index(s); break;
   default:
      return intel_select_memory(s, instr) || intel_select_image(s, instr) ||
             (stage == SHADER_STAGE_VERTEX && intel_select_vertex(s, instr)) ||
             (stage == SHADER_STAGE_FRAGMENT && intel_select_fragment(s, instr));
   }
   intel_define(s, s->current, value);
   return true;
}

void
intel_select_end(intel_selector *s)
{
   intel_program *p = s->program;
   if (p->needs_final_fence)
      intel_lower_fence(p,
                        INTEL_FENCE_BUFFERS | INTEL_FENCE_DEVICE_SCOPE | INTEL_FENCE_KEEPS_CACHE);
   if (p->stage == SHADER_STAGE_VERTEX)
      intel_end_vertex(s);
   else if (p->stage == SHADER_STAGE_FRAGMENT)
      intel_end_fragment(s);
   else
      intel_lower_thread_end(p);
}

/* A vertex thread has eight lanes. So has our render target write if it holds a second colour, a
 * stencil value or a sample mask. */
unsigned
intel_max_width(const nir_shader *shader, const compiler_backend_input *input)
{
   if (shader->info.stage != SHADER_STAGE_FRAGMENT)
      return shader->info.stage == SHADER_STAGE_VERTEX ? 8 : 32;

   const nir_instr_vec *instrs = &shader->code.instrs;
   for (const nir_instr *instr = instrs->data; instr < instrs->data + instrs->count; instr++) {
      if (instr->op == NIR_OP_STORE_OUTPUT &&
          (instr->imm / 4 == SHADER_SLOT_DUAL_SOURCE ||
           instr->imm / 4 == SHADER_SLOT_FRAG_STENCIL || instr->imm / 4 == SHADER_SLOT_SAMPLE_MASK))
         return 8;
   }
   return 16;
}
