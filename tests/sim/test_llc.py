"""The same LLVM IR, compiled by llc for the simulator and for the host, must give the same bits.

An operation is a line of IR on %a, %b and %c of one type that leaves a result of that type in %r.
It may use eight bytes of global memory at `GLOBAL` and of LDS at `LOCAL`.
Each runs on values that differ by lane, and on uniform ones, which llc gives to the scalar unit.
"""

import ctypes
import itertools
import random
import struct

from machine import END, MachineTest, dispatch

BITS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "half": 16, "float": 32, "double": 64,
        "<2 x i16>": 32, "<2 x half>": 32}
FLOAT_CODES = {"half": "e", "float": "f", "double": "d", "<2 x half>": "e"}
INPUTS = 512


def call(name, *operands):
    typed = [operand if " " in operand else f"T {operand}" for operand in operands]
    return f"%r = call T @llvm.{name}({', '.join(typed)})"


def lanes(kind, scalar):
    return f"{kind[:5]}{scalar}>" if kind.startswith("<") else scalar


def integer_operations(kind):
    width = int(kind.rstrip(">").split("i")[-1])

    def constant(value):
        return f"splat (i{width} {value})" if kind.startswith("<") else str(value)

    flags = lanes(kind, "i1")
    count = f"%n = and T %b, {constant(width - 1)};"
    yield from (f"%r = {op} T %a, %b" for op in ["add", "sub", "mul", "and", "or", "xor"])
    yield from (f"{count} %r = {op} T %a, %n" for op in ["shl", "lshr", "ashr"])
    yield from (f"%n = or T %b, {constant(1)}; %r = {op} T %a, %n" for op in ["udiv", "urem"])
    yield from (f"%n = or T %b, {constant(1)}; %m = ashr T %a, {constant(1)}; %r = {op} T %m, %n"
                for op in ["sdiv", "srem"])
    for op in ["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]:
        yield call(op, "%a", "%b")
    for op in ["smin", "smax", "umin", "umax"]:
        yield call(op, "%a", "%b").replace("%r", "%t") + ";" + call(op, "%t", "%c")
    for low, high in [("smax", "smin"), ("umax", "umin")]:
        yield (call(low, "%a", f"T {constant(3)}").replace("%r", "%t") + ";" +
               call(high, "%t", f"T {constant(99)}"))
    yield from (call(op, "%a", "%b", "%c") for op in ["fshl", "fshr"])
    yield from (call(op, "%a") for op in ["ctpop", "bitreverse"])
    yield from (call(op, "%a", "i1 false") for op in ["ctlz", "cttz", "abs"])
    for relation in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]:
        yield f"%t = icmp {relation} T %a, %b; %r = select {flags} %t, T %c, T %a"
    for first, second in [("mul", "add"), ("add", "add"), ("xor", "add"), ("and", "or"),
                          ("or", "or"), ("xor", "xor")]:
        yield f"%t = {first} T %a, %b; %r = {second} T %t, %c"
    for op in ["and", "or", "xor"]:
        yield f"%t = xor T %b, {constant(-1)}; %r = {op} T %a, %t"
        yield f"%t = {op} T %a, %b; %r = xor T %t, {constant(-1)}"
    for value in [-3, 100, 0x3c00 % 2 ** (width - 1)]:
        yield from (f"%r = {op} T %a, {constant(value)}" for op in ["add", "mul", "xor"])
    yield f"%t = shl T %a, {constant(3)}; %r = add T %t, %b"
    yield f"%t = shl T %a, {constant(2)}; %r = ashr T %t, {constant(5)}"
    yield f"%t = lshr T %a, {constant(2)}; %r = and T %t, {constant(15)}"
    if width > 8:
        yield call("bswap", "%a")
    if kind in ["i32", "i64"]:
        for extend, narrow in itertools.product(["zext", "sext"], ["i8", "i16", "i24"]):
            if (kind, extend, narrow) == ("i64", "zext", "i24"):
                continue  # llc-19 drops the masks: it emits a bare v_mad_u64_u32.
            yield (f"%p = trunc T %a to {narrow}; %q = trunc T %b to {narrow};"
                   f"%x = {extend} {narrow} %p to T; %y = {extend} {narrow} %q to T;"
                   "%t = mul T %x, %y; %r = add T %t, %c")


