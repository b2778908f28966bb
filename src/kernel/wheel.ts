import type { WaitHeap } from "./heap.js";
import { Place, type WaitTable, WaitWord } from "./wait-table.js";

const enum Link {
  None = -1,
}

/**
 * The waits from `horizon` on, unsorted, in a ring of buckets that each stand for one stretch of time. Adding or
 * removing one costs the same however many there are. A wait more than a turn away shares a bucket with nearer ones.
 */
export class WaitWheel {
  size = 0;
  /** The start of the next bucket. */
  horizon: number;
  /** A power of two, so that dividing by it is exact. */
  readonly width: number;
  /** Buckets and waits looked at in vain. */
  wasted = 0;
  private readonly perWidth: number;
  private readonly heads: Int32Array;
  private readonly mask: number;
  private readonly table: WaitTable;

  /** `buckets` is a power of two. */
  constructor(table: WaitTable, buckets: number, width: number, earliest: number) {
    this.table = table;
    this.heads = new Int32Array(buckets).fill(Link.None);
    this.mask = buckets - 1;
    this.width = width;
    this.perWidth = 1 / width;
    this.horizon = Math.floor(earliest / width) * width;
  }

  add(row: number): void {
    const { heads, table } = this;
    const { words } = table;
    const bucket = Math.floor(table.at(row) * this.perWidth) & this.mask;
    const next = heads[bucket] as number;
    heads[bucket] = row;
    // The first of a bucket points back at the bucket, as a negative number.
    words[(row << 3) | WaitWord.Previous] = ~bucket;
    words[(row << 3) | WaitWord.Next] = next;
    words[(row << 3) | WaitWord.Place] = Place.Wheel;
    // An empty bucket is a coin toss. In its place the row's own link is written again, which saves a branch.
    const isEmpty = next >> 31;
    words[(((next & ~isEmpty) | (row & isEmpty)) << 3) | WaitWord.Previous] = (row & ~isEmpty) | (~bucket & isEmpty);
    this.size += 1;
  }

  remove(row: number): void {
    const { words } = this.table;
    const previous = words[(row << 3) | WaitWord.Previous] as number;
    const next = words[(row << 3) | WaitWord.Next] as number;
    words[(row << 3) | WaitWord.Place] = Place.Nowhere;
    if (previous < 0) this.heads[~previous] = next;
    else words[(previous << 3) | WaitWord.Next] = next;
    if (next !== Link.None) words[(next << 3) | WaitWord.Previous] = previous;
    this.size -= 1;
  }

  /** Moves the next bucket that has any waits into the heap. False if a whole turn found none. */
  turnInto(heap: WaitHeap): boolean {
    const { heads, table, mask, width } = this;
    let { horizon } = this;
    let bucket = (horizon * this.perWidth) & mask;
    for (let left = mask; left >= 0 && heap.size === 0; left--) {
      horizon += width;
      let row = heads[bucket] as number;
      heads[bucket] = Link.None;
      while (row !== Link.None) {
        const next = table.words[(row << 3) | WaitWord.Next] as number;
        this.size -= 1;
        if (table.at(row) < horizon) {
          heap.add(row);
        } else {
          this.add(row);
          this.wasted += 1;
        }
        row = next;
      }
      this.wasted += 1;
      bucket = (bucket + 1) & mask;
    }
    this.horizon = horizon;
    return heap.size > 0;
  }

  rows(): number[] {
    const rows: number[] = [];
    for (const head of this.heads) {
      for (let row = head; row !== Link.None; row = this.table.words[(row << 3) | WaitWord.Next] as number)
        rows.push(row);
    }
    return rows;
  }
}
