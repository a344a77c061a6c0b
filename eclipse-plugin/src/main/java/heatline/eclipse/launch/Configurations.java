package heatline.eclipse.launch;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import heatline.eclipse.protocol.Protocol.Launch;
import heatline.eclipse.protocol.Protocol.LaunchParams;
import heatline.eclipse.server.Project;
import heatline.eclipse.server.Projects;
import java.util.Optional;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.Status;
import org.eclipse.debug.core.ILaunchConfiguration;

/** A launch configuration names a project and a launch of its heatline.toml, and holds only what differs. */
final class Configurations {
    static final String TYPE = "heatline.application";
    static final String PROJECT = "heatline.project";
    static final String LAUNCH = "heatline.launch";

    private Configurations() {}

    /** One that cannot be read is empty, and so fails validation. */
    static Optional<String> attribute(ILaunchConfiguration configuration, String name) {
        try {
            return Optional.ofNullable(configuration.getAttribute(name, (String) null));
        } catch (CoreException unreadable) {
            return Optional.empty();
        }
    }

    static Optional<IProject> project(ILaunchConfiguration configuration) {
        String name = attribute(configuration, PROJECT).orElse("");
        return Projects.open().stream()
                .filter(project -> project.getName().equals(name))
                .findFirst();
    }

    static LaunchParams params(ILaunchConfiguration configuration) throws CoreException {
        JsonObject overrides = new JsonObject();
        for (Key key : Key.values()) {
            Optional<String> text = attribute(configuration, key.attribute());
            Optional<String> problem = text.flatMap(key::problem);
            if (problem.isPresent()) {
                throw new CoreException(Status.error(problem.get()));
            }
            text.ifPresent(value -> overrides.add(key.word(), key.toJson(value)));
        }
        LaunchParams params = new LaunchParams();
        params.project = Project.uriOf(
                project(configuration).orElseThrow(() -> new CoreException(Status.error("Choose an open project."))));
        params.launch =
                attribute(configuration, LAUNCH).filter(name -> !name.isEmpty()).orElse(null);
        params.overrides = new Gson().fromJson(overrides, Launch.class);
        return params;
    }
}
