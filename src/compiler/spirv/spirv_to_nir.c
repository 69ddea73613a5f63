/* The front end's entry: choosing the entry point, its modes, and the dispatch of instructions. */
#include "compiler/spirv/spirv_checks.h"

#define MAX_WORKGROUP_INVOCATIONS 65535
#define MAX_NAMES_LISTED 8

static shader_stage
stage_of(uint32_t model)
{
   switch (model) {
   case SpvExecutionModelVertex: return SHADER_STAGE_VERTEX;
   case SpvExecutionModelFragment: return SHADER_STAGE_FRAGMENT;
   case SpvExecutionModelGLCompute: return SHADER_STAGE_COMPUTE;
   default: return SHADER_STAGE_COUNT;
   }
}

static _Noreturn void
fail_entry_point(spv_translator *t, const char *wanted)
{
   util_text names = util_text_create(t->arena);
   uint32_t count = t->entry_points.count;
   for (uint32_t i = 0; i < MIN2(count, MAX_NAMES_LISTED); i++) {
      const uint32_t *w = t->words + t->entry_points.data[i];
      const char *separator = i == 0 ? "" : i + 1 == count ? " and " : ", ";
      const char *model = spv_name(t, spv_execution_model_name, w[1]);
      util_text_printf(&names, "%s'%s' (%s)", separator, spv_string(t, w, 3, NULL), model);
   }
   spv_fail(t, "no %s entry point '%s'; there %s %s%s", shader_stage_name(t->stage->stage), wanted,
            count == 1 ? "is" : "are", util_text_string(&names),
            count > MAX_NAMES_LISTED ? " and more" : "");
}

static void
choose_entry_point(spv_translator *t)
{
   const char *wanted = t->stage->entry_point ? t->stage->entry_point : "main";
   for (uint32_t i = 0; i < t->entry_points.count; i++) {
      const uint32_t *w = t->at = t->words + t->entry_points.data[i];
      unsigned first_variable;
      if (stage_of(w[1]) != t->stage->stage || t->stage->stage == SHADER_STAGE_COUNT ||
          strcmp(spv_string(t, w, 3, &first_variable), wanted) != 0)
         continue;

      for (unsigned k = first_variable; t->initialized_variables.count && k < spv_length(w); k++)
         spv_claim(t, w[k])->flags |= SPV_ID_INTERFACE;
      t->entry_point = w;
      return;
   }
   fail_entry_point(t, wanted);
}

static void
apply_execution_mode(spv_translator *t, const uint32_t *w)
{
   nir_shader_info *info = &t->shader->info;
   switch (w[2]) {
   case SpvExecutionModeLocalSize:
   case SpvExecutionModeLocalSizeId:
      spv_require_stage(t, SHADER_STAGE_COMPUTE, "a workgroup size");
      for (unsigned axis = 0; axis < 3; axis++) {
         uint32_t size = spv_word(t, w, 3 + axis);
         info->workgroup_size[axis] =
            w[2] == SpvExecutionModeLocalSize ? size : spv_constant_uint(t, size);
      }
      break;
   case SpvExecutionModeEarlyFragmentTests: info->early_fragment_tests = true; break;
   case SpvExecutionModeDenormPreserve: info->preserve_denorms |= spv_word(t, w, 3) & 0x70; break;
   case SpvExecutionModeDenormFlushToZero: info->flush_denorms |= spv_word(t, w, 3) & 0x70; break;
   case SpvExecutionModeRoundingModeRTZ: info->round_to_zero |= spv_word(t, w, 3) & 0x70; break;
   case SpvExecutionModeSignedZeroInfNanPreserve:
   case SpvExecutionModeContractionOff: t->all_exact = true; break;
   case SpvExecutionModeOriginLowerLeft:
      if (!t->stage->opengl)
         spv_refuse(t, "execution mode OriginLowerLeft is not supported");
      break;
   /* What we do anyway, and promises that we have no use for. */
   case SpvExecutionModeOriginUpperLeft:
   case SpvExecutionModeRoundingModeRTE:
   case SpvExecutionModeSubgroupUniformControlFlowKHR:
   case SpvExecutionModeDepthReplacing:
   case SpvExecutionModeDepthGreater:
   case SpvExecutionModeDepthLess:
   case SpvExecutionModeDepthUnchanged:
   case SpvExecutionModeStencilRefReplacingEXT: break;
   default:
      spv_refuse(t, "execution mode %s is not supported",
                 spv_name(t, spv_execution_mode_name, w[2]));
   }
}

