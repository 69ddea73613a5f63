"""The G13 instructions that the compiler emits. Parts stand in the order in which they are printed,
which is also the order of the sources in MIR."""

from agx_opcode import Part, dst, field, flag, modifier, ones, op, parameter, src

for prefix in ("ABS", "NEG", "SEXT"):
    for number in range(3):
        modifier(f"{prefix}{number}")
modifier("SAT")
modifier("ROUND_EVEN", 1, "rtz,rte")
modifier("NEST", 2)
modifier("FORMAT", 4, "i8,i16,i32,f16,u8norm,s8norm,u16norm,s16norm,rgb10a2,,srgba8,,rg11b10f,"
         "rgb9e5,rg11b10f.rtz")
modifier("MASK", 4, ",x,y,xy,z,xz,yz,xyz,w,xw,yw,xyw,zw,xzw,yzw,xyzw")
modifier("WIDE")
modifier("UNSIGNED", 1, "signed,unsigned")
modifier("COHERENT")
modifier("SLOT")
modifier("LAST")

parameter("NUMBER", 32)
parameter("TARGET", 32)
parameter("ICOND", 4, "ueq,ult,ugt,,seq,slt,sgt,,nueq,ugte,ulte,,nseq,sgte,slte")
parameter("FCOND", 4, "eq,lt,gt,ltn,,gte,lte,gtn,neq,nlt,ngt,nltn,,ngte,nlte,ngtn")
parameter("SHIFT", 3, ",lsl 1,lsl 2,lsl 3,lsl 4")
parameter("WIDTH", 5)
parameter("TRUTH", 4)
parameter("SPECIAL", 8)
parameter("CONVERSION", 4, "u8_to_f,s8_to_f,,,f_to_u16,f_to_s16,u16_to_f,s16_to_f,f_to_u32,"
          "f_to_s32,u32_to_f,s32_to_f")
parameter("COMBINER", 5, "and,fadd,or,fmul,xor,fmin,,fmax,,,,,,,,,iadd,,,,smin,,smax,,,,,,umin,,"
          "umax")
parameter("ATOMIC", 4, "add,sub,xchg,cmpxchg,umin,imin,umax,imax,and,or,xor")
parameter("DIM", 4, "tex_1d,tex_1d_array,tex_2d,tex_2d_array,tex_2d_ms,tex_3d,tex_cube,"
          "tex_cube_array,tex_2d_ms_array")
parameter("LOD_MODE", 4, "auto_lod,,,,lod_grad,auto_lod_bias,lod_min,,,,,,lod_grad_min,"
          "auto_lod_bias_min", shift=4)
parameter("GATHER", 3, "none,gather_r,,gather_g,,gather_b,,gather_a", shift=8)
parameter("COMPARES", 1, shift=11)
parameter("OFFSETS", 1, shift=12)
parameter("QUERIES_LOD", 1, ",query_lod", shift=13)
parameter("WRITABLE", 1, ",writable", shift=14)
parameter("SHORT_COORD", 1, shift=15)
parameter("STATE", 6, shift=4)
parameter("BLOCK_UNKNOWN", 1, shift=10)  # Honeykrisp always sets it
parameter("COUNT", 2)
parameter("LOCATION", 2, "center,sample,centroid,sample", shift=2)


def result(tail: int) -> Part:
    """The top two bits of each register number are in a 16-bit tail, which starts at `tail`."""
    return dst("DST", f"7:14 {tail + 12}:{tail + 13}")


def source(index: int, tail: int, kind: str = "SRC", half: bool = False) -> Part:
    low, high = 16 + 12 * index, tail + 10 - 2 * index
    body = f"{low}:{low + 8} _" if half else f"{low}:{low + 9}"
    return src(kind, f"{body} {high}:{high + 1}")


def integers(count: int, tail: int) -> list[Part]:
    return [source(index, tail) for index in range(count)]


def extended(count: int, tail: int) -> list[Part]:
    return integers(count, tail) + [flag(f"SEXT{i}", 26 + 12 * i) for i in range(count)]


