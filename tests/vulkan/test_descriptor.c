/* Descriptor sets. Most tests point descriptors at numbered slots of one buffer, and have a shader
 * report which slots it sees.
 */
#include "util/text.h"
#include "vulkan/client.h"

#define SLOT_BYTES UINT64_C(256)
#define NUM_SLOTS 16

#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
#define UNIFORM VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
#define DYNAMIC_STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
#define DYNAMIC_UNIFORM VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
#define BINDING(number, type, count)                                                               \
   {                                                                                               \
      number, type, count, VK_SHADER_STAGE_COMPUTE_BIT                                             \
   }

typedef struct fixture {
   client *c;
   client_buffer slots; /* each starts with its number */
   client_buffer results;
   VkDescriptorSetLayout layouts[4];
   VkDescriptorSet sets[4]; /* set 0 holds the results */
   uint32_t num_sets;
} fixture;

static VkDescriptorSet
add_set(fixture *f, const VkDescriptorSetLayoutBinding *bindings, uint32_t count)
{
   f->layouts[f->num_sets] = client_set_layout(f->c, bindings, count);
   f->sets[f->num_sets] = client_set(f->c, f->layouts[f->num_sets]);
   return f->sets[f->num_sets++];
}

static fixture
open_fixture(void)
{
   fixture f = {.c = client_open(0)};
   f.slots = client_buffer_create(f.c, NUM_SLOTS * SLOT_BYTES);
   for (uint32_t i = 0; i < NUM_SLOTS; i++)
      f.slots.words[i * SLOT_BYTES / 4] = i;
   f.results = client_buffer_create(f.c, SLOT_BYTES);
   VkDescriptorSet set = add_set(&f, &(VkDescriptorSetLayoutBinding)BINDING(0, STORAGE, 1), 1);
   client_write_buffers(f.c, set, 0, 0, STORAGE,
                        &(VkDescriptorBufferInfo){f.results.buffer, 0, VK_WHOLE_SIZE}, 1);
   return f;
}

static VkDescriptorBufferInfo
slot(const fixture *f, uint32_t number)
{
   return (VkDescriptorBufferInfo){f->slots.buffer, number * SLOT_BYTES, 16};
}

/* Points consecutive descriptors at consecutive slots. */
static void
write_slots(const fixture *f, VkDescriptorSet set, uint32_t binding, uint32_t element,
            VkDescriptorType type, uint32_t first_slot, uint32_t count)
{
   VkDescriptorBufferInfo infos[NUM_SLOTS];
   for (uint32_t i = 0; i < count; i++)
      infos[i] = slot(f, first_slot + i);
   client_write_buffers(f->c, set, binding, element, type, infos, count);
}

static VkCommandBuffer
record(const fixture *f, const char *source, const uint32_t *offsets, uint32_t num_offsets)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text,
                    "#extension GL_EXT_nonuniform_qualifier : require\n"
                    "layout(binding = 0) buffer Results { uint results[]; };\n%s",
                    source);
   VkPipelineLayout layout = client_pipeline_layout(f->c, f->layouts, f->num_sets);
   VkPipeline pipeline = client_compute_pipeline(f->c, layout, util_text_string(&text));
   VkCommandBuffer cmd = client_begin(f->c);
   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, f->num_sets, f->sets,
                           num_offsets, offsets);
   vkCmdDispatch(cmd, 1, 1, 1);
   return cmd;
}

TEST(descriptor, dynamic_offsets_go_by_set_then_binding_then_element)
{
   fixture f = open_fixture();
   const VkDescriptorSetLayoutBinding unsorted[] = {
      BINDING(7, DYNAMIC_UNIFORM, 1), BINDING(5, UNIFORM, 1), BINDING(2, DYNAMIC_STORAGE, 2)};
   VkDescriptorSet first = add_set(&f, unsorted, ARRAY_SIZE(unsorted));
   VkDescriptorSet second =
      add_set(&f, &(VkDescriptorSetLayoutBinding)BINDING(0, DYNAMIC_STORAGE, 1), 1);
   write_slots(&f, first, 2, 0, DYNAMIC_STORAGE, 0, 2);
   write_slots(&f, first, 5, 0, UNIFORM, 15, 1);
   write_slots(&f, first, 7, 0, DYNAMIC_UNIFORM, 2, 1);
   write_slots(&f, second, 0, 0, DYNAMIC_STORAGE, 3, 1);

   const uint32_t offsets[] = {1 * SLOT_BYTES, 3 * SLOT_BYTES, 5 * SLOT_BYTES, 7 * SLOT_BYTES};
   client_run(f.c, record(&f,
                          "layout(set = 1, binding = 2) buffer A { uint n; } a[2];\n"
                          "layout(set = 1, binding = 5) uniform B { uint n; } b;\n"
                          "layout(set = 1, binding = 7) uniform C { uint n; } c;\n"
                          "layout(set = 2, binding = 0) buffer D { uint n[]; } d;\n"
                          "void main() {\n"
                          "   results[0] = a[0].n; results[1] = a[a[0].n].n; results[2] = b.n;\n"
                          "   results[3] = c.n; results[4] = d.n[0]; results[5] = d.n.length();\n"
                          "}",
                          offsets, ARRAY_SIZE(offsets)));
   EXPECT_WORDS(f.results.words, 1, 4, 15, 7, 10, 4);
   client_close(f.c);
}

