/* What the fuzzing harnesses share. Each is a program of its own, whose main function is
 * libFuzzer's or the one in replay.c.
 */
#pragma once

#include "util/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* A job with nothing in it. It lasts until the next call. */
util_job *fuzz_job(void);

/* The path of a file in memory that holds `data`, until the next call with that slot, 0 or 1. */
const char *fuzz_file(unsigned slot, const void *data, size_t size);

_Noreturn void fuzz_fail(const char *format, ...) PRINTFLIKE(1, 2);
#define FUZZ_EXPECT(condition)                                                                     \
   ((condition) ? (void)0 : fuzz_fail("%s:%d: expected %s", __FILE__, __LINE__, #condition))

/* Runs `work`. It may refuse its input, with a message; any other failure is a finding. */
bool fuzz_try(util_job *job, void (*work)(util_job *job, void *data), void *data);
