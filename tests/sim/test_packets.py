"""The command processor and the launch of workgroups."""

from machine import (COMPUTE_RING, DATA, END, READ_ONLY_DATA, UNMAPPED, MachineTest, dispatch,
                     initiator, pack, packet, program, set_sh)

COUNT_THREADS = "v_mov_b32 v1, 1; s_lshl_b32 s4, s4, 2; buffer_atomic_add v1, off, s[0:3], s4" + END


def write(word, *values):
    return packet(0x37, 5 << 8, DATA + 4 * word, 0, *values)


def buffer_at(word, dwords, chain):
    return packet(0x3f, DATA + 4 * word, 0, dwords | chain << 20 | 1 << 23)


class Packets(MachineTest):
    def test_writes_copies_and_fills(self):
        data, _ = self.submit([
            *write(0, 0x44332211, 0x88776655),
            *packet(0x40, 1 | 5 << 8 | 1 << 16, DATA, 0, DATA + 8, 0),
            *packet(0x50, 0, DATA + 1, 0, DATA + 18, 0, 3),
            *packet(0x50, 2 << 29, 7, 0, DATA + 24, 0, 8),
            *packet(0x49, 40, 2 << 29, DATA + 32, 0, 1, 2, 0)])
        self.assertEqual(data[:11], [0x44332211, 0x88776655, 0x44332211, 0x88776655, 0x33220000,
                                     0x44, 7, 7, 1, 2, 0])

    def test_a_call_returns_and_a_chain_does_not(self):
        chained = write(1, 2)
        called = write(0, 1) + buffer_at(32, len(chained), chain=True)
        data, _ = self.submit(buffer_at(16, len(called), chain=False) + write(2, 3),
                              data=pack([0] * 16 + called).ljust(128, b"\0") + pack(chained))
        self.assertEqual(data[:3], [1, 2, 3])

    def test_conditional_execution(self):
        data, _ = self.submit([*packet(0x22, DATA, 0, 0, 5), *write(2, 1),
                               *packet(0x22, DATA + 4, 0, 0, 5), *write(3, 1)], data=pack([0, 9]))
        self.assertEqual(data[2:4], [0, 1])

    def test_indirect_dispatch_on_both_rings(self):
        code, data = self.assemble(COUNT_THREADS), pack([0, 0, 0, 0, 3, 1, 1])
        graphics = packet(0x11, 1, DATA, 0) + packet(0x16, 16, initiator())
        compute = packet(0x16, DATA + 16, 0, initiator())
        for ring, stream in enumerate([graphics, compute]):
            result, _ = self.submit(program() + stream, code=code, data=data, ring=ring)
            self.assertEqual(result[:4], [32, 32, 32, 0])
        self.expect_lost("3 on this ring", program() + graphics[4:], ring=COMPUTE_RING)

    def test_start_and_partial_workgroups(self):
        stream = [*program(threads=40 | 7 << 16), *set_sh(0xb810, 1, 0, 0),
                  *packet(0x15, 4, 1, 1, 0b11 | 1 << 15)]
        data, _ = self.submit(stream, code=self.assemble(COUNT_THREADS))
        self.assertEqual(data[:5], [0, 40, 40, 7, 0])

    def test_atomics_happen_in_workgroup_order_on_any_number_of_threads(self):
        text = ("s_and_b32 s6, s4, 3; s_lshl_b32 s6, s6, 10; slow: s_sub_u32 s6, s6, 1;"
                "s_cbranch_scc0 slow; v_mov_b32 v1, 1; buffer_atomic_add v1, off, s[0:3], 0 glc;"
                "s_lshl_b32 s4, s4, 2; s_waitcnt 0;"
                "buffer_store_dword v1, off, s[0:3], s4 offset:4")
        data = self.run_code(text, groups=200, threads=1, env={"TEPUI_SIM_THREADS": "8"})
        self.assertEqual(data[:201], [200, *range(200)])

    def test_a_wave_can_spin_on_a_later_one(self):
        text = ("v_mov_b32 v1, 0; v_readfirstlane_b32 s6, v0; s_cmp_eq_u32 s6, 0;"
                "s_cbranch_scc1 spin; v_mov_b32 v2, 5; ds_write_b32 v1, v2; s_endpgm;"
                "spin: ds_read_b32 v2, v1; s_waitcnt 0; v_cmp_eq_u32 vcc_lo, 5, v2;"
                "s_cbranch_vccz spin; buffer_store_dword v2, off, s[0:3], 0")
        self.assertEqual(self.run_code(text, threads=64)[0], 5)

    def test_statistics(self):
        sample = packet(0x46, 30 | 2 << 8, DATA + 64, 0)
        data, messages = self.submit(dispatch(groups=3, threads=33) + sample,
                                     code=self.assemble(COUNT_THREADS),
                                     env={"TEPUI_SIM_STATS": "1"})
        self.assertEqual(data[16 + 20], 99)
        self.assertEqual(messages, "tepui sim: submission=1 route=direct dispatches=1 waves=6 "
                                   "salu=6 control=6 smem=0 valu=6 lds=0 vmem=6\n")

    def test_statistics_can_be_switched_off(self):
        sample = packet(0x46, 30 | 2 << 8, DATA + 64, 0)
        for off in [set_sh(0xb828, 0), packet(0x46, 26)]:
            data, _ = self.submit(dispatch() + off + dispatch() + sample,
                                  code=self.assemble(COUNT_THREADS))
            self.assertEqual((data[0], data[16 + 20]), (64, 32))

    def test_a_compute_ring_samples_only_its_own_counter(self):
        data, _ = self.submit(dispatch() + packet(0x46, 30 | 2 << 8, DATA + 64, 0),
                              code=self.assemble(COUNT_THREADS), ring=COMPUTE_RING)
        self.assertEqual((data[16], data[16 + 20]), (32, 0))

    def test_bad_streams(self):
        for message, stream in [
            ("unknown opcode 0xfe", packet(0xfe, 0)),
            ("not of type 3", [0]),
            ("runs past the end", write(0, 1)[:-1]),
            ("unknown register 0xb9f0", set_sh(0xb9f0, 0)),
            ("RELEASE_MEM .*has 6 dwords and needs 7", packet(0x49, 40, 0, 0, 0, 0, 0)),
            ("event 23", packet(0x46, 23)),
            ("WRITE_DATA .*is read-only", packet(0x37, 5 << 8, READ_ONLY_DATA, 0, 0)),
            ("DMA_DATA .*is not mapped", packet(0x50, 0, UNMAPPED, 0, DATA, 0, 4)),
            ("must be the last packet", buffer_at(0, 1, chain=True) + write(0, 1)),
            ("COMPUTE_PGM_LO .*not written", dispatch()[4:]),
            ("1025 invocations", dispatch(threads=1025)),
            ("264 VGPRs", dispatch(vgpr_blocks=33)),
            ("66048 bytes of LDS", dispatch(lds=66048)),
        ]:
            with self.subTest(message):
                self.expect_lost(message, stream)

    def test_compute_rings_lack_graphics_packets(self):
        self.expect_lost("a compute ring does not", packet(0x69, 0, 0), ring=COMPUTE_RING)
        self.expect_lost("can call another", buffer_at(0, 1, chain=False), ring=COMPUTE_RING)
