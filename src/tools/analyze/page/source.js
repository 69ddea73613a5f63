/* The source, with every target's figure beside each line. */

const MAX_LINE_LENGTH = 2000;
const SOURCE_SYNTAX = new RegExp([
   String.raw`(?<comment>//.*|/\*.*?(?:\*/|$)|^\s*\*(?:[ /].*|$))`,
   String.raw`(?<keyword>^\s*#\s*\w+|\b(?:if|else|for|while|do|switch|case|default|break|` +
      String.raw`continue|return|discard|layout|in|out|inout|uniform|buffer|shared|const|struct|` +
      String.raw`readonly|writeonly|void|bool|u?int|float|[biu]?vec[234]|mat[234])\b)`,
   String.raw`(?<literal>\b\d[\w.]*)`,
].join("|"), "g");

/* A line that made code has a row even if the module lacks its text. */
function listSourceRows() {
   const lines = new Map();
   for (const line of targets.flatMap(target => target.lines))
      lines.set(placeOf(line), {file: line.file, line: line.line, text: null});
   findings.files.forEach((source, file) => {
      for (const {line, text} of source.lines)
         lines.set(placeOf({file, line}), {file, line, text});
   });

   const order = row => row.file ?? findings.files.length;
   const sorted = [...lines.values()].sort((a, b) => order(a) - order(b) || a.line - b.line);
   return sorted.flatMap((row, index) => {
      const startsFile =
         row.line && findings.files.length > 1 && sorted[index - 1]?.file !== row.file;
      return startsFile ? [{file: row.file, line: 0}, row] : [row];
   });
}

function sourceText(row) {
   if (row.text !== null)
      return highlight(row.text.slice(0, MAX_LINE_LENGTH), SOURCE_SYNTAX);
   if (row.line)
      return span("comment", "(the module lacks this text)");
   return span("comment", findings.files.length
      ? "(no line: set-up and outputs)"
      : "(no line numbers: make the module with -g)");
}

function sourcePane() {
   const rows = listSourceRows();
   const rowAt = new Map(rows.map((row, index) => [placeOf(row), index]));
   const columnClass = target => target === view.target ? "chosen" : "";
   let most = 0;

   function makeRow(index) {
      const row = rows[index], place = placeOf(row);
      if (row.line === 0)
         return html("div", {class: "row file"}, findings.files[row.file].name);
      const cells = targets.map(target => {
         const line = target.lineAt.get(place);
         return heatCell(line ? view.metric.of(line) : 0, most, columnClass(target));
      });
      return html("div", {class: "row"}, span("gutter", cells, span("number", row.line ?? "")),
                  sourceText(row), badge(view.target.lineAt.get(place)?.branch));
   }

   const list = new List(byId("source"), makeRow, index => selectPlace(placeOf(rows[index])));
   list.setLength(rows.length);
   return {
      build() {
         most = largest(targets, target => largest(target.lines, view.metric.of));
         setChildren(byId("source-columns"),
                     targets.map(target => span(`cell ${columnClass(target)}`, target.name)));
      },
      follow() {
         list.select(rowAt.get(view.place) ?? -1);
      },
   };
}
