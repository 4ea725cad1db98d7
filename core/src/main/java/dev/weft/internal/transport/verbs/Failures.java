package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.internal.os.VerbsLayout;

/** What a failed completion means to the user. */
final class Failures {
    private Failures() {}

    /** Returns the status for a completion's, whose text is the library's. */
    static Status explain(int status, String text) {
        return switch (status) {
            case VerbsLayout.STATUS_REMOTE_ACCESS ->
                Status.REGION_CLOSED.withDetail(
                        "the peer's device refused an access: its region is closed, or the key or range is wrong");
            case VerbsLayout.STATUS_LOCAL_PROTECTION ->
                Status.INVALID_BUFFER.withDetail("a region was closed while the device was using it as a buffer");
            case VerbsLayout.STATUS_RETRIES_EXCEEDED ->
                Status.PEER_TIMED_OUT.withDetail("the peer's device did not answer within UCX_RC_RETRY_COUNT retries");
            case VerbsLayout.STATUS_TOO_LONG ->
                Status.PROTOCOL_ERROR.withDetail("the peer sent a message of more than " + Buffers.LENGTH
                        + " bytes; a native one must keep UCX_RC_VERBS_SEG_SIZE at its default");
            case VerbsLayout.STATUS_FLUSHED, VerbsLayout.STATUS_REMOTE_INVALID ->
                Status.CONNECTION_RESET.withDetail("the queue pair has stopped: " + text);
            default -> Status.IO_ERROR.withDetail("the device reports: " + text);
        };
    }
}
