package heatline.eclipse.debug;

import heatline.eclipse.Heatline;
import java.util.Map;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.model.LineBreakpoint;

/** A breakpoint on a line, for every rank. */
public final class Breakpoint extends LineBreakpoint {
    static final String CONDITION = "heatline.condition";

    static Breakpoint at(IFile file, int line) throws CoreException {
        Breakpoint breakpoint = new Breakpoint();
        breakpoint.setMarker(file.createMarker(
                Heatline.ID + ".breakpoint",
                Map.of(ID, Heatline.ID, ENABLED, true, IMarker.LINE_NUMBER, line, IMarker.MESSAGE, "Breakpoint")));
        return breakpoint;
    }

    String condition() {
        return getMarker().getAttribute(CONDITION, "");
    }

    String label() {
        IMarker marker = getMarker();
        return marker.getResource().getName() + ":" + marker.getAttribute(IMarker.LINE_NUMBER, 0)
                + (condition().isBlank() ? "" : " if " + condition());
    }

    @Override
    public String getModelIdentifier() {
        return Heatline.ID;
    }
}
