"""Puts the page's styles and scripts into its HTML, and writes that as two C strings: what comes
before the findings, and what comes after them."""

import argparse
import pathlib


def c_string(name: str, text: str) -> str:
    data = text.encode() + b"\0"
    rows = (",".join(map(str, data[i:i + 32])) for i in range(0, len(data), 32))
    return f"const char {name}[] = {{\n" + ",\n".join(rows) + "};\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", type=pathlib.Path, help="joined in this order")
    parser.add_argument("output", type=pathlib.Path)
    args = parser.parse_args()

    def joined(suffix: str) -> str:
        return "\n".join(part.read_text("ascii") for part in args.parts if part.suffix == suffix)

    page = joined(".html").replace("@STYLE@", joined(".css")).replace("@SCRIPT@", joined(".js"))
    start, end = page.split("@FINDINGS@")
    args.output.write_text(c_string("analyze_page_start", start) +
                           c_string("analyze_page_end", end))


if __name__ == "__main__":
    main()
