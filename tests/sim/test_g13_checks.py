"""Each check on g13 shaders, with code that breaks the rule and code that just keeps it."""

from g13_machine import (BASE, DATA, IF, LESS, MEMORY_BARRIER, PAGE, READ_ONLY_BASE, SR_HELPER_OP,
                         SR_LOCAL_INDEX, STOP, STREAM_SPACE, TERMINATE, THREADGROUP_BARRIER, TRAP,
                         UNMAPPED, G13Test, doorbell, encode, get_sr, iadd, jump_if_any, load,
                         local_access, mov, nest, pop, r16, r32, shuffle, stack_access,
                         stack_adjust, stack_map, store, u16, uniform_store, wait, with_bits)

INDEX = get_sr(2, SR_LOCAL_INDEX)
NEXT_REQUEST, GRANT, REFUSE = doorbell(32), doorbell(48), doorbell(49)


def show(half):
    """Stores a register of each lane in the data."""
    return INDEX + store(half, 2, immediate=False)


class Checks(G13Test):
    def expect_rule(self, fault, bad, good, **state):
        self.run_code(bad, fault, **state)
        self.run_code(good, **state)

    def test_message_names_the_place_and_the_bytes(self):
        self.run_code(load(4) + iadd(6, r32(4), 1),
                      r"shader 0x100014000\+0x8, workgroup \(0,0,0\), wave 0: iadd "
                      r"\[0e0d441200000000\] uses r2l while a load of it is in flight: "
                      "needs wait 0")

    def test_a_load_needs_a_wait_on_its_own_slot(self):
        use = iadd(6, r16(7), 1)
        self.expect_rule("r3h .* wait 1", load(4, count=2, slot=1) + wait(0) + iadd(8, r16(7), 1),
                         load(4, count=2, slot=1) + wait(1) + use)

    def test_a_pending_destination_cannot_be_overwritten(self):
        self.expect_rule("mov_imm .* r2l", load(4) + mov(4, 0), load(4) + mov(6, 0))
        self.expect_rule("device_load .* r2l", load(4) + load(4), store(4) + load(4))

    def test_eight_accesses_may_be_pending_on_a_slot(self):
        self.expect_rule("more than 8", 9 * store(4), 8 * store(4) + 8 * store(4, slot=1))

    def test_barriers_need_idle_slots(self):
        for barrier in THREADGROUP_BARRIER, MEMORY_BARRIER:
            self.expect_rule("pending: needs wait 0", store(4) + barrier,
                             store(4) + wait() + barrier)

    def test_registers_stay_within_the_declared_count(self):
        self.expect_rule("r8l, but the program has 16", mov(16, 0, wide=False), mov(14, 0),
                         halves=16)
        self.expect_rule("r8h", load(14, count=2), load(12, count=2), halves=16)
        self.run_code(b"", "preshader .* has 16 register halves", preshader=mov(16, 0))

    def test_uniforms_stay_within_the_declared_count(self):
        half_64 = with_bits(iadd(4, u16(0), 0), 1 << 42)
        self.expect_rule("uniform half 64, but the program has 64", half_64, iadd(4, u16(63), 0))

    def test_wide_operands_are_aligned(self):
        self.expect_rule("32-bit operand at r2h", iadd(8, r32(5), 0), iadd(8, r16(5), 0))
        self.expect_rule("64-bit operand at r3l", iadd(7, 0, 0), iadd(5, 0, 0))

    def test_texel_access_needs_its_state(self):
        for fault, code in [("texture state 0, which nothing has set", "f1118480004a"),
                            ("multisampled image or a cube", "f1118480004c"),
                            ("sampler 0, which is neither set nor in the heap", "7111040000620f00"),
                            ("outside the preshader", "ed0010e001000014")]:
            self.run_code(bytes.fromhex(code), fault)

    def test_unknown_encodings_are_named(self):
        for fault, code in [("unknown opcode 0x3f", b"\x3f\0"),
                            ("no meaning in this kind of program", b"\x48\x0c\0\0"),
                            ("sets bit 60", with_bits(iadd(4, 0, 0), 1 << 60)),
                            ("unknown hint 0", iadd(4, 4 | 2 << 8, 0)),
                            ("unknown value 6 in bits 44 to 46", with_bits(load(4), 2 << 44)),
                            ("unknown condition 3", nest(IF, 3, 0, 0)),
                            ("special register 62", get_sr(4, 62)),
                            ("unknown kind 0x97", b"\xf5\x97"),
                            ("shifts by 5", iadd(4, 0, 0, shift=5)),
                            ("cannot saturate", with_bits(iadd(4, 0, 0, shift=1), 1 << 6)),
                            ("format 9", with_bits(load(4), 3 << 7 | 1 << 48)),
                            ("index other than", with_bits(local_access(4, 2), 1 << 28)),
                            ("float function 5", encode(0x0a | 5 << 28, 4)),
                            ("trap .* is reached", TRAP)]:
            with self.subTest(fault):
                self.run_code(code, fault)

    def test_device_memory_is_mapped_permitted_and_aligned(self):
        self.run_code(load(4), "0x300000000, which is not mapped", pointer=UNMAPPED)
        self.expect_rule("read-only", store(4), load(4), pointer=READ_ONLY_BASE + STREAM_SPACE)
        self.run_code(load(4), "not aligned to 4", pointer=DATA + 2)

    def test_inactive_lanes_access_nothing(self):
        self.run_code(mov(0, 1) + pop(0) + store(4), pointer=UNMAPPED)

    def test_local_memory_stays_within_the_declared_size(self):
        self.expect_rule("byte 256 of 256", mov(2, 256) + local_access(4, 2),
                         mov(2, 252) + local_access(4, 2), local=256)
        self.run_code(mov(2, 2) + local_access(4, 2), "not aligned", local=256)

    def test_code_is_padded(self):
        for padding, fault in (7, "lacks padding"), (8, ""):
            entry = len(self.image.memory) // PAGE * PAGE + 2 * PAGE - 2 - 2 * padding
            stream = self.image.launch(self.image.usc_words(entry)) + TERMINATE
            self.image.memory = self.image.memory.ljust(entry, b"\0") + STOP + padding * TRAP
            self.submit(stream, fault)

    def test_a_hang_spends_the_budget(self):
        self.run_code(jump_if_any(0), "budget of 1000", env={"TEPUI_SIM_BUDGET": "1000"})

    def test_only_the_preshader_writes_uniforms(self):
        code = mov(4, 0x12345) + uniform_store(8, 4)
        self.run_code(code, "outside the preshader")
        self.run_code(iadd(4, u16(8), u16(9)) + show(4), preshader=code)
        self.assertEqual(self.image.words(1), [0x2346])

    def test_the_preshader_has_no_threads(self):
        self.run_code(b"", "value here is unknown", preshader=INDEX)
        self.run_code(b"", "no workgroup", preshader=THREADGROUP_BARRIER)


