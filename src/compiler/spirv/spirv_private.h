/* The translator's state, and what its files share.
 *
 * One walk indexes the module. Declarations are then built when code first uses them, and code is
 * translated in the order in which it runs, with calls inlined and dead arms never read.
 *
 * Two invariants keep a malformed module from making malformed NIR. The scalars of a value have the
 * sizes that its type gives them. An id can be read only where its definition dominates.
 *
 * `w` always points at an instruction that has at least the words its grammar requires.
 */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "compiler/spirv/spirv.h"
#include "compiler/spirv/spirv_info.h"

/* docs/spirv.md explains these. */
#define SPV_MAX_WORDS (1u << 24)
#define SPV_MAX_BOUND (1u << 22)
#define SPV_MAX_WORK (1u << 23)
#define SPV_MAX_SCALARS (1u << 18)
#define SPV_MAX_TYPE_DEPTH 255
#define SPV_MAX_NESTING 32768
#define SPV_MAX_SHARED_BYTES (1u << 24)

#define SPV_HEADER_WORDS 5

/* The size of a type that no value can have. Sums and products stop here. */
#define SPV_UNSIZED UINT32_MAX

typedef enum spv_decoration_flags {
   SPV_HAS_OFFSET = 1 << 0,
   SPV_HAS_LOCATION = 1 << 1,
   SPV_HAS_BUILTIN = 1 << 2,
   SPV_HAS_SPEC_ID = 1 << 3,
   SPV_HAS_ROUNDING = 1 << 4,
   SPV_BLOCK = 1 << 5,
   SPV_BUFFER_BLOCK = 1 << 6,
   SPV_ROW_MAJOR = 1 << 7,
   SPV_FLAT = 1 << 8,
   SPV_NO_PERSPECTIVE = 1 << 9,
   SPV_CENTROID = 1 << 10,
   SPV_SAMPLE = 1 << 11,
   SPV_PER_VERTEX = 1 << 12,
   SPV_NON_WRITABLE = 1 << 13,
   SPV_ALIASED = 1 << 14,
   SPV_COHERENT = 1 << 15,
   SPV_VOLATILE = 1 << 16,
   SPV_ATOMIC = 1 << 17, /* only of an access */
} spv_decoration_flags;

typedef struct spv_decorations {
   uint32_t flags; /* spv_decoration_flags */
   uint32_t offset, array_stride, matrix_stride;
   uint32_t location, component, index, builtin;
   uint32_t set, binding, spec_id, rounding;
} spv_decorations;

typedef enum spv_type_kind {
   SPV_TYPE_VOID,
   SPV_TYPE_BOOL,
   SPV_TYPE_INT,
   SPV_TYPE_FLOAT,
   SPV_TYPE_ADDRESS, /* a PhysicalStorageBuffer pointer, which is data like an integer */
   SPV_TYPE_VECTOR,
   SPV_TYPE_MATRIX,
   SPV_TYPE_ARRAY,
   SPV_TYPE_STRUCT,
   SPV_TYPE_POINTER,
   SPV_TYPE_IMAGE,
   SPV_TYPE_SAMPLER,
   SPV_TYPE_SAMPLED_IMAGE,
} spv_type_kind;

/* A scalar or vector type, less its signedness, as one number. */
#define SPV_SHAPE(base, bit_size, count) ((uint32_t)(base) << 16 | (bit_size) << 8 | (count))

typedef struct spv_type spv_type;

typedef struct spv_member {
   spv_type *type;
   uint32_t first_scalar;
   uint32_t packed_offset;
   uint32_t first_texture;
   spv_decorations decorations;
} spv_member;

