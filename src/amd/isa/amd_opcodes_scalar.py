"""RDNA2's scalar ALU and program control opcodes."""

from amd_opcode import op, salu

SCC = "WRITES_SCC"
BINARY = "b32 = b32 b32"

salu("SOP2", "add_u32", 0x00, BINARY, "COMMUTES WRITES_SCC")
salu("SOP2", "sub_u32", 0x01, BINARY, SCC)
salu("SOP2", "add_i32", 0x02, BINARY, "COMMUTES WRITES_SCC", short="s_addk_i32")
salu("SOP2", "sub_i32", 0x03, BINARY, SCC)
salu("SOP2", "addc_u32", 0x04, BINARY, "COMMUTES WRITES_SCC READS_SCC")
salu("SOP2", "subb_u32", 0x05, BINARY, "WRITES_SCC READS_SCC")
for code, name in enumerate(("min_i32", "min_u32", "max_i32", "max_u32"), 0x06):
    salu("SOP2", name, code, BINARY, SCC)
salu("SOP2", "mul_i32", 0x26, BINARY, "COMMUTES", short="s_mulk_i32")
salu("SOP2", "absdiff_i32", 0x2c, BINARY, "COMMUTES WRITES_SCC")
for shift in range(1, 5):
    salu("SOP2", f"lshl{shift}_add_u32", 0x2d + shift, BINARY, SCC)
for code, name in enumerate(("ll", "lh", "hh"), 0x32):
    salu("SOP2", f"pack_{name}_b32_b16", code, BINARY)
salu("SOP2", "mul_hi_u32", 0x35, BINARY, "COMMUTES")
salu("SOP2", "mul_hi_i32", 0x36, BINARY, "COMMUTES")

LOGIC = ("and", "or", "xor", "andn2", "orn2", "nand", "nor", "xnor")
SAVES_EXEC = "WRITES_SCC READS_EXEC WRITES_EXEC"

# The 64-bit form of each of these follows the 32-bit one, in this table too.
SIZED = [
    ("SOP2", "cselect_b", 0x0a, "T = T T", "READS_SCC"),
    *(("SOP2", name + "_b", 0x0e + 2 * index, "T = T T",
       SCC if name.endswith("2") else "COMMUTES WRITES_SCC") for index, name in enumerate(LOGIC)),
    ("SOP2", "lshl_b", 0x1e, "T = T b32", SCC),
    ("SOP2", "lshr_b", 0x20, "T = T b32", SCC),
    ("SOP2", "ashr_i", 0x22, "T = T b32", SCC),
    ("SOP2", "bfm_b", 0x24, "T = b32 b32", ""),
    ("SOP1", "cmov_b", 0x05, "T = T T", "READS_SCC TIED"),
    ("SOP1", "not_b", 0x07, "T = T", SCC),
    ("SOP1", "wqm_b", 0x09, "T = T", SCC),
    ("SOP1", "brev_b", 0x0b, "T = T", ""),
    ("SOP1", "bcnt0_i32_b", 0x0d, "b32 = T", SCC),
    ("SOP1", "bcnt1_i32_b", 0x0f, "b32 = T", SCC),
    ("SOP1", "ff0_i32_b", 0x11, "b32 = T", ""),
    ("SOP1", "ff1_i32_b", 0x13, "b32 = T", ""),
    ("SOP1", "flbit_i32_b", 0x15, "b32 = T", ""),
    ("SOP1", "bitset0_b", 0x1b, "T = b32 T", "TIED"),
    ("SOP1", "bitset1_b", 0x1d, "T = b32 T", "TIED"),
    ("SOP1", "quadmask_b", 0x2c, "T = T", SCC),
    ("SOP1", "movrels_b", 0x2e, "T = T", "READS_M0 REGISTER_SOURCE"),
    ("SOP1", "movreld_b", 0x30, "T = T", "READS_M0 EFFECT"),
]
for form, stem, code, signature, properties in SIZED:
    salu(form, stem + "32", code, signature.replace("T", "b32"), properties)
    salu(form, stem + "64", code + 1, signature.replace("T", "b64"), properties)

for stem, code in (("bfe_u", 0x27), ("bfe_i", 0x28)):
    salu("SOP2", stem + "32", code, BINARY, SCC)
    salu("SOP2", stem + "64", code + 2, "b64 = b64 b32", SCC)
for stem, narrow, wide in (
        *((f"{name}_saveexec", 0x3c + index, 0x24 + index) for index, name in enumerate(LOGIC)),
        ("andn1_saveexec", 0x44, 0x37), ("orn1_saveexec", 0x45, 0x38),
        ("andn1_wrexec", 0x46, 0x39), ("andn2_wrexec", 0x47, 0x3a)):
    salu("SOP1", stem + "_b32", narrow, "b32 = b32", SAVES_EXEC)
    salu("SOP1", stem + "_b64", wide, "b64 = b64", SAVES_EXEC)

