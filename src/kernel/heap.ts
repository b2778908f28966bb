import { Place, WaitDouble, type WaitTable, WaitWord } from "./wait-table.js";

/**
 * A binary heap of rows, by instant and then by order. Its root is at index 1, and Infinity fills what is unused.
 * Its loops read the table directly: with a call in them, even one never made, the engine checks each array every time round.
 */
export class WaitHeap {
  size = 0;
  // Eight of each is the most that the engine allocates cheaply, and most worlds are small.
  times = new Float64Array(8).fill(Infinity);
  rows = new Int32Array(8);
  private readonly table: WaitTable;

  constructor(table: WaitTable) {
    this.table = table;
  }

  add(row: number): void {
    if (++this.size + 1 === this.times.length) this.grow();
    this.siftUp(row, this.size);
  }

  /** The row at `index` has a new instant. */
  update(row: number, index: number): void {
    if (this.siftUp(row, index) === index) this.siftDown(row, index);
  }

  remove(row: number, index: number): void {
    const last = this.size--;
    this.times[last] = Infinity;
    this.table.words[(row << 3) | WaitWord.Place] = Place.Nowhere;
    if (index === last) return;
    if (index === 1) this.siftDown(this.rows[last] as number, 1);
    else this.update(this.rows[last] as number, index);
  }

  /** Empties it, and gives the rows that it held. */
  drain(): number[] {
    const rows = [...this.rows.subarray(1, this.size + 1)];
    this.times.fill(Infinity, 1, this.size + 1);
    this.size = 0;
    return rows;
  }

  private siftUp(row: number, from: number): number {
    const { times, rows, table } = this;
    const { words, doubles } = table;
    const at = doubles[row << 2] as number;
    const tie = doubles[(row << 2) | WaitDouble.Tie] as number;
    let hole = from | 0;
    while (hole > 1) {
      const parent = hole >> 1;
      const parentAt = times[parent] as number;
      const parentRow = rows[parent] as number;
      if (parentAt < at || (parentAt === at && (doubles[(parentRow << 2) | WaitDouble.Tie] as number) < tie)) break;
      times[hole] = parentAt;
      rows[hole] = parentRow;
      words[(parentRow << 3) | WaitWord.Place] = hole;
      hole = parent;
    }
    times[hole] = at;
    rows[hole] = row;
    words[(row << 3) | WaitWord.Place] = hole;
    return hole;
  }

  siftDown(row: number, from: number): void {
    const { times, rows, table, size } = this;
    const { words, doubles } = table;
    const at = doubles[row << 2] as number;
    let hole = from | 0;
    for (let child = hole << 1; child <= size; child = hole << 1) {
      const leftAt = times[child] as number;
      const rightAt = times[child | 1] as number;
      // Which child is earlier is a coin toss, so it is worked out and not branched on.
      if (leftAt !== rightAt) child |= +(rightAt < leftAt);
      else
        child |= +(
          (doubles[((rows[child | 1] as number) << 2) | WaitDouble.Tie] as number) <
          (doubles[((rows[child] as number) << 2) | WaitDouble.Tie] as number)
        );
      const childAt = times[child] as number;
      const childRow = rows[child] as number;
      if (
        at < childAt ||
        (at === childAt &&
          (doubles[(row << 2) | WaitDouble.Tie] as number) < (doubles[(childRow << 2) | WaitDouble.Tie] as number))
      )
        break;
      times[hole] = childAt;
      rows[hole] = childRow;
      words[(childRow << 3) | WaitWord.Place] = hole;
      hole = child;
    }
    times[hole] = at;
    rows[hole] = row;
    words[(row << 3) | WaitWord.Place] = hole;
  }

  private grow(): void {
    const { times, rows } = this;
    this.times = new Float64Array(4 * times.length).fill(Infinity);
    this.rows = new Int32Array(4 * rows.length);
    this.times.set(times);
    this.rows.set(rows);
  }
}
