"""Each check of the Intel simulator is tripped by a broken sample, and not by the repaired one."""

from intel_machine import (BASE, BATCH_END, BATCHES, CODE, DATA, DESCRIPTOR, END, SIZE, TARGETS,
                           MachineTest, command, descriptor, mi, pack, set_up, walker)

ZERO = "(W) mov (8|M0) r2.0<1>:ud 0x0:ud; "
LOAD = ZERO + "send.dc1 (8|M0) r3 r2 null 0x0 0x02106E00 {@1,$1}; "
SIGNAL = {"tgl": "(W) and (1|M0) r2.2<1>:ud r0.2<0;1,0>:ud 0x7F000000:ud; ",
          "dg2": "(W) mov (2|M0) r2.10<1>:ub r0.11<0;1,0>:ub; "}
BARRIER = "(W) send.gtwy (1|M0) null r2 null 0x0 0x02000004 {@1,$2}; (W) sync.bar null; "
ERRATA = {"TEPUI_SIM_ERRATA": "1"}


class Shaders(MachineTest):
    def trips(self, message, text, broken="", repaired=None, targets=TARGETS, **options):
        """`broken` and `repaired` take the place of the question mark in `text`."""
        for target in targets:
            with self.subTest(message=message, target=target):
                code = self.assemble(target, text.replace("?", broken) + "; " + END[target])
                messages = self.dispatch(target, code, lost=True, **options)[1]
                self.expect_message(target, messages, message)
                if repaired is not None:
                    code = self.assemble(target, text.replace("?", repaired) + "; " + END[target])
                    self.dispatch(target, code, **options)

    def test_distances(self):
        other = "mov (8|M0) r9.0<1>:ud 0x0:ud; "
        use = "add (8|M0) r4.0<1>:d r2.0<8;8,1>:d 1:w ?"
        self.trips("reads r2 .* needs I?@1", ZERO + use, "{@2}", "{@1}")
        self.trips("needs I?@7", ZERO + other * 9 + "?" + use.replace("?", ""), "", other)
        self.trips("reads r2", "mov (4|M0) r2.0<1>:ud 0x0:ud; mov (4|M0) r3.0<1>:ud r2.?<4;4,1>:ud",
                   "3", "4")
        self.trips("overwrites r2 .* may still read", "mov (8|M0) r4.0<1>:ud r2.0<8;8,1>:ud; "
                   "math.inv (8|M0) r2.0<1>:f r5.0<8;8,1>:f {?$0}", "", "@1,", ["tgl"])

    def test_pipes_of_dg2(self):
        self.trips("needs I@1", ZERO + "add (8|M0) r4.0<1>:f r2.0<8;8,1>:f 1.0:f {?@1}", "", "I",
                   ["dg2"])
        self.trips("overwrites r2 .* needs I@1", ZERO + "mov (8|M0) r2.0<1>:f 1.0:f {?@1}", "F",
                   "A", ["dg2"])

    def test_tokens(self):
        self.trips(r"reads r3 .* needs \$1.dst", LOAD + "mov (8|M0) r4.0<1>:ud r3.0<8;8,1>:ud {?}",
                   "$1.src", "$1.dst")
        self.trips(r"overwrites r2 .* needs \$1.src", LOAD + "mov (8|M0) r2.0<1>:ud 0x0:ud {?}",
                   "$2.src", "$1.src")
        self.trips(r"overwrites r3", LOAD + "sync.? null; mov (8|M0) r3.0<1>:ud 0x0:ud",
                   "allrd", "allwr")
        self.trips("takes no token", "math.inv (8|M0) r2.0<1>:f r5.0<8;8,1>:f ?", "", "{$0}")

    def test_regions(self):
        self.trips("more than two registers", "mov (16|M0) r4.0<?>:ud 0x0:ud", "2", "1")
        self.trips("row of a source", "mov (8|M0) r4.0<1>:ud r2.4<?>:ud", "8;8,1", "4;4,1")
        self.trips("wider than", "mov (4|M0) r4.0<1>:ud r2.0<?>:ud", "8;8,1", "4;4,1")
        self.trips("width 1", "mov (4|M0) r4.0<1>:ud r2.0<1;1,?>:ud", "1", "0")
        self.trips("one row", "mov (4|M0) r4.0<1>:ud r2.0<?;4,1>:ud", "8", "4")
        self.trips("end of its register file", "mov (16|M0) r12?.0<1>:ud 0x0:ud", "7", "6")
        self.trips("narrowing", "mov (8|M0) r4.0<?>:uw r2.0<8;8,1>:ud", "1", "2")
        self.trips("narrowing", "add (8|M0) r4.0<?>:ub r2.0<8;8,1>:ub 1:w", "1", "2")
        self.trips("integers and halves", "mov (8|M0) r4.0<?>:hf r2.0<0;1,0>:w", "1", "2")
        self.trips("more than 8 floats", "mov (?|M0) r4.0<1>:hf r2.0<8;8,1>:f", "16", "8", ["tgl"])
        self.trips("must lie where", "mov (4|M0) r4.0<1>:f r2.?<4;4,1>:f", "4", "0", ["dg2"])
        self.trips("address for each row", "(W) mov (8|M0) a0.0<1>:uw 0x0:uw; "
                   "mov (8|M0) r4.0<1>:? r[a0.0]<1,0>:?", "f", "ud", ["dg2"])
        self.trips("bad register address", "(W) mov (1|M0) a0.0<1>:uw ?:uw; "
                   "mov (1|M0) r4.0<1>:ud r[a0.0]<0;1,0>:ud", "0x42", "0x44")
        self.trips("end of its flag", "(W) cmp (16|M16) (eq)f0.? null<1>:d r2.0<8;8,1>:d 0:w",
                   "1", "0")

    def test_types(self):
        self.trips("64-bit", "mov (4|M0) r4.0<1>:? r2.0<4;4,1>:?", "q", "d")
        self.trips("multiplies by 32", "mul (8|M0) r4.0<1>:d r2.0<8;8,1>:d r3.0<8;8,1>:?", "d", "w")
        self.trips("mixes", "add (8|M0) r4.0<1>:f r2.0<8;8,1>:f r3.0<8;8,1>:?", "d", "f")
        self.trips("byte type", "add (8|M0) r4.0<1>:d r2.0<8;8,1>:d r3.0<8;8,1>:?", "b", "w")
        self.trips("not take this type", "rndd (8|M0) r4.0<1>:f r2.0<8;8,1>:?", "d", "f")

    def test_instructions_of_the_other_gpu(self):
        for source, target, text, message in (
                ("tgl", "dg2", "math.iqot (8|M0) r4.0<1>:d r2.0<8;8,1>:d r3.0<8;8,1>:d {$0}",
                 "function that this GPU lacks"),
                ("dg2", "tgl", "add3 (8|M0) r4.0<1>:d r2.0<1;0>:d r3.0<1;0>:d 1:w", "not exist"),
                ("dg2", "tgl", "mov (8|M0) r4.0<1>:ud 0x0:ud {I@1}", "reserved scoreboard"),
                ("dg2", "tgl", "send.ugm (8|M0) r3 r2 null:0 0x0 0x62100500 {$0}", "no LSC"),
                ("tgl", "dg2", END["tgl"], "ends through"),
                ("tgl", "tgl", "illegal", "unknown opcode")):
            messages = self.dispatch(target, self.assemble(source, text), lost=True)[1]
            self.expect_message(target, messages, message)

    def test_messages(self):
        self.trips("receives 2, but needs 1 and 1",
                   ZERO + "send.dc1 (8|M0) r3 r2 null 0x0 0x02?06E00 {@1,$1}", "2", "1")
        self.trips("has 16 channels", ZERO + "send.dc1 (?|M0) r3 r2 null 0x0 0x02106E00 {@1,$1}",
                   "16", "8")
        self.trips("payloads overlap", ZERO + "send.dc1 (8|M0) null r2 r? 0x40 0x02026E00 {@1,$1}",
                   "2", "3", ["tgl"])
        self.trips("below r112", "(W) send.ts (8|M0) null r111 null 0x0 0x02000000 {EOT}",
                   targets=["tgl"])
        address = "(W) mov (16|M0) r2.0<1>:ud ?:ud; "
        self.trips("not aligned", address + LOAD.removeprefix(ZERO), "0x2", "0x4")
        self.trips("beyond the 1024 bytes of shared",
                   address + "send.dc1 (8|M0) r4 r2 null 0x0 0x02106EFE {@1,$1}", "0x400", "0x3FC")
        self.trips("in no buffer",
                   address + "send.dc1 (8|M0) r4 r2 null 0x0 0x04146EFD {@1,$1}", "0x100")
        self.trips("beyond the 1024 bytes of scratch", address +
                   "(W) and (1|M0) a0.2<1>:ud r0.5<0;1,0>:ud 0xFFFFFC00:ud; "
                   "send.ugm (8|M0) r4 r2 null a0.2 0x42100500 {A@1,$1}", "0x400", "0x3FC", ["dg2"])

    def test_barriers(self):
        for target in TARGETS:
            whole = ZERO + SIGNAL[target] + BARRIER
            self.trips("dword 2", ZERO + "?" + BARRIER, "", SIGNAL[target], [target], threads=2)
            self.trips("asks for no barrier", whole, targets=[target], barrier=False)
            index = "r1.0<0;1,0>:uw" if target == "tgl" else "r0.4<0;1,0>:uw"
            self.trips("thread that has ended", f"(W) cmp (1|M0) (eq)f0.0 null<1>:uw {index} ?:uw; "
                       "(W&f0.0) jmpi end; " + whole + "end:", "1", "2", [target], threads=2)
        self.trips("has not signalled", "(W) sync.bar null")

    def test_control_flow(self):
        self.trips("has run 1000 instructions", "top:; (W) jmpi top",
                   env={"TEPUI_SIM_BUDGET": "1000"})
        half = "(W) mov (1|M0) f0.0<1>:uw 0xF:uw; "
        self.trips("where channels 0xf0 wait", half + "(f0.0) if (8|M0) end end; (W) jmpi ?; "
                   "end:; endif (8|M0) after; after:", "after", "end")
        self.trips("narrower than", half + "(f0.0) if (?|M0) end end; end:; endif (?|M0) after; "
                   "after:", "8", "16", width=16)

    def test_errata(self):
        self.trips("14015360517", "mov (8|M?) r4.0<1>:ud 0x0:ud", "8", "0", width=16, mask=1)
        fence = "(W) send.ugm (1|M0) r5 r0 null:0 0x0 0x0210011F {$2}"
        atomic = "send.ugm (8|M0) null r2 null:0 0x0 0x62020508 {A@1,$1}; "
        self.trips("22013689345", ZERO + atomic + "?", "", fence, ["dg2"], env=ERRATA)
        skipped = ("(W) mov (1|M0) f0.0<1>:uw 0x0:uw; (f0.0) if (8|M0) end end; "
                   "?send.dc1 (8|M0) r3 r2 null 0x0 0x02106E00 {$1}; "
                   "end:; endif (8|M0) after; after:")
        self.trips("address 0x7fd7bad7", skipped, "(W) ", "", ["tgl"], env=ERRATA)


