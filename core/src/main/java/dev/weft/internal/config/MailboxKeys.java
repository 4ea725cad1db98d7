package dev.weft.internal.config;

/** The settings of the mailbox transport. */
public final class MailboxKeys {
    static final SettingGroup GROUP = new SettingGroup("Mailbox");

    public static final Setting<Long> SEG_SIZE = GROUP.declare(
            "UCX_MM_SEG_SIZE",
            "auto",
            Quantity.size().atLeast("8k").atMost("64m").orAuto(),
            "The largest frame in a ring. Longer messages travel in pieces.");

    private MailboxKeys() {}
}
