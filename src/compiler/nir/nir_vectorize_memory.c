/* Joins loads and stores that touch neighbouring bytes, and folds constant offsets into them.
 *
 * One walk sorts accesses into groups: the same base, and nothing between them that they may not
 * cross. Each group is cut into runs of bytes. The rebuild emits a run of loads where its first
 * member stood, and a run of stores where its last did.
 */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

#define MAX_RUN_BYTES 16
/* For a load from a constant place, which serves the whole subgroup at once. */
#define MAX_UNIFORM_RUN_BYTES 64
#define MAX_UNIFORM_GAP 16
/* Joining loads reads some bytes early. Runs are cut shorter where more than this many would wait.
 */
#define MAX_EARLY_BYTES 64
#define MAX_GROUP_SIZE 256 /* bounds the insertion sort */
#define MAX_FOLDED_OFFSET (1u << 20)

typedef struct group_key {
   uint32_t op_and_flags;
   uint32_t handle, base; /* 0 if there is none */
   uint32_t horizon;      /* the last instruction that members may not cross */
} group_key;

typedef struct run run;

typedef struct access {
   uint32_t position;
   uint32_t offset, bytes; /* of the scalars that matter */
   uint8_t first_scalar, scalar_bytes, align_log2;
   bool may_wrap;
   run *run;
   struct access *next; /* in its group, by falling offset */
} access;

typedef struct group {
   group_key key;
   access *members;
   uint32_t size;
   uint32_t max_run_bytes;
} group;

struct run {
   const group *group;
   access *highest;
   uint32_t size;
   uint32_t offset, bytes, first_position, last_position;
   uint8_t scalar_bytes, align_log2;
   bool may_wrap;
   nir_value *loaded; /* NULL until it is emitted */
};

typedef struct vectorizer {
   nir_rebuilder r;
   nir_shader old; /* the shader with its old code, for the analyses */
   util_arena *scratch;
   access **access_at;
   UTIL_VEC(group *) groups;
   group *recent[256]; /* by hash; losing one only splits a group */
   uint32_t load_horizon[NIR_SPACE_COUNT], store_horizon[NIR_SPACE_COUNT];
   group_key last_store[NIR_SPACE_COUNT];
} vectorizer;

static unsigned
offset_align_log2(uint32_t offset)
{
   return offset ? (unsigned)__builtin_ctz(offset) : 31;
}

/* Moves the constant part of an address into the access, and returns the rest. */
static nir_value
split_address(const nir_shader *old, nir_value address, access *a)
{
   const nir_instr *instr = nir_instr_of(old, address);
   bool is_sum = instr->op == NIR_OP_IADD;
   const nir_instr *constant = is_sum ? nir_instr_of(old, instr->src[1]) : instr;
   uint64_t value = nir_const_bits(constant);
   if (constant->op != NIR_OP_CONST || value >= MAX_FOLDED_OFFSET ||
       (!is_sum && instr->bit_size != 32))
      return address;

   a->offset += (uint32_t)value;
   if (!is_sum)
      return NIR_NONE;
   a->may_wrap |= instr->bit_size == 32 && !(instr->flags & NIR_FLAG_NO_WRAP);
   return instr->src[0];
}

/* Describes the bytes that a load's users read, or that a store writes. */
static void
describe(const vectorizer *v, const nir_instr *instr, access *a)
{
   unsigned first_data = nir_address_src(instr->op) + 1;
   unsigned scalars = instr->num_srcs - first_data;
   if (nir_is_memory_store(instr->op)) {
      a->scalar_bytes = nir_instr_of(&v->old, nir_srcs(&v->old, instr)[first_data])->bit_size / 8;
   } else {
      uint32_t read = nir_results_read(v->r.b, instr);
      a->scalar_bytes = instr->bit_size / 8;
      /* Small scalars stay whole words where they were, since those load at once. */
      unsigned granule = a->scalar_bytes < 4 && instr->aux >= 2 ? 4 / a->scalar_bytes : 1;
      unsigned end = (unsigned)util_align(util_log2(read) + 1, granule);
      a->first_scalar = (uint8_t)((unsigned)__builtin_ctz(read) & ~(granule - 1));
      scalars = MIN2(end, instr->num_results) - a->first_scalar;
   }
   uint32_t skipped = (uint32_t)a->first_scalar * a->scalar_bytes;
   a->offset = instr->imm + skipped;
   a->bytes = scalars * a->scalar_bytes;
   a->align_log2 = (uint8_t)MIN2(instr->aux, offset_align_log2(skipped));
   a->may_wrap = instr->flags & NIR_FLAG_SUM_MAY_WRAP;
}

