"""Compute streams and USC words on the simulated g13."""

from g13_machine import (BARRIER, BASE, DATA, PAGE, RETURN, SR_GLOBAL_X, TERMINATE, UNMAPPED,
                         G13Test, get_sr, iadd, link, load, mov, pack, r32, store, u16,
                         usc_uniforms, wait, with_bits)

# Adds one to the word of each thread.
COUNT = (get_sr(2, SR_GLOBAL_X) + load(4, 2, immediate=False) + wait() + iadd(4, r32(4), 1) +
         store(4, 2, immediate=False))


class Streams(G13Test):
    def count(self, threads=1, group=1, **state):
        return self.image.launch(self.image.usc_words(COUNT, **state), threads, group)

    def add_stream(self, words):
        return self.image.add(pack(words) + bytes(0x800))

    def test_the_last_workgroup_may_be_partial(self):
        self.submit(self.count(70, 48) + TERMINATE)
        self.assertEqual(self.image.words(96), 70 * [1] + 26 * [0])

    def test_indirect_launches_count_workgroups_or_threads(self):
        header, words = self.count()[:2]
        sizes = self.image.add(pack([3, 1, 1, 2, 1, 1]))
        self.submit([header | 1 << 27, words, sizes >> 32, sizes, 2, 1, 1, *BARRIER,
                     header | 2 << 27, words, sizes >> 32, sizes, *TERMINATE])
        self.assertEqual(self.image.words(7), [2, 2, 2, 1, 1, 1, 0])

    def test_an_empty_grid_runs_nothing(self):
        self.submit(self.count(0, pointer=UNMAPPED) + TERMINATE)

    def test_links_and_calls(self):
        callee = self.add_stream(self.count(1) + BARRIER + RETURN)
        rest = self.add_stream(link(callee, call=True) + self.count(2) + TERMINATE)
        self.submit(link(callee, call=True) + link(rest) + self.count(3))
        self.assertEqual(self.image.words(3), [3, 1, 0])

    def test_high_uniforms(self):
        extra = usc_uniforms(258, 2, self.image.add(pack([0x70005])))
        code = iadd(4, u16(2) | 1 << 6, u16(3) | 1 << 6) + store(4)
        self.submit(self.image.launch(self.image.usc_words(code, extra=extra), uniforms=320) +
                    TERMINATE)
        self.assertEqual(self.image.words(1), [12])

    def test_statistics_count_the_preshader_apart(self):
        self.assertEqual(self.run_code(COUNT, threads=33, preshader=mov(4, 0),
                                       env={"TEPUI_SIM_STATS": "1"}),
                         "tepui sim: submission=1 route=direct dispatches=1 waves=2 alu=4 "
                         "control=4 device=4 local=0 stack=0 preshader=2 helper=0 "
                         "draws=0 partial_renders=0 texture=0 graphics=0\n")

    def test_broken_streams(self):
        launch = self.count()
        nested = self.add_stream(link(BASE, call=True))
        for fault, stream in [("unknown block type 5", [5 << 29]),
                              ("launch word .* bits 0x10000", [launch[0] | 1 << 16, *launch[1:]]),
                              ("unknown launch mode", [launch[0] | 3 << 27, *launch[1:]]),
                              ("offset of the USC words", [launch[0], launch[1] + 8, *launch[2:]]),
                              ("barrier .* bits 0x1", [BARRIER[0] - 1]),
                              ("return without a call", RETURN),
                              ("call inside a call", link(nested, call=True)),
                              ("not mapped", link(UNMAPPED)),
                              ("not aligned", link(DATA + 2)),
                              ("0 x 1 x 1", self.count(1, 0)),
                              ("allow 1 to 896", self.count(897, 897, halves=112)),
                              ("hang: 65536 x 65536 x 2", [*launch[:2], 65536, 65536, 2, 1, 1, 1])]:
            with self.subTest(fault):
                self.submit(stream + TERMINATE, fault)
        self.submit(self.count(896, 896, halves=112) + TERMINATE)

    def test_a_stream_ends_where_the_command_says(self):
        self.submit(BARRIER + TERMINATE, "past the end", cut=2)

    def test_the_gpu_reads_ahead_of_a_stream(self):
        self.image.add(b"", PAGE)
        self.submit(link(self.image.add(bytes(PAGE - 0x800) + pack(TERMINATE)) + PAGE - 0x800),
                    "reads ahead")

    def test_broken_usc_words(self):
        good = self.image.usc_words(COUNT)
        shared, shader, registers = 8 * 8, 8 * 12, 8 * 18
        for fault, words in [("unknown USC word 0x59", b"\x59\0\0\0" + good),
                             ("lack one of", good[:8] + good[12:]),
                             ("halves 62 to 65", usc_uniforms(62, 4, DATA) + good),
                             ("uniform data .* not mapped", usc_uniforms(0, 4, UNMAPPED) + good),
                             ("shared word", with_bits(good, 1 << shared + 10)),
                             ("shader word", with_bits(good, 1 << shader + 10)),
                             ("registers word", with_bits(good, 1 << registers + 25)),
                             ("33024 bytes", self.image.usc_words(COUNT, local=33024))]:
            with self.subTest(fault):
                self.submit(self.image.launch(words) + TERMINATE, fault)
