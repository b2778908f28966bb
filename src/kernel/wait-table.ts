/** An entry is 32 bytes: two doubles, then four words. */
export const enum WaitDouble {
  At = 0,
  Rank = 1,
  PerRow = 4,
}

export const enum WaitWord {
  Order = 4,
  /** Its index in the heap, from 1, or a `Place`. */
  Place = 5,
  Next = 6,
  Previous = 7,
  PerRow = 8,
}

export const enum Place {
  Nowhere = 0,
  Wheel = -1,
}

const FIRST_CAPACITY = 8;

/** What the queue knows of each row. The heap and the wheel share it, so that a row costs them one cache line. */
export class WaitTable {
  doubles = new Float64Array(FIRST_CAPACITY * WaitDouble.PerRow);
  words = new Int32Array(this.doubles.buffer);

  reserve(row: number): void {
    while (row * WaitWord.PerRow >= this.words.length) {
      const words = new Int32Array(2 * this.words.length);
      words.set(this.words);
      this.words = words;
      this.doubles = new Float64Array(words.buffer);
    }
  }

  at(row: number): number {
    return this.doubles[row << 2] as number;
  }

  place(row: number): number {
    return this.words[(row << 3) | WaitWord.Place] as number;
  }

  order(row: number): number {
    return this.words[(row << 3) | WaitWord.Order] as number;
  }

  rank(row: number): number {
    return this.doubles[(row << 2) | WaitDouble.Rank] as number;
  }

  /** Negative if `left` goes first when both wait for one instant. */
  compareTies(left: number, right: number): number {
    return this.order(left) - this.order(right) || this.rank(left) - this.rank(right);
  }
}
