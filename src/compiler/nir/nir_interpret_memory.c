/* The interpreter's registers, arrays, descriptors and memory. */
#include "compiler/nir/nir_interpret_state.h"

/* Where one lane's access starts. It may be outside the memory. */
typedef struct place {
   uint8_t *memory;
   uint64_t size, offset;
   unsigned num_srcs; /* that it took */
} place;

static const nir_dispatch_buffer *
buffer_of(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   uint64_t handle = nir_interpret_source(in, instr, 0)[lane];
   if (handle >= in->dispatch->num_buffers)
      nir_interpret_fail(in, "no buffer is bound there");
   return &in->dispatch->buffers[handle];
}

static place
locate_global(const nir_interpreter *in, uint64_t address)
{
   for (uint32_t i = 0; i < in->dispatch->num_buffers; i++) {
      const nir_dispatch_buffer *buffer = &in->dispatch->buffers[i];
      if (buffer->address && address - buffer->address < buffer->size)
         return (place){buffer->data, buffer->size, address - buffer->address, 1};
   }
   uint64_t offset = address - in->root.num_workgroups_address;
   if (offset < sizeof(in->dispatch->num_workgroups))
      return (place){(uint8_t *)in->dispatch->num_workgroups, sizeof(in->dispatch->num_workgroups),
                     offset, 1};
   nir_interpret_fail(in, "the address is in no buffer");
}

/* Leaves the offset zero. */
static place
find_memory(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   const nir_shader *shader = in->shader;
   switch (instr->op) {
   case NIR_OP_LOAD_BUFFER:
   case NIR_OP_STORE_BUFFER:
   case NIR_OP_ATOMIC_BUFFER: {
      const nir_dispatch_buffer *buffer = buffer_of(in, instr, lane);
      return (place){buffer->data, buffer->size, 0, 2};
   }
   case NIR_OP_LOAD_SCRATCH:
   case NIR_OP_STORE_SCRATCH: {
      uint32_t size = shader->info.scratch_size;
      return (place){in->subgroup->scratch + lane * size, size, 0, 1};
   }
   case NIR_OP_LOAD_CONSTANT:
      return (place){shader->constant_data.data, shader->constant_data.count, 0, 1};
   case NIR_OP_LOAD_ROOT: return (place){(uint8_t *)&in->root, sizeof(in->root), 0, 1};
   default: return (place){in->shared, shader->info.shared_size, 0, 1};
   }
}

static place
locate(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   if (instr->op == NIR_OP_LOAD_GLOBAL || instr->op == NIR_OP_STORE_GLOBAL ||
       instr->op == NIR_OP_ATOMIC_GLOBAL)
      return locate_global(in, nir_interpret_source(in, instr, 0)[lane] + instr->imm);

   place at = find_memory(in, instr, lane);
   at.offset = nir_interpret_source(in, instr, at.num_srcs - 1)[lane] + instr->imm;
   if (instr->flags & NIR_FLAG_SUM_MAY_WRAP)
      at.offset &= UINT32_MAX;
   return at;
}

static void
check_alignment(const nir_interpreter *in, place at, unsigned log2_alignment)
{
   if (at.offset & util_mask(log2_alignment))
      nir_interpret_fail(in, "the access is less aligned than it claims");
}

/* Passes may hoist a load above the test that guards it, so one out of bounds is no error. */
static uint64_t
read_scalar(place at, unsigned index, unsigned bytes)
{
   uint64_t offset = at.offset + (uint64_t)index * bytes, value = 0;
   if (offset + bytes <= at.size)
      memcpy(&value, at.memory + offset, bytes);
   return value;
}

static void
write_scalar(const nir_interpreter *in, place at, unsigned index, unsigned bytes, uint64_t value)
{
   uint64_t offset = at.offset + (uint64_t)index * bytes;
   if (offset + bytes > at.size)
      nir_interpret_fail(in, "the write is out of bounds");
   memcpy(at.memory + offset, &value, bytes);
}