static void
join_group(vectorizer *v, group_key key, access *a)
{
   uint32_t hash = (key.op_and_flags + key.handle * 31 + key.base * 961) * 0x9e3779b1u;
   group **slot = &v->recent[hash >> 24];
   if (!*slot || memcmp(&(*slot)->key, &key, sizeof(key)) != 0 || (*slot)->size == MAX_GROUP_SIZE) {
      *slot = util_new(v->scratch, group, 1);
      **slot = (group){.key = key, .max_run_bytes = MAX_RUN_BYTES};
      util_vec_push(v->scratch, &v->groups, *slot);
   }

   access **link = &(*slot)->members;
   while (*link && (*link)->offset > a->offset)
      link = &(*link)->next;
   a->next = *link;
   *link = a;
   (*slot)->size++;
}

static void
add_access(vectorizer *v, const nir_instr *instr, uint32_t position)
{
   access *a = util_new(v->scratch, access, 1);
   *a = (access){.position = position};
   describe(v, instr, a);
   v->access_at[position] = a;

   const nir_value *srcs = nir_srcs(&v->old, instr);
   unsigned space = nir_op_infos[instr->op].space;
   group_key key = {
      .op_and_flags =
         instr->op | (uint32_t)(instr->flags & ~(NIR_FLAG_DIVERGENT | NIR_FLAG_SUM_MAY_WRAP)) << 16,
      .handle = nir_address_src(instr->op) ? srcs[0].id : 0,
      .base = split_address(&v->old, srcs[nir_address_src(instr->op)], a).id,
   };

   if (nir_is_memory_store(instr->op)) {
      /* Stores through another base may overlap these, so their order must stay. */
      if (memcmp(&v->last_store[space], &key, sizeof(key)) != 0)
         v->store_horizon[space] = position;
      v->last_store[space] = key;
      v->load_horizon[space] = position;
      key.horizon = v->store_horizon[space];
   } else if (instr->flags & NIR_FLAG_READ_ONLY) {
      key.horizon = v->load_horizon[NIR_SPACE_NONE];
   } else {
      key.horizon = v->load_horizon[space];
      v->store_horizon[space] = position;
   }
   join_group(v, key, a);
}

static void
collect(vectorizer *v)
{
   for (uint32_t i = 1; i < v->r.old.instrs.count; i++) {
      const nir_instr *instr = nir_rebuild_old(&v->r, i);
      const nir_op_info *info = &nir_op_infos[instr->op];
      v->access_at[i] = NULL;
      if ((info->properties & NIR_PROP_ALU) || !v->r.uses[i])
         continue;

      if ((nir_is_memory_load(instr->op) || nir_is_memory_store(instr->op)) &&
          !(instr->flags & NIR_FLAG_VOLATILE)) {
         add_access(v, instr, i);
      } else if (info->properties & (NIR_PROP_CONTROL | NIR_PROP_EFFECT | NIR_PROP_READS)) {
         bool is_marker = info->properties & NIR_PROP_CONTROL;
         for (unsigned space = is_marker ? 0 : 1; space < NIR_SPACE_COUNT; space++) {
            if (space == info->space || info->space == NIR_SPACE_NONE)
               v->load_horizon[space] = v->store_horizon[space] = i;
         }
      }
   }
}

static bool
is_uniform_load(const group *g)
{
   unsigned op = g->key.op_and_flags & 0xffff;
   bool read_only = (g->key.op_and_flags >> 16) & NIR_FLAG_READ_ONLY;
   return !g->key.base && (op == NIR_OP_LOAD_ROOT || (op == NIR_OP_LOAD_BUFFER && read_only));
}

/* What the base adds to the declared alignment. A buffer itself is only word-aligned. */
static unsigned
base_align_log2(const vectorizer *v, const group *g)
{
   unsigned op = g->key.op_and_flags & 0xffff;
   unsigned zeros = g->key.base ? nir_trailing_zeros(&v->old, (nir_value){g->key.base}) : 31;
   return MIN2(zeros, nir_address_src(op) ? 2u : 4u);
}

/* Stores that overlap depend on their order, so none of their group may move. */
static bool
has_overlap(const group *g)
{
   for (const access *a = g->members; a->next; a = a->next) {
      if (a->next->offset + a->next->bytes > a->offset)
         return true;
   }
   return false;
}

static bool
can_extend(const run *r, const access *a)
{
   bool uniform = is_uniform_load(r->group);
   uint32_t end = r->offset + r->bytes;
   uint32_t bytes = MAX2(end, a->offset + a->bytes) - r->offset;
   unsigned scalar_bytes = MIN2(r->scalar_bytes, a->scalar_bytes);
   if (a->offset + a->bytes <= end)
      return (a->offset - r->offset) % scalar_bytes == 0 && bytes / scalar_bytes <= NIR_MAX_RESULTS;

   return a->offset <= end + (uniform ? MAX_UNIFORM_GAP : 0) &&
          bytes <=
             (uniform && scalar_bytes >= 4 ? MAX_UNIFORM_RUN_BYTES : r->group->max_run_bytes) &&
          (a->offset - r->offset) % scalar_bytes == 0 && r->align_log2 >= (bytes <= 2 ? 1 : 2);
}

