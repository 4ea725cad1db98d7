package org.openucx.jucx.ucp;

import org.openucx.jucx.UcxParams;

/** Options for exported keys, which are unsupported. No method takes them. */
public class UcpMemPackParams extends UcxParams {
    /** Starts with nothing set. */
    public UcpMemPackParams() {}

    @Override
    public UcpMemPackParams clear() {
        super.clear();
        return this;
    }

    /** Has no effect. */
    public UcpMemPackParams exported() {
        return this;
    }
}