static void
load(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   place at = locate(in, instr, lane);
   check_alignment(in, at, instr->aux);
   for (unsigned i = 0; i < instr->num_results; i++)
      nir_interpret_result(in, i)[lane] = read_scalar(at, i, instr->bit_size / 8);
}

static void
store(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   place at = locate(in, instr, lane);
   check_alignment(in, at, instr->aux);
   unsigned bits = nir_instr_of(in->shader, nir_srcs(in->shader, instr)[at.num_srcs])->bit_size;
   for (unsigned i = at.num_srcs; i < instr->num_srcs; i++)
      write_scalar(in, at, i - at.num_srcs, bits / 8, nir_interpret_source(in, instr, i)[lane]);
}

uint64_t
nir_interpret_atomic(const nir_interpreter *in, const nir_instr *instr, unsigned data,
                     uint64_t lane, uint64_t old)
{
   static const nir_op combine[] = {
      [NIR_ATOMIC_ADD] = NIR_OP_IADD,  [NIR_ATOMIC_IMIN] = NIR_OP_IMIN,
      [NIR_ATOMIC_UMIN] = NIR_OP_UMIN, [NIR_ATOMIC_IMAX] = NIR_OP_IMAX,
      [NIR_ATOMIC_UMAX] = NIR_OP_UMAX, [NIR_ATOMIC_AND] = NIR_OP_IAND,
      [NIR_ATOMIC_OR] = NIR_OP_IOR,    [NIR_ATOMIC_XOR] = NIR_OP_IXOR,
   };
   uint64_t value = nir_interpret_source(in, instr, data)[lane];
   if (instr->aux < ARRAY_SIZE(combine))
      return nir_eval(combine[instr->aux], instr->bit_size, instr->bit_size,
                      (uint64_t[3]){old, value});
   bool differs = instr->aux == NIR_ATOMIC_COMPARE_EXCHANGE &&
                  old != nir_interpret_source(in, instr, data + 1)[lane];
   return differs ? old : value;
}

static void
atomic(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   place at = locate(in, instr, lane);
   unsigned bytes = instr->bit_size / 8;
   check_alignment(in, at, util_log2(bytes));

   uint64_t old = read_scalar(at, 0, bytes);
   write_scalar(in, at, 0, bytes, nir_interpret_atomic(in, instr, at.num_srcs, lane, old));
   nir_interpret_result(in, 0)[lane] = old;
}

static void
access_reg(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   uint64_t *reg = &in->subgroup->regs[(size_t)instr->imm * in->width + lane];
   if (instr->op == NIR_OP_LOAD_REG)
      nir_interpret_result(in, 0)[lane] = *reg & util_mask(instr->bit_size);
   else
      *reg = nir_interpret_source(in, instr, 0)[lane];
}

static void
access_var(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   const nir_var_info *var = &in->shader->vars.data[instr->imm];
   uint64_t index = nir_interpret_source(in, instr, 0)[lane];
   uint64_t element = (in->first_elements[instr->imm] + index) * in->width + lane;
   if (instr->op == NIR_OP_STORE_VAR) {
      if (index >= var->length)
         nir_interpret_fail(in, "the write is out of bounds");
      in->subgroup->elements[element] = nir_interpret_source(in, instr, 1)[lane];
      return;
   }

   uint64_t value = index >= var->length ? NIR_UNDEFINED_BITS
                    : var->constants     ? var->constants[index]
                                         : in->subgroup->elements[element];
   nir_interpret_result(in, 0)[lane] = value & util_mask(instr->bit_size);
}

