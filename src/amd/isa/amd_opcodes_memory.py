"""RDNA2's memory, image and export opcodes."""

from amd_opcode import op

WORDS = {1: "b32", 2: "b64", 3: "b96", 4: "b128", 8: "b256", 16: "b512"}


def dwords(count: int) -> str:
    return "dword" if count == 1 else f"dwordx{count}"


for code, count in enumerate((1, 2, 4, 8, 16)):
    op("SMEM", "s_load_" + dwords(count), code, f"{WORDS[count]} = b64 b32", "LOAD")
    op("SMEM", "s_buffer_load_" + dwords(count), code + 8, f"{WORDS[count]} = b128 b32", "LOAD")
op("SMEM", "s_gl1_inv", 0x1f, "=", "EFFECT")
op("SMEM", "s_dcache_inv", 0x20, "=", "EFFECT")
op("SMEM", "s_memtime", 0x24, "b64 =", "EFFECT")
op("SMEM", "s_memrealtime", 0x25, "b64 =", "EFFECT")

# Buffer, global and scratch accesses share their numbers.
BUFFER_ADDRESS = "b128 vector b32"
ATOMICS = dict(swap=0x30, cmpswap=0x31, add=0x32, sub=0x33, smin=0x35, umin=0x36, smax=0x37,
               umax=0x38, xor=0x3b, inc=0x3c, dec=0x3d, fcmpswap=0x3e, fmin=0x3f, fmax=0x40)
ATOMICS |= {"and": 0x39, "or": 0x3a}
for form, stem, address in (("MUBUF", "buffer", BUFFER_ADDRESS), ("GLOBAL", "global", "vector b64"),
                            ("SCRATCH", "scratch", "vector b32")):
    for code, name in enumerate(("ubyte", "sbyte", "ushort", "sshort"), 0x08):
        op(form, f"{stem}_load_{name}", code, f"b32 = {address}", "VMEM LOAD")
    for code, name in enumerate(("byte", "byte_d16_hi", "short", "short_d16_hi"), 0x18):
        op(form, f"{stem}_store_{name}", code, f"= {address} b32", "VMEM STORE")
    for code, count in enumerate((1, 2, 4, 3), 0x0c):
        data = WORDS[count]
        op(form, f"{stem}_load_{dwords(count)}", code, f"{data} = {address}", "VMEM LOAD")
        op(form, f"{stem}_store_{dwords(count)}", code + 0x10, f"= {address} {data}", "VMEM STORE")
    for code, name in ((0x20, "ubyte"), (0x22, "sbyte"), (0x24, "short")):
        for high, half in enumerate(("d16", "d16_hi")):
            op(form, f"{stem}_load_{name}_{half}", code + high, f"b32 = {address}", "VMEM LOAD")
    for name, code in ATOMICS.items() if form != "SCRATCH" else ():
        for count, suffix in ((1, ""), (2, "_x2")):
            data = WORDS[count * 2 if name.endswith("cmpswap") else count]
            result = data if form == "MUBUF" else WORDS[count]
            op(form, f"{stem}_atomic_{name}{suffix}", code + 0x20 * (count - 1),
               f"{result} = {address} {data}", "VMEM ATOMIC")

