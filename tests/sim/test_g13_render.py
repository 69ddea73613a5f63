"""Render commands on the simulated g13: what they draw, and a broken sample for each rule."""

from g13_machine import DATA, UNMAPPED, encode, with_bits
from g13_render import (BACK, BACK_2, BLOCK_STORE, CONTROL, CULL, DEPTH, FRONT, FRONT_2,
                        HALF_VARYINGS, NO_VAR, OCCLUSION, OUTPUT_SIZE, PUNCH_THROUGH, RED,
                        SHADER_CONTROL, SIZE, STORE, TRANSLUCENT, VARYINGS, VARYINGS_2, W_CLAMP,
                        RenderTest, Scene, bits, colour, iterate, sample_mask, st_var, tile_access,
                        wait_pix)

BLUE = 0xffff0000
PAINT = colour(1, 0, 0, 1)
LATE = {"tests_early": False, "ppp": {SHADER_CONTROL: [0x200 | PUNCH_THROUGH]}}


class Drawing(RenderTest):
    def test_a_triangle_reaches_memory_through_the_end_of_tile_program(self):
        scene = Scene()
        self.assertEqual(self.render(scene), [RED] * SIZE ** 2)
        scene.programs[1] = b""
        self.assertEqual(self.render(scene), [0] * SIZE ** 2)

    def test_an_empty_tile_is_cleared_only_if_the_command_asks(self):
        scene = Scene()
        scene.draws = []
        self.assertEqual(self.render(scene), [BLUE] * SIZE ** 2)
        scene.flags = 0
        self.assertEqual(self.render(scene), [0] * SIZE ** 2)

    def test_a_varying_is_poison_outside_its_group(self):
        scene = Scene()
        scene.fragment_code = colour(0, 0, 0, 0) + iterate(16, 1) + STORE
        self.assertEqual(self.render(scene)[:SIZE],
                         [round(255 * (x + 0.5) / SIZE) for x in range(SIZE)])
        scene.ppp[VARYINGS] = [1]
        self.assertEqual(self.render(scene)[:SIZE], [0] * SIZE)

    def test_a_partial_render_goes_through_its_own_programs(self):
        scene = Scene()
        scene.draws *= 2
        scene.ppp[SHADER_CONTROL] = [0x200 | TRANSLUCENT]
        # Each draw moves blue to green, and green to red.
        scene.fragment_code = (colour(0, 0, 0, 0, 0) + wait_pix(8) + tile_access(14, loads=True) +
                               STORE)
        self.assertEqual(self.render(scene)[0], 0x0000ffff)
        self.assertEqual(self.render(scene, partial=1)[0], 0x0000ffff)
        scene.programs[3] = b""
        self.assertEqual(self.render(scene, partial=1)[0], 0)

    def test_depth_survives_a_partial_render_and_samples_are_counted(self):
        scene = Scene()
        scene.draws *= 2
        scene.depth = DEPTH
        less = [15 << 8 | 1 << 24]
        scene.ppp |= {CONTROL: [0x10200 | 2 << 14], FRONT: less, BACK: less}
        for partial, stored in (0, 0), (1, bits(0.5)):
            self.render(scene, partial=partial)
            self.assertEqual(self.image.words(2, OCCLUSION), [SIZE ** 2, 0])
            self.assertEqual(self.image.words(SIZE ** 2, DEPTH), [stored] * SIZE ** 2)