def floats(count: int, tail: int, half: bool = False) -> list[Part]:
    parts = []
    for index in range(count):
        first = 26 + 12 * index - half
        parts += [source(index, tail, "FSRC", half), flag(f"ABS{index}", first),
                  flag(f"NEG{index}", first + 1)]
    return parts


def compared(letter: str, tail: int) -> list[Part]:
    return floats(2, tail) if letter == "f" else integers(2, tail)


SAT = flag("SAT", 6)
SHIFT = field("SHIFT", "39 52:53")

op("mov_imm16", 0x062, (4, 6), [dst("DST", "7 _ 9:14 44:45"), src("IMM", "16:31")], "", "mov_imm")
op("mov_imm32", 0x162, (6, 8), [dst("WORD", "9:14 60:61"), src("IMM", "16:47")], "", "mov_imm")
op("get_sr", 0x72, 4, [result(16), field("SPECIAL", "16:21 26:27")])

op("iadd", 0x0e, 8, [SAT, result(32), *extended(2, 32), SHIFT])
op("isub", 0x0e | ones(27), 8, [SAT, result(32), *extended(2, 32), SHIFT])
op("imadd", 0x1e, 8, [SAT, result(48), *extended(3, 48), SHIFT], "COMMUTES")
op("imsub", 0x1e | ones(27), 8, [SAT, result(48), *extended(3, 48), SHIFT], "COMMUTES")
for name, bits in (("bfi", 0), ("bfeil", ones(15)), ("extr", ones(26))):
    op(name, 0x2e | bits, 8, [result(48), *integers(3, 48), field("WIDTH", "38:39 50:51 63")])
op("asr", 0x2e | ones(15, 26), 8, [result(48), *integers(2, 48)])
op("bitop", 0x7e, 6, [field("TRUTH", "26:27 38:39"), result(32), *integers(2, 32)])
for code, name in enumerate(("bitrev", "popcount", "ffs"), 1):
    op(name, 0x3e | code << 26, 6, [result(32), *integers(1, 32)])
op("convert", 0x3e | ones(15), 6,
   [field("CONVERSION", "16:19"), result(32), source(1, 32), field("ROUND_EVEN", "26")])

for size, is_half, base in (("32", False, 0x0a), ("16", True, 0x06)):
    op("fmul" + size, base | 0x10, (4, 6), [SAT, result(32), *floats(2, 32, is_half)],
       "FLOAT COMMUTES")
    op("fadd" + size, base | 0x20, (4, 6), [SAT, result(32), *floats(2, 32, is_half)],
       "FLOAT COMMUTES")
    op("fmadd" + size, base | 0x30, (6, 8), [SAT, result(48), *floats(3, 48, is_half)],
       "FLOAT COMMUTES")
for name, code in (("floor", 0x00), ("rsqrt_special", 0x01), ("dfdx", 0x04), ("dfdy", 0x06),
                   ("rcp", 0x08), ("rsqrt", 0x09), ("sin_pt_1", 0x0a), ("log2", 0x0c),
                   ("exp2", 0x0d), ("sin_pt_2", 0x0e), ("ceil", 0x10), ("trunc", 0x20),
                   ("rint", 0x30)):
    op(name, 0x0a | code << 28, (4, 6), [SAT, result(32), *floats(1, 32)], "FLOAT")

# What compares two integers or two floats.
PICKS = [src("PICK", "40:48 70:71"), src("PICK", "52:60 68:69")]
for letter, kind_bit, props in (("i", 0x10, ""), ("f", 0, "FLOAT")):
    cond = letter.upper() + "COND"
    op(f"{letter}cmpsel", 0x02 | kind_bit, (8, 10),
       [field(cond, "61:63"), result(64), *compared(letter, 64), *PICKS], props)
    for name, bits in (("ballot", ones(48)), ("quad_ballot", 0)):
        op(f"{letter}cmp_{name}", 0x22 | kind_bit | bits, 8,
           [result(32), field(cond, "61:63 47"), *compared(letter, 32)], props)
    for code, name in enumerate(("if", "else", "while")):
        op(f"{name}_{letter}cmp", 0x42 | kind_bit | code << 9, 6,
           [field(cond, "13:15 8"), *compared(letter, 32), field("NEST", "11:12")],
           props + " DRAINS")
