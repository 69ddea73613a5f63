/* Control flow between selection and agx_lower_flow.
 *
 * Each `if` and each block of NIR is one level of the nesting counter. A lane runs while its
 * counter is zero, and otherwise waits for that many levels to end; a break sets the counter. A
 * loop needs no level of its own, and jumps back while any lane runs.
 *
 * The allocator sees only logical edges. What opens and closes the levels is noted here and added
 * afterwards, when it is known which blocks stayed empty.
 */
#pragma once

#include "asahi/compiler/agx_select.h"

/* r0h is the index of a shuffle under control flow, and otherwise zero. The hardware combines the
 * indices of a whole quad, lanes that are not running included.
 */
#define AGX_REG_SHUFFLE_INDEX 1

typedef enum agx_block_exit {
   AGX_EXIT_NONE,
   AGX_EXIT_IF,       /* the last instruction is an if_icmp or an if_fcmp */
   AGX_EXIT_BREAK_IF, /* likewise; the next block is the path of the lanes that leave */
   AGX_EXIT_BREAK,
   AGX_EXIT_REPEAT,
   AGX_EXIT_MAYBE_EMPTY, /* all lanes may have broken out past the level that has just ended */
} agx_block_exit;

typedef struct agx_flow_block {
   bool ends_level;   /* at its start */
   uint8_t exit;      /* agx_block_exit */
   uint32_t region;   /* the innermost arm or block of NIR around it */
   uint32_t position; /* of the marker that ends it */
   union {
      uint32_t arm;    /* the region of an if's first arm. The block that ends it is left empty */
      uint32_t levels; /* that a break leaves */
      uint32_t header; /* that a loop goes back to */
   };
} agx_flow_block;

typedef struct agx_flow_frame agx_flow_frame;

struct agx_flow {
   UTIL_VEC(agx_flow_block) blocks;
   UTIL_VEC(uint32_t) region_ends; /* the first block after each region */
   bool uses_shuffle_index;

   /* While selecting. */
   UTIL_VEC(agx_flow_frame) frames;
   uint32_t level, region, loop_depth;
   bool is_reachable;
};