static void
add_to_run(run *r, access *a)
{
   unsigned align_log2 = MIN2(a->align_log2, offset_align_log2(a->offset - r->offset));
   r->bytes = MAX2(r->bytes, a->offset + a->bytes - r->offset);
   r->scalar_bytes = MIN2(r->scalar_bytes, a->scalar_bytes);
   r->align_log2 = (uint8_t)MAX2(r->align_log2, align_log2);
   r->first_position = MIN2(r->first_position, a->position);
   r->last_position = MAX2(r->last_position, a->position);
   r->may_wrap |= a->may_wrap;
   r->highest = a;
   r->size++;
   a->run = r;
}

static void
cut_into_runs(vectorizer *v, const group *g)
{
   access *rising[MAX_GROUP_SIZE];
   unsigned count = 0;
   for (access *a = g->members; a; a = a->next)
      rising[g->size - ++count] = a;

   bool may_join = nir_is_memory_load(g->key.op_and_flags & 0xffff) || !has_overlap(g);
   unsigned base_align = base_align_log2(v, g);
   run *current = NULL;
   for (unsigned i = g->size - count; i < g->size; i++) {
      access *a = rising[i];
      if (!current || !may_join || !can_extend(current, a)) {
         unsigned known = MIN2(base_align, offset_align_log2(a->offset));
         current = util_new(v->scratch, run, 1);
         *current = (run){.group = g,
                          .offset = a->offset,
                          .first_position = a->position,
                          .scalar_bytes = a->scalar_bytes,
                          .align_log2 = (uint8_t)known};
      }
      add_to_run(current, a);
   }
}

static bool
loads_for_each_lane(const group *g)
{
   return nir_is_memory_load(g->key.op_and_flags & 0xffff) && g->key.base && g->size > 1;
}

/* For each position, how many before it have too many bytes waiting. NULL if there is none. */
static const int32_t *
find_crowding(const vectorizer *v)
{
   uint32_t total = 0, count = v->r.old.instrs.count;
   for (uint32_t i = 0; i < v->groups.count; i++) {
      const group *g = v->groups.data[i];
      for (const access *a = g->members; a && loads_for_each_lane(g); a = a->next)
         total += a->position > a->run->first_position ? a->bytes : 0;
   }
   if (total <= MAX_EARLY_BYTES)
      return NULL;

   int32_t *change = util_znew(v->scratch, int32_t, count), waiting = 0, crowded = 0;
   for (uint32_t i = 0; i < v->groups.count; i++) {
      const group *g = v->groups.data[i];
      for (const access *a = g->members; a && loads_for_each_lane(g); a = a->next) {
         if (a->next && a->next->offset == a->offset)
            continue;
         change[a->run->first_position] += (int32_t)a->bytes;
         change[a->position] -= (int32_t)a->bytes;
      }
   }
   for (uint32_t i = 0; i < count; i++) {
      waiting += change[i];
      change[i] = crowded;
      crowded += waiting > MAX_EARLY_BYTES;
   }
   return crowded ? change : NULL;
}

static void
shorten_crowded_runs(vectorizer *v)
{
   for (uint32_t bytes = MAX_RUN_BYTES / 2; bytes >= 4; bytes /= 2) {
      const int32_t *crowded_before = find_crowding(v);
      for (uint32_t i = 0; crowded_before && i < v->groups.count; i++) {
         group *g = v->groups.data[i];
         const access *a = loads_for_each_lane(g) ? g->members : NULL;
         while (a && crowded_before[a->position] == crowded_before[a->run->first_position])
            a = a->next;
         if (a) {
            g->max_run_bytes = bytes;
            cut_into_runs(v, g);
         }
      }
   }
}

/* Whole aligned words move as words, whatever they hold. */
static unsigned
unit_bytes(const run *r)
{
   unsigned unit = r->scalar_bytes;
   while (unit < 4 && r->bytes % (unit * 2) == 0 && (1u << r->align_log2) > unit)
      unit *= 2;
   return unit;
}

/* Reads `bytes` bytes at `offset` from pieces of `unit` bytes each. All sizes are powers of two. */
static nir_value
extract(nir_builder *b, const nir_value *pieces, unsigned unit, unsigned offset, unsigned bytes)
{
   if (offset % unit + bytes > unit) {
      nir_value low = extract(b, pieces, unit, offset, bytes / 2);
      nir_value high = extract(b, pieces, unit, offset + bytes / 2, bytes / 2);
      return nir_pack(b, low, high);
   }
   nir_value piece = pieces[offset / unit];
   if (bytes * 2 == unit && offset % unit == bytes)
      return nir_unpack_high(b, piece);
   return nir_u2u(b, nir_ushr_imm(b, piece, (uint64_t)(offset % unit) * 8), bytes * 8);
}

