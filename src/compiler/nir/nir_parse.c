/* Reads the text that nir_print writes, through a verbatim builder. nir_text.h has the syntax.
 *
 * The text is first cut into lines of words; commas and brackets only separate.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_syntax.h"
#include "compiler/nir/nir_text.h"

typedef struct source_line {
   char **words; /* ends with NULL */
   uint32_t number;
} source_line;

/* Values, registers, arrays and blocks. Only values' names start with %. */
typedef struct symbol {
   const char *name;
   uint32_t id;
   char kind; /* '%', 'r', 'v' or 'b'; 0 once a block has ended */
} symbol;

typedef struct open_construct {
   nir_op marker;
   symbol *label;
   int num_args; /* -1 before the first edge */
} open_construct;

typedef struct parser {
   util_job *job;
   util_arena *arena;
   nir_builder *b;
   UTIL_VEC(source_line) lines;
   uint32_t line;
   char **word; /* the next one */

   symbol *symbols;
   uint32_t symbol_mask;
   UTIL_VEC(open_construct) open;
   UTIL_VEC(nir_block) blocks; /* beside `open` */
   nir_value_vec srcs;
   nir_value_vec phis; /* of the last marker */
   uint32_t next_phi;
   nir_resource_info resource;
} parser;

static _Noreturn PRINTFLIKE(2, 3) void fail(const parser *p, const char *format, ...)
{
   char cause[256];
   va_list args;
   va_start(args, format);
   (void)vsnprintf(cause, sizeof(cause), format, args);
   va_end(args);
   util_job_fail(p->job, UTIL_ERROR_INVALID, "line %u: %s", p->lines.data[p->line].number, cause);
}

static uint32_t
split_lines(parser *p, const char *text)
{
   char *rest = util_memdup(p->arena, text, strlen(text) + 1);
   uint32_t num_words = 0;
   for (uint32_t number = 1; rest; number++) {
      char *line = strsep(&rest, "\n");
      line[strcspn(line, "#")] = '\0';

      UTIL_VEC(char *) words = {0};
      while (line) {
         char *word = strsep(&line, " \t\r,()");
         if (word[0])
            util_vec_push(p->arena, &words, word);
      }
      if (!words.count)
         continue;
      num_words += words.count;
      util_vec_push(p->arena, &words, NULL);
      util_vec_push(p->arena, &p->lines, (source_line){words.data, number});
   }
   return num_words;
}

static char *
take(parser *p, const char *what)
{
   if (!*p->word)
      fail(p, "expected %s", what);
   return *p->word++;
}

static bool
accept(parser *p, const char *word)
{
   bool found = *p->word && strcmp(*p->word, word) == 0;
   p->word += found;
   return found;
}

/* Takes a word `name=value`, and returns the value or NULL. */
static char *
accept_named(parser *p, const char *name)
{
   size_t length = strlen(name);
   if (!*p->word || strncmp(*p->word, name, length) != 0 || (*p->word)[length] != '=')
      return NULL;
   return *p->word++ + length + 1;
}

/* Signed or unsigned, and cut to the size once it is known to fit. */
static uint64_t
to_integer(const parser *p, const char *word, unsigned bits)
{
   char *end;
   errno = 0;
   uint64_t value = strtoull(word, &end, strstr(word, "0x") ? 16 : 10);
   if (end == word || *end)
      fail(p, "`%s` is not an integer", word);
   if (errno || (word[0] == '-' ? -value > util_mask(bits - 1) + 1 : value > util_mask(bits)))
      fail(p, "%s does not fit %u bits", word, bits);
   return value & util_mask(bits);
}

/* Cuts a size such as `.32` off the word. */
static unsigned
cut_size(const parser *p, char *word, char mark, unsigned otherwise)
{
   char *suffix = strchr(word, mark);
   if (!suffix)
      return otherwise;
   *suffix = '\0';
   uint64_t size = to_integer(p, suffix + 1, 8);
   if (!util_is_power_of_two(size) || size == 2 || size == 4)
      fail(p, "no value has %s bits", suffix + 1);
   return (unsigned)size;
}

static symbol *
find_symbol(const parser *p, const char *name)
{
   uint32_t hash = 0;
   for (const char *c = name; *c; c++)
      hash = (hash + (uint8_t)*c) * 0x9e3779b1u;
   for (uint32_t i = hash >> 4;; i++) {
      symbol *slot = &p->symbols[i & p->symbol_mask];
      if (!slot->name || strcmp(slot->name, name) == 0)
         return slot;
   }
}

