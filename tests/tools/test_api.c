/* The public API's own promises: errors, lifetimes, and structures of other sizes. */
#include "harness/test.h"
#include "tepui/tepui.h"

static const char source_text[] = "#version 450\n"
                                  "layout(constant_id = 3) const int N = -5;\n"
                                  "layout(binding = 0) buffer Data { int d; };\n"
                                  "void main() { d = N; }\n";

static tepui_context *context;
static const tepui_target *target;
static tepui_module *module;

static tepui_status
translate(const char *text, const uint32_t **spirv, size_t *size)
{
   const tepui_glsl_source *source =
      &(tepui_glsl_source){sizeof(*source), "a.comp", text, strlen(text), .lines_before = 10};
   tepui_glsl_options options = {sizeof(options), TEPUI_STAGE_COMPUTE, .sources = &source,
                                 .num_sources = 1};
   return tepui_glsl_to_spirv(context, &options, spirv, size);
}

/* The module is made by a context that is gone before any test uses it. */
static void
set_up(void)
{
   if (module)
      return;
   target = tepui_target_at(0);
   context = tepui_context_create();
   const uint32_t *spirv;
   size_t size;
   EXPECT_EQ(translate(source_text, &spirv, &size), TEPUI_OK);
   EXPECT_EQ(tepui_module_create(context, spirv, size, &module), TEPUI_OK);
   tepui_context_destroy(context);
   context = tepui_context_create();
}

static tepui_status
try_compile(const void *options)
{
   tepui_shader *shader;
   tepui_status status = tepui_compile(context, target, module, options, &shader);
   EXPECT_EQ(shader != NULL, status == TEPUI_OK);
   tepui_shader_destroy(shader);
   return status;
}

TEST(api, targets_are_found_by_name)
{
   set_up();
   EXPECT(tepui_target_find(tepui_target_name(target)) == target);
   EXPECT(!tepui_target_find("none") && !tepui_target_find(NULL) && !tepui_target_at(1000));
}

TEST(api, a_module_lists_what_it_declares)
{
   set_up();
   EXPECT_EQ(tepui_module_entry_point_count(module), 1);
   EXPECT_STRING(tepui_module_entry_point_name(module, 0), "main");
   EXPECT_EQ(tepui_module_entry_point_stage(module, 0), TEPUI_STAGE_COMPUTE);
   EXPECT(!tepui_module_entry_point_name(module, 1) && !tepui_module_spec_constant(module, 1));

   const tepui_spec_constant *constant = tepui_module_spec_constant(module, 0);
   EXPECT(constant->id == 3 && constant->kind == TEPUI_SCALAR_INT && constant->size == 4);
   EXPECT_EQ(constant->default_bits, 0xfffffffb);
}

TEST(api, spirv_need_not_be_aligned)
{
   set_up();
   const uint32_t *spirv;
   size_t size;
   EXPECT_EQ(translate(source_text, &spirv, &size), TEPUI_OK);
   char *odd = (char *)util_alloc(&test_job()->arena, size + 1) + 1;
   memcpy(odd, spirv, size);

   tepui_module *copy;
   EXPECT_EQ(tepui_module_create(context, odd, size, &copy), TEPUI_OK);
   tepui_module_destroy(copy);
}

TEST(api, a_failure_leaves_a_message_and_a_usable_context)
{
   set_up();
   const uint32_t *spirv;
   size_t size;
   EXPECT_EQ(translate("#version 450\nvoid main() { x; }", &spirv, &size), TEPUI_ERROR_INVALID);
   EXPECT_CONTAINS(tepui_context_error(context), "a.comp:12: 'x'");
   EXPECT(!spirv && !size);

   EXPECT_EQ(try_compile(NULL), TEPUI_OK);
   EXPECT_STRING(tepui_context_error(context), "");
}

TEST(api, null_arguments_are_errors)
{
   set_up();
   tepui_shader *shader;
   tepui_module *none;
   EXPECT_EQ(tepui_compile(context, NULL, module, NULL, &shader), TEPUI_ERROR_INVALID);
   EXPECT_STRING(tepui_context_error(context), "'target' is NULL");
   EXPECT_EQ(tepui_compile(NULL, target, module, NULL, &shader), TEPUI_ERROR_INVALID);
   EXPECT_EQ(tepui_module_create(context, NULL, 0, &none), TEPUI_ERROR_INVALID);
   EXPECT_EQ(
      try_compile(&(tepui_compile_options){sizeof(tepui_compile_options), .num_spec_values = 1}),
      TEPUI_ERROR_INVALID);
}

TEST(api, members_beyond_an_older_structure_are_not_read)
{
   set_up();
   tepui_compile_options options = {offsetof(tepui_compile_options, subgroup_size),
                                    .subgroup_size = 3};
   EXPECT_EQ(try_compile(&options), TEPUI_OK);
   options.struct_size = sizeof(options);
   EXPECT_EQ(try_compile(&options), TEPUI_ERROR_UNSUPPORTED);
   options.struct_size = 0;
   EXPECT_EQ(try_compile(&options), TEPUI_ERROR_INVALID);
}

TEST(api, a_newer_structure_works_until_a_new_member_is_set)
{
   set_up();
   struct {
      tepui_compile_options known;
      uint64_t added;
   } newer = {.known.struct_size = sizeof(newer)};
   EXPECT_EQ(try_compile(&newer), TEPUI_OK);
   newer.added = 1;
   EXPECT_EQ(try_compile(&newer), TEPUI_ERROR_UNSUPPORTED);
   newer.added = 0;
   newer.known.flags = 1u << 30;
   EXPECT_EQ(try_compile(&newer), TEPUI_ERROR_UNSUPPORTED);
}

TEST(api, one_result_can_feed_the_next_call)
{
   set_up();
   tepui_compile_options options = {sizeof(options), .spec_ids = (uint32_t[]){99, 3},
                                    .spec_values = (uint64_t[]){1, 0x12345}, .num_spec_values = 2};
   tepui_shader *shader;
   EXPECT_EQ(tepui_compile(context, target, module, &options, &shader), TEPUI_OK);
   EXPECT_EQ(tepui_shader_stage(shader), TEPUI_STAGE_COMPUTE);

   const void *elf;
   const char *text;
   size_t size;
   EXPECT_EQ(tepui_shader_emit(context, shader, TEPUI_FORMAT_NIR, &elf, &size),
             TEPUI_ERROR_INVALID);
   EXPECT_EQ(tepui_shader_emit(context, shader, TEPUI_FORMAT_ELF, &elf, &size), TEPUI_OK);
   tepui_shader_destroy(shader);
   EXPECT_EQ(tepui_disassemble(context, target, elf, size, 0, &text), TEPUI_OK);
   EXPECT_CONTAINS(text, "0x12345");
}
