"""Each of the simulator's checks, with code that breaks the rule and code that just keeps it."""

from machine import (DATA, END, READ_ONLY_DATA, SCRATCH, UNLISTED, UNMAPPED, MachineTest,
                     dispatch)

LOAD = "buffer_load_dword v{}, off, s[0:3], 0;"
LDS_READ = "v_mov_b32 v9, 0; ds_read_b32 v1, v9; ds_read_b32 v2, v9;"
SET_SCRATCH = (f"s_add_u32 s6, {SCRATCH}, s5; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6;"
               "s_setreg_imm32_b32 hwreg(HW_REG_FLAT_SCR_HI), 0; v_mov_b32 v1, 0;")


def at(address):
    return f"s_mov_b32 s6, {address}; s_mov_b32 s7, 0; v_mov_b32 v1, 0;"


class Checks(MachineTest):
    def expect_rule(self, message, template, bad, good, **state):
        self.expect_fault(message, template.replace("@", str(bad)), **state)
        self.run_code(template.replace("@", str(good)), **state)

    def test_message_names_the_place_and_the_bytes(self):
        self.expect_fault(r"shader 0x10000000\+0x8, workgroup \(0,0,0\), wave 0: v_mov_b32 "
                          r"\[0x01,0x03,0x04,0x7e\] reads v1 while the load at \+0x0 is in flight: "
                          r"needs vmcnt\(0\)", LOAD.format(1) + "v_mov_b32 v2, v1")

    def test_vector_loads_retire_in_order(self):
        self.expect_rule(r"reads v1 .*vmcnt\(1\)", LOAD.format(1) + LOAD.format(2) +
                         "s_waitcnt vmcnt(@); v_mov_b32 v3, v1", 2, 1)

    def test_stores_do_not_count_as_loads(self):
        self.expect_rule("reads v1", LOAD.format(1) + "buffer_store_dword v0, off, s[0:3], 0;"
                         "s_waitcnt vmcnt(@); v_mov_b32 v3, v1", 1, 0)

    def test_returning_atomics_count_as_loads(self):
        self.expect_rule("reads v0", "buffer_atomic_add v0, off, s[0:3], 0 @; v_mov_b32 v1, v0",
                         "glc", "")

    def test_only_a_load_of_the_same_kind_may_overwrite_a_load(self):
        self.expect_rule("overwrites v1", LOAD.format(1) + "@", "v_mov_b32 v1, 0", LOAD.format(1))
        self.expect_fault("overwrites v1 .*vmcnt", LOAD.format(1) + LDS_READ)

    def test_other_lanes_may_use_a_register_in_flight(self):
        template = "s_mov_b32 exec_lo, 1;" + LOAD.format(1)
        self.expect_rule("overwrites v1", template + "s_mov_b32 exec_lo, @; v_mov_b32 v1, 0", 3, 2)
        self.expect_rule("reads v1", template + "v_readlane_b32 s6, v1, @", 0, 1)

    def test_a_full_counter_retires_the_oldest_load(self):
        self.expect_rule("reads v1", LOAD.format(1) + ".rept @;" + LOAD.format(2) +
                         ".endr; v_mov_b32 v3, v1", 62, 63)

    def test_lds_retires_in_order(self):
        self.expect_rule(r"reads v1 .*lgkmcnt\(1\)",
                         LDS_READ + "s_waitcnt lgkmcnt(@); v_mov_b32 v3, v1", 2, 1)

    def test_scalar_loads_need_a_count_of_zero(self):
        self.expect_rule(r"reads s6 .*lgkmcnt\(0\)", "s_load_dword s6, s[0:1]; s_load_dword s7, "
                         "s[0:1]; s_waitcnt lgkmcnt(@); v_mov_b32 v1, s6", 1, 0)

    def test_implicit_operands_need_waits_too(self):
        self.expect_fault("reads s106", "s_load_dword vcc_lo, s[0:1]; s_cbranch_vccz 0")
        self.expect_fault("reads v1", LOAD.format(1) + "v_fmac_f32 v1, v0, v0")

    def test_barrier_needs_lds_writes_finished(self):
        self.expect_rule("s_barrier .*LDS write", "v_mov_b32 v1, 0; ds_write_b32 v1, v0;"
                         "s_waitcnt lgkmcnt(@); s_barrier", 1, 0, threads=64)

    def test_one_compute_unit_orders_lds_writes_that_have_read_their_sources(self):
        text = "v_mov_b32 v1, 0; ds_write_b32 v1, v0; s_waitcnt_depctr depctr_vm_vsrc(@); s_barrier"
        self.expect_rule("LDS write", text, 1, 0, threads=64)
        self.expect_fault("LDS write", text.replace("@", "0"), threads=64, wgp_mode=1)

    def test_register_limit_follows_the_wave_size(self):
        self.expect_rule("uses v32, but the wave has only 32", "v_mov_b32 v@, 0", 32, 31)
        self.expect_rule("uses v16", "v_lshlrev_b64 v[@], 0, 0", "15:16", "14:15", wave=64)
        self.expect_rule("uses v32", "s_mov_b32 m0, @; v_movreld_b32 v1, 0", 31, 30)

    def test_lds_limit(self):
        self.expect_rule("8 bytes of LDS at 508, but the workgroup has 512",
                         "v_mov_b32 v1, 0; ds_read_b64 v[2:3], v1 offset:@", 508, 504)

    def test_constant_bus(self):
        # llvm-mc refuses to assemble the bad ones: v_add3_u32 v0, s0, s1, s2 and
        # v_lshlrev_b64 v[0:1], s2, s[0:1].
        self.expect_rule("3 scalar sources", ".long 0xd76d0000, @", 0x080200, 0x040200)
        self.expect_rule("2 scalar sources", ".long 0xd6ff0000, @", 0x000002, 0x000082)

    def test_scalar_pairs_are_aligned(self):
        self.expect_rule(r"s\[7:8\], which is misaligned", ".long @", 0xbe870480, 0xbe860480)

    def test_memory_permissions(self):
        store = at("@") + "global_store_dword v1, v0, s[6:7]"
        self.expect_rule("writes address 0x70000000, which is not mapped", store, UNMAPPED, DATA)
        self.expect_fault("is read-only", store.replace("@", str(READ_ONLY_DATA)))
        self.expect_rule("the submission does not list", at("@") + "s_load_dword s8, s[6:7]",
                         UNLISTED, READ_ONLY_DATA)
        self.expect_rule("reads address 0x20001000, which is not mapped",
                         at("@") + "global_load_dword v2, v1, s[6:7]", DATA + 4093, DATA + 4092)
        self.expect_lost("is not executable", dispatch(address=DATA))

    def test_atomics_are_aligned(self):
        self.expect_rule("misaligned", "buffer_atomic_add v0, off, s[0:3], @", 2, 4)
        self.expect_rule("misaligned", "v_mov_b32 v1, @; ds_add_u32 v1, v0", 2, 4)

    def test_stores_cannot_set_dlc(self):
        self.expect_rule("sets DLC", "buffer_store_dword v0, off, s[0:3], 0 @", "dlc", "glc")

    def test_buffer_descriptor_needs_its_fixed_fields(self):
        self.expect_rule("RESOURCE_LEVEL 1", "s_bitset0_b32 s3, @;" + LOAD.format(1), 24, 0)

    def test_prefetch_needs_three_lines_after_the_code(self):
        code = ".fill {}, 4, 0xbf800000; s_endpgm"
        self.submit(dispatch(), code=self.assemble(code.format(975)))
        self.expect_lost("prefetch reaches 0x10001000", dispatch(), self.assemble(code.format(976)))

    def test_running_into_the_padding(self):
        self.expect_rule("ran past the end", "s_branch @", 1, 0)

    def test_scratch_limits(self):
        load = "scratch_load_dword v2, v1, off offset:@"
        self.expect_rule("at 32, but a lane has 32", SET_SCRATCH + load, 32, 28, scratch=1024)
        load = load.replace("@", "0")
        self.expect_fault("gives none", SET_SCRATCH + load)
        self.expect_fault("before FLAT_SCRATCH is set", load, scratch=1024)
        self.expect_fault("this wave's offset", SET_SCRATCH.replace("s5", "0") + load,
                          scratch=1024, threads=64)

    def test_unwritten_storage_is_poisoned(self):
        data = self.run_code(SET_SCRATCH + "v_mov_b32 v3, s20; ds_read_b32 v4, v1;"
                             "scratch_load_dword v5, v1, off; s_waitcnt 0;"
                             "buffer_store_dwordx4 v[2:5], off, s[0:3], 0", scratch=1024)
        self.assertEqual(data[:4], [0x7fd7bad7, 0x7fd5bad5, 0x7fd1bad1, 0x7fdcbadc])

    def test_budget_ends_a_runaway_shader(self):
        self.expect_rule("budget of 1000 instructions", "s_movk_i32 s6, @; again: s_sub_u32 s6, "
                         "s6, 1; s_cbranch_scc0 again", 499, 498, env={"TEPUI_SIM_BUDGET": "1000"})

    def test_compute_shaders_cannot_export_or_interpolate(self):
        self.expect_fault("exp .* in a compute shader", "exp null off, off, off, off")
        self.expect_fault("v_interp_mov_f32 .* not in a pixel", "v_interp_mov_f32 v0, p0, attr0.x")

    def test_lowest_faulting_workgroup_is_reported(self):
        text = ("s_cmp_lt_u32 s4, 3; s_cbranch_scc1 end; s_cmp_gt_u32 s4, 3; s_cbranch_scc1 bad;"
                "s_mov_b32 s6, 200000; slow: s_sub_u32 s6, s6, 1; s_cbranch_scc0 slow;"
                "bad: s_code_end; end:")
        self.expect_lost(r"workgroup \(3,0,0\)", dispatch(groups=64), self.assemble(text + END),
                         env={"TEPUI_SIM_THREADS": "4"})
