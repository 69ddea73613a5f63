/* Messages to the shared functions. The data ports differ only in how they describe an access. */
#pragma once

#include "intel/sim/thread.h"

#define MAX_PAYLOAD (15 + 31)

typedef struct eu_message {
   eu_thread *thread;
   uint32_t descriptor, extended;
   uint32_t bindless_offset; /* of the surface state that the extended descriptor would name */
   uint32_t enabled;
   unsigned channels;
   unsigned first_length, length, response_length; /* in registers; `length` is both payloads' */
   uint8_t *response;
   _Alignas(REG_SIZE) uint8_t payload[MAX_PAYLOAD * REG_SIZE]; /* a copy of the two, joined */
} eu_message;

/* What addresses are offsets into. */
typedef struct eu_space {
   enum {
      SPACE_FLAT,
      SPACE_BUFFER, /* beyond its size, reads give zero and writes are dropped */
      SPACE_SCRATCH,
      SPACE_SLM,
   } kind;
   uint64_t base, size;
   uint32_t pitch; /* of a surface */
} eu_space;

typedef enum eu_atomic {
   ATOMIC_NONE,
   ATOMIC_INCREMENT,
   ATOMIC_DECREMENT,
   ATOMIC_LOAD,
   /* These take an operand. */
   ATOMIC_STORE,
   ATOMIC_ADD,
   ATOMIC_SUB,
   ATOMIC_REVERSE_SUB,
   ATOMIC_SMIN,
   ATOMIC_SMAX,
   ATOMIC_UMIN,
   ATOMIC_UMAX,
   ATOMIC_AND,
   ATOMIC_OR,
   ATOMIC_XOR,
   ATOMIC_FADD,
   ATOMIC_FSUB,
   ATOMIC_FMIN,
   ATOMIC_FMAX,
   /* These take the value to expect, then the one to store. */
   ATOMIC_COMPARE_STORE,
   ATOMIC_FCOMPARE_STORE,
} eu_atomic;

static inline unsigned
eu_atomic_operands(eu_atomic atomic)
{
   return (atomic >= ATOMIC_STORE) + (atomic >= ATOMIC_COMPARE_STORE);
}

/* An access with an address for each channel. The payload is the header, the addresses and then
 * the data, in which each component starts a register.
 */
typedef struct eu_access {
   eu_space space;
   bool has_header, stores, returns;
   bool garbage_above; /* a narrow load leaves the rest of its slot undefined */
   eu_atomic atomic;
   unsigned slots, address_size, address_shift;
   unsigned size, slot_size, alignment; /* of an element: in memory, in registers */
   uint64_t components;                 /* a mask of the consecutive elements to move */
} eu_access;

/* Atomics take effect in the order of workgroups, or of tiles. */
void intelsim_take_turn(eu_group *group);
uint64_t intelsim_atomic_result(eu_atomic atomic, unsigned size, uint64_t old, uint64_t a,
                                uint64_t b);
void intelsim_access(eu_message *message, const eu_access *access);
/* Moves consecutive bytes. The data of a store starts at the payload's second register. */
void intelsim_access_block(eu_message *message, const eu_space *space, uint64_t address,
                           unsigned size, bool stores, uint64_t dword_mask);
/* NULL for bytes that are beyond a buffer. */
uint8_t *intelsim_locate(eu_thread *thread, const eu_space *space, uint64_t offset, unsigned size);
void intelsim_expect_lengths(const eu_message *message, unsigned payload, unsigned response);

const uint8_t *intelsim_read_state(eu_thread *thread, const intelsim_heap *heap, uint32_t offset,
                                   unsigned size);
eu_space intelsim_surface(eu_thread *thread, const intelsim_heap *heap, uint32_t offset);
eu_space intelsim_bound_surface(eu_thread *thread, unsigned index);
/* For the descriptors whose low byte is a binding table index. */
eu_space intelsim_indexed_surface(const eu_message *message);
const intelsim_image *intelsim_indexed_image(const eu_message *message);
bool intelsim_names_buffer(const eu_message *message);
eu_space intelsim_slm(const eu_thread *thread);
eu_space intelsim_general_state(eu_thread *thread);
void intelsim_require_raw(eu_thread *thread, const eu_space *space);

void intelsim_data_port_0(eu_message *message, bool read_only);
void intelsim_data_port_1(eu_message *message);
void intelsim_lsc(eu_message *message, bool is_slm);
void intelsim_lsc_typed(eu_message *message);
void intelsim_typed_access(eu_message *message, bool stores);
void intelsim_typed_atomic(eu_message *message, eu_atomic atomic, bool returns);
void intelsim_sampler(eu_message *message);
void intelsim_write_urb(eu_message *message);
void intelsim_write_target(eu_message *message);
void intelsim_interpolate(eu_message *message);

/* The payload from register `index` on, as a dword for each channel. */
static inline const uint32_t *
eu_payload(const eu_message *message, size_t index)
{
   return (const void *)&message->payload[index * REG_SIZE];
}

/* Addresses texels by the coordinates u, v and r, whose meaning depends on the surface's type. */
sim_texel_request intelsim_texel_request(const intelsim_image *image, uint32_t channels,
                                         const uint32_t *const coordinates[3]);
/* Writes the `components` of each enabled channel, one after another, `stride` dwords apart. */
void intelsim_return_texels(eu_message *message, const sim_texels *texels, unsigned components,
                            size_t stride);
_Noreturn void intelsim_image_overrun(const eu_message *message, const intelsim_image *image);