static symbol *
define(const parser *p, const char *name, char kind, uint32_t id)
{
   symbol *slot = find_symbol(p, name);
   if (slot->name)
      fail(p, "%s is defined twice", name);
   *slot = (symbol){name, id, kind};
   return slot;
}

static uint32_t
look_up(const parser *p, const char *name, char kind, const char *what)
{
   const symbol *slot = find_symbol(p, name);
   if (slot->kind != kind)
      fail(p, "%s is not %s", name, what);
   return slot->id;
}

static nir_value
to_value(const parser *p, char *word, unsigned implied_size)
{
   if (word[0] == '%')
      return (nir_value){look_up(p, word, '%', "defined before this use")};
   if (strcmp(word, "_") == 0)
      return NIR_NONE;
   if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
      return nir_imm_bool(p->b, word[0] == 't');

   unsigned size = cut_size(p, word, ':', implied_size);
   if (strcmp(word, "undef") == 0)
      return nir_undef(p->b, size);
   if (!word[0] || !strchr("-0123456789", word[0]))
      fail(p, "`%s` is neither an operand nor an attribute here", word);
   if (size == 0 || size > 64)
      fail(p, "no constant has %u bits", size);
   if (strchr(word, 'x') || !strpbrk(word, ".e"))
      return nir_imm_int(p->b, to_integer(p, word, size), size);

   char *end;
   double number = strtod(word, &end);
   if (*end || (size != 16 && size != 32))
      fail(p, "`%s` is not a float of 16 or 32 bits", word);
   return nir_imm_float(p->b, number, size);
}

static void
read_sources(parser *p, const nir_instr *instr)
{
   p->srcs.count = 0;
   while (*p->word) {
      nir_value value = to_value(p, *p->word++, nir_syntax_const_size(instr, p->srcs.count));
      util_vec_push(p->arena, &p->srcs, value);
   }

   unsigned expected = nir_op_infos[instr->op].num_srcs;
   if (expected != NIR_VARIADIC && p->srcs.count != expected) {
      fail(p, "`%s` takes %u sources, not %u", nir_op_infos[instr->op].name, expected,
           p->srcs.count);
   }
   if (p->srcs.count > NIR_MAX_SRCS)
      fail(p, "too many sources");
}

static void
read_image_sources(parser *p)
{
   p->srcs.count = 0;
   for (unsigned i = 0; i < NIR_IMAGE_SRC_COUNT; i++) {
      char *word = accept_named(p, nir_syntax_image_srcs[i]);
      nir_value value = word ? to_value(p, word, 32) : NIR_NONE;
      util_vec_push(p->arena, &p->srcs, value);
   }
}

static bool
accept_number(parser *p, const char *name, unsigned bits, uint32_t *field)
{
   const char *word = accept_named(p, name);
   if (word)
      *field = (uint32_t)to_integer(p, word, bits);
   return word;
}

static bool
accept_resource_attribute(parser *p)
{
   for (unsigned type = 0; type < SHADER_DESCRIPTOR_TYPE_COUNT; type++) {
      if (accept(p, nir_syntax_descriptor_types[type])) {
         p->resource.type = (uint8_t)type;
         return true;
      }
   }
   return accept_number(p, "set", 32, &p->resource.set) ||
          accept_number(p, "binding", 32, &p->resource.binding) ||
          accept_number(p, "count", 32, &p->resource.count);
}

static bool
accept_attribute(parser *p, nir_op op, uint32_t *fields)
{
   for (const nir_syntax_word *word = nir_syntax_words; word->name; word++) {
      if (word->applies(op) && accept(p, word->name)) {
         fields[word->field] |= word->value;
         return true;
      }
   }

   uint32_t number;
   const char *aux = nir_syntax_aux_name(op);
   if (accept_number(p, nir_syntax_imm_is(op, "offset") ? "offset" : "imm", 32, &number)) {
      fields[NIR_FIELD_IMM] |= number;
   } else if (accept_number(p, "flags", 8, &number)) {
      fields[NIR_FIELD_FLAGS] |= number;
   } else if (strcmp(aux, "align") == 0 && accept_number(p, aux, 32, &number)) {
      if (!util_is_power_of_two(number))
         fail(p, "an alignment is a power of two");
      fields[NIR_FIELD_AUX] = util_log2(number);
   } else {
      return accept_number(p, aux, 8, &fields[NIR_FIELD_AUX]) ||
             (op == NIR_OP_RESOURCE && accept_resource_attribute(p));
   }
   return true;
}