class Commands(MachineTest):
    def refused(self, message, batch, targets=TARGETS, **options):
        for target in targets:
            with self.subTest(message=message, target=target):
                messages = self.submit(target, batch, lost=True, **options)[1]
                self.expect_message(target, messages, message)

    def test_the_unknown_is_named(self):
        self.refused("unknown header 0x1f800000", [0x3f << 23])
        self.refused("unknown register 0x1234", mi(0x22, 0x1234, 0))
        self.refused("unknown header 0x78010000", command(0x7801, 0))
        self.refused("PIPE_CONTROL .* has 5 dwords, not 6", command(0x7a00, 0, 0, 0, 0))
        self.refused("no such command", walker("tgl"), ["dg2"])
        self.refused("no such command", walker("dg2"), ["tgl"])

    def test_addresses(self):
        self.refused("in no buffer", mi(0x20, BASE + SIZE, 0, 1))
        self.refused("only the kernel", mi(0x20, BASE + DATA, 0, 1, flags=1 << 22))
        self.refused("aligned to 8", command(0x7a00, 1 << 14, BASE + DATA + 4, 0, 1, 0))
        for target, distance in (("tgl", 512), ("dg2", 1024)):
            end = SIZE - distance
            options = {"contents": {end - 4: pack([BATCH_END] * 2)}, "env": ERRATA}
            self.submit(target, mi(0x31, BASE + end - 4, 0, flags=1 << 8), **options)
            self.refused("bytes ahead", mi(0x31, BASE + end, 0, flags=1 << 8), [target], **options)

    def test_a_dispatch_needs_its_state(self):
        self.refused("was not loaded", walker("tgl"), ["tgl"])
        self.refused("needs the GPGPU pipeline", walker("dg2"), ["dg2"])
        self.refused("cannot have 17 threads", set_up("dg2") + walker("dg2", threads=17), ["dg2"])

    def test_the_order_of_flushes(self):
        stall, textures, select_3d = 1 << 20, 1 << 10, 0x69040300
        for target in TARGETS:
            options = {"contents": {CODE: self.assemble(target, END[target]),
                                    DESCRIPTOR: pack(descriptor(target, 1, True, 1))},
                       "env": ERRATA}
            work = set_up(target) + walker(target)
            flush = command(0x7a00, stall | textures, 0, 0, 0, 0)
            self.refused("has not been flushed", work + flush + [select_3d], [target], **options)
            flush[0] |= 1 << 9
            self.submit(target, work + flush + [select_3d], **options)
            flush[1] = textures
            self.refused("textures .* needs a stall", work + flush, [target], **options)

    def test_state_lasts_from_batch_to_batch(self):
        store = mi(0x24, 0x2600, BASE + DATA, 0)
        words, messages = self.submit("dg2", set_up("dg2") + mi(0x22, 0x2600, 77),
                                      walker("dg2") + store, env={"TEPUI_SIM_STATS": "1"},
                                      contents={CODE: self.assemble("dg2", END["dg2"])})
        self.assertEqual(words[0], 77)
        self.assertIn("submission=2 route=direct dispatches=1 threads=1 alu=1 math=0 control=0 "
                      "sync=1 send=1 draws=0\n", messages)

    def test_second_level_batches_return(self):
        callee = BATCHES + 0x800
        batch = mi(0x31, BASE + callee, 0, flags=1 << 22 | 1 << 8) + mi(0x20, BASE + DATA, 0, 1)
        contents = {callee: pack(mi(0x20, BASE + DATA, 0, 2, 3) + [BATCH_END])}
        self.assertEqual(self.submit("tgl", batch, contents=contents)[0][:3], [1, 3, 0])
