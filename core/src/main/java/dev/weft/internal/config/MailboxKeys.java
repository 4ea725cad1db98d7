package dev.weft.internal.config;

/** The settings of the mailbox transport. */
public final class MailboxKeys {
    static final SettingGroup GROUP = new SettingGroup("Mailbox");

    public static final Setting<Long> SEG_SIZE = GROUP.declare(
            "UCX_MM_SEG_SIZE",
            "auto",
            Quantity.size().atLeast("8k").atMost("1m").orAuto().lenient(),
            "The fragment size for long messages, rounded down to a power of two. The connecting side's value applies.");

    private MailboxKeys() {}
}
