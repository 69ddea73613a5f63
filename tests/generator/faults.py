"""Mistakes to put into a copy of the compiler, to show that the tests notice them."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Fault:
    name: str
    path: str  # under src/
    right: str  # occurs once in the file
    wrong: str
    # A test program under tests/ and the test that must fail; with none, the generator must.
    unit_test: tuple[str, str] | None = None
    drawn_on: str | None = None  # the target whose pipelines must fail, in place of compute shaders


FAULTS = [
    Fault("a register count that misses split ranges", "compiler/mir/mir_assigner.h",
          "file->high_water = MAX2(",
          "if (!temp->is_defined) file->high_water = MAX2("),
    Fault("spill slots reused within a loop", "compiler/mir/mir_slots.c",
          "MAX2(it->end, s->loops.data[low].end)", "it->end"),
    Fault("dataflow that ignores loops' back edges", "compiler/mir/mir_dataflow.c",
          "s->next = MIN2(s->next, block.index);", ""),
    Fault("a scalar swap that loses a register", "amd/compiler/amd_lower_copies.c",
          "emit_move(l, b, temp);", "emit_move(l, b, a);"),
    Fault("a paired move of a constant with the wrong high word", "amd/compiler/amd_lower_copies.c",
          " && constant_word(high) == (value < 0 ? UINT32_MAX : 0)", ""),
    Fault("a mask trusted after exec has changed", "compiler/mir/mir.h",
          "def->mask_epoch != mask_epoch", "false"),
    Fault("a break that loses its lanes in an outer block", "amd/compiler/amd_select_flow.c",
          "frame->escapes |= s->flow->escapes[s->current.id];", ""),
    Fault("a wait that lets one load too many go on", "amd/compiler/amd_waits.c",
          "MIN2(t->issued[q] - ticket, OLDEST)", "MIN2(t->issued[q] - ticket + 1, OLDEST)"),
    Fault("a 64-bit scalar subtraction without its borrow", "amd/compiler/amd_select_int64.c",
          "AMD_OP_S_SUBB_U32", "AMD_OP_S_SUB_U32"),
    Fault("a signed field selected as unsigned", "amd/compiler/amd_values.c",
          "instr->op == NIR_OP_ISHR || instr->op == NIR_OP_IBFE", "instr->op == NIR_OP_IBFE"),
    Fault("an absolute value lost under a negation", "amd/compiler/amd_values.c",
          "abs = true;", "abs = !neg;"),
    Fault("a comparison moved into exec without its inversion", "amd/compiler/amd_optimize_masks.c",
          "invert ? amd_op_infos[compare->op].inverse : compare->op", "compare->op"),

    Fault("graphics: helper lanes store", "amd/compiler/amd_nir_lower.c",
          "has_helpers |= shader->has_op[op] && nir_op_has(op, NIR_PROP_HELPERS);", "",
          drawn_on="gfx1030"),
    Fault("graphics: helper lanes stop inside control flow", "amd/compiler/amd_select_fragment.c",
          "i >= top_level_from ? i : 0", "i", drawn_on="gfx1030"),
    Fault("graphics: dead lanes write to images and addresses",
          "intel/compiler/intel_select_memory.c",
          "send->space == INTEL_SPACE_SCRATCH)\n      return;",
          "send->space != INTEL_SPACE_BUFFER)\n      return;", drawn_on="tgl"),
    Fault("graphics: a terminated lane keeps its pixel", "compiler/nir/nir_lower_terminate.c",
          "nir_demote(r.b, condition);", "", drawn_on="dg2"),
    Fault("graphics: a varying shares with one that is interpolated otherwise",
          "compiler/nir/nir_link.c", "kinds[i] == kind", "kinds[i] != KIND_UNREAD",
          drawn_on="gfx1030"),
    Fault("graphics: a non-uniform sample loses its bias", "compiler/nir/nir_lower_non_uniform.c",
          "nir_fexp2(b, bias)", "nir_imm_float(b, 1.0, 32)", drawn_on="tgl"),
    Fault("graphics: 16 flat bits lose their sign", "compiler/nir/nir_stage_io.h",
          "nir_i2i(b, half, 32)", "nir_u2u(b, half, 32)", drawn_on="g13"),

    Fault("design: the register count is taken from definitions", "compiler/mir/mir_assigner.h",
          "file->high_water = MAX2(",
          "if (!temp->is_defined) file->high_water = MAX2(",
          ("mir/test_mir", "assign.the_high_water_mark_includes")),
    Fault("design: a phi's source stays a register", "compiler/nir/nir_lower_phis_to_regs.c",
          "if (nir_rebuild_keeps_phi(r, construct, phi))\n         nir_store_reg(",
          "const nir_instr *source = nir_def(r->b, r->args.data[arg]);\n"
          "if (source->op == NIR_OP_LOAD_REG)\n"
          "r->args.data[arg] = nir_load_reg(r->b, (nir_reg){source->imm});\n"
          "if (nir_rebuild_keeps_phi(r, construct, phi)) nir_store_reg(",
          ("nir/test_nir", "ssa.merges_can_be_lowered_in_any_order")),
    Fault("design: an edge is followed by its place in the list", "compiler/mir/mir_dataflow.c",
          "mir_block_id succ = succs->data[i];",
          "mir_block_id succ = succs->data[i];\n"
          "const mir_block_vec *preds = &mir_get_block(s->shader, succ)->preds[graph];\n"
          "for (uint32_t k = 0; preds->count > 1 && k < preds->count; k++)\n"
          "if (preds->data[k].index == id.index) transfer(s, (mir_block_id){k}, state);",
          ("mir/test_mir", "dataflow.merges_the_real_predecessors")),
    Fault("design: a read of exec is combined past a write to it", "compiler/mir/mir.h",
          "def->mask_epoch != mask_epoch", "false",
          ("amd/test_amd_select", "select.a_ballot_masks_a_comparison_from_before")),
    Fault("design: a send's sources are overwritten while it is lowered",
          "intel/compiler/intel_send_hdc.c",
          "intel_add_parts(addresses, send->address, send->num_addresses);",
          "const intel_arg *address = send->address;\n"
          "((intel_memory_send *)send)->address[0] = m.surface.base;\n"
          "intel_add_parts(addresses, address, send->num_addresses);",
          ("intel/test_intel_machine_code", "sends.a_store_keeps")),
]
