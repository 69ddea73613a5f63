/* The registers that a wave starts with, and the instructions that read them.
 *
 * The user SGPRs hold the words of shader_root that the shader reads at constant offsets, as many
 * as fit; the others are loaded through shader_root.self_address. The system SGPRs follow them.
 *
 * Only spilling decides whether a shader needs scratch memory, so its address is not among them.
 * amd_set_up_scratch adds it as the last user SGPRs, and moves the system SGPRs back down.
 */
#include "amd/compiler/amd_stage.h"

#include "util/bitset.h"

#define MAX_COMPUTE_USER_SGPRS 16
#define ADDRESS_WORDS 2
#define INSTANCE_ID_VGPR 3

#define RSRC1_VS_LAST_VGPR(index) ((index) << 24)
#define RSRC2_CS_WORKGROUP_ID(axes) ((axes) << 7)
#define RSRC2_CS_LAST_LOCAL_ID(axis) ((axis) << 11)

/* Bit i of `words` stands for word first + i of shader_root. */
typedef struct root_read {
   uint32_t first;
   uint64_t words;
} root_read;

typedef struct word_set {
   uint64_t bits[UTIL_BITSET_WORDS(AMD_ROOT_WORDS)];
   unsigned count;
} word_set;

typedef struct abi_usage {
   UTIL_VEC(root_read) reads;
   bool indexes_root;
   unsigned workgroup_axes;
   unsigned vgprs; /* a bit for each of amd_abi.vgprs */
} abi_usage;

/* Addresses and descriptors are kept whole, so that instructions can use them where they are. */
static unsigned
member_size(unsigned word)
{
   if (word >= SHADER_ROOT_WORD(dynamic_buffers))
      return SHADER_BUFFER_DESCRIPTOR_WORDS;
   return word >= SHADER_ROOT_WORD(set_addresses) && word < SHADER_ROOT_WORD(base_workgroup)
             ? ADDRESS_WORDS
             : 1;
}

/* Finds the words behind the results that are read. Returns false if the offset is not known. */
static bool
find_root_read(const amd_selector *s, nir_value load, root_read *read)
{
   const nir_instr *instr = amd_nir(s, load);
   unsigned size = instr->bit_size / 8;
   if (!amd_is_const(s, instr->src[0]))
      return false;
   uint64_t offset = amd_const_value(s, instr->src[0]) + instr->imm;
   if (offset + (uint64_t)size * instr->num_results > sizeof(shader_root) || offset % MIN2(size, 4))
      return false;

   *read = (root_read){(uint32_t)offset / 4, 0};
   for (unsigned i = 0; i < instr->num_results; i++) {
      if (amd_count_uses(s, nir_nth(load, i)))
         read->words |= util_mask(DIV_ROUND_UP(size, 4)) << (offset % 4 + (uint64_t)i * size) / 4;
   }
   return true;
}

static abi_usage
find_usage(amd_selector *s)
{
   abi_usage usage = {0};
   const nir_instr_vec *instrs = &s->nir->code.instrs;
   for (uint32_t i = 0; i < instrs->count; i++) {
      const nir_instr *instr = &instrs->data[i];
      if (instr->op < NIR_OP_ROOT_DESCRIPTOR || !s->uses[i])
         continue;

      root_read read;
      switch (instr->op) {
      case NIR_OP_LOAD_ROOT:
      case NIR_OP_ROOT_DESCRIPTOR:
         if (find_root_read(s, (nir_value){i}, &read))
            util_vec_push(&s->job->scratch, &usage.reads, read);
         else
            usage.indexes_root = true;
         break;
      case NIR_OP_WORKGROUP_ID: usage.workgroup_axes |= 1u << instr->imm; break;
      case NIR_OP_LOCAL_ID:
      case NIR_OP_AMD_FRAGMENT_INPUT: usage.vgprs |= 1u << instr->imm; break;
      case NIR_OP_INSTANCE_ID: usage.vgprs |= 1u << INSTANCE_ID_VGPR; break;
      default: break;
      }
   }
   return usage;
}

/* Adds the words of a read, unless the set would then have more than `limit`. */
static void
add_read(word_set *set, root_read read, unsigned limit)
{
   word_set grown = *set;
   while (read.words) {
      unsigned word = read.first + util_take_bit(&read.words), size = member_size(word);
      for (unsigned i = word - word % size; i <= (word | (size - 1)); i++) {
         grown.count += !util_bitset_test(grown.bits, i);
         util_bitset_set(grown.bits, i);
      }
   }
   if (grown.count <= limit)
      *set = grown;
}

static bool
has_any(const word_set *set, unsigned first, unsigned count)
{
   return set->bits[first / 64] >> (first % 64) & util_mask(count);
}

