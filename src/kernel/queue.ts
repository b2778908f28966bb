import { WaitHeap } from "./heap.js";
import { UnseenWaits } from "./unseen.js";
import { Place, WaitDouble, WaitTable } from "./wait-table.js";
import { WaitWheel } from "./wheel.js";

const enum Size {
  /** Below this many waits the heap alone is quicker. */
  FewestForWheel = 32,
  /** A bucket is made wide enough for about this many waits. */
  Bucket = 3,
  CrowdedHeap = 16,
}

/**
 * Every wait, at most one a row, by instant and then by order.
 *
 * The nearest waits are in a heap, which alone decides the order. Once there are many, the later ones sit in a wheel
 * that feeds the heap a bucket at a time, so the heap stays small and an event costs about the same at any size. A wheel
 * that fits badly only costs time, at worst that of one large heap, and is laid out again.
 */
export class WaitQueue {
  /** Infinity when nothing waits. */
  headAt = Infinity;
  headRow = 0;
  private readonly table = new WaitTable();
  private readonly heap = new WaitHeap(this.table);
  private wheel: WaitWheel | null = null;
  /** Since the last review: how often the head changed, and how often it did so in a crowded heap. */
  private turns = 0;
  private crowdedTurns = 0;
  private reviewAt = 8 * Size.FewestForWheel;
  private headAtReview = Number.NaN;
  private unseen: UnseenWaits | null = null;
  /** The instant of the last `unseenUpTo`, and how many waits its walks have met for a second time. */
  private seenTo = -Infinity;
  private seenAgain = 0;

  private get size(): number {
    return this.heap.size + (this.wheel?.size ?? 0);
  }

  /** Gives a row that is not waiting its place among ties. `rank` orders the deadlines of one trigger. */
  place(row: number, order: number, rank: number): void {
    const { table } = this;
    table.reserve(row);
    // The rank goes in the bits that the order leaves free in a double, so one comparison settles a tie.
    table.doubles[row * WaitDouble.PerRow + WaitDouble.Tie] =
      rank === 0 ? order : order + rank * 2 ** (-21 - Math.clz32(order));
  }

  orderOf(row: number): number {
    return Math.floor(this.table.tie(row));
  }

  compareTies(left: number, right: number): number {
    return this.table.tie(left) - this.table.tie(right);
  }

  /** Infinity if the row is not waiting. */
  instantOf(row: number): number {
    return this.table.place(row) === Place.Nowhere ? Infinity : this.table.at(row);
  }

  set(row: number, instant: number): void {
    this.table.doubles[row << 2] = instant;
    this.refile(row);
  }

  delete(row: number): void {
    const place = this.table.place(row);
    if (place === Place.Nowhere) return;
    if (place === Place.Wheel) this.wheel?.remove(row);
    else this.heap.remove(row, place);
    this.findHead(place === 1);
  }

  /** The rows that wait for `instant` or earlier, in order. */
  rowsUpTo(instant: number): number[] {
    const rows: number[] = [];
    while (this.headAt <= instant) {
      rows.push(this.headRow);
      this.delete(this.headRow);
    }
    for (const row of rows) this.file(row);
    return rows;
  }

  /** As `rowsUpTo`, but it may leave out a row that it gave before, unless that has been `set` since. */
  unseenUpTo(instant: number): number[] {
    const { table } = this;
    if (this.unseen !== null) {
      const rows = this.unseen.takeUpTo(instant).filter((row) => this.instantOf(row) <= instant);
      return rows.sort((left, right) => table.at(left) - table.at(right) || this.compareTies(left, right));
    }
    const rows = this.rowsUpTo(instant);
    for (const row of rows) if (table.at(row) <= this.seenTo) this.seenAgain += 1;
    this.seenTo = instant;
    // The walks that were wasted pay for the index.
    if (this.seenAgain > this.size + Size.FewestForWheel) this.indexUnseen(instant);
    return rows;
  }

  /** The row that comes after the head, or -1. */
  second(): number {
    const head = this.headRow;
    this.delete(head);
    const second = this.headAt === Infinity ? -1 : this.headRow;
    this.file(head);
    return second;
  }