static const VkDescriptorSetLayoutBinding two_arrays[] = {BINDING(0, STORAGE, 2),
                                                          BINDING(1, STORAGE, 3)};

static void
report_two_arrays(const fixture *f)
{
   client_run(f->c, record(f,
                           "layout(set = 1, binding = 0) buffer A { uint n; } a[2];\n"
                           "layout(set = 1, binding = 1) buffer B { uint n; } b[3];\n"
                           "void main() {\n"
                           "   for (int i = 0; i < 2; i++) results[i] = a[i].n;\n"
                           "   for (int i = 0; i < 3; i++) results[2 + i] = b[i].n;\n"
                           "}",
                           NULL, 0));
}

TEST(descriptor, writes_and_copies_run_on_into_the_next_binding)
{
   fixture f = open_fixture();
   VkDescriptorSet set = add_set(&f, two_arrays, 2), source = client_set(f.c, f.layouts[1]);
   write_slots(&f, set, 0, 0, STORAGE, 1, 5);
   write_slots(&f, source, 0, 0, STORAGE, 11, 5);
   const VkCopyDescriptorSet copy = {
      STRUCTURE(COPY_DESCRIPTOR_SET), NULL, source, 0, 0, set, 0, 1, 3};
   vkUpdateDescriptorSets(f.c->device, 0, NULL, 1, &copy);
   report_two_arrays(&f);
   EXPECT_WORDS(f.results.words, 1, 11, 12, 13, 5);
   client_close(f.c);
}

TEST(descriptor, a_template_follows_its_offsets_and_strides)
{
   fixture f = open_fixture();
   VkDescriptorSet set = add_set(&f, two_arrays, 2);
   VkDescriptorBufferInfo data[8];
   for (uint32_t i = 0; i < ARRAY_SIZE(data); i++)
      data[i] = slot(&f, i);
   const VkDescriptorUpdateTemplateEntry entries[] = {
      {1, 0, 3, STORAGE, sizeof(data[0]), 2 * sizeof(data[0])},
      {0, 0, 2, STORAGE, 6 * sizeof(data[0]), sizeof(data[0])},
   };
   VkDescriptorUpdateTemplate update;
   CLIENT_CREATE(f.c, DescriptorUpdateTemplate, &update,
                 STRUCTURE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO), .descriptorUpdateEntryCount = 2,
                 .pDescriptorUpdateEntries = entries, .descriptorSetLayout = f.layouts[1]);
   vkUpdateDescriptorSetWithTemplate(f.c->device, set, update, data);
   report_two_arrays(&f);
   EXPECT_WORDS(f.results.words, 6, 7, 1, 3, 5);
   client_close(f.c);
}

TEST(descriptor, a_variable_array_is_indexed_per_lane_and_updated_after_binding)
{
   fixture f = open_fixture();
   const VkDescriptorBindingFlags flags = VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT |
                                          VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
   const VkDescriptorSetLayoutBindingFlagsCreateInfo chain = {
      STRUCTURE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO), NULL, 1, &flags};
   CLIENT_CREATE(f.c, DescriptorSetLayout, &f.layouts[1],
                 STRUCTURE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), &chain,
                 VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, 1,
                 &(VkDescriptorSetLayoutBinding)BINDING(0, STORAGE, 1000));

   /* The pool has room for only the count that is asked for. */
   VkDescriptorPool pool;
   CLIENT_CREATE(f.c, DescriptorPool, &pool, STRUCTURE(DESCRIPTOR_POOL_CREATE_INFO), NULL,
                 VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, 1, 1,
                 &(VkDescriptorPoolSize){STORAGE, 5});
   const VkDescriptorSetVariableDescriptorCountAllocateInfo count = {
      STRUCTURE(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO), NULL, 1, &(uint32_t){5}};
   const VkDescriptorSetAllocateInfo info = {STRUCTURE(DESCRIPTOR_SET_ALLOCATE_INFO), &count, pool,
                                             1, &f.layouts[1]};
   EXPECT_OK(vkAllocateDescriptorSets(f.c->device, &info, &f.sets[f.num_sets++]));

   VkCommandBuffer cmd = record(&f,
                                "layout(local_size_x = 5) in;\n"
                                "layout(set = 1, binding = 0) buffer A { uint n; } a[];\n"
                                "void main() {\n"
                                "   uint i = gl_LocalInvocationIndex;\n"
                                "   results[i] = a[nonuniformEXT(4 - i)].n;\n"
                                "}",
                                NULL, 0);
   write_slots(&f, f.sets[1], 0, 0, STORAGE, 8, 5);
   client_run(f.c, cmd);
   EXPECT_WORDS(f.results.words, 12, 11, 10, 9, 8);
   client_close(f.c);
}

