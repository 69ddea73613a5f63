/* Making elements. A string child becomes a text node, so the user's text is never markup. */

const byId = id => document.getElementById(id);

function fill(node, attributes, children = []) {
   for (const [name, value] of Object.entries(attributes))
      node.setAttribute(name, value);
   for (const child of children.flat()) {
      if (child !== null)
         node.append(child);
   }
   return node;
}

function html(tag, attributes, ...children) {
   return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
   return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function span(className, ...children) {
   return html("span", {class: className}, ...children);
}

function setChildren(node, children) {
   node.replaceChildren();
   fill(node, {}, children);
}

function clamp(value, least, most) {
   return Math.max(least, Math.min(value, most));
}

const wholeFormat = new Intl.NumberFormat("en-US");
const shortFormat = new Intl.NumberFormat("en-US", {notation: "compact"});

function count(number, noun) {
   return `${wholeFormat.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/* A figure on a background as strong as its share of `most`. */
function heatCell(value, most, className) {
   const text = !value ? "" : value < 1e4 ? String(Number(value.toFixed(value < 10 ? 1 : 0)))
                                          : shortFormat.format(value);
   const cell = span(`cell ${className}`, text);
   if (value) {
      cell.classList.add("heated");
      cell.style.setProperty("--share", value / most);
   }
   return cell;
}

function badge(branch) {
   return branch ? span(`badge ${branch}`, branch) : null;
}

/* `rules` is a pattern whose groups are named after the classes that they get. */
function highlight(text, rules) {
   const parts = [];
   let done = 0;
   for (const match of text.matchAll(rules)) {
      const kind = Object.keys(match.groups).find(name => match.groups[name]);
      parts.push(text.slice(done, match.index), span(kind, match[0]));
      done = match.index + match[0].length;
   }
   return span("code", parts, text.slice(done));
}

/* Calls `move` with the index that an arrow key, a page key, Home or End leads to. */
function onMovingKeys(node, position, move) {
   node.addEventListener("keydown", event => {
      const {index, length, page, sideways} = position();
      const steps = {ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -length,
                     End: length, ...(sideways && {ArrowLeft: -1, ArrowRight: 1})};
      if (event.key in steps && !event.altKey) {
         event.preventDefault();
         move(clamp(index + steps[event.key], 0, length - 1));
      }
   });
}
