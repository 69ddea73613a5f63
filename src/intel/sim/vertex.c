/* Vertex fetch, vertex threads and stream output. A vertex is one URB entry throughout: the fetcher
 * writes its elements there, the shader reads them and overwrites them, and later units read the
 * result. It starts with a header (flags, layer, viewport, point size), positions and distances.
 */
#include <inttypes.h>
#include <stdio.h>

#include "intel/sim/draw.h"
#include "intel/sim/message.h"

#define FIRST_HANDLE 0x100
#define MIN_ENTRIES 64
#define URB_CHUNK_KIB 8
#define URB_WRITE 7
#define MAX_PITCH 2048

enum {
   STORE_NOTHING,
   STORE_SOURCE,
   STORE_ZERO,
   STORE_FLOAT_ONE,
   STORE_INTEGER_ONE,
};

static void
prepare_element(intelsim_draw *draw, unsigned index, intelsim_element *element)
{
   intelsim_streamer *s = draw->streamer;
   const uint32_t *state = draw->state->elements[index];
   bool reads = false;
   for (unsigned c = 0; c < 4; c++) {
      element->controls[c] = (uint8_t)sim_bits(state[1], 28 - 4 * c, 3);
      if (element->controls[c] > STORE_INTEGER_ONE)
         intelsim_refuse(s, "vertex element %u has a control that is not simulated", index);
      reads |= element->controls[c] == STORE_SOURCE;
   }
   if (!sim_bits(state[0], 25, 1) || sim_bits(state[0], 15, 1) ||
       state[0] >> 26 >= INTELSIM_VERTEX_BUFFERS)
      intelsim_refuse(s, "vertex element %u is not valid, or is an edge flag", index);
   if (!reads)
      return;

   uint32_t id = sim_bits(state[0], 16, 9), offset = sim_bits(state[0], 0, 12);
   if (!intelsim_find_format(id, &element->format) || element->format.format.encoding != SIM_PLAIN)
      intelsim_refuse(s, "vertex element %u has format 0x%x, which is not simulated", index, id);
   const uint32_t *buffer = draw->state->vertex_buffers[state[0] >> 26];
   element->pitch = sim_bits(buffer[0], 0, 12);
   element->per_instance = draw->state->instancing[index].enabled;
   element->step = draw->state->instancing[index].step;
   if (element->pitch > MAX_PITCH)
      intelsim_refuse(s, "a vertex buffer has a pitch above %u", MAX_PITCH);
   if (!sim_bits(buffer[0], 13, 1) && buffer[3] > offset) {
      element->size = buffer[3] - offset;
      element->data = intelsim_find_range(s, intelsim_qword(&buffer[1]) + offset, &element->size);
   }
}

static unsigned
read_entry_size(intelsim_draw *draw)
{
   intelsim_streamer *s = draw->streamer;
   uint32_t urb = intelsim_require_packet(s, PACKET_URB_VS)[1];
   uint32_t constants = draw->state->packets[PACKET_PS_CONSTANT_SPACE][1];
   unsigned entries = sim_bits(urb, 0, 16), rows = sim_bits(urb, 16, 9) + 1;
   if (entries < MIN_ENTRIES || (rows < 9 && entries % 8) || 16 * rows > MAX_ENTRY_DWORDS)
      intelsim_refuse(s, "the URB cannot have %u vertices of %u bytes", entries, 64 * rows);
   if ((urb >> 25) * URB_CHUNK_KIB < sim_bits(constants, 16, 5) + sim_bits(constants, 0, 6))
      intelsim_refuse(s, "the URB's vertices overlap its constants");
   return 16 * rows;
}