/* `srcs` has the data in place, if there is any. */
static void
emit_run(vectorizer *v, const run *r, nir_instr instr, nir_value *srcs, nir_value *results)
{
   const group_key *key = &r->group->key;
   nir_value base = {key->base};
   srcs[0] = nir_rebuild_map(&v->r, (nir_value){key->handle});
   srcs[nir_address_src(instr.op)] =
      key->base ? nir_rebuild_map(&v->r, base) : nir_imm_int(v->r.b, 0, 32);

   bool may_wrap =
      r->may_wrap && nir_upper_bound(&v->old, base) > UINT32_MAX - (uint64_t)r->offset - r->bytes;
   instr.flags =
      (uint8_t)(key->op_and_flags >> 16 | (key->base && may_wrap ? NIR_FLAG_SUM_MAY_WRAP : 0));
   v->r.b->shader->had[NIR_ACCESSES_JOINED] |= r->size > 1;
   instr.imm = r->offset;
   instr.aux = r->align_log2;
   if (v->r.lower && v->r.lower(v->r.b, &instr, srcs, results))
      return;
   nir_emit_into(v->r.b, &instr, srcs, results);
}

static void
emit_load(vectorizer *v, const access *a, nir_instr load)
{
   run *r = a->run;
   unsigned unit = unit_bytes(r);
   if (!r->loaded) {
      load.bit_size = (uint8_t)(unit * 8);
      load.num_results = (uint8_t)(r->bytes / unit);
      r->loaded = util_new(v->scratch, nir_value, load.num_results);
      emit_run(v, r, load, (nir_value[2]){0}, r->loaded);
   }

   for (unsigned i = 0; i < a->bytes / a->scalar_bytes; i++) {
      uint32_t result = a->position + a->first_scalar + i;
      if (v->r.uses[result] & ~NIR_USES_KEPT)
         v->r.map[result] = extract(v->r.b, r->loaded, unit,
                                    a->offset - r->offset + i * a->scalar_bytes, a->scalar_bytes);
   }
}

static void
emit_store(vectorizer *v, const run *r, nir_instr store)
{
   nir_builder *b = v->r.b;
   unsigned first_data = nir_address_src(store.op) + 1;
   nir_value pieces[NIR_MAX_RESULTS];
   const access *a = r->highest;
   for (unsigned member = 0; member < r->size; member++, a = a->next) {
      const nir_value *old = nir_srcs(&v->old, nir_rebuild_old(&v->r, a->position)) + first_data;
      for (unsigned at = 0; at < a->bytes; at += r->scalar_bytes) {
         nir_value scalar = nir_rebuild_map(&v->r, old[at / a->scalar_bytes]);
         pieces[(a->offset - r->offset + at) / r->scalar_bytes] =
            extract(b, &scalar, a->scalar_bytes, at % a->scalar_bytes, r->scalar_bytes);
      }
   }

   unsigned unit = unit_bytes(r);
   nir_value srcs[2 + NIR_MAX_RESULTS];
   store.num_srcs = (uint16_t)(first_data + r->bytes / unit);
   for (unsigned i = first_data; i < store.num_srcs; i++)
      srcs[i] = extract(b, pieces, r->scalar_bytes, (i - first_data) * unit, unit);
   emit_run(v, r, store, srcs, &(nir_value){0});
}

void
nir_vectorize_memory(nir_shader *shader, nir_lower_fn *lower, void *data)
{
   vectorizer v = {.old = *shader, .scratch = &shader->job->scratch};
   nir_rebuilder *r = &v.r;
   nir_rebuild_begin(r, shader, 0);
   r->lower = lower;
   r->b->data = data;

   v.access_at = util_new(v.scratch, access *, r->old.instrs.count);
   collect(&v);
   for (uint32_t i = 0; i < v.groups.count; i++)
      cut_into_runs(&v, v.groups.data[i]);
   shorten_crowded_runs(&v);

   for (uint32_t i = 1; i < r->old.instrs.count;) {
      const access *a = v.access_at[i];
      if (!a || r->b->unreachable) {
         i = nir_rebuild_step(r, i);
         continue;
      }
      if (unlikely(r->old.positions.count))
         r->b->position = r->old.positions.data[i];
      const nir_instr *instr = nir_rebuild_old(r, i++);
      if (nir_is_memory_load(instr->op))
         emit_load(&v, a, *instr);
      else if (a->position == a->run->last_position)
         emit_store(&v, a->run, *instr);
   }
   nir_rebuild_end(r);
}
