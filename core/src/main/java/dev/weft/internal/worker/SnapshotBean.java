package dev.weft.internal.worker;

import dev.weft.Snapshot;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;

/**
 * Offers snapshots by JMX once something else has started an MBean server, which takes a tenth of a second. They are
 * made of the JDK's lists and maps, so that a reader needs no class of Weft's, and can be of another release.
 */
final class SnapshotBean implements DynamicMBean {
    private static final String WORKERS = "Workers";

    private boolean tried;
    private @Nullable ObjectName name;

    @Override
    public Object getAttribute(String attribute) throws AttributeNotFoundException {
        if (!attribute.equals(WORKERS)) {
            throw new AttributeNotFoundException(attribute);
        }
        return workers();
    }

    @Override
    public AttributeList getAttributes(String[] attributes) {
        return new AttributeList(Stream.of(attributes)
                .filter(WORKERS::equals)
                .map(_ -> new Attribute(WORKERS, workers()))
                .toList());
    }

    private static List<Map<String, Object>> workers() {
        return Monitor.snapshot().workers().stream()
                .map(worker -> Map.of(
                        "name",
                        worker.name(),
                        "thread",
                        worker.thread(),
                        "stall",
                        worker.stall(),
                        "statistics",
                        worker.statistics(),
                        "endpoints",
                        worker.endpoints().stream().map(SnapshotBean::plain).toList()))
                .toList();
    }

    private static Map<String, Object> plain(Snapshot.OfEndpoint endpoint) {
        return Map.of(
                "peer",
                endpoint.peer(),
                "state",
                endpoint.state(),
                "lanes",
                endpoint.lanes(),
                "oldestOperation",
                endpoint.oldestOperation(),
                "stall",
                endpoint.stall(),
                "statistics",
                endpoint.statistics());
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(operation));
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        MBeanAttributeInfo[] attributes = {
            new MBeanAttributeInfo(
                    WORKERS, List.class.getName(), "Each open worker, with its endpoints", true, false, false)
        };
        return new MBeanInfo(Snapshot.class.getName(), "What Weft is doing", attributes, null, null, null);
    }

    void registerIfPossible() {
        if (!tried && !MBeanServerFactory.findMBeanServer(null).isEmpty()) {
            tried = true;
            try {
                // Each class loader that has loaded Weft has one.
                String unique = "dev.weft:type=Snapshot,id=" + Integer.toHexString(System.identityHashCode(this));
                name = ManagementFactory.getPlatformMBeanServer()
                        .registerMBean(this, new ObjectName(unique))
                        .getObjectName();
            } catch (JMException failure) {
                System.getLogger("dev.weft")
                        .log(System.Logger.Level.WARNING, "Snapshots are not offered by JMX", failure);
            }
        }
    }

    void unregister() {
        try {
            if (name != null) {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
            }
        } catch (JMException gone) {
            // Something else has unregistered it.
        }
    }
}