TEST(descriptor, samplers_do_not_disturb_the_buffers_around_them)
{
   fixture f = open_fixture();
   VkSampler samplers[2];
   CLIENT_CREATE(f.c, Sampler, &samplers[0], STRUCTURE(SAMPLER_CREATE_INFO),
                 .maxLod = VK_LOD_CLAMP_NONE);
   samplers[1] = samplers[0];
   const VkDescriptorSetLayoutBinding bindings[] = {
      BINDING(0, STORAGE, 1),
      {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2, VK_SHADER_STAGE_COMPUTE_BIT, samplers},
      BINDING(2, STORAGE, 0),
      BINDING(3, VK_DESCRIPTOR_TYPE_SAMPLER, 1),
      BINDING(4, STORAGE, 1),
   };
   VkDescriptorSet set = add_set(&f, bindings, ARRAY_SIZE(bindings));
   write_slots(&f, set, 0, 0, STORAGE, 3, 1);
   write_slots(&f, set, 4, 0, STORAGE, 4, 1);
   const VkWriteDescriptorSet write = {
      STRUCTURE(WRITE_DESCRIPTOR_SET),      NULL, set, 3, 0, 1, VK_DESCRIPTOR_TYPE_SAMPLER,
      &(VkDescriptorImageInfo){samplers[0]}};
   vkUpdateDescriptorSets(f.c->device, 1, &write, 0, NULL);
   client_run(f.c, record(&f,
                          "layout(set = 1, binding = 0) buffer A { uint a; };\n"
                          "layout(set = 1, binding = 4) buffer B { uint b; };\n"
                          "void main() { results[0] = a; results[1] = b; }",
                          NULL, 0));
   EXPECT_WORDS(f.results.words, 3, 4);
   client_close(f.c);
}

static void
write_view(const fixture *f, uint32_t binding, VkDescriptorType type, VkFormat format,
           uint32_t range)
{
   VkBufferView view;
   CLIENT_CREATE(f->c, BufferView, &view, STRUCTURE(BUFFER_VIEW_CREATE_INFO),
                 .buffer = f->slots.buffer, .format = format, .offset = binding * SLOT_BYTES,
                 .range = range);
   const VkWriteDescriptorSet write = {
      STRUCTURE(WRITE_DESCRIPTOR_SET), NULL, f->sets[1], binding, 0, 1, type,
      .pTexelBufferView = &view};
   vkUpdateDescriptorSets(f->c->device, 1, &write, 0, NULL);
}

