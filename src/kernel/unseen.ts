import { WaitHeap } from "./heap.js";
import { WaitDouble, WaitTable } from "./wait-table.js";

/**
 * The waits that no jump of the clock has seen yet, by instant. The queue keeps these only while jumps come faster than
 * a backlog drains, so that each jump need not walk the whole backlog again.
 */
export class UnseenWaits {
  /** How many have been added since the last `takeUpTo`. */
  added = 0;
  private readonly table = new WaitTable();
  private readonly heap = new WaitHeap(this.table);

  add(row: number, instant: number): void {
    const { table, heap } = this;
    table.reserve(row);
    table.doubles[row * WaitDouble.PerRow + WaitDouble.At] = instant;
    if (table.place(row) > 0) heap.update(row, table.place(row));
    else heap.add(row);
    this.added += 1;
  }

  /** It is not told when a row stops waiting, so some of these may have. */
  takeUpTo(instant: number): number[] {
    const { heap } = this;
    const rows: number[] = [];
    while ((heap.times[1] as number) <= instant) {
      const row = heap.rows[1] as number;
      heap.remove(row, 1);
      rows.push(row);
    }
    this.added = 0;
    return rows;
  }
}
