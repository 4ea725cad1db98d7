package dev.weft.bench.contender;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A veth link whose speed {@code tc} limits, in each direction.
 *
 * @param megabits the speed in Mbit/s, which includes the headers of Ethernet, IP and TCP
 * @param flowMegabits the most that one TCP connection gets of that
 */
record ShapedLink(int megabits, int flowMegabits) {
    /** A prime, and large enough that two connections seldom share a class. */
    private static final int FLOW_CLASSES = 1021;

    private static final int FIRST_FLOW_CLASS = 2;
    private static final int PORTS_OFFSET = 34;

    static List<ShapedLink> of(int... megabits) {
        return IntStream.of(megabits)
                .mapToObj(each -> new ShapedLink(each, each))
                .toList();
    }

    /** Returns the name that the link with this index has on both hosts. */
    static String device(int index) {
        return "link" + index;
    }

    /** Returns how many connections it takes to fill the link. */
    int flowsToFill() {
        return Math.ceilDiv(megabits, flowMegabits);
    }

    /** Returns the lines for {@code tc -batch} that shape what a device sends. */
    List<String> shaping(String device) {
        if (flowsToFill() == 1) {
            return List.of("qdisc add dev %s root tbf rate %smbit burst 256k latency 5ms".formatted(device, megabits));
        }
        String limits = " burst 256k cburst 256k quantum 65536";
        List<String> lines = new ArrayList<>();
        lines.add("qdisc add dev %s root handle 1: htb".formatted(device));
        lines.add("class add dev %s parent 1: classid 1:1 htb rate %smbit".formatted(device, megabits) + limits);
        for (int flow = 0; flow < FLOW_CLASSES; flow++) {
            lines.add("class add dev %s parent 1:1 classid 1:%x htb rate 100kbit ceil %smbit"
                            .formatted(device, FIRST_FLOW_CLASS + flow, flowMegabits)
                    + limits);
        }
        // Many kernels lack fq and the flow classifier. This classic BPF loads both ports as one word, takes the
        // remainder, adds the first class's id, and returns that.
        lines.add("filter add dev %s parent 1: protocol ip bpf bytecode \"4,32 0 0 %s,148 0 0 %s,4 0 0 %s,22 0 0 0\""
                .formatted(device, PORTS_OFFSET, FLOW_CLASSES, (1 << 16) + FIRST_FLOW_CLASS));
        return lines;
    }
}
