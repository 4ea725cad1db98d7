package dev.weft;

/** UCX's atomic operations with one operand, on a little-endian word of 32 or 64 bits. */
public enum Atomic {
    ADD_32,
    AND_32,
    OR_32,
    XOR_32,
    SWAP_32,
    ADD_64,
    AND_64,
    OR_64,
    XOR_64,
    SWAP_64
}