struct spv_type {
   uint8_t kind;     /* spv_type_kind */
   uint8_t base;     /* the kind of a scalar, or of a vector's or a matrix's scalars */
   uint8_t bit_size; /* of every scalar in it; 0 if they differ */
   uint8_t depth;
   bool is_signed;
   bool has_array;
   bool has_constant;        /* the module has a constant composite of this type */
   uint8_t packed_alignment; /* "packed" is the layout that we give to workgroup variables */
   uint32_t packed_size;
   uint32_t shape; /* 0 unless it is a scalar or a vector */
   uint32_t num_scalars;
   uint32_t num_textures; /* 0 unless the module is OpenGL's */
   uint32_t length;       /* in elements, columns or members; 0 for a runtime array */
   uint32_t stride;
   uint32_t flags;             /* spv_decoration_flags */
   const uint32_t *definition; /* its instruction */
   const uint8_t *sizes;       /* see spv_scalar_sizes */
   union {
      spv_type *element; /* also a sampled image's image, and an image's texel component */
      spv_member *members;
   };
};

/* What a pointer points into, and so the unit of its offset. */
typedef enum spv_space {
   /* Scalars. */
   SPV_SPACE_REGS,
   SPV_SPACE_INPUT,
   SPV_SPACE_ARRAY,
   SPV_SPACE_TABLE, /* an array that only ever holds one constant */
   /* Bytes. */
   SPV_SPACE_BUFFER,
   SPV_SPACE_GLOBAL,
   SPV_SPACE_SHARED,
   SPV_SPACE_PUSH,
   /* No offset. */
   SPV_SPACE_DESCRIPTOR,
   SPV_SPACE_TEXEL,
   SPV_SPACE_NULL,
} spv_space;

/* Where one scalar of an input or an output lives. */
typedef struct spv_io_slot {
   uint32_t builtin;  /* SpvBuiltInMax for a user's variable */
   uint32_t location; /* NIR's; for a built-in, the scalar's place in it */
   uint32_t flags;    /* spv_decoration_flags */
   uint8_t bit_size;
   bool written;
} spv_io_slot;

typedef struct spv_variable {
   spv_type *type;
   uint32_t table; /* the constant that spv_prepare_table has yet to put into `arrays` */
   nir_reg first_reg;
   nir_var arrays[4]; /* for scalars of 8, 16, 32 and 64 bits */
   spv_io_slot *slots;
   nir_resource_info resource;
   uint32_t resource_ids[2]; /* plus one, or 0 until used; the second is for a sampler */
} spv_variable;

typedef struct spv_pointer spv_pointer;

/* Also stands for the image or sampler that was loaded through it. */
struct spv_pointer {
   spv_type *type; /* of what it points at */
   spv_variable *variable;
   union {
      const spv_decorations *member; /* the innermost one, which says how matrices lie */
      const spv_pointer *sampler;    /* of the result of OpSampledImage */
      const nir_value *texel;        /* the image sources that name it */
   };
   uint8_t space;           /* spv_space */
   uint8_t descriptor_dims; /* array levels that still choose a descriptor */
   bool packed;
   bool non_uniform;
   uint32_t flags; /* spv_decoration_flags gathered on the way */
   nir_value descriptor_index;

   /* The place is `dynamic`, which may be absent, plus `offset`. `dynamic` is a multiple of the
    * lowest bit of `step`. In registers and inputs it counts steps instead, below `num_steps`.
    */
   nir_value dynamic;
   uint32_t offset;
   uint32_t step, num_steps;
   uint32_t component_stride; /* in a column of a row-major matrix; otherwise 0 */
   uint32_t trail;            /* see spirv_checks.h */
};

typedef struct spv_function {
   uint32_t end; /* the word of its OpFunctionEnd */
   uint32_t num_exits;
   bool active;
} spv_function;

typedef enum spv_id_kind {
   SPV_ID_NONE,
   SPV_ID_DECLARED, /* outside any function, and not built yet */
   SPV_ID_TYPE,
   SPV_ID_LABEL,
   SPV_ID_FUNCTION,
   SPV_ID_GLSL_SET,
   SPV_ID_IGNORED_SET,
   SPV_ID_VALUE,
   SPV_ID_POINTER,
   SPV_ID_HANDLE,
} spv_id_kind;