static void
prepare_shader(intelsim_draw *draw, const uint32_t *shader)
{
   intelsim_vertex_stage *stage = &draw->vertex;
   stage->launch = intelsim_stage_launch(draw, STAGE_VERTEX);
   stage->launch.entry = shader[1] & ~63u;
   intelsim_load_constants(draw, STAGE_VERTEX, &stage->pushed);
   stage->first_register = sim_bits(shader[6], 20, 5);
   stage->read_start = 8 * sim_bits(shader[6], 4, 6);
   stage->read_dwords = 8 * sim_bits(shader[6], 11, 6);
   if (!sim_bits(shader[7], 2, 1))
      intelsim_refuse(draw->streamer, "a vertex shader needs SIMD8 dispatch");
   if (stage->first_register < 2 ||
       stage->first_register + stage->pushed.registers + stage->read_dwords > GRF_COUNT)
      intelsim_refuse(draw->streamer, "a vertex thread's payload does not fit its registers");
}

void
intelsim_prepare_vertices(intelsim_draw *draw)
{
   intelsim_streamer *s = draw->streamer;
   intelsim_vertex_stage *stage = &draw->vertex;
   stage->entry_dwords = read_entry_size(draw);
   stage->element_count = draw->state->element_count;
   bool packs = sim_bits(draw->state->packets[PACKET_VF][0], 9, 1);
   if (!stage->element_count || (!packs && 4 * stage->element_count > stage->entry_dwords))
      intelsim_refuse(s, "needs from one vertex element to as many as a URB entry holds");
   for (unsigned i = 0; i < stage->element_count; i++)
      prepare_element(draw, i, &stage->elements[i]);
   intelsim_require_packet(s, PACKET_VF_SGVS);

   const uint32_t *shader = intelsim_require_packet(s, PACKET_VS);
   stage->runs_shader = shader[7] & 1;
   if (stage->runs_shader)
      prepare_shader(draw, shader);
   else
      stage->launch = intelsim_new_launch(s, STAGE_VERTEX);

   const sim_assembly *assembly = &draw->shared.assembly;
   stage->streams_out = intelsim_require_packet(s, PACKET_STREAMOUT)[1] >> 31;
   if (stage->streams_out && (assembly->topology != SIM_POINTS || assembly->index_size))
      intelsim_refuse(s, "stream output is simulated only for points without indices");
}

/* An element that is not wholly inside its buffer reads as zero. */
static void
fetch_element(const intelsim_element *element, uint32_t index, uint32_t *out)
{
   const sim_format *format = &element->format.format;
   uint32_t raw[4] = {0}, components[SIM_SWIZZLE_ONE + 1] = {0};
   uint64_t offset = (uint64_t)index * element->pitch;
   if (element->data && offset + format->size <= element->size) {
      memcpy(raw, element->data + offset, format->size);
      sim_format_unpack(format, raw, components);
      components[SIM_SWIZZLE_ONE] = sim_format_one(format);
   }
   for (unsigned c = 0; c < 4; c++) {
      const uint32_t values[] = {
         [STORE_NOTHING] = POISON_REGISTER,
         [STORE_SOURCE] = components[element->format.order[c]],
         [STORE_FLOAT_ONE] = util_float_bits(1),
         [STORE_INTEGER_ONE] = 1,
      };
      out[c] = values[element->controls[c]];
   }
}

/* A half of a dword says whether the value is wanted, and in which element and component. */
static void
insert_generated(uint32_t *entry, uint32_t half, uint32_t value)
{
   if (sim_bits(half, 15, 1))
      entry[4 * sim_bits(half, 0, 6) + sim_bits(half, 13, 2)] = value;
}

static void
pack_components(const intelsim_draw *draw, uint32_t *entry)
{
   const uint32_t *enables = &draw->state->packets[PACKET_VF_PACKING][1];
   for (unsigned i = 0, kept = 0; i < 4 * draw->vertex.element_count; i++) {
      if (i >= 4 * MAX_ATTRIBUTES || sim_bits(enables[i / 32], i % 32, 1))
         entry[kept++] = entry[i];
   }
}

