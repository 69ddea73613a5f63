/* What the compiler, the drivers and the simulators agree on for TEPUI_CHECK and TEPUI_PROFILE.
 * None of it is hardware's, and none of it is ever sent to a real kernel or GPU.
 *
 * A checked shader tells the simulator what it does through probes. A probe is an ordinary 32-bit
 * compare-and-exchange on an address that no GPU has:
 *
 *    address     CHECK_PROBE_TAG above bit 48, and the first operand below
 *    new value   the number of a site, and above it a bit for each uninitialised component
 *    expected    the second operand
 *
 * So no back end knows of probes, and the optimiser keeps them in their order.
 */
#pragma once

#include <sys/ioctl.h>

#include "util/error.h"

typedef enum check_flags {
   CHECK_RACES = 1 << 0,
   CHECK_UNINITIALIZED = 1 << 1,
   CHECK_BOUNDS = 1 << 2,
   CHECK_BARRIERS = 1 << 3,
   CHECK_ALL = (1 << 4) - 1,
   CHECK_PROFILE = 1 << 4, /* adds no code, but needs the table of lines */
} check_flags;

/* Reads a value of TEPUI_CHECK, which may be NULL. After an unknown name the others still count. */
bool check_parse_names(const char *list, uint32_t *flags, util_error *error);

#define CHECK_PROBE_TAG 0x7e91
#define CHECK_OPERAND_BITS 48
#define CHECK_SITE_BITS 22
#define CHECK_IDENTITY_SITE 1

/* The shadow of an undefined value holds the site where it was first read, or CHECK_NO_ORIGIN. In
 * an output, a site that names the output lies above that: it has CHECK_WRITES if the value was
 * written there, and lacks it if the output was never written.
 */
#define CHECK_ORIGIN_BITS 16
#define CHECK_NO_ORIGIN 1

/* The comments give a probe's two operands. */
typedef enum check_event {
   CHECK_EVENT_NONE, /* no probe: a place that an uninitialised value may come from */
   /* The address, or the offset with a buffer's number above it; and a hash of what is written. A
    * read of workgroup memory has in place of the hash a number to add, the same in all lanes.
    *
    * In workgroup memory the result has a bit for each component that was uninitialised; or if
    * there is only one, it is that component's shadow.
    */
   CHECK_EVENT_SHARED_ACCESS,
   CHECK_EVENT_DEVICE_ACCESS,
   CHECK_EVENT_FENCE,
   CHECK_EVENT_BARRIER,
   CHECK_EVENT_SUBGROUP_BARRIER,
   CHECK_EVENT_IDENTITY,  /* the vertex and the instance, or the pixel's x and y */
   CHECK_EVENT_BAD_INDEX, /* the index, and the length */
   CHECK_EVENT_BAD_RANGE, /* the offset, and the buffer's size */
   CHECK_EVENT_BAD_TEXEL, /* the coordinate, and the image's size */
   /* Nothing, and the shadow of the uninitialised value. */
   CHECK_EVENT_BAD_BRANCH,
   CHECK_EVENT_BAD_ADDRESS,
   CHECK_EVENT_BAD_STORE,
   CHECK_EVENT_BAD_OUTPUT,
} check_event;

typedef enum check_site_flags {
   CHECK_READS = 1 << 0,
   CHECK_WRITES = 1 << 1,
   CHECK_ATOMIC = 1 << 2,
   CHECK_COHERENT = 1 << 3,
   CHECK_REPLACES = 1 << 4,     /* what it writes does not depend on what was there */
   CHECK_DEVICE_FENCE = 1 << 5, /* it releases buffer memory to other workgroups */
   CHECK_BY_ADDRESS = 1 << 6,
   CHECK_COMPARES = 1 << 7,
} check_site_flags;

/* A place in a shader. Site 0 is none. */
typedef struct check_site {
   uint8_t event; /* check_event */
   uint8_t flags; /* check_site_flags */
   uint8_t component_bytes;
   uint8_t components;  /* how many; for CHECK_EVENT_BAD_TEXEL, the axis */
   uint8_t alignment;   /* in bytes */
   uint32_t file, line; /* line 0 for none */
   uint32_t word;       /* in the module */
   const char *name;    /* of the variable, as a message shows it; or NULL */
} check_site;

/* Code from `offset` to the next entry's comes from this line, or from none if that is 0. */
typedef struct check_line {
   uint32_t offset, file, line;
} check_line;

typedef struct check_shader {
   uint64_t address;
   uint32_t code_size;
   uint32_t checks; /* check_flags */
   const char *stage;
   uint32_t module_hash;
   uint32_t subgroup_size, shared_size;
   uint32_t cleared_shared_size; /* the bytes that start as zeros */
   uint32_t workgroup_size[3];   /* zeros outside compute */
   uint32_t num_sites, num_lines, num_files;
   const check_site *sites;
   const check_line *lines;
   const char *const *files;
} check_shader;

/* The simulators' debug calls. The first comes before any work, and gives the check_flags that the
 * environment asks for. The simulator copies all that a shader points to.
 */
#define CHECK_IOCTL_TYPE 0xc7
#define CHECK_IOCTL_START _IOR(CHECK_IOCTL_TYPE, 0, uint32_t)
#define CHECK_IOCTL_ADD_SHADER _IOW(CHECK_IOCTL_TYPE, 1, check_shader)
#define CHECK_IOCTL_REMOVE_SHADER _IOW(CHECK_IOCTL_TYPE, 2, uint64_t)
