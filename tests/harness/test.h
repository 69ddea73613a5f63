/* Unit tests. A test program prints one line per test, starting with PASS or FAIL; its arguments
 * select the tests whose names contain one of them.
 *
 * Each test runs in a job of its own, test_job(). A failed expectation or a job failure ends it.
 */
#pragma once

#include <inttypes.h>

#include "util/job.h"

void test_register(const char *name, void (*body)(void));
util_job *test_job(void);
_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTFLIKE(3, 4);
void test_expect_eq(const char *file, int line, const char *what, uint64_t got, uint64_t want);
void test_expect_string(const char *file, int line, const char *got, const char *want);
void test_expect_contains(const char *file, int line, const char *text, const char *part);

#define TEST(suite, name)                                                                          \
   static void test_##suite##_##name(void);                                                        \
   __attribute__((constructor)) static void register_##suite##_##name(void)                        \
   {                                                                                               \
      test_register(#suite "." #name, test_##suite##_##name);                                      \
   }                                                                                               \
   static void test_##suite##_##name(void)

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL("expected %s", #condition))
#define EXPECT_EQ(got, want)                                                                       \
   test_expect_eq(__FILE__, __LINE__, #got, (uint64_t)(got), (uint64_t)(want))
#define EXPECT_STRING(got, want) test_expect_string(__FILE__, __LINE__, got, want)
#define EXPECT_CONTAINS(text, part) test_expect_contains(__FILE__, __LINE__, text, part)
