/* The control flow graph. Blocks stand in the order of the code and are indented by their loops.
 * Forward branches run down the right side, and backward ones up the left.
 */

const GRAPH = {left: 44, right: 208, top: 12, height: 36, pitch: 52, indent: 7, gap: 7, tracks: 5};

const blockLeft = block => GRAPH.left + GRAPH.indent * Math.min(block.loop_depth, 4);
const blockTop = number => GRAPH.top + GRAPH.pitch * number;

function edge(branch, path, arrow) {
   const colour = branch ?? "muted";
   return [svg("path", {class: `edge ${colour}`, d: path}),
           svg("path", {class: `arrow ${colour}`, d: arrow})];
}

function branchOf(block) {
   return block.taken === null ? null : view.target.instructions[block.end - 1].branch;
}

function fallingEdge(block, number) {
   const x = (GRAPH.left + GRAPH.right) / 2, y = blockTop(number + 1);
   return edge(branchOf(block), `M${x} ${blockTop(number) + GRAPH.height}V${y - 4}`,
               `M${x} ${y}l-4 -6h8z`);
}

/* Each branch takes the innermost track that is free, in the order in which they end. */
function branchingEdges(blocks, goesBack) {
   const branches = blocks.map((block, from) => ({from, to: block.taken}))
      .filter(({from, to}) => to !== null && (to <= from) === goesBack)
      .map(({from, to}) => ({from, to, low: Math.min(from, to), high: Math.max(from, to)}))
      .sort((a, b) => a.high - b.high || b.low - a.low);
   const busyUntil = new Array(GRAPH.tracks).fill(-1);
   const side = goesBack ? -1 : 1;
   const rim = number => goesBack ? blockLeft(blocks[number]) : GRAPH.right;

   return branches.flatMap(({from, to, low, high}) => {
      const crossed = busyUntil.findLastIndex(end => end > low || (goesBack && end === low));
      const track = Math.min(crossed + 1, GRAPH.tracks - 1);
      busyUntil[track] = high;
      const x = (goesBack ? GRAPH.left : GRAPH.right) + side * GRAPH.gap * (track + 1.8);
      const start = blockTop(from) + GRAPH.height - 8, end = blockTop(to) + 8;
      const turn = `q${4 * side} 0 ${4 * side} ${4 * side}V${end - 4 * side}` +
                   `q0 ${4 * side} ${-4 * side} ${4 * side}`;
      return edge(branchOf(blocks[from]),
                  `M${rim(from)} ${start}H${x - 4 * side}${turn}H${rim(to) + 4 * side}`,
                  `M${rim(to)} ${end}l${6 * side} -4v8z`);
   });
}

function describeLines(block) {
   if (block.preamble)
      return "preamble";
   const code = view.target.instructions.slice(block.first, block.end).filter(item => item.line);
   const lines = code.filter(item => item.file === code.at(-1).file);
   const first = lines.reduce((least, item) => Math.min(least, item.line), Infinity);
   const last = largest(lines, item => item.line);
   return !last ? "" : first === last ? `line ${last}` : `lines ${first}-${last}`;
}

function makeBlock(block, number) {
   const width = GRAPH.right - blockLeft(block);
   const share = block.cost / view.target.stats.inverse_throughput;
   return svg(
      "g", {class: "block", id: `graph-${number}`, role: "option", "data-index": number,
            transform: `translate(${blockLeft(block)} ${blockTop(number)})`},
      svg("rect", {class: "box", width, height: GRAPH.height, rx: 5}),
      svg("rect", {class: "share", x: 4, y: GRAPH.height - 4, width: (width - 8) * share,
                   height: 3}),
      svg("text", {x: 7, y: 14}, describeLines(block) || block.label),
      svg("text", {class: "muted", x: 7, y: 28}, `${block.end - block.first} instr.`),
      svg("text", {class: "muted", x: width - 7, y: 28, "text-anchor": "end"},
          `${Math.round(100 * share)}%`));
}

function graphPane() {
   const node = byId("graph");
   const currentBlock = () => view.target.instructions[view.instruction]?.block ?? -1;
   const choose = number => selectInstruction(view.target.blocks[number].first);
   let boxes = [], marked = [];

   node.addEventListener("click", event => {
      const box = event.target.closest(".block");
      if (box)
         choose(Number(box.dataset.index));
   });
   onMovingKeys(node, () => ({index: currentBlock(), length: boxes.length, page: 8}), choose);

   return {
      build() {
         const {blocks} = view.target;
         const falling =
            blocks.flatMap((block, i) => block.next === null ? [] : fallingEdge(block, i));
         boxes = blocks.map(makeBlock);
         const size = {width: GRAPH.right + GRAPH.left, height: blockTop(blocks.length),
                       role: "presentation"};
         setChildren(node, [svg("svg", size, falling, branchingEdges(blocks, false),
                                branchingEdges(blocks, true), boxes)]);
      },
      follow() {
         marked.forEach(box => fill(box, {class: "block", "aria-selected": false}));
         const numbers = new Set(selectedCode().map(i => view.target.instructions[i].block));
         marked = [...numbers].map(
            i => fill(boxes[i], {class: "block linked", "aria-selected": i === currentBlock()}));

         node.setAttribute("aria-activedescendant", boxes[currentBlock()]?.id ?? "");
         const top = blockTop(currentBlock()) - GRAPH.top;
         if (currentBlock() >= 0)
            node.scrollTop = clamp(node.scrollTop, top + 2 * GRAPH.pitch - node.clientHeight, top);
      },
   };
}
