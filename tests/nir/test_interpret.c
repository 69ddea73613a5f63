/* The interpreter, against results worked out in C. */
#include "compiler/nir/nir_interpret.h"
#include "nir/nir_test.h"

#define INVOCATIONS 24
#define PROLOGUE                                                                                   \
   "workgroup_size 6 4 1\nshared_size 96\nscratch_size 8\n"                                        \
   "%out = resource 0\n%id = local_index\n%offset = ishl.32 %id, 2\n"
#define EPILOGUE "store_buffer align=4 %out, %offset, %result\n"

typedef struct run {
   const char *text;
   uint32_t width;
   uint32_t words[INVOCATIONS];
} run;

static void
interpret(util_job *job, void *data)
{
   run *r = data;
   nir_dispatch_buffer buffer = {
      .address = 0x100000000, .data = (uint8_t *)r->words, .size = sizeof(r->words)};
   nir_dispatch dispatch = {.num_workgroups = {1, 1, 1},
                            .subgroup_size = r->width,
                            .buffers = &buffer,
                            .num_buffers = 1,
                            .budget = 100000};
   nir_interpret(nir_test_parse(r->text, NULL), &dispatch);
}

static void
expect_results(const char *text, uint32_t (*expected)(uint32_t id, uint32_t width))
{
   for (uint32_t width = 1; width <= 64; width *= 2) {
      run r = {text, width};
      interpret(test_job(), &r);
      for (uint32_t id = 0; id < INVOCATIONS; id++)
         EXPECT_EQ(r.words[id], expected(id, width));
   }
}

static void
expect_failure(const char *text, const char *message)
{
   run r = {text, 8};
   EXPECT(!util_job_run(test_job(), interpret, &r));
   EXPECT_CONTAINS(test_job()->error.message, message);
}

static uint32_t
fibonacci(uint32_t id, uint32_t width)
{
   return (uint32_t)(__builtin_pow(1.6180339887498949, id) / 2.23606797749979 + 0.5);
}

TEST(interpret, lanes_leave_a_loop_with_their_own_values)
{
   expect_results(PROLOGUE "block done\n"
                           "loop (0, 1, 0)\n"
                           "%i = phi.32\n%next = phi.32\n%this = phi.32\n"
                           "%over = ieq %i, %id\n"
                           "break done, %over (%this)\n"
                           "%i1 = iadd.32 %i, 1\n%sum = iadd.32 %this, %next\n"
                           "end_loop (%i1, %sum, %next)\n"
                           "end_block\n"
                           "%result = phi.32\n" EPILOGUE,
                  fibonacci);
}

static uint32_t
odd_lanes_before(uint32_t id, uint32_t width)
{
   uint32_t sum = 0;
   for (uint32_t other = id - id % width; other < id; other++)
      sum += other % 2 * other;
   return id % 2 ? sum : 99;
}

TEST(interpret, a_scan_sees_only_active_lanes)
{
   expect_results(PROLOGUE "%bit = iand.32 %id, 1\n%odd = ine %bit, 0\n"
                           "if %odd\n%scan = exclusive_scan.32 iadd, %id\n"
                           "else (%scan)\nend_if (99)\n"
                           "%result = phi.32\n" EPILOGUE,
                  odd_lanes_before);
}

static uint32_t
mirrored_row(uint32_t id, uint32_t width)
{
   return (INVOCATIONS - 1 - id) / 6;
}

TEST(interpret, a_barrier_joins_subgroups)
{
   expect_results(PROLOGUE "%row = local_id 1\n"
                           "store_shared %offset, %row\n"
                           "barrier workgroup\n"
                           "%mirror = isub.32 92, %offset\n"
                           "%result = load_shared.32 %mirror\n" EPILOGUE,
                  mirrored_row);
}

static uint32_t
own_id(uint32_t id, uint32_t width)
{
   return id;
}

TEST(interpret, private_memory_is_per_lane)
{
   expect_results(PROLOGUE "var v.32 2\n"
                           "store_reg r, %id\n%a = load_reg.32 r\n"
                           "store_var v, 1, %a\n%b = load_var.32 v, 1\n"
                           "store_scratch offset=4 0, %b\n%c = load_scratch.32 4\n"
                           "%address = pack.64 %offset, 1\n"
                           "%old = atomic_global.32 umax %address, %c, _\n",
                  own_id);
}

TEST(interpret, undefined_programs_are_stopped)
{
   expect_failure("loop\nend_loop", "budget is spent");
   expect_failure(PROLOGUE "store_shared offset=4 %offset, 1", "out of bounds");
   expect_failure(PROLOGUE "%x = load_shared.32 align=8 %offset", "less aligned");
   expect_failure(PROLOGUE "%c = ult %id, 3\nif %c\nbarrier workgroup\nend_if", "some lanes");
   expect_failure(PROLOGUE "%c = uge %id, 8\nif %c\nbarrier workgroup\nend_if\n"
                           "%x = lane_id",
                  "some subgroups");
}

TEST(interpret, knows_what_it_cannot_run)
{
   EXPECT(nir_can_interpret(nir_test_parse(PROLOGUE "%x = reduce.32 iadd, %id", NULL)));
   EXPECT(!nir_can_interpret(nir_test_parse("%x = load_input.32 0", NULL)));
}

static uint32_t
one(uint32_t id, uint32_t width)
{
   return 1;
}

TEST(interpret, the_number_of_workgroups_can_be_read_through_the_root)
{
   static_assert(offsetof(shader_root, num_workgroups_address) == 336, "as in the text");
   expect_results(PROLOGUE "%address = load_root.64 offset=336 align=8 0\n"
                           "%result = load_global.32 offset=8 align=4 %address\n" EPILOGUE,
                  one);
}
