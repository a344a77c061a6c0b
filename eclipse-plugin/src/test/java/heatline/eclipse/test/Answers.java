package heatline.eclipse.test;

import static heatline.eclipse.test.Hands.control;
import static heatline.eclipse.test.Hands.display;
import static heatline.eclipse.test.Hands.find;
import static heatline.eclipse.test.Hands.page;
import static heatline.eclipse.test.Hands.point;
import static heatline.eclipse.test.Hands.press;
import static heatline.eclipse.test.Hands.row;
import static heatline.eclipse.test.Hands.screenshot;
import static heatline.eclipse.test.Hands.see;
import static heatline.eclipse.test.Hands.tool;
import static heatline.eclipse.test.Hands.type;
import static heatline.eclipse.test.Hands.ui;
import static heatline.eclipse.test.Hands.view;

import java.util.Arrays;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.jface.action.ActionContributionItem;
import org.eclipse.swt.SWT;
import org.eclipse.swt.browser.Browser;
import org.eclipse.swt.graphics.Point;
import org.eclipse.ui.ide.IDE;

/** Scaling, a baseline and the timeline, on the example with a serial section. */
final class Answers {
    private Answers() {}

    static void play() throws CoreException {
        IProject project = Scenarios.open("gravity");
        ui(() -> IDE.openEditor(page(), project.getFile("gravity.c"), "org.eclipse.ui.DefaultTextEditor"));
        see("There is no profile yet.");
        menu("heatline.runs", "Run a Scaling Series…");
        type("The numbers of ranks:", "1 2");
        press("OK");
        see("summed over 2 ranks");

        Browser scaling = viewer("scaling", "document.querySelector('#lagging .slower')?.innerText.includes('wander')");
        click(scaling, "#lagging .slower", "click", "1");
        Scenarios.cursorIsOn("gravity.c", "3.9 * orbit");
        screenshot("eclipse-scaling");

        Browser timeline = viewer("timeline", "tabs.timeline.view.rows.length >= 2");
        click(timeline, "#lanes", "mousedown", "1", "mousemove_relative", "200", "0", "sleep", "0.3", "mouseup", "1");
        see(" s to ");
        screenshot("eclipse-timeline");
        click(timeline, "#whole", "click", "1");

        row("Launch", "gravity | done", SWT.Selection);
        tool("heatline.runs", "Baseline");
        viewer("changes", "document.querySelector('#changed .slower')?.innerText.includes('slower')");
        row("Change", " slower", SWT.Selection);
        screenshot("eclipse-changes");
    }

    private static void menu(String view, String label) {
        var action = find(label, () -> Arrays.stream(view(view)
                        .getViewSite()
                        .getActionBars()
                        .getMenuManager()
                        .getItems())
                .filter(ActionContributionItem.class::isInstance)
                .map(item -> ((ActionContributionItem) item).getAction())
                .filter(found -> label.equals(found.getText()))
                .findFirst());
        display().asyncExec(action::run);
    }

    private static Browser viewer(String tab, String holds) {
        ui(() -> view("heatline." + tab));
        String script = "return typeof tabs == 'object' && current == '" + tab + "' && " + holds;
        return control(Browser.class, tab, found -> Boolean.TRUE.equals(found.evaluate(script)));
    }

    /** Acts near the top of an element, a third of the way along it. */
    private static void click(Browser browser, String selector, String... then) {
        String script = "const box = document.querySelector('" + selector
                + "').getBoundingClientRect(); return [box.left + box.width / 3, box.top + 8]";
        Object[] at = (Object[]) ui(() -> browser.evaluate(script));
        Point place = ui(() -> browser.toDisplay(((Double) at[0]).intValue(), ((Double) at[1]).intValue()));
        point(place, then);
    }
}
