/** A node is four 32-bit words: an instant in two halves, its row's order, and its row. */
const enum Node {
  High = 0,
  Low = 1,
  Order = 2,
  Row = 3,
  Size = 4,
  Root = Size,
}

const enum Split {
  LowRange = 1 << 30,
  /** Above the high half of every instant. */
  Empty = 1 << 28,
}

const FIRST_CAPACITY = 8;

/**
 * Every wait, at most one a row, by instant and then by order.
 *
 * It is a tournament tree: each row has a leaf, and each node above holds the earlier of its two children. A heap picks
 * its path by comparing, and the processor guesses half of those wrong. Here the path is fixed by the row, and the
 * comparison is a subtraction with borrows, so a change costs the same few branchless steps a level, ties included.
 */
export class WaitQueue {
  /** Infinity when nothing waits. */
  headAt = Infinity;
  headRow = 0;
  private capacity = FIRST_CAPACITY;
  private nodes = WaitQueue.emptyNodes(FIRST_CAPACITY);
  /** Breaks ties between rows of one order, which are the deadlines of one trigger. */
  private readonly ranks = new Map<number, number>();

  private static emptyNodes(capacity: number): Int32Array {
    const nodes = new Int32Array(2 * capacity * Node.Size);
    for (let node = Node.Root; node < nodes.length; node += Node.Size) {
      nodes[node + Node.High] = Split.Empty;
      nodes[node + Node.Order] = -node;
    }
    return nodes;
  }

  /** Gives a row that is not waiting its place among ties. */
  place(row: number, order: number, rank: number): void {
    while (row >= this.capacity) this.grow();
    const leaf = this.leafOf(row);
    this.nodes[leaf + Node.Order] = order;
    this.nodes[leaf + Node.Row] = row;
    if (rank === 0) this.ranks.delete(row);
    else this.ranks.set(row, rank);
  }

  orderOf(row: number): number {
    return this.nodes[this.leafOf(row) + Node.Order] as number;
  }

  rankOf(row: number): number {
    return this.ranks.get(row) ?? 0;
  }

  compareTies(left: number, right: number): number {
    return this.orderOf(left) - this.orderOf(right) || this.rankOf(left) - this.rankOf(right);
  }

  /** Infinity if the row is not waiting. */
  instantOf(row: number): number {
    return this.instantAt(this.leafOf(row));
  }

  set(row: number, instant: number): void {
    const high = Math.floor(instant / Split.LowRange);
    this.replay(row, high | 0, (instant - high * Split.LowRange) | 0);
  }

  delete(row: number): void {
    if (this.nodes[this.leafOf(row) + Node.High] !== Split.Empty) this.replay(row, Split.Empty, 0);
  }

  /** The rows that wait for `instant` or earlier, in no set order. */
  rowsUpTo(instant: number): number[] {
    const rows: number[] = [];
    const firstLeaf = this.leafOf(0);
    const pending: number[] = [Node.Root];
    for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
      if (this.instantAt(node) > instant) continue;
      if (node >= firstLeaf) rows.push(this.nodes[node + Node.Row] as number);
      else pending.push(2 * node + Node.Size, 2 * node);
    }
    return rows;
  }

  /** The row that would be the head without `row`, or -1. It is among those that `row` meets on its way up. */
  headWithout(row: number): number {
    let best = -1;
    let bestAt = Infinity;
    for (let node = this.leafOf(row); node > Node.Root; node = (node >> 3) << 2) {
      const at = this.instantAt(node ^ Node.Size);
      const rival = this.nodes[(node ^ Node.Size) + Node.Row] as number;
      if (at < bestAt || (at === bestAt && best !== -1 && this.compareTies(rival, best) < 0)) {
        best = rival;
        bestAt = at;
      }
    }
    return best;
  }

  private leafOf(row: number): number {
    return (this.capacity + row) << 2;
  }

  private instantAt(node: number): number {
    const high = this.nodes[node + Node.High] as number;
    return high === Split.Empty ? Infinity : high * Split.LowRange + (this.nodes[node + Node.Low] as number);
  }

  /** Writes a row's leaf, and plays its matches again up to the root. */
  private replay(changed: number, newHigh: number, newLow: number): void {
    const nodes = this.nodes;
    let node = this.leafOf(changed);
    let high = newHigh;
    let low = newLow;
    let order = nodes[node | Node.Order] as number;
    let row = changed | 0;
    for (;;) {
      nodes[node | Node.Row] = row;
      nodes[node | Node.Order] = order;
      nodes[node | Node.Low] = low;
      nodes[node] = high;
      if (node === Node.Root) break;
      const rival = node ^ Node.Size;
      const rivalRow = nodes[rival | Node.Row] as number;
      const rivalOrder = nodes[rival | Node.Order] as number;
      const rivalLow = nodes[rival | Node.Low] as number;
      const rivalHigh = nodes[rival] as number;
      const tieBorrow = rivalOrder === order ? this.rankBorrow(rivalRow, row) : (rivalOrder - order) >> 31;
      // All ones if the rival is earlier, else zero.
      const rivalWins = (rivalHigh - high + ((rivalLow - low + tieBorrow) >> 31)) >> 31;
      high ^= (high ^ rivalHigh) & rivalWins;
      low ^= (low ^ rivalLow) & rivalWins;
      order ^= (order ^ rivalOrder) & rivalWins;
      row ^= (row ^ rivalRow) & rivalWins;
      node = (node >> 3) << 2;
    }
    this.headRow = row;
    this.headAt = high === Split.Empty ? Infinity : high * Split.LowRange + low;
  }

  private rankBorrow(rivalRow: number, row: number): number {
    return this.rankOf(rivalRow) < this.rankOf(row) ? -1 : 0;
  }

  /** The old tree becomes the left half of the new one, a level at a time. */
  private grow(): void {
    const old = this.nodes;
    this.capacity *= 2;
    this.nodes = WaitQueue.emptyNodes(this.capacity);
    for (let level = Node.Root; level < old.length; level *= 2)
      this.nodes.set(old.subarray(level, 2 * level), 2 * level);
    this.nodes.set(old.subarray(Node.Root, 2 * Node.Root), Node.Root);
  }
}