typedef enum spv_id_flags {
   SPV_ID_NON_UNIFORM = 1 << 0,
   SPV_ID_NO_CONTRACTION = 1 << 1,
   SPV_ID_HAS_CONSTANT = 1 << 2,
   SPV_ID_INTERFACE = 1 << 3, /* the entry point lists it */
   SPV_ID_TRACKED = 1 << 4,   /* a variable that may be a table, or a pointer into one */
} spv_id_flags;

typedef struct spv_id {
   uint32_t word;   /* of its definition; inside a function, 0 until that is translated */
   uint32_t region; /* where it was last defined */
   unsigned decorations : 24;
   unsigned flags : 8; /* spv_id_flags */
   /* Plus one, or 0: a label's frame, a phi's join, a constant's table, a tracked pointer's use. */
   unsigned link : 24;
   unsigned kind : 8; /* spv_id_kind */
   spv_type *type;    /* of a value; or the type itself */
   union {
      const nir_value *scalars;
      const spv_pointer *pointer;
      spv_function *function;
      struct {
         uint32_t loop_merge; /* the word of the block's OpLoopMerge, or 0 */
         uint32_t last_edge;  /* where its phis listed the last edge that was looked up */
      } label;
   };
} spv_id;

#define SPV_PAGE_IDS 16

typedef struct spv_decoration {
   uint32_t decoration, member, operand, next;
} spv_decoration;

/* A region is a stretch of code without a branch. Regions form the dominator tree, and the open
 * ones are those that dominate the code being translated.
 */
typedef struct spv_region {
   unsigned open : 1;
   unsigned parent : 31;
} spv_region;

#define SPV_REGION_GLOBAL 1

/* The registers through which several edges hand over a phi's or a function's result. */
typedef struct spv_join {
   uint32_t call; /* the inlined call that it belongs to; 0 before its first edge */
   nir_reg first_reg;
   const spv_pointer *like; /* what pointers that meet here have in common */
} spv_join;

typedef struct spv_checks spv_checks;
typedef struct spv_debug spv_debug;
typedef struct spv_variable_use spv_variable_use;
typedef UTIL_VEC(uint32_t) spv_word_vec;

typedef struct spv_translator {
   util_job *job;
   util_arena *arena;
   nir_builder *b;
   const uint32_t *words;
   const uint32_t *at;   /* the instruction that a message is about */
   const uint32_t *line; /* the last OpLine, or NULL */
   spv_debug *debug;     /* NULL unless the shader keeps positions */
   spv_checks *checks;   /* NULL unless it is checked */
   uint32_t num_words, bound;
   int64_t work_left;

   /* Ids come in pages, so that a sparse numbering is cheap. Absent pages share `no_ids`. */
   spv_id **pages;
   uint32_t num_pages;
   spv_id *no_ids;

   UTIL_VEC(spv_decoration) decorations;
   spv_word_vec entry_points, execution_modes, initialized_variables; /* their words */
   uint32_t first_function;                                           /* its word */
   uint32_t workgroup_size_id;
   bool has_kill, has_invariant, vulkan_memory_model;

   const compiler_stage *stage;
   const uint32_t *entry_point;
   nir_shader *shader;
   bool all_exact;
   bool resolving;
   spv_word_vec pending; /* declarations that wait for others */
   spv_type address_type;

   UTIL_VEC(spv_region) regions;
   uint32_t region;

   UTIL_VEC(spv_variable *) outputs;
   UTIL_VEC(spv_variable_use) variable_uses;
   bool found_tables;
} spv_translator;