TEST(descriptor, texel_buffers_convert_swizzle_and_fill_in_channels)
{
   const VkDescriptorType load = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
   const VkDescriptorType store = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
   fixture f = open_fixture();
   const VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, load, 1), BINDING(1, load, 1),
                                                    BINDING(2, store, 1), BINDING(3, store, 1),
                                                    BINDING(4, store, 1)};
   add_set(&f, bindings, ARRAY_SIZE(bindings));

   /* The buffer is for every use, so each of its views needs a format that can be stored. */
   VkFormatProperties bgra;
   vkGetPhysicalDeviceFormatProperties(f.c->physical, VK_FORMAT_B8G8R8A8_UNORM, &bgra);
   bool swaps = bgra.bufferFeatures & VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
   VkFormat color = swaps ? VK_FORMAT_B8G8R8A8_UNORM : VK_FORMAT_R8G8B8A8_UNORM;
   write_view(&f, 0, load, color, 8);
   write_view(&f, 1, load, VK_FORMAT_R16G16_SINT, 12);
   write_view(&f, 2, store, VK_FORMAT_R16G16B16A16_SFLOAT, 16);
   write_view(&f, 3, store, VK_FORMAT_R32_UINT, 4);
   write_view(&f, 4, store, color, 4);
   f.slots.words[1] = 0x44332211;
   f.slots.words[SLOT_BYTES / 4 + 2] = 0xfffe0005;

   client_run(f.c,
              record(&f,
                     "layout(set = 1, binding = 0) uniform samplerBuffer colors;\n"
                     "layout(set = 1, binding = 1) uniform isamplerBuffer pairs;\n"
                     "layout(set = 1, binding = 2, rgba16f) uniform imageBuffer halves;\n"
                     "layout(set = 1, binding = 3, r32ui) uniform uimageBuffer counter;\n"
                     "layout(set = 1, binding = 4) writeonly uniform imageBuffer swapped;\n"
                     "void main() {\n"
                     "   results[0] = packUnorm4x8(texelFetch(colors, 1));\n"
                     "   for (int i = 0; i < 4; i++) results[1 + i] = texelFetch(pairs, 2)[i];\n"
                     "   results[5] = textureSize(pairs);\n"
                     "   results[6] = imageAtomicAdd(counter, 0, 10);\n"
                     "   imageStore(halves, 1, vec4(1, 2, -1, 0.5));\n"
                     "   imageStore(swapped, 0, vec4(1, 0.2, 0, 0.4));\n"
                     "}",
                     NULL, 0));
   EXPECT_WORDS(f.results.words, swaps ? 0x44112233 : 0x44332211, 5, 0xfffffffe, 0, 1, 3, 3);
   EXPECT_WORDS(f.slots.words + 2 * SLOT_BYTES / 4, 2, CLIENT_POISON, 0x40003c00, 0x3800bc00);
   EXPECT_WORDS(f.slots.words + 3 * SLOT_BYTES / 4, 13);
   EXPECT_WORDS(f.slots.words + 4 * SLOT_BYTES / 4, swaps ? 0x66ff3300 : 0x660033ff);
   client_close(f.c);
}

TEST(descriptor, a_full_pool_says_so_and_serves_again_once_sets_are_freed)
{
   client *c = client_open(0);
   VkDescriptorSetLayout layout = client_set_layout(c, two_arrays, 2);
   VkDescriptorSetLayout layouts[] = {layout, layout, layout, layout};
   VkDescriptorSetAllocateInfo info = {STRUCTURE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                       .pSetLayouts = layouts};
   CLIENT_CREATE(c, DescriptorPool, &info.descriptorPool, STRUCTURE(DESCRIPTOR_POOL_CREATE_INFO),
                 NULL, VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT, 3, 1,
                 &(VkDescriptorPoolSize){STORAGE, 15});

   VkDescriptorSet sets[4];
   info.descriptorSetCount = 4;
   EXPECT_EQ(vkAllocateDescriptorSets(c->device, &info, sets), VK_ERROR_OUT_OF_POOL_MEMORY);
   EXPECT(!sets[0] && !sets[3]);
   for (unsigned round = 0; round < 10; round++) {
      info.descriptorSetCount = 3;
      EXPECT_OK(vkAllocateDescriptorSets(c->device, &info, sets));
      EXPECT_OK(vkFreeDescriptorSets(c->device, info.descriptorPool, 1, &sets[1]));
      info.descriptorSetCount = 1;
      EXPECT_OK(vkAllocateDescriptorSets(c->device, &info, &sets[1]));
      EXPECT_OK(vkResetDescriptorPool(c->device, info.descriptorPool, 0));
   }
   client_close(c);
}

TEST(descriptor, layouts_may_be_destroyed_once_they_have_been_used)
{
   client *c = client_open(0);
   client_kernel kernel = client_kernel_describe(c, 1, "void main() { data[0] = 8; }");
   VkPipelineLayout lasting = kernel.info.layout;

   VkDescriptorSetLayout set_layout;
   const VkDescriptorSetLayoutCreateInfo info = {
      STRUCTURE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1,
      .pBindings = &(VkDescriptorSetLayoutBinding){0, STORAGE, 1, VK_SHADER_STAGE_ALL}};
   EXPECT_OK(vkCreateDescriptorSetLayout(c->device, &info, NULL, &set_layout));
   kernel.info.layout = client_pipeline_layout(c, &set_layout, 1);
   vkDestroyDescriptorSetLayout(c->device, set_layout, NULL);
   client_kernel_build(c, &kernel, VK_NULL_HANDLE);

   kernel.info.layout = lasting;
   client_kernel_run(c, &kernel, 1);
   EXPECT_EQ(kernel.data.words[0], 8);
   client_close(c);
}
