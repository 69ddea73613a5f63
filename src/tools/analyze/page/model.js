/* The findings, indexed, and the one selection that all panes show. */

const findings = JSON.parse(byId("findings").textContent);
const targets = findings.targets.filter(target => !target.error);

const REGISTER_BYTES = 4;
const METRICS = {
   cost: {title: "Cycles per invocation", short: "cycles", of: item => item.cost},
   latency: {title: "Latency, in cycles", short: "latency", of: item => item.latency},
   instructions: {title: "Instructions", short: "", of: item => item.instructions ?? 0},
   pressure: {title: "Register pressure", short: "live",
              of: item => item.pressure / REGISTER_BYTES},
};

/* A place is a line of a file, as a string. Code without a line has one too. */
const placeOf = item => `${item.file}:${item.line}`;

function describePlace(item) {
   if (item.line === null)
      return "no line";
   return findings.files.length > 1 ? `${findings.files[item.file].name}:${item.line}`
                                    : `line ${item.line}`;
}

function largest(items, valueOf) {
   return items.reduce((most, item) => Math.max(most, valueOf(item)), 0);
}

function indexTarget(target) {
   target.lineAt = new Map(target.lines.map(line => [placeOf(line), line]));
   target.codeAt = new Map();
   target.blocks.forEach((block, number) => {
      block.cost = 0;
      for (let index = block.first; index < block.end; index++) {
         const instruction = target.instructions[index];
         instruction.block = number;
         instruction.place = placeOf(instruction);
         block.cost += instruction.cost;
         if (!target.codeAt.has(instruction.place))
            target.codeAt.set(instruction.place, []);
         target.codeAt.get(instruction.place).push(index);
      }
   });
}

/* `instruction` is an index, or -1 if the selected line made no code. */
const view = {target: targets[0], metric: METRICS.cost, place: null, instruction: -1};

/* Each has `build`, for a new target or metric, and `follow`, for a new selection. */
const panes = [];

function selectedCode() {
   return view.target.codeAt.get(view.place) ?? [];
}

function select(place, instruction) {
   Object.assign(view, {place, instruction});
   panes.forEach(pane => pane.follow());
}

function selectPlace(place) {
   select(place, view.target.codeAt.get(place)?.[0] ?? -1);
}

function selectInstruction(index) {
   select(view.target.instructions[index].place, index);
}

function show(target, metric) {
   Object.assign(view, {target, metric});
   panes.forEach(pane => pane.build());
   selectPlace(view.place);
}
