package dev.weft.internal.wire;

import java.util.HexFormat;

/** Bytes captured from native UCX on loopback. */
final class NativeVectors {
    static final String TCP_ATTRIBUTES = "cf19 17b75138539e3e4bd7e0373701132300";
    static final String LOOPBACK = "0102b02d1f509b27f8fa580100f0";

    static final String WORKER_1_22 = "20 24acf1ebb71a819f 00 0e" + LOOPBACK + TCP_ATTRIBUTES + "82 a295 86 80";
    static final String WORKER_1_22_V2 = "6102 cff5b27d36a31bad 00 8e" + LOOPBACK + "cf19 0c015a01 8000 8b00 82 90c3";
    static final String WORKER_1_13 = "20 15236b2ef7c7d400 20 92" + LOOPBACK + "00000000" + TCP_ATTRIBUTES + "82 89ed";
    static final String WORKER_IPV4 = "20 a3c2a08655a70f7a 00 06 0002c0000201" + TCP_ATTRIBUTES + "82 dc47 86 80";

    static final String CONNECTION_MESSAGE_1_22 =
            "00c004ce457f0000 20 00 00 80" + TCP_ATTRIBUTES + "00 c2 a295 0a a2950300000000000000 81";
    static final String CONNECTION_MESSAGE_1_13 =
            "0050d5eed17f0000 00 0200 00 20 80" + TCP_ATTRIBUTES + "c2 89ed 0a 89ed0300000000000000 81";

    static final String WIREUP_REQUEST = "01 00 ffff 00c004ce457f0000 0110000000000000 20 24acf1ebb71a819f 00 0e"
            + LOOPBACK + TCP_ATTRIBUTES + "00 c2 a295 0a a2950310000000000000 81 86 80";
    static final String WIREUP_ACK = "03 00 ffff 00c004ce457f0000 0110000000000000 20 24acf1ebb71a819f ff";

    private NativeVectors() {}

    static byte[] hex(String spaced) {
        return HexFormat.of().parseHex(spaced.replace(" ", ""));
    }
}
