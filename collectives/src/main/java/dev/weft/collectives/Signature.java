package dev.weft.collectives;

/**
 * What every rank must pass alike to one collective call. Its {@link #chain} is in the tag of each of the call's messages, so
 * the messages of calls that differ never match.
 */
final class Signature {
    long sequence = -1;

    /** The kind in bits 0 to 3, the type in 4 to 7, the reduction in 8 to 11, its width in 12 to 31, and the root above. */
    long code;

    long total;

    /** A hash of the lengths by rank, or 0 without them. */
    long blocks;

    /** A hash of this call and all before it. */
    long chain;

    static long mix(long hash, long value) {
        long mixed = (hash ^ value) * 0x9E37_79B9_7F4A_7C15L + 1;
        return mixed ^ (mixed >>> 29);
    }

    void copy(Signature other) {
        sequence = other.sequence;
        code = other.code;
        total = other.total;
        blocks = other.blocks;
        chain = other.chain;
    }

    String method() {
        return kind().method;
    }

    private Call.Kind kind() {
        return Call.Kind.values()[(int) (code & 0xF)];
    }

    /** Says how two ranks' calls with the same number differ. */
    String explainMismatch(int rank, Signature other, int otherRank) {
        if (otherRank < rank) {
            return other.explainMismatch(otherRank, this, rank);
        }
        String start = "ranks called different operations or lengths: ";
        if (code != other.code || total != other.total) {
            return start + "as the group's operation " + sequence + ", rank " + rank + " called " + this + ", but rank "
                    + otherRank + " called " + other;
        }
        String ranks = "ranks " + rank + " and " + otherRank;
        return blocks != other.blocks
                ? start + ranks + " passed different lengths by rank to " + this
                : start + ranks + " differed in a call before " + this;
    }

    @Override
    public String toString() {
        Call.Kind kind = kind();
        String text = kind.method + (total == 0 ? "" : " of " + total + " bytes");
        if (kind.reduces()) {
            long width = (code & 0xFFFF_FFFFL) >> 12;
            text += " by " + Reduction.nameOf((int) (code >> 8 & 0xF)) + " of "
                    + DataType.values()[(int) (code >> 4 & 0xF)] + (width > 1 ? "[" + width + "]" : "");
        }
        return kind.hasRoot() ? text + " with root " + (code >> 32) : text;
    }
}