salu("SOP1", "mov_b32", 0x03, "b32 = b32", short="s_movk_i32")
salu("SOP1", "mov_b64", 0x04, "b64 = b64")
salu("SOP1", "flbit_i32", 0x17, "b32 = b32")
salu("SOP1", "flbit_i32_i64", 0x18, "b32 = b64")
salu("SOP1", "sext_i32_i8", 0x19, "b32 = b32")
salu("SOP1", "sext_i32_i16", 0x1a, "b32 = b32")
salu("SOP1", "getpc_b64", 0x1f, "b64 =")
salu("SOP1", "setpc_b64", 0x20, "= b64", "EFFECT REGISTER_SOURCE")
salu("SOP1", "swappc_b64", 0x21, "b64 = b64", "EFFECT")
salu("SOP1", "abs_i32", 0x34, "b32 = b32", SCC)
salu("SOP1", "bitreplicate_b64_b32", 0x3b, "b64 = b32")

# Each relation, with its mirror image and its opposite.
RELATIONS = (("eq", "eq", "lg"), ("lg", "lg", "eq"), ("gt", "lt", "le"), ("ge", "le", "lt"),
             ("lt", "gt", "ge"), ("le", "ge", "gt"))
for first, kind in ((0, "i32"), (6, "u32")):
    for code, (name, mirror, opposite) in enumerate(RELATIONS, first):
        salu("SOPC", f"cmp_{name}_{kind}", code, "= b32 b32", SCC, swapped=f"s_cmp_{mirror}_{kind}",
             inverse=f"s_cmp_{opposite}_{kind}", short=f"s_cmpk_{name}_{kind}")
    for code, (name, _, _) in enumerate(RELATIONS, first):
        salu("SOPK", f"cmpk_{name}_{kind}", code + 3, "= b32", SCC)
salu("SOPC", "cmp_eq_u64", 0x12, "= b64 b64", "COMMUTES WRITES_SCC", inverse="s_cmp_lg_u64")
salu("SOPC", "cmp_lg_u64", 0x13, "= b64 b64", "COMMUTES WRITES_SCC", inverse="s_cmp_eq_u64")
for bit in (0, 1):
    for code, kind in ((0x0c, "b32"), (0x0e, "b64")):
        salu("SOPC", f"bitcmp{bit}_{kind}", code + bit, f"= {kind} b32", SCC,
             inverse=f"s_bitcmp{1 - bit}_{kind}")

salu("SOPK", "movk_i32", 0x00, "b32 =")
salu("SOPK", "cmovk_i32", 0x02, "b32 = b32", "READS_SCC TIED")
salu("SOPK", "addk_i32", 0x0f, "b32 = b32", "WRITES_SCC TIED")
salu("SOPK", "mulk_i32", 0x10, "b32 = b32", "TIED")
salu("SOPK", "getreg_b32", 0x12, "b32 =", "EFFECT")
salu("SOPK", "setreg_b32", 0x13, "= b32", "EFFECT")
salu("SOPK", "setreg_imm32_b32", 0x15, "= b32", "EFFECT LITERAL")
for code, name in enumerate(("vscnt", "vmcnt", "expcnt", "lgkmcnt"), 0x17):
    op("SOPK", "s_waitcnt_" + name, code, "= b32", "EFFECT")

op("SOPP", "s_branch", 0x02, "=", "BRANCH")
for code, when, opposite, reads in ((0x04, "scc0", "scc1", "SCC"), (0x06, "vccz", "vccnz", "VCC"),
                                    (0x08, "execz", "execnz", "EXEC")):
    op("SOPP", "s_cbranch_" + when, code, "=", "BRANCH READS_" + reads,
       inverse="s_cbranch_" + opposite)
    op("SOPP", "s_cbranch_" + opposite, code + 1, "=", "BRANCH READS_" + reads,
       inverse="s_cbranch_" + when)
for name, code in dict(nop=0x00, endpgm=0x01, barrier=0x0a, waitcnt=0x0c, sethalt=0x0d, sleep=0x0e,
                       setprio=0x0f, trap=0x12, icache_inv=0x13, code_end=0x1f, inst_prefetch=0x20,
                       clause=0x21, waitcnt_depctr=0x23, round_mode=0x24, denorm_mode=0x25).items():
    op("SOPP", "s_" + name, code, "=", "EFFECT")
op("SOPP", "s_sendmsg", 0x10, "=", "EFFECT READS_M0")
