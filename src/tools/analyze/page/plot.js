/* Register pressure along the code, and the values that are live where it peaks. */

const PLOT_MARGIN = {left: 40, right: 14, top: 8, bottom: 16};
/* A budget further above the peak than this would flatten the plot. */
const BUDGET_REACH = 2.5;

function selectPeak() {
   const {instructions, pressure, codeAt} = view.target;
   const code = codeAt.get(placeOf(pressure)) ?? [];
   select(placeOf(pressure),
          code.find(index => instructions[index].pressure === pressure.peak) ?? code[0] ?? -1);
}

function makeScale(node) {
   const {pressure, blocks} = view.target;
   const length = blocks.findLast(block => !block.preamble).end;
   const showsBudget = pressure.budget <= BUDGET_REACH * pressure.peak;
   const top = 1.15 * Math.max(pressure.peak, showsBudget ? pressure.budget : 0, REGISTER_BYTES);
   const width = Math.max(node.clientWidth - PLOT_MARGIN.left - PLOT_MARGIN.right, 1);
   const bottom = node.clientHeight - PLOT_MARGIN.bottom;
   return {
      length, showsBudget, top, width,
      x: index => PLOT_MARGIN.left + width * index / length,
      y: bytes => bottom - (bottom - PLOT_MARGIN.top) * bytes / top,
      indexAt: x => clamp(Math.floor((x - PLOT_MARGIN.left) / width * length), 0, length - 1),
   };
}

/* Where instructions share a pixel, the highest shows. */
function pressureArea({length, width, x, y}) {
   const stride = Math.ceil(length / width);
   let path = `M${x(0)} ${y(0)}`;
   for (let first = 0; first < length; first += stride) {
      const end = Math.min(first + stride, length);
      const bytes = largest(view.target.instructions.slice(first, end), item => item.pressure);
      path += `V${y(bytes)}H${x(end)}`;
   }
   return svg("path", {class: "area", d: `${path}V${y(0)}`});
}

function plotGuides({length, showsBudget, top, x, y}) {
   const {blocks, pressure} = view.target;
   const level = (bytes, className) =>
      svg("path", {class: className, d: `M${x(0)} ${y(bytes)}H${x(length)}`});
   const loops = blocks.filter(block => block.loop_depth)
      .map(block => `M${x(block.first)} ${y(0)}V${y(top)}H${x(block.end)}V${y(0)}Z`);
   const guides = [svg("path", {class: "loop", d: loops.join("")})];

   const step = Math.max(2 ** Math.ceil(Math.log2(top / 4)), REGISTER_BYTES);
   for (let bytes = 0; bytes <= top; bytes += step) {
      guides.push(level(bytes, "grid"),
                  svg("text", {class: "muted", x: x(0) - 6, y: y(bytes) + 4, "text-anchor": "end"},
                      bytes / REGISTER_BYTES));
   }
   if (showsBudget) {
      guides.push(level(pressure.budget, "budget"),
                  svg("text", {class: "warning", x: x(length), y: y(pressure.budget) - 4,
                               "text-anchor": "end"},
                      `at most ${pressure.budget / REGISTER_BYTES} fit at full occupancy`));
   }
   return guides;
}

function plotSelection({length, x, y, top}) {
   const middle = index => Math.round(x(index + 0.5));
   const columns = new Set(selectedCode().filter(index => index < length).map(middle));
   const ticks = [...columns].map(column => `M${column} ${y(0) + 3}v7`).join("");
   const parts = [svg("path", {class: "ticks", d: ticks})];
   if (view.instruction < 0 || view.instruction >= length)
      return parts;

   const {pressure} = view.target.instructions[view.instruction];
   const at = middle(view.instruction), side = view.instruction > length / 2 ? -1 : 1;
   return [...parts, svg("path", {class: "cursor", d: `M${at + 0.5} ${y(0)}V${y(top)}`}),
           svg("text", {x: at + 6 * side, y: y(0) - 6, "text-anchor": side < 0 ? "end" : "start"},
               `${pressure / REGISTER_BYTES} live`)];
}

function liveButton(group) {
   const button = html("button", {type: "button", title: describePlace(group)},
                       group.name ?? span("muted", describePlace(group)), " ",
                       html("b", {}, group.bytes / REGISTER_BYTES));
   button.addEventListener("click", () => selectPlace(placeOf(group)));
   return button;
}

function plotPane() {
   const node = byId("plot"), selection = svg("g", {});
   let scale = makeScale(node);

   function draw() {
      scale = makeScale(node);
      setChildren(node, [svg("svg", {width: node.clientWidth, height: node.clientHeight},
                             pressureArea(scale), plotGuides(scale), selection)]);
   }

   function follow() {
      setChildren(selection, plotSelection(scale));
      const index = Math.max(view.instruction, 0), instruction = view.target.instructions[index];
      const text = `${instruction.pressure / REGISTER_BYTES} live at ${describePlace(instruction)}`;
      fill(node, {"aria-valuemax": scale.length - 1, "aria-valuenow": index,
                  "aria-valuetext": text});
   }

   function pick(event) {
      if (event.buttons === 1)
         selectInstruction(scale.indexAt(event.clientX - node.getBoundingClientRect().left));
   }

   node.addEventListener("pointerdown", pick);
   node.addEventListener("pointermove", pick);
   onMovingKeys(node, () => ({index: view.instruction, length: scale.length,
                              page: Math.ceil(scale.length / 20), sideways: true}),
                selectInstruction);
   new ResizeObserver(() => {
      draw();
      follow();
   }).observe(node);
   return {
      build() {
         draw();
         setChildren(byId("live"), view.target.pressure.live.map(liveButton));
      },
      follow,
   };
}
