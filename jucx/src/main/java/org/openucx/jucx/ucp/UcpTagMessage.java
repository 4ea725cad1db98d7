package org.openucx.jucx.ucp;

import dev.weft.TaggedMessage;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxNativeStruct;

/** A tagged message that a probe has found. */
public class UcpTagMessage extends UcxNativeStruct {
    private final long length;
    private final long tag;
    private final @Nullable TaggedMessage claimed;

    UcpTagMessage(long length, long tag, @Nullable TaggedMessage claimed) {
        this.length = length;
        this.tag = tag;
        this.claimed = claimed;
        setNativeId(Ids.next());
    }

    /** Returns its length. */
    public long getRecvLength() {
        return length;
    }

    /** Returns the tag that it was sent with. */
    public long getSenderTag() {
        return tag;
    }

    TaggedMessage claimed() {
        if (claimed == null) {
            throw Errors.invalid("only a probe that removes its message gives one that can be received");
        }
        return claimed;
    }
}
