// Reads one of the columns that `columns.rs` writes.

/** A sequential reader of zigzag varints. */
export class ColumnReader {
  #offset = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @param {string} base64 */
  static async decompress(base64) {
    const text = atob(base64);
    const compressedBytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const stream = new Response(compressedBytes).body?.pipeThrough(new DecompressionStream("deflate-raw"));
    return new ColumnReader(new Uint8Array(await new Response(stream).arrayBuffer()));
  }

  get isAtEnd() {
    return this.#offset >= this.bytes.length;
  }

  readNumber() {
    let value = 0;
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128) {
      byte = this.bytes[this.#offset++];
      value += (byte & 127) * weight;
    }
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  readBoolean() {
    return this.readNumber() > 0;
  }

  /** Counter values need all 64 bits. */
  readBigInt() {
    let value = 0n;
    for (let shift = 0n, byte = 128; byte >= 128; shift += 7n) {
      byte = this.bytes[this.#offset++];
      value |= BigInt(byte & 127) << shift;
    }
    return (value >> 1n) ^ -(value & 1n);
  }

  /** Reads `count` delta-encoded values, each multiplied by `unit`. @param {number} count */
  readDeltas(count, unit = 1) {
    /** @type {number[]} */
    const values = new Array(count);
    for (let index = 0, sum = 0; index < count; index++) values[index] = (sum += this.readNumber()) * unit;
    return values;
  }

  /**
   * Skips `byteCount` bytes, and returns a function that decodes them on its first call.
   * @template T
   * @param {number} byteCount
   * @param {(reader: ColumnReader) => T} decode
   */
  deferDecoding(byteCount, decode) {
    const startOffset = this.#offset;
    this.#offset += byteCount;
    /** @type {T | undefined} */
    let result;
    return () => (result ??= decode(new ColumnReader(this.bytes.subarray(startOffset, startOffset + byteCount))));
  }
}
