/* A random shader, as a tree that is close to SPIR-V.
 *
 * Every program is fully defined and free of races. The nodes that make it so, such as the mask on
 * an index or a loop's counter, are pinned. Any other statement may be deleted, and any other
 * expression replaced by zero, one, or an operand of its own type, and the program stays defined.
 * Expressions have no effects, and may be shared.
 */
#pragma once

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include "compiler/shader_enums.h"
#include "util/arena.h"

typedef enum gen_base {
   GEN_VOID,
   GEN_BOOL,
   GEN_UINT, /* signed operations use these too */
   GEN_FLOAT,
   GEN_PAIR,          /* a structure of two integers */
   GEN_IMAGE,         /* of the pipeline's texture with index `bits` */
   GEN_TEXTURE,       /* likewise, with its sampler */
   GEN_CANVAS,        /* the pipeline's storage image */
   GEN_TEXEL_POINTER, /* into that */
} gen_base;

typedef struct gen_type {
   uint8_t base, bits, components;
} gen_type;

#define GEN_NOTHING ((gen_type){GEN_VOID, 0, 0})
#define GEN_BOOLEAN ((gen_type){GEN_BOOL, 1, 1})
#define GEN_WORD ((gen_type){GEN_UINT, 32, 1})
#define GEN_REAL ((gen_type){GEN_FLOAT, 32, 1})

typedef enum gen_binding {
   GEN_BINDING_INPUT,
   GEN_BINDING_UNIFORMS,
   GEN_BINDING_OUTPUT,   /* a slot for each invocation */
   GEN_BINDING_COUNTERS, /* four words for each commutative atomic */
   GEN_BINDING_ARRAY,    /* an array of descriptors, for more input */
   GEN_BINDING_COUNT,
} gen_binding;

/* The buffers are those of the bindings, in order. */
#define GEN_ARRAY_DESCRIPTORS 3u
#define GEN_BUFFER_COUNT (GEN_BINDING_ARRAY + GEN_ARRAY_DESCRIPTORS)

#define GEN_INPUT_BYTES 8192u /* enough for offsets that no instruction holds */
#define GEN_TABLE_BYTES 1024u /* of the uniforms, and of each buffer in the array */
#define GEN_COUNTER_BYTES 128u
#define GEN_PUSH_BYTES 128u
/* The push constants end with the address of each buffer before GEN_BINDING_ARRAY. */
#define GEN_PUSH_ADDRESS_WORD(binding) (GEN_PUSH_BYTES / 4 - 2 * (GEN_BINDING_ARRAY - (binding)))
#define GEN_SLOT_BYTES 512u
#define GEN_SLOT_WORK_BYTES 64u /* the rest of a slot takes the variables' last values */

/* A draw's pixels have the first slots, and its vertices the rest. */
#define GEN_AREA_WIDTH 16u
#define GEN_AREA_HEIGHT 8u
#define GEN_MAX_VERTICES 96u

typedef struct gen_variable {
   uint32_t index; /* among all of the program's */
   gen_type type;
   uint32_t length; /* 0 if it is not an array */
   SpvStorageClass storage;
   uint32_t binding;          /* or the location or the SpvBuiltIn of an input or an output */
   const uint64_t *constants; /* a table's elements; all else that is private starts as zero */
   bool by_value;             /* a parameter that is not a pointer */
   bool uniform;              /* the whole workgroup agrees on it */
   bool read_only;

   bool has_location, at_centroid;
   uint32_t component;
   SpvDecoration interpolation;       /* Flat, NoPerspective or 0 */
   const struct gen_variable *reader; /* of a varying, in the fragment shader; or NULL */
} gen_variable;

typedef enum gen_kind {
   GEN_CONSTANT, /* `value` in every component, unless the operands give them */
   GEN_LITERAL,  /* `value` as an operand word */
   GEN_POINTER,  /* to `type`, in `variable`; the operands are indices, or one address */
   GEN_OP,       /* the SpvOp `value` */
   GEN_EXTENDED, /* the GLSL.std.450 instruction `value` */
   GEN_CHOICE,   /* condition, then, else: a branch and an OpPhi */
   GEN_CALL,     /* the function with index `value` */
   GEN_BLOCK,
   GEN_IF,       /* condition, then, else */
   GEN_LOOP,     /* condition, body, step; `value` is a gen_loop_form */
   GEN_SWITCH,   /* selector, then a block for each case, whose `value` is its label */
   GEN_BREAK,    /* out of `target` */
   GEN_CONTINUE, /* likewise */
   GEN_RETURN,   /* with a value or none */
   GEN_DISCARD,  /* the SpvOp `value`, which ends its block */
} gen_kind;

