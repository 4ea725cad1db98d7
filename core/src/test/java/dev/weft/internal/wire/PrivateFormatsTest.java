package dev.weft.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Status;
import dev.weft.internal.security.Token;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

/** Pins the bytes of version 1 of what only Weft peers exchange. Every later release must read them as they are. */
class PrivateFormatsTest {
    private static String written(int length, LongConsumer writer) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment body = arena.allocate(length + 1L);
            writer.accept(body.address());
            assertThat(body.get(ValueLayout.JAVA_BYTE, length))
                    .as("the byte after the body")
                    .isZero();
            return HexFormat.of().formatHex(body.toArray(ValueLayout.JAVA_BYTE), 0, length);
        }
    }

    private static <T> T read(String hex, BiFunction<Long, Integer, T> reader) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment body =
                    arena.allocateFrom(ValueLayout.JAVA_BYTE, HexFormat.of().parseHex(hex));
            return reader.apply(body.address(), (int) body.byteSize());
        }
    }

    private static Status reason(String hex) {
        return read("0000000000000000" + hex, (body, _) -> RefusalFrame.reason(body));
    }

    @Test
    void theFrameIds() {
        assertThat(List.of(
                        FrameId.CREDIT,
                        FrameId.CREDIT_REQUEST,
                        FrameId.CLOSE,
                        FrameId.WITHDRAW,
                        FrameId.STREAM_END,
                        FrameId.PUT_PART,
                        FrameId.PUT_NOTICE,
                        FrameId.REFUSAL))
                .containsExactly(64, 65, 66, 67, 68, 69, 70, 71);
        assertThat(FrameId.FIRST_PRIVATE).isEqualTo(64);
    }

    @Test
    void theReasonsOfARefusal() {
        Map.of(
                        "00",
                        Status.IO_ERROR,
                        "01",
                        Status.REGION_CLOSED,
                        "02",
                        Status.OUT_OF_BOUNDS,
                        "03",
                        Status.ACCESS_DENIED,
                        "04",
                        Status.INVALID_PARAMETER,
                        "05",
                        Status.INVALID_BUFFER)
                .forEach((code, status) -> {
                    assertThat(written(
                                    RefusalFrame.LENGTH, body -> RefusalFrame.write(body, 0, status.withDetail("any"))))
                            .isEqualTo("0000000000000000" + code);
                    assertThat(reason(code)).isEqualTo(status);
                });
    }

    @Test
    void anUnknownReasonIsAnInputOutputError() {
        assertThat(List.of(reason("06"), reason("80"), reason("ff"))).containsOnly(Status.IO_ERROR);
    }

    @Test
    void aFrameMayBeLongerThanItsFields() {
        String longer = "0500000000000000".repeat(3) + "ffffffff";
        List<BiFunction<Long, Integer, Long>> readers = List.of(
                CreditFrame::readLimit,
                CreditFrame::readNeed,
                CloseFrame::readFrameCount,
                NoticeFrame::readAddress,
                RefusalFrame::readRequestId);

        assertThat(readers).map(reader -> read(longer, reader)).containsOnly(5L);
    }

    @Test
    void aLaterWeftEntryMayHaveMoreFlagsAndFields() {
        String rest = "0700000000000000" + "00000100" + "05000080" + "aabbcc";

        assertThat(WeftEntry.parse(HexFormat.of().parseHex("57454654" + "02" + "f9" + rest)))
                .isEqualTo(new WeftEntry(7, 65536, true, 0x8000_0005));
        assertThat(WeftEntry.parse(HexFormat.of().parseHex("57454654" + "02" + "f8" + rest)))
                .isEqualTo(new WeftEntry(7, 65536, false, 0x8000_0005));
    }

    @Test
    void aLaterKeyMayHaveMorePermissionsAndFields() {
        String key = "000000000000000000" + "574b4559" + "02" + "f9" + "0010000000000000" + "4000000000000000" + "0109"
                + "aabbcc";

        assertThat(RemoteKey.parse(HexFormat.of().parseHex(key)).range())
                .extracting(
                        RemoteKey.Range::address,
                        RemoteKey.Range::length,
                        RemoteKey.Range::access,
                        RemoteKey.Range::locator)
                .containsExactly(0x1000L, 64L, Access.READ, new byte[] {9});
    }

    @Test
    void theFrames() {
        assertThat(written(CreditFrame.GRANT_LENGTH, body -> CreditFrame.writeGrant(body, 0x4000, 0x0102)))
                .isEqualTo("0040000000000000" + "0201000000000000");
        assertThat(written(CreditFrame.REQUEST_LENGTH, body -> CreditFrame.writeRequest(body, 0x0400, true)))
                .isEqualTo("0004000000000000" + "01");
        assertThat(written(CloseFrame.LENGTH, body -> CloseFrame.write(body, 5)))
                .isEqualTo("0500000000000000");
        assertThat(written(WithdrawFrame.LENGTH, body -> WithdrawFrame.write(body, 7, 9)))
                .isEqualTo("0700000000000000" + "0900000000000000");
        assertThat(written(NoticeFrame.LENGTH, body -> NoticeFrame.write(body, 0x1000, 8, -1)))
                .isEqualTo("0010000000000000" + "0800000000000000" + "ffffffffffffffff");
        assertThat(written(RefusalFrame.LENGTH, body -> RefusalFrame.write(body, 3, Status.OUT_OF_BOUNDS)))
                .isEqualTo("0300000000000000" + "02");
    }

    @Test
    void theFramesOfFeatures() {
        String one = "0100000000000000";
        String two = "0200000000000000";
        assertThat(List.of(Feature.FAIR_SHARES, Feature.WITHDRAWAL, Feature.PROMPT_ACKS, Feature.WIDE_SEQUENCES))
                .containsExactly(1, 2, 4, 8);
        assertThat(List.of(
                        FrameId.CREDIT_RETURN,
                        FrameId.WITHHELD,
                        FrameId.QUERY,
                        FrameId.QUERY_REPLY,
                        FrameId.TAKE,
                        FrameId.READ_CONFIRM))
                .containsExactly(72, 73, 74, 75, 76, 77);
        assertThat(written(CreditFrame.FLAGGED_GRANT_LENGTH, body -> {
                    CreditFrame.writeGrant(body, 1, 2);
                    CreditFrame.writeFlags(body, CreditFrame.HELD_BACK, 5);
                }))
                .isEqualTo(one + two + "01000000" + "05000000");
        assertThat(CreditFrame.STREAM_OPEN).isEqualTo(2);
        assertThat(written(CreditFrame.RETURN_LENGTH, body -> CreditFrame.writeReturn(body, 1)))
                .isEqualTo(one);
        assertThat(written(WithheldFrame.ENVELOPE_LENGTH, body -> WithheldFrame.writeEnvelope(body, 1, 2, 3)))
                .isEqualTo(one + two + "0300000000000000");
        assertThat(written(WithheldFrame.QUERY_LENGTH, body -> WithheldFrame.writeQuery(body, 1, 2)))
                .isEqualTo(one + two);
        assertThat(written(WithheldFrame.TAKE_LENGTH, body -> WithheldFrame.writeTake(body, 1)))
                .isEqualTo(one);
        assertThat(written(ConfirmFrame.LENGTH, body -> ConfirmFrame.write(body, 2, true)))
                .isEqualTo(two + "01");
        assertThat(read(one + two, WithdrawFrame::readRequestId)).isEqualTo(2);
    }

    @Test
    void anAnnouncementFromARegion() {
        byte[] key = RemoteKey.pack(new RemoteKey.Range(0x1000, 64, Access.READ, new byte[] {9}));
        String frame = written(AnnounceFrame.HEADER + key.length, body -> {
            AnnounceFrame.write(body, AnnounceFrame.ACTIVE, 1, 2, 3, 16);
            AnnounceFrame.writeSource(body, 0x1008, key);
        });

        assertThat(frame)
                .isEqualTo("0100000000000000" + "0200000000000000" + "0300000000000000" + "0810000000000000"
                        + "1000000000000000" + "01" + HexFormat.of().formatHex(key));
        String userHeader = "aabbcc";
        assertThat(read(frame + userHeader, AnnounceFrame::readKey).range().locator())
                .containsExactly(9);
    }

    @Test
    void theFramesOfCrossMemoryAttach() {
        String words = "0100000000000000" + "0200000000000000" + "0300000000000000" + "0400000000000000";
        assertThat(List.of(FrameId.OFFER, FrameId.OFFER_REPLY, FrameId.OFFER_CONFIRM))
                .containsExactly(78, 79, 80);
        assertThat(written(OfferFrame.LENGTH, body -> OfferFrame.write(body, 1, 2, 3, 4, 5)))
                .isEqualTo(words + "0500000000000000");
        assertThat(written(OfferFrame.REPLY_LENGTH, body -> OfferFrame.writeReply(body, 1, OfferFrame.READ)))
                .isEqualTo("0100000000000000" + "01");
        assertThat(List.of(OfferFrame.UNREAD, OfferFrame.REFUSED, OfferFrame.CONFIRM_LENGTH))
                .containsExactly(0, 2, 16);

        String key = HexFormat.of().formatHex(RemoteKey.packForProcess());
        String announcement = words + "0500000000000000" + "00";
        assertThat(key).isEqualTo("0000000000000000" + "80");
        assertThat(List.of(key, key.substring(0, 16), "0000000000000000" + "00"))
                .map(candidate -> read(announcement + candidate, AnnounceFrame::namesProcessMemory))
                .containsExactly(true, false, false);
    }

    @Test
    void aRunOfABatch() {
        assertThat(List.of(FrameId.BATCH, Feature.BATCHES)).containsExactly(81, 32);
        assertThat(written(BatchFrame.RUN_HEADER, body -> BatchFrame.writeRunHeader(body, 1, 3, 2)))
                .isEqualTo("0100000000000000" + "03000000" + "02000000");
        assertThat(BatchFrame.runLength(2L << 32 | 3)).isEqualTo(16 + 2 * 8);
    }

    @Test
    void theCreditCostOfAMessage() {
        assertThat(CreditFrame.cost(0)).isEqualTo(256);
        assertThat(CreditFrame.cost(1001)).isEqualTo(256 + 1001 + 125);
    }

    @Test
    void theFramesOfAGroupOfLanes() {
        assertThat(List.of(
                        FrameId.GROUP_START,
                        FrameId.GROUP_JOIN,
                        FrameId.GROUP_JOIN_REPLY,
                        FrameId.GROUP_SEEK,
                        FrameId.GROUP_ACK,
                        FrameId.GROUP_ACK_REQUEST,
                        FrameId.GROUP_PADDING,
                        FrameId.GROUP_LEAVE,
                        FrameId.GROUP_END))
                .containsExactly(83, 84, 85, 86, 87, 88, 89, 90, 91);
        String token = "0200000000000000" + "0300000000000000";
        assertThat(HexFormat.of().formatHex(new GroupStart(1, new Token(2, 3), 4, 5, null).toBytes()))
                .isEqualTo("0100000000000000" + token + "04000000" + "05");
        assertThat(HexFormat.of().formatHex(new GroupJoin(1, new Token(2, 3), 4, 5).toBytes()))
                .isEqualTo("0100000000000000" + token + "04000000" + "0500000000000000");
        assertThat(written(GroupFrames.SEEK_LENGTH, body -> GroupFrames.writeSeek(body, 7, true)))
                .isEqualTo("0700000000000000" + "01");
        assertThat(written(GroupFrames.ACK_LENGTH, body -> GroupFrames.writeAck(body, 1, 2, 3, 4)))
                .isEqualTo("0100000000000000" + "0200000000000000" + "03000000" + "0400000000000000");
        assertThat(new WeftEntry(7, 65536, false, 0, 0, false, true, null).toBytes()[5])
                .isEqualTo((byte) 4);
    }

    @Test
    void theFramesOfHeartbeatsDrainsAndMoreAtomics() {
        assertThat(List.of(FrameId.PING, FrameId.PONG, FrameId.DRAIN, FrameId.DRAINED))
                .containsExactly(92, 93, 94, 95);
        assertThat(List.of(Feature.HEARTBEATS, Feature.DRAINING, Feature.MORE_ATOMICS))
                .containsExactly(128, 256, 512);
        assertThat(List.of(AtomicFrame.MIN, AtomicFrame.MAX, AtomicFrame.FLOAT_ADD))
                .containsExactly(6, 7, 8);
        assertThat(written(WordFrame.LENGTH, body -> WordFrame.write(body, 7))).isEqualTo("0700000000000000");
    }

    @Test
    void theWeftEntryInAnAddress() {
        assertThat(WeftEntry.CHECKSUM).isEqualTo(0xC96C);
        assertThat(HexFormat.of().formatHex(new WeftEntry(7, 65536, true, Feature.ALL).toBytes()))
                .isEqualTo("57454654" + "01" + "01" + "0700000000000000" + "00000100" + "ff030000");
        assertThat(HexFormat.of().formatHex(new WeftEntry(7, 65536, false, 8, 70_000, false, false, null).toBytes()))
                .isEqualTo("57454654" + "01" + "00" + "0700000000000000" + "00000100" + "08000000" + "70110100");
    }

    @Test
    void theWeftEntryOfRelease1HasNoFeatures() {
        assertThat(WeftEntry.parse(HexFormat.of().parseHex("57454654" + "01" + "01" + "0700000000000000" + "00000100")))
                .isEqualTo(new WeftEntry(7, 65536, true, 0));
    }

    @Test
    void aKey() {
        byte[] key = RemoteKey.pack(new RemoteKey.Range(0x1000, 64, Access.READ_WRITE, new byte[] {9}));

        assertThat(HexFormat.of().formatHex(key))
                .isEqualTo("000000000000000000" + "574b4559" + "01" + "03" + "0010000000000000" + "4000000000000000"
                        + "0109");
    }
}
