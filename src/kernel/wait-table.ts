/** An entry is 32 bytes: two doubles, then three words and a gap. */
export const enum WaitDouble {
  At = 0,
  /** Of two rows that wait for one instant, the lower goes first. */
  Tie = 1,
  PerRow = 4,
}

export const enum WaitWord {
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

  tie(row: number): number {
    return this.doubles[(row << 2) | WaitDouble.Tie] as number;
  }
}
