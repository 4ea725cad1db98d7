package dev.weft.internal.session;

import dev.weft.Status;
import java.util.Map;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Flight Recorder events. Nothing of the recorder is loaded unless a recording has been started. */
public final class Events {
    private static final boolean PRESENT =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Events() {}

    public static void connecting(String peer) {
        if (isRecording()) {
            Connect.emit(peer);
        }
    }

    public static void laneChosen(String peer, String lane, Map<String, String> rejected) {
        if (isRecording()) {
            LaneChoice.emit(peer, lane, rejected.toString());
        }
    }

    public static void laneChanged(String peer, String change) {
        if (isRecording()) {
            LaneChange.emit(peer, change);
        }
    }

    public static void failed(String peer, Status reason) {
        if (isRecording()) {
            Failure.emit(peer, reason.toString());
        }
    }

    public static void stalled(String worker, String peer, String reason) {
        if (isRecording()) {
            Stall.emit(worker, peer, reason);
        }
    }

    static void limitReached(String setting, long value) {
        if (isRecording()) {
            Limit.emit(setting, value);
        }
    }

    private static boolean isRecording() {
        return PRESENT && FlightRecorder.isInitialized();
    }

    @Name("dev.weft.Connect")
    @Label("Endpoint Connecting")
    @Category("Weft")
    static final class Connect extends Event {
        String peer = "";

        static void emit(String peer) {
            Connect event = new Connect();
            event.peer = peer;
            event.commit();
        }
    }

    @Name("dev.weft.LaneChoice")
    @Label("Lane Chosen")
    @Category("Weft")
    static final class LaneChoice extends Event {
        String peer = "";
        String lane = "";
        String rejected = "";

        static void emit(String peer, String lane, String rejected) {
            LaneChoice event = new LaneChoice();
            event.peer = peer;
            event.lane = lane;
            event.rejected = rejected;
            event.commit();
        }
    }

    @Name("dev.weft.LaneChange")
    @Label("Lane Added or Lost")
    @Category("Weft")
    static final class LaneChange extends Event {
        String peer = "";
        String change = "";

        static void emit(String peer, String change) {
            LaneChange event = new LaneChange();
            event.peer = peer;
            event.change = change;
            event.commit();
        }
    }

    @Name("dev.weft.Failure")
    @Label("Endpoint Failed")
    @Category("Weft")
    static final class Failure extends Event {
        String peer = "";
        String status = "";

        static void emit(String peer, String status) {
            Failure event = new Failure();
            event.peer = peer;
            event.status = status;
            event.commit();
        }
    }

    @Name("dev.weft.Limit")
    @Label("Limit Reached")
    @Category("Weft")
    static final class Limit extends Event {
        String setting = "";
        long value;

        static void emit(String setting, long value) {
            Limit event = new Limit();
            event.setting = setting;
            event.value = value;
            event.commit();
        }
    }

    @Name("dev.weft.Stall")
    @Label("Worker or Endpoint Stalled")
    @Category("Weft")
    static final class Stall extends Event {
        String worker = "";
        String peer = "";
        String reason = "";

        static void emit(String worker, String peer, String reason) {
            Stall event = new Stall();
            event.worker = worker;
            event.peer = peer;
            event.reason = reason;
            event.commit();
        }
    }
}