static word_set
choose_user_words(amd_program *program, const abi_usage *usage)
{
   /* An indirect draw writes these to registers only. */
   const root_read draw_words = {SHADER_ROOT_WORD(first_vertex), 7};
   bool is_compute = program->stage == SHADER_STAGE_COMPUTE;
   unsigned limit = (is_compute ? MAX_COMPUTE_USER_SGPRS : AMD_MAX_USER_SGPRS) - ADDRESS_WORDS;

   word_set all = {0}, chosen = {0};
   for (uint32_t i = 0; i < usage->reads.count; i++)
      add_read(&all, usage->reads.data[i], AMD_ROOT_WORDS);
   if (program->stage == SHADER_STAGE_VERTEX && has_any(&all, draw_words.first, 3)) {
      add_read(&all, draw_words, AMD_ROOT_WORDS);
      add_read(&chosen, draw_words, limit);
   }
   program->reads_num_workgroups = has_any(&all, SHADER_ROOT_WORD(num_workgroups_address), 1);
   program->reads_root_memory = usage->indexes_root || all.count > limit;
   if (!program->reads_root_memory)
      return all;

   /* Addresses go first, because a second load has to wait for each. */
   add_read(&chosen, (root_read){SHADER_ROOT_WORD(self_address), 1}, limit);
   for (unsigned pass = 0; pass < 2; pass++) {
      for (uint32_t i = 0; i < usage->reads.count; i++) {
         if (pass || member_size(usage->reads.data[i].first) == ADDRESS_WORDS)
            add_read(&chosen, usage->reads.data[i], limit);
      }
   }
   return chosen;
}

typedef struct input_list {
   amd_selector *s;
   mir_operand defs[AMD_MAX_USER_SGPRS + 4 + AMD_INPUT_COUNT];
   unsigned count;
} input_list;

static mir_operand
add_input(input_list *list, unsigned file, unsigned size)
{
   amd_program *program = list->s->program;
   uint32_t *used = file == AMD_FILE_VGPR ? &program->num_input_vgprs : &program->num_input_sgprs;
   mir_operand temp = mir_new_temp(program->mir, file, size);
   mir_operand *def = &list->defs[list->count++];
   *def = temp;
   def->flags = MIR_OPERAND_FIXED;
   def->reg = *used + (file == AMD_FILE_VGPR ? AMD_REG_V0 : 0);
   *used += size;
   return temp;
}

/* The largest members go first, which aligns them all. */
static void
add_user_sgprs(input_list *list, const word_set *words)
{
   amd_shader_info *info = &list->s->program->info;
   for (unsigned size = SHADER_BUFFER_DESCRIPTOR_WORDS; size; size /= 2) {
      for (unsigned part = 0; part < ARRAY_SIZE(words->bits); part++) {
         for (uint64_t left = words->bits[part]; left;) {
            unsigned word = part * 64 + util_take_bit(&left);
            if (member_size(word) != size || word % size)
               continue;

            mir_operand temp = add_input(list, AMD_FILE_SGPR, size);
            for (unsigned i = 0; i < size; i++) {
               list->s->abi->root[word + i] = mir_part(temp, i, 1);
               info->user_sgpr_root_words[info->num_user_sgprs++] = (uint8_t)(word + i);
            }
         }
      }
   }
}

/* The hardware fills every VGPR up to the last one asked for. Returns that one's index. */
static unsigned
add_consecutive_vgprs(input_list *list, unsigned used)
{
   unsigned last = util_log2(used | 1);
   for (unsigned i = 0; i <= last; i++)
      list->s->abi->vgprs[i] = add_input(list, AMD_FILE_VGPR, 1);
   return last;
}

static void
add_compute_inputs(input_list *list, const abi_usage *usage)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      if (usage->workgroup_axes & (1u << axis))
         list->s->abi->workgroup_id[axis] = add_input(list, AMD_FILE_SGPR, 1);
   }
   unsigned last_axis = add_consecutive_vgprs(list, usage->vgprs);
   list->s->program->info.rsrc2 =
      RSRC2_CS_WORKGROUP_ID(usage->workgroup_axes) | RSRC2_CS_LAST_LOCAL_ID(last_axis);
}

static void
add_fragment_inputs(input_list *list, unsigned enabled)
{
   /* The hardware needs some barycentrics to be enabled, and perspective ones if w is. */
   bool has_w = enabled & (1u << (AMD_INPUT_POSITION + 3));
   if (!(enabled & util_mask(has_w ? AMD_INPUT_LINEAR_SAMPLE : AMD_INPUT_POSITION)))
      enabled |= 1u << AMD_INPUT_PERSPECTIVE_CENTER;

   amd_abi *abi = list->s->abi;
   abi->primitive_mask = add_input(list, AMD_FILE_SGPR, 1);
   for (uint64_t left = enabled; left;) {
      unsigned input = util_take_bit(&left);
      abi->vgprs[input] = add_input(list, AMD_FILE_VGPR, input < AMD_INPUT_POSITION ? 2 : 1);
   }
   amd_shader_info *info = &list->s->program->info;
   info->ps.spi_ps_input_ena = info->ps.spi_ps_input_addr = enabled;
}

