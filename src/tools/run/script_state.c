/* The commands that set the state of later draws. A property is named after its member of Vulkan's
 * pipeline structures, and takes only values that the member may have.
 */
#include "tools/run/script_parser.h"

#define TOPOLOGY_PREFIX "VK_PRIMITIVE_TOPOLOGY_"

typedef enum property_kind {
   PROPERTY_BOOL,
   PROPERTY_NUMBER,
   PROPERTY_FLOAT,
   PROPERTY_ENUM,
   PROPERTY_FLAGS,
} property_kind;

typedef struct property {
   const char *name;
   size_t offset; /* of four bytes in script_pipeline */
   property_kind kind;
   const char *type; /* of an enumeration's or a mask's constants */
} property;

#define MEMBER(part, name) #name, offsetof(script_pipeline, part.name)

static const property properties[] = {
   {MEMBER(assembly, topology), PROPERTY_ENUM, "VkPrimitiveTopology"},
   {MEMBER(assembly, primitiveRestartEnable), PROPERTY_BOOL},
   {MEMBER(tessellation, patchControlPoints), PROPERTY_NUMBER},
   {MEMBER(raster, depthClampEnable), PROPERTY_BOOL},
   {MEMBER(raster, rasterizerDiscardEnable), PROPERTY_BOOL},
   {MEMBER(raster, polygonMode), PROPERTY_ENUM, "VkPolygonMode"},
   {MEMBER(raster, cullMode), PROPERTY_FLAGS, "VkCullModeFlagBits"},
   {MEMBER(raster, frontFace), PROPERTY_ENUM, "VkFrontFace"},
   {MEMBER(raster, depthBiasEnable), PROPERTY_BOOL},
   {MEMBER(raster, depthBiasConstantFactor), PROPERTY_FLOAT},
   {MEMBER(raster, depthBiasClamp), PROPERTY_FLOAT},
   {MEMBER(raster, depthBiasSlopeFactor), PROPERTY_FLOAT},
   {MEMBER(raster, lineWidth), PROPERTY_FLOAT},
   {MEMBER(blend, logicOpEnable), PROPERTY_BOOL},
   {MEMBER(blend, logicOp), PROPERTY_ENUM, "VkLogicOp"},
   {MEMBER(target, blendEnable), PROPERTY_BOOL},
   {MEMBER(target, srcColorBlendFactor), PROPERTY_ENUM, "VkBlendFactor"},
   {MEMBER(target, dstColorBlendFactor), PROPERTY_ENUM, "VkBlendFactor"},
   {MEMBER(target, colorBlendOp), PROPERTY_ENUM, "VkBlendOp"},
   {MEMBER(target, srcAlphaBlendFactor), PROPERTY_ENUM, "VkBlendFactor"},
   {MEMBER(target, dstAlphaBlendFactor), PROPERTY_ENUM, "VkBlendFactor"},
   {MEMBER(target, alphaBlendOp), PROPERTY_ENUM, "VkBlendOp"},
   {MEMBER(target, colorWriteMask), PROPERTY_FLAGS, "VkColorComponentFlagBits"},
   {MEMBER(depth_stencil, depthTestEnable), PROPERTY_BOOL},
   {MEMBER(depth_stencil, depthWriteEnable), PROPERTY_BOOL},
   {MEMBER(depth_stencil, depthCompareOp), PROPERTY_ENUM, "VkCompareOp"},
   {MEMBER(depth_stencil, depthBoundsTestEnable), PROPERTY_BOOL},
   {MEMBER(depth_stencil, minDepthBounds), PROPERTY_FLOAT},
   {MEMBER(depth_stencil, maxDepthBounds), PROPERTY_FLOAT},
   {MEMBER(depth_stencil, stencilTestEnable), PROPERTY_BOOL},
   {MEMBER(depth_stencil, front.failOp), PROPERTY_ENUM, "VkStencilOp"},
   {MEMBER(depth_stencil, front.passOp), PROPERTY_ENUM, "VkStencilOp"},
   {MEMBER(depth_stencil, front.depthFailOp), PROPERTY_ENUM, "VkStencilOp"},
   {MEMBER(depth_stencil, front.compareOp), PROPERTY_ENUM, "VkCompareOp"},
   {MEMBER(depth_stencil, front.compareMask), PROPERTY_NUMBER},
   {MEMBER(depth_stencil, front.writeMask), PROPERTY_NUMBER},
   {MEMBER(depth_stencil, front.reference), PROPERTY_NUMBER},
   {MEMBER(depth_stencil, back.failOp), PROPERTY_ENUM, "VkStencilOp"},
   {MEMBER(depth_stencil, back.passOp), PROPERTY_ENUM, "VkStencilOp"},
   {MEMBER(depth_stencil, back.depthFailOp), PROPERTY_ENUM, "VkStencilOp"},
   {MEMBER(depth_stencil, back.compareOp), PROPERTY_ENUM, "VkCompareOp"},
   {MEMBER(depth_stencil, back.compareMask), PROPERTY_NUMBER},
   {MEMBER(depth_stencil, back.writeMask), PROPERTY_NUMBER},
   {MEMBER(depth_stencil, back.reference), PROPERTY_NUMBER},
};

