/* Which registers a compute shader asks for. */
#include "amd/pipeline.h"

#define BUFFER "layout(binding = 0) buffer B { uint data[]; };\n"

static compiled
compile(const char *text)
{
   return compile_glsl(SHADER_STAGE_COMPUTE, text, NULL, NULL);
}

static bool
has_word(const compiled *c, unsigned word)
{
   return memchr(c->amd.user_sgpr_root_words, (int)word, c->amd.num_user_sgprs);
}

static compiled
sum_push_constants(unsigned count)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_append(&text, BUFFER "layout(push_constant) uniform P { uint p[32]; };\n"
                                  "void main() { data[0] = 0u");
   for (unsigned i = 0; i < count; i++)
      util_text_printf(&text, " ^ p[%u]", i);
   util_text_append(&text, "; }");
   return compile(util_text_string(&text));
}

TEST(abi, only_the_words_that_are_read_get_user_sgprs)
{
   compiled c = compile(BUFFER "layout(push_constant) uniform P { uint a, b, c, d; };\n"
                               "void main() { data[b] = d; }");
   uint8_t words[] = {SHADER_ROOT_WORD(set_addresses), SHADER_ROOT_WORD(set_addresses) + 1, 1, 3};
   EXPECT_EQ(c.amd.num_user_sgprs, 4);
   EXPECT(!memcmp(c.amd.user_sgpr_root_words, words, sizeof(words)));
   EXPECT(!c.info.reads_root_memory);
   EXPECT_EQ(c.amd.rsrc2, 4 << 1);
}

TEST(abi, one_word_too_many_brings_in_the_table_but_not_for_the_set_address)
{
   compiled fits = sum_push_constants(12), spills = sum_push_constants(13);
   EXPECT(!fits.info.reads_root_memory && fits.amd.num_user_sgprs == 14);
   EXPECT(spills.info.reads_root_memory && spills.amd.num_user_sgprs <= 14);
   EXPECT(has_word(&spills, SHADER_ROOT_WORD(self_address)));
   EXPECT(has_word(&spills, SHADER_ROOT_WORD(set_addresses)));
}

TEST(abi, an_indexed_push_constant_is_loaded_from_the_table)
{
   compiled c = compile(BUFFER "layout(push_constant) uniform P { uint p[4]; };\n"
                               "void main() { data[0] = p[gl_WorkGroupID.x]; }");
   EXPECT(c.info.reads_root_memory && has_word(&c, SHADER_ROOT_WORD(self_address)));
}

TEST(abi, a_dynamic_buffer_is_used_where_it_arrives)
{
   shader_binding binding = {0, 1, 0, 16, SHADER_DESCRIPTOR_STORAGE_BUFFER, true};
   shader_layout layout = {{{&binding, 1, 2}}};
   compiled c =
      compile_glsl(SHADER_STAGE_COMPUTE, BUFFER "void main() { data[0] = 1; }", NULL, &layout);
   EXPECT_EQ(c.amd.user_sgpr_root_words[0], SHADER_ROOT_WORD(dynamic_buffers[2]));
   EXPECT_CONTAINS(c.code, "off, s[0:3], 0");
   EXPECT_EQ(count_in(c.code, "s_load"), 0);
}

TEST(abi, only_the_ids_that_are_read_are_enabled)
{
   compiled c = compile(BUFFER "layout(local_size_x = 8, local_size_y = 8) in;\n"
                               "void main() { data[gl_LocalInvocationID.y] = gl_WorkGroupID.z; }");
   EXPECT_EQ(c.amd.rsrc2, 2 << 1 | 1 << 9 | 1 << 11);
   EXPECT_CONTAINS(c.code, ", s2\n");
   EXPECT(!c.info.reads_num_workgroups);
   EXPECT(
      compile(BUFFER "void main() { data[0] = gl_NumWorkGroups.y; }").info.reads_num_workgroups);
}

TEST(abi, shared_memory_and_float_mode_reach_the_resource_words)
{
   compiled c = compile(BUFFER "layout(local_size_x = 64) in; shared uint s[129];\n"
                               "void main() { s[data[0]] = 1; barrier(); data[1] = s[data[2]]; }");
   EXPECT_EQ(c.amd.rsrc2 >> 15 & 0x1ff, 2);
   EXPECT_EQ(c.amd.rsrc1 & ~0x3fu, 0xc0 << 12 | 1 << 21 | 1 << 29 | 1 << 30);
}
