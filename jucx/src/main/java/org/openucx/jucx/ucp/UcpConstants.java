package org.openucx.jucx.ucp;

/** Flags, with UCX's values. The fields are not final only because JUCX's are not; never assign to them. */
public class UcpConstants {
    /** This process may read mapped memory. Weft always allows that. */
    public static long UCP_MEM_MAP_PROT_LOCAL_READ = 1;

    /** This process may write mapped memory. Weft always allows that. */
    public static long UCP_MEM_MAP_PROT_LOCAL_WRITE = 1 << 1;

    /** Peers may get from mapped memory. */
    public static long UCP_MEM_MAP_PROT_REMOTE_READ = 1 << 8;

    /** Peers may put to mapped memory. */
    public static long UCP_MEM_MAP_PROT_REMOTE_WRITE = 1 << 9;

    /** A stream receive completes only when its buffer is full. */
    public static long UCP_STREAM_RECV_FLAG_WAITALL = 1;

    /** An active message's data has arrived, and the handler may keep it. */
    public static long UCP_AM_RECV_ATTR_FLAG_DATA = 1 << 16;

    /** An active message's data is still with its sender. */
    public static long UCP_AM_RECV_ATTR_FLAG_RNDV = 1 << 17;

    /** The handler gets an endpoint to reply on. */
    public static long UCP_AM_SEND_FLAG_REPLY = 1;

    /** The data travels with the message, whatever its size. */
    public static long UCP_AM_SEND_FLAG_EAGER = 1 << 1;

    /** The data waits to be fetched, whatever its size. */
    public static long UCP_AM_SEND_FLAG_RNDV = 1 << 2;

    /** The handler sees only whole messages. In Weft that is always so. */
    public static long UCP_AM_FLAG_WHOLE_MSG = 1;

    /** The handler may keep data. In Weft that is always so. */
    public static long UCP_AM_FLAG_PERSISTENT_DATA = 1 << 1;

    /** Exists only because JUCX's class has a public constructor. */
    public UcpConstants() {}
}
