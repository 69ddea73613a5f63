/* Checks indices against their arrays, and accesses against their buffers and images.
 *
 * A wrong index is a fault only once something is accessed through it, so a pointer carries the
 * indices that led to it in its trail.
 */
#include "compiler/spirv/spirv_checks.h"

#define MAX_NAME_PART 60

static nir_value
is_beyond(nir_builder *b, nir_value index, uint32_t length)
{
   if (nir_bit_size(b, index) < 32)
      index = nir_i2i(b, index, 32);
   return nir_uge(b, index, nir_imm_int(b, length, nir_bit_size(b, index)));
}

static void
report_index(spv_translator *t, nir_value is_wrong, const char *name, nir_value index,
             nir_value length)
{
   nir_builder *b = t->b;
   if (nir_is_const(b, is_wrong) && !nir_const_value(b, is_wrong))
      return;
   index = nir_resize_int(b, index, 32, true);
   uint32_t site = spv_add_site(t, (check_site){CHECK_EVENT_BAD_INDEX, .name = name});
   nir_probe(b, site, is_wrong, (nir_value[4]){index, NIR_NONE, length});
}

/* Returns an index that is safe to use. */
static nir_value
check_at_once(spv_translator *t, const char *name, nir_value index, uint32_t length)
{
   nir_builder *b = t->b;
   nir_value is_wrong = is_beyond(b, index, length);
   report_index(t, is_wrong, name, index, nir_imm_int(b, length, 32));
   return nir_select(b, is_wrong, nir_imm_int(b, 0, nir_bit_size(b, index)), index);
}

nir_value
spv_check_component(spv_translator *t, nir_value index, uint32_t length)
{
   index = spv_require_defined(t, index, CHECK_EVENT_BAD_ADDRESS, NULL);
   return t->checks->flags & CHECK_BOUNDS ? check_at_once(t, "a vector", index, length) : index;
}

static const char *
name_member(spv_translator *t, const char *whole, const spv_type *type, nir_value index)
{
   const char *member = nir_is_const(t->b, index)
                           ? spv_debug_member_name(t, type, (uint32_t)nir_const_value(t->b, index))
                           : NULL;
   if (!whole || !member)
      return whole ? whole : member;
   util_text name = util_text_create(&t->job->arena);
   util_text_printf(&name, "%.*s.%.*s", MAX_NAME_PART, whole, MAX_NAME_PART, member);
   return util_text_string(&name);
}

/* With robustBufferAccess, Vulkan defines what an access beyond a buffer or its arrays does. */
static bool
may_stray(const spv_translator *t, const spv_pointer *p)
{
   return !(t->checks->flags & CHECK_BOUNDS) ||
          (p->space == SPV_SPACE_BUFFER && t->checks->out->robust_buffers);
}

nir_value
spv_check_step(spv_translator *t, spv_pointer *p, nir_value index)
{
   spv_checks *checks = t->checks;
   const spv_type *type = p->type;
   spv_trail trail = *spv_trail_of(t, p);
   if (type->kind == SPV_TYPE_STRUCT) {
      trail.name = name_member(t, trail.name, type, index);
   } else {
      index = spv_require_defined(t, index, CHECK_EVENT_BAD_ADDRESS, trail.name);
      if (p->descriptor_dims || type->num_textures) {
         bool can_check = (checks->flags & CHECK_BOUNDS) && type->length;
         return can_check ? check_at_once(t, trail.name, index, type->length) : index;
      }
      bool is_right = nir_is_const(t->b, index) && nir_const_value(t->b, index) < type->length;
      if (is_right || may_stray(t, p) || (!type->length && p->space != SPV_SPACE_BUFFER))
         return index;

      trail.array = trail.name;
      trail.index = index;
      trail.length = type->length;
      trail.start = p->offset;
      trail.stride = MAX2(type->stride, 1);
      trail.earlier_index = trail.last_index;
      trail.last_index = checks->trails.count;
   }
   p->trail = checks->trails.count;
   util_vec_push(t->arena, &checks->trails, trail);
   return index;
}

void
spv_forget_indices(spv_translator *t, spv_pointer *p)
{
   spv_trail trail = *spv_trail_of(t, p);
   trail.last_index = 0;
   p->trail = t->checks->trails.count;
   util_vec_push(t->arena, &t->checks->trails, trail);
}

#define FOR_EACH_INDEX(step, t, p)                                                                 \
   for (const spv_trail *step = &(t)->checks->trails.data[spv_trail_of(t, p)->last_index];         \
        (step) != (t)->checks->trails.data;                                                        \
        (step) = &(t)->checks->trails.data[(step)->earlier_index])

static void
report_indices(spv_translator *t, const spv_pointer *p)
{
   FOR_EACH_INDEX (step, t, p) {
      if (step->length) {
         nir_value is_wrong = is_beyond(t->b, step->index, step->length);
         report_index(t, is_wrong, step->array, step->index, nir_imm_int(t->b, step->length, 32));
      }
   }
}

/* A private array's index is clamped anyway, and checked shaders get robust buffers. */
bool
spv_begin_guard(spv_translator *t, const spv_pointer *p)
{
   nir_builder *b = t->b;
   if (!spv_trail_of(t, p)->last_index)
      return false;
   if (p->space != SPV_SPACE_SHARED && p->space != SPV_SPACE_PUSH) {
      report_indices(t, p);
      return false;
   }

   nir_value is_wrong = nir_imm_bool(b, false);
   FOR_EACH_INDEX (step, t, p)
      is_wrong = nir_ior(b, is_wrong, is_beyond(b, step->index, step->length));
   nir_begin_if(b, nir_inot(b, is_wrong));
   return true;
}

