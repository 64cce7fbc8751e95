"""What each shipped .td file defines. Run on a release's package, this prints its record."""

import json
import re
from pathlib import Path

import dialectgen
from dialectgen import tablegen

DEFS = Path(dialectgen.__file__).with_name("defs")


def load(file, before="", after=""):
    # The supplement is the one file that does not include what it needs.
    prelude = "llvm-dialects/Dialect/Dialect.td" if "Supplement" in file else file
    text = f'{before}\ninclude "{prelude}"\ninclude "{file}"\n{after}'
    return tablegen.load("stored.td", text=text)


def own_names(records):
    """For each file, its globals, and `Class.field` for the fields of its classes."""
    names = {
        Path(path).relative_to(DEFS).as_posix(): set() for path in records.files[1:]
    }

    def add(span, *found):
        names[Path(span.source.path).relative_to(DEFS).as_posix()].update(found)

    for name, record in records.defs.items():
        if not name.startswith("anonymous_"):
            add([record.span, *record.instantiated_at][-1], name)
    for name, one in records.classes.items():
        add(
            one.span,
            name,
            *(f"{name}.{field}" for field in one.fields if ":" not in field),
        )
    for file, found in names.items():
        outer = r"^(?:defvar|deftype|multiclass) (\w+)"
        found.update(re.findall(outer, (DEFS / file).read_text(), re.MULTILINE))
    return names


def interfaces(records):
    """The options of each pass, with their defaults."""
    return {
        one.string("name"): [
            f"{option.string('name')}={option.fields['defaultValue']}"
            for option in one.fields["options"]
        ]
        for one in records.derived_from("Pass")
    }


if __name__ == "__main__":
    record = {"passes": interfaces(load("passes.td")), "files": {}}
    for path in sorted(DEFS.rglob("*.td")):
        file = path.relative_to(DEFS).as_posix()
        names = own_names(load(file))
        record["files"][file] = {
            "sees": " ".join(names),
            "has": " ".join(sorted(names[file])),
        }
    print(json.dumps(record, indent=1))
