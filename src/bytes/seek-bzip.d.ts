declare module 'seek-bzip' {
  export default class Bunzip {
    static Err: { OBSOLETE_INPUT: number };
    /** Reads a stream's header. */
    constructor(
      input: { readByte(): number; read(buffer: Buffer, offset: number, length: number): number },
      output: { writeByte(byte: number): void },
    );
    reader: { read(bits: number): number };
    /** What the blocks so far add up to. */
    streamCRC: number;
    /** Decodes the next block, or gives false at the stream's end. */
    _init_block(): boolean;
    /** Writes that block out, and checks its CRC. */
    _read_bunzip(): number;
  }
}
