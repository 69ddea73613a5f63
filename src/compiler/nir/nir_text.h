/* NIR as text. One line is one instruction:
 *
 *    %a, %b = load_buffer.32 read_only offset=16 align=8 %buffer, %offset
 *    results  opcode.size    attributes                  operands
 *
 * The size is left out where the opcode fixes it. An immediate that is no attribute comes first
 * among the operands: a number, or a register (r0), an array (v0), a block (b0) or an opcode.
 * Constants and `undef` stand inline, with `:size` if they do not have the size that the opcode
 * implies, or else 32 bits; `_` is an absent source. `#` starts a comment.
 *
 *    shader comp                      # these lines may all be left out
 *    workgroup_size 64 1 1            # likewise the other fields of nir_shader_info
 *    var v0.32 4 = 1, 2, 4, 8         # a private array: its size, length and any constants
 *    %buffer = resource storage_buffer set=0 binding=1 0
 *    block b0
 *       loop (0)
 *          %i = phi.32
 *          %done = uge %i, 4
 *          break b0, %done (%i)
 *          %next = iadd.32 %i, 1
 *       end_loop (%next)
 *    end_block unreachable
 *    %count = phi.32
 *    if %c
 *    else (1.5)
 *    end_if (2.5)
 *    %x = phi.32
 */
#pragma once

#include "compiler/nir/nir.h"
#include "util/text.h"

/* Values, blocks, registers and arrays are numbered in the order they appear. Nops are left out.
 * The text must not be in the job's scratch arena.
 */
void nir_print(const nir_shader *shader, util_text *out);

/* Also leaves out dead code, given the result of nir_count_uses. */
void nir_print_live(const nir_shader *shader, const uint32_t *uses, util_text *out);

/* Builds exactly what the text says; names after % are free. `options` may be NULL. Fails through
 * the job, with the line. What only the validator can see is left to it.
 */
nir_shader *nir_parse(util_job *job, const char *text, const nir_options *options);
