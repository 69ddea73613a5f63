/* The lowering of logical sends: each operand must reach its place in a payload, and the logical
 * send must be left as it was. An operand is a payload register, and is known by its number.
 */
#include "compiler/nir/nir.h"
#include "harness/test.h"
#include "intel/compiler/intel_send.h"

static intel_program *
new_program(intel_gen gen)
{
   static const nir_options options = {0};
   static const compiler_backend_input input = {0};
   nir_shader *shader = nir_shader_create(test_job(), SHADER_STAGE_FRAGMENT, &options);
   intel_program *p = intel_program_create(shader, &input, gen, 16);
   p->block = mir_add_block(p->mir, 0);
   return p;
}

static intel_arg
operand(unsigned number)
{
   return intel_payload_lanes(number);
}

/* Follows one unit of a temp back through collects and moves. */
static unsigned
origin(const intel_program *p, mir_operand temp, unsigned unit)
{
   for (;;) {
      mir_instr *def = mir_look_through(p->mir, temp, 0);
      if (!def || (def->op != MIR_OP_COLLECT && def->op != INTEL_OP_MOV))
         return 0;
      if (def->op == INTEL_OP_MOV && !def->num_srcs)
         return p->templates.data[def->imm[0]].src[0].value / INTEL_GRF_BYTES;
      temp = mir_srcs(def)[temp.offset + unit];
      unit = 0;
   }
}

/* The operands in the only send's per-lane payloads, each of which ends in a semicolon. */
static const char *
payloads(const intel_program *p)
{
   util_text text = util_text_create(&test_job()->arena);
   const mir_instr_vec *instrs = &mir_get_block(p->mir, p->block)->instrs;
   for (uint32_t i = 0; i < instrs->count; i++) {
      mir_instr *send = instrs->data[i];
      bool is_send = send->op == INTEL_OP_SEND || send->op == INTEL_OP_SENDC;
      for (unsigned k = 0; is_send && k < send->num_srcs; k++) {
         mir_operand payload = mir_srcs(send)[k];
         for (unsigned unit = 0; unit < payload.size; unit++)
            util_text_printf(&text, "%u%s", origin(p, payload, unit),
                             unit + 1 < payload.size ? " " : ";");
      }
   }
   return util_text_string(&text);
}

static void
expect_memory(const intel_memory_send *send, const char *expected)
{
   for (intel_gen gen = INTEL_TGL; gen <= INTEL_DG2; gen++) {
      intel_program *p = new_program(gen);
      intel_memory_send given = *send;
      intel_arg results[4];
      intel_lower_memory(p, &given, results);
      EXPECT_STRING(payloads(p), expected);
      for (unsigned i = 0; i < ARRAY_SIZE(given.data); i++) {
         EXPECT(given.address[i].reg.value == send->address[i].reg.value);
         EXPECT(given.data[i].reg.value == send->data[i].reg.value);
      }
   }
}

TEST(sends, a_store_keeps_its_address_and_data_apart)
{
   expect_memory(&(intel_memory_send){.op = INTEL_MEMORY_STORE,
                                      .bytes = 4,
                                      .surface = {intel_payload_word(1, 0, INTEL_TYPE_UD)},
                                      .address = {operand(10)},
                                      .num_addresses = 1,
                                      .data = {operand(20), operand(22), operand(24)},
                                      .num_data = 3},
                 "10;20 22 24;");
}

TEST(sends, one_value_may_fill_every_operand)
{
   expect_memory(&(intel_memory_send){.op = INTEL_MEMORY_ATOMIC,
                                      .atomic = NIR_ATOMIC_COMPARE_EXCHANGE,
                                      .space = INTEL_SPACE_SHARED,
                                      .bytes = 4,
                                      .address = {operand(10)},
                                      .num_addresses = 1,
                                      .data = {operand(10), operand(10)},
                                      .num_data = 2,
                                      .num_results = 1},
                 "10;10 10;");
}

TEST(sends, a_sample_is_rearranged_and_its_results_may_replace_its_coordinates)
{
   intel_program *p = new_program(INTEL_TGL);
   intel_sampler_send send = {.op = INTEL_SAMPLE_LOD,
                              .header = intel_payload_grf(1),
                              .coords = {operand(10), operand(12)},
                              .num_coords = 2,
                              .lod = operand(20),
                              .compare = operand(30),
                              .num_results = 4};
   intel_lower_sampler(p, &send, send.coords);
   EXPECT_STRING(payloads(p), "30 20 10 12;");
}

TEST(sends, a_target_write_has_the_first_alpha_before_its_colour)
{
   intel_program *p = new_program(INTEL_DG2);
   intel_target_send send = {.color = {operand(10), operand(12), operand(14), operand(16)},
                             .first_alpha = operand(20),
                             .depth = operand(30)};
   intel_lower_target_write(p, &send);
   EXPECT_STRING(payloads(p), "20 10 12 14 16 30;");
}
