/* What simulators need from the host: messages, settings, the time and threads. */
#pragma once

#include <pthread.h>

#include "util/macros.h"

#define SIM_MESSAGE_SIZE 512
#define SIM_NS_PER_SECOND INT64_C(1000000000)

/* For the loops that matter: a second copy for AVX2 and FMA, chosen when the library loads.
 * Only for static functions, because GCC would export the chooser of any other.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 &&          \
   !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* Writes one line to stderr. */
void sim_report(const char *format, ...) PRINTFLIKE(1, 2);

/* A number from the environment. Anything else in the variable is reported and ignored. */
uint64_t sim_setting(const char *name, uint64_t fallback);

/* How many instructions one workgroup may run before it counts as hung. */
static inline uint64_t
sim_instruction_budget(void)
{
   return sim_setting("TEPUI_SIM_BUDGET", 100000000);
}

/* CLOCK_MONOTONIC, which DRM deadlines are measured on. */
int64_t sim_now_ns(void);

/* The thread takes no signals, since those belong to the program that we are loaded into. */
bool sim_start_thread(pthread_t *thread, void *(*body)(void *), void *argument);

/* Zeroed memory for the calling worker, which munmap frees; NULL if there is none. Also resets the
 * rounding and denormal modes that the thread inherited from the program.
 */
void *sim_workspace_create(size_t size);

/* Ioctl structures carry pointers as 64-bit integers. */
static inline void *
sim_user_pointer(uint64_t address)
{
   return (void *)(uintptr_t)address;
}

/* The `width` bits from bit `low` up. */
static inline uint32_t
sim_bits(uint32_t word, unsigned low, unsigned width)
{
   return (word >> low) & (uint32_t)util_mask(width);
}