/* A constant decorated as the WorkgroupSize built-in overrides the execution mode. */
static void
settle_workgroup_size(spv_translator *t)
{
   uint32_t *size = t->shader->info.workgroup_size;
   uint32_t word = spv_peek(t, t->workgroup_size_id)->word;
   if (word && spv_opcode(t->words + word) != SpvOpVariable) {
      t->at = t->words + word;
      const nir_value *axes = spv_shaped(t, t->workgroup_size_id, SPV_SHAPE(SPV_TYPE_INT, 32, 3));
      for (unsigned i = 0; i < 3; i++)
         size[i] = nir_is_const(t->b, axes[i]) ? (uint32_t)nir_const_value(t->b, axes[i]) : 0;
   }

   uint64_t invocations = MIN2((uint64_t)size[0] * size[1], UINT32_MAX) * size[2];
   if (invocations == 0)
      spv_fail(t, "the workgroup size %u x %u x %u is empty", size[0], size[1], size[2]);
   if (invocations > MAX_WORKGROUP_INVOCATIONS)
      spv_refuse(t, "the workgroup size %u x %u x %u is too large", size[0], size[1], size[2]);
}

static void
translate_extended(spv_translator *t, const uint32_t *w)
{
   const spv_id *set = spv_peek(t, w[3]);
   if (set->kind == SPV_ID_GLSL_SET) {
      spv_translate_glsl450(t, w);
   } else if (set->kind != SPV_ID_IGNORED_SET) {
      if (!set->word || spv_opcode(t->words + set->word) != SpvOpExtInstImport)
         spv_fail(t, "id %u is not an instruction set", w[3]);
      spv_refuse(t, "instructions of the set %s are not supported",
                 spv_string(t, t->words + set->word, 2, NULL));
   } else if (t->debug) {
      spv_note_line(t, w);
   }
}

static void
translate_variable(spv_translator *t, const uint32_t *w)
{
   if (w[3] != SpvStorageClassFunction)
      spv_fail(t, "a variable inside a function must have the Function storage class");
   spv_declare_variable(t, w);
   if (spv_length(w) > 4)
      spv_initialize_variable(t, w);
}

static nir_value
derivative(nir_builder *b, SpvOp op, nir_value x)
{
   switch (op) {
   case SpvOpDPdxFine: return nir_ddx_fine(b, x);
   case SpvOpDPdyFine: return nir_ddy_fine(b, x);
   case SpvOpDPdx:
   case SpvOpDPdxCoarse: return nir_ddx_coarse(b, x);
   case SpvOpDPdy:
   case SpvOpDPdyCoarse: return nir_ddy_coarse(b, x);
   default: break;
   }
   bool fine = op == SpvOpFwidthFine;
   nir_value across = nir_fabs(b, fine ? nir_ddx_fine(b, x) : nir_ddx_coarse(b, x));
   return nir_fadd(b, across, nir_fabs(b, fine ? nir_ddy_fine(b, x) : nir_ddy_coarse(b, x)));
}

static void
translate_fragment_only(spv_translator *t, const uint32_t *w)
{
   spv_require_stage(t, SHADER_STAGE_FRAGMENT, spv_op_name(spv_opcode(w)));
   nir_value dst[4];
   if (spv_opcode(w) == SpvOpDemoteToHelperInvocation) {
      nir_demote(t->b, nir_imm_bool(t->b, true));
   } else if (spv_opcode(w) == SpvOpIsHelperInvocationEXT) {
      dst[0] = nir_is_helper(t->b);
      spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_BOOL, 1, 1), dst);
   } else {
      const spv_id *src = spv_numbers(t, w[3], SPV_TYPE_FLOAT);
      spv_set_exactness(t, w[2]);
      for (uint32_t i = 0; i < src->type->num_scalars; i++)
         dst[i] = derivative(t->b, spv_opcode(w), src->scalars[i]);
      spv_set_shaped(t, w, src->type->shape, dst);
   }
}

static void
translate_other(spv_translator *t, const uint32_t *w)
{
   SpvOp op = spv_opcode(w);
   if (spv_translate_alu(t, w) || spv_translate_composite(t, w) || spv_translate_image(t, w))
      return;
   if (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor)
      spv_translate_atomic(t, w);
   else if ((op >= SpvOpDPdx && op <= SpvOpFwidthCoarse) || op == SpvOpDemoteToHelperInvocation ||
            op == SpvOpIsHelperInvocationEXT)
      translate_fragment_only(t, w);
   else if (!spv_translate_subgroup(t, w))
      spv_refuse_opcode(t, w);
}