/* The ids count from zero, whatever the draw's first vertex and instance are. */
static void
fetch_vertex(const intelsim_draw *draw, uint32_t vertex, uint32_t instance, uint32_t *entry)
{
   const intelsim_vertex_stage *stage = &draw->vertex;
   unsigned poisoned = MAX2(stage->entry_dwords, draw->shared.varying_count);
   for (unsigned i = 0; i < MAX2(poisoned, stage->read_start + stage->read_dwords); i++)
      entry[i % MAX_ENTRY_DWORDS] = POISON_REGISTER;
   for (size_t i = 0; i < stage->element_count; i++) {
      const intelsim_element *element = &stage->elements[i];
      uint32_t steps = element->step ? instance / element->step : 0;
      fetch_element(element, element->per_instance ? draw->first_instance + steps : vertex,
                    &entry[4 * i]);
   }

   const uint32_t *ids = draw->state->packets[PACKET_VF_SGVS];
   const uint32_t *extra = draw->state->packets[PACKET_VF_SGVS_2];
   uint32_t base = draw->shared.assembly.base_vertex;
   insert_generated(entry, ids[1], vertex - base);
   insert_generated(entry, ids[1] >> 16, instance);
   insert_generated(entry, extra[1], sim_bits(extra[1], 12, 1) ? base : draw->extended[0]);
   insert_generated(entry, extra[1] >> 16,
                    sim_bits(extra[1], 28, 1) ? draw->first_instance : draw->extended[1]);
   insert_generated(entry, extra[2], draw->extended[2]);
   if (sim_bits(draw->state->packets[PACKET_VF][0], 9, 1))
      pack_components(draw, entry);
}

static bool
run_shader(const intelsim_vertex_stage *stage, eu_group *group, unsigned count)
{
   eu_thread *thread = intelsim_start_thread(group, 0, (uint32_t)util_mask(count));
   uint8_t *constants = eu_register(thread, stage->first_register);
   uint8_t *inputs = constants + (size_t)stage->pushed.registers * REG_SIZE;
   memcpy(constants, stage->pushed.data, (size_t)(inputs - constants));
   for (unsigned channel = 0; channel < count; channel++) {
      const uint32_t *entry = group->vertices->entries[channel];
      eu_set_dword(eu_register(thread, 1), channel, FIRST_HANDLE + channel);
      for (size_t i = 0; i < stage->read_dwords; i++) {
         eu_set_dword(inputs, VERTEX_CHANNELS * i + channel,
                      entry[(stage->read_start + i) % MAX_ENTRY_DWORDS]);
      }
   }
   return intelsim_run_group(group);
}

void
intelsim_write_urb(eu_message *m)
{
   const uint32_t masks_or_offsets = 1u << 15 | 1u << 17;
   eu_group *group = m->thread->group;
   if (group->launch.stage != STAGE_VERTEX || sim_bits(m->descriptor, 0, 4) != URB_WRITE ||
       (m->descriptor & masks_or_offsets))
      intelsim_fault(m->thread, "URB message 0x%08x is not simulated in this stage", m->descriptor);

   unsigned start = 4 * sim_bits(m->descriptor, 4, 11), count = MIN2(MAX2(m->length - 1, 1), 8);
   intelsim_expect_lengths(m, 1 + count, 0);
   if (start + count > group->launch.draw->vertex.entry_dwords) {
      intelsim_fault(m->thread, "writes beyond the %u dwords of its URB entry",
                     group->launch.draw->vertex.entry_dwords);
   }
   FOR_CHANNELS(channel, m->enabled)
   {
      if (channel >= VERTEX_CHANNELS || eu_payload(m, 0)[channel] != FIRST_HANDLE + channel)
         intelsim_fault(m->thread, "channel %u does not send its URB handle", (unsigned)channel);
      for (unsigned i = 0; i < count; i++)
         group->vertices->entries[channel][start + i] = eu_payload(m, 1 + i)[channel];
   }
}

