/* A card for each target, side by side. They are also the tabs that choose one. */

const UNITS_SHOWN = 4;

function unitBars(target) {
   const busiest = Object.entries(target.cycles).filter(([, cycles]) => cycles)
                      .sort((a, b) => b[1] - a[1]).slice(0, UNITS_SHOWN);
   return span("units", busiest.flatMap(([unit, cycles]) => {
      const bar = html("i", {class: unit === target.bound ? "bound" : "",
                             title: count(cycles, "cycle")});
      bar.style.width = `${Math.max(100 * cycles / busiest[0][1], 4)}%`;
      return [span("", unit), bar];
   }));
}

function describeOccupancy({stats, occupancy, register_name}) {
   const next = occupancy.registers_for_more_waves;
   const limit = next ? `more at ${next} ${register_name}` : `limit: ${occupancy.limit}`;
   return [`${stats.waves} of ${occupancy.max_waves} subgroups `,
           occupancy.limit === "nothing" ? "fit" : span("warning", `(${limit})`)];
}

function cardBody(target) {
   const {stats} = target;
   const slots = Array.from({length: target.occupancy.max_waves},
                            (_, slot) => html("i", {class: slot < stats.waves ? "used" : ""}));
   const line = (...children) => html("div", {}, ...children);
   return [
      line(line(span("figure", wholeFormat.format(stats.inverse_throughput))),
           line("cycles per invocation"), line(span("muted", `bound by ${target.bound}`))),
      unitBars(target),
      span("slots wide", slots),
      span("wide", describeOccupancy(target)),
      span("wide muted", `${stats.subgroup_size} lanes, ${stats.instructions} instr., `,
           `${stats.registers} ${target.register_name}, `,
           span(stats.scratch_size ? "warning" : "",
                stats.scratch_size && !stats.spills ? `${stats.scratch_size} B of scratch`
                                                    : count(stats.spills, "spill"))),
   ];
}

function makeCard(target) {
   const card = html("button", {class: "card", type: "button", role: "tab", tabindex: -1},
                     span("wide", span("name", target.name), span("muted", target.description)),
                     target.error ? span("wide warning", target.error) : cardBody(target));
   card.disabled = Boolean(target.error);
   card.addEventListener("click", () => show(target, view.metric));
   return card;
}

function cardsPane() {
   const cards = new Map(findings.targets.map(target => [target, makeCard(target)]));
   setChildren(byId("cards"), [...cards.values()]);
   const position = () =>
      ({index: targets.indexOf(view.target), length: targets.length, page: 1, sideways: true});
   onMovingKeys(byId("cards"), position, index => {
      show(targets[index], view.metric);
      cards.get(view.target).focus();
   });

   return {
      build() {
         for (const [target, card] of cards) {
            const isChosen = target === view.target;
            fill(card, {"aria-selected": isChosen, tabindex: isChosen ? 0 : -1});
         }
      },
      follow() {},
   };
}