void
script_reset_pipeline(script_pipeline *pipeline)
{
   const VkStencilOpState stencil = {
      .compareOp = VK_COMPARE_OP_ALWAYS, .compareMask = UINT32_MAX, .writeMask = UINT32_MAX};
   *pipeline = (script_pipeline){
      .entry_points = {"main", "main", "main"},
      .raster = {.frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE, .lineWidth = 1},
      .depth_stencil = {.depthCompareOp = VK_COMPARE_OP_LESS, .front = stencil, .back = stencil},
      .target = {.colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                   VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT},
   };
}

/* A constant of `type`, by its name or by its value. */
static uint32_t
find_constant(script_parser *p, const char *type, const char *word, bool is_mask)
{
   uint64_t number, all_bits = 0;
   bool is_number = value_parse((value_type){VALUE_UINT, 4, 1, 1}, word, &number);
   for (const registry_constant *constant = registry_constants; constant->name; constant++) {
      if (strcmp(constant->type, type) != 0)
         continue;
      if (is_number ? number == constant->value : !strcmp(constant->name, word))
         return constant->value;
      all_bits |= constant->value;
   }
   if (!is_number || !is_mask || (number & ~all_bits))
      script_fail(p, "'%.60s' is not a %s", word, type);
   return (uint32_t)number;
}

/* "A | B | ...", with or without spaces. */
static uint32_t
take_flags(script_parser *p, const char *type)
{
   uint32_t flags = 0;
   for (char *bar; (bar = strchr(p->rest, '|')); p->rest = bar + 1) {
      *bar = '\0';
      flags |= find_constant(p, type, script_take_word(p, "a flag"), true);
      script_expect_end(p);
   }
   return flags | find_constant(p, type, script_take_word(p, "a flag"), true);
}

static uint32_t
take_bool(script_parser *p)
{
   if (script_accept(p, "true") || script_accept(p, "VK_TRUE"))
      return VK_TRUE;
   if (script_accept(p, "false") || script_accept(p, "VK_FALSE"))
      return VK_FALSE;
   return script_take_number(p, "true or false") != 0;
}

static uint32_t
take_property(script_parser *p, const property *row)
{
   switch (row->kind) {
   case PROPERTY_BOOL: return take_bool(p);
   case PROPERTY_NUMBER: return script_take_number(p, "a number");
   case PROPERTY_FLOAT: return util_float_bits((float)script_take_real(p, "a number"));
   case PROPERTY_ENUM: return find_constant(p, row->type, script_take_word(p, "a value"), false);
   default: return take_flags(p, row->type);
   }
}

static bool
accept_state(script_parser *p)
{
   for (size_t i = 0; i < ARRAY_SIZE(properties); i++) {
      if (script_accept(p, properties[i].name)) {
         uint32_t value = take_property(p, &properties[i]);
         memcpy((char *)&p->pipeline + properties[i].offset, &value, sizeof(value));
         return true;
      }
   }
   if (script_accept(p, "patch")) {
      if (!script_accept(p, "parameter") || !script_accept(p, "vertices"))
         script_fail(p, "expected 'patch parameter vertices'");
      p->pipeline.tessellation.patchControlPoints = script_take_number(p, "a number");
      return true;
   }

   shader_stage stage;
   if (!script_accept_stage(p, &stage))
      return false;
   if (!script_accept(p, "entrypoint"))
      script_fail(p, "expected 'entrypoint' after the stage's name");
   const char *name = script_take_word(p, "a name");
   if (stage != SHADER_STAGE_COUNT)
      p->pipeline.entry_points[stage] = name;
   return true;
}

bool
script_accept_state(script_parser *p)
{
   bool accepted = accept_state(p);
   p->pipeline_changed |= accepted;
   return accepted;
}

VkPrimitiveTopology
script_take_topology(script_parser *p)
{
   static const char *const opengl_names[] = {
      [VK_PRIMITIVE_TOPOLOGY_POINT_LIST] = "GL_POINTS",
      [VK_PRIMITIVE_TOPOLOGY_LINE_LIST] = "GL_LINES",
      [VK_PRIMITIVE_TOPOLOGY_LINE_STRIP] = "GL_LINE_STRIP",
      [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST] = "GL_TRIANGLES",
      [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP] = "GL_TRIANGLE_STRIP",
      [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN] = "GL_TRIANGLE_FAN",
      [VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY] = "GL_LINES_ADJACENCY",
      [VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY] = "GL_LINE_STRIP_ADJACENCY",
      [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY] = "GL_TRIANGLES_ADJACENCY",
      [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY] = "GL_TRIANGLE_STRIP_ADJACENCY",
      [VK_PRIMITIVE_TOPOLOGY_PATCH_LIST] = "GL_PATCHES",
   };
   const char *word = script_take_word(p, "a topology");
   size_t prefix = strlen(TOPOLOGY_PREFIX);
   for (const registry_constant *constant = registry_constants; constant->name; constant++) {
      if (!strncmp(constant->name, TOPOLOGY_PREFIX, prefix) &&
          (!strcmp(word, constant->name + prefix) || !strcmp(word, opengl_names[constant->value])))
         return (VkPrimitiveTopology)constant->value;
   }
   script_fail(p, "expected a topology such as TRIANGLE_LIST, not '%.40s'", word);
}