/* spirv_module.c */
_Noreturn void spv_fail(spv_translator *t, const char *format, ...) PRINTFLIKE(2, 3);
_Noreturn void spv_refuse(spv_translator *t, const char *format, ...) PRINTFLIKE(2, 3);
_Noreturn void spv_refuse_opcode(spv_translator *t, const uint32_t *w);
_Noreturn void spv_refuse_size(spv_translator *t);
/* For messages: a name from spirv_info.h, or else the number. */
const char *spv_name(spv_translator *t, const char *(*names)(uint32_t), uint32_t value);
/* The string that starts at word `first`, in scratch memory. `end` gets the word after it. */
const char *spv_string(spv_translator *t, const uint32_t *w, unsigned first, unsigned *end);
void spv_index_module(spv_translator *t, util_job *job, const void *spirv, size_t size);
spv_id *spv_add_page(spv_translator *t, uint32_t id);
/* Fills `own` and, unless it is NULL, the decorations of a structure's members. */
void spv_gather_decorations(spv_translator *t, const spv_id *id, spv_decorations *own,
                            spv_member *members, uint32_t num_members);

static inline unsigned
spv_length(const uint32_t *w)
{
   return w[0] >> 16;
}

static inline SpvOp
spv_opcode(const uint32_t *w)
{
   return (SpvOp)(w[0] & 0xffff);
}

/* An operand that the grammar does not always require. */
static inline uint32_t
spv_word(spv_translator *t, const uint32_t *w, unsigned index)
{
   if (unlikely(index >= spv_length(w)))
      spv_fail(t, "%s lacks an operand", spv_op_name(spv_opcode(w)));
   return w[index];
}

/* Anything whose cost a module can multiply is paid for here. */
static inline void
spv_charge(spv_translator *t, uint32_t work)
{
   t->work_left -= work;
   if (unlikely(t->work_left < 0))
      spv_refuse_size(t);
}

/* The entry of any number. It may be written to only if its kind is not SPV_ID_NONE. */
static inline spv_id *
spv_peek(const spv_translator *t, uint32_t id)
{
   uint32_t page = id / SPV_PAGE_IDS;
   return likely(page < t->num_pages) ? &t->pages[page][id % SPV_PAGE_IDS] : t->no_ids;
}

/* An entry that may be written to. */
static inline spv_id *
spv_claim(spv_translator *t, uint32_t id)
{
   uint32_t page = id / SPV_PAGE_IDS;
   if (unlikely(id - 1 >= t->bound - 1 || page >= t->num_pages || t->pages[page] == t->no_ids))
      return spv_add_page(t, id);
   return &t->pages[page][id % SPV_PAGE_IDS];
}

/* Claims the entry for the current instruction's result. */
static inline spv_id *
spv_define(spv_translator *t, uint32_t id, spv_id_kind kind)
{
   spv_id *entry = spv_claim(t, id);
   uint32_t word = (uint32_t)(t->at - t->words);
   if (unlikely(entry->word && entry->word != word))
      spv_fail(t, "id %u is defined twice, also at word %u", id, entry->word);
   entry->word = word;
   entry->kind = kind;
   entry->region = t->region;
   return entry;
}

static inline void
spv_require_stage(spv_translator *t, shader_stage stage, const char *what)
{
   static const char *const names[] = {"vertex", "fragment", "compute"};
   if (t->shader->info.stage != stage)
      spv_fail(t, "%s is allowed only in a %s shader", what, names[stage]);
}

/* spirv_debug.c. All but the first need t->debug. */
void spv_index_debug_info(spv_translator *t);
/* Moves the builder's position, if the instruction gives one. */
void spv_note_line(spv_translator *t, const uint32_t *w);
void spv_note_block(spv_translator *t, uint32_t label);
/* Values that have no name yet take that of the variable. */
void spv_name_values(spv_translator *t, uint32_t pointer, const nir_value *values, uint32_t count);
/* In the job's arena; NULL if the module gives none. */
const char *spv_debug_name(spv_translator *t, uint32_t variable);
const char *spv_debug_member_name(spv_translator *t, const spv_type *type, uint32_t member);

/* spirv_types.c */
void spv_build_type(spv_translator *t, const uint32_t *w);
/* The type that a pointer type points at. */
uint32_t spv_pointee_id(spv_translator *t, uint32_t pointer_type);
/* The size of each scalar. Refuses a type that is too large for a value, or is not data. */
const uint8_t *spv_scalar_sizes(spv_translator *t, spv_type *type);
void spv_compare_types(spv_translator *t, spv_type *got, spv_type *wanted);

