/* Starts the page, and joins its buttons and keys to the panes. */

/* Each call goes one line further down the ranking. */
function selectCostliest() {
   const {metric, target} = view;
   const ranked = target.lines.filter(line => metric.of(line))
                     .sort((a, b) => metric.of(b) - metric.of(a)).map(placeOf);
   if (ranked.length)
      selectPlace(ranked[(ranked.indexOf(view.place) + 1) % ranked.length]);
}

function setUpTheme() {
   const {classList} = document.documentElement;
   const wantsDark = matchMedia("(prefers-color-scheme: dark)");
   const follow = () => classList.toggle("dark", wantsDark.matches);
   follow();
   wantsDark.addEventListener("change", follow);
   byId("theme").addEventListener("click", () => classList.toggle("dark"));
}

function setUpControls() {
   const menu = byId("metric");
   setChildren(menu,
               Object.entries(METRICS).map(([value, {title}]) => html("option", {value}, title)));
   menu.addEventListener("change", () => show(view.target, METRICS[menu.value]));
   byId("costliest").addEventListener("click", selectCostliest);
   byId("next-run").addEventListener("click", selectNextRun);
   byId("peak").addEventListener("click", selectPeak);

   const keys = new Map([["c", selectCostliest], ["n", selectNextRun], ["p", selectPeak]]);
   targets.forEach((target, i) => keys.set(String(i + 1), () => show(target, view.metric)));
   document.addEventListener("keydown", event => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && event.target !== menu)
         keys.get(event.key)?.();
   });
}

function start() {
   document.title = `${findings.shader} - tepui analyze`;
   byId("title").textContent = findings.shader;
   byId("entry").textContent = `${findings.entry} (${findings.stage})`;
   setUpTheme();
   setUpControls();

   targets.forEach(indexTarget);
   panes.push(cardsPane(), sourcePane(), assemblyPane(), plotPane(), graphPane());
   show(view.target, view.metric);
   selectCostliest();
}

start();
