package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.internal.io.rdma.WorkLayout;

/** What a failed completion means to the user. */
final class CompletionErrors {
    static final Status REFUSED = Status.REGION_CLOSED.withDetail(
            "the peer's device refused an access: its region is closed, or the key or range is wrong");
    static final Status STOPPED = Status.CONNECTION_RESET.withDetail(
            "the device has stopped the queue pair, as it does after refusing an access");

    private CompletionErrors() {}

    /** Returns the status for a completion's, whose text is the library's. */
    static Status explain(int status, String text) {
        return switch (status) {
            case WorkLayout.STATUS_REMOTE_ACCESS -> REFUSED;
            case WorkLayout.STATUS_LOCAL_PROTECTION ->
                Status.INVALID_BUFFER.withDetail("a region was closed while the device was using it as a buffer");
            case WorkLayout.STATUS_RETRIES_EXCEEDED ->
                Status.PEER_TIMED_OUT.withDetail("the peer's device did not answer within UCX_RC_RETRY_COUNT retries");
            case WorkLayout.STATUS_TOO_LONG ->
                Status.PROTOCOL_ERROR.withDetail("the peer sent a message of more than " + VerbsLane.MESSAGE_LIMIT
                        + " bytes; a native one must keep UCX_RC_VERBS_SEG_SIZE at its default");
            case WorkLayout.STATUS_FLUSHED, WorkLayout.STATUS_REMOTE_INVALID ->
                Status.CONNECTION_RESET.withDetail("the queue pair has stopped: " + text);
            default -> Status.IO_ERROR.withDetail("the device reports: " + text);
        };
    }
}
