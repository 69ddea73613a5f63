#include "compiler/nir/nir_passes.h"
#include "nir/nir_test.h"

#define PLACE "%lane = vertex_index\n %p = ishl.32 %lane, 4\n %q = iadd.32 %p, 4\n"

static void
forward(nir_shader *shader)
{
   nir_forward_stores(shader);
   nir_rebuild(shader, NULL, NULL);
}

TEST(forward, a_load_takes_the_stored_value_past_a_neighbour)
{
   expect_pass(forward,
               PLACE "store_shared %p, %lane\n store_shared %q, 2\n %x = load_shared.32 %p\n"
                     "store_scratch 0, %x\n",
               PLACE "store_shared %p, %lane\n store_shared %q, 2\n store_scratch 0, %lane\n");
}

TEST(forward, a_barrier_or_a_store_that_may_overlap_stops_it)
{
   expect_unchanged(forward, PLACE "store_shared %p, %q\n store_shared %lane, 2\n"
                                   "%x = load_shared.32 %p\n store_scratch 0, %x\n");
   expect_unchanged(forward, PLACE "store_shared %p, %q\n barrier workgroup\n"
                                   "%x = load_shared.32 %p\n store_scratch 0, %x\n");
}

TEST(forward, a_store_in_an_arm_is_not_known_after_it)
{
   expect_unchanged(forward,
                    PLACE "store_scratch 4, %q\n %c = ult %lane, 9\n store_shared %p, 1\n if %c\n"
                          "store_shared %p, 2\n end_if\n %x = load_shared.32 %p\n"
                          "store_scratch 0, %x\n");
}

TEST(forward, an_overwritten_store_goes_unless_it_may_have_been_read)
{
   expect_pass(forward, "store_shared 0, 1\n store_shared 4, 2\n store_shared 0, 3\n",
               "store_shared 4, 2\n store_shared 0, 3\n");
   expect_unchanged(forward, "%lane = local_index\n store_shared 0, 1\n %x = load_shared.32 %lane\n"
                             "store_shared 0, %x\n");
}

#define GROUP "shader comp\n workgroup_size 64 1 1\n subgroup_size 32\n %lane = local_index\n"

static void
combine(nir_shader *shader)
{
   nir_combine_atomics(shader);
   nir_test_forget_divergence(shader);
}

TEST(atomics, one_lane_adds_for_all)
{
   nir_shader *shader = nir_test_parse(GROUP "%old = atomic_shared.32 0, %lane, _\n", NULL);
   nir_combine_atomics(shader);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_ELECT), 1);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_REDUCE), 1);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_EXCLUSIVE_SCAN), 0);
}

TEST(atomics, differing_addresses_and_lone_lanes_stay)
{
   expect_unchanged(combine, GROUP "%old = atomic_shared.32 %lane, 1, _\n");
   expect_unchanged(combine,
                    GROUP "%c = ieq %lane, 0\n if %c\n %old = atomic_shared.32 0, 1, _\n end_if\n");
}