class Poison(G13Test):
    def test_storage_starts_poisoned(self):
        self.run_code(iadd(6, u16(9), 0) + mov(2, 0) + local_access(8, 2) + store(4, count=3),
                      local=256)
        self.assertEqual(self.image.words(3), [0x7fd77fd7, 0x7fd5, 0x7fd17fd1])

    def test_a_discarded_source_is_read_and_then_lost(self):
        self.run_code(mov(4, 5) + mov(8, 7) + iadd(6, r32(4, discard=True), 1) +
                      iadd(8, r32(8, discard=True), 1) + store(4, count=3))
        self.assertEqual(self.image.words(3), [0x7fdd7fdd, 6, 8])

    def test_a_discard_also_loses_inactive_lanes(self):
        self.run_code(INDEX + mov(0, 0) + mov(4, 5) + nest(IF, LESS, r32(2), 1) +
                      iadd(4, r32(4, discard=True), 1) + pop(1) + show(4))
        self.assertEqual(self.image.words(2), [6, 0x7fdd7fdd])

    def test_inactive_lanes_spoil_the_index_of_a_shuffle(self):
        self.run_code(INDEX + mov(0, 0) + mov(4, 0) + mov(6, 2) + nest(IF, LESS, r32(2), 1) +
                      mov(6, 1) + shuffle(4, r32(2), r16(6)) + pop(1) + show(4))
        self.assertEqual(self.image.words(1), [3])


class Stack(G13Test):
    def helper(self, answer=GRANT, ending=b""):
        """Serves one wave with a block of 32 bytes a thread."""
        block = self.image.add(bytes(1024), 1024)
        return (NEXT_REQUEST + get_sr(2, SR_HELPER_OP) + mov(4, block >> 8 | 1) + stack_map(4) +
                answer + NEXT_REQUEST + ending)

    def run_stack(self, code, fault="", **helper):
        self.run_code(code, fault, helper=self.helper(**helper), stack_class=1)

    def test_each_thread_has_its_own_poisoned_stack(self):
        self.run_stack(stack_adjust(8) + INDEX + stack_access(2, 28, stores=True) +
                       stack_access(4, 28) + stack_access(6, 0) + wait() + show(4) + store(6, 32))
        self.assertEqual(self.image.words(33), [*range(32), 0x7fdc7fdc])

    def test_accesses_stay_within_what_was_claimed(self):
        self.run_stack(stack_adjust(4) + stack_access(4, 16), "byte 16 of 16")
        self.run_stack(stack_adjust(9), "36 bytes, of 32")
        self.run_code(stack_adjust(1), "4 bytes, of 0")

    def test_a_stack_needs_a_working_helper(self):
        self.run_code(b"", "no helper program", stack_class=1)
        self.run_code(b"", "ends too early", helper=STOP, stack_class=1)
        self.run_code(b"", "first block", helper=NEXT_REQUEST + GRANT + NEXT_REQUEST, stack_class=1)
        self.run_stack(b"", "did not grant", answer=REFUSE)
        self.run_stack(b"", "goes on when told to end", ending=NEXT_REQUEST)

    def test_only_the_helper_maps_blocks(self):
        self.run_code(mov(4, BASE >> 8 | 1) + stack_map(4), "outside the helper")
