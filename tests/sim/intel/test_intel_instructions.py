"""Behaviour that foreign code does not reach. Values follow from the definitions."""

import struct

from intel_machine import END, TARGETS, MachineTest

# r2 and r3 get the data's first 16 words, and r4 is stored over the first 8.
HEADER = "(W) mov (8|M0) r1.0<1>:ud 0x0:ud; "
LOAD = HEADER + "(W) send.dc0 (8|M0) r2 r1 null 0x0 0x02280300 {@1,$0}; sync.allwr null; "
STORE = ("; (W) mov (8|M0) r11.0<1>:ud r4.0<8;8,1>:ud {@1}; (W) mov (8|M0) r10.0<1>:ud 0x0:ud; "
         "(W) send.dc0 (8|M0) null r10 null 0x0 0x040A0200 {@1,$1}; ")
POISON = 0x7fd7bad7


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def mode(value):
    return f"(W) mov (1|M0) cr0.0<1>:ud {value:#x}:ud; "


class Instructions(MachineTest):
    def gives(self, wanted, text, a=(), b=(), targets=TARGETS):
        data = [*a, *[0] * (8 - len(a)), *b]
        for target in targets:
            store = STORE.replace("{@1}", "{A@1}") if target == "dg2" else STORE
            code = self.assemble(target, LOAD + text + store + END[target])
            found = self.dispatch(target, code, data)[0]
            self.assertEqual(found[:len(wanted)], [word & 0xffffffff for word in wanted], target)

    def test_unwritten_registers_are_poisoned(self):
        self.gives([5, 5, POISON], "mov (2|M0) r4.0<1>:ud 0x5:ud")

    def test_rounding_modes(self):
        one, tiny = bits(1), bits(2**-60)
        add = "add (8|M0) r4.0<1>:f r2.0<8;8,1>:f r3.0<8;8,1>:f"
        a, b = [one, one, bits(-1)], [tiny, bits(-2**-60), bits(-2**-60)]
        for number, steps in enumerate([(0, 0, 0), (1, 0, 0), (0, -1, 1), (0, -1, 0)]):
            self.gives([x + step for x, step in zip(a, steps)], mode(number << 4) + add, a, b)

    def test_mad_rounds_once(self):
        self.gives([bits(2**-46)], "mad (8|M0) r4.0<1>:f r3.0<8;1>:f r2.0<8;1>:f r2.0<1>:f",
                   [bits(1 + 2**-23)], [bits(-1 - 2**-22)])

    def test_denormals_follow_cr0(self):
        double = "mul (8|M0) r4.0<1>:f r2.0<8;8,1>:f 2.0:f"
        self.gives([0, 1 << 31], double, [3, 3 | 1 << 31])
        self.gives([6], mode(1 << 7) + double, [3])

    def test_conversions_saturate(self):
        self.gives([0x7fffffff, 1 << 31, 0, -1], "mov (8|M0) r4.0<1>:d r2.0<8;8,1>:f",
                   [bits(3e9), bits(-3e9), 0x7fc00000, bits(-1.9)])

    def test_a_fraction_is_below_one(self):
        self.gives([bits(1) - 1], "frc (8|M0) r4.0<1>:f r2.0<8;8,1>:f", [bits(-2**-40)])

    def test_vector_immediates(self):
        self.gives([bits(1), bits(-2), 0, bits(0.5)], "mov (4|M0) r4.0<1>:f 0x2000C030:vf")
        self.gives([0xffff0001, 0x0007fff8], "mov (8|M0) r4.0<1>:w 0x78F1:v")

    def test_bit_fields_and_rotations(self):
        self.gives([0x23456781], "rol (8|M0) r4.0<1>:ud r2.0<8;8,1>:ud 0x24:uw", [0x12345678])
        self.gives([0x81234567], "ror (8|M0) r4.0<1>:ud r2.0<8;8,1>:ud 0x4:uw", [0x12345678])
        self.gives([-1, 2], "avg (8|M0) r4.0<1>:d r2.0<8;8,1>:d r3.0<8;8,1>:d", [-3, 1], [0, 2])

    def test_borrow_goes_to_the_accumulator(self):
        self.gives([1, 0], "subb (8|M0) null<1>:ud r2.0<8;8,1>:ud r3.0<8;8,1>:ud {AccWrEn}; "
                   "mov (8|M0) r4.0<1>:ud acc0.0<8;8,1>:ud", [1, 2], [2, 2])

    def test_predicates_over_groups_of_channels(self):
        choose = ("(W) mov (1|M0) f1.0<1>:uw 0x1F:uw; "
                  "(f1.0.?) sel (8|M0) r4.0<1>:d r2.0<8;8,1>:d 9:w")
        self.gives([0] * 4 + [9] * 4, choose.replace("?", "all4h"))
        self.gives([0] * 6 + [9] * 2, choose.replace("?", "any2h"))

    def test_an_indirect_destination(self):
        self.gives([POISON, 7, POISON], "(W) mov (1|M0) a0.3<1>:uw 0x88:uw; "
                   "mov (1|M0) r[a0.3,-4]<1>:ud 0x7:ud")

    def test_continue_and_halt(self):
        text = ("mov (8|M0) r4.0<1>:d 0:w; top:; "
                "add (8|M0) (gt)f0.0 r2.0<1>:d r2.0<8;8,1>:d -1:w {@1}; "
                "cmp (8|M0) (eq)f1.0 null<1>:d r2.0<8;8,1>:d 1:w {@1}; "
                "(f1.0) cont (8|M0) tail tail; "
                "cmp (8|M0) (eq)f1.0 null<1>:d r2.0<8;8,1>:d 5:w; (f1.0) halt (8|M0) tail out; "
                "add (8|M0) r4.0<1>:d r4.0<8;8,1>:d 1:w; tail:; (f0.0) while (8|M0) top; out:")
        self.gives([1, 1, 2, 3, 0, 2], text, [1, 2, 3, 4, 6, 8])

    def test_channels_that_were_not_dispatched_stay_off(self):
        for target in TARGETS:
            text = LOAD + "mov (8|M0) r4.0<1>:ud 0x1:ud" + STORE + END[target]
            code = self.assemble(target, text)
            self.assertEqual(self.dispatch(target, code, mask=3)[0][:3], [1, 1, POISON])