op("pop_exec", 0x652, 6, [field("NEST", "11:12")], "DRAINS")
op("jmp_exec_any", 0xc000, 6, [field("TARGET", "16:47")], "JUMP DRAINS")
op("jmp_exec_none", 0xc020, 6, [field("TARGET", "16:47")], "JUMP DRAINS")
op("stop", 0x88, 2, [])
op("trap", 0x08, 2, [])

for group, is_simd in (("simd", 1), ("quad", 0)):
    for code, suffix in enumerate(("", "_xor", "_up", "_down")):
        op(f"{group}_shuffle{suffix}", 0x6f | is_simd << 26 | code << 38, 6,
           [result(32), *integers(2, 32)])
    for code, name in enumerate(("reduce", "prefix")):
        op(f"{group}_{name}", 0x806f | is_simd << 29 | code << 30, 6,
           [field("COMBINER", "28 38:40 47"), result(32), *integers(1, 32)])

# Device memory and the stack.
SLOT = field("SLOT", "30")
DATA = "10:15 40:41"
INDEX = src("INDEX", "20:23 32:35 56:63 24")
ADDRESS = [src("BASE", "16:19 36:39 27"), INDEX, field("UNSIGNED", "25")]
CHANNELS = [field("MASK", "52:55"), flag("WIDE", 49)]
for name, bits, data in (("load", 0x05, dst("DATA", DATA)), ("store", 0x45, src("DATA", DATA))):
    op("device_" + name, bits | ones(26, 46, 47), 8,
       [SLOT, field("FORMAT", "7:9 48"), *CHANNELS, data, *ADDRESS, field("SHIFT", "42:43"),
        flag("COHERENT", 44), flag("COHERENT", 45)], "ASYNC")
for name, bits, data in (("load", 0x35, dst("DATA", DATA)), ("store", 0xb5, src("DATA", DATA))):
    op("stack_" + name, bits | ones(26, 46, 47), 8,
       [field("FORMAT", "8:9"), *CHANNELS, data, INDEX, SLOT], "ASYNC")
op("uniform_store", 0xc5 | ones(24, 26, 27, 28, 29, 47), 8,
   [field("MASK", "52:55"), src("DATA", DATA), field("NUMBER", "20:23 32:35 56:63")])
for name, bits in (("atomic", ones(47)), ("atomic_void", 0)):
    returned = [dst("WORD", DATA)] if bits else []
    op(name, 0x15 | ones(26, 31, 44, 46) | bits, 8,
       [field("ATOMIC", "6:9"), SLOT, *returned, *ADDRESS, src("OPERAND", "48:55")], "ASYNC",
       "atomic")
op("stack_adjust", 0xb5 | ones(16, 24, 26, 37, 47), 8, [field("NUMBER", "20:23 32:35 56:63")])

# What only the program that allocates stacks uses.
STACK_BLOCK = 0x75 | ones(24, 26, 46, 47, 52)
op("stack_unmap", STACK_BLOCK, 8, [dst("WORD", DATA), field("NUMBER", "20:23 32:35 56:63")])
op("stack_map", STACK_BLOCK | ones(16), 8,
   [src("WORD", DATA), field("NUMBER", "20:23 32:35 56:63")])
op("jmp_if_skipping_doorbell", 0x20, 4, [field("NUMBER", "16:23")], "DRAINS")
op("doorbell", 0x28, 2, [field("NUMBER", "8:15")])

# Workgroup memory.
LOCAL_DATA = "9:14 60:61"
LOCAL_ADDRESS = [src("LOCAL_BASE", "16:21 58:59 22:23"), src("LOCAL_INDEX", "28:33 48:57 34")]
LOCAL_CHANNELS = [field("FORMAT", "24:27"), field("MASK", "36:39"), flag("WIDE", 8)]
op("threadgroup_load", 0x8069, 8, [*LOCAL_CHANNELS, dst("DATA", LOCAL_DATA), *LOCAL_ADDRESS])
op("threadgroup_store", 0x8029, 8, [*LOCAL_CHANNELS, src("DATA", LOCAL_DATA), *LOCAL_ADDRESS])
for suffix, bits in (("", ones(8, 38)), ("_void", 0)):
    returned = [dst("WORD", LOCAL_DATA)] if bits else []
    op("threadgroup_atomic" + suffix, 0x8019 | ones(36, 47) | bits, 10,
       [field("ATOMIC", "24:27"), *returned, *LOCAL_ADDRESS, src("OPERAND", "64:71")], "",
       "threadgroup_atomic")