typedef enum gen_loop_form {
   GEN_LOOP_TEST_FIRST,
   GEN_LOOP_TEST_LAST,
   GEN_LOOP_TEST_IN_HEADER,
   GEN_LOOP_FORM_COUNT,
} gen_loop_form;

#define GEN_DEFAULT_LABEL UINT64_MAX

typedef struct gen_node gen_node;
struct gen_node {
   gen_kind kind;
   gen_type type;
   bool pinned;
   SpvDecoration decoration; /* NoContraction, NonUniform or 0 */
   SpvLoopControlMask loop_control;
   uint64_t value;
   const gen_variable *variable; /* on a block: the workgroup array or varying that it fills */
   const gen_node *target;
   UTIL_VEC(gen_node *) operands;
   uint32_t size; /* the nodes in an expression, when it was made */
};

#define GEN_PARAMETERS 3
#define GEN_MAX_FUNCTIONS 4

/* All but the entry point take a pointer to a word and two words, and return a word. */
typedef struct gen_function {
   const gen_variable *parameters[GEN_PARAMETERS];
   gen_node *body;
} gen_function;

typedef struct gen_pipeline gen_pipeline;

typedef struct gen_program gen_program;
struct gen_program {
   uint64_t seed;
   shader_stage stage;
   const gen_pipeline *pipeline; /* or NULL, for a compute shader */
   gen_program *vertex;          /* the stage before a fragment shader */
   uint32_t workgroup_size[3], num_workgroups[3];
   gen_function functions[GEN_MAX_FUNCTIONS]; /* the last is the entry point */
   uint32_t num_functions, num_variables;
   bool flushes_float32;  /* then only halves are preserved */
   bool preserves_floats; /* denormals, infinities and NaNs, and it rounds to even */
   bool is_coherent;      /* its storage buffers are */
   bool uses_addresses;   /* in place of storage buffers' descriptors */
};

static inline bool
gen_same_type(gen_type a, gen_type b)
{
   return a.base == b.base && a.bits == b.bits && a.components == b.components;
}

static inline gen_type
gen_vector(gen_type type, unsigned components)
{
   return (gen_type){type.base, type.bits, (uint8_t)components};
}

/* In an array in a buffer. */
static inline uint32_t
gen_stride(gen_type type)
{
   return type.bits / 8u * (type.components == 3 ? 4 : type.components);
}

static inline uint32_t
gen_volume(const uint32_t size[3])
{
   return size[0] * size[1] * size[2];
}

static inline bool
gen_is_in_block(const gen_variable *variable)
{
   return variable->storage == SpvStorageClassStorageBuffer ||
          variable->storage == SpvStorageClassUniform ||
          variable->storage == SpvStorageClassPushConstant;
}

static inline uint32_t
gen_buffer_size(const gen_program *program, unsigned buffer)
{
   switch (buffer) {
   case GEN_BINDING_INPUT: return GEN_INPUT_BYTES;
   case GEN_BINDING_COUNTERS: return GEN_COUNTER_BYTES;
   case GEN_BINDING_OUTPUT:
      if (program->pipeline)
         return GEN_SLOT_BYTES * (GEN_AREA_WIDTH * GEN_AREA_HEIGHT + GEN_MAX_VERTICES);
      return GEN_SLOT_BYTES * gen_volume(program->workgroup_size) *
             gen_volume(program->num_workgroups);
   default: return GEN_TABLE_BYTES;
   }
}

typedef enum gen_limits {
   GEN_FOR_SCRIPT = 1 << 0, /* which has no buffer addresses or textures, among other things */
   GEN_NO_FLOAT32_DENORMALS = 1 << 1,
} gen_limits;

gen_program *gen_create_program(util_arena *arena, uint64_t seed, unsigned limits);
/* Returns the fragment shader. */
gen_program *gen_create_graphics(util_arena *arena, uint64_t seed, unsigned limits);

typedef struct gen_module {
   const uint32_t *words; /* NULL if a break or continue has lost its target */
   uint32_t num_words;
} gen_module;

/* SPIR-V 1.5, with only the functions and variables that are used. */
gen_module gen_write_spirv(util_arena *arena, const gen_program *program);

/* Simplifies the program, and its vertex shader, for as long as `still_fails` accepts the result.
 */
void gen_shrink(util_arena *arena, gen_program *program,
                bool (*still_fails)(const gen_program *program, void *data), void *data);
