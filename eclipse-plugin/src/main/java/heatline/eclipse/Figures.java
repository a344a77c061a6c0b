package heatline.eclipse;

import heatline.eclipse.protocol.Protocol.Run;
import heatline.eclipse.protocol.Protocol.Summary;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;

/** Numbers and runs as people read them. */
public final class Figures {
    private Figures() {}

    public static String percent(double value, Summary summary) {
        double share = summary.total > 0 ? 100 * value / summary.total : 0;
        return share > 0 && share < 0.05 ? "<0.1%" : String.format(Locale.ROOT, "%.1f%%", share);
    }

    public static String amount(double value, Summary summary) {
        return (value > 0 && value < 0.005 ? "<0.01" : String.format(Locale.ROOT, "%.2f", value)) + " "
                + summary.metric.unit;
    }

    public static String joined(String... parts) {
        return Arrays.stream(parts).filter(Objects::nonNull).collect(Collectors.joining(" · "));
    }

    public static String describe(Summary summary) {
        String summed = summary.ranks > 1 ? "summed over " + summary.ranks + " ranks" : null;
        return joined(
                amount(summary.total, summary) + " of " + summary.metric.name,
                summary.rank == null ? summed : "rank " + summary.rank + " of " + summary.ranks,
                summary.estimated ? "totals estimated" : null);
    }

    /** States of a later server count as unfinished. */
    public static boolean isActive(Run run) {
        return !List.of("done", "failed", "cancelled").contains(run.state);
    }

    public static boolean hasProfile(Run run) {
        return !"none".equals(run.profile);
    }

    public static String name(Run run) {
        return run.launch == null ? "(imported)" : run.launch;
    }

    public static String standing(Run run) {
        String job = run.job != null && List.of("queued", "running").contains(run.state) ? " as job " + run.job : "";
        return run.state
                + job
                + (run.reason == null
                        ? ""
                        : ": " + run.reason.lines().findFirst().orElse(""));
    }

    public static String started(Run run) {
        DateTimeFormatter format = DateTimeFormatter.ofPattern("MM-dd HH:mm").withZone(ZoneId.systemDefault());
        return run.created == null ? "" : format.format(Instant.parse(run.created));
    }
}