op("wait", 0x38, 2, [field("SLOT", "8")])
op("threadgroup_barrier", 0x68, 2, [], "DRAINS")
op("memory_barrier", 0xf5, 2, [field("NUMBER", "8:15")], "DRAINS")

# Textures. Each names its descriptor by an offset from an address in uniform registers.
for name, bits in (("texture_sample", 0x31), ("texture_load", 0x71)):
    op(name, bits | ones(38, 39, 45, 46), (8, 12),
       [field("GATHER", "87:89"), field("MASK", "48:51"), flag("WIDE", 8),
        dst("DATA", "9:14 72:73"), src("HEAP", "64:68"), src("WORD", "32:37 78:79"),
        src("SAMPLER", "56:61 92:93 62"), field("DIM", "40:42 71"), src("COORD", "16:21 74:75"),
        field("LOD_MODE", "52:55"), src("LOD", "24:29 76:77"), src("EXTRA", "80:85 94:95"),
        field("QUERIES_LOD", "31"), field("WRITABLE", "43"), flag("COMPARES", 23),
        flag("OFFSETS", 91), flag("SHORT_COORD", 47), flag("COHERENT", 44), field("SLOT", "63")],
       "ASYNC")
op("image_write", 0xf1 | ones(23, 38, 39, 43, 46), (6, 8),
   [src("TEXEL", "9:14 56:57"), flag("WIDE", 8), src("COORD", "16:21 58:59"),
    src("SMALL", "24:29 60:61 31"), src("HEAP", "48:52"), src("WORD", "32:37 62:63"),
    field("DIM", "40:42 55"), flag("SHORT_COORD", 47), flag("COHERENT", 44), flag("COHERENT", 45)])
# Stores the tile, from an offset within its samples, through a texture state register.
op("image_write_block", 0x80b1 | ones(31, 43, 46), 10,
   [src("WORD", "9:14 56:57"), src("WORD", "16:21 58:59"), field("STATE", "32:37"),
    field("DIM", "40:42 55"), field("FORMAT", "8 64:66"), flag("BLOCK_UNKNOWN", 67)])

# Varyings and the tile buffer.
op("st_var", 0x11 | ones(31), 4,
   [src("WORD", "9:14 24:25"), src("SMALL", "16:21 26:27 23"), flag("LAST", 7)])
op("no_var", 0x51 | ones(31), 4, [])
COEFFICIENT = src("COEFFICIENT", "16:21 58:59")
ITERATED = [dst("CHANNELS", "9:14 56:57"), flag("WIDE", 8), field("COUNT", "30:31", shown=False),
            COEFFICIENT]
WHERE = [field("LOCATION", "48:49"), src("SAMPLES", "32:39")]
op("iter", 0x8021, 8, [*ITERATED, *WHERE])
op("iterproj", 0x8061, 8, [*ITERATED, src("COEFFICIENT", "24:29 60:61"), *WHERE])
op("ldcf", 0x81a1 | ones(30), 8, [dst("PLANE", "9:14 56:57"), COEFFICIENT])
TILE = [*LOCAL_CHANNELS, field("NUMBER", "28:34 40:41"), src("SAMPLES", "42:47 56:57 22")]
op("ld_tile", 0x49 | ones(35), 8, [dst("DATA", LOCAL_DATA), *TILE])
op("st_tile", 0x09, 8, [src("DATA", LOCAL_DATA), *TILE])
AFFECTED = src("SMALL", "9:14 24:25 8")
op("sample_mask", 0xc1, 4, [AFFECTED, src("SMALL", "16:21 26:27 23")])
op("zs_emit", 0x41 | ones(29), 4, [AFFECTED, src("WORD", "16:21 26:27")])
op("wait_pix", 0x48, 4, [field("NUMBER", "8:17")])
op("signal_pix", 0x58, 4, [field("NUMBER", "8:17")])