void
spv_end_guard(spv_translator *t, const spv_pointer *p, nir_value *results, unsigned count)
{
   nir_builder *b = t->b;
   nir_value *zeros = util_new(t->arena, nir_value, count);
   for (unsigned i = 0; i < count; i++)
      zeros[i] = nir_imm_int(b, 0, nir_bit_size(b, results[i]));
   nir_begin_else(b, results, count);
   report_indices(t, p);
   nir_end_if(b, zeros, count, results);
}

nir_value
spv_check_range(spv_translator *t, const spv_run *run)
{
   nir_builder *b = t->b;
   const spv_pointer *p = run->pointer;
   nir_value size = nir_buffer_size(b, spv_resource(t, p, false));
   nir_value dynamic = nir_is_none(p->dynamic) ? nir_imm_int(b, 0, 32) : p->dynamic;
   nir_value last = nir_imm_int(b, run->offset + run->count * run->bit_size / 8 - 1, 32);
   nir_value is_outside = nir_uge(b, dynamic, nir_usub_sat(b, size, last));
   if (may_stray(t, p))
      return nir_inot(b, is_outside);

   const spv_trail *runtime = NULL;
   FOR_EACH_INDEX (step, t, p)
      runtime = step->length ? runtime : step;
   if (runtime) {
      /* An index may be so large that its offset wraps round into the buffer. */
      is_outside =
         nir_ior(b, is_outside, is_beyond(b, runtime->index, UINT32_MAX / runtime->stride));
      nir_value room = nir_usub_sat(b, size, nir_imm_int(b, runtime->start, 32));
      nir_value length = nir_udiv(b, room, nir_imm_int(b, runtime->stride, 32));
      report_index(t, is_outside, runtime->array, runtime->index, length);
   } else {
      check_site site = {CHECK_EVENT_BAD_RANGE, (uint8_t)run->flags,
                         .name = spv_trail_of(t, p)->name};
      nir_value offset = nir_iadd_imm(b, dynamic, run->offset);
      nir_probe(b, spv_add_site(t, site), is_outside, (nir_value[4]){offset, NIR_NONE, size});
   }
   return nir_inot(b, is_outside);
}

/* Vulkan drops a write beyond an image, but a read may give anything. */
static void
check_coordinates(spv_translator *t, const char *name, const nir_instr *access,
                  const nir_value *srcs)
{
   nir_builder *b = t->b;
   unsigned dim = access->imm & NIR_IMAGE_DIM_MASK;
   unsigned count = dim == NIR_IMAGE_3D ? 3 : dim == NIR_IMAGE_2D || dim == NIR_IMAGE_CUBE ? 2 : 1;
   count += (access->imm & NIR_IMAGE_ARRAYED) && dim != NIR_IMAGE_CUBE;

   nir_value query[NIR_IMAGE_SRC_COUNT] = {srcs[NIR_IMAGE_SRC_IMAGE]};
   if (!(access->imm & NIR_IMAGE_MULTISAMPLED))
      query[NIR_IMAGE_SRC_LOD] = srcs[NIR_IMAGE_SRC_LOD];
   nir_instr instr = {.op = NIR_OP_IMAGE_SIZE,
                      .bit_size = 32,
                      .flags = access->flags & NIR_FLAG_NON_UNIFORM,
                      .num_srcs = NIR_IMAGE_SRC_COUNT,
                      .num_results = (uint8_t)count,
                      .imm = access->imm};
   nir_value sizes = nir_emit(b, &instr, query);
   for (unsigned axis = 0; axis < count; axis++) {
      nir_value coordinate = srcs[NIR_IMAGE_SRC_COORD + axis], size = nir_nth(sizes, axis);
      check_site site = {CHECK_EVENT_BAD_TEXEL, .components = (uint8_t)axis, .name = name};
      nir_probe(b, spv_add_site(t, site), nir_uge(b, coordinate, size),
                (nir_value[4]){coordinate, NIR_NONE, size});
   }
}

void
spv_check_texel(spv_translator *t, const spv_pointer *image, const nir_instr *access,
                const nir_value *srcs)
{
   const char *name = spv_trail_of(t, image)->name;
   for (unsigned i = NIR_IMAGE_SRC_COORD; i < NIR_IMAGE_SRC_COUNT; i++) {
      check_event event = i < NIR_IMAGE_SRC_DATA ? CHECK_EVENT_BAD_ADDRESS : CHECK_EVENT_BAD_STORE;
      if (nir_op_has(access->op, NIR_PROP_EFFECT) && !nir_is_none(srcs[i]))
         spv_require_defined(t, srcs[i], event, name);
   }

   bool is_buffer = (access->imm & NIR_IMAGE_DIM_MASK) == NIR_IMAGE_BUFFER;
   bool reads_texel = access->op == NIR_OP_IMAGE_FETCH || access->op == NIR_OP_IMAGE_LOAD;
   if (reads_texel && (t->checks->flags & CHECK_BOUNDS) &&
       !(is_buffer && t->checks->out->robust_buffers) &&
       image->variable->resource.type != SHADER_DESCRIPTOR_INPUT_ATTACHMENT)
      check_coordinates(t, name, access, srcs);
}