static nir_op
to_opcode(const parser *p, const char *name)
{
   for (unsigned op = NIR_OP_RESULT + 1; op < NIR_OP_COUNT; op++) {
      if (strcmp(name, nir_op_infos[op].name) == 0)
         return (nir_op)op;
   }
   fail(p, "`%s` is not an opcode", name);
}

/* The opcode, its size and its attributes. */
static nir_instr
read_operation(parser *p)
{
   char *name = take(p, "an opcode");
   unsigned size = cut_size(p, name, '.', 0);
   nir_op op = to_opcode(p, name);
   if (!size && nir_op_infos[op].size >= NIR_SIZE_LIKE_FIRST)
      fail(p, "`%s` needs a size, as in `%s.32`", name, name);

   uint32_t fields[NIR_FIELD_COUNT] = {0};
   p->resource = (nir_resource_info){.count = 1, .type = SHADER_DESCRIPTOR_STORAGE_BUFFER};
   while (accept_attribute(p, op, fields))
      continue;
   return (nir_instr){.op = (uint16_t)op,
                      .bit_size = (uint8_t)(size ? size : nir_op_infos[op].size),
                      .flags = (uint8_t)fields[NIR_FIELD_FLAGS],
                      .aux = (uint8_t)fields[NIR_FIELD_AUX],
                      .imm = fields[NIR_FIELD_IMM]};
}

/* Equal resources share an entry, as they do when they come from SPIR-V. */
static uint32_t
find_resource(const parser *p)
{
   nir_resource_info info = p->resource;
   size_t size = 64;
   char *key = util_alloc(p->arena, size);
   (void)snprintf(key, size, "%u %u %u %u", info.type, info.set, info.binding, info.count);
   symbol *slot = find_symbol(p, key);
   return slot->name ? slot->id : define(p, key, '=', nir_add_resource(p->b->shader, info))->id;
}

static uint32_t
to_immediate(const parser *p, nir_op op, const char *word)
{
   if (nir_syntax_imm_is(op, "var"))
      return look_up(p, word, 'v', "an array");
   if (nir_syntax_imm_is(op, "opcode"))
      return to_opcode(p, word);
   return (uint32_t)to_integer(p, word, 32);
}

/* A register takes its size from its first use. */
static nir_value
emit_reg_access(const parser *p, const nir_instr *instr, const char *name)
{
   unsigned size =
      instr->op == NIR_OP_LOAD_REG ? instr->bit_size : nir_bit_size(p->b, p->srcs.data[0]);
   if (!find_symbol(p, name)->name)
      define(p, name, 'r', nir_add_reg(p->b->shader, size).id);
   nir_reg reg = {look_up(p, name, 'r', "a register")};
   if (size != p->b->shader->reg_sizes.data[reg.id])
      fail(p, "%s has %u bits", name, p->b->shader->reg_sizes.data[reg.id]);

   p->b->shader->has_regs = true;
   if (instr->op == NIR_OP_LOAD_REG)
      return nir_load_reg(p->b, reg);
   nir_store_reg(p->b, reg, p->srcs.data[0]);
   return NIR_NONE;
}

static nir_value
parse_plain(parser *p, nir_instr instr)
{
   const char *immediate = nir_syntax_imm_is_operand(instr.op) ? take(p, "an immediate") : NULL;
   if (nir_syntax_imm_is(instr.op, "image"))
      read_image_sources(p);
   else
      read_sources(p, &instr);
   instr.num_srcs = (uint16_t)p->srcs.count;

   if (immediate && nir_syntax_imm_is(instr.op, "reg"))
      return emit_reg_access(p, &instr, immediate);
   if (immediate)
      instr.imm = to_immediate(p, instr.op, immediate);
   if (instr.op == NIR_OP_RESOURCE)
      instr.imm = find_resource(p);
   if (!nir_op_has(instr.op, NIR_PROP_ALU))
      return nir_emit(p->b, &instr, p->srcs.data);

   nir_value src[3] = {0};
   memcpy(src, p->srcs.data, p->srcs.count * sizeof(*src));
   return nir_alu_flags(p->b, instr.op, instr.bit_size, instr.flags, src[0], src[1], src[2]);
}

static void
add_edge(const parser *p, open_construct *target, unsigned num_args)
{
   if (target->num_args >= 0 && (unsigned)target->num_args != num_args)
      fail(p, "%u arguments, but an earlier edge has %d", num_args, target->num_args);
   target->num_args = (int)num_args;
}

static void
expect_phis(parser *p, unsigned count)
{
   p->phis.count = p->next_phi = 0;
   util_vec_reserve(p->arena, &p->phis, count);
   p->phis.count = count;
}

