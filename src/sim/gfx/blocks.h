/* Decodes the block-compressed formats, BC1 to BC7, a texel at a time. */
#pragma once

#include "sim/format.h"

/* `texel` is 4 * y + x within the block. The components are floats. */
void sim_block_decode(const sim_format *format, const uint8_t *block, unsigned texel,
                      uint32_t components[4]);

/* The codes behind that: bytes for BC7, and halves for BC6. A reserved mode gives zeros. */
void sim_bc7_decode(const uint8_t block[16], unsigned texel, uint32_t rgba[4]);
void sim_bc6_decode(const uint8_t block[16], bool is_signed, unsigned texel, uint32_t rgb[3]);