const uint32_t *
spv_translate_straight(spv_translator *t, const uint32_t *w)
{
   for (;; w += spv_length(w)) {
      t->at = w;
      switch (spv_opcode(w)) {
      case SpvOpLoad: spv_translate_load(t, w); break;
      case SpvOpStore: spv_translate_store(t, w); break;
      case SpvOpCopyMemory: spv_translate_copy_memory(t, w); break;
      case SpvOpAccessChain:
      case SpvOpInBoundsAccessChain:
      case SpvOpPtrAccessChain:
      case SpvOpInBoundsPtrAccessChain: spv_translate_access_chain(t, w); break;
      case SpvOpArrayLength: spv_translate_array_length(t, w); break;
      case SpvOpPtrEqual:
      case SpvOpPtrNotEqual:
      case SpvOpPtrDiff: spv_translate_pointer_comparison(t, w); break;
      case SpvOpVariable: translate_variable(t, w); break;
      case SpvOpUndef: spv_translate_undef(t, w); break;
      case SpvOpExtInst: translate_extended(t, w); break;
      case SpvOpCompositeExtract:
      case SpvOpCompositeConstruct:
      case SpvOpVectorShuffle: spv_translate_composite(t, w); break;
      case SpvOpControlBarrier:
      case SpvOpMemoryBarrier: spv_translate_barrier(t, w); break;
      case SpvOpLine:
      case SpvOpNoLine:
         t->line = spv_opcode(w) == SpvOpLine ? w : NULL;
         if (t->debug)
            spv_note_line(t, w);
         break;
      case SpvOpNop:
      case SpvOpAssumeTrueKHR: break;
      case SpvOpPhi:
      case SpvOpLoopMerge:
      case SpvOpSelectionMerge:
      case SpvOpLabel:
      case SpvOpBranch:
      case SpvOpBranchConditional:
      case SpvOpSwitch:
      case SpvOpKill:
      case SpvOpTerminateInvocation:
      case SpvOpReturn:
      case SpvOpReturnValue:
      case SpvOpUnreachable:
      case SpvOpFunctionCall:
      case SpvOpFunctionEnd: return w;
      default: translate_other(t, w); break;
      }
   }
}

static void
begin_translation(spv_translator *t, const nir_options *options, bool keep_positions)
{
   t->shader = nir_shader_create(t->job, t->stage->stage, options);
   t->shader->keeps_positions = keep_positions;
   if (keep_positions)
      spv_index_debug_info(t);
   uint32_t code_words = t->first_function ? t->num_words - t->first_function : 0;
   t->b = nir_builder_create(t->shader, 128 + code_words / 2);
   t->all_exact = t->has_invariant;
   t->address_type = (spv_type){.kind = SPV_TYPE_ADDRESS,
                                .base = SPV_TYPE_ADDRESS,
                                .bit_size = 64,
                                .shape = SPV_SHAPE(SPV_TYPE_ADDRESS, 64, 1),
                                .num_scalars = 1};

   /* Region 0 is never open: it is where ids without a definition are. */
   util_vec_reserve(t->arena, &t->regions, 64);
   util_vec_push(t->arena, &t->regions, (spv_region){.open = false});
   util_vec_push(t->arena, &t->regions, (spv_region){.open = true});
   t->region = SPV_REGION_GLOBAL;
}

static nir_shader *
translate_module(util_job *job, const compiler_stage *stage, const nir_options *options,
                 bool keep_positions, spirv_checks *checks)
{
   util_arena_mark mark = util_arena_save(&job->scratch);
   spv_translator translator, *t = &translator;
   spv_index_module(t, job, stage->spirv, stage->spirv_size);
   t->stage = stage;
   choose_entry_point(t);
   begin_translation(t, options, keep_positions);
   if (checks)
      spv_checks_begin(t, checks);

   for (uint32_t i = 0; i < t->execution_modes.count; i++) {
      const uint32_t *w = t->words + t->execution_modes.data[i];
      if (w[1] == t->entry_point[2])
         apply_execution_mode(t, t->at = w);
   }
   if (stage->stage == SHADER_STAGE_COMPUTE)
      settle_workgroup_size(t);
   spv_initialize_globals(t);

   t->at = t->entry_point;
   spv_translate_entry_function(t, t->entry_point[2]);
   t->at = t->entry_point;
   t->line = NULL;
   t->b->position = (nir_position){0};
   if (stage->opengl)
      spv_convert_outputs(t);
   if (checks)
      spv_check_outputs(t);
   spv_store_outputs(t);

   nir_builder_finish(t->b);
   if (checks)
      spv_checks_end(t);
   util_arena_restore(&job->scratch, mark);
   return t->shader;
}

