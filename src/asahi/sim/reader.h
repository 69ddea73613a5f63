/* Reads control streams, and the state that they point at. Whatever is wrong ends the command.
 *
 * A field that nobody has explained must hold the value that Honeykrisp gives it.
 */
#pragma once

#include "asahi/sim/launch.h"
#include "asahi/sim/uapi.h"

#define AGXSIM_MAX_BLOCKS (1u << 24)

typedef struct agxsim_reader {
   agxsim_submission *submission;
   uint64_t block, next; /* addresses of the current block, or 0, and of its next word */
   uint64_t end, return_to;
   jmp_buf on_fault;
} agxsim_reader;

_Noreturn void agxsim_refuse(agxsim_reader *r, const char *format, ...) PRINTFLIKE(2, 3);

void agxsim_read_memory(agxsim_reader *r, const char *what, uint64_t address, void *to,
                        size_t size);

/* The first word of a block, and each later one. */
uint32_t agxsim_begin_block(agxsim_reader *r);
uint32_t agxsim_next_word(agxsim_reader *r);
/* An address of 40 bits in two words, the upper one first. */
uint64_t agxsim_next_address(agxsim_reader *r, const char *what);

void agxsim_expect_bits(agxsim_reader *r, const char *what, uint64_t word, uint64_t free_bits,
                        uint64_t fixed);

void agxsim_follow_link(agxsim_reader *r, uint32_t header);
void agxsim_return(agxsim_reader *r);

/* Fills a launch, whose stage is set, from the word that counts its resources and from the USC
 * words at an offset. `helper` is the command's program for stacks.
 */
void agxsim_read_usc(agxsim_reader *r, agxsim_launch *launch, uint32_t counts, uint32_t offset,
                     const asahi_helper *helper);