static void
begin_construct(parser *p, nir_op marker, symbol *label, nir_block block)
{
   util_vec_push(p->arena, &p->open, (open_construct){marker, label, -1});
   util_vec_push(p->arena, &p->blocks, block);
}

/* Returns the number of arguments. A marker that no lane reaches is written without any, but the
 * builder wants the same number on every edge.
 */
static unsigned
end_arm(parser *p, nir_op opener)
{
   if (!p->open.count || util_vec_last(&p->open).marker != opener)
      fail(p, "no `%s` is open", nir_op_infos[opener].name);

   open_construct *open = &util_vec_last(&p->open);
   if (!p->b->unreachable)
      add_edge(p, open, p->srcs.count);
   else if (p->srcs.count)
      fail(p, "no lane can reach this, so it takes no arguments");
   while ((int)p->srcs.count < open->num_args)
      util_vec_push(p->arena, &p->srcs, NIR_NONE);
   return p->srcs.count;
}

static void
end_construct(parser *p, nir_op op)
{
   if (op == NIR_OP_END_IF && p->open.count && util_vec_last(&p->open).marker == NIR_OP_IF) {
      if (p->srcs.count)
         fail(p, "an `if` with arguments needs an `else`");
      nir_begin_else(p->b, NULL, 0);
      util_vec_last(&p->open).marker = NIR_OP_ELSE;
   }

   if (op == NIR_OP_END_LOOP) {
      unsigned count = end_arm(p, NIR_OP_LOOP);
      nir_end_loop(p->b, p->srcs.data, count);
   } else if (op == NIR_OP_END_IF) {
      expect_phis(p, end_arm(p, NIR_OP_ELSE));
      nir_end_if(p->b, p->srcs.data, p->phis.count, p->phis.data);
   } else {
      expect_phis(p, end_arm(p, NIR_OP_BLOCK));
      nir_end_block(p->b, p->srcs.data, p->phis.count, p->phis.data);
      util_vec_last(&p->open).label->kind = 0;
   }
   p->open.count--;
   p->blocks.count--;
}

static void
parse_break(parser *p, const char *label)
{
   uint32_t depth = look_up(p, label, 'b', "an enclosing block");
   if (!p->srcs.count)
      fail(p, "expected a condition");
   add_edge(p, &p->open.data[depth], p->srcs.count - 1);
   nir_break_if(p->b, p->blocks.data[depth], p->srcs.data[0], p->srcs.data + 1, p->srcs.count - 1);
}

/* Returns the marker's position. */
static nir_value
parse_marker(parser *p, const nir_instr *instr)
{
   bool has_label = instr->op == NIR_OP_BLOCK || instr->op == NIR_OP_BREAK;
   const char *label = has_label ? take(p, "a block's name") : "";
   read_sources(p, instr);
   expect_phis(p, 0);

   switch (instr->op) {
   case NIR_OP_IF:
      nir_begin_if(p->b, p->srcs.data[0]);
      begin_construct(p, NIR_OP_IF, NULL, (nir_block){0});
      break;
   case NIR_OP_ELSE: {
      unsigned count = end_arm(p, NIR_OP_IF);
      nir_begin_else(p->b, p->srcs.data, count);
      util_vec_last(&p->open).marker = NIR_OP_ELSE;
      break;
   }
   case NIR_OP_BLOCK: {
      symbol *name = define(p, label, 'b', p->open.count);
      begin_construct(p, NIR_OP_BLOCK, name, nir_begin_block(p->b));
      break;
   }
   case NIR_OP_LOOP:
      expect_phis(p, p->srcs.count);
      nir_begin_loop(p->b, p->srcs.data, p->srcs.count, p->phis.data);
      nir_set_loop_hint(p->b, instr->aux);
      begin_construct(p, NIR_OP_LOOP, NULL, (nir_block){0});
      add_edge(p, &util_vec_last(&p->open), p->srcs.count);
      break;
   case NIR_OP_BREAK: parse_break(p, label); break;
   default: end_construct(p, instr->op); break;
   }

   nir_value marker = {p->b->shader->code.instrs.count - 1};
   while (nir_def(p->b, marker)->op != instr->op && marker.id)
      marker.id--;
   return marker;
}

static nir_value
parse_phi(parser *p, const nir_instr *instr)
{
   if (p->next_phi == p->phis.count)
      fail(p, "no argument is left for this phi");
   nir_value phi = p->phis.data[p->next_phi++];
   if (nir_bit_size(p->b, phi) != instr->bit_size)
      fail(p, "this phi's arguments have %u bits", nir_bit_size(p->b, phi));
   return phi;
}

