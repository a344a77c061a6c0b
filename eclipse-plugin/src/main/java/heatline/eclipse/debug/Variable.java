package heatline.eclipse.debug;

import com.google.gson.JsonObject;
import heatline.eclipse.Ui;
import java.util.Map;
import org.eclipse.debug.core.DebugEvent;
import org.eclipse.debug.core.DebugException;
import org.eclipse.debug.core.model.IValue;
import org.eclipse.debug.core.model.IVariable;

/** A row of the Variables view. */
final class Variable extends Element implements IVariable {
    private final int parent;
    private final JsonObject described;
    private volatile Value value;

    Variable(Value parent, JsonObject described) {
        super(parent.target());
        this.parent = parent.reference;
        this.described = described;
        value = Value.of(target(), described, Adapter.text(described, "value"));
    }

    @Override
    public String getName() {
        return Adapter.text(described, "name");
    }

    @Override
    public IValue getValue() {
        return value;
    }

    @Override
    public String getReferenceTypeName() {
        return value.getReferenceTypeName();
    }

    @Override
    public boolean hasValueChanged() {
        return false;
    }

    @Override
    public boolean supportsValueModification() {
        return !value.hasVariables();
    }

    @Override
    public void setValue(String text) {
        Map<String, ?> arguments = Map.of("variablesReference", parent, "name", getName(), "value", text);
        Ui.then(target().adapter.request("setVariable", arguments), answer -> {
            value = Value.of(target(), described, Adapter.text(answer, "value"));
            fireChangeEvent(DebugEvent.CONTENT);
        });
    }

    @Override
    public void setValue(IValue other) throws DebugException {
        setValue(other.getValueString());
    }

    @Override
    public boolean verifyValue(String text) {
        return !text.isBlank();
    }

    @Override
    public boolean verifyValue(IValue other) {
        return other instanceof Value;
    }
}