def memory_operations(kind):
    for cell in ["GLOBAL", "LOCAL"]:
        start = f"store volatile T %a, {cell};"
        end = f"%new = load volatile T, {cell}; %t = mul T %new, 3; %r = add T %old, %t"
        if kind in ["i32", "i64"]:
            for op in ["xchg", "add", "sub", "and", "or", "xor", "min", "max", "umin", "umax",
                       "uinc_wrap", "udec_wrap"]:
                atomic = f"atomicrmw {op} {cell}, T %b monotonic;"
                yield f"{start} %old = {atomic} {end}"
                yield f"{start} {atomic} %r = load volatile T, {cell}"
            yield (f"{start} %pair = cmpxchg {cell}, T %b, T %c monotonic monotonic;"
                   f"%old = extractvalue {{T, i1}} %pair, 0; {end}")
        for extend, narrow in itertools.product(["zext", "sext"], ["i8", "i16"]):
            load = f"{start} %n = load volatile {narrow}, {cell};"
            if kind == "i32":
                yield f"{load} %r = {extend} {narrow} %n to T"
            elif kind == "<2 x i16>":
                widen = "bitcast" if narrow == "i16" else extend
                yield from (f"{load} %e = {widen} {narrow} %n to i16;"
                            f"%r = insertelement T %b, i16 %e, i32 {half}" for half in [0, 1])
        if kind == "i32":
            for narrow in ["i8", "i16"]:
                yield (f"{start} %h = lshr T %b, 16; %n = trunc T %h to {narrow};"
                       f"store volatile {narrow} %n, {cell}; %r = load volatile T, {cell}")


def float_operations(kind):
    scalar = "half" if "half" in kind else kind
    flags = lanes(kind, "i1")
    yield from (f"%r = {op} T %a, %b" for op in ["fadd", "fsub", "fmul"])
    yield from (call(op, "%a") for op in ["floor", "ceil", "trunc", "roundeven", "round", "fabs"])
    yield call("copysign", "%a", "%b")
    yield "%n = fneg T %b; %t = call T @llvm.fabs(T %a); %r = fadd T %t, %n"
    relations = ["eq", "gt", "ge", "lt", "le", "ne"]
    for relation in ["ord", "uno", *(order + r for order in "ou" for r in relations)]:
        yield f"%t = fcmp {relation} T %a, %b; %r = select {flags} %t, T %c, T %a"
    for mask in [0x3, 0x204, 0x108, 0x90, 0x1c, 0x60]:
        yield (f"%t = call {flags} @llvm.is.fpclass(T %a, i32 {mask});"
               f"%r = select {flags} %t, T %b, T %c")
    for sign, width in itertools.product("su", [16, 32, 64]):
        integer = lanes(kind, f"i{width}")
        yield (f"%t = call {integer} @llvm.fpto{sign}i.sat(T %a);"
               f"%r = {sign}itofp {integer} %t to T")
    if scalar == "half":
        # The host would round a half's fused sum twice, so it is done in doubles there.
        yield call("fma", "%a", "%b", "%c")
    else:
        narrow = "half" if kind == "float" else "float"
        yield from [call("fma", "%a", "%b", "%c"), "%r = fdiv T %a, %b", call("sqrt", "%a"),
                    f"%t = fptrunc T %a to {narrow}; %r = fpext {narrow} %t to T",
                    "%t = call {T, i32} @llvm.frexp(T %a); %r = extractvalue {T, i32} %t, 0",
                    "%n = call i8 @llvm.fptosi.sat(T %b); %e = sext i8 %n to i32;" +
                    call("ldexp", "%a", "i32 %e")]


def operation_function(index, kind, body, spaces):
    word = f"i{BITS[kind]}"
    narrow, widen = ("bitcast", "bitcast") if word == "i64" else ("trunc", "zext")
    cells = f"{spaces[0]} %global", f"{spaces[1]} %local"
    lines = [f"define internal i64 @op{index}(i64 %a64, i64 %b64, i64 %c64, {', '.join(cells)})"
             " alwaysinline {"]
    body = body.replace("GLOBAL", cells[0]).replace("LOCAL", cells[1])
    for name in "abc":
        lines += [f"%{name}.bits = {narrow} i64 %{name}64 to {word}",
                  f"%{name} = bitcast {word} %{name}.bits to {kind}"]
    lines += [*body.replace("T", kind).split(";"), f"%r.bits = bitcast {kind} %r to {word}",
              f"%r64 = {widen} {word} %r.bits to i64", "ret i64 %r64", "}"]
    return "\n".join(lines) + "\n"


def module(kind, operations, header, spaces, row):
    """A row of the data is three inputs, then a result for each operation."""
    space = spaces[0]
    lines = [header,
             f"%row = getelementptr [{3 + len(operations)} x i64], {space} %data, i32 {row}"]
    for i in range(3 + len(operations)):
        lines.append(f"%p{i} = getelementptr i64, {space} %row, i32 {i}")
        if i < 3:
            lines.append(f"%v{i} = load i64, {space} %p{i}, !invariant.load !{{}}")
        else:
            lines += [f"%v{i} = call i64 @op{i - 3}(i64 %v0, i64 %v1, i64 %v2,"
                      f"{space} %p{i}, {spaces[1]} %local)",
                      f"store volatile i64 %v{i}, {space} %p{i}"]
    functions = [operation_function(i, kind, body, spaces) for i, body in enumerate(operations)]
    return "\n".join([*lines, "ret void", "}", *functions])