static void
parse_instr(parser *p)
{
   char **names = p->word;
   while (*p->word && (*p->word)[0] == '%')
      p->word++;
   size_t count = (size_t)(p->word - names);
   if (count && !accept(p, "="))
      fail(p, "expected `=` after the results");

   nir_instr instr = read_operation(p);
   const nir_op_info *info = &nir_op_infos[instr.op];
   bool single = nir_op_has(instr.op, NIR_PROP_ALU) || instr.op == NIR_OP_PHI;
   if (info->size ? count < 1 || count > (single ? 1 : NIR_MAX_RESULTS) : count != 0)
      fail(p, "`%s` cannot have %zu results", info->name, count);
   instr.num_results = (uint8_t)count;

   if (instr.op != NIR_OP_PHI && p->next_phi < p->phis.count)
      fail(p, "expected a phi for argument %u", p->next_phi);
   bool ends_arm = instr.op == NIR_OP_ELSE || strncmp(info->name, "end_", 4) == 0;
   if (p->b->unreachable && !ends_arm)
      fail(p, "no lane can reach this");

   nir_value first = instr.op == NIR_OP_PHI                   ? parse_phi(p, &instr)
                     : nir_op_has(instr.op, NIR_PROP_CONTROL) ? parse_marker(p, &instr)
                                                              : parse_plain(p, instr);
   if (!nir_is_none(first))
      p->b->shader->code.instrs.data[first.id].flags |= instr.flags & NIR_FLAG_DIVERGENT;
   for (unsigned i = 0; i < count; i++)
      define(p, names[i], '%', first.id + i);
}

static void
parse_stage(parser *p)
{
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
      if (accept(p, shader_stage_name(stage))) {
         p->b->shader->info.stage = stage;
         return;
      }
   }
   fail(p, "expected `vert`, `frag` or `comp`");
}

static void
parse_var(parser *p)
{
   char *name = take(p, "the array's name");
   nir_var_info var = {.bit_size = (uint8_t)cut_size(p, name, '.', 32)};
   var.length = (uint32_t)to_integer(p, take(p, "the array's length"), 32);
   if (accept(p, "=")) {
      UTIL_VEC(uint64_t) constants = {0};
      while (constants.count < var.length)
         util_vec_push(p->arena, &constants, to_integer(p, take(p, "an element"), var.bit_size));
      var.constants = constants.data;
   }
   define(p, name, 'v', nir_add_var(p->b->shader, var).id);
}

static bool
accept_setting(parser *p)
{
   for (const nir_syntax_setting *setting = nir_syntax_settings; setting->name; setting++) {
      if (!accept(p, setting->name))
         continue;
      uint8_t *member = (uint8_t *)&p->b->shader->info + setting->offset;
      for (size_t i = 0; i < setting->count; i++) {
         uint64_t value = to_integer(p, take(p, "a number"), setting->element_size * 8);
         memcpy(member + i * setting->element_size, &value, setting->element_size);
      }
      return true;
   }
   return false;
}

static void
parse_line(parser *p)
{
   nir_shader *shader = p->b->shader;
   p->word = p->lines.data[p->line].words;
   if (accept(p, "shader")) {
      parse_stage(p);
   } else if (accept(p, "has_regs")) {
      shader->has_regs = true;
   } else if (accept(p, "var")) {
      parse_var(p);
   } else if (accept(p, "constant_data")) {
      while (*p->word)
         util_vec_push(p->arena, &shader->constant_data, (uint8_t)to_integer(p, *p->word++, 8));
   } else if (!accept_setting(p)) {
      parse_instr(p);
   }
   if (*p->word)
      fail(p, "unexpected `%s`", *p->word);
}

nir_shader *
nir_parse(util_job *job, const char *text, const nir_options *options)
{
   parser p = {.job = job, .arena = &job->arena};
   uint32_t num_words = split_lines(&p, text);
   p.symbol_mask = (uint32_t)util_mask(util_log2(num_words + 1) + 2);
   p.symbols = util_znew(p.arena, symbol, p.symbol_mask + 1);

   nir_shader *shader = nir_shader_create(job, SHADER_STAGE_COMPUTE, options);
   p.b = nir_builder_create(shader, num_words);
   p.b->verbatim = true;
   for (uint32_t line = 0; line < p.lines.count; line++) {
      p.line = line;
      parse_line(&p);
   }
   if (p.open.count)
      fail(&p, "`%s` is still open", nir_op_infos[util_vec_last(&p.open).marker].name);
   if (p.next_phi < p.phis.count)
      fail(&p, "expected a phi for argument %u", p.next_phi);
   nir_builder_finish(p.b);
   return shader;
}
