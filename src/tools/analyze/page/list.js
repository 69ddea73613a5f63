/* A list box that makes only the rows in sight, so that a long listing opens at once. */

const ROW_HEIGHT = 20;
const SPARE_ROWS = 10;

class List {
   constructor(node, makeRow, choose) {
      Object.assign(this, {node, makeRow, length: 0, index: -1});
      this.rows = node.appendChild(html("div", {role: "presentation"}));
      node.addEventListener("scroll", () => this.draw());
      new ResizeObserver(() => this.draw()).observe(node);
      node.addEventListener("click", event => {
         const row = event.target.closest(".row");
         if (row && getSelection().isCollapsed)
            choose(Number(row.dataset.index));
      });
      const page = () => Math.floor(node.clientHeight / ROW_HEIGHT) - 1;
      onMovingKeys(node, () => ({index: this.index, length: this.length, page: page()}), choose);
   }

   setLength(length) {
      this.length = length;
      this.rows.style.height = `${length * ROW_HEIGHT}px`;
   }

   /* A step scrolls as little as it can, and a leap goes to the upper part of the pane. */
   select(index) {
      const {node} = this, top = index * ROW_HEIGHT;
      const least = top + ROW_HEIGHT - node.clientHeight;
      if (index >= 0 && (node.scrollTop > top || node.scrollTop < least)) {
         node.scrollTop = Math.abs(index - this.index) === 1 ? clamp(node.scrollTop, least, top)
                                                             : top - node.clientHeight / 3;
      }
      this.index = index;
      this.draw();
   }

   draw() {
      const {node} = this, rows = [];
      const first = Math.max(Math.floor(node.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
      const end = Math.min(first + node.clientHeight / ROW_HEIGHT + 2 * SPARE_ROWS, this.length);
      for (let index = first; index < end; index++) {
         const row = fill(this.makeRow(index), {
            id: `${node.id}-${index}`, role: "option", "data-index": index,
            "aria-selected": index === this.index, "aria-posinset": index + 1,
            "aria-setsize": this.length});
         row.style.top = `${index * ROW_HEIGHT}px`;
         rows.push(row);
      }
      setChildren(this.rows, rows);
      node.setAttribute("aria-activedescendant", this.index < 0 ? "" : `${node.id}-${this.index}`);
   }
}