def make_inputs(kind):
    generator = random.Random(kind)
    width = 16 if kind.startswith("<2") else BITS[kind]
    edges = [0, 1, 2, 31, 255, 2 ** (width - 1) - 1, 2 ** (width - 1), 2 ** width - 1]
    if kind in FLOAT_CODES:
        edges += [int.from_bytes(struct.pack("<" + FLOAT_CODES[kind], value), "little")
                  for value in [0.5, -1.0, 1.0, 2.5, -3.5, 1000.25, float("inf"), float("-inf")]]

    def element():
        return generator.choice(edges) if generator.random() < 0.3 else generator.getrandbits(width)

    return [[sum(element() << shift for shift in range(0, BITS[kind], width)) for _ in range(3)]
            for _ in range(INPUTS)]


def comparable(kind, bits):
    """All NaNs count as equal."""
    if kind not in FLOAT_CODES:
        return bits
    parts = struct.iter_unpack("<" + FLOAT_CODES[kind], bits.to_bytes(BITS[kind] // 8, "little"))
    return [value.hex() for value, in parts]


class Llc(MachineTest):
    def compile(self, text, *options):
        self.write("in.ll", text)
        self.command("opt-19", "-passes=always-inline", "in.ll", "-o", "in.bc")
        self.command("llc-19", "-filetype=obj", *options, "in.bc", "-o", "out.o")

    def run_on_host(self, kind, operations, data):
        if "half" in kind:
            wide = lanes(kind, "double")
            fused = ("".join(f"%{n}.wide = fpext T %{n} to {wide};" for n in "abc") +
                     f"%t = call {wide} @llvm.fma({wide} %a.wide, {wide} %b.wide, {wide} %c.wide);"
                     f"%r = fptrunc {wide} %t to T")
            operations = [fused if "llvm.fma" in body else body for body in operations]
        header = "define void @run(ptr %data, i32 %i) {\n%local = alloca i64"
        self.compile(module(kind, operations, header, ["ptr", "ptr"], "%i"),
                     "-O0", "-relocation-model=pic")
        self.command("gcc", "-shared", "out.o", "-lm", "-o", "host.so")
        library = ctypes.CDLL(str(self.folder / "host.so"))
        memory = ctypes.create_string_buffer(data, len(data))
        for row in range(INPUTS):
            library.run(memory, row)
        return memory.raw

    def run_on_simulator(self, kind, operations, data, wave, uniform):
        header = ("define amdgpu_cs void @main(ptr addrspace(1) inreg noalias %data,"
                  "i64 inreg %unused, i32 inreg %group, i32 %lane) {\n"
                  f"%first = mul i32 %group, {wave}\n%thread = add i32 %first, %lane\n"
                  "%local = getelementptr i64, ptr addrspace(3) null, i32 %lane")
        self.compile(module(kind, operations, header, ["ptr addrspace(1)", "ptr addrspace(3)"],
                            "%group" if uniform else "%thread"),
                     "-mtriple=amdgcn--", "-mcpu=gfx1030", f"-mattr=+wavefrontsize{wave}")
        threads = 1 if uniform else wave
        words, _ = self.submit(dispatch(wave, INPUTS // threads, threads=threads, vgpr_blocks=32),
                               code=self.text_section("out.o") + self.assemble(END), data=data)
        return struct.pack(f"<{len(words)}I", *words)

    def check(self, kind):
        operations = list((float_operations if kind in FLOAT_CODES else integer_operations)(kind))
        operations += memory_operations(kind)
        row = struct.Struct(f"<{3 + len(operations)}Q")
        data = b"".join(row.pack(*inputs, *[0] * len(operations)) for inputs in make_inputs(kind))
        expected = self.run_on_host(kind, operations, data)

        for wave, uniform in [(64, False), (32, True)]:
            got = self.run_on_simulator(kind, operations, data, wave, uniform)
            wrong = {}
            for ours, theirs in zip(row.iter_unpack(got), row.iter_unpack(expected), strict=True):
                for body, mine, wanted in zip(operations, ours[3:], theirs[3:]):
                    if mine != wanted and comparable(kind, mine) != comparable(kind, wanted):
                        wrong[body] = f"{list(map(hex, ours[:3]))} gave {mine:#x}, not {wanted:#x}"
            self.assertFalse(wrong, "\n".join(f"{body}: {why}" for body, why in wrong.items()))

    def test_i8(self):
        self.check("i8")

    def test_i16(self):
        self.check("i16")

    def test_packed_i16(self):
        self.check("<2 x i16>")

    def test_i32(self):
        self.check("i32")

    def test_i64(self):
        self.check("i64")

    def test_half(self):
        self.check("half")

    def test_packed_half(self):
        self.check("<2 x half>")

    def test_float(self):
        self.check("float")

    def test_double(self):
        self.check("double")