void
amd_select_begin(amd_selector *s)
{
   amd_program *program = s->program;
   abi_usage usage = find_usage(s);
   if (program->stage == SHADER_STAGE_VERTEX && program->input->graphics->view_mask)
      util_vec_push(&s->job->scratch, &usage.reads, (root_read){SHADER_ROOT_WORD(view_index), 1});

   s->abi = util_znew(&s->job->scratch, amd_abi, 1);
   input_list list = {.s = s};
   word_set words = choose_user_words(program, &usage);
   add_user_sgprs(&list, &words);

   if (program->stage == SHADER_STAGE_COMPUTE)
      add_compute_inputs(&list, &usage);
   else if (program->stage == SHADER_STAGE_FRAGMENT)
      add_fragment_inputs(&list, usage.vgprs);
   else
      program->info.rsrc1 = RSRC1_VS_LAST_VGPR(add_consecutive_vgprs(&list, usage.vgprs));
   program->num_system_sgprs = program->num_input_sgprs - program->info.num_user_sgprs;
   amd_emit(s, MIR_OP_INPUT, list.count, 0, list.defs)->flags |= MIR_INSTR_ENTRY;

   if (program->stage != SHADER_STAGE_COMPUTE)
      s->graphics = util_znew(&s->job->scratch, amd_graphics, 1);
   if (program->stage == SHADER_STAGE_FRAGMENT)
      amd_begin_fragment(s);
}

static bool
is_in_registers(const amd_abi *abi, root_read read)
{
   while (read.words) {
      if (abi->root[read.first + util_take_bit(&read.words)].kind != MIR_OPERAND_TEMP)
         return false;
   }
   return true;
}

static mir_operand
get_user_sgprs(amd_selector *s, unsigned word, unsigned count)
{
   const mir_operand *first = &s->abi->root[word];
   if (first->value == first[count - 1].value)
      return mir_part(*first, 0, count);
   return amd_collect(s, AMD_FILE_SGPR, first, count);
}

mir_operand
amd_get_root_word(amd_selector *s, unsigned word)
{
   if (s->abi->root[word].kind == MIR_OPERAND_TEMP)
      return s->abi->root[word];
   mir_operand table = get_user_sgprs(s, SHADER_ROOT_WORD(self_address), ADDRESS_WORDS);
   return amd_load_scalar(s, table, amd_imm(0), word * 4, 1);
}

static void
select_root_load(amd_selector *s, const nir_instr *instr)
{
   root_read read;
   if (!find_root_read(s, s->current, &read) || !is_in_registers(s->abi, read)) {
      mir_operand table = get_user_sgprs(s, SHADER_ROOT_WORD(self_address), ADDRESS_WORDS);
      if (instr->op == NIR_OP_LOAD_ROOT) {
         amd_select_constant_load(s, instr, table);
      } else {
         mir_operand offset = amd_get_scalar(s, instr->src[0]);
         amd_define(s, s->current,
                    amd_load_scalar(s, table, offset, instr->imm, SHADER_BUFFER_DESCRIPTOR_WORDS));
      }
      return;
   }

   unsigned size = instr->bit_size / 8;
   uint32_t offset = (uint32_t)amd_const_value(s, instr->src[0]) + instr->imm;
   for (unsigned i = 0; i < instr->num_results; i++, offset += size) {
      nir_value value = nir_nth(s->current, i);
      if (amd_count_uses(s, value)) {
         amd_define(s, value, get_user_sgprs(s, offset / 4, DIV_ROUND_UP(size, 4)));
         s->values[value.id].byte = offset % 4;
      }
   }
}

bool
amd_select_abi(amd_selector *s, const nir_instr *instr)
{
   const amd_abi *abi = s->abi;
   switch (instr->op) {
   case NIR_OP_LOAD_ROOT:
   case NIR_OP_ROOT_DESCRIPTOR: select_root_load(s, instr); return true;
   case NIR_OP_WORKGROUP_ID: amd_define(s, s->current, abi->workgroup_id[instr->imm]); return true;
   case NIR_OP_LOCAL_ID:
   case NIR_OP_AMD_FRAGMENT_INPUT: amd_define(s, s->current, abi->vgprs[instr->imm]); return true;
   case NIR_OP_AMD_VERTEX_ID: amd_define(s, s->current, abi->vgprs[0]); return true;
   case NIR_OP_INSTANCE_ID: amd_define(s, s->current, abi->vgprs[INSTANCE_ID_VGPR]); return true;
   default: return false;
   }
}