/* Fails unless a value of the one type can stand for one of the other. */
static inline void
spv_check_type(spv_translator *t, spv_type *got, spv_type *wanted)
{
   if (unlikely(got != wanted))
      spv_compare_types(t, got, wanted);
}

/* A scalar, vector or matrix inside a type. */
typedef struct spv_leaf {
   spv_type *type;
   const spv_decorations *member; /* the innermost one that holds it */
   uint32_t offset;
} spv_leaf;

typedef struct spv_leaf_walk {
   bool packed;
   unsigned depth;
   struct {
      spv_leaf whole;
      uint32_t next;
   } stack[SPV_MAX_TYPE_DEPTH + 1];
} spv_leaf_walk;

/* Visits the leaves of a sized type, in the order of its scalars. */
void spv_begin_leaves(spv_leaf_walk *walk, spv_leaf whole, bool packed);
bool spv_next_leaf(spv_translator *t, spv_leaf_walk *walk, spv_leaf *leaf);

/* Booleans take 32 bits in memory. */
static inline unsigned
spv_stored_bits(unsigned bit_size)
{
   return bit_size == 1 ? 32 : bit_size;
}

/* spirv_values.c */
spv_type *spv_find_type(spv_translator *t, uint32_t id);
const spv_id *spv_find_operand(spv_translator *t, uint32_t id);
const spv_id *spv_find_value(spv_translator *t, uint32_t id);
_Noreturn void spv_fail_shape(spv_translator *t, uint32_t id, uint32_t shape);
/* A scalar or vector of one kind of scalar, of any size that we compute with. */
const spv_id *spv_numbers(spv_translator *t, uint32_t id, spv_type_kind base);
spv_type *spv_number_type(spv_translator *t, uint32_t id, spv_type_kind base);
/* An integer scalar of any size, as 32 bits. */
nir_value spv_uint32(spv_translator *t, uint32_t id);
uint32_t spv_constant_uint(spv_translator *t, uint32_t id);
/* The bits of a constant's scalars, in the job's arena, without making NIR of them. */
const uint64_t *spv_constant_table(spv_translator *t, uint32_t id, spv_type *type);
void spv_translate_undef(spv_translator *t, const uint32_t *w);
void spv_join_store(spv_translator *t, spv_join *join, uint32_t call, uint32_t type, uint32_t id);
void spv_join_load(spv_translator *t, const spv_join *join, uint32_t type, uint32_t result);

static inline spv_type *
spv_type_of(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_peek(t, id);
   return likely(entry->kind == SPV_ID_TYPE) ? entry->type : spv_find_type(t, id);
}

static inline bool
spv_dominates(const spv_translator *t, const spv_id *entry)
{
   return t->regions.data[entry->region].open;
}

/* A value, a pointer or a handle. */
static inline const spv_id *
spv_operand(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_peek(t, id);
   bool ready = entry->kind >= SPV_ID_VALUE && spv_dominates(t, entry);
   return likely(ready) ? entry : spv_find_operand(t, id);
}

static inline const spv_id *
spv_value(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_peek(t, id);
   bool ready = entry->kind == SPV_ID_VALUE && spv_dominates(t, entry);
   return likely(ready) ? entry : spv_find_value(t, id);
}

static inline const nir_value *
spv_shaped(spv_translator *t, uint32_t id, uint32_t shape)
{
   const spv_id *value = spv_value(t, id);
   if (unlikely(value->type->shape != shape))
      spv_fail_shape(t, id, shape);
   return value->scalars;
}

static inline const nir_value *
spv_typed(spv_translator *t, uint32_t id, spv_type *type)
{
   const spv_id *value = spv_value(t, id);
   spv_check_type(t, value->type, type);
   return value->scalars;
}

