"""A dialect's op classes as a Mermaid flowchart."""

from dialectgen.model.dialect import Dialect

_MOST_OPS_IN_A_BOX = 6


def class_diagram(dialect: Dialect) -> str:
    """Empty without op classes. The ops of one class share a box, to keep it small."""
    nodes = {c.definition.name: f"c{n}" for n, c in enumerate(dialect.op_classes)}
    lines = []
    for op_class in dialect.op_classes:
        name = op_class.definition.name
        node, above = nodes[name], op_class.superclass
        arrow = f"{nodes[above.definition.name]} --> " if above else ""
        lines.append(f'{arrow}{node}(["{op_class.definition.python_name}"])')
        ops = [
            op.definition.python_name
            for op in dialect.ops
            if op.superclass and op.superclass.definition.name == name
        ]
        if len(ops) > _MOST_OPS_IN_A_BOX:
            shown = _MOST_OPS_IN_A_BOX - 1
            ops[shown:] = [f"and {len(ops) - shown} more"]
        if ops:
            lines.append(f'{node} --> {node}ops["{"<br>".join(ops)}"]')
    return "\n  ".join(["flowchart LR", *lines]) if lines else ""
