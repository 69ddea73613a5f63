/* What passes between a vertex or pixel wave and the fixed-function units around it. */
#pragma once

#include "sim/gfx/fragment.h"

enum {
   EXPORT_MRT0 = 0,
   EXPORT_MRTZ = 8,
   EXPORT_NULL = 9,
   EXPORT_POS0 = 12,
   EXPORT_PARAM0 = 32,
   EXPORT_TARGETS = 64,
};

#define AMDSIM_MAX_ATTRIBUTES 32

/* Where a pixel wave's attributes are in LDS. It arrives in an SGPR, and must be moved to M0. */
#define AMDSIM_PRIMITIVE_MASK 0x180u

typedef enum amdsim_attribute_kind {
   ATTRIBUTE_SMOOTH,
   ATTRIBUTE_FLAT,
   ATTRIBUTE_PER_VERTEX,
   ATTRIBUTE_CONSTANT,
} amdsim_attribute_kind;

typedef struct amdsim_attribute {
   uint8_t kind, parameter;
   uint8_t ones;   /* the channels of a constant that are 1, not 0 */
   bool is_sprite; /* a point replaces it */
} amdsim_attribute;

/* What a draw's registers announce of a stage. Sets of targets have a bit for each. */
typedef struct amdsim_interface {
   uint64_t allowed, required, compressed;
   bool may_discard;

   unsigned attribute_count;
   amdsim_attribute attributes[AMDSIM_MAX_ATTRIBUTES];
   uint32_t sprite_control; /* SPI_INTERP_CONTROL_0 */
} amdsim_interface;

typedef struct amdsim_exports {
   uint32_t values[EXPORT_TARGETS][4][SIM_MAX_LANES];
   uint8_t channels[EXPORT_TARGETS]; /* which of the values were written */
   uint64_t targets;
   bool done, has_valid_mask;
   uint64_t launched, valid; /* the pixels that were live at the start, and at the end */
} amdsim_exports;