class Rules(RenderTest):
    def test_vertex_outputs(self):
        self.refuse("has not marked its last output", vertex_code=st_var(10, 0))
        self.refuse("follows the output that is marked", vertex_code=NO_VAR + st_var(10, 0))
        self.refuse("writes output 5 of 5", vertex_code=st_var(10, 5, last=True))
        self.refuse("selects 5 vertex outputs, but declares 6", ppp={OUTPUT_SIZE: [6]})

    def test_fragments_wait_for_their_pixel(self):
        self.refuse("needs wait_pix 12", fragment_code=PAINT + wait_pix(8) + tile_access(16))
        self.refuse("needs wait_pix 8", fragment_code=tile_access(16, loads=True))
        self.refuse("needs wait_pix 1", fragment_code=sample_mask(1, 1), **LATE)

    def test_the_pass_type_tells_the_truth(self):
        self.refuse("not translucent", fragment_code=wait_pix(8) + tile_access(16, loads=True))
        self.refuse("not punch-through", fragment_code=sample_mask(1, 0))
        self.refuse("disagree on early tests", tests_early=False)

    def test_each_sample_is_settled_once_before_it_is_stored(self):
        test = wait_pix(1) + sample_mask(1, 1)
        self.refuse("", fragment_code=test + PAINT + STORE, **LATE)
        self.refuse("neither killed nor tested", fragment_code=b"", **LATE)
        self.refuse("tests have not run", fragment_code=PAINT + STORE, **LATE)
        self.refuse("has been tested", fragment_code=test + sample_mask(1, 0), **LATE)

    def test_accesses_stay_within_the_tile_and_the_coefficients(self):
        self.refuse("byte 11 of a sample", fragment_code=wait_pix(12) + tile_access(16, offset=8))
        self.refuse("coefficient register 2 of 2", fragment_code=iterate(16, 2))
        self.refuse("goes beyond 2 coefficient", bindings=[2 | 2 << 8, 3 << 2 | 2 << 16])
        self.refuse("not that of its command", shared=Scene().shared ^ 0x10 << 10)
        self.refuse("too large for 4096 bytes", shared=Scene().shared ^ 48 << 24)

    def test_instructions_belong_to_their_stage(self):
        self.refuse("no meaning in this kind", vertex_code=wait_pix(1))
        self.refuse("no meaning in this kind", fragment_code=BLOCK_STORE)
        self.refuse("special register 48", fragment_code=encode(0x72 | 4 << 9 | 48 << 16, 4))

    def test_state_is_set_known_and_consistent(self):
        self.refuse("16-bit varyings 0x1 has unknown", ppp={HALF_VARYINGS: [1]})
        self.refuse("unknown bit 9", ppp={9: []})
        self.refuse("not the [0-9]+ words declared", ppp={VARYINGS_2: [0, 0, 0]})
        self.refuse("disagrees on it", ppp={CULL: [3 << 7 | 1 << 10]})
        self.refuse("not that of the provoking vertex", bindings=[2 | 2 << 8, 2 << 2])
        self.refuse("object type", ppp={FRONT_2: [0x17e00000], BACK_2: [0x17e00000]})
        scene = Scene()
        del scene.ppp[W_CLAMP]
        self.render(scene, "before the W clamp is set")

    def test_draws_are_well_formed(self):
        indexed = 3 << 29 | 7 << 22 | 3 << 20 | 2 << 17 | 6 << 8
        self.refuse("no instances", draws=[3 << 29 | 7 << 22 | 6 << 8, 3, 0, 0])
        self.refuse("primitive type 14", draws=[3 << 29 | 7 << 22 | 14 << 8, 4, 1, 0])
        self.refuse("smaller than the draw", draws=[indexed | 1, DATA, 3, 1, 0, 2])
        self.refuse("index buffer .* not mapped", draws=[indexed | 3, UNMAPPED, 3, 1, 0, 3])
        self.refuse("no restart index", draws=[indexed | 1 << 16 | 1, DATA, 3, 1, 0, 3])
        self.refuse("block type 5", draws=[5 << 29])

    def test_images_are_plain_and_mapped(self):
        writer = Scene().writer
        self.refuse("compressed image", writer=writer | 1 << 59)
        self.refuse("linear image that is not plain", writer=writer | 1 << 58)
        self.refuse("format 0x29", writer=writer | 1 << 6)
        self.refuse("beyond the memory that is mapped", writer=writer | 3 << 92)
        self.refuse("dimension 5, but its descriptor is of dimension 2",
                    programs=[b"", with_bits(BLOCK_STORE, 7 << 88), b"", b""])
        self.refuse("compressed depth", zls_control=1 << 2)
        self.refuse("depth or stencil buffer at 0x0", zls_control=1 << 19)