  private indexUnseen(seenTo: number): void {
    const { heap, table } = this;
    const unseen = new UnseenWaits();
    for (const row of [...heap.rows.subarray(1, heap.size + 1), ...(this.wheel?.rows() ?? [])]) {
      if (table.at(row) > seenTo) unseen.add(row, table.at(row));
    }
    unseen.added = 0;
    this.unseen = unseen;
    this.seenAgain = 0;
  }

  /** Once the jumps have stopped, the index is only a cost. */
  private addUnseen(unseen: UnseenWaits, row: number): void {
    if (unseen.added > this.size + Size.FewestForWheel) this.unseen = null;
    else unseen.add(row, this.table.at(row));
  }

  private refile(row: number): void {
    this.file(row);
    if (this.unseen !== null) this.addUnseen(this.unseen, row);
  }

  private file(row: number): void {
    const { table, heap, wheel } = this;
    const place = table.place(row);
    if (wheel !== null && table.at(row) >= wheel.horizon) this.moveIntoWheel(wheel, row, place);
    else if (place === 1) heap.siftDown(row, 1);
    else this.moveIntoHeap(row, place);
    this.findHead(place === 1);
  }

  private moveIntoWheel(wheel: WaitWheel, row: number, place: number): void {
    if (place > 0) this.heap.remove(row, place);
    else if (place === Place.Wheel) wheel.remove(row);
    wheel.add(row);
  }

  private moveIntoHeap(row: number, place: number): void {
    if (place === Place.Wheel) this.wheel?.remove(row);
    if (place > 0) this.heap.update(row, place);
    else this.heap.add(row);
  }

  private findHead(headMoved: boolean): void {
    const { heap } = this;
    if (this.wheel !== null || heap.size >= Size.FewestForWheel) this.tendWheel(headMoved);
    this.headAt = heap.times[1] as number;
    this.headRow = heap.rows[1] as number;
  }

  private tendWheel(headMoved: boolean): void {
    const { size } = this.heap;
    if (size === 0) this.refill();
    else if (size > Size.CrowdedHeap && headMoved) this.crowdedTurns += 1;
    if (headMoved && ++this.turns >= this.reviewAt) this.review();
  }

  private refill(): void {
    const { wheel } = this;
    if (wheel === null || wheel.size === 0) return;
    if (!wheel.turnInto(this.heap)) this.layOut(2 * wheel.width);
    else if (wheel.wasted > 4 * this.reviewAt) this.reviewAt = 0;
  }

  /** It comes only after work of the order of the queue's size, which pays for laying out again. */
  private review(): void {
    const { heap, wheel, turns, size } = this;
    const headAt = heap.times[1] as number;
    const gap = (headAt - this.headAtReview) / turns;
    if (gap > 0 && gap < Infinity) {
      const width = 2 ** Math.max(0, Math.round(Math.log2(Size.Bucket * gap)));
      if (wheel === null ? size >= Size.FewestForWheel : this.fitsBadly(wheel, width)) this.layOut(width);
    }
    if (this.wheel !== null) this.wheel.wasted = 0;
    this.turns = 0;
    this.crowdedTurns = 0;
    this.headAtReview = headAt;
    this.reviewAt = Math.max(8 * Size.FewestForWheel, this.wheel === null ? size >> 4 : size);
  }

  private fitsBadly(wheel: WaitWheel, width: number): boolean {
    if (wheel.wasted > 4 * this.turns) return true;
    // Ties crowd the heap too, and narrower buckets would not part them.
    return 4 * this.crowdedTurns > this.turns && wheel.horizon - (this.heap.times[1] as number) > 2 * width;
  }

  private layOut(width: number): void {
    const { heap, table } = this;
    const rows = heap.drain().concat(this.wheel?.rows() ?? []);
    if (rows.length < Size.FewestForWheel) {
      this.wheel = null;
      for (const row of rows) heap.add(row);
      return;
    }
    let earliest = Infinity;
    for (const row of rows) earliest = Math.min(earliest, table.at(row));
    const wheel = new WaitWheel(table, 2 ** Math.ceil(Math.log2(2 * rows.length)), width, earliest);
    for (const row of rows) wheel.add(row);
    wheel.turnInto(heap);
    this.wheel = wheel;
  }
}