/* For a dynamic buffer, its offset in the root table. 0 if the layout has no such binding. */
static uint64_t
descriptor_address(const nir_interpreter *in, const nir_dispatch_buffer *buffer)
{
   if (!in->dispatch->layout)
      nir_interpret_fail(in, "descriptors need a layout");

   const shader_set_layout *set = &in->dispatch->layout->sets[buffer->set];
   for (uint32_t i = 0; i < set->num_bindings; i++) {
      const shader_binding *binding = &set->bindings[i];
      if (binding->binding != buffer->binding)
         continue;
      uint64_t start = binding->dynamic
                          ? offsetof(shader_root, dynamic_buffers) +
                               set->first_dynamic_buffer * sizeof(in->root.dynamic_buffers[0])
                          : in->root.set_addresses[buffer->set];
      return start + binding->offset + (uint64_t)buffer->element * binding->stride;
   }
   return 0;
}

static bool
names_buffer(const nir_interpreter *in, const nir_instr *instr, uint64_t lane,
             const nir_dispatch_buffer *buffer)
{
   uint64_t first = nir_interpret_source(in, instr, 0)[lane];
   uint64_t second = nir_interpret_source(in, instr, 1)[lane];
   if (instr->op != NIR_OP_RESOURCE)
      return descriptor_address(in, buffer) == first + second + instr->imm;

   const nir_resource_info *resource = &in->shader->resources.data[instr->imm];
   return buffer->set == resource->set && buffer->binding == resource->binding &&
          buffer->element == first;
}

static uint32_t
find_image(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   const nir_resource_info *resource = &in->shader->resources.data[instr->imm];
   for (uint32_t i = 0; i < in->dispatch->num_images; i++) {
      const nir_dispatch_image *image = &in->dispatch->images[i];
      if (image->set == resource->set && image->binding == resource->binding &&
          image->element == nir_interpret_source(in, instr, 0)[lane])
         return i;
   }
   return in->dispatch->num_images;
}

/* An unbound descriptor is an error only once it is used. */
static void
find_handle(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   uint32_t handle = 0;
   while (handle < in->dispatch->num_buffers &&
          !names_buffer(in, instr, lane, &in->dispatch->buffers[handle]))
      handle++;
   if (handle == in->dispatch->num_buffers)
      handle +=
         instr->op == NIR_OP_RESOURCE ? find_image(in, instr, lane) : in->dispatch->num_images;
   nir_interpret_result(in, 0)[lane] = handle;
}

static void
buffer_size(nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   nir_interpret_result(in, 0)[lane] = buffer_of(in, instr, lane)->size;
}

bool
nir_interpret_memory(nir_interpreter *in, const nir_instr *instr)
{
   void (*run)(nir_interpreter *, const nir_instr *, uint64_t);
   switch (instr->op) {
   case NIR_OP_LOAD_REG:
   case NIR_OP_STORE_REG: run = access_reg; break;
   case NIR_OP_LOAD_VAR:
   case NIR_OP_STORE_VAR: run = access_var; break;
   case NIR_OP_RESOURCE:
   case NIR_OP_LOAD_DESCRIPTOR:
   case NIR_OP_ROOT_DESCRIPTOR: run = find_handle; break;
   case NIR_OP_BUFFER_SIZE: run = buffer_size; break;
   case NIR_OP_LOAD_BUFFER:
   case NIR_OP_LOAD_GLOBAL:
   case NIR_OP_LOAD_SHARED:
   case NIR_OP_LOAD_SCRATCH:
   case NIR_OP_LOAD_CONSTANT:
   case NIR_OP_LOAD_ROOT: run = load; break;
   case NIR_OP_STORE_BUFFER:
   case NIR_OP_STORE_GLOBAL:
   case NIR_OP_STORE_SHARED:
   case NIR_OP_STORE_SCRATCH: run = store; break;
   case NIR_OP_ATOMIC_BUFFER:
   case NIR_OP_ATOMIC_GLOBAL:
   case NIR_OP_ATOMIC_SHARED: run = atomic; break;
   default: return false;
   }

   NIR_FOR_EACH_LANE (lane, nir_interpret_running(in, instr))
      run(in, instr, lane);
   return true;
}