for form, stem, half_code in (("MUBUF", "buffer", 0x80), ("MTBUF", "tbuffer", 0x08)):
    for first, prefix, per_word in ((0, "format_", 1), (half_code, "format_d16_", 2)):
        for last in range(4):
            name, data = prefix + "xyzw"[:last + 1], WORDS[last // per_word + 1]
            op(form, f"{stem}_load_{name}", first + last, f"{data} = {BUFFER_ADDRESS}", "VMEM LOAD")
            op(form, f"{stem}_store_{name}", first + 4 + last, f"= {BUFFER_ADDRESS} {data}",
               "VMEM STORE")
op("MUBUF", "buffer_gl0_inv", 0x71, "=", "EFFECT")
op("MUBUF", "buffer_gl1_inv", 0x72, "=", "EFFECT")

# A returning DS atomic is 0x20 after the plain one, and a 64-bit one 0x40 after the 32-bit one.
DS_ATOMICS = (("add", "u", 0x00), ("sub", "u", 0x01), ("rsub", "u", 0x02), ("inc", "u", 0x03),
              ("dec", "u", 0x04), ("min", "i", 0x05), ("max", "i", 0x06), ("min", "u", 0x07),
              ("max", "u", 0x08), ("and", "b", 0x09), ("or", "b", 0x0a), ("xor", "b", 0x0b),
              ("mskor", "b", 0x0c), ("cmpst", "b", 0x10), ("cmpst", "f", 0x11), ("min", "f", 0x12),
              ("max", "f", 0x13))
for count, first in ((1, 0x00), (2, 0x40)):
    bits, data = 32 * count, WORDS[count]
    for name, kind, code in DS_ATOMICS:
        srcs = f"b32 {data} {data if name in ('mskor', 'cmpst') else ''}"
        op("DS", f"ds_{name}_{kind}{bits}", first + code, f"= {srcs}", "ATOMIC")
        op("DS", f"ds_{name}_rtn_{kind}{bits}", first + code + 0x20, f"{data} = {srcs}", "ATOMIC")
    op("DS", f"ds_wrxchg_rtn_b{bits}", first + 0x2d, f"{data} = b32 {data}", "ATOMIC")
    op("DS", f"ds_write_b{bits}", first + 0x0d, f"= b32 {data}", "STORE")
    op("DS", f"ds_read_b{bits}", first + 0x36, f"{data} = b32", "LOAD")
    for step, name in enumerate(("2", "2st64")):
        op("DS", f"ds_write{name}_b{bits}", first + 0x0e + step, f"= b32 {data} {data}",
           "STORE TWO_OFFSETS")
        op("DS", f"ds_read{name}_b{bits}", first + 0x37 + step, f"{WORDS[count * 2]} = b32",
           "LOAD TWO_OFFSETS")
op("DS", "ds_add_f32", 0x15, "= b32 b32", "ATOMIC")
op("DS", "ds_add_rtn_f32", 0x55, "b32 = b32 b32", "ATOMIC")
for name, code in dict(b8=0x1e, b16=0x1f, b8_d16_hi=0xa0, b16_d16_hi=0xa1).items():
    op("DS", "ds_write_" + name, code, "= b32 b32", "STORE")
for code, name in enumerate(("i8", "u8", "i16", "u16"), 0x39):
    op("DS", "ds_read_" + name, code, "b32 = b32", "LOAD")
for code, name in ((0xa2, "u8"), (0xa4, "i8"), (0xa6, "u16")):
    op("DS", f"ds_read_{name}_d16", code, "b32 = b32", "LOAD")
    op("DS", f"ds_read_{name}_d16_hi", code + 1, "b32 = b32", "LOAD")
for code, data in ((0xde, "b96"), (0xdf, "b128")):
    op("DS", "ds_write_" + data, code, f"= b32 {data}", "STORE")
    op("DS", "ds_read_" + data, code + 0x20, f"{data} = b32", "LOAD")
op("DS", "ds_swizzle_b32", 0x35, "b32 = b32")
op("DS", "ds_permute_b32", 0xb2, "b32 = b32 b32")
op("DS", "ds_bpermute_b32", 0xb3, "b32 = b32 b32")


def image(name: str, number: int, properties: str, addresses: int = 0) -> None:
    has_result, has_data = properties != "STORE", properties in ("STORE", "ATOMIC")
    sampler = "b128" if "SAMPLER" in properties else "none"
    signature = f"{'vector' * has_result} = b256 {sampler} {'vector' if has_data else 'none'}"
    row = op("MIMG", "image_" + name, number, signature, "VMEM " + properties)
    parts = set(name.split("_"))
    row.addresses, row.gradients = addresses, "d" in parts
    row.has_level = bool(parts & {"mip", "resinfo", "l", "cl"})


image("load", 0x00, "LOAD")
image("load_mip", 0x01, "LOAD")
image("store", 0x08, "STORE")
image("store_mip", 0x09, "STORE")
image("get_resinfo", 0x0e, "")
image("get_lod", 0x60, "SAMPLER")
for name, code in ATOMICS.items():
    image("atomic_" + name, code - 0x21, "ATOMIC")

# A sample's number is the sum of how it finds its level, 8 to compare and 16 for an offset.
LEVELS = ("", "_cl", "_d", "_d_cl", "_l", "_b", "_b_cl", "_lz")
for stem, first, flags in (("sample", 0x20, "LOAD SAMPLER"),
                           ("gather4", 0x40, "LOAD SAMPLER GATHER")):
    for offset in (0, 1):
        for compare in (0, 1):
            for code, level in enumerate(LEVELS, first + 16 * offset + 8 * compare):
                if stem == "sample" or "_d" not in level:
                    image(f"{stem}{'_c' * compare}{level}{'_o' * offset}", code, flags,
                          offset + compare + ("_b" in level))

op("EXP", "exp", 0, "= b32 b32 b32 b32", "EFFECT")