static inline nir_value
spv_condition(spv_translator *t, uint32_t id)
{
   return spv_shaped(t, id, SPV_SHAPE(SPV_TYPE_BOOL, 1, 1))[0];
}

/* Room for a value. Once set as a result, it is shared and never changed. */
static inline nir_value *
spv_new_scalars(spv_translator *t, spv_type *type)
{
   if (unlikely(type->num_scalars > 4)) {
      spv_scalar_sizes(t, type);
      spv_charge(t, type->num_scalars);
   }
   return util_new(t->arena, nir_value, type->num_scalars);
}

static inline void
spv_set_value(spv_translator *t, uint32_t id, spv_type *type, const nir_value *scalars)
{
   spv_id *entry = spv_define(t, id, SPV_ID_VALUE);
   entry->type = type;
   entry->scalars = scalars;
}

/* Sets the result of `w` to a copy of scalars that have this shape, as its type must. */
void spv_set_shaped(spv_translator *t, const uint32_t *w, uint32_t shape, const nir_value *scalars);
/* Makes `id` another name for an operand. */
void spv_set_copy(spv_translator *t, uint32_t id, const spv_id *source);

/* spirv_pointers.c */
const spv_pointer *spv_find_pointer(spv_translator *t, uint32_t id);
/* `kind` is SPV_ID_POINTER or SPV_ID_HANDLE. Takes over the pointer. */
void spv_set_pointer(spv_translator *t, uint32_t id, spv_id_kind kind, spv_pointer *pointer);
/* The offset or address, with both of its parts added. */
nir_value spv_pointer_place(spv_translator *t, const spv_pointer *pointer);
/* The two scalars in which variable pointers differ. `like` is another that this one meets. */
void spv_split_pointer(spv_translator *t, const spv_pointer *pointer, const spv_pointer *like,
                       nir_value parts[2]);
void spv_set_split_pointer(spv_translator *t, uint32_t id, const spv_pointer *like,
                           const nir_value parts[2]);
uint32_t spv_matrix_stride(spv_translator *t, const spv_leaf *matrix, bool packed, bool *row_major);
void spv_translate_access_chain(spv_translator *t, const uint32_t *w);
void spv_translate_array_length(spv_translator *t, const uint32_t *w);
void spv_translate_pointer_comparison(spv_translator *t, const uint32_t *w);

static inline const spv_pointer *
spv_pointer_of(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_peek(t, id);
   bool ready = entry->kind == SPV_ID_POINTER && spv_dominates(t, entry);
   return likely(ready) ? entry->pointer : spv_find_pointer(t, id);
}

static inline spv_pointer *
spv_copy_pointer(spv_translator *t, const spv_pointer *pointer)
{
   spv_pointer *copy = util_new(t->arena, spv_pointer, 1);
   *copy = *pointer;
   return copy;
}

/* spirv_variables.c */
void spv_declare_variable(spv_translator *t, const uint32_t *w);
void spv_initialize_variable(spv_translator *t, const uint32_t *w);
void spv_initialize_globals(spv_translator *t);
void spv_prepare_table(spv_translator *t, spv_variable *variable);
nir_reg spv_add_regs(spv_translator *t, spv_type *type);
/* The descriptor that a pointer or a handle has chosen; of a combined one, either half. */
nir_value spv_resource(spv_translator *t, const spv_pointer *pointer, bool sampler);

static inline nir_var *
spv_array_for(spv_variable *variable, unsigned bit_size)
{
   return &variable->arrays[util_log2(spv_stored_bits(bit_size) / 8)];
}

/* spirv_opengl.c */
void spv_declare_loose_uniform(spv_translator *t, spv_pointer *p,
                               const spv_decorations *decorations);
/* Whether an OpVariable is a varying that nothing reads, and so as good as a private one. */
bool spv_is_unlinked_output(spv_translator *t, const uint32_t *w);
/* One step of an access chain, taken before `p` moves on from a type that holds textures. */
void spv_index_textures(spv_translator *t, spv_pointer *p, nir_value index);
/* Makes a pointer that has arrived at a texture name its descriptor. */
void spv_point_at_texture(spv_translator *t, spv_pointer *p);
/* Moves gl_Position from OpenGL's clip volume into Vulkan's, and clamps gl_PointSize. */
void spv_convert_outputs(spv_translator *t);

