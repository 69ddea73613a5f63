/* The chosen target's instructions. Those of the selected line are marked. */

const ASSEMBLY_SYNTAX = new RegExp([
   String.raw`(?<keyword>(?<=^(?:\([^)]*\))?\s*)[a-z][\w.]*)`,
   String.raw`(?<literal>(?<=[ -])\d[\w.]*)`,
   String.raw`(?<comment>\{.*\})`,
].join("|"), "g");

function describeSelection() {
   const code = selectedCode();
   if (!code.length)
      return "no code from this line";
   const line = view.target.lineAt.get(view.place);
   const share = Math.round(100 * (line?.cost ?? 0) / view.target.stats.inverse_throughput);
   return `${wholeFormat.format(code.length)} instr., ${share}% of cycles`;
}

/* Goes to the next run of instructions from the selected line, and round again after the last. */
function selectNextRun() {
   const code = selectedCode();
   const starts = code.filter((index, i) => code[i - 1] !== index - 1);
   if (starts.length)
      selectInstruction(starts.find(index => index > view.instruction) ?? starts[0]);
}

function assemblyPane() {
   let most = 0;

   function makeRow(index) {
      const instruction = view.target.instructions[index];
      const block = view.target.blocks[instruction.block];
      const isFirst = index === block.first;
      const row = html(
         "div", {class: "row", title: `${describePlace(instruction)}; ${instruction.unit}`},
         span("gutter", span("label", isFirst ? block.label : ""),
              span("number", instruction.line ?? ""),
              heatCell(view.metric.of(instruction), most, "")),
         highlight(instruction.text.trim().replace(/\s+/g, " "), ASSEMBLY_SYNTAX),
         index === block.end - 1 && block.taken !== null ? badge(instruction.branch) : null,
         isFirst && block.preamble ? span("badge muted", "preamble") : null);
      row.classList.toggle("linked", instruction.place === view.place);
      row.classList.toggle("starts-block", isFirst && index > 0);
      return row;
   }

   const list = new List(byId("assembly"), makeRow, selectInstruction);
   return {
      build() {
         /* Half strength: in straight code every instruction has the largest cost. */
         most = 2 * largest(view.target.instructions, view.metric.of);
         list.setLength(view.target.instructions.length);
         byId("assembly-metric").textContent = view.metric.short;
      },
      follow() {
         list.select(view.instruction);
         byId("selection").textContent = describeSelection();
      },
   };
}
