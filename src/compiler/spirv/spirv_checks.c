/* The table of sites, and the probes that tell a simulator of accesses and barriers. */
#include "compiler/spirv/spirv_checks.h"

#include "compiler/nir/nir_rebuild.h"

#define KEY_BITS (CHECK_OPERAND_BITS - 32)
#define KEYS_FOR_UNBOUNDED_ARRAY 4096
#define HASH_FACTOR 0x9e3779b1u

uint32_t
spv_add_site(spv_translator *t, check_site site)
{
   check_site_vec *sites = &t->checks->out->sites;
   if (sites->count >> CHECK_SITE_BITS)
      spv_refuse(t, "the shader has too many places for TEPUI_CHECK to follow");
   site.file = t->b->position.file;
   site.line = t->b->position.line;
   site.word = (uint32_t)(t->at - t->words);
   util_vec_push(&t->job->arena, sites, site);
   return sites->count - 1;
}

void
spv_checks_begin(spv_translator *t, spirv_checks *out)
{
   spv_checks *checks = t->checks = util_znew(t->arena, spv_checks, 1);
   checks->out = out;
   checks->flags = out->flags;
   util_vec_push(t->arena, &checks->trails, (spv_trail){0});
   util_vec_push(t->arena, &checks->buffers, (spv_checked_buffer){0});

   static_assert(CHECK_IDENTITY_SITE == 1, "it follows the site that stands for none");
   out->sites.count = 0;
   spv_add_site(t, (check_site){CHECK_EVENT_NONE});
   spv_add_site(t, (check_site){CHECK_EVENT_IDENTITY});

   /* A module's OpUndef is built where it is first used, but serves everywhere. */
   for (unsigned i = 0; i < ARRAY_SIZE(checks->undefined); i++) {
      if (i == 0 || i >= 3)
         checks->undefined[i] = spv_undefined(t, 1u << i);
   }
}

static bool
drop_idle_probe(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   const check_site *sites = b->data;
   if (old->op != NIR_OP_PROBE || sites[old->imm].event != CHECK_EVENT_NONE)
      return false;
   *dst = nir_imm_int(b, 0, 32);
   return true;
}

/* Only now is it known which global variables there are, and which buffers are only read. */
void
spv_checks_end(spv_translator *t)
{
   spv_checks *checks = t->checks;
   check_site *sites = checks->out->sites.data;
   for (uint32_t i = 0; i < checks->buffer_reads.count; i++) {
      spv_buffer_read read = checks->buffer_reads.data[i];
      if (!checks->buffers.data[read.buffer].is_written)
         sites[read.site].event = CHECK_EVENT_NONE;
   }

   nir_rebuilder r;
   nir_rebuild_begin(&r, t->shader, 0);
   r.lower = drop_idle_probe;
   r.b->data = sites;
   t->b = r.b;
   memset(checks->undefined, 0, sizeof(checks->undefined));
   spv_fill_globals(t);
   nir_rebuild_rest(&r, 1);
   nir_rebuild_end(&r);
}

/* A descriptor does not show its buffer's address on every GPU, so bindings are told apart. */
static uint32_t
number_buffer(spv_translator *t, const nir_resource_info *resource)
{
   spv_checks *checks = t->checks;
   spv_charge(t, checks->buffers.count / 8);
   for (uint32_t i = 1; i < checks->buffers.count; i++) {
      const spv_checked_buffer *buffer = &checks->buffers.data[i];
      if (buffer->set == resource->set && buffer->binding == resource->binding)
         return i;
   }
   util_vec_push(t->arena, &checks->buffers,
                 (spv_checked_buffer){resource->set, resource->binding, checks->next_key});
   checks->next_key += resource->count ? resource->count : KEYS_FOR_UNBOUNDED_ARRAY;
   return checks->buffers.count - 1;
}

