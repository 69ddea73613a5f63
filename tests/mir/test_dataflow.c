/* The problem solved here is "which blocks may have run already", one bit for each. */
#include "compiler/mir/mir_dataflow.h"
#include "harness/test.h"

typedef struct trace {
   mir_shader *shader;
   unsigned visits[16];
} trace;

static bool
merge(void *data, void *into, const void *from)
{
   uint32_t old = *(uint32_t *)into;
   *(uint32_t *)into |= *(const uint32_t *)from;
   return *(uint32_t *)into != old;
}

static void
transfer(void *data, mir_block *block, void *state)
{
   trace *t = data;
   size_t index = (size_t)(block - t->shader->blocks.data);
   t->visits[index]++;
   *(uint32_t *)state |= 1u << index;
}

/* Each edge is two digits and a space. */
static trace
make_graph(unsigned num_blocks, const char *edges)
{
   static const mir_target target = {0};
   mir_shader *shader = mir_shader_create(test_job(), &target);
   for (unsigned i = 0; i < num_blocks; i++)
      mir_add_block(shader, 0);
   for (size_t i = 0; i < strlen(edges); i += 3) {
      mir_add_edge(shader, MIR_LINEAR, (mir_block_id){edges[i] - '0'},
                   (mir_block_id){edges[i + 1] - '0'});
   }
   return (trace){shader};
}

static uint32_t **
solve(trace *t)
{
   uint32_t nothing = 0;
   mir_dataflow problem = {MIR_LINEAR, sizeof(uint32_t), &nothing, merge, transfer, t};
   return (uint32_t **)mir_dataflow_solve(t->shader, &problem, &test_job()->scratch);
}

/* Taking a predecessor's position in the list for its index would give 0x03. */
TEST(dataflow, merges_the_real_predecessors_when_they_are_not_blocks_0_and_1)
{
   trace t = make_graph(7, "01 02 23 24 35 45 16 56");
   uint32_t **entry = solve(&t);
   EXPECT_EQ(*entry[5], 0x1d);
   EXPECT_EQ(*entry[6], 0x3f);
}

TEST(dataflow, nested_loops_settle_before_what_follows_them)
{
   trace t = make_graph(6, "01 12 23 32 34 41 45");
   uint32_t **entry = solve(&t);
   EXPECT_EQ(*entry[2], 0x1f);
   EXPECT_EQ(*entry[5], 0x1f);
   EXPECT_EQ(t.visits[0], 1);
}

TEST(dataflow, a_block_on_an_edge_is_visited_before_its_successor)
{
   trace t = make_graph(5, "01 04 12 42 23");
   t.shader->blocks.data[4].flags = MIR_BLOCK_ON_EDGE;
   EXPECT_EQ(*solve(&t)[3], 0x17);
   EXPECT_EQ(t.visits[3], 1);
}

TEST(dataflow, an_unreachable_block_has_no_state_and_gives_none)
{
   trace t = make_graph(3, "02 12");
   uint32_t **entry = solve(&t);
   EXPECT(!entry[1]);
   EXPECT_EQ(*entry[2], 0x01);
}