/* spirv_memory.c */
/* What an instruction adds to the decorations of the memory that it accesses. */
typedef struct spv_access {
   uint32_t flags;     /* spv_decoration_flags */
   uint32_t alignment; /* or 0 */
} spv_access;

unsigned spv_access_flags(const spv_pointer *pointer, uint32_t more_decorations);
/* Writes the sources that say where an access goes. Returns their number. */
unsigned spv_address_sources(spv_translator *t, const spv_pointer *pointer, nir_value *srcs);
void spv_load(spv_translator *t, const spv_pointer *pointer, spv_access access, nir_value *dst);
void spv_store(spv_translator *t, const spv_pointer *pointer, spv_access access,
               const nir_value *src);
void spv_load_unchecked(spv_translator *t, const spv_pointer *pointer, spv_access access,
                        nir_value *dst);
void spv_store_unchecked(spv_translator *t, const spv_pointer *pointer, spv_access access,
                         const nir_value *src);
/* Loads from registers or an input. `at` and `position` are as for spv_load_input. */
void spv_load_scalars(spv_translator *t, const spv_pointer *pointer, nir_op at,
                      const nir_value *position, nir_value *dst);
void spv_translate_load(spv_translator *t, const uint32_t *w);
void spv_translate_store(spv_translator *t, const uint32_t *w);
void spv_translate_copy_memory(spv_translator *t, const uint32_t *w);

/* spirv_atomics.c */
void spv_translate_atomic(spv_translator *t, const uint32_t *w);
void spv_translate_barrier(spv_translator *t, const uint32_t *w);

/* spirv_io.c */
spv_io_slot *spv_assign_slots(spv_translator *t, spv_type *type, const spv_decorations *decorations,
                              bool output);
/* `at` is NIR_OP_NOP for a plain load, NIR_OP_BARYCENTRIC for the centroid, or one of the other two
 * barycentric opcodes with its sources in `position`.
 */
nir_value spv_load_input(spv_translator *t, const spv_io_slot *slot, nir_op at,
                         const nir_value *position);
void spv_store_outputs(spv_translator *t);

/* spirv_alu.c */
nir_value spv_dot(nir_builder *b, const nir_value *x, const nir_value *y, unsigned count);
/* Regroups the bits of `count` scalars into scalars of another size, low bits first. */
void spv_regroup_bits(nir_builder *b, const nir_value *src, unsigned count, unsigned bit_size,
                      nir_value *dst);

static inline void
spv_set_exactness(spv_translator *t, uint32_t result)
{
   t->b->exact = t->all_exact || (spv_peek(t, result)->flags & SPV_ID_NO_CONTRACTION);
}

/* These return false for an opcode that is not theirs. */
bool spv_translate_alu(spv_translator *t, const uint32_t *w);
bool spv_translate_composite(spv_translator *t, const uint32_t *w);
bool spv_translate_image(spv_translator *t, const uint32_t *w);
bool spv_translate_subgroup(spv_translator *t, const uint32_t *w);

void spv_translate_glsl450(spv_translator *t, const uint32_t *w);
nir_value spv_image_atomic(spv_translator *t, const spv_pointer *texel, nir_atomic_op op,
                           nir_value data, nir_value compare);
/* One of the Subgroup*Mask built-ins, as 64 bits. */
nir_value spv_subgroup_mask(spv_translator *t, SpvBuiltIn builtin);

/* spirv_to_nir.c. Translates up to a call, a phi, a merge or a terminator, and returns that. */
const uint32_t *spv_translate_straight(spv_translator *t, const uint32_t *w);

/* spirv_cfg.c */
void spv_translate_entry_function(spv_translator *t, uint32_t id);
