package org.openucx.jucx;

import org.openucx.jucx.ucp.UcpRequest;

/** Receives the outcome of one operation. */
public class UcxCallback {
    /** Makes a callback that ignores success and throws on failure. */
    public UcxCallback() {}

    /** Runs after success. The request is complete already. */
    public void onSuccess(UcpRequest request) {}

    /** Runs after a failure or a cancellation, with UCX's code and text. Unless overridden, it throws them. */
    public void onError(int ucsStatus, String errorMsg) {
        throw new UcxException(errorMsg, ucsStatus);
    }
}