void
spv_check_variable(spv_translator *t, spv_pointer *p, const uint32_t *w)
{
   spv_checks *checks = t->checks;
   spv_trail trail = {.name = spv_debug_name(t, w[2])};
   if (p->space == SPV_SPACE_BUFFER)
      trail.buffer = number_buffer(t, &p->variable->resource);
   p->trail = checks->trails.count;
   util_vec_push(t->arena, &checks->trails, trail);

   if (!(checks->flags & CHECK_UNINITIALIZED) ||
       (p->space != SPV_SPACE_REGS && p->space != SPV_SPACE_ARRAY))
      return;
   if (w[3] != SpvStorageClassFunction)
      util_vec_push(t->arena, &checks->globals, (spv_checked_global){p});
   else if (spv_length(w) <= 4)
      spv_fill_undefined(t, p);
}

void
spv_checked_load(spv_translator *t, const spv_pointer *p, spv_access access, nir_value *dst)
{
   bool is_guarded = spv_begin_guard(t, p);
   spv_load_unchecked(t, p, access, dst);
   if (is_guarded)
      spv_end_guard(t, p, dst, p->type->num_scalars);
   if (p->space == SPV_SPACE_REGS || p->space == SPV_SPACE_ARRAY)
      spv_mark_read(t, p, dst);
}

void
spv_checked_store(spv_translator *t, const spv_pointer *p, spv_access access, const nir_value *src)
{
   if (p->space == SPV_SPACE_REGS && p->variable->slots)
      src = spv_mark_written(t, p, src);
   bool is_guarded = spv_begin_guard(t, p);
   spv_store_unchecked(t, p, access, src);
   if (is_guarded)
      spv_end_guard(t, p, NULL, 0);
}

static nir_value
hash_data(nir_builder *b, const nir_value *data, unsigned count)
{
   nir_value hash = nir_imm_int(b, 0, 32);
   for (unsigned i = 0; i < count; i++) {
      if (nir_bit_size(b, data[i]) == 64) {
         hash = nir_imul_imm(b, hash, HASH_FACTOR);
         hash = nir_iadd(b, hash, nir_unpack_high(b, data[i]));
      }
      hash = nir_imul_imm(b, hash, HASH_FACTOR);
      hash = nir_iadd(b, hash, nir_resize_int(b, data[i], 32, false));
   }
   return hash;
}

static nir_value
undefined_bits(nir_builder *b, const nir_value *data, unsigned count)
{
   nir_value bits = nir_imm_int(b, 0, 32);
   for (unsigned i = 0; i < count; i++) {
      nir_value is_undefined = nir_b2i(b, nir_ine_imm(b, nir_get_shadow(b, data[i]), 0), 32);
      bits = nir_ior(b, bits, nir_ishl_imm(b, is_undefined, i));
   }
   return bits;
}

/* Before Vulkan's memory model, a volatile read of a buffer was the way to write an atomic one. */
static check_site
describe_access(spv_translator *t, const spv_run *run)
{
   const spv_pointer *p = run->pointer;
   bool is_shared = p->space == SPV_SPACE_SHARED;
   unsigned flags = run->flags, access = spv_access_flags(p, run->access.flags);
   if ((run->access.flags & SPV_ATOMIC) ||
       (!is_shared && flags == CHECK_READS && (access & NIR_FLAG_VOLATILE)))
      flags |= CHECK_ATOMIC;
   if ((access & NIR_FLAG_COHERENT) || (flags & CHECK_ATOMIC))
      flags |= CHECK_COHERENT;
   if (p->space == SPV_SPACE_GLOBAL)
      flags |= CHECK_BY_ADDRESS;
   return (check_site){.event = is_shared ? CHECK_EVENT_SHARED_ACCESS : CHECK_EVENT_DEVICE_ACCESS,
                       .flags = (uint8_t)flags,
                       .component_bytes = (uint8_t)(run->bit_size / 8),
                       .components = (uint8_t)run->count,
                       .alignment = (uint8_t)run->alignment,
                       .name = spv_trail_of(t, p)->name};
}

