/* Makes Tepui's own calls fail. The linker wraps them, so those inside other libraries never do. */
#pragma once

#include "util/macros.h"

typedef enum inject_kind {
   INJECT_MEMORY, /* malloc and its kin, mmap and new threads; in the simulator too */
   INJECT_ARENA,  /* the first use of each place that allocates from an arena */
   INJECT_KERNEL, /* opening the GPU, and ioctls */
} inject_kind;

typedef struct inject_plan {
   inject_kind kind;
   uint32_t call; /* counted from 1, among those of the kind; 0 for none */
   int error;     /* from the kernel */
   bool lasting;  /* later calls fail too, until inject_relent */
} inject_plan;

typedef struct inject_outcome {
   uint32_t calls;
   const char *leaked; /* what was made and not released, or NULL */
   const char *fault;  /* what a simulator reported, other than a lack of memory; or NULL */
} inject_outcome;

void inject_begin(inject_plan plan);
void inject_relent(void);
inject_outcome inject_end(void);