nir_shader *
spirv_to_nir(util_job *job, const compiler_stage *stage, const nir_options *options,
             bool keep_positions)
{
   return translate_module(job, stage, options, keep_positions, NULL);
}

nir_shader *
spirv_to_checked_nir(util_job *job, const compiler_stage *stage, const nir_options *options,
                     spirv_checks *checks)
{
   return translate_module(job, stage, options, true, checks);
}

uint32_t
spirv_list_entry_points(util_job *job, const void *spirv, size_t size,
                        const spirv_entry_point **list)
{
   util_arena_mark mark = util_arena_save(&job->scratch);
   spv_translator translator, *t = &translator;
   spv_index_module(t, job, spirv, size);

   spirv_entry_point *entries = util_new(&job->arena, spirv_entry_point, t->entry_points.count);
   for (uint32_t i = 0; i < t->entry_points.count; i++) {
      const uint32_t *w = t->at = t->words + t->entry_points.data[i];
      const char *name = spv_string(t, w, 3, NULL);
      if (!spv_execution_model_name(w[1]))
         spv_refuse(t, "unknown execution model %u", w[1]);
      entries[i] = (spirv_entry_point){.name = util_memdup(&job->arena, name, strlen(name) + 1),
                                       .stage = stage_of(w[1]),
                                       .model = spv_execution_model_name(w[1])};
   }
   util_arena_restore(&job->scratch, mark);
   *list = entries;
   return t->entry_points.count;
}

static spirv_spec_constant
describe_spec_constant(spv_translator *t, const uint32_t *w, uint32_t spec_id)
{
   if (spv_opcode(w) != SpvOpSpecConstant) {
      return (spirv_spec_constant){spec_id, SPIRV_SCALAR_BOOL, 4,
                                   spv_opcode(w) == SpvOpSpecConstantTrue};
   }

   uint32_t word = spv_peek(t, w[1])->word;
   const uint32_t *type = t->words + word;
   bool is_float = spv_opcode(type) == SpvOpTypeFloat;
   if (!word || (!is_float && spv_opcode(type) != SpvOpTypeInt) || type[2] < 8 || type[2] > 64)
      spv_fail(t, "constant %u is not of a number type", w[2]);

   spirv_scalar_kind kind = is_float  ? SPIRV_SCALAR_FLOAT
                            : type[3] ? SPIRV_SCALAR_INT
                                      : SPIRV_SCALAR_UINT;
   uint64_t bits = w[3] | (spv_length(w) > 4 ? (uint64_t)w[4] << 32 : 0);
   return (spirv_spec_constant){spec_id, kind, type[2] / 8, bits & util_mask(type[2])};
}

uint32_t
spirv_list_spec_constants(util_job *job, const void *spirv, size_t size,
                          const spirv_spec_constant **list)
{
   util_arena_mark mark = util_arena_save(&job->scratch);
   spv_translator translator, *t = &translator;
   spv_index_module(t, job, spirv, size);

   UTIL_VEC(spirv_spec_constant) constants = {0};
   const uint32_t *end = t->words + (t->first_function ? t->first_function : t->num_words);
   for (const uint32_t *w = t->words + SPV_HEADER_WORDS; w < end; w += spv_length(w)) {
      if (spv_opcode(w) < SpvOpSpecConstantTrue || spv_opcode(w) > SpvOpSpecConstant)
         continue;
      t->at = w;
      spv_decorations decorations;
      spv_gather_decorations(t, spv_peek(t, w[2]), &decorations, NULL, 0);
      if (decorations.flags & SPV_HAS_SPEC_ID)
         util_vec_push(&job->arena, &constants, describe_spec_constant(t, w, decorations.spec_id));
   }
   util_arena_restore(&job->scratch, mark);
   *list = constants.data;
   return constants.count;
}