/* The two words of the probe's first operand. */
static void
locate(spv_translator *t, const spv_run *run, nir_value words[2])
{
   nir_builder *b = t->b;
   spv_pointer p = *run->pointer;
   p.offset = run->offset;
   words[0] = spv_pointer_place(t, &p);
   if (p.space == SPV_SPACE_SHARED)
      return;

   if (p.space == SPV_SPACE_GLOBAL) {
      words[1] = nir_unpack_high(b, words[0]);
      words[0] = nir_u2u(b, words[0], 32);
   } else {
      words[1] = nir_imm_int(b, t->checks->buffers.data[spv_trail_of(t, &p)->buffer].first_key, 32);
      if (!nir_is_none(p.descriptor_index))
         words[1] = nir_iadd(b, words[1], p.descriptor_index);
   }
   words[1] = nir_iand_imm(b, words[1], util_mask(KEY_BITS));
}

static bool
wants_probe(const spv_translator *t, const spv_pointer *p)
{
   uint32_t flags = t->checks->flags;
   if (p->space == SPV_SPACE_SHARED)
      return flags & (CHECK_RACES | CHECK_UNINITIALIZED);
   return (flags & CHECK_RACES) && (p->space == SPV_SPACE_GLOBAL || spv_trail_of(t, p)->buffer);
}

nir_value
spv_check_run(spv_translator *t, const spv_run *run, const nir_value *data)
{
   nir_builder *b = t->b;
   spv_checks *checks = t->checks;
   const spv_pointer *p = run->pointer;
   bool is_shared = p->space == SPV_SPACE_SHARED;
   nir_value happens =
      p->space == SPV_SPACE_BUFFER ? spv_check_range(t, run) : nir_imm_bool(b, true);
   for (unsigned i = 0; data && !is_shared && i < run->count; i++)
      spv_require_defined(t, data[i], CHECK_EVENT_BAD_STORE, spv_trail_of(t, p)->name);
   if (!wants_probe(t, p))
      return NIR_NONE;

   check_site description = describe_access(t, run);
   uint32_t site = spv_add_site(t, description), buffer = spv_trail_of(t, p)->buffer;
   if (!is_shared && data)
      checks->buffers.data[buffer].is_written = true;
   else if (!is_shared && !(description.flags & CHECK_ATOMIC))
      util_vec_push(t->arena, &checks->buffer_reads, (spv_buffer_read){site, buffer});

   nir_value operands[4] = {NIR_NONE};
   locate(t, run, operands);
   if (data && (checks->flags & CHECK_RACES))
      operands[2] = hash_data(b, data, run->count);
   if (data && is_shared && (checks->flags & CHECK_UNINITIALIZED))
      operands[3] = undefined_bits(b, data, run->count);
   return nir_probe(b, site, happens, operands);
}

static void
announce(spv_translator *t, check_event event, unsigned flags)
{
   uint32_t site = spv_add_site(t, (check_site){(uint8_t)event, (uint8_t)flags});
   nir_probe(t->b, site, nir_imm_bool(t->b, true), (nir_value[4]){NIR_NONE});
}

void
spv_check_barrier(spv_translator *t, unsigned flags, bool waits_for_subgroup)
{
   bool races = t->checks->flags & CHECK_RACES;
   if (races && (flags & NIR_BARRIER_RELEASE))
      announce(t, CHECK_EVENT_FENCE, flags & NIR_BARRIER_SCOPE_DEVICE ? CHECK_DEVICE_FENCE : 0);
   if (races && waits_for_subgroup)
      announce(t, CHECK_EVENT_SUBGROUP_BARRIER, 0);
   if ((flags & NIR_BARRIER_WORKGROUP) && (t->checks->flags & (CHECK_RACES | CHECK_BARRIERS)))
      announce(t, CHECK_EVENT_BARRIER, 0);
}
