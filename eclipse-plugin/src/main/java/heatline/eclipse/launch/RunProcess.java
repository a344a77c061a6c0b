package heatline.eclipse.launch;

import heatline.eclipse.Figures;
import heatline.eclipse.Heatline;
import heatline.eclipse.Ui;
import heatline.eclipse.protocol.Protocol.Run;
import heatline.eclipse.protocol.Protocol.RunEventParams;
import heatline.eclipse.protocol.Protocol.RunParams;
import heatline.eclipse.server.Project;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.runtime.ICoreRunnable;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.PlatformObject;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.debug.core.DebugEvent;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.model.IProcess;
import org.eclipse.debug.core.model.IStreamMonitor;
import org.eclipse.debug.core.model.IStreamsProxy;

/** A run as Eclipse sees a process: its output is in the Console, and Terminate cancels its job. */
final class RunProcess extends PlatformObject implements IProcess, IStreamsProxy {
    private final ConsoleStream output = new ConsoleStream();
    private final ConsoleStream errors = new ConsoleStream();
    private final Map<String, String> attributes = new ConcurrentHashMap<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private final RunParams names = new RunParams();
    private IProject project;
    private ILaunch launch;
    private String label = "";
    private String standing = "";
    private volatile String doing = "";
    private int exitValue;

    void join(IProject owner, Run run, ILaunch into) {
        project = owner;
        launch = into;
        names.project = Project.uriOf(owner);
        names.run = run.id;
        label = run.launch + " on " + run.target;
        launch.addProcess(this);
        fire(DebugEvent.CREATE);
        Job.create("Heatline: " + label, (ICoreRunnable) this::showProgress).schedule();
    }

    private void showProgress(IProgressMonitor monitor) {
        monitor.beginTask("", IProgressMonitor.UNKNOWN);
        try {
            while (!ended.await(200, TimeUnit.MILLISECONDS) && !Ui.isClosing()) {
                monitor.subTask(doing);
                if (monitor.isCanceled()) {
                    terminate();
                    return;
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    void hear(RunEventParams event) {
        if (event.changed != null
                && Figures.isActive(event.changed)
                && !standing.equals(Figures.standing(event.changed))) {
            standing = Figures.standing(event.changed);
            doing = standing;
            output.append("→ " + standing + "\n");
        } else if (event.progress != null) {
            doing = event.progress.message + ": " + event.progress.done / 1_000_000 + " MB";
        } else if (event.output != null) {
            output.append(event.output.text);
        } else if (event.note != null) {
            output.append("  " + event.note + "\n");
        } else if (event.warning != null) {
            errors.append("warning: " + event.warning + "\n");
        }
    }

    void end(String ending, boolean isSuccess, boolean hasProfile) {
        (isSuccess ? output : errors).append("→ " + ending + "\n");
        exitValue = isSuccess ? 0 : 1;
        ended.countDown();
        if (launch != null) {
            fire(DebugEvent.TERMINATE);
        }
        if (hasProfile) {
            Heatline.projects().prefer(project);
        }
    }

    private void fire(int kind) {
        DebugPlugin.getDefault().fireDebugEventSet(new DebugEvent[] {new DebugEvent(this, kind)});
    }

    @Override
    public void terminate() {
        // Eclipse terminates every launch as it closes, and the job must outlive that.
        if (Ui.isClosing()) {
            ended.countDown();
        } else {
            Ui.then(Heatline.server().request(server -> server.cancel(names)), run -> output.append("→ cancelling\n"));
        }
    }

    @Override
    public boolean canTerminate() {
        return !isTerminated();
    }

    @Override
    public boolean isTerminated() {
        return ended.getCount() == 0;
    }

    @Override
    public String getLabel() {
        return label;
    }

    @Override
    public ILaunch getLaunch() {
        return launch;
    }

    @Override
    public int getExitValue() {
        return exitValue;
    }

    @Override
    public <T> T getAdapter(Class<T> type) {
        return type == ILaunch.class ? type.cast(launch) : super.getAdapter(type);
    }

    @Override
    public void setAttribute(String key, String value) {
        attributes.compute(key, (same, old) -> value);
    }

    @Override
    public String getAttribute(String key) {
        return attributes.get(key);
    }

    @Override
    public IStreamsProxy getStreamsProxy() {
        return this;
    }

    @Override
    public IStreamMonitor getOutputStreamMonitor() {
        return output;
    }

    @Override
    public IStreamMonitor getErrorStreamMonitor() {
        return errors;
    }

    @Override
    public void write(String input) {
        // A job's standard input is a file that its launch names.
    }
}