/* A vertex that does not fit a buffer is dropped from it. */
static bool
stream_to_buffer(const intelsim_draw *draw, eu_group *group, unsigned slot, const uint32_t *entry)
{
   const intelsim_3d_state *state = draw->state;
   const uint32_t *buffer = state->packets[PACKET_SO_BUFFER_0 + slot];
   uint32_t *offset = &draw->streamer->state->registers[INTELSIM_STREAM_OFFSETS / 4 + slot];
   uint32_t pitch = sim_bits(state->packets[PACKET_STREAMOUT][3 + slot / 2], slot % 2 * 16, 12);
   if (!(buffer[1] >> 31) || !pitch || (uint64_t)*offset + pitch > (buffer[4] + UINT64_C(1)) * 4)
      return true;

   const char *why;
   uint64_t address = sim_address(intelsim_qword(&buffer[2])) + *offset;
   const sim_mapping *mapping = sim_vm_find(draw->streamer->vm, address, SIM_READ, &why);
   if (!mapping || address + pitch > mapping->address + mapping->size) {
      snprintf(group->fault, sizeof(group->fault),
               "stream output to 0x%" PRIx64 " is in no buffer that the submission lists", address);
      return false;
   }
   for (unsigned i = 0, at = 0; i < state->declaration_count; i++) {
      uint32_t declaration = state->declarations[i];
      FOR_CHANNELS(c, sim_bits(declaration, 12, 2) == slot ? declaration & 15 : 0)
      {
         if (!sim_bits(declaration, 11, 1) && at < pitch / 4) {
            eu_set_dword(mapping->data + (address - mapping->address), at,
                         entry[(size_t)4 * sim_bits(declaration, 4, 6) + c]);
         }
         at++;
      }
   }
   *offset += pitch;
   return true;
}

static void
hand_over(const intelsim_draw *draw, const uint32_t *entry, sim_vertex *vertex)
{
   const uint32_t *replication = draw->state->packets[PACKET_REPLICATION];
   bool zero_layer = sim_bits(draw->state->packets[PACKET_CLIP][3], 5, 1);
   unsigned word = draw->replica / 8, shift = draw->replica % 8 * 4;
   vertex->layer = (zero_layer ? 0 : entry[1] & 0x7ff) + sim_bits(replication[4 + word], shift, 4);
   vertex->viewport = entry[2] + sim_bits(replication[2 + word], shift, 4);
   vertex->point_size = util_bits_float(entry[3]);
   memcpy(vertex->position, &entry[4 + 4 * draw->replica], sizeof(vertex->position));
   memcpy(vertex->distances, &entry[4 + 4 * draw->positions], sizeof(vertex->distances));
   memcpy(vertex->varyings, entry, draw->shared.varying_count * sizeof(uint32_t));
}

bool
intelsim_shade_vertices(void *context, const sim_vertex_batch *batch)
{
   const intelsim_draw *draw = context;
   const intelsim_vertex_stage *stage = &draw->vertex;
   eu_group *group = intelsim_begin_group(draw->streamer->engine, 0, &stage->launch);
   if (!group)
      return false;

   intelsim_vertices vertices;
   group->vertices = &vertices;
   group->has_turn = true; /* vertex threads run one at a time */
   group->id[0] = batch->indices[0];
   group->id[1] = batch->instance;
   for (unsigned i = 0; i < batch->count; i++)
      fetch_vertex(draw, batch->indices[i], batch->instance, vertices.entries[i]);
   bool ok = !stage->runs_shader || run_shader(stage, group, batch->count);
   group->vertices = NULL;

   for (unsigned i = 0; ok && i < batch->count; i++) {
      for (unsigned slot = 0; ok && stage->streams_out && slot < 4; slot++)
         ok = stream_to_buffer(draw, group, slot, vertices.entries[i]);
      hand_over(draw, vertices.entries[i], batch->out[i]);
   }
   return ok;
}
